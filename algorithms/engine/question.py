"""One question's answers, and the model that infers its labels from them."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap, answers_wanted
from crowdsift.algorithms.assignment.policies import Policy
from crowdsift.algorithms.core.answers import AnswerLog, Ballot, Row
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name
from crowdsift.algorithms.core.numbered import grouped
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.guidance import Learner, learn_here
from crowdsift.algorithms.engine.refit import Fitted, Snapshot
from crowdsift.algorithms.inference.methods import Method
from crowdsift.algorithms.inference.quality import Tally, TrackRecord
from crowdsift.algorithms.inference.track_records import track_records
from crowdsift.algorithms.prediction.clues import Clues

FEWEST_ANSWERS_PER_REFIT = 100
# A refit's cost grows with the answers, so waiting for a share of them keeps it level per answer.
GROWTH_PER_REFIT = 0.02


def answers_per_refit(answers: int) -> float:
    return max(FEWEST_ANSWERS_PER_REFIT, GROWTH_PER_REFIT * answers)


@dataclass(frozen=True)
class WorkerQuality:
    overall: float
    by_domain: dict[Name, tuple[float, float]]  # (quality, the answers it rests on)


class ChoiceQuestion:
    """Infers the labels of a question with one right choice, and tells a `Router` what it needs.

    Tasks go by position and workers by name. It knows nothing of leases, skips or budgets.
    A prior, on the `tasks` or learned from `clues` at each refit, counts with every method but
    `majority` and `bwa`.
    """

    def __init__(
        self,
        tasks: TaskTable,
        method: Method,
        policy: Policy,
        answers: Iterable[Row] = (),
        history: Mapping[Name, TrackRecord] | None = None,
        clues: Clues | None = None,
    ) -> None:
        self.clues = clues
        self.learner: Learner = learn_here
        self.tasks, self.policy, self._method = tasks, policy, method
        self.log = AnswerLog(tasks, answers)
        self._changed_tasks = array("i")
        self._serials = count()
        records = {self.log.enrol(worker): record for worker, record in (history or {}).items()}
        self._history = Tally.empty(len(self.log.workers), len(tasks.domains.names))
        for worker, record in records.items():
            self._history.write(worker, record, tasks.domains.names)
        self._adopt(self.snapshot().fit())

    @property
    def is_gold(self) -> Flags:
        return self.tasks.is_gold

    def wanted(self, overlap: Overlap, answers: Ints, tasks: slice) -> Floats:
        wanted = answers_wanted(overlap, answers, self.model.truth[:, tasks].max(axis=0))
        wanted[self.is_gold[tasks]] = 0
        return wanted

    @property
    def is_proven(self) -> bool:
        return self.guidance is not None and self.guidance.helpfulness.proven

    @property
    def covered(self) -> Flags:
        """The tasks that have a label from their prior, even without an answer."""
        return self.guidance.covered if self.guidance else np.zeros(len(self.tasks), bool)

    def is_sure(self, rule: ModelRule, overlap: Overlap, answers: Ints, tasks: slice) -> Flags:
        truth = self.model.truth[:, tasks]
        assert self.guidance is not None and self.guidance.prior is not None
        sure: Flags = self.covered[tasks] & (truth.max(axis=0) >= rule.confidence)
        # Where a task's only answer goes against the prior, another person should look.
        for at in np.flatnonzero(sure & (answers == 1)).tolist():
            task = (tasks.start or 0) + at
            [(_, choice)] = self.log.ballot(task)
            sure[at] = choice == self.guidance.prior[:, task].argmax()
        return sure

    def level(self, tasks: slice, load: Ints) -> Ints:
        return self.policy.level(self.model.belief[:, tasks], load)

    def score(self, worker: Name, tasks: Ints, load: Ints) -> Floats:
        score = self.policy.score(self.model, self.enrol(worker), tasks, load)
        return np.where(self.is_gold[tasks], 0.0, score)

    def enrol(self, worker: Name) -> int:
        """The worker's position in the model, which a newcomer is given now."""
        position = self.log.enrol(worker)
        if position >= len(self._history):
            self._history = self._history.resized(2 * position + 1)
            self.model.use_history(self._history)
        return position

    def answered(self) -> dict[Name, Ints]:
        """The tasks that each worker has answered."""
        answers, workers = self.log.freeze(), self.log.workers
        own = grouped(answers.worker, len(workers))
        return {worker: answers.task[entries] for worker, entries in zip(workers, own, strict=True)}

    def record(self, worker: Name, task: int, label: Name) -> bool:
        """Takes an answer into account at once. Returns whether it changed anything."""
        choice = self.tasks.choice_position(task, label)
        before = self.log.ballot(task)
        self.log.put(task, self.enrol(worker), choice)
        after = self.log.ballot(task)
        if after != before:
            self._update(task, before, after)
            self._changed_tasks.append(task)
        return after != before

    def set_gold(self, task: int, label: Name, *, random: bool) -> None:
        """Gives a task a known answer. Qualities follow at the next refit."""
        choice = self.tasks.choice_position(task, label)
        self.tasks = self.tasks.with_gold(task, choice, random=random)
        self._update(task, [], [])
        self._changed_tasks.append(task)

    def introduce(self, worker: Name, history: TrackRecord, answered: Ints) -> None:
        """Sets a worker's history. If that is news, the tasks they `answered` call for a refit."""
        position = self.enrol(worker)
        before = self._history[position].correct.copy(), self._history[position].total.copy()
        self._history.write(position, history, self.tasks.domains.names)
        after = self._history[position].correct, self._history[position].total
        if len(answered) and not np.array_equal(before, after):
            self._changed_tasks.append(int(answered[0]))

    @property
    def unfitted(self) -> int:
        """The answers and revisions recorded since the snapshot of the present fit."""
        return len(self._changed_tasks) - self._fitted_on.changes

    @property
    def refit_due(self) -> bool:
        return self.unfitted >= answers_per_refit(len(self.log))

    def snapshot(self) -> Snapshot:
        workers = list(self.log.workers)
        return Snapshot(
            self.tasks,
            self.log.freeze(),
            workers,
            self._history.resized(len(workers)),
            self._method,
            serial=next(self._serials),
            changes=len(self._changed_tasks),
            clues=self.clues,
            learner=self.learner,
        )

    def adopt(self, fitted: Fitted) -> bool:
        """Swaps a fit in and replays what came since its snapshot. False if it was overtaken."""
        if fitted.snapshot.tasks.names is not self.tasks.names:
            raise ValueError("This fit was made from another engine's snapshot.")
        is_newer = fitted.snapshot.serial > self._fitted_on.serial
        if is_newer:
            self._adopt(fitted)
        return is_newer

    def probabilities(self, task: int) -> dict[Name, float]:
        choices = self.tasks.choices[task]
        return dict(zip(choices, self.model.truth[: len(choices), task].tolist(), strict=True))

    def qualities(self) -> dict[Name, WorkerQuality]:
        """Every known worker's quality in every domain, history included."""
        model, known = self.model, slice(len(self.log.workers))
        by_domain, total = model.quality(known), (model.tally[known] + self._history[known]).total
        # The sliver gives a worker without answers the plain mean.
        overall = np.average(by_domain, axis=1, weights=total + 1e-9).tolist()
        quality, weight = by_domain.tolist(), total.tolist()
        domains = list(enumerate(self.tasks.domains.names))
        return {
            worker: WorkerQuality(
                overall[w], {domain: (quality[w][k], weight[w][k]) for k, domain in domains}
            )
            for worker, w in self.log.workers.items()
        }

    def track_records(self) -> dict[Name, dict[Name, tuple[float, float]]]:
        """{worker: {domain: (expected correct, total)}}. Reads every answer; see also `Fitted`."""
        if self.guidance:
            return self._fitted.track_records()
        workers = list(self.log.workers)
        quality = self.model.quality(slice(len(workers)))
        return track_records(self.tasks, self.log.freeze(), workers, quality)

    def _adopt(self, fitted: Fitted) -> None:
        self._fitted_on, self.model = fitted.snapshot, fitted.model
        self._fitted, self.guidance = fitted, fitted.guidance
        self.model.use_history(self._history)
        for task in dict.fromkeys(self._changed_tasks[self._fitted_on.changes :]):
            before = self.log.ballot_in(self._fitted_on.answers, task)
            self._update(task, before, self.log.ballot(task))

    def _update(self, task: int, before: Ballot, after: Ballot) -> None:
        if after != before:
            self.model.update(task, before, after)
        if self.is_gold[task]:  # It may have become gold since the fit.
            self.model.truth[:, task] = np.arange(self.tasks.width) == self.tasks.gold[task]
