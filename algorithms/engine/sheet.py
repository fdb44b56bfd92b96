"""Where each question of a codebook stands on each task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from crowdsift.algorithms.assignment.overlap import Overlap, is_confident
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name, any_in_row
from crowdsift.algorithms.engine.parts import Parts
from crowdsift.algorithms.questions.base import Condition, Question, QuestionLabel, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi


@dataclass
class LabelSheet:
    """Every task's label for every question. Arrays are by (task, question), in their orders.

    The engine keeps one current, and hands out copies.
    """

    codebook: Codebook
    parts: Parts
    tasks: list[Name]
    truth: Floats  # (task, cell)
    votes: Ints  # (task, cell)
    responses: Ints
    confidence: Floats  # Of a multi-select, its least sure choice's; 1 where none is inferred.
    applies: Flags  # False for a follow-up that its parent's label does not show.
    is_known: Flags
    known: Mapping[Name, Mapping[int, Value]]
    calibrated_on: dict[int, int]  # By question id: the known values that checked its confidence.
    # Where predictions or the text have a say. None if they have none anywhere.
    modelled: Flags | None = field(default=None, kw_only=True)

    @cached_property
    def place(self) -> dict[Name, int]:
        return {task: at for at, task in enumerate(self.tasks)}

    @cached_property
    def column(self) -> dict[int, int]:
        return {question.id: at for at, question in enumerate(self.codebook.questions)}

    def of(self, task: Name, question: Question) -> QuestionLabel:
        """A task's label for a question. A number has none here unless it is known."""
        at, column = self.place.get(task), self.column.get(question.id)
        if at is None or column is None:
            return QuestionLabel()
        question, responses = self.codebook.questions[column], int(self.responses[at, column])
        if not self.applies[at, column]:
            return QuestionLabel(responses=responses, applies=False)
        is_known = bool(self.is_known[at, column])
        if not is_known and not (
            question.is_inferred and (responses or self._is_guessed(at, column))
        ):
            return QuestionLabel(responses=responses)
        chances = self.chances(at, question) if question.is_inferred else {}
        if is_known:
            return QuestionLabel(self.known[task][question.id], 1.0, chances, responses, known=True)
        chosen = compress(question.choice, self.chosen(question, slice(at, at + 1))[0].tolist())
        value = tuple(sorted(chosen)) if isinstance(question, Multi) else next(chosen)
        return QuestionLabel(
            value, min(float(self.confidence[at, column]), 1.0), chances, responses
        )

    def chosen(self, question: Question, tasks: slice) -> Flags:
        """By (task, choice), what the label of an inferred question would hold."""
        cells = self.parts.cells_of[question.id]
        chances = self.truth[tasks, cells]
        if isinstance(question, Multi):
            column = self.column[question.id]
            possible = (self.votes[tasks, cells] > 0) | self.is_known[tasks, column, None]
            if self.modelled is not None:
                possible |= self.guessed(tasks)[:, column, None] & ~self._retired_ticks(question)
            return question.likeliest(chances * possible)
        # Rounded, so that a tie does not hang on the order in which its answers were summed.
        best: Flags = np.arange(len(cells)) == chances.round(9).argmax(axis=1)[:, None]
        return best

    def chances(self, at: int, question: Question) -> dict[int, float]:
        """Each choice's probability. One that nobody was offered on this task has none."""
        cells = self.parts.cells_of[question.id]
        chances = np.minimum(self.truth[at, cells], 1.0).tolist()
        ids = question.choice
        column = self.column[question.id]
        if (
            not isinstance(question, Multi)
            or self.is_known[at, column]
            or self._is_guessed(at, column)
        ):
            return dict(zip(ids, chances, strict=True))
        seen = (self.votes[at, cells - 1] + self.votes[at, cells]).tolist()
        return {i: chance for i, chance, given in zip(ids, chances, seen, strict=True) if given}

    def guessed(self, tasks: slice) -> Flags:
        """By (task, question), the labels of tasks that nobody has answered, from priors alone."""
        responses = self.responses[tasks]
        if self.modelled is None:
            return np.zeros(responses.shape, bool)
        return self.modelled[tasks] & ~any_in_row(responses > 0)[:, None]

    def has_label(self, tasks: slice) -> Flags:
        """By (task, question), where there is something to infer a label from."""
        answered: Flags = self.responses[tasks] > 0
        return answered if self.modelled is None else answered | self.guessed(tasks)

    def follow_models(self, tasks: slice) -> None:
        """Brings the confidences up to date, and which follow-ups the labels show."""
        parts = self.parts
        self.confidence[tasks, self._inferred] = parts.largest(self.truth[tasks])[
            :, parts.first_parts
        ]
        for column, multi in self._multi_selects:
            self.confidence[tasks, column] = self._least_sure_choice(multi, tasks)
        for column, question in enumerate(self.codebook.questions):
            if (condition := question.show_if) is not None:
                self.applies[tasks, column] = self._meets(condition, tasks)

    def inferred(self, question: Question) -> Ints:
        """The places of the tasks whose label for this question comes from the crowd or models."""
        column = self.column.get(question.id)
        if column is None or not question.is_inferred:
            return np.zeros(0, int)
        labelled = self.applies[:, column] & self.has_label(slice(None))[:, column]
        return np.flatnonzero(labelled & ~self.is_known[:, column])

    def is_sure(self, overlap: Overlap) -> Flags:
        """Where a label meets the rule for stopping."""
        return is_confident(overlap, self.responses, self.confidence)

    @cached_property
    def _inferred(self) -> Ints:
        return np.array([self.column[question.id] for question in self.parts.questions], int)

    @cached_property
    def _multi_selects(self) -> list[tuple[int, Multi]]:
        return [(self.column[q.id], q) for q in self.parts.questions if isinstance(q, Multi)]

    def _is_guessed(self, at: int, column: int) -> bool:
        return self.modelled is not None and bool(self.guessed(slice(at, at + 1))[0, column])

    def _retired_ticks(self, question: Multi) -> Flags:
        return self.parts.is_retired_tick[self.parts.of_question[question.id]]

    def _least_sure_choice(self, question: Multi, tasks: slice) -> Floats:
        """The least chance that the label is right to hold, or not to hold, one of the choices."""
        cells = self.parts.cells_of[question.id]
        chances = self.truth[tasks, cells]
        right = np.where(self.chosen(question, tasks), chances, 1 - chances)
        # A choice that was retired, or that nobody was offered, holds no task open.
        is_seen = self.votes[tasks, cells - 1] + self.votes[tasks, cells] > 0
        if self.modelled is not None:
            is_seen |= self.guessed(tasks)[:, self.column[question.id], None]
        counted = is_seen & ~self._retired_ticks(question)
        least: Floats = right.min(axis=1, where=counted, initial=1.0)
        return least

    def _meets(self, condition: Condition, tasks: slice) -> Flags:
        """Whether each task's labels show a follow-up. An opinion has no label to hide one."""
        parent, column = self.codebook.by_id[condition.question], self.column[condition.question]
        if not parent.is_inferred:
            return self.applies[tasks, column]
        showing = [choice in condition.choices for choice in parent.choice]
        has_label = self.has_label(tasks)[:, column] | self.is_known[tasks, column]
        among = any_in_row(self.chosen(parent, tasks) & showing)
        return self.applies[tasks, column] & has_label & among
