"""Keeps the rest of a team's answer as it was given, when only some questions are asked again."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.app.models import Revision
from crowdsift.app.storage.responses import decoded, encoded


def kept_versions(
    codebook: Codebook, unasked: Collection[int], version: int, kept: dict[str, int] | None
) -> dict[str, int] | None:
    """`Answer.kept_versions` once an answer of that `version` changes without those questions."""
    ticked = (str(id) for id in unasked if isinstance(codebook.by_id[id], Multi))
    return {id: (kept or {}).get(id, version) for id in ticked} or None


def add_to_earlier_rounds(
    session: Session, codebook: Codebook, answer_id: int, further: Responses
) -> None:
    """Makes responses that were given outside any recode part of every round, the first too."""
    recoded = select(Revision).filter_by(answer_id=answer_id)
    for revision in session.exec(recoded.where(col(Revision.round).is_not(None))):
        earlier = decoded(codebook, revision.earlier_responses or {})
        whole = codebook.without_hidden(further | earlier) | earlier
        if added := [codebook.by_id[id].added_in for id in whole.keys() - earlier.keys()]:
            revision.earlier_responses = encoded(whole)
            version, kept = revision.earlier_version or 1, revision.earlier_kept_versions
            revision.earlier_kept_versions = kept_versions(codebook, earlier, version, kept)
            revision.earlier_version = max(version, *added)
