"""Excluding or erasing several participants in one step."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum, auto

from sqlalchemy import distinct, func
from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, Membership, Source, Submission, Worker
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.recruiting import pay
from crowdsift.app.services.workers import erasure
from crowdsift.app.services.workers.members import mark_excluded
from crowdsift.app.services.workers.phases import PhaseChanges


class Action(StrEnum):
    EXCLUDE = auto()
    ERASE = auto()


@dataclass(frozen=True)
class Effect:
    """What an action would do. Only erasing reaches other campaigns, or bears on pay."""

    action: Action
    members: list[Membership]
    answers: int
    tasks: int
    answers_elsewhere: int
    unpaid_cents: int

    @property
    def figures(self) -> str:
        """What the owner confirms."""
        return f"{len(self.members)}:{self.answers}:{self.answers_elsewhere}:{self.unpaid_cents}"


def effect_of(
    instance: Instance, campaign: Campaign, action: Action, worker_ids: Collection[int]
) -> Effect:
    with instance.db.read() as session:
        return _effect(session, campaign, action, worker_ids, instance.clock())


def carry_out(
    instance: Instance, campaign_id: int, action: Action, worker_ids: Collection[int], seen: str
) -> str | None:
    """Excludes or erases the participants.

    Says how it went. None, with nothing done, if the `seen` figures no longer hold.
    """
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        effect = _effect(session, campaign, action, worker_ids, instance.clock())
        if effect.figures != seen:
            return None
        who = counted(len(effect.members), "participant")
        if action == Action.EXCLUDE:
            for member in effect.members:
                mark_excluded(session, member, True)
                PhaseChanges(instance, session, campaign).move(member, member.phase)
            campaigns.invalidate(campaign)
            return f"Excluded {who}. The labels no longer rest on their answers."
        erasure.delete_workers(session, [member.worker_id for member in effect.members])
    return f"Erased {who}. {erasure.clear_traces(instance)}"


def _effect(
    session: Session, campaign: Campaign, action: Action, worker_ids: Collection[int], now: float
) -> Effect:
    if not worker_ids:
        raise UserError("Tick at least one participant.")
    chosen = select(Membership).join(Worker).where(Worker.source == Source.PROLIFIC)
    chosen = chosen.where(Membership.campaign_id == campaign.id, col(Worker.id).in_(worker_ids))
    members = [m for m in session.exec(chosen) if action == Action.ERASE or not m.excluded]
    if not members:
        raise UserError(f"They have been {action}d already.")
    ids = {member.worker_id for member in members}
    theirs = select(func.count(), func.count(distinct(col(Answer.task_id))))
    theirs = theirs.where(col(Answer.worker_id).in_(ids))
    answers, tasks = session.exec(theirs.where(Answer.campaign_id == campaign.id)).one()
    if action == Action.EXCLUDE:
        return Effect(action, members, answers, tasks, 0, 0)
    elsewhere, _ = session.exec(theirs.where(Answer.campaign_id != campaign.id)).one()
    worked_in = select(Campaign).join(Submission).where(col(Submission.worker_id).in_(ids))
    unpaid = pay.total_unpaid_cents(
        slip
        for each in session.exec(worked_in.distinct()).all()
        for slip in pay.payslips_in(session, each, now)
        if slip.submission.worker_id in ids
    )
    return Effect(action, members, answers, tasks, elsewhere, unpaid)
