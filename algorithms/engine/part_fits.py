"""Fits a model to each part of a codebook, from a snapshot, with no engine in reach."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crowdsift.algorithms.core.answers import Answers
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name, any_in_row
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.guidance import Guidance, Learner, Lesson
from crowdsift.algorithms.engine.parts import BLANK, Parts
from crowdsift.algorithms.engine.refit import unaided_quality
from crowdsift.algorithms.inference.calibration import calibrate
from crowdsift.algorithms.inference.methods import Method, estimate
from crowdsift.algorithms.inference.prior import Prior
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.inference.track_records import track_records
from crowdsift.algorithms.prediction.clues import Clues

Records = dict[Name, dict[Name, tuple[float, float]]]


@dataclass(frozen=True)
class PartsFit:
    snapshot: "PartsSnapshot"
    truth: Floats  # (task, cell)
    tally: Tally  # (worker, part, domain)
    prior: Prior  # Each field has a value for each part.
    sharpness: Floats
    discount: Floats
    calibrated_on: Ints
    records: Records
    whole_responses: dict[int, Tally]  # To each multi-select, by its id.
    guidance: dict[int, Guidance]  # By part, for those that have clues.

    def track_records(self) -> Records:
        """{worker: {domain: (expected correct, total)}}, summed over the questions.

        Multi-selects are left out: leaving most boxes empty is right so often that it would
        flatter anyone.
        """
        return self.records


@dataclass(frozen=True)
class PartsSnapshot:
    parts: Parts
    tasks: TaskTable
    task: Ints  # By answer,
    worker: Ints
    outcomes: Ints  # and by (answer, part).
    known: Ints  # (task, part)
    is_random: Flags  # (task, part): whether what is known is a fair sample.
    workers: list[Name]
    history: Tally
    method: Method
    serial: int  # Later snapshots have higher ones.
    changes: int  # How many the engine had recorded.
    clues: Mapping[int, Clues]  # By part.
    learner: Learner

    def fit(self) -> PartsFit:
        parts, shape = self.parts, self.history.total.shape
        truth = np.empty((len(self.tasks), len(parts.part_of_cell)))
        correct, total = np.zeros((2, shape[0], len(parts), shape[1]))
        priors, calibrations = np.ones((3, len(parts))), np.zeros((3, len(parts)))
        calibrations[0] = 1
        records: Records = {}
        right: dict[int, Floats] = {}  # Each answer's chance of having all its ticks right.
        guidance = self._guidance()
        for part in range(len(parts)):
            lesson = self._lesson(part)
            votes, history = lesson.votes(guidance.get(part)), lesson.history
            fit = estimate(votes, history, self.method)
            stated = fit.truth
            if calibration := calibrate(votes, history, self.method):
                stated = votes.tasks.impose_gold(calibration.state(fit.truth, votes.counts))
                found = calibration.sharpness, calibration.discount, calibration.gold_tasks
                calibrations[:, part] = found
            truth[:, parts.cells(part)] = stated.T
            correct[:, part], total[:, part] = fit.tally.correct, fit.tally.total
            priors[:, part] = fit.prior.crowd, fit.prior.worker_strength, fit.prior.domain_strength
            if parts.is_tick[part]:
                question = parts.questions[parts.question_of_part[part]].id
                chance = fit.truth[votes.answers.choice, votes.answers.task]
                so_far = right.setdefault(question, np.ones(len(self.task)))
                so_far[self.outcomes[:, part] != BLANK] *= chance
            else:
                quality = fit.quality
                if part in guidance:
                    quality = unaided_quality(lesson.votes(), history, self.method)
                _add(records, track_records(lesson.tasks, lesson.answers, self.workers, quality))
        by_part: Any = priors  # Shrinkage works on arrays of priors as it does on one.
        prior = Prior(by_part[0], by_part[1], by_part[2][:, None])
        sharpness, discount, gold_tasks = calibrations
        return PartsFit(
            self,
            truth,
            Tally(correct, total),
            prior,
            sharpness,
            discount,
            gold_tasks.astype(int),
            records,
            {question: self._tally(question, chances) for question, chances in right.items()},
            guidance,
        )

    def _tally(self, question: int, right: Floats) -> Tally:
        """Sums the answers' chances of being `right`, where gold or another answer judges them."""
        parts, domains = self.parts.of_question[question], self.tasks.domains
        given = any_in_row(self.outcomes[:, parts] != BLANK)
        is_shared = np.bincount(self.task[given], minlength=len(self.tasks)) > 1
        judged = given & (is_shared | any_in_row(self.known[:, parts] != BLANK))[self.task]
        task, worker = self.task[judged], self.worker[judged]
        tally = Tally.empty(*self.history.total.shape)
        for domain, weight in zip(domains.index, domains.weight, strict=True):
            np.add.at(tally.correct, (worker, domain[task]), weight[task] * right[judged])
            np.add.at(tally.total, (worker, domain[task]), weight[task])
        return tally

    def _guidance(self) -> dict[int, Guidance]:
        lessons = [self._lesson(part) for part in self.clues]
        learned = self.learner(lessons, self.method) if lessons else []
        found = dict(zip(self.clues, learned, strict=True))
        # A multi-select's choices have priors all together or not at all. One that no model
        # foretells would otherwise stand at even odds, in a label that the others give.
        question = self.parts.question_of_part
        guided = {question[part] for part, one in found.items() if one.covered.any()}
        return {
            part: one if question[part] in guided else replace(one, prior=None)
            for part, one in found.items()
        }

    def _lesson(self, part: int) -> Lesson:
        table = self.tasks.asking(
            int(self.parts.width[part]), self.known[:, part], self.is_random[:, part]
        )
        given = self.outcomes[:, part] != BLANK
        choice = self.outcomes[given, part].astype(np.int32)
        answers = Answers(self.task[given], self.worker[given], choice)
        is_tick = self.parts.is_tick[part]
        history = Tally.empty(*self.history.total.shape) if is_tick else self.history
        return Lesson(table, answers, history, self.clues.get(part, Clues()), bool(is_tick))


def _add(records: Records, more: Records) -> None:
    for worker, by_domain in more.items():
        own = records.setdefault(worker, {})
        for domain, (correct, total) in by_domain.items():
            so_far = own.get(domain, (0.0, 0.0))
            own[domain] = (so_far[0] + correct, so_far[1] + total)
