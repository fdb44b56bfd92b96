"""The priors that a refit learns from predictions and text, wherever the learning is done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from crowdsift.algorithms.core.answers import Answers
from crowdsift.algorithms.core.arrays import Flags, Floats
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.learned_prior import learn
from crowdsift.algorithms.inference.methods import Method
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.prediction.clues import Clues


@dataclass(frozen=True)
class Helpfulness:
    """How well a prior foretells the labels that people gave, each task left out of its own."""

    tasks: int
    agreement: float
    baseline: float  # The agreement of always guessing the commonest choice.
    proven: bool  # Whether the tasks show that it helps. Until then it closes none.
    from_text: bool = False
    without_text: float | None = None  # The predictions' own agreement, where there are both.

    @classmethod
    def of_ticks(cls, ticks: Sequence["Helpfulness"]) -> "Helpfulness":
        """A multi-select's, from its choices'. Rare ones seldom have the tasks to prove it."""
        alone = [tick.without_text for tick in ticks if tick.without_text is not None]
        return cls(
            max(tick.tasks for tick in ticks),
            fmean(tick.agreement for tick in ticks),
            fmean(tick.baseline for tick in ticks),
            any(tick.proven for tick in ticks),
            ticks[0].from_text,
            fmean(alone) if alone else None,
        )


@dataclass(frozen=True)
class Guidance:
    prior: Floats | None  # (choice, task). None where the clues proved useless.
    covered: Flags  # The tasks that the prior says something of.
    helpfulness: Helpfulness


@dataclass(frozen=True)
class Lesson:
    """All that one question's prior is learned from. It can be sent to another process."""

    tasks: TaskTable
    answers: Answers
    history: Tally
    clues: Clues
    keeps_prior: bool = False  # Even where the clues prove useless.

    def votes(self, guidance: Guidance | None = None) -> Votes:
        votes = Votes(self.tasks, self.answers, len(self.history))
        return votes if guidance is None or guidance.prior is None else votes.under(guidance.prior)


Learner = Callable[[Sequence[Lesson], Method], list[Guidance]]


def learn_here(lessons: Sequence[Lesson], method: Method) -> list[Guidance]:
    """The usual `Learner`, which works in the caller's thread."""
    return [_guidance(lesson, method) for lesson in lessons]


def _guidance(lesson: Lesson, method: Method) -> Guidance:
    clues, nowhere = lesson.clues, np.zeros(len(lesson.tasks), bool)
    from_text = clues.features is not None
    if clues.predicted is None and not from_text:
        return Guidance(None, nowhere, Helpfulness(0, 0.0, 0.0, proven=False))
    found = learn(lesson.votes(), lesson.history, method, clues)
    helpfulness = Helpfulness(
        found.checked_on, found.agreement, found.baseline, found.is_proven, from_text
    )
    if not found.is_used:
        return Guidance(found.prior if lesson.keeps_prior else None, nowhere, helpfulness)
    # Before anyone has answered, text alone leaves every choice as likely as the next.
    leans = found.prior.max(axis=0) > 1 / lesson.tasks.choice_count + 1e-6
    return Guidance(found.prior, clues.covered & leans, helpfulness)
