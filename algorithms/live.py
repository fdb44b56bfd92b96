"""What a running campaign needs beyond `Labelling`: leases, skips, progress, background refits."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.arrays import Floats, Ints, Name
from crowdsift.algorithms.labelling import Labelling
from crowdsift.algorithms.overlap import Overlap, Status, answers_expected, is_confident
from crowdsift.algorithms.refit import Fitted, Snapshot
from crowdsift.algorithms.truth.quality import TrackRecord
from crowdsift.algorithms.truth.track_records import track_records

FEWEST_ANSWERS_PER_REFIT = 100
# A refit's cost grows with the answers, so waiting for a share of them keeps it level per answer.
GROWTH_PER_REFIT = 0.02


@dataclass(frozen=True)
class Standing:
    """A campaign's progress. The arrays are copies, aligned with `tasks`."""

    tasks: list[Name]
    label_index: Ints  # among the task's choices; -1 with neither an answer nor gold
    confidence: Floats
    answers: Ints
    status: Ints
    spent: int  # answers to tasks that are not gold; leases may yet lapse, so they are left out
    budget_spent: bool
    answers_to_go: int
    calibrated_on: int  # as in `Result`


@dataclass(frozen=True)
class WorkerQuality:
    overall: float
    by_domain: dict[Name, tuple[float, float]]  # (quality, the answers it rests on)


