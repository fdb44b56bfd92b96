"""Which tasks are gold, and what each is used for."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import ColumnElement, func, update
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.gold import representative_tasks
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.vectors import load_vectors
from crowdsift.app.models import (
    Campaign,
    Gold,
    GoldRole,
    Known,
    Lease,
    Membership,
    Phase,
    Task,
)
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.tasks import dealing
from crowdsift.app.services.tasks.cards import Card, card_for, load_task
from crowdsift.app.services.tasks.choices import choices_of, refuse_with_codebook
from crowdsift.app.services.tasks.learning_tasks import (
    always_marked,
    learning_tasks_wanted,
    taught_tasks,
)

# An even sample of this many tasks shows a campaign's domains as well as all of them do.
MOST_COMPARED = 5000


def split(instance: Instance, campaign: Campaign) -> Counter[GoldRole]:
    """How many gold tasks each role has."""
    query = (
        select(Gold.role, func.count())
        .join(Task)
        .where(Gold.campaign_id == campaign.id, ~col(Task.retired), col(Gold.role).in_(KNOWN_AHEAD))
        .group_by(col(Gold.role))
    )
    with instance.db.read() as session:
        return Counter({GoldRole(role): count for role, count in session.exec(query)})


def suggestion(instance: Instance, campaign: Campaign, passed: Collection[int]) -> Card | None:
    """The task that would make the gold most like the campaign as a whole."""
    with instance.db.read() as session:
        chosen = set(session.exec(select(Gold.task_id).where(Gold.campaign_id == campaign.id)))
        decided = select(Known.task_id).where(Known.campaign_id == campaign.id)
        sampled = col(Task.position) % (campaign.size // MOST_COMPARED + 1) == 0
        offered = sampled & ~col(Task.id).in_(passed) & ~col(Task.id).in_(decided)
        domains = load_vectors(session, campaign, _is_gold(campaign) | offered)
        best = representative_tasks(domains, 1, chosen=chosen & domains.keys(), seed=campaign.id)
        return card_for(session, best[0]) if best else None


def mark(instance: Instance, campaign_id: int, task_id: int, choice_id: int | None) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        set_answer(session, load_task(session, campaign, task_id), choice_id)
        assign_roles(session, campaign)


def set_answer(session: Session, task: Task, choice_id: int | None) -> None:
    """Make a task gold, or with None an ordinary task. Call `assign_roles` afterwards."""
    refuse_with_codebook(campaigns.load(session, task.campaign_id))
    gold = session.get(Gold, task.id)
    if choice_id is None:
        if task.id in taught_tasks(session, task.campaign_id):
            raise UserError(
                "This task is used in training, so it cannot become work. Retire it instead."
            )
        if gold is not None:
            session.delete(gold)
            # Gold has no cap, so more people may hold it than it now has room for.
            session.exec(update(Lease).where(col(Lease.task_id) == task.id).values(expired=True))
    elif choice_id not in {choice.id for choice in choices_of(session, task)}:
        raise UserError("That is not one of this task’s choices.")
    elif gold is None:
        session.add(Gold(task_id=task.id, campaign_id=task.campaign_id, choice_id=choice_id))
    else:
        gold.choice_id = choice_id


def assign_roles(session: Session, campaign: Campaign) -> None:
    """Give the gold its roles: learning first, then starters; the rest are hidden checks.

    Tasks keep their role while they can, so that all workers get the same ones, and a learning
    task that has been given out keeps it for good. A team is then dealt whatever has become work,
    by an import, by ceasing to be gold, or by coming back from retirement.
    """
    taught = taught_tasks(session, campaign.id)
    wanted = learning_tasks_wanted(session, campaign)
    considered = col(Task.id).in_(_considered(session, campaign, taught, wanted))
    rows = session.exec(
        select(Gold.task_id, Gold.role, Task.explanation != "")
        .join(Task)
        .where(considered)
        .order_by(col(Gold.rank), col(Gold.task_id))
    ).all()
    vectors = load_vectors(session, campaign, considered)
    free = {task: vectors[task] for task, *_ in rows}
    explained = {task for task, _, has_explanation in rows if has_explanation}

    learning = [task for task in free if task in taught]
    preferred = explained | taught
    fit = always_marked(session, campaign.id, list(free)) if wanted else []
    usable = {task: free[task] for task in (*fit, *learning)}
    for pool in ({task: usable[task] for task in usable if task in preferred}, usable):
        missing = max(wanted - len(learning), 0)
        learning += representative_tasks(pool, missing, chosen=learning, seed=campaign.id)
    for task in learning:
        del free[task]
    kept = [task for task, role, *_ in rows if role == GoldRole.STARTER and task in free]
    del kept[campaign.starters :]
    added = representative_tasks(free, campaign.starters - len(kept), chosen=kept, seed=campaign.id)

    in_use = col(Gold.role).in_((GoldRole.LEARNING, GoldRole.STARTER))
    session.exec(
        update(Gold).where(col(Gold.campaign_id) == campaign.id, in_use).values(role=GoldRole.CHECK)
    )
    for role, tasks in ((GoldRole.LEARNING, learning), (GoldRole.STARTER, [*kept, *added])):
        for rank, task_id in enumerate(tasks):
            session.get_one(Gold, task_id).sqlmodel_update({"role": role, "rank": rank})
    if added:
        at_work = (col(Membership.campaign_id) == campaign.id, col(Membership.phase) == Phase.WORK)
        session.exec(update(Membership).where(*at_work).values(phase=Phase.STARTERS))
    if campaign.has_team:
        dealing.deal(session, campaign)
    campaigns.invalidate(campaign)


def _considered(session: Session, campaign: Campaign, taught: set[int], wanted: int) -> set[int]:
    """The gold that may get a role: all of it, or of very much an even sample and what has one."""
    usable = select(Gold.task_id).join(Task)
    usable = usable.where(Gold.campaign_id == campaign.id, ~col(Task.retired))
    usable = usable.where(col(Gold.role).in_(KNOWN_AHEAD)).order_by(col(Gold.task_id))
    every = session.connection().execute(usable).scalars().all()
    sample = every[:: len(every) // max(MOST_COMPARED, 2 * (wanted + campaign.starters)) + 1]
    if len(sample) == len(every):
        return set(every)
    found = {*sample, *taught.intersection(every)}
    found.update(session.exec(usable.where(Gold.role != GoldRole.CHECK)))
    if wanted:
        found.update(session.exec(usable.where(Task.explanation != "").limit(MOST_COMPARED)))
    return found


def _is_gold(campaign: Campaign) -> ColumnElement[bool]:
    return col(Task.id).in_(select(Gold.task_id).where(Gold.campaign_id == campaign.id))
