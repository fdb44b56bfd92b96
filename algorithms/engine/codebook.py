"""The engine for a codebook: a router over tasks, and a model for each question."""

import math
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.assignment.overlap import NO_LIMITS, Overlap
from crowdsift.algorithms.assignment.policies import policy_named
from crowdsift.algorithms.core.arrays import Flags, Floats, Name, any_in_row
from crowdsift.algorithms.core.domain_vectors import Domains
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.demands import FixedDemand, InferredDemand
from crowdsift.algorithms.engine.part_fits import PartsFit, PartsSnapshot, Records
from crowdsift.algorithms.engine.part_models import PartModels
from crowdsift.algorithms.engine.parts import Parts
from crowdsift.algorithms.engine.question import WorkerQuality, answers_per_refit
from crowdsift.algorithms.engine.router import Router
from crowdsift.algorithms.engine.routing import Routing, Standing
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.inference.methods import method_named
from crowdsift.algorithms.inference.quality import TrackRecord
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook, is_asked
from crowdsift.algorithms.questions.multi import Multi

_ALL = slice(None)


class Submission(NamedTuple):
    """One worker's answer to one task. Without a `version`, it is to the present codebook."""

    task: Name
    worker: Name
    responses: Mapping[int, Value]
    version: int | None = None


class KnownValue(NamedTuple):
    task: Name
    question: int
    value: Value
    random: bool = True  # Whether it is a fair sample, and so may calibrate the confidence.


