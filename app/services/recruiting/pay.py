"""The time that each person put in, and what they are due for it."""

from dataclasses import dataclass

from sqlalchemy import case, func
from sqlmodel import Session, col, select

from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Ending,
    Membership,
    Phase,
    Study,
    Worker,
)
from crowdsift.app.models.workers import AT_WORK
from crowdsift.app.services import campaigns

SHORTEST_BREAK_SECONDS = 600


@dataclass(frozen=True)
class Payslip:
    worker: Worker
    membership: Membership
    answers: int
    seconds: float
    reward: float  # What the platform pays them for their ending.
    owed: float  # What the lab pays on top: a bonus, or all the pay of someone in-house.

    @property
    def outcome(self) -> str:
        if not self.worker.is_recruited:
            return "in-house"
        return (self.membership.ending or "not finished").replace("_", " ")

    def hourly(self, amount: float) -> float | None:
        return amount * 3600 / self.seconds if self.seconds and amount else None

    @property
    def is_selected(self) -> bool:
        at_work = self.membership.phase in AT_WORK and not self.membership.excluded
        return self.worker.is_recruited and at_work


def payslips(instance: Instance, campaign: Campaign) -> list[Payslip]:
    members = select(Worker, Membership).join(Membership).order_by(col(Membership.id))
    members = members.where(
        Membership.campaign_id == campaign.id, Membership.phase != Phase.IMPORTED
    )
    longest = max(60 * campaign.lease_minutes, SHORTEST_BREAK_SECONDS)
    slips = []
    with instance.db.read() as session:
        study = session.get(Study, campaign.id) or Study(campaign_id=campaign.id)
        for worker, member in session.exec(members).all():
            answers, seconds = _time_at_work(session, member, longest)
            reward = {Ending.COMPLETED: study.reward, Ending.SCREENED_OUT: study.screen_out_reward}
            paid = reward.get(member.ending or Ending.NO_WORK, 0.0)
            bonus = study.bonus if member.ending == Ending.COMPLETED else 0.0
            owed = max(campaign.hourly_pay * seconds / 3600 - paid, bonus)
            # A platform pays no bonus without a submission.
            if worker.is_recruited and not member.ending:
                owed = 0.0
            slips.append(Payslip(worker, member, answers, seconds, paid, round(owed, 2)))
    return slips


def set_hourly_pay(instance: Instance, campaign_id: int, amount: float) -> None:
    with instance.db.write() as session:
        campaigns.load(session, campaign_id).hourly_pay = amount


def allowlist(instance: Instance, campaign: Campaign) -> str:
    return "".join(f"{s.worker.name}\n" for s in payslips(instance, campaign) if s.is_selected)


def bonus_list(instance: Instance, campaign: Campaign) -> str:
    due = (s for s in payslips(instance, campaign) if s.worker.is_recruited and s.owed)
    return "".join(f"{slip.worker.name},{slip.owed:.2f}\n" for slip in due)


# For pasting into a platform, so they have no header, byte order mark or quoting.
LISTS = {"allowlist": allowlist, "bonuses": bonus_list}


def _time_at_work(session: Session, member: Membership, longest: float) -> tuple[int, float]:
    """From joining to the end, so that reading counts. Across a break, only the task does."""
    before = func.lag(Answer.given_at, 1, member.joined_at).over(order_by=col(Answer.id))
    steps = (
        select((Answer.given_at - before).label("gap"), Answer.seconds, Answer.given_at)
        .where(Answer.campaign_id == member.campaign_id, Answer.worker_id == member.worker_id)
        .where(Answer.phase != AnswerPhase.IMPORTED)
        .subquery()
    )
    worked = case((steps.c.gap <= longest, steps.c.gap), else_=func.min(steps.c.seconds, longest))
    answers, seconds, last = session.exec(
        select(func.count(), func.total(worked), func.max(steps.c.given_at))
    ).one()
    after = member.ended_at - (last or member.joined_at) if member.ended_at else 0
    return answers, seconds + (after if after <= longest else 0)
