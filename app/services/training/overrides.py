"""The owner's own decisions about a worker."""

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Outcome, Phase, Round, RoundState, ScreeningMode
from crowdsift.app.models.workers import AT_WORK
from crowdsift.app.services import campaigns
from crowdsift.app.services.members import load_member
from crowdsift.app.services.training import syllabus
from crowdsift.app.services.training.phases import Registrar, entry_phase
from crowdsift.app.services.training.standings import estimate_of

REASONS = {
    Outcome.ADMITTED: "Admitted to work by hand.",
    Outcome.REINSTATED: "Put into training by hand.",
    Outcome.REMOVED: "Removed by hand.",
}


def possible(campaign: Campaign, rounds: list[Round], phase: Phase) -> list[Outcome]:
    if campaign.screening == ScreeningMode.ROUNDS and rounds:
        running = rounds[-1].state != RoundState.CLOSED
        can_train = running and phase in (Phase.CUT, Phase.RESERVE, Phase.REMOVED)
    else:
        can_train = campaign.screening != ScreeningMode.NONE and phase == Phase.REMOVED
    allowed = {
        Outcome.REINSTATED: can_train,
        Outcome.ADMITTED: phase not in AT_WORK,
        Outcome.REMOVED: phase != Phase.REMOVED,
    }
    return [outcome for outcome, is_allowed in allowed.items() if is_allowed]


def overrule(
    instance: Instance, campaign_id: int, worker_id: int, outcome: Outcome, owner: str
) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        membership = load_member(session, campaign_id, worker_id)
        rounds = syllabus.rounds_of(session, campaign_id)
        if outcome not in possible(campaign, rounds, membership.phase):
            raise UserError("That is no longer possible for this annotator; the page was old.")
        estimate = estimate_of(session, campaign, worker_id)
        registrar = Registrar(instance, session, campaign)
        registrar.decide(membership, outcome, REASONS[outcome], estimate, owner)
        if outcome != Outcome.REMOVED:
            membership.ending = membership.ended_at = None
        if outcome != Outcome.REINSTATED:
            return
        if campaign.screening == ScreeningMode.ROUNDS and rounds:
            rounds[-1].entrants = list(dict.fromkeys([*rounds[-1].entrants, worker_id]))
        else:
            membership.phase = entry_phase(session, campaign)
