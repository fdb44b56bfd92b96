"""The owner's own answer to a task that the crowd has seen, in review or in an audit."""

from sqlalchemy import update
from sqlmodel import col

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, GoldRole, Lease
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services import campaigns, gold, labels
from crowdsift.app.services.cards import load_task


def rule(
    instance: Instance, campaign: Campaign, task_id: int, choice_id: int, role: GoldRole, owner: str
) -> None:
    """A task that was gold already keeps its role, and a second submit changes only the choice."""
    label = labels.current(instance, campaign).of(task_id)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign.id)
        task = load_task(session, campaign, task_id)
        earlier = session.get(Gold, task_id)
        replaced = earlier.choice_id if earlier else label.choice_id
        gold.set_answer(session, task, choice_id)
        ruled = session.get_one(Gold, task_id)
        if earlier is None:
            ruled.role = role
            session.exec(update(Lease).where(col(Lease.task_id) == task_id).values(expired=True))
        if ruled.ruled_at is None:
            ruled.replaced_choice_id = replaced
        ruled.ruled_by, ruled.ruled_at = owner, instance.clock()
        campaign.revision += 1


def undo(instance: Instance, campaign_id: int, task_id: int) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        ruled = session.get(Gold, load_task(session, campaign, task_id).id)
        if ruled is None or ruled.ruled_at is None:
            return
        if ruled.role in KNOWN_AHEAD:
            ruled.choice_id = ruled.replaced_choice_id or ruled.choice_id
            ruled.replaced_choice_id = ruled.ruled_by = ruled.ruled_at = None
        else:
            session.delete(ruled)
        campaign.revision += 1
