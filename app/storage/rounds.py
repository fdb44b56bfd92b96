"""Keeps the earlier rounds of a recoded answer whole when it gets further first responses."""

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.models import Revision
from crowdsift.app.storage.responses import decoded, encoded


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
            revision.earlier_version = max(revision.earlier_version or 1, *added)
