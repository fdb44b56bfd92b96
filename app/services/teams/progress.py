"""How far a team and each of its coders have come."""

from collections import Counter
from dataclasses import dataclass

from sqlmodel import col, select

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Membership, Team, Worker
from crowdsift.app.models.workers import STOPPED
from crowdsift.app.services.tasks import dealing, dealt
from crowdsift.app.services.tasks.dealt import Share
from crowdsift.app.services.teams.allocation import load_team


@dataclass(frozen=True)
class Coder:
    worker: Worker
    membership: Membership
    share: Share
    skipped: int

    @property
    def is_stopped(self) -> bool:
        """Whether they are in the team, but get no tasks."""
        member = self.membership
        return member.in_team and (member.excluded or member.phase in STOPPED)


@dataclass(frozen=True)
class TeamProgress:
    team: Team
    coders: list[Coder]  # With those who left after doing some tasks.
    tasks: Share  # A task is done once all its coders have done it.

    @property
    def answers(self) -> Share:
        shares = [coder.share for coder in self.coders]
        return Share(sum(share.done for share in shares), sum(share.tasks for share in shares))

    @property
    def present(self) -> list[Coder]:
        return [coder for coder in self.coders if coder.membership.in_team]


@dataclass(frozen=True)
class Coverage:
    corpus: int  # The tasks that could be dealt.
    dealt: int
    shared: int
    by_coders: dict[int, int]  # How many tasks have each number of coders, the most first.
    short: int  # Tasks that lack a coder whom the team could give them.


def progress_of(instance: Instance, campaign: Campaign) -> TeamProgress:
    members = select(Worker, Membership).join(Membership).filter_by(campaign_id=campaign.id)
    coders = []
    with instance.db.read() as session:
        for worker, member in session.exec(members.order_by(col(Membership.id))).all():
            share = dealt.share_of(session, campaign.id, worker.id)
            if member.in_team or (share.tasks and not member.excluded):
                skipped = dealt.skipped_by(session, campaign.id, worker.id)
                coders.append(Coder(worker, member, share, skipped))
        tasks = dealt.tasks_done(session, campaign.id)
        return TeamProgress(load_team(session, campaign.id), coders, tasks)


def coverage_of(instance: Instance, campaign: Campaign) -> Coverage:
    with instance.db.read() as session:
        coders = [coder.id for coder in dealing.coders_of(session, campaign.id)]
        plan = dealing.plan(session, campaign, load_team(session, campaign.id), coders)
        corpus = dealing.count_work(session, campaign)
    hands = {task: hand for task, hand in plan.hands.items() if not hand.retired}
    short = Counter(task for task, _ in plan.given)
    sizes = Counter(len(hand.coders) - short[task] for task, hand in hands.items())
    by_coders = {size: sizes[size] for size in sorted(sizes, reverse=True) if size}
    shared = sum(hand.shared for hand in hands.values())
    return Coverage(corpus, len(hands), shared, by_coders, len(short))


def tokens_of(instance: Instance, campaign_id: int) -> dict[str, str]:
    """The token of each coder's personal link, by name."""
    query = select(Worker.name, Membership.token).join(Membership).where(Membership.in_team)
    query = query.where(Membership.campaign_id == campaign_id).order_by(col(Membership.id))
    with instance.db.read() as session:
        return dict(session.exec(query).all())
