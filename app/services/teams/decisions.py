"""Stores and undoes decisions on a team's conflicts. They are adjudications, and never gold."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from crowdsift.algorithms.questions.base import Value
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, GoldRole, Known, KnownSource
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.tasks.cards import CHANGED, card_for, load_task
from crowdsift.app.services.tasks.conflicts import Outdated
from crowdsift.app.services.tasks.known_forms import Fields
from crowdsift.app.services.tasks.team_labels import Model, read_team
from crowdsift.app.services.teams.disputes import Dispute, disputes_on, form_of, model_for
from crowdsift.app.storage.coding import as_codebook

LONGEST_REASON = 1000


@dataclass(frozen=True)
class Shown:
    """A dispute as a page showed it."""

    task_id: int
    question_id: int
    state: str
    card: str | None = None


@dataclass(frozen=True)
class Decision:
    dispute: Dispute  # As it stands until then.
    value: Value
    reason: str


def decide(
    instance: Instance, campaign: Campaign, shown: Shown, sent: Fields, reason: str, who: str
) -> str | None:
    """Stores a decision. If somebody else has just made the same, returns their name instead."""
    model, reason = model_for(instance, campaign), checked_reason(reason)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign.id)
        dispute = _as_it_stands(session, campaign, model, shown)
        if card_for(session, shown.task_id).differs_from(shown.card):
            raise Outdated(CHANGED)
        value = form_of(dispute).read(sent, needed=[shown.question_id])[shown.question_id]
        if dispute.state != shown.state:
            ruling = dispute.verdict.ruling
            is_same = ruling and (ruling.value, ruling.outdated) == (value, False)
            if not (ruling and is_same) or (ruling.by == who and ruling.reason != reason):
                raise Outdated(f"That was not saved. {_news(dispute)}")
            return None if ruling.by == who else ruling.by
        [row] = store(session, campaign, [Decision(dispute, value, reason)], who, instance.clock())
        with instance.live(campaign.id).if_loaded() as state:
            if state is not None and isinstance(row, Known):
                state.follow_known(row.task_id, [row], campaign.revision)
            elif state is not None and isinstance(row, Gold):
                state.follow_gold(row, campaign.revision)
    instance.live(campaign.id).request_refresh()
    return None


def undo(instance: Instance, campaign: Campaign, shown: Shown) -> None:
    """Takes a decision back, unless it is no longer the one that the page showed."""
    model = model_for(instance, campaign)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign.id)
        dispute = _as_it_stands(session, campaign, model, shown)
        if dispute.verdict.ruling is None:
            return
        if dispute.state != shown.state:
            raise Outdated(f"Nothing was undone. {_news(dispute)}")
        session.delete(_row(session, campaign, dispute))
        campaigns.invalidate(campaign)


def store(
    session: Session, campaign: Campaign, decisions: Sequence[Decision], who: str, now: float
) -> list[Gold | Known]:
    """Writes decisions within the caller's write. Leases stay, so that coders keep their tasks."""
    rows = []
    with session.no_autoflush:
        for decision in decisions:
            row = _row(session, campaign, decision.dispute)
            if isinstance(row, Known):
                row.value = decision.value
            else:
                row.choice_id = decision.value
            row.ruled_by, row.ruled_at, row.reason = who, now, decision.reason
            rows.append(row)
    session.add_all(rows)
    campaigns.invalidate(campaign)
    return rows


def checked_reason(typed: str) -> str:
    reason = " ".join(typed.replace("\0", "").split())
    if len(reason) > LONGEST_REASON:
        raise UserError(f"A reason can have at most {LONGEST_REASON:,} characters.")
    return reason


def _row(session: Session, campaign: Campaign, dispute: Dispute) -> Gold | Known:
    """The row that holds the dispute's decision; a new one if it has none."""
    task, question, verdict = dispute.task_id, dispute.question.id, dispute.verdict
    if verdict.ruling:
        if campaign.has_codebook:
            return session.get_one(Known, (task, question))
        return session.get_one(Gold, task)
    if not campaign.has_codebook:
        role, replaced = GoldRole.ADJUDICATED, verdict.value
        return Gold(task_id=task, campaign_id=campaign.id, role=role, replaced_choice_id=replaced)
    return Known(
        task_id=task,
        question_id=question,
        campaign_id=campaign.id,
        value=None,
        source=KnownSource.ADJUDICATION,
        replaced=verdict.value,
    )


def _as_it_stands(
    session: Session, campaign: Campaign, model: Model | None, shown: Shown
) -> Dispute:
    task = load_task(session, campaign, shown.task_id)
    team = read_team(session, campaign, as_codebook(session, campaign), model, [task.id])
    for dispute in disputes_on(team, task.id):
        if dispute.question.id == shown.question_id and dispute.can_be_decided:
            return dispute
    raise Outdated(f"Nothing was changed: that question of task {task.name} is no longer disputed.")


def _news(dispute: Dispute) -> str:
    ruling = dispute.verdict.ruling
    if ruling and not ruling.outdated:
        words = dispute.question.to_words(ruling.value)
        return f"Something changed in the meantime, and {ruling.by} has decided on “{words}”."
    return "The responses or the decision changed while the page was open. Please look again."
