"""The models of all a codebook's parts, kept current together between refits."""

from array import array
from collections.abc import Sequence
from itertools import count

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.guidance import Helpfulness, Learner, learn_here
from crowdsift.algorithms.engine.part_fits import PartsFit, PartsSnapshot
from crowdsift.algorithms.engine.parts import BLANK, Parts
from crowdsift.algorithms.inference.contradiction import LEAST_SKILL
from crowdsift.algorithms.inference.methods import Method
from crowdsift.algorithms.inference.quality import Tally, TrackRecord
from crowdsift.algorithms.prediction.clues import Clues

# A probability is kept this far from 0 between refits, so that a new answer can still move it.
_FLOOR = 1e-9


class PartModels:
    """Holds every answer's outcomes, and each task's probabilities. Tasks go by position.

    A refit runs the campaign's method on each part alone. Until the next one, an answer multiplies
    the odds of what it chose as in DOCS, in all parts at once: a model for each part would make
    an answer to ten questions cost ten times as much.
    """

    def __init__(self, parts: Parts, tasks: TaskTable, method: Method) -> None:
        self.parts, self.tasks, self.method = parts, tasks, method
        self.workers: dict[Name, int] = {}
        self.known: Ints = np.full((len(tasks), len(parts)), BLANK, np.int16)
        self._is_random: Flags = np.zeros(self.known.shape, bool)
        self.votes: Ints = np.zeros((len(tasks), len(parts.part_of_cell)), np.int32)
        self.truth: Floats = np.empty(self.votes.shape)
        self.clues: dict[int, Clues] = {}  # By part. They count from the next refit.
        self.learner: Learner = learn_here
        self._task, self._worker, self._outcomes = array("i"), array("i"), array("h")
        self._history = Tally.empty(0, len(tasks.domains.names))
        self._uses_history = ~parts.is_tick[:, None]
        self._least_quality = 1 / (parts.wrong_choices + 1) + LEAST_SKILL
        # (task, worker, outcomes before, outcomes after), since the present fit's snapshot.
        self._pending: list[tuple[int, int, Ints | None, Ints | None]] = []
        self._fitted_changes, self._serials = 0, count()

    def enrol(self, worker: Name) -> int:
        position = self.workers.setdefault(worker, len(self.workers))
        if position >= len(self._history):
            self._history = self._history.resized(2 * position + 1)
        return position

    def load(self, task: int, worker: Name, outcomes: Sequence[int]) -> None:
        """Adds an answer with no effect on the probabilities, before `start`."""
        self._task.append(task)
        self._worker.append(self.enrol(worker))
        self._outcomes.extend(outcomes)

    def start(self) -> None:
        """Makes the first fit."""
        snapshot = self.snapshot()
        for part, outcomes in enumerate(snapshot.outcomes.T):
            given = outcomes != BLANK
            np.add.at(
                self.votes, (snapshot.task[given], self.parts.start[part] + outcomes[given]), 1
            )
        self._take(snapshot.fit())

    def record(self, entry: int, task: int, worker: Name, outcomes: Sequence[int]) -> None:
        """Takes in an answer. `entry` is the next number, or that of the answer it replaces."""
        before, size = None, len(self.parts)
        if entry < len(self._task):
            stored = slice(entry * size, (entry + 1) * size)
            before = np.array(self._outcomes[stored], int)
            if before.tolist() == list(outcomes):
                return
            self._outcomes[stored] = array("h", outcomes)
        else:
            self.load(task, worker, outcomes)
        self._change(task, self.enrol(worker), before, np.array(outcomes, int))

    def know(self, task: int, outcomes: Sequence[int], random: bool) -> None:
        """Stores known outcomes. After `start`, follow it with `note_known`."""
        given = np.array(outcomes, int) != BLANK
        self.known[task, given] = np.array(outcomes, int)[given]
        self._is_random[task, given] = random

    def note_known(self, task: int) -> None:
        self._change(task, 0, None, None)

    def introduce(self, worker: Name, history: TrackRecord) -> bool:
        """Sets a worker's history. Returns whether that is news."""
        position = self.enrol(worker)
        before = self._history[position].correct.copy(), self._history[position].total.copy()
        self._history.write(position, history, self.tasks.domains.names)
        after = self._history[position].correct, self._history[position].total
        return not np.array_equal(before, after)

    @property
    def unfitted(self) -> int:
        return len(self._pending)

    def snapshot(self) -> PartsSnapshot:
        return PartsSnapshot(
            self.parts,
            self.tasks,
            np.array(self._task),
            np.array(self._worker),
            np.array(self._outcomes, np.int16).reshape(len(self._task), len(self.parts)),
            self.known.copy(),
            self._is_random.copy(),
            list(self.workers),
            self._history.resized(len(self.workers)),
            self.method,
            serial=next(self._serials),
            changes=self._fitted_changes + len(self._pending),
            clues=self.clues,
            learner=self.learner,
        )

    def adopt(self, fit: PartsFit) -> bool:
        """Swaps a fit in and replays what came since its snapshot. False if it was overtaken."""
        if fit.snapshot.parts is not self.parts:
            raise ValueError("This fit was made from another engine's snapshot.")
        if fit.snapshot.serial <= self.fit.snapshot.serial:
            return False
        since = self._pending[fit.snapshot.changes - self._fitted_changes :]
        for task, _, before, after in reversed(since):
            self._count(task, after, before)
        self._take(fit)
        for change in since:
            self._change(*change)
        return True

    def benefit(self, worker: Name, tasks: Ints) -> Floats:
        """By (task, part), how far this worker's answer is expected to lower the entropy.

        That is the entropy of their answer, less what would remain if the truth were known.
        """
        parts, of_cell = self.parts, self.parts.part_of_cell
        right = self._quality_on(self.enrol(worker), tasks)
        wrong = (1 - right) / parts.wrong_choices
        chance = wrong[:, of_cell] + (right - wrong)[:, of_cell] * self.truth[tasks]
        noise = right * np.log(right) + (1 - right) * np.log(wrong)
        return noise - parts.sums(chance * np.log(chance))

    def against_prior(self, tasks: slice) -> Flags:
        """By (task, part), where an answer gave another outcome than the prior's likeliest."""
        return self.parts.sums(self.votes[tasks] * self._unexpected[tasks]) > 0

    def record_of(self, worker: int) -> Tally:
        """A worker's tally by (part, domain), with their history."""
        history, uses = self._history[worker], self._uses_history
        return self._own_tally(worker) + Tally(history.correct * uses, history.total * uses)

    def _take(self, fit: PartsFit) -> None:
        # Only a known value makes a choice certain that no answer gave.
        is_given = (self.votes > 0) | (fit.truth == 1)
        self.fit, self.truth[:] = fit, self.parts.without_retired(fit.truth, is_given)
        self._newcomers: dict[int, Tally] = {}
        self._pending, self._fitted_changes = [], fit.snapshot.changes
        self._unexpected: Flags = np.zeros(self.votes.shape, bool)
        for part, guidance in fit.guidance.items():
            if (prior := guidance.prior) is not None:
                self._unexpected[:, self.parts.cells(part)] = (prior < prior.max(axis=0)).T
        self.helpfulness: dict[int, Helpfulness] = {}  # By question id.
        for question, own in self.parts.of_question.items():
            if own.start in fit.guidance:
                each = [fit.guidance[part].helpfulness for part in range(own.start, own.stop)]
                self.helpfulness[question] = Helpfulness.of_ticks(each)

    def _own_tally(self, worker: int) -> Tally:
        """A worker's tally by (part, domain), to be changed in place."""
        if worker < len(self.fit.tally):
            return self.fit.tally[worker]
        if worker not in self._newcomers:
            self._newcomers[worker] = Tally.empty(len(self.parts), len(self.tasks.domains.names))
        return self._newcomers[worker]

    def _quality_on(self, worker: int, tasks: Ints) -> Floats:
        """By (task, part), the chance that the worker is right; always above a guess's.

        Where there is only one domain, one row stands for every task.
        """
        by_domain = self.method.quality(self.record_of(worker), self.fit.prior).T
        domains = self.tasks.domains
        if len(by_domain) == 1:
            only: Floats = np.maximum(by_domain, self._least_quality)
            return only
        quality = np.einsum(
            "kt,ktp->tp", domains.weight[:, tasks], by_domain[domains.index[:, tasks]]
        )
        floored: Floats = np.maximum(quality, self._least_quality)
        return floored

    def _count(self, task: int, before: Ints | None, after: Ints | None) -> None:
        for outcomes, step in ((before, -1), (after, 1)):
            if outcomes is not None:
                self.votes[task, (self.parts.start + outcomes)[outcomes != BLANK]] += step

    def _change(self, task: int, worker: int, before: Ints | None, after: Ints | None) -> None:
        parts = self.parts
        if not len(parts):
            return
        self._pending.append((task, worker, before, after))
        earlier = parts.sums(self.votes[task])
        self._count(task, before, after)
        counts, is_known = parts.sums(self.votes[task]), self.known[task] != BLANK
        truth = self.truth[task]
        if after is not None and self.method.weighs_workers:
            truth = self._weighed(task, worker, before, after, earlier, counts)
        elif after is not None:
            truth = parts.normalised(self.votes[task] + (counts == 0)[parts.part_of_cell] * 1.0)
        truth = parts.without_retired(truth, self.votes[task] > 0)
        if is_known.any():
            truth = np.where(is_known[parts.part_of_cell], 0.0, truth)
            truth[(parts.start + self.known[task])[is_known]] = 1
        self.truth[task] = truth
        if before is None and after is not None:
            judged = (after != BLANK) & (is_known | (counts > 1))
            domains, tally = self.tasks.domains, self._own_tally(worker)
            vector = np.bincount(
                domains.index[:, task], domains.weight[:, task], len(domains.names)
            )
            tally.correct[judged] += truth[(parts.start + after)[judged], None] * vector
            tally.total[judged] += vector

    def _weighed(
        self, task: int, worker: int, before: Ints | None, after: Ints, was: Floats, now: Floats
    ) -> Floats:
        """A task's probabilities after a change of answer, from `was` to `now` answers a part."""
        parts, fit = self.parts, self.fit
        right = self._quality_on(worker, np.array([task]))[0]
        log_odds = np.log(right * parts.wrong_choices / (1 - right))
        # The calibration is undone for the old number of answers, and applied for the new.
        old, new = (fit.sharpness / (1 + fit.discount * np.maximum(n - 1, 0)) for n in (was, now))
        logs = np.log(np.maximum(self.truth[task], _FLOOR)) / old[parts.part_of_cell]
        if before is not None:
            withdrawn = before != BLANK
            logs[(parts.start + before)[withdrawn]] -= log_odds[withdrawn]
            was = was - withdrawn
        # A part's only answer starts from even odds, or the common choice could overrule it,
        # unless the task has a prior of its own.
        logs *= (was > 0)[parts.part_of_cell]
        for part, guidance in fit.guidance.items():
            if not was[part] and guidance.prior is not None:
                logs[parts.cells(part)] = np.log(guidance.prior[:, task])
        given = after != BLANK
        logs[(parts.start + after)[given]] += log_odds[given]
        logs -= parts.largest(logs)[parts.part_of_cell]
        return parts.normalised(np.exp(logs * new[parts.part_of_cell]))