class CodebookLabelling(Routing):
    """Assigns tasks, and infers each question's labels as the answers arrive.

    A task is open while a question with a right choice is unsettled, up to its cap, or while any
    other has fewer than its fixed overlap. `finished_in` has the tasks that are not asked the
    questions added after some version, and 0 there withholds a task altogether. An answer from
    before a question that its task is asked does not count toward the cap, and its worker may get
    the task again. Not thread-safe; only `snapshot().fit()` needs no lock.
    """

    def __init__(
        self,
        codebook: Codebook,
        tasks: Iterable[Name],
        domains: Domains | None = None,
        policy: str = "benefit",
        seed: int = 0,
        *,
        method: str = "auto",
        known: Iterable[KnownValue] = (),
        history: Mapping[Name, TrackRecord] | None = None,
        overlap: Overlap | None = None,
        answers: Iterable[Submission] = (),
        finished_in: Mapping[Name, int] | None = None,
    ) -> None:
        table = TaskTable(dict.fromkeys(tasks, (0, 1)), domains)
        self.codebook, self._names, self._position = codebook, table.names, table.position
        self._models = PartModels(Parts(codebook), table, method_named(method))
        self._column = {question.id: at for at, question in enumerate(codebook.questions)}
        self._inferred = [self._column[question.id] for question in self._models.parts.questions]
        shape = (len(table), len(codebook.questions))
        self._asked, self._needed = self._what_is_asked(finished_in or {})
        self._responses, self._is_known = np.zeros(shape, np.int32), np.zeros(shape, bool)
        self._confidence, self._applies = np.ones(shape), np.ones(shape, bool)
        self._known: dict[Name, dict[int, Value]] = {}
        for one in known:
            self._know(one)
        # By task, each worker's entry; by entry, the questions answered and whether that is all.
        self._entries: list[dict[Name, int]] = [{} for _ in self._names]
        self._answered: list[tuple[int, ...]] = []
        self._patterns: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._is_complete = bytearray()
        complete = self._load(answers)
        for worker, record in (history or {}).items():
            self._models.introduce(worker, record)
        self._models.start()
        self._follow_labels(_ALL)
        chosen = policy_named(policy, table)
        self._open_to_answers = self._applies & self._asked & ~self._is_known
        self._demands = (
            InferredDemand(self._sheet(), self._open_to_answers, chosen, self._models),
            FixedDemand(self._sheet(), self._open_to_answers, chosen),
        )
        demands = [demand for demand in self._demands if len(demand.columns)]
        self._router = Router(demands, complete, overlap or NO_LIMITS, seed)

    def record(self, answer: Submission) -> None:
        """Takes an answer into account at once. It replaces the worker's earlier one, if any."""
        task = self._position(answer.task)
        entry = self._entries[task].get(answer.worker)
        was_complete = entry is not None and self._is_complete[entry]
        if entry is not None:
            self._responses[task, self._answered[entry]] -= 1
        entry = self._enter(task, answer)
        self._responses[task, self._answered[entry]] += 1
        outcomes = self._models.parts.outcomes(answer.responses, answer.version)
        self._models.record(entry, task, answer.worker, outcomes)
        self._follow(slice(task, task + 1))
        if self._is_complete[entry]:
            self._router.note_answer(answer.worker, task, is_new=not was_complete)

    def set_known(self, known: KnownValue) -> bool:
        """Settles one question of a task. Qualities follow at the next refit.

        Returns False, and does nothing, for a task that is known in full: a change could bring a
        follow-up into view, and only a new engine reopens such a task.
        """
        task = self._position(known.task)
        if self._router.ledger.is_gold[task]:
            return False
        self._know(known)
        self._models.note_known(task)
        self._follow(slice(task, task + 1))
        self._router.note_gold(task)
        return True

    def introduce(self, worker: Name, history: TrackRecord) -> None:
        """Sets a worker's {domain: (correct, total)} from earlier campaigns."""
        finished = self._router.ledger.finished(worker)
        if self._models.introduce(worker, history) and len(finished):
            self._models.note_known(int(finished[0]))  # So that a refit is seen to be needed.

    @property
    def answer_count(self) -> int:
        return len(self._answered)

    @property
    def unfitted(self) -> int:
        return self._models.unfitted

    @property
    def refit_due(self) -> bool:
        # A refit costs as much again for each part, so it comes less often where there are many.
        rarer = math.sqrt(len(self._models.parts))
        return 0 < answers_per_refit(self.answer_count) * rarer <= self.unfitted

    def snapshot(self) -> PartsSnapshot:
        return self._models.snapshot()

    def adopt(self, fitted: PartsFit) -> None:
        """Swaps a fit in and replays what came since its snapshot. An overtaken fit is dropped."""
        if self._models.adopt(fitted):
            self._follow(_ALL)
            self._router.requeue_all()

    def refit(self) -> None:
        self.adopt(self.snapshot().fit())

    def qualities(self) -> dict[Name, WorkerQuality]:
        """Every worker's quality; nobody's if no question has a right choice."""
        parts = self._models.parts
        return self._models.qualities(np.array([not q.retired for q in parts.questions], bool))

    def track_records(self) -> Records:
        """As of the last fit."""
        return self._models.fit.track_records()

    def sheet(self) -> LabelSheet:
        """The labels as they stand, without a refit."""
        live = self._sheet()
        arrays = ("truth", "votes", "responses", "confidence", "applies", "is_known")
        copies = {name: getattr(live, name).copy() for name in arrays}
        return replace(live, known=dict(self._known), **copies)

    def standing(self, present: Collection[Name]) -> Standing:
        """Where every task stands. Its confidence is that of its least sure label."""
        overlap, complete = self._router.overlap, self._router.ledger.answers
        inferred, fixed = self._demands
        expected = np.maximum(
            inferred.expected(overlap, complete), fixed.wanted(overlap, complete, _ALL)
        )
        confidence, labelled = inferred.least_confidence()
        return self._standing(
            present,
            label_index=np.where(labelled, 0, -1),
            confidence=confidence,
            answers=np.fromiter(map(len, self._entries), int, len(self._entries)),
            unsure=any_in_row(inferred.unsettled(overlap, complete, _ALL)),
            contradicting=inferred.contradicting(),
            # Where tasks never close, what remains is to give each its fewest.
            expected=np.where(np.isinf(expected), (overlap.fewest - complete).clip(0), expected),
            calibrated_on=int(self._models.fit.calibrated_on.max(initial=0)),
        )

    def _enrolled(self, worker: Name) -> Name:
        self._models.enrol(worker)
        return worker

    def _sheet(self) -> LabelSheet:
        models, parts = self._models, self._models.parts
        checked = models.fit.calibrated_on[parts.first_parts].tolist()
        return LabelSheet(
            self.codebook,
            parts,
            self._names,
            models.truth,
            models.votes,
            self._responses,
            self._confidence,
            self._applies,
            self._is_known,
            self._known,
            {question.id: n for question, n in zip(parts.questions, checked, strict=True)},
        )

    def _what_is_asked(self, finished_in: Mapping[Name, int]) -> tuple[Flags, list[int]]:
        """By task: the questions that it is asked, and the version that a complete answer has."""
        questions, versions = self.codebook.questions, [finished_in.get(t) for t in self._names]
        kinds = {version: at for at, version in enumerate(dict.fromkeys([None, *versions]))}
        asked = np.array([[is_asked(question, kind) for question in questions] for kind in kinds])
        needed = {kind: self.codebook.newest_asked(kind) for kind in kinds}
        return asked[[kinds[v] for v in versions]], [needed[version] for version in versions]

    def _know(self, known: KnownValue) -> None:
        task, question = self._position(known.task), self.codebook.by_id[known.question]
        if question.has_right_answer:
            self._known[known.task] = {**self._known.get(known.task, {}), question.id: known.value}
            self._is_known[task, self._column[question.id]] = True
            outcomes = self._models.parts.outcomes({question.id: known.value})
            self._models.know(task, outcomes, known.random)

    def _enter(self, task: int, answer: Submission) -> int:
        """Notes which questions an answer covers, and returns its entry."""
        entry = self._entries[task].setdefault(answer.worker, len(self._answered))
        answered = tuple(map(self._column.__getitem__, answer.responses))
        complete = answer.version is None or answer.version >= self._needed[task]
        self._answered[entry : entry + 1] = [self._patterns.setdefault(answered, answered)]
        self._is_complete[entry : entry + 1] = bytes([complete])
        return entry

    def _load(self, answers: Iterable[Submission]) -> dict[Name, np.ndarray]:
        """Takes the answers so far, one a worker and task. Returns each worker's complete tasks."""
        complete: dict[Name, array[int]] = defaultdict(lambda: array("i"))
        counted: dict[tuple[int, ...], array[int]] = defaultdict(lambda: array("i"))
        for answer in answers:
            task = self._position(answer.task)
            if answer.worker in self._entries[task]:
                raise ValueError(f"{answer.worker!r} has two answers to task {answer.task!r}.")
            entry = self._enter(task, answer)
            counted[self._answered[entry]].append(task)
            outcomes = self._models.parts.outcomes(answer.responses, answer.version)
            self._models.load(task, answer.worker, outcomes)
            if self._is_complete[entry]:
                complete[answer.worker].append(task)
        for columns, tasks in counted.items():
            np.add.at(self._responses, np.ix_(np.array(tasks), np.array(columns, int)), 1)
        return {worker: np.array(tasks) for worker, tasks in complete.items()}

    def _follow(self, tasks: slice) -> None:
        self._follow_labels(tasks)
        unknown = self._asked[tasks] & ~self._is_known[tasks]
        self._open_to_answers[tasks] = self._applies[tasks] & unknown

    def _follow_labels(self, tasks: slice) -> None:
        """Brings the confidences up to date, and which follow-ups the labels show."""
        parts, truth = self._models.parts, self._models.truth[tasks]
        # A choice that nobody was offered holds no task open.
        unseen = parts.is_tick & (parts.sums(self._models.votes[tasks]) == 0)
        sure = parts.least_by_question(np.where(unseen, 1.0, parts.largest(truth)))
        self._confidence[tasks, self._inferred] = sure
        for column, question in enumerate(self.codebook.questions):
            if (condition := question.show_if) is not None:
                parent = self.codebook.by_id[condition.question]
                shown = self._applies[tasks, self._column[parent.id]]
                if parent.is_inferred:
                    shown = shown & self._label_among(parent, condition.choices, tasks, truth)
                self._applies[tasks, column] = shown

    def _label_among(
        self, question: Question, choices: Collection[int], tasks: slice, truth: Floats
    ) -> Flags:
        """Whether each task has a label for the question that holds one of these choices."""
        column, parts = self._column[question.id], self._models.parts
        cells: Sequence[int] = [parts.cell_of[choice.id] for choice in question.choices]
        wanted = np.array([choice.id in choices for choice in question.choices])
        chances = truth[:, cells].round(9)
        if isinstance(question, Multi):
            ticked = (self._models.votes[tasks][:, cells] > 0) | self._is_known[tasks, column, None]
            among = (question.likeliest(chances * ticked) & wanted).any(axis=1)
        else:
            among = wanted[chances.argmax(axis=1)]
        labelled: Flags = among & (
            (self._responses[tasks, column] > 0) | self._is_known[tasks, column]
        )
        return labelled
