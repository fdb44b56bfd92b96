"""The engine for a codebook: a router over tasks, and a model for each question."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.assignment.overlap import NO_LIMITS, Overlap
from crowdsift.algorithms.assignment.policies import policy_named
from crowdsift.algorithms.core.arrays import Name, any_in_row
from crowdsift.algorithms.core.domain_vectors import Domains
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.demands import FixedDemand, InferredDemand
from crowdsift.algorithms.engine.entries import Entries
from crowdsift.algorithms.engine.guidance import Learner, learn_here
from crowdsift.algorithms.engine.part_clues import PredictedValue, clues_by_part, modelled
from crowdsift.algorithms.engine.part_fits import PartsFit, PartsSnapshot, Records
from crowdsift.algorithms.engine.part_models import PartModels
from crowdsift.algorithms.engine.part_qualities import worker_qualities
from crowdsift.algorithms.engine.parts import Parts
from crowdsift.algorithms.engine.question import WorkerQuality, answers_per_refit
from crowdsift.algorithms.engine.router import Router
from crowdsift.algorithms.engine.routing import Routing, Standing
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.inference.methods import method_named
from crowdsift.algorithms.inference.quality import TrackRecord
from crowdsift.algorithms.questions.base import Value
from crowdsift.algorithms.questions.codebook import Codebook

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
        self._entries = Entries(codebook, [(finished_in or {}).get(task) for task in table.names])
        shape = self._entries.asked.shape
        self._is_known = np.zeros(shape, bool)
        self._known: dict[Name, dict[int, Value]] = {}
        for one in known:
            self._know(one)
        self._load(answers)
        for worker, record in (history or {}).items():
            self._models.introduce(worker, record)
        self._models.start()
        self._sheet = LabelSheet(
            codebook,
            self._models.parts,
            self._names,
            self._models.truth,
            self._models.votes,
            self._entries.responses,
            confidence=np.ones(shape),
            applies=np.ones(shape, bool),
            is_known=self._is_known,
            known=self._known,
            calibrated_on={},
        )
        self._needed = np.zeros(shape, bool)
        self._follow(_ALL)
        chosen = policy_named(policy, table)
        self._inferred = InferredDemand(self._sheet, self._needed, chosen, self._models)
        self._fixed = FixedDemand(self._sheet, self._needed, chosen)
        demands = [one for one in (self._inferred, self._fixed) if len(one.columns)]
        complete = self._entries.completed()
        self._router = Router(demands or [self._fixed], complete, overlap or NO_LIMITS, seed)
        ledger = self._router.ledger
        ledger.count_incomplete(_ALL, self._entries.per_task() - ledger.answers)

    def use_models(
        self, predictions: Iterable[PredictedValue], learner: Learner | None = None
    ) -> None:
        """Refits under priors from these predictions, and goes on doing so.

        A `learner` may add clues of its own, so with one every inferred question gets a prior.
        """
        models = self._models
        clues = clues_by_part(models.parts, models.tasks, predictions, every=learner is not None)
        if clues:
            models.clues, models.learner = clues, learner or learn_here
            self._sheet.modelled = np.zeros(self._needed.shape, bool)
            self.refit()

    def record(self, answer: Submission) -> None:
        """Takes an answer into account at once. It replaces the worker's earlier one, if any.

        A response with a question or choice that is newer than the engine is passed over.
        """
        task, entries, version = self._position(answer.task), self._entries, self._version(answer)
        earlier = entries.of_task[task].get(answer.worker)
        was_complete = earlier is not None and bool(entries.is_complete[earlier])
        responses = answer.responses
        if version > self.codebook.version:
            responses = {at: value for at, value in responses.items() if self._holds(at, value)}
        entry = entries.put(task, answer.worker, responses, version)
        outcomes = self._models.parts.outcomes(responses, version)
        self._models.record(entry, task, answer.worker, outcomes)
        self._follow(slice(task, task + 1))
        is_new = bool(entries.is_complete[entry]) and not was_complete
        if more_incomplete := (earlier is None) - is_new:
            self._router.ledger.count_incomplete(slice(task, task + 1), more_incomplete)
        self._router.note_answer(answer.worker, task, is_new=is_new)

    def set_known(self, known: KnownValue) -> bool:
        """Settles one question of a task. Qualities follow at the next refit.

        Returns False, and does nothing, where that takes a new engine: for a question or choice
        that is newer than this one, and for a task that is known in full, where a change could
        bring a follow-up into view.
        """
        task = self._position(known.task)
        if not self._holds(known.question, known.value) or self._router.ledger.is_gold[task]:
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
        return len(self._entries)

    @property
    def unfitted(self) -> int:
        return self._models.unfitted

    @property
    def refit_due(self) -> bool:
        # A refit costs as much again for each part, so it comes less often where there are many,
        # except at the start, when the crowd is little known.
        usual, fitted = answers_per_refit(self.answer_count), self.answer_count - self.unfitted
        rarer = usual * math.sqrt(len(self._models.parts))
        return self.unfitted >= max(usual, min(rarer, fitted))

    def snapshot(self) -> PartsSnapshot:
        return self._models.snapshot()

    def adopt(self, fitted: PartsFit) -> None:
        """Swaps a fit in and replays what came since its snapshot. An overtaken fit is dropped."""
        if self._models.adopt(fitted):
            if self._sheet.modelled is not None:
                self._sheet.modelled[:] = modelled(self.codebook, fitted) & self._entries.asked
            self._follow(_ALL)
            self._router.requeue_all()

    def refit(self) -> None:
        self.adopt(self.snapshot().fit())

    def qualities(self) -> dict[Name, WorkerQuality]:
        """Every worker's quality; nobody's if no question has a right choice."""
        return worker_qualities(self._models)

    def track_records(self) -> Records:
        """As of the last fit."""
        return self._models.fit.track_records()

    def sheet(self) -> LabelSheet:
        """The labels as they stand, without a refit."""
        arrays = ("truth", "votes", "responses", "confidence", "applies", "is_known")
        copies = {name: getattr(self._sheet, name).copy() for name in arrays}
        if self._sheet.modelled is not None:
            copies["modelled"] = self._sheet.modelled.copy()
        parts, checked = self._models.parts, self._models.fit.calibrated_on
        counts = {q.id: int(checked[parts.of_question[q.id]].max()) for q in parts.questions}
        return replace(self._sheet, known=dict(self._known), calibrated_on=counts, **copies)

    def standing(self, present: Collection[Name]) -> Standing:
        """Where every task stands. Its confidence is that of its least sure label."""
        overlap, complete = self._router.overlap, self._router.ledger.answers
        inferred, fixed = self._inferred, self._fixed
        expected = np.maximum(
            inferred.expected(overlap, complete), fixed.wanted(overlap, complete, _ALL)
        )
        confidence, labelled = inferred.least_confidence()
        guided = self._sheet.modelled
        return self._standing(
            present,
            label_index=np.where(labelled, 0, -1),
            confidence=confidence,
            answers=self._entries.per_task(),
            unsure=any_in_row(inferred.unsettled(overlap, complete, _ALL)),
            contradicting=inferred.contradicting(),
            # Where tasks never close, what remains is to give each its fewest.
            expected=np.where(np.isinf(expected), (overlap.fewest - complete).clip(0), expected),
            calibrated_on=int(self._models.fit.calibrated_on.max(initial=0)),
            modelled=labelled & (False if guided is None else any_in_row(guided & self._needed)),
            helpfulness=self._models.helpfulness,
        )

    def _enrolled(self, worker: Name) -> Name:
        self._models.enrol(worker)
        return worker

    def _version(self, answer: Submission) -> int:
        return self.codebook.version if answer.version is None else answer.version

    def _holds(self, question_id: int, value: Value) -> bool:
        """Whether the engine's codebook has this question, and all the choices of this value."""
        question = self.codebook.by_id.get(question_id)
        return question is not None and question.choice.keys() >= {*question.chosen(value)}

    def _know(self, known: KnownValue) -> None:
        task, question = self._position(known.task), self.codebook.by_id[known.question]
        if question.has_right_answer:
            self._known[known.task] = {**self._known.get(known.task, {}), question.id: known.value}
            self._is_known[task, self._entries.column[question.id]] = True
            outcomes = self._models.parts.outcomes({question.id: known.value})
            self._models.know(task, outcomes, known.random)

    def _load(self, answers: Iterable[Submission]) -> None:
        for answer in answers:
            task, version = self._position(answer.task), self._version(answer)
            if answer.worker in self._entries.of_task[task]:
                raise ValueError(f"{answer.worker!r} has two answers to task {answer.task!r}.")
            self._entries.add(task, answer.worker, answer.responses, version)
            outcomes = self._models.parts.outcomes(answer.responses, version)
            self._models.load(task, answer.worker, outcomes)
        self._entries.count_responses()

    def _follow(self, tasks: slice) -> None:
        """Brings the sheet up to date, and where answers can still add something."""
        self._sheet.follow_models(tasks)
        unknown = self._entries.asked[tasks] & ~self._is_known[tasks]
        self._needed[tasks] = self._sheet.applies[tasks] & unknown
