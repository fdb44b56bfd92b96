"""The owner's own answer to a task that the crowd has seen, in review or in an audit."""

from sqlalchemy import update
from sqlmodel import col

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, GoldRole, Lease
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.review import question_rulings
from crowdsift.app.services.tasks import gold, labels
from crowdsift.app.services.tasks.cards import load_task


def adjudicate(
    instance: Instance, campaign: Campaign, task_id: int, choice_id: int, role: GoldRole, owner: str
) -> None:
    """Stores the owner's answer to a task as its label.

    A task that was gold already keeps its role, and a second submit changes only the choice.
    """
    label = labels.current(instance, campaign).of(task_id)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign.id)
        task = load_task(session, campaign, task_id)
        earlier = session.get(Gold, task_id)
        replaced = earlier.choice_id if earlier else label.choice_id
        gold.set_answer(session, task, choice_id)
        decided = session.get_one(Gold, task_id)
        if earlier is None:
            decided.role = role
            session.exec(update(Lease).where(col(Lease.task_id) == task_id).values(expired=True))
        if decided.ruled_at is None:
            decided.replaced_choice_id = replaced
        decided.ruled_by, decided.ruled_at = owner, instance.clock()
        campaigns.invalidate(campaign)
        with instance.live(campaign.id).if_loaded() as state:
            if state is not None:
                state.follow_gold(decided, campaign.revision)
    instance.live(campaign.id).request_refresh()


def undo(instance: Instance, campaign_id: int, task_id: int) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        decided = session.get(Gold, load_task(session, campaign, task_id).id)
        if campaign.has_codebook:
            question_rulings.undo_latest(session, campaign, task_id)
        if decided is None or decided.ruled_at is None:
            return
        if decided.role in KNOWN_AHEAD:
            decided.choice_id = decided.replaced_choice_id or decided.choice_id
            decided.replaced_choice_id = decided.ruled_by = decided.ruled_at = None
        else:
            session.delete(decided)
        campaigns.invalidate(campaign)
