"""The choices that a campaign's tasks share, or that one task has for itself."""

from collections.abc import Mapping
from itertools import groupby

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_CHOICE_LENGTH, MAX_CHOICES
from crowdsift.app.models import Campaign, Choice, Task
from crowdsift.app.services.common import campaigns, edits, sizes
from crowdsift.app.services.common.names import checked_name


def own_choices(session: Session, campaign_id: int, task_id: int | None) -> list[Choice]:
    query = select(Choice).where(Choice.plain(campaign_id), Choice.task_id == task_id)
    return list(session.exec(query.order_by(col(Choice.position))))


def choices_of(session: Session, task: Task) -> list[Choice]:
    own = own_choices(session, task.campaign_id, task.id)
    return own or own_choices(session, task.campaign_id, None)


def choice_texts(session: Session, campaign_id: int) -> dict[int, str]:
    query = select(Choice.id, Choice.text).where(Choice.plain(campaign_id))
    return dict(session.exec(query).all())


def choices_by_task(session: Session, campaign_id: int) -> dict[int | None, dict[str, int]]:
    """{task id: {text: choice id}}, in their order. The shared choices are under None."""
    query = select(Choice.task_id, Choice.text, Choice.id).where(Choice.plain(campaign_id))
    listed: dict[int | None, dict[str, int]] = {}
    for task_id, text, choice_id in session.exec(query.order_by(col(Choice.position))):
        listed.setdefault(task_id, {})[text] = choice_id
    return listed


def former_texts(session: Session, campaign_id: int) -> dict[int | None, dict[str, str]]:
    """{task id: {former text: present text}}. The shared choices are under None.

    A list in which a text has passed from one choice to another is left out, since a file does
    not say which of them it means.
    """
    ours = Choice.plain(campaign_id)
    renamed = select(func.coalesce(Choice.task_id, 0)).where(
        ours, col(Choice.former_texts).is_not(None)
    )
    query = select(Choice.task_id, Choice.text, Choice.former_texts)
    query = query.where(ours, func.coalesce(Choice.task_id, 0).in_(renamed))
    rows = session.exec(query.order_by(col(Choice.task_id)))
    found = {}
    for task_id, group in groupby(rows, key=lambda row: row[0]):
        listed = {text: earlier or [] for _, text, earlier in group}
        former = {old: text for text, earlier in listed.items() for old in earlier}
        if len(former) == sum(map(len, listed.values())) and former.keys().isdisjoint(listed):
            found[task_id] = former
    return found


def shared_choices(instance: Instance, campaign_id: int) -> dict[int, str]:
    with instance.db.read() as session:
        return {choice.id: choice.text for choice in own_choices(session, campaign_id, None)}


def edit_shared(
    instance: Instance,
    campaign_id: int,
    renamed: Mapping[int, str],
    added: str,
    ordered: bool,
    seen: Mapping[str, str],
) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        refuse_with_codebook(campaign)
        if edits.digest(ordered) != seen.get("ordered"):
            campaign.ordered_choices = ordered
        edit(session, campaign, None, renamed, added, seen)


def edit(
    session: Session,
    campaign: Campaign,
    task_id: int | None,
    renamed: Mapping[int, str],
    added: str,
    seen: Mapping[str, str],
) -> None:
    """Renames choices and adds one. Answers point at a choice's id, so they follow it."""
    listed = own_choices(session, campaign.id, task_id)
    if not listed:
        return
    fields = {f"choice-{choice.id}": choice for choice in listed}
    texts = edits.merged(
        {name: renamed[choice.id] for name, choice in fields.items() if choice.id in renamed},
        {name: choice.text for name, choice in fields.items()},
        seen,
        {name: f"Choice {number}" for number, name in enumerate(fields, 1)},
    )
    for name, choice in fields.items():
        if texts[name] != choice.text:
            rename(choice, checked_choice(texts[name]))
    if added.strip():
        sizes.check_growth(session, campaign, 0, len(listed) + 1)
        position = listed[-1].position + 1
        listed.append(
            Choice(
                campaign_id=campaign.id,
                task_id=task_id,
                position=position,
                text=checked_choice(added),
            )
        )
        session.add(listed[-1])
        campaigns.invalidate(campaign)
    if len(listed) > MAX_CHOICES:
        raise UserError(f"A task can have at most {MAX_CHOICES} choices.")
    if len({choice.text for choice in listed}) < len(listed):
        raise UserError("Two choices cannot have the same text.")


def refuse_with_codebook(campaign: Campaign) -> None:
    """Stops a form that was opened before the campaign got its codebook."""
    if campaign.has_codebook:
        raise UserError("This campaign has a codebook now, so nothing was saved. Reload the page.")


def rename(choice: Choice, text: str) -> None:
    earlier = [*(choice.former_texts or ()), choice.text]
    choice.former_texts = [old for old in earlier if old != text] or None
    choice.text = text


def checked_choice(text: str) -> str:
    return checked_name(text, "each choice’s text", MAX_CHOICE_LENGTH, "choices")
