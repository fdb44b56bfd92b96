"""Rebuilds the selection from stored rounds and answers."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from crowdsift.algorithms.screening.estimate import Assessment, Estimate
from crowdsift.algorithms.screening.live import LiveScreening
from crowdsift.algorithms.screening.rolling import estimate_alone
from crowdsift.app.live.history import load_history
from crowdsift.app.models import Campaign, Membership, Phase, RoundState
from crowdsift.app.services.tasks import learning_tasks


@dataclass(frozen=True)
class ScreeningState:
    """The latest group's screening up to its unfinished round, and that round's results so far."""

    screening: LiveScreening
    results: dict[int, list[float]] | None
    withdrawn: set[int]  # Entrants since excluded or erased.
    unused_tasks: list[int]  # For the rounds to come. With none, this round is the last.

    def assess(self) -> tuple[Assessment, list[int]]:
        """How things stand, and who would go on if the unfinished round closed now."""
        return self.screening.foresee_cut(self.results, self.unused_tasks, self.withdrawn)


def screening_state(session: Session, campaign: Campaign) -> ScreeningState:
    rounds = learning_tasks.groups_of(session, campaign.id)[-1]
    pool = list(dict.fromkeys(worker for round in rounds for worker in round.entrants))
    counted = {member.worker_id for member in not_excluded(session, campaign, *Phase)} & set(pool)
    marks = learning_tasks.marks_of(session, campaign.id)
    history = load_history(session, campaign.id, with_training=False)
    screening = LiveScreening(
        pool,
        rounds[0].keep,
        rounds[0].budget,
        {worker: history[worker] for worker in counted if worker in history},
        seed=campaign.id,
        batch_size=campaign.batch_size,
        choices=learning_tasks.usual_choices(session, campaign.id),
        rounds=rounds[0].planned_rounds,
    )
    results = None
    for round in rounds:
        if round.state == RoundState.CLOSED:
            played = learning_tasks.results_in(session, round, marks, counted & set(round.entrants))
            screening.replay_round(played, round.survivors)
        else:
            results = learning_tasks.results_in(session, round, marks, still_in(session, campaign))
            screening.set_remaining(results)
    used = {task for round in rounds for task in round.task_ids}
    unused = [
        task for task in learning_tasks.learning_tasks(session, campaign.id) if task not in used
    ]
    return ScreeningState(screening, results, set(pool) - counted, unused)


def still_in(session: Session, campaign: Campaign) -> list[int]:
    """The workers who compete in the unfinished round."""
    return [member.worker_id for member in not_excluded(session, campaign, Phase.TRAINING)]


def waiting(session: Session, campaign: Campaign) -> list[Membership]:
    """Those who would make up the next group."""
    return not_excluded(session, campaign, Phase.CANDIDATE, Phase.RESERVE)


def not_excluded(session: Session, campaign: Campaign, *phases: Phase) -> list[Membership]:
    return [member for member in in_phase(session, campaign, *phases) if not member.excluded]


def in_phase(session: Session, campaign: Campaign, *phases: Phase) -> list[Membership]:
    query = select(Membership).where(
        Membership.campaign_id == campaign.id, col(Membership.phase).in_(phases)
    )
    return list(session.exec(query.order_by(col(Membership.id))))


def estimate_of(session: Session, campaign: Campaign, worker_id: int) -> Estimate | None:
    """Estimates a worker's accuracy.

    From one worker's own training and history; None before their first answer.
    """
    results = list(learning_tasks.marks_of(session, campaign.id, worker_id)[worker_id].values())
    if not results:
        return None
    return estimate_alone(
        results,
        own_history(session, campaign, worker_id),
        batch_size=campaign.batch_size,
        choices=learning_tasks.usual_choices(session, campaign.id),
    )


def own_history(
    session: Session, campaign: Campaign, worker_id: int
) -> dict[int, tuple[float, float]]:
    return load_history(session, campaign.id, worker_id, with_training=False).get(worker_id, {})
