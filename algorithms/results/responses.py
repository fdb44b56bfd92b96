"""A study's responses as arrays, question by question."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from crowdsift.algorithms.core.arrays import Floats, Ints, Name
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook

UNKNOWN_SIDE = -1


@dataclass(frozen=True)
class Given:
    """The responses to one question, in the order given."""

    question: Question
    answer: Ints  # Each response's place among the answers.
    values: list[Value]

    def ticks(self) -> sparse.csr_array:
        """By (response, choice), 1 where the response holds the choice."""
        place = {choice: at for at, choice in enumerate(self.question.choice)}
        chosen = list(map(self.question.chosen, self.values))
        columns = np.fromiter((place[choice] for ids in chosen for choice in ids), int)
        starts = np.cumsum([0, *map(len, chosen)])
        return sparse.csr_array((np.ones(len(columns)), columns, starts), (len(chosen), len(place)))

    def numbers(self) -> Floats | None:
        """The responses as numbers, if there are any and the type has such."""
        if not self.values or self.question.to_number(self.values[0]) is None:
            return None
        return np.fromiter(map(self.question.to_number, self.values), float, len(self.values))


@dataclass(frozen=True)
class Grouping:
    """Named groups of answers. An answer may be in several, or in none."""

    names: list[str]
    members: sparse.csr_array  # (answer, group)

    def of(self, answers: Ints) -> tuple[Ints, Ints]:
        """For each of these answers in each of its groups: its place among them, and the group."""
        pairs = self.members[answers].tocoo()
        return pairs.row.astype(np.int64), pairs.col.astype(np.int64)

    def largest(self, most: int) -> "Grouping":
        """The groups with the most answers, in their order. Empty ones are left out."""
        sizes = self.members.sum(axis=0)
        kept = np.sort(np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))])
        return Grouping([self.names[at] for at in kept], self.members[:, kept])


class ResponseTable:
    """Takes rows of (task, worker, responses, version), and perhaps `swapped` after those.

    `task`, `worker`, `version` and `swapped` are by answer; the first two are places in `tasks`
    and `workers`. An answer without a version has 0, and is to the present codebook. `kept` has,
    by (task, worker) and question, the versions of responses that are older than their answer.
    """

    def __init__(
        self,
        answers: Iterable[Sequence[Any]],
        kept: Mapping[tuple[Any, Any], Mapping[int, int]] | None = None,
    ) -> None:
        tasks: dict[Any, int] = {}
        workers: dict[Name, int] = {}
        heads = array("q")
        self._answer: dict[int, array[int]] = defaultdict(lambda: array("q"))
        self._values: dict[int, list[Value]] = defaultdict(list)
        self._kept: dict[int, dict[int, int]] = defaultdict(dict)  # By question and answer.
        for at, (task, worker, responses, version, *side) in enumerate(answers):
            swapped = side[0] if side and side[0] is not None else UNKNOWN_SIDE
            places = tasks.setdefault(task, len(tasks)), workers.setdefault(worker, len(workers))
            heads.extend((*places, version or 0, swapped))
            for question, value in responses.items():
                self._answer[question].append(at)
                self._values[question].append(value)
            for question, older in kept.get((task, worker), {}).items() if kept else ():
                self._kept[question][at] = older
        seen, self.worker, self.version, self.swapped = np.array(heads).reshape(-1, 4).T
        # Sorted, so that the resamples do not depend on the order in which the answers came.
        self.tasks, self.workers = sorted(tasks), list(workers)
        self.task = np.argsort([tasks[task] for task in self.tasks])[seen]

    def __len__(self) -> int:
        return len(self.task)

    def of(self, question: Question) -> Given:
        answers = np.array(self._answer.get(question.id, ()), np.int64)
        return Given(question, answers, self._values.get(question.id, []))

    def versions_of(self, given: Given) -> Ints:
        """By response, the version of the codebook in which its question was put."""
        versions, kept = self.version.copy(), self._kept.get(given.question.id, {})
        versions[list(kept)] = list(kept.values())
        return np.asarray(versions[given.answer])

    def in_use(self, codebook: Codebook) -> list[Question]:
        """The active questions, and the retired ones that have responses."""
        return [q for q in codebook.questions if not q.retired or q.id in self._values]

    def whole(self) -> Grouping:
        """One group without a name, which holds every answer."""
        return Grouping([""], sparse.csr_array(np.ones((len(self), 1))))

    def grouped(
        self, names: list[str], groups_of: Mapping[Name, Sequence[str]], *, by_worker: bool
    ) -> Grouping:
        """Puts each answer in the groups of its task, or of its worker."""
        keys, key = (self.workers, self.worker) if by_worker else (self.tasks, self.task)
        place = {name: at for at, name in enumerate(names)}
        pairs = [(at, place[name]) for at, one in enumerate(keys) for name in groups_of[one]]
        rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
        members = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(keys), len(names)))
        return Grouping(names, members[key])
