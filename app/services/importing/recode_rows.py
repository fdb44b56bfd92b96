"""Stores imported recodes, a step at a time."""

from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from crowdsift.app.models import Answer, Campaign, Recode, RecodeRound, Revision
from crowdsift.app.services.tasks import recodes
from crowdsift.app.storage.amendments import amend
from crowdsift.app.storage.coding import ONLY_QUESTION, as_codebook, read_coding
from crowdsift.app.storage.responses import decoded, encoded, write_responses
from crowdsift.app.storage.rounds import kept_versions


class RecodeRow(NamedTuple):
    task_id: int
    worker_id: int
    responses: dict[str, Any]
    questions: list[int]  # Those that its file has.


def add_recodes(session: Session, campaign: Campaign, stored: list[Any]) -> None:
    """Makes the rows recodes of the latest round, which their import began as it committed.

    Each takes the place of a recode that its coder still owes for that task.
    """
    rows = {(row[0], row[1]): RecodeRow(*row) for row in stored}
    codebook, coded = as_codebook(session, campaign), campaign.has_codebook
    ours = select(RecodeRound).filter_by(campaign_id=campaign.id)
    round = session.exec(ours.order_by(col(RecodeRound.number).desc()).limit(1)).one()
    tasks = {task for task, _ in rows}
    for owed in session.exec(
        select(Recode).where(col(Recode.task_id).in_(tasks), ~recodes.IS_DONE)
    ):
        if (owed.task_id, owed.worker_id) in rows:
            session.delete(owed)
    on_tasks = col(Answer.task_id).in_(tasks)
    answers = {answer.id: answer for answer in session.exec(select(Answer).where(on_tasks))}
    written = {}
    for old in list(read_coding(session, codebook, on_tasks)):
        if (row := rows.get((old.task_id, old.worker_id))) is None:
            continue
        session.add(
            Recode(
                campaign_id=campaign.id,
                task_id=old.task_id,
                worker_id=old.worker_id,
                round=round.number,
                questions=row.questions if coded else None,
                done_at=round.began_at,
            )
        )
        new = codebook.without_hidden(old.responses | decoded(codebook, row.responses))
        opened = recodes.with_follow_ups(codebook, row.questions)
        version = recodes.version_after(codebook, old.version, opened) if coded else 0
        answer = answers[old.id]
        caught_up = set(row.questions).intersection(map(int, answer.kept_versions or ()))
        if (new, version) == (old.responses, old.version) and not caught_up:
            continue
        revision = Revision(answer_id=old.id, revised_at=round.began_at, round=round.number)
        if coded:
            revision.earlier_responses = encoded(old.responses)
            revision.earlier_version, answer.version = old.version, version
            kept = revision.earlier_kept_versions = answer.kept_versions
            unasked = old.responses.keys() - set(row.questions)
            answer.kept_versions = kept_versions(codebook, unasked, old.version, kept)
            written[old.id] = new
        else:
            revision.earlier_choice_id, answer.choice_id = answer.choice_id, new[ONLY_QUESTION]
        session.add(revision)
    write_responses(session, written)
    recoded = [id for id, answer in answers.items() if (answer.task_id, answer.worker_id) in rows]
    amend(session, col(Answer.id).in_(recoded))
