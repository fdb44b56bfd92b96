"""A whole campaign, from training to labels, on the engines that the app uses."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.algorithms.engine.routing import Idle
from crowdsift.algorithms.screening.estimate import Estimate
from crowdsift.algorithms.screening.live import LiveScreening
from crowdsift.algorithms.screening.practice import feedback_due
from crowdsift.algorithms.screening.rolling import estimate_alone
from crowdsift.algorithms.screening.rounds import RoundSchedule, plan_rounds
from crowdsift.simulator.crowds.world import World
from crowdsift.simulator.turns import play


@dataclass(frozen=True)
class Design:
    """A campaign's settings. With `keep` there are rounds, else `learning_tasks` for everyone."""

    overlap: Overlap
    policy: str = "benefit"
    method: str = "auto"
    starters: int = 10
    learning_tasks: int = 0
    keep: int | None = None
    batch_size: int = 5
    tasks_per_visit: int = 1  # The app gives one at a time; more is quicker to simulate.

    def rounds(self, workers: int) -> RoundSchedule | None:
        if self.keep is None or workers <= self.keep:
            return None
        return plan_rounds(workers, self.keep, batch_size=self.batch_size)

    def gold_needed(self, workers: int) -> int:
        rounds = self.rounds(workers)
        return self.starters + (rounds.gold_needed if rounds else self.learning_tasks)


@dataclass(frozen=True)
class GoldUse:
    """The gold tasks of each role, in the order that workers get them."""

    learning: Sequence[int]
    starters: Sequence[int]
    spare: Sequence[int] = ()


@dataclass(frozen=True)
class Run:
    selected: list[int]
    labels: dict[int, int]  # of the tasks that are not gold, and were answered
    accuracy: float  # a task without a label counts as wrong
    tasks: int
    learning_answers: Counter[int]  # by worker
    starter_answers: Counter[int]
    work_answers: Counter[int]


def run_campaign(world: World, design: Design, seed: int = 0, gold: GoldUse | None = None) -> Run:
    """Simulate one campaign of this design in a world.

    Without `gold`, the world's first tasks serve. Hidden checks are not played.
    """
    if gold is None:
        needed = design.gold_needed(len(world.people))
        if needed >= len(world.truth):
            raise ValueError(f"This design needs more than {needed} tasks, as that many are gold.")
        gold = GoldUse(range(design.starters, needed), range(design.starters))
    campaign = _Campaign(world, design, gold, seed)
    play(world.people, campaign)
    return campaign.outcome()


class _Campaign:
    def __init__(self, world: World, design: Design, gold: GoldUse, seed: int) -> None:
        self._world, self._design, self._gold = world, design, gold
        self._known = {*gold.learning, *gold.starters, *gold.spare}
        self._engine = LiveLabelling(
            {task: range(count) for task, count in enumerate(world.choices)},
            {task: {domain: 1.0} for task, domain in enumerate(world.domain)},
            design.policy,
            seed,
            method=design.method,
            gold={task: world.truth[task] for task in self._known},
            random_gold=[*gold.starters, *gold.spare],
        )
        self._engine.set_overlap(design.overlap)
        workers = range(len(world.people))
        self._marks: list[list[bool]] = [[] for _ in workers]
        self._revealed = [0] * len(workers)  # How many of their answers each has had feedback on.
        self._held: list[deque[int]] = [deque() for _ in workers]
        self._starter_answers: Counter[int] = Counter()
        self._work_answers: Counter[int] = Counter()
        self._choices = world.choices[gold.learning[0]] if gold.learning else 2
        # The learning tasks now being given, as places in `gold.learning`.
        self._block = range(len(gold.learning))
        self._screening = None
        if rounds := design.rounds(len(workers)):
            self._screening = LiveScreening(
                workers,
                rounds.keep,
                rounds.budget,
                seed=seed,
                batch_size=design.batch_size,
                choices=self._choices,
            )
            self._block = range(self._screening.tasks_each)
        self._training = set(workers if self._block else ())
        self._at_work = set(workers) - self._training

    def answer_one(self, worker: int) -> bool:
        if worker in self._training:
            return self._learn(worker)
        if worker not in self._at_work:
            return False
        learned, held = len(self._marks[worker]), self._held[worker]
        if (given := self._starter_answers[worker]) < len(self._gold.starters):
            task = self._gold.starters[given]
            self._starter_answers[worker] += 1
        elif self._find_work(worker):
            task = held.popleft()
            self._engine.release(worker, task)
            self._work_answers[worker] += 1
        else:
            return False
        self._engine.record(worker, task, self._world.answer(worker, task, learned))
        # As on the page, the next task is taken as soon as an answer is in.
        self._find_work(worker)
        return True

    def leave(self, worker: int) -> None:
        while self._held[worker]:
            self._engine.release(worker, self._held[worker].popleft())

    def move_on(self) -> bool:
        screening = self._screening
        if screening is None or not self._training:
            return False
        start, end = self._block.start, self._block.stop
        results = {worker: self._marks[worker][start:] for worker in sorted(self._training)}
        unused = self._gold.learning[end:]
        assessment, survivors = screening.foresee_cut(results, unused)
        for worker in results:
            self._carry_over(worker, assessment.estimates[worker])
        self._block = range(end, end + len(screening.make_cut(results, survivors, unused)))
        self._training = set(survivors if self._block else ())
        self._at_work = set(survivors) - self._training
        return True

    def outcome(self) -> Run:
        if self._engine.unfitted:
            self._engine.refit()
        found = self._engine.result().labels
        labels = {task: label for task, label in found.items() if task not in self._known}
        tasks = len(self._world.truth) - len(self._known)
        return Run(
            sorted(self._at_work),
            labels,
            sum(label == self._world.truth[task] for task, label in labels.items()) / max(tasks, 1),
            tasks,
            Counter({worker: len(marks) for worker, marks in enumerate(self._marks)}),
            self._starter_answers,
            self._work_answers,
        )

    def _learn(self, worker: int) -> bool:
        marks, batch_size = self._marks[worker], self._design.batch_size
        if len(marks) not in self._block:
            return False
        task = self._gold.learning[len(marks)]
        learned = self._revealed[worker]
        marks.append(self._world.answer(worker, task, learned) == self._world.truth[task])
        if feedback_due(len(marks) - learned, batch_size, self._block.stop - len(marks)):
            self._revealed[worker] = len(marks)
        if self._screening is None and len(marks) == self._block.stop:
            estimate = estimate_alone(marks, {}, batch_size=batch_size, choices=self._choices)
            self._carry_over(worker, estimate)
            self._training.remove(worker)
            self._at_work.add(worker)
            self._find_work(worker)
        return True

    def _carry_over(self, worker: int, estimate: Estimate) -> None:
        tasks = self._gold.learning[: len(self._marks[worker])]
        self._engine.introduce(worker, estimate.as_record([self._world.domain[t] for t in tasks]))

    def _find_work(self, worker: int) -> bool:
        engine = self._engine
        in_starters = self._starter_answers[worker] < len(self._gold.starters)
        busy = in_starters or self._take_tasks(worker)
        last_look = not busy and engine.when_idle(worker) == Idle.REFIT
        if engine.refit_due or last_look:
            engine.refit()
        return busy or (last_look and self._take_tasks(worker))

    def _take_tasks(self, worker: int) -> bool:
        held = self._held[worker]
        if not held:
            held.extend(self._engine.assign(worker, self._design.tasks_per_visit))
            for task in held:
                self._engine.hold(worker, task)
        return bool(held)
