"""Rounds of recodes: which there are, what each covers, and which questions a recode opens."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from sqlalchemy import delete, exists, func
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.models import Campaign, Recode, RecodeRound, Task
from crowdsift.app.storage.coding import FIRST_ROUND

IS_DONE = col(Recode.done_at).is_not(None)


@dataclass(frozen=True)
class RoundProgress:
    """A round, counted over the tasks that are not retired."""

    round: RecodeRound
    tasks: int
    recodes: int
    done: int
    last_id: int  # Of its recodes.

    @property
    def outstanding(self) -> int:
        return self.recodes - self.done


def rounds_of(session: Session, campaign_id: int) -> list[RoundProgress]:
    """The rounds after the first, oldest first."""
    counts = (func.count(col(Recode.task_id).distinct()), func.count())
    query = select(Recode.round, *counts).add_columns(
        func.count(col(Recode.done_at)), func.max(Recode.id)
    )
    query = query.join(Task).where(col(Recode.campaign_id) == campaign_id, ~col(Task.retired))
    rows = session.connection().execute(query.group_by(col(Recode.round)).order_by("round"))
    return [
        RoundProgress(session.get_one(RecodeRound, (campaign_id, number)), *counted)
        for number, *counted in rows.all()
    ]


def recoded_tasks(session: Session, campaign_id: int, round: int) -> set[int]:
    """The tasks that someone has recoded in that round."""
    ours = select(Recode.task_id).filter_by(campaign_id=campaign_id, round=round)
    return set(session.exec(ours.where(IS_DONE)))


def check_has_team(campaign: Campaign) -> None:
    if not campaign.has_team:
        raise UserError("Only a campaign with a team has recodes. Set up its team first.")


def begin_round(
    session: Session, campaign: Campaign, now: float, note: str = "", *, imported: bool = False
) -> int:
    """Adds the next round, and returns its number."""
    drop_empty_rounds(session, campaign.id)
    latest = select(func.max(RecodeRound.number)).where(RecodeRound.campaign_id == campaign.id)
    number = (session.exec(latest).one() or FIRST_ROUND) + 1
    session.add(
        RecodeRound(
            campaign_id=campaign.id,
            number=number,
            version=campaign.codebook_version,
            note=note,
            imported=imported,
            began_at=now,
        )
    )
    return number


def drop_empty_rounds(session: Session, campaign_id: int) -> None:
    used = exists().where(
        col(Recode.campaign_id) == campaign_id, col(Recode.round) == RecodeRound.number
    )
    session.exec(delete(RecodeRound).where(col(RecodeRound.campaign_id) == campaign_id, ~used))


def with_follow_ups(codebook: Codebook, questions: Collection[int] | None) -> set[int]:
    """The ids of those questions in use, and of all that follow them up. None stands for all."""
    found: set[int] = set()
    for question in codebook.active:
        follows = question.show_if and question.show_if.question in found
        if questions is None or question.id in questions or follows:
            found.add(question.id)
    return found


def narrowed(codebook: Codebook, opened: Collection[int], own: Mapping[int, Value]) -> Codebook:
    """The codebook as a form that asks only the `opened` questions of someone with `own` responses.

    The others are marked as retired, since a form leaves those out and their responses stay.
    """
    shown = {question.id for question in codebook.shown(own)}
    asked: dict[int, Question] = {}
    for question in codebook.questions:
        parent = question.show_if and asked.get(question.show_if.question)
        if question.id not in opened:
            question = replace(question, retired=True)
        elif parent and parent.retired:  # The form cannot change whether it is shown.
            is_shown = question.id in shown
            condition = None if is_shown else question.show_if
            question = replace(question, show_if=condition, retired=not is_shown)
        asked[question.id] = question
    return replace(codebook, questions=tuple(asked.values()))


def version_after(codebook: Codebook, version: int, opened: Collection[int]) -> int:
    """The version of an answer once it is recoded.

    It stays short of a newer question that was not opened, so that this is still asked.
    """
    unseen = (q.added_in for q in codebook.active if q.added_in > version and q.id not in opened)
    return min(unseen, default=codebook.version + 1) - 1
