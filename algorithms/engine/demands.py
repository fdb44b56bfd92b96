"""What a codebook's questions ask of the router: more answers until sure, or a fixed number."""

from collections.abc import Callable

import numpy as np

from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import (
    Overlap,
    answers_expected,
    answers_to_cap,
    is_confident,
)
from crowdsift.algorithms.assignment.policies import Even, Policy, urgency
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name, any_in_row
from crowdsift.algorithms.engine.part_models import PartModels
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.text import FreeText

# A first response to a question with a fixed overlap is worth about as much as a first answer by
# a usual worker to a question of two choices, in nats.
FIRST_RESPONSE = 0.1
_ALL = slice(None)


class _Demand:
    """Some of a codebook's questions, as one for the router. It reads the engine's own arrays.

    `needed` says, by (task, question), where answers can still add something.
    """

    def __init__(
        self, sheet: LabelSheet, needed: Flags, policy: Policy, covers: Callable[[Question], bool]
    ) -> None:
        self._sheet, self._needed, self.policy = sheet, needed, policy
        self._is_even = isinstance(policy, Even)
        codebook = sheet.codebook
        self.columns = np.flatnonzero([covers(question) for question in codebook.questions])
        passed = [_can_be_passed(codebook.questions[at], codebook) for at in self.columns]
        self._can_be_passed = np.array(passed, bool)

    @property
    def is_gold(self) -> Flags:
        """The tasks that need no answer, thanks to a known value."""
        return any_in_row(self._sheet.is_known) & ~any_in_row(self._needed[:, self.columns])


class InferredDemand(_Demand):
    """The questions with a right choice, each of which wants answers until its label is sure."""

    def __init__(
        self, sheet: LabelSheet, needed: Flags, policy: Policy, models: PartModels
    ) -> None:
        super().__init__(sheet, needed, policy, lambda question: question.is_inferred)
        self._models, self._parts = models, models.parts
        self._column_of_part = self.columns[self._parts.question_of_part]

    @property
    def is_proven(self) -> bool:
        return any(one.proven for one in self._models.helpfulness.values())

    def is_sure(self, rule: ModelRule, overlap: Overlap, answers: Ints, tasks: slice) -> Flags:
        """Whether each needed label is settled as usual, or is sure under a proven prior."""
        sheet, helpfulness = self._sheet, self._models.helpfulness
        assert sheet.modelled is not None
        proven = [q.id in helpfulness and helpfulness[q.id].proven for q in self._parts.questions]
        responses, confidence = self._evidence(answers, tasks)
        backed = (sheet.modelled[tasks] & sheet.has_label(tasks))[:, self.columns] & proven
        sure = backed & (sheet.confidence[tasks, self.columns] >= rule.confidence)
        against = self._models.against_prior(tasks)
        sure &= ~np.logical_or.reduceat(against, self._parts.first_parts, axis=1)
        left_blank = (responses > 0) & (sheet.responses[tasks, self.columns] == 0)
        done = sure | left_blank | is_confident(overlap, responses, confidence)
        needed = self._needed[tasks, self.columns]
        return any_in_row(needed & sure) & ~any_in_row(needed & ~done)

    def unsettled(self, overlap: Overlap, answers: Ints, tasks: slice) -> Flags:
        """By (task, question), the labels that fall short of the rule for stopping."""
        needed = self._needed[tasks, self.columns]
        if overlap.confidence is None:
            return np.zeros(needed.shape, bool)
        return needed & ~is_confident(overlap, *self._evidence(answers, tasks))

    def wanted(self, overlap: Overlap, answers: Ints, tasks: slice) -> Floats:
        to_cap = answers_to_cap(overlap, answers)
        if overlap.confidence is None:
            return np.where(self._needed[tasks, self.columns].any(axis=1), to_cap, 0.0)
        responses, confidence = self._evidence(answers, tasks)
        unsettled = self._needed[tasks, self.columns] & ~is_confident(
            overlap, responses, confidence
        )
        more = np.maximum(overlap.fewest - responses, 1) * unsettled
        wanted: Floats = np.minimum(more.max(axis=1), to_cap)
        return wanted

    def expected(self, overlap: Overlap, answers: Ints) -> Floats:
        """Roughly how many more answers each task will take: as many as its slowest question."""
        if not len(self.columns):
            return np.zeros(len(answers))
        first = self._parts.first_parts
        crowd = np.maximum(np.asarray(self._models.fit.prior.crowd)[first], 0.55)
        wrong_choices = self._parts.wrong_choices[first]
        responses, confidence = self._evidence(answers, _ALL)
        each = answers_expected(overlap, responses, confidence, wrong_choices, crowd)
        slowest = (each * self.unsettled(overlap, answers, _ALL)).max(axis=1)
        capped = np.minimum(slowest, answers_to_cap(overlap, answers))
        expected: Floats = np.maximum(capped, self.wanted(overlap, answers, _ALL))
        return expected

    def level(self, tasks: slice, load: Ints) -> Ints:
        if self._is_even:
            return load
        truth = self._models.truth[tasks]
        entropy = -self._parts.sums(truth * np.log(np.maximum(truth, 1e-300)))
        return urgency((entropy * self._needed_parts(tasks)).sum(axis=1))

    def score(self, worker: Name, tasks: Ints, load: Ints) -> Floats:
        if self._is_even:
            return -load.astype(float)
        needed = self._needed_parts(tasks)
        score: Floats = (self._models.benefit(worker, tasks) * needed).sum(axis=1)
        return score

    def least_confidence(self) -> tuple[Floats, Flags]:
        """Each task's least sure inferred label, and whether it has any."""
        labelled = self._labelled()
        confidence = np.where(labelled, self._sheet.confidence[:, self.columns], 1.0)
        return confidence.min(axis=1, initial=1.0), any_in_row(labelled)

    def contradicting(self) -> Flags:
        """The tasks with a label that is a choice which none of their answers gave."""
        parts, truth, votes = self._parts, self._models.truth, self._models.votes
        overruled = parts.largest(truth * (votes == 0)) > parts.largest(truth * (votes > 0)) + 1e-9
        counted = self._labelled()[:, parts.question_of_part] & (parts.sums(votes) > 0)
        return any_in_row(overruled & counted)

    def _needed_parts(self, tasks: Ints | slice) -> Flags:
        return self._needed[tasks][:, self._column_of_part] & ~self._parts.is_retired_tick

    def _labelled(self) -> Flags:
        return (self._needed & self._sheet.has_label(_ALL))[:, self.columns]

    def _evidence(self, answers: Ints, tasks: slice) -> tuple[Ints, Floats]:
        """The responses that count toward the fewest, and the confidence.

        Leaving an optional question blank counts, and one that all leave blank is settled.
        """
        responses = self._sheet.responses[tasks, self.columns]
        confidence = self._sheet.confidence[tasks, self.columns]
        if not self._can_be_passed.any():
            return responses, confidence
        return (
            np.maximum(responses, answers[:, None] * self._can_be_passed),
            np.where(self._can_be_passed & (responses == 0), 1.0, confidence),
        )


