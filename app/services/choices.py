"""The choices that a campaign's tasks share, or that one task has for itself."""

from collections.abc import Mapping

from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_CHOICE_LENGTH, MAX_CHOICES
from crowdsift.app.models import Campaign, Choice, Task
from crowdsift.app.services import campaigns
from crowdsift.app.services.names import checked_name


def own_choices(session: Session, campaign_id: int, task_id: int | None) -> list[Choice]:
    query = select(Choice).where(Choice.campaign_id == campaign_id, Choice.task_id == task_id)
    return list(session.exec(query.order_by(col(Choice.position))))


def choices_of(session: Session, task: Task) -> list[Choice]:
    own = own_choices(session, task.campaign_id, task.id)
    return own or own_choices(session, task.campaign_id, None)


def choice_texts(session: Session, campaign_id: int) -> dict[int, str]:
    query = select(Choice.id, Choice.text).where(Choice.campaign_id == campaign_id)
    return dict(session.exec(query).all())


def choices_by_task(session: Session, campaign_id: int) -> dict[int | None, dict[str, int]]:
    """{task id: {text: choice id}}, in their order. The shared choices are under None."""
    query = select(Choice.task_id, Choice.text, Choice.id).where(Choice.campaign_id == campaign_id)
    listed: dict[int | None, dict[str, int]] = {}
    for task_id, text, choice_id in session.exec(query.order_by(col(Choice.position))):
        listed.setdefault(task_id, {})[text] = choice_id
    return listed


def shared_choices(instance: Instance, campaign_id: int) -> dict[int, str]:
    with instance.db.read() as session:
        return {choice.id: choice.text for choice in own_choices(session, campaign_id, None)}


def edit_shared(
    instance: Instance, campaign_id: int, renamed: Mapping[int, str], added: str, ordered: bool
) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        campaign.ordered_choices = ordered
        edit(session, campaign, None, renamed, added)


def edit(
    session: Session,
    campaign: Campaign,
    task_id: int | None,
    renamed: Mapping[int, str],
    added: str,
) -> None:
    """Answers point at a choice's id, so they follow it to its new text."""
    listed = own_choices(session, campaign.id, task_id)
    if not listed:
        return
    for choice in listed:
        if renamed.get(choice.id, choice.text) != choice.text:
            choice.text = _checked(renamed[choice.id])
    if added.strip():
        position = listed[-1].position + 1
        listed.append(
            Choice(
                campaign_id=campaign.id, task_id=task_id, position=position, text=_checked(added)
            )
        )
        session.add(listed[-1])
        campaign.revision += 1
    if len(listed) > MAX_CHOICES:
        raise UserError(f"A task can have at most {MAX_CHOICES} choices.")
    if len({choice.text for choice in listed}) < len(listed):
        raise UserError("Two choices cannot have the same text.")


def _checked(text: str) -> str:
    return checked_name(text, "each choice’s text", MAX_CHOICE_LENGTH)
