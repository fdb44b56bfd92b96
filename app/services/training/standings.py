"""Rebuilds the selection from stored rounds and answers."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from crowdsift.algorithms.live_screening import LiveScreening
from crowdsift.algorithms.selection.estimate import Estimate
from crowdsift.algorithms.selection.rolling import estimate_alone
from crowdsift.app.live.history import load_history
from crowdsift.app.models import Campaign, Membership, Phase, Round, RoundState
from crowdsift.app.services.training import syllabus


@dataclass(frozen=True)
class Contest:
    """A screening up to its unfinished round, and that round's results so far."""

    screening: LiveScreening
    rounds: list[Round]
    results: dict[int, list[bool]] | None


def contest_of(session: Session, campaign: Campaign) -> Contest:
    rounds = syllabus.rounds_of(session, campaign.id)
    marks = syllabus.marks_of(session, campaign.id)
    pool = list(dict.fromkeys(worker for round in rounds for worker in round.entrants))
    history = load_history(session, campaign.id, with_training=False)
    screening = LiveScreening(
        pool,
        campaign.keep,
        rounds[0].budget,
        {worker: history[worker] for worker in pool if worker in history},
        seed=campaign.id,
        batch_size=campaign.batch_size,
        choices=syllabus.usual_choices(session, campaign.id),
        rounds=rounds[0].planned_rounds,
    )
    results = None
    for round in rounds:
        if round.state == RoundState.CLOSED:
            screening.replay_round(
                syllabus.results_in(round, marks, round.entrants), round.survivors
            )
        else:
            still_in = [member.worker_id for member in in_phase(session, campaign, Phase.TRAINING)]
            screening.set_remaining(still_in)
            results = syllabus.results_in(round, marks, still_in)
    return Contest(screening, rounds, results)


def in_phase(session: Session, campaign: Campaign, *phases: Phase) -> list[Membership]:
    query = select(Membership).where(
        Membership.campaign_id == campaign.id, col(Membership.phase).in_(phases)
    )
    return list(session.exec(query.order_by(col(Membership.id))))


def estimate_of(session: Session, campaign: Campaign, worker_id: int) -> Estimate | None:
    """From one worker's own training and history; None before their first answer."""
    results = list(syllabus.marks_of(session, campaign.id, worker_id)[worker_id].values())
    if not results:
        return None
    return estimate_alone(
        results,
        own_history(session, campaign, worker_id),
        batch_size=campaign.batch_size,
        choices=syllabus.usual_choices(session, campaign.id),
    )


def own_history(
    session: Session, campaign: Campaign, worker_id: int
) -> dict[int, tuple[float, float]]:
    return load_history(session, campaign.id, worker_id, with_training=False).get(worker_id, {})