class FixedDemand(_Demand):
    """Opinions, numbers and texts, which want a fixed number of responses.

    An optional text, such as a box for comments, holds no task open unless it is all there is.
    """

    is_proven = False  # No model stands in for these responses.

    def __init__(self, sheet: LabelSheet, needed: Flags, policy: Policy) -> None:
        codebook = sheet.codebook
        only_comments = all(map(_is_comment, codebook.active))
        super().__init__(
            sheet,
            needed,
            policy,
            lambda q: not q.is_inferred and (only_comments or not _is_comment(q)),
        )

    def wanted(self, overlap: Overlap, answers: Ints, tasks: slice) -> Floats:
        needed, to_cap = self._needed[tasks, self.columns], answers_to_cap(overlap, answers)
        if overlap.confidence is None:
            return np.where(needed.any(axis=1), to_cap, 0.0)
        responses = self._sheet.responses[tasks, self.columns]
        missing = overlap.fixed_answers - np.maximum(
            responses, answers[:, None] * self._can_be_passed
        )
        wanted: Floats = np.minimum((missing * needed).max(axis=1, initial=0), to_cap)
        return wanted

    def level(self, tasks: slice, load: Ints) -> Ints:
        return load if self._is_even else urgency(self._worth(tasks, load))

    def score(self, worker: Name, tasks: Ints, load: Ints) -> Floats:
        return -load.astype(float) if self._is_even else self._worth(tasks, load)

    def is_sure(self, rule: ModelRule, overlap: Overlap, answers: Ints, tasks: slice) -> Flags:
        return np.zeros(len(answers), bool)

    def _worth(self, tasks: Ints | slice, load: Ints) -> Floats:
        """What one more response takes off the variance of a mean, by a first one's worth."""
        questions = self._needed[tasks][:, self.columns].sum(axis=1)
        worth: Floats = FIRST_RESPONSE * questions * 2 / ((load + 1) * (load + 2))
        return worth


def _can_be_passed(question: Question, codebook: Codebook) -> bool:
    """Whether someone can rightly give no response, whatever the labels are."""
    if not question.required or question.show_if is None:
        return not question.required
    parent = codebook.by_id[question.show_if.question]
    return not parent.is_inferred or _can_be_passed(parent, codebook)


def _is_comment(question: Question) -> bool:
    return isinstance(question, FreeText) and not question.required
