"""Keep a fit current one task at a time (Algorithm 3 of DOCS)."""

import math

import numpy as np

from crowdsift.algorithms.answers import Ballot
from crowdsift.algorithms.arrays import Floats, logit, softmax
from crowdsift.algorithms.truth.calibration import Calibration
from crowdsift.algorithms.truth.docs import Votes
from crowdsift.algorithms.truth.methods import Fit, Method
from crowdsift.algorithms.truth.quality import Tally


class IncrementalModel:
    """Takes over a fit and changes it in place as answers arrive.

    `belief` is DOCS's posterior, on which qualities and assignment rest; `truth` gives the labels
    and their confidence. They are one array unless another model labels. Then a new answer
    multiplies that model's posterior by what it multiplies the belief by, before any calibration.
    """

    def __init__(
        self,
        votes: Votes,
        fit: Fit,
        history: Tally,
        method: Method,
        calibration: Calibration | None,
    ) -> None:
        self._tasks, self._method, self._calibration = votes.tasks, method, calibration
        self.tally, self.history, self.prior = fit.tally, history, fit.prior
        self.truth = self.belief = fit.truth
        self.calibrated_on = calibration.gold_tasks if calibration else 0
        if method.labeller:
            self.belief = votes.infer_truth(fit.quality)
            self._shift = _log(fit.truth) - _log(self.belief)
        if calibration:
            self.truth = calibration.apply(fit.truth, votes.counts.sum(axis=0))
        # The engine's largest array, by (slot, choice, task); single precision halves it.
        self.evidence = np.empty((len(self._tasks.domains.index), *fit.truth.shape), np.float32)
        for slot, evidence in enumerate(votes.evidence(fit.quality)):
            self.evidence[slot] = evidence

    def use_history(self, history: Tally) -> None:
        """Share the engine's history, which has a row for every worker it knows."""
        self.history, self.tally = history, self.tally.resized(len(history))

    def quality(self, workers: int | slice) -> Floats:
        return self._method.quality(self.tally[workers] + self.history[workers], self.prior)

    def update(self, task: int, before: Ballot, after: Ballot) -> None:
        """Move one task from the ballot that the model has seen to the present one."""
        old_belief = self.belief[:, task].copy()
        if not self._tasks.is_gold[task]:
            self._update_belief(task, before, after)
            if self._method.labeller:
                self._relabel(task, before, after)
        belief = self.belief[:, task]

        domains = self._tasks.domains
        vector = np.bincount(
            domains.index[:, task], domains.weight[:, task], minlength=len(domains.names)
        )
        before, after = self._judged(task, before), self._judged(task, after)
        gain = belief[[choice for _, choice in after]]
        gain[: len(before)] -= old_belief[[choice for _, choice in before]]
        self.tally.correct[[worker for worker, _ in after]] += gain[:, None] * vector
        for worker, _ in after[len(before) :]:
            self.tally.total[worker] += vector

    def _judged(self, task: int, ballot: Ballot) -> Ballot:
        """The answers that count toward their workers' quality, as in a full fit."""
        counts = len(ballot) > 1 or self._tasks.is_gold[task] or self._method.as_published
        return ballot if counts else []

    def _update_belief(self, task: int, before: Ballot, after: Ballot) -> None:
        tasks, evidence = self._tasks, self.evidence[:, :, task]
        if after[: len(before)] == before:
            unseen = after[len(before) :]
        else:
            # A revised answer cannot be subtracted: its worker's quality has moved since.
            evidence[:, : tasks.choice_count[task]] = 0
            unseen = after
        for worker, choice in unseen:
            quality = self.quality(worker)[tasks.domains.index[:, task]]
            evidence[:, choice] += logit(quality) + math.log(tasks.wrong_choices[task])

        if self._method.weighs_workers:
            self.belief[:, task] = tasks.domains.weight[:, task] @ softmax(evidence, axis=1)
        else:
            counts = np.bincount([choice for _, choice in after], minlength=tasks.width)
            self.belief[:, task] = counts / len(after)

    def _relabel(self, task: int, before: Ballot, after: Ballot) -> None:
        if after[: len(before)] != before:
            # How the labeller differed from DOCS was a judgement of an answer now withdrawn.
            self._shift[:, task] = 0
        offered = slice(self._tasks.choice_count[task])
        truth = softmax(_log(self.belief[offered, task]) + self._shift[offered, task])
        if self._calibration:
            truth = self._calibration.apply(truth, len(after))
        self.truth[offered, task] = truth


def _log(probability: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(probability, 1e-300))
    return logs
