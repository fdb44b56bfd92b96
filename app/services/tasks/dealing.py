"""Deals a campaign's tasks to its team: first, after an import, and when the team changes."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment import dealing
from crowdsift.algorithms.assignment.sampling import draw, lots
from crowdsift.app.errors import UserError
from crowdsift.app.limits import MAX_DEALT_TASKS
from crowdsift.app.models import Campaign, Membership, Team, TeamDesign, Worker
from crowdsift.app.services.tasks.dealt import ALLOCATIONS, ANSWERED, DONE, LEASED
from crowdsift.app.storage.plain_sql import plain_sql

OWN_CHOICES = "A team needs the same choices for every task, and these tasks have their own."

# Gold that leaves a question open is work as well, unless it is for learning.
_IS_WORK = (
    "NOT retired AND NOT EXISTS (SELECT 1 FROM gold WHERE task_id = task.id AND"
    " (role = 'LEARNING' OR role IN ('STARTER', 'CHECK') AND NOT EXISTS"
    "  (SELECT 1 FROM question WHERE campaign_id = ?1 AND NOT in_questionnaire AND NOT retired"
    "   AND id NOT IN (SELECT question_id FROM known WHERE task_id = task.id))))"
)


@dataclass
class Hand:
    """Whom one task is dealt to, by worker id."""

    position: int
    size: int = 0  # How many coders it should have,
    shared: bool = False  # unless that is everyone.
    retired: bool = False
    begun: bool = False
    coders: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Plan:
    """What a deal changes. Its lists hold (task id, worker id)."""

    hands: dict[int, Hand]  # Of every task that is dealt afterwards.
    taken: list[tuple[int, int]]
    given: list[tuple[int, int]]
    unchosen: set[tuple[int, int]]  # Those given for an answer already there, and not by lot.

    @property
    def loads(self) -> Counter[int]:
        in_use = (hand for hand in self.hands.values() if not hand.retired)
        return Counter(coder for hand in in_use for coder in hand.coders)


def coders_of(session: Session, campaign_id: int) -> list[Worker]:
    query = select(Worker).join(Membership).where(Membership.campaign_id == campaign_id)
    return list(session.exec(query.where(Membership.in_team).order_by(col(Membership.id))))


def count_work(session: Session, campaign: Campaign) -> int:
    """How many tasks a team could be dealt."""
    query = f"SELECT count(*) FROM task WHERE campaign_id = ?1 AND position < ?2 AND {_IS_WORK}"
    return int(plain_sql(session, query, campaign.id, campaign.size)[0][0])


def check_size(team: Team, coders: int, tasks: int) -> None:
    """Refuses a design that would deal too much, given that many tasks to draw from."""
    tasks = min(tasks, team.sample or tasks)
    each = min(team.coders_per_task, coders)
    dealt = {
        TeamDesign.EVERYONE: tasks * coders,
        TeamDesign.SHARED: tasks * each + min(team.shared, tasks) * (coders - each),
        TeamDesign.DOUBLE_SHARE: tasks + round(team.double_share * tasks),
    }[team.design]
    if dealt > MAX_DEALT_TASKS:
        raise UserError(
            f"That would ask the team for {dealt:,} answers, and the most is {MAX_DEALT_TASKS:,}. "
            "Code a random sample of the tasks, or give each task fewer coders."
        )


def check_import(session: Session, campaign: Campaign, new: int, own_choices: bool) -> None:
    """Refuses an import of tasks that the campaign's team could not be dealt."""
    if not campaign.has_team:
        return
    if own_choices:
        raise UserError(f"{OWN_CHOICES} Nothing was imported.")
    if new:
        team, coders = session.get_one(Team, campaign.id), coders_of(session, campaign.id)
        check_size(team, len(coders), count_work(session, campaign) + new)


def deal(session: Session, campaign: Campaign, *, afresh: bool = False) -> Plan:
    """Makes the `plan` for the stored team, and carries it out."""
    team, coders = session.get_one(Team, campaign.id), coders_of(session, campaign.id)
    made = plan(session, campaign, team, [coder.id for coder in coders], afresh=afresh)
    plain_sql(
        session,
        "DELETE FROM allocation WHERE (task_id, worker_id) IN"
        " (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))",
        json.dumps(made.taken),
    )
    theirs = defaultdict(list)
    for task, worker in sorted(made.given):
        theirs[worker].append(task)
    for coder in (coder for coder in coders if coder.id in theirs):
        hands = [made.hands[task] for task in theirs[coder.id]]
        ranks = lots([hand.position for hand in hands], team.seed, f"order of {coder.key}")
        session.connection().exec_driver_sql(
            "INSERT INTO allocation"
            " (campaign_id, task_id, worker_id, rank, shared, coders, at_random)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (campaign.id, task, coder.id, rank, hand.shared, hand.size, at_random)
                for task, hand, rank in zip(theirs[coder.id], hands, ranks.tolist(), strict=True)
                for at_random in [(task, coder.id) not in made.unchosen]
            ],
        )
    return made


