"""The public engine: a router and one question, under the caller's own names."""

from collections.abc import Collection, Mapping
from typing import Any

from crowdsift.algorithms.assignment.overlap import NO_LIMITS, Overlap
from crowdsift.algorithms.assignment.policies import policy_named
from crowdsift.algorithms.core.answers import read_rows
from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.core.domain_vectors import Domains
from crowdsift.algorithms.core.known import task_table
from crowdsift.algorithms.core.result import Result, result_of
from crowdsift.algorithms.engine.question import ChoiceQuestion
from crowdsift.algorithms.engine.refit import Fitted
from crowdsift.algorithms.engine.router import Router
from crowdsift.algorithms.engine.routing import Assigning
from crowdsift.algorithms.inference.methods import method_named
from crowdsift.algorithms.inference.quality import TrackRecord
from crowdsift.algorithms.prediction.reading import clues_of, read_features, read_predictions


class Labelling(Assigning):
    """Assigns tasks to workers and infers labels as their answers arrive.

    `tasks` is {task: choices}, `domains` {task: {domain: weight}}, `gold` {task: label} and
    `history` {worker: {domain: (correct, total)}} from earlier campaigns. `answers` are
    (task, worker, label) rows already given. Without an `overlap` no task ever closes.
    `random_gold`, `features` and `predictions` are as for `aggregate`; what the last two say
    is learned afresh at each `refit`.
    """

    def __init__(
        self,
        tasks: Mapping[Name, Collection[Name]],
        domains: Domains | None = None,
        policy: str = "benefit",
        seed: int = 0,
        *,
        method: str = "auto",
        gold: Mapping[Name, Name] | None = None,
        random_gold: Collection[Name] | None = None,
        history: Mapping[Name, TrackRecord] | None = None,
        overlap: Overlap | None = None,
        answers: Any = (),
        features: Any = None,
        predictions: Any = None,
    ) -> None:
        table = task_table(tasks, domains, gold, random_gold)
        self._names, self._position = table.names, table.position
        clues = clues_of(
            table,
            read_features(features, tasks.keys()),
            read_predictions(predictions, tasks.keys()),
        )
        chosen = method_named(method), policy_named(policy, table)
        self._question = ChoiceQuestion(table, *chosen, read_rows(answers), history, clues)
        answered = self._question.answered()
        self._router = Router([self._question], answered, overlap or NO_LIMITS, seed)

    def record(self, worker: Name, task: Name, label: Name) -> None:
        """Take an answer into account at once. It replaces the worker's earlier one, if any."""
        position, answers = self._position(task), len(self._question.log)
        if self._question.record(worker, position, label):
            self._router.note_answer(worker, position, is_new=len(self._question.log) > answers)

    def refit(self) -> None:
        """Infer everything afresh from all answers; worth doing about every 100 of them."""
        self._adopt(self._question.snapshot().fit())

    def result(self) -> Result:
        """The labels as they stand, without a refit."""
        tasks, model = self._question.tasks, self._question.model
        clues, answers = self._question.clues, self._router.ledger.answers
        covered = clues.covered if clues else None
        return result_of(tasks, model.truth, answers, model.calibrated_on, covered)

    def _enrolled(self, worker: Name) -> Name:
        self._question.enrol(worker)
        return worker

    def _adopt(self, fitted: Fitted) -> None:
        if self._question.adopt(fitted):
            self._router.requeue_all()
