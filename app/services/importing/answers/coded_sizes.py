"""Refuses answers to a codebook for which inference would take too much memory."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

from crowdsift.algorithms.questions.base import Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.app.errors import UserError
from crowdsift.app.limits import MAX_CONFUSION_CELLS, MAX_TASKS_TIMES_CHOICES

_WAY_OUT = "Use fewer questions or choices, or split the answers into several studies."


class MemoryNeed:
    """Counts what the engine would keep for these tasks, and for the answers that are added."""

    def __init__(self, codebook: Codebook, tasks: int) -> None:
        inferred = [question for question in codebook.questions if question.is_inferred]
        self._lengths = {q.id: len(q.choices) for q in inferred if not isinstance(q, Multi)}
        self._ticks = sum(len(q.choices) for q in inferred if isinstance(q, Multi))
        self._used: dict[Hashable, set[tuple[int, int]]] = defaultdict(set)
        self._tasks = tasks

    def add(self, worker: Hashable, responses: Mapping[int, Value]) -> None:
        used = self._used[worker]
        for item in responses.items():
            if item[0] in self._lengths:
                used.add(item)

    def check(self) -> None:
        cells = sum(self._lengths.values()) + 2 * self._ticks
        if self._tasks * cells > MAX_TASKS_TIMES_CHOICES:
            raise UserError(
                f"That makes {self._tasks:,} tasks, which would take too much memory: with this "
                f"codebook there can be at most {MAX_TASKS_TIMES_CHOICES // cells:,}. {_WAY_OUT}"
            )
        # A column of a confusion matrix for each choice that a worker gave; a tick's is 2 by 2.
        columns = sum(self._lengths[question] for own in self._used.values() for question, _ in own)
        if columns + 4 * self._ticks * len(self._used) > MAX_CONFUSION_CELLS:
            raise UserError(
                f"That makes {len(self._used):,} annotators, which with this codebook would take "
                f"too much memory. {_WAY_OUT}"
            )