def plan(
    session: Session, campaign: Campaign, team: Team, coders: Sequence[int], *, afresh: bool = False
) -> Plan:
    """Works out how to give every task its coders, who go by worker id. It stores nothing.

    Whoever is not among `coders` loses what they have not done. `afresh` also takes back the
    tasks that nobody has begun. A task goes first to those coders who have answered it already.
    """
    hands, taken = _present_hands(session, campaign, coders, afresh)
    hands |= _new_hands(session, campaign, team, hands)
    numbers = {worker: number for number, worker in enumerate(coders)}
    given = []
    answers = "SELECT task_id, worker_id FROM answer WHERE campaign_id = ?"
    short = {
        task: hand
        for task, hand in hands.items()
        if not hand.retired and _missing(hand, len(coders)) and numbers.keys() - hand.coders
    }
    for task, worker in plain_sql(session, answers, campaign.id) if short else ():
        if task in short and worker in numbers and worker not in short[task].coders:
            short[task].coders.add(worker)
            given.append((task, worker))
    unchosen = {(task, worker) for task, worker in given if not hands[task].shared}

    def group(hand: Hand) -> frozenset[int]:
        return frozenset(numbers[worker] for worker in hand.coders if worker in numbers)

    needs = [dealing.Need(_missing(hand, len(coders)), group(hand)) for hand in short.values()]
    earlier = (
        group(hand) for task, hand in hands.items() if task not in short and not hand.retired
    )
    added = dealing.deal(len(coders), needs, earlier, team.seed) if needs else []
    for (task, hand), new in zip(short.items(), added, strict=True):
        hand.coders.update(coders[number] for number in new)
        given += [(task, coders[number]) for number in new]
    return Plan(hands, taken, given, unchosen)


def _missing(hand: Hand, coders: int) -> int:
    return coders if hand.shared else max(hand.size - len(hand.coders), 0)


def _present_hands(
    session: Session, campaign: Campaign, coders: Sequence[int], afresh: bool
) -> tuple[dict[int, Hand], list[tuple[int, int]]]:
    """The tasks that stay dealt, and the allocations that are taken back."""
    excluded = select(Membership.worker_id).filter_by(campaign_id=campaign.id, excluded=True)
    uncounted = set(session.exec(excluded))
    rows = plain_sql(
        session,
        f"SELECT task.id, worker_id, {DONE}, {ANSWERED} OR {LEASED}, position, coders, shared,"
        f" retired FROM {ALLOCATIONS} WHERE allocation.campaign_id = ?1 ORDER BY task.id",
        campaign.id,
    )
    begun = {task for task, _, _, touched, *_ in rows if touched}
    hands, taken = dict[int, Hand](), []
    for task, worker, done, _, position, size, shared, retired in rows:
        if afresh and task not in begun:
            taken.append((task, worker))
            continue
        if task not in hands:
            hands[task] = Hand(position, size, bool(shared), bool(retired), task in begun)
        if worker in coders or (done and worker not in uncounted):
            hands[task].coders.add(worker)
        elif not done:
            taken.append((task, worker))
    return hands, taken


def _new_hands(
    session: Session, campaign: Campaign, team: Team, dealt: dict[int, Hand]
) -> dict[int, Hand]:
    """Draws the tasks that are yet to be dealt, in random order, and how many coders each gets."""
    room = (team.sample or campaign.size) - len(dealt)
    if room <= 0:
        return {}
    work = f"SELECT position, id FROM task WHERE campaign_id = ?1 AND position < ?2 AND {_IS_WORK}"
    rows = plain_sql(session, work, campaign.id, campaign.size)
    at = {position: task for position, task in rows if task not in dealt}
    drawn = draw(list(at), room, team.seed, "sample")
    drawn = draw(drawn, len(drawn), team.seed, "overlap")
    if team.design == TeamDesign.DOUBLE_SHARE:
        wanted = round(team.double_share * (len(dealt) + len(drawn)))
        double = wanted - sum(hand.shared or hand.size > 1 for hand in dealt.values())
        return {at[p]: Hand(p, 2 if place < double else 1) for place, p in enumerate(drawn)}
    shared = team.shared - sum(hand.shared for hand in dealt.values())
    if team.design == TeamDesign.EVERYONE:
        shared = len(drawn)
    return {
        at[p]: Hand(p, shared=True) if place < shared else Hand(p, team.coders_per_task)
        for place, p in enumerate(drawn)
    }
