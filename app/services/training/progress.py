"""What the Training page shows."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

from sqlmodel import Session, col, select

from crowdsift.algorithms.screening.estimate import Estimate
from crowdsift.algorithms.screening.live import LiveScreening
from crowdsift.app.instance import Instance
from crowdsift.app.live.history import load_history
from crowdsift.app.models import (
    Campaign,
    Decision,
    Membership,
    Outcome,
    Phase,
    Round,
    RoundState,
    ScreeningMode,
    Task,
    Worker,
)
from crowdsift.app.models.workers import AT_WORK, STOPPED
from crowdsift.app.services.common.domains import domain_names
from crowdsift.app.services.tasks import learning_tasks
from crowdsift.app.services.tasks.learning_tasks import Marks
from crowdsift.app.services.training import overrides
from crowdsift.app.services.training.standings import estimate_of, screening_state

HARDEST_SHOWN = 8


@dataclass(frozen=True)
class Trainee:
    worker: Worker
    phase: Phase
    excluded: bool
    scores: list[tuple[float, int]]
    estimate: Estimate | Decision | None
    top_chance: float | None
    done_in_round: int | None
    would_go_on: bool | None
    decision: Decision | None
    overrides: list[Outcome]

    @property
    def stopped(self) -> bool:
        return self.excluded or self.phase in STOPPED


@dataclass(frozen=True)
class TrainingProgress:
    trainees: list[Trainee]
    rounds: list[Round]
    round_tasks: int  # Those that count in the latest round.
    phases: Counter[Phase]  # Without the excluded.
    funnel: dict[str, int]
    curve_steps: list[str]
    curves: dict[str, list[float]]
    correlations: dict[str, float]
    hardest: list[tuple[Task, int, int]]
    decisions: list[tuple[Decision, Worker]]

    @property
    def unfinished_round(self) -> Round | None:
        return next((round for round in self.rounds if round.state != RoundState.CLOSED), None)

    @property
    def in_round(self) -> list[Trainee]:
        return [trainee for trainee in self.trainees if trainee.done_in_round is not None]

    @property
    def behind(self) -> list[Trainee]:
        """Those in the round who have not finished it."""
        return [trainee for trainee in self.in_round if trainee.done_in_round != self.round_tasks]

    @property
    def going_on(self) -> list[Trainee]:
        """Those whom closing the round now would keep; nobody before its first answer."""
        return [trainee for trainee in self.in_round if trainee.would_go_on]


def progress_of(instance: Instance, campaign: Campaign) -> TrainingProgress:
    members = select(Worker, Membership).join(Membership).order_by(col(Membership.id))
    members = members.where(Membership.phase != Phase.IMPORTED)
    log = select(Decision, Worker).join(Worker).order_by(col(Decision.id).desc())
    with instance.db.read() as session:
        marks = learning_tasks.marks_of(session, campaign.id)
        rounds = learning_tasks.rounds_of(session, campaign.id)
        decisions = list(session.exec(log.where(Decision.campaign_id == campaign.id)))
        latest = {decision.worker_id: decision for decision, _ in reversed(decisions)}
        estimates: dict[int, Estimate] = {}
        results, going_on = None, None
        if rounds and campaign.screening == ScreeningMode.ROUNDS:
            state = screening_state(session, campaign)
            (assessment, survivors), results = state.assess(), state.results
            estimates, correlations = assessment.estimates, assessment.correlations
            going_on = survivors or None
        else:
            correlations = _correlations(session, campaign, marks)
        trainees = []
        for worker, member in session.exec(
            members.where(Membership.campaign_id == campaign.id)
        ).all():
            decision, pooled = latest.get(worker.id), estimates.get(worker.id)
            if member.excluded:
                pooled = None
            estimate: Estimate | Decision | None = pooled
            if decision and decision.expected is not None and member.phase != Phase.TRAINING:
                estimate, pooled = decision, None
            in_round = results is not None and worker.id in results
            entered = [round for round in rounds if worker.id in round.entrants]
            trainees.append(
                Trainee(
                    worker,
                    member.phase,
                    member.excluded,
                    learning_tasks.batch_scores(marks[worker.id], campaign.batch_size, entered),
                    estimate or estimate_of(session, campaign, worker.id),
                    pooled.top_chance if pooled else None,
                    len(results[worker.id]) if results and in_round else None,
                    worker.id in going_on if going_on is not None and in_round else None,
                    decision,
                    overrides.possible(campaign, rounds, member),
                )
            )
        trainees.sort(key=_best_first)
        names = domain_names(session)
        phases = Counter(trainee.phase for trainee in trainees if not trainee.excluded)
        batches = max((len(trainee.scores) for trainee in trainees), default=0)
        return TrainingProgress(
            trainees,
            rounds,
            len(learning_tasks.live_tasks(session, rounds[-1])) if rounds else 0,
            phases,
            _funnel(trainees, rounds),
            [f"Batch {at + 1}" for at in range(batches)],
            _curves(trainees),
            {names[domain]: value for domain, value in correlations.items()},
            _hardest(session, marks),
            decisions,
        )


def _best_first(trainee: Trainee) -> tuple[bool, bool, bool, float]:
    untested = trainee.stopped and not trainee.scores  # The page shows no estimate for them.
    expected = trainee.estimate.expected if trainee.estimate and not untested else None
    return (
        trainee.stopped,
        trainee.done_in_round is None,
        trainee.would_go_on is False,
        -(expected or 0),
    )


def _correlations(session: Session, campaign: Campaign, marks: Marks) -> dict[int, float]:
    """How each earlier domain goes with skill in training.

    Without rounds, everyone's training is read as one long round.
    """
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
        choices=learning_tasks.usual_choices(session, campaign.id),
        rounds=1,
    )
    return pool.assess(results).correlations


def _funnel(trainees: list[Trainee], rounds: list[Round]) -> dict[str, int]:
    stages = {round.name.capitalize(): len(round.entrants) for round in rounds}
    stages = stages or {"Trained": sum(bool(trainee.scores) for trainee in trainees)}
    at_work = sum(trainee.phase in AT_WORK and not trainee.excluded for trainee in trainees)
    return {"Joined": len(trainees), **stages, "At work": at_work}


def _curves(trainees: list[Trainee]) -> dict[str, list[float]]:
    shares: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trainee in trainees:
        group = shares["Stopped" if trainee.stopped else "Still in"]
        for at, (right, total) in enumerate(trainee.scores):
            group[at].append(right / total)
    return {
        name: [fmean(step) for step in group.values()] for name, group in shares.items() if group
    }


def _hardest(session: Session, marks: Marks) -> list[tuple[Task, int, int]]:
    """The hardest learning tasks, as (task, how many made a mistake, how many tried)."""
    tried = Counter(task for marked in marks.values() for task in marked)
    failed = Counter(t for marked in marks.values() for t, right in marked.items() if right < 1)
    # One failure in one try should not outrank nine in ten.
    worst = sorted(failed, key=lambda task: -failed[task] / (tried[task] + 2))[:HARDEST_SHOWN]
    return [(session.get_one(Task, task), failed[task], tried[task]) for task in worst]
