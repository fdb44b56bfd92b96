"""The cut that closes a round: who goes on, and the reason that each is given."""

from crowdsift.app.models import Outcome, Phase, Round, RoundState
from crowdsift.app.services.common.marking import score_of
from crowdsift.app.services.tasks import learning_tasks
from crowdsift.app.services.training.standings import in_phase, screening_state
from crowdsift.app.services.workers.phases import PhaseChanges

CUT_BY_HISTORY = (
    " History decided it: on training answers alone, they were level with or ahead of"
    " someone who went on."
)
KEPT_BY_HISTORY = (
    " History decided it: on training answers alone, they were level with or behind"
    " someone who was cut."
)
BY_LOT = " They were level with someone on the other side of the cut, so it was decided by lot."


def make_cut(changes: PhaseChanges, round: Round) -> list[int]:
    """Decides on everyone in the round. Returns the next round's tasks; none after the last."""
    session, campaign = changes.session, changes.campaign
    state = screening_state(session, campaign)
    screening, results = state.screening, state.results or {}
    assessment, survivors = state.assess()
    by_history = screening.decided_by_history(results, len(survivors))
    by_lot = screening.decided_by_lot(results, len(survivors))
    next_tasks = screening.make_cut(results, survivors, state.unused_tasks)
    round.state, round.survivors = RoundState.CLOSED, survivors
    tasks = len(learning_tasks.live_tasks(session, round))

    for membership in in_phase(session, campaign, Phase.TRAINING):
        worker = membership.worker_id
        if membership.excluded:
            changes.decide(membership, Outcome.CUT, f"Was excluded when {round.name} closed.")
            continue
        outcome = Outcome.CUT
        if worker in survivors:
            outcome = Outcome.ADVANCED if next_tasks else Outcome.ADMITTED
        place = assessment.ranking.index(worker) + 1
        reason = _reason(round, place, len(results), results[worker], tasks)
        if worker in by_history:
            reason += KEPT_BY_HISTORY if worker in survivors else CUT_BY_HISTORY
        if worker in by_lot:
            reason += BY_LOT
        changes.decide(membership, outcome, reason, assessment.estimates[worker])
    return next_tasks


def _reason(round: Round, place: int, entrants: int, results: list[float], tasks: int) -> str:
    if not results:
        return f"Gave no answer in {round.name}."
    undone = tasks - len(results)
    return (
        f"Placed {place} of {entrants} in {round.name}, where {len(round.survivors)} "
        f"went on; {score_of(results)} right" + (f", {undone} not done." if undone else ".")
    )