class LiveLabelling(Labelling):
    """Not thread-safe: call every method under one lock. Only `snapshot().fit()` needs none."""

    def hold(self, worker: Name, task: Name) -> None:
        """Lease a task: it counts toward its cap and the budget until answered or released."""
        position = self._tasks.position(task)
        self._ledger.hold(self._enrol(worker), position)
        self._requeue(position)

    def release(self, worker: Name, task: Name) -> None:
        holder, position = self._enrol(worker), self._tasks.position(task)
        if (holder, position) in self._ledger.held:
            self._ledger.release(holder, position)
            self._requeue(position)

    def skip(self, worker: Name, task: Name) -> None:
        """End any lease, and never offer the task to this worker again."""
        position = self._tasks.position(task)
        self._ledger.finish(self._enrol(worker), position)
        self._requeue(position)

    def has_room(self, task: Name) -> bool:
        """Whether one more answer could be taken from someone who holds no lease on it."""
        position = self._tasks.position(task)
        if self._tasks.is_gold[position]:
            return True
        return self._budget_left() > 0 and len(self._queue.holds(np.array([position]))) > 0

    def blocked_by_leases(self, worker: Name) -> bool:
        """Whether the worker can get nothing now, but could if the others' leases ended."""
        position, ledger = self._enrol(worker), self._ledger
        barred = ledger.barred[position]
        any_queued = bool(self._queue.shortlist(barred, size=1, at_least=1))
        if any_queued and self._budget_left() > 0:
            return False
        others = [task for holder, task in ledger.held if holder != position]
        own = len(ledger.held) - len(others)
        if self._overlap.budget is not None and ledger.spent + own >= self._overlap.budget:
            return False
        return any_queued or any(self._is_open[task] and task not in barred for task in others)

    def remaining_for(self, worker: Name) -> int:
        """How many tasks the worker may still get, if nobody else closes them first."""
        finished = self._ledger.finished(self._enrol(worker))
        remaining = np.count_nonzero(self._is_open) - np.count_nonzero(self._is_open[finished])
        return self._within_budget(int(remaining))

    @property
    def wants_answers(self) -> bool:
        """Whether a newcomer would find work, now or once a lease has lapsed."""
        return self._within_budget(int(self._is_open.any())) > 0

    def set_overlap(self, overlap: Overlap) -> None:
        self._overlap = overlap
        self._requeue_all()

    def introduce(self, worker: Name, history: TrackRecord) -> None:
        """Set a worker's {domain: (correct, total)} from earlier campaigns."""
        position = self._enrol(worker)
        self._history.write(position, history, self._tasks.domains.names)

    @property
    def unfitted(self) -> int:
        """The answers and revisions recorded since the snapshot of the present fit."""
        return len(self._changed_tasks) - self._fitted_on.changes

    @property
    def refit_due(self) -> bool:
        return self.unfitted >= max(FEWEST_ANSWERS_PER_REFIT, GROWTH_PER_REFIT * len(self._log))

    @property
    def may_reopen(self) -> bool:
        """Whether the next refit could find a closed task less sure than it seemed."""
        return self._overlap.confidence is not None and self.unfitted > 0

    def snapshot(self) -> Snapshot:
        return self._snapshot()

    def adopt(self, fitted: Fitted) -> None:
        """Swap a fit in and replay what came since its snapshot. An overtaken fit is dropped."""
        if fitted.snapshot.tasks is not self._tasks:
            raise ValueError("This fit was made from another engine's snapshot.")
        if fitted.snapshot.serial > self._fitted_on.serial:
            self._adopt(fitted)

    def standing(self, present: Collection[Name]) -> Standing:
        """Where every task stands, given the workers who are there to answer."""
        tasks, answers, is_open = self._tasks, self._ledger.answers.copy(), self._is_open
        choice, confidence = tasks.likeliest(self._model.truth)
        status = np.full(len(tasks), Status.SETTLED, np.int8)
        if self._overlap.confidence is not None:
            status[~is_confident(self._overlap, answers, confidence)] = Status.UNSURE
        status[is_open] = Status.OPEN
        if present:
            status[is_open & (self._finished_by(present) == len(set(present)))] = (
                Status.NEEDS_WORKER
            )
        status[tasks.is_gold] = Status.GOLD
        expected = answers_expected(
            self._overlap, answers, confidence, tasks.wrong_choices, self._model.prior.crowd
        )
        return Standing(
            tasks=list(tasks.names),
            label_index=np.where((answers > 0) | tasks.is_gold, choice, -1),
            confidence=np.minimum(confidence, 1.0),
            answers=answers,
            status=status,
            spent=self._ledger.spent,
            budget_spent=self._within_budget(1) == 0,
            answers_to_go=self._within_budget(round(expected[is_open].sum())),
            calibrated_on=self._model.calibrated_on,
        )

    def probabilities(self, task: Name) -> dict[Name, float]:
        position = self._tasks.position(task)
        choices = self._tasks.choices[position]
        truth = self._model.truth[: len(choices), position]
        return dict(zip(choices, truth.tolist(), strict=True))

    def qualities(self) -> dict[Name, WorkerQuality]:
        """Every known worker's quality in every domain, history included."""
        model, known = self._model, slice(len(self._log.workers))
        by_domain, total = model.quality(known), (model.tally[known] + self._history[known]).total
        # The sliver gives a worker without answers the plain mean.
        overall = np.average(by_domain, axis=1, weights=total + 1e-9).tolist()
        quality, weight = by_domain.tolist(), total.tolist()
        domains = list(enumerate(self._tasks.domains.names))
        return {
            worker: WorkerQuality(
                overall[w], {domain: (quality[w][k], weight[w][k]) for k, domain in domains}
            )
            for worker, w in self._log.workers.items()
        }

    def track_records(self) -> dict[Name, dict[Name, tuple[float, float]]]:
        """{worker: {domain: (expected correct, total)}}. Reads every answer; see also `Fitted`."""
        workers = list(self._log.workers)
        quality = self._model.quality(slice(len(workers)))
        return track_records(self._tasks, self._log.freeze(), workers, quality)

    def _within_budget(self, answers: int) -> int:
        budget = self._overlap.budget
        return answers if budget is None else min(answers, max(budget - self._ledger.spent, 0))

    def _finished_by(self, workers: Collection[Name]) -> Ints:
        """How many of these workers have answered or skipped each task."""
        finished = np.zeros(len(self._tasks), int)
        for worker in self._log.workers.keys() & workers:
            finished[self._ledger.finished(self._log.workers[worker])] += 1
        return finished
