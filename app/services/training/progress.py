"""What the Training page shows."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

from sqlmodel import Session, col, select

from crowdsift.algorithms.live_screening import LiveScreening
from crowdsift.algorithms.selection.estimate import Estimate
from crowdsift.app.instance import Instance
from crowdsift.app.live.history import load_history
from crowdsift.app.models import (
    Campaign,
    Decision,
    Membership,
    Outcome,
    Phase,
    Round,
    ScreeningMode,
    Task,
    Worker,
)
from crowdsift.app.models.workers import AT_WORK, STOPPED
from crowdsift.app.services.domains import domain_names
from crowdsift.app.services.training import overrides, syllabus
from crowdsift.app.services.training.standings import contest_of, estimate_of
from crowdsift.app.services.training.syllabus import Marks

HARDEST_SHOWN = 8
# With batches of one, a curve by batch would be all noise.
SMALLEST_CURVE_STEP = 5


@dataclass(frozen=True)
class Trainee:
    worker: Worker
    phase: Phase
    scores: list[tuple[int, int]]
    estimate: Estimate | Decision | None
    top_chance: float | None
    done_in_round: int | None
    would_go_on: bool | None
    decision: Decision | None
    overrides: list[Outcome]


@dataclass(frozen=True)
class TrainingProgress:
    trainees: list[Trainee]
    rounds: list[Round]
    phases: Counter[Phase]
    funnel: dict[str, int]
    curve_steps: list[str]
    curves: dict[str, list[float]]
    correlations: dict[str, float]
    hardest: list[tuple[Task, int, int]]
    decisions: list[tuple[Decision, Worker]]


def progress_of(instance: Instance, campaign: Campaign) -> TrainingProgress:
    members = select(Worker, Membership).join(Membership).order_by(col(Membership.id))
    members = members.where(Membership.phase != Phase.IMPORTED)
    log = select(Decision, Worker).join(Worker).order_by(col(Decision.id).desc())
    step = max(campaign.batch_size, SMALLEST_CURVE_STEP)
    with instance.db.read() as session:
        marks = syllabus.marks_of(session, campaign.id)
        rounds = syllabus.rounds_of(session, campaign.id)
        decisions = list(session.exec(log.where(Decision.campaign_id == campaign.id)))
        latest = {decision.worker_id: decision for decision, _ in reversed(decisions)}
        estimates: dict[int, Estimate] = {}
        results, going_on = None, None
        if rounds and campaign.screening == ScreeningMode.ROUNDS:
            contest = contest_of(session, campaign)
            assessment, results = contest.screening.assess(contest.results), contest.results
            estimates, correlations = assessment.estimates, assessment.correlations
            if results and any(results.values()):
                going_on = {
                    w for w in contest.screening.survivors(assessment.ranking) if results[w]
                }
        else:
            correlations = _correlations(session, campaign, marks)
        trainees = []
        for worker, member in session.exec(
            members.where(Membership.campaign_id == campaign.id)
        ).all():
            decision, pooled = latest.get(worker.id), estimates.get(worker.id)
            estimate: Estimate | Decision | None = pooled
            if decision and decision.expected is not None and member.phase != Phase.TRAINING:
                estimate, pooled = decision, None
            in_round = results is not None and worker.id in results
            trainees.append(
                Trainee(
                    worker,
                    member.phase,
                    syllabus.batch_scores(list(marks[worker.id].values()), step),
                    estimate or estimate_of(session, campaign, worker.id),
                    pooled.top_chance if pooled else None,
                    len(results[worker.id]) if results and in_round else None,
                    worker.id in going_on if going_on is not None and in_round else None,
                    decision,
                    overrides.possible(campaign, rounds, member.phase),
                )
            )
        trainees.sort(key=_best_first)
        names = domain_names(session)
        phases = Counter(trainee.phase for trainee in trainees)
        longest = max(map(len, marks.values()), default=0)
        return TrainingProgress(
            trainees,
            rounds,
            phases,
            _funnel(trainees, rounds),
            [f"{at + 1}–{min(at + step, longest)}" for at in range(0, longest, step)],
            _curves(trainees),
            {names[domain]: value for domain, value in correlations.items()},
            _hardest(session, marks),
            decisions,
        )


def _best_first(trainee: Trainee) -> tuple[bool, bool, float]:
    expected = trainee.estimate.expected if trainee.estimate else None
    return trainee.phase in STOPPED, trainee.would_go_on is False, -(expected or 0)


def _correlations(session: Session, campaign: Campaign, marks: Marks) -> dict[int, float]:
    """Without rounds, everyone's training is read as one long round."""
    history = load_history(session, campaign.id, with_training=False)
    history = {worker: record for worker, record in history.items() if worker in marks}
    if len(history) < 2:
        return {}
    results = {worker: list(marked.values()) for worker, marked in marks.items()}
    pool = LiveScreening(
        list(results),
        1,
        len(results) * max(map(len, results.values())),
        history,
        batch_size=campaign.batch_size,
        choices=syllabus.usual_choices(session, campaign.id),
        rounds=1,
    )
    return pool.assess(results).correlations


def _funnel(trainees: list[Trainee], rounds: list[Round]) -> dict[str, int]:
    stages = {f"Round {round.number}": len(round.entrants) for round in rounds}
    stages = stages or {"Trained": sum(bool(trainee.scores) for trainee in trainees)}
    at_work = sum(trainee.phase in AT_WORK for trainee in trainees)
    return {"Joined": len(trainees), **stages, "At work": at_work}


def _curves(trainees: list[Trainee]) -> dict[str, list[float]]:
    shares: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trainee in trainees:
        group = shares["Stopped" if trainee.phase in STOPPED else "Still in"]
        for at, (right, total) in enumerate(trainee.scores):
            group[at].append(right / total)
    return {
        name: [fmean(step) for step in group.values()] for name, group in shares.items() if group
    }


def _hardest(session: Session, marks: Marks) -> list[tuple[Task, int, int]]:
    """(task, how many got it wrong, how many tried)"""
    tried = Counter(task for marked in marks.values() for task in marked)
    failed = Counter(t for marked in marks.values() for t, right in marked.items() if not right)
    # One failure in one try should not outrank nine in ten.
    worst = sorted(failed, key=lambda task: -failed[task] / (tried[task] + 2))[:HARDEST_SHOWN]
    return [(session.get_one(Task, task), failed[task], tried[task]) for task in worst]
