"""What a running campaign needs beyond `Labelling`: leases, skips, progress, background refits."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np

from crowdsift.algorithms.assignment.overlap import answers_expected, is_confident
from crowdsift.algorithms.core.arrays import Ints, Name
from crowdsift.algorithms.engine.guidance import Learner, learn_here
from crowdsift.algorithms.engine.labelling import Labelling
from crowdsift.algorithms.engine.question import WorkerQuality
from crowdsift.algorithms.engine.refit import Fitted, Snapshot
from crowdsift.algorithms.engine.routing import Routing, Standing
from crowdsift.algorithms.inference.quality import TrackRecord
from crowdsift.algorithms.prediction.clues import Clues


class LiveLabelling(Labelling, Routing):
    """The engine as the app and the simulator drive it.

    Not thread-safe: call every method under one lock. Only `snapshot().fit()` needs none.
    """

    def use_models(
        self, predictions: Iterable[tuple[Name, Name, Name]], learner: Learner | None = None
    ) -> None:
        """Refit under priors from (task, model, label) rows, and go on doing so.

        A row that fits no task is passed over. A `learner` may add clues of its own.
        """
        tasks = self._question.tasks
        by_model: dict[Name, Ints] = defaultdict(lambda: np.full(len(tasks), -1, np.int16))
        for task, model, label in predictions:
            with suppress(ValueError):
                at = tasks.position(task)
                by_model[model][at] = tasks.choice_position(at, label)
        if by_model or learner:
            self._question.clues = Clues(np.array([*by_model.values()]) if by_model else None)
            self._question.learner = learner or learn_here
            self.refit()

    def set_gold(self, task: Name, label: Name, *, random: bool) -> None:
        """Close a task with a known answer. Qualities follow at the next refit."""
        self._question.set_gold(self._position(task), label, random=random)
        self._router.note_gold(self._position(task))

    def introduce(self, worker: Name, history: TrackRecord) -> None:
        """Set a worker's {domain: (correct, total)} from earlier campaigns."""
        finished = self._router.ledger.finished(self._enrolled(worker))
        self._question.introduce(worker, history, finished)

    @property
    def answer_count(self) -> int:
        return len(self._question.log)

    @property
    def unfitted(self) -> int:
        return self._question.unfitted

    @property
    def refit_due(self) -> bool:
        return self._question.refit_due

    def snapshot(self) -> Snapshot:
        return self._question.snapshot()

    def adopt(self, fitted: Fitted) -> None:
        """Swap a fit in and replay what came since its snapshot. An overtaken fit is dropped."""
        self._adopt(fitted)

    def probabilities(self, task: Name) -> dict[Name, float]:
        return self._question.probabilities(self._position(task))

    def qualities(self) -> dict[Name, WorkerQuality]:
        return self._question.qualities()

    def track_records(self) -> dict[Name, dict[Name, tuple[float, float]]]:
        return self._question.track_records()

    def standing(self, present: Collection[Name]) -> Standing:
        """Where every task stands, given the workers who are there to answer."""
        tasks, model = self._question.tasks, self._question.model
        overlap, answers = self._router.overlap, self._router.ledger.answers.copy()
        choice, confidence = tasks.likeliest(model.truth)
        guidance, covered = self._question.guidance, self._question.covered
        return self._standing(
            present,
            label_index=np.where((answers > 0) | tasks.is_gold | covered, choice, -1),
            confidence=confidence,
            answers=answers,
            unsure=~is_confident(overlap, answers, confidence) & (overlap.confidence is not None),
            contradicting=model.contradicting(),
            expected=answers_expected(
                overlap, answers, confidence, tasks.wrong_choices, model.prior.crowd
            ),
            calibrated_on=model.calibrated_on,
            modelled=covered,
            helpfulness={0: guidance.helpfulness} if guidance else {},
        )
