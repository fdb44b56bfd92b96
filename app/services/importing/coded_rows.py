"""Adds an import's answers to a campaign with a codebook, a step at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlmodel import Session, col

from crowdsift.algorithms.questions.base import Responses
from crowdsift.app.models import Answer, AnswerPhase, Campaign
from crowdsift.app.services.importing.known_rows import take_back_leases
from crowdsift.app.storage.amendments import amend
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.plain_sql import plain_sql
from crowdsift.app.storage.responses import decoded, read_answers, write_responses
from crowdsift.app.storage.rounds import add_to_earlier_rounds

# Someone may have been erased since the import was prepared.
_ANSWER = (
    "INSERT INTO answer"
    " (task_id, worker_id, version, given_at, seconds, swapped, campaign_id, phase)"
    " SELECT ?1, id, ?3, ?4, ?5, ?6, ?7, ?8 FROM worker WHERE id = ?2"
    " ON CONFLICT (task_id, worker_id) DO NOTHING"
)


class CodedRow(NamedTuple):
    """One answer in a stored step. `adds_to` is the id of the stored answer that it completes."""

    task_id: int
    worker_id: int
    version: int
    given_at: float
    seconds: float | None
    swapped: bool | None
    responses: dict[str, Any]
    adds_to: int | None


def add_answers(session: Session, campaign: Campaign, stored: list[Any]) -> None:
    """Stores imported answers. A response that is stored already always stays.

    The codebook cannot change while an import's steps are carried out.
    """
    codebook = load_codebook(session, campaign)
    assert codebook is not None
    rows = [CodedRow(*row) for row in stored]
    ids = _insert(session, campaign, [row for row in rows if row.adds_to is None])
    written: dict[int, Responses] = {
        ids[row[:2]]: decoded(codebook, row.responses) for row in rows if row[:2] in ids
    }
    adding = {row.adds_to: row for row in rows if row.adds_to is not None}
    for answer in list(read_answers(session, codebook, col(Answer.id).in_(adding))):
        row = adding[answer.id]
        # Its worker may have revised it meanwhile, and so have hidden a follow-up.
        merged = codebook.without_hidden(decoded(codebook, row.responses) | answer.responses)
        written[answer.id] = merged | answer.responses
        if campaign.has_team:
            further = {q: value for q, value in merged.items() if q not in answer.responses}
            add_to_earlier_rounds(session, codebook, answer.id, further)
        raised = "UPDATE answer SET version = max(version, ?) WHERE id = ?"
        plain_sql(session, raised, row.version, answer.id)
    write_responses(session, written)
    if adding:
        amend(session, col(Answer.id).in_(adding))
    take_back_leases(session, {row.task_id for row in rows})


def _insert(
    session: Session, campaign: Campaign, rows: Sequence[CodedRow]
) -> dict[tuple[Any, ...], int]:
    """Inserts the answers, unless their worker gave one meanwhile. Ids are by task and worker."""
    if not rows:
        return {}
    [(last,)] = plain_sql(session, "SELECT coalesce(max(id), 0) FROM answer")
    values = [(*row[:6], campaign.id, AnswerPhase.IMPORTED.name) for row in rows]
    session.connection().exec_driver_sql(_ANSWER, values)
    added = plain_sql(session, "SELECT task_id, worker_id, id FROM answer WHERE id > ?", last)
    return {(task, worker): id for task, worker, id in added}
