"""Lays models' predictions for a codebook's questions out by part."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Ints, Name
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.part_fits import PartsFit
from crowdsift.algorithms.engine.parts import BLANK, Parts
from crowdsift.algorithms.prediction.clues import Clues
from crowdsift.algorithms.questions.base import Value
from crowdsift.algorithms.questions.codebook import Codebook


class PredictedValue(NamedTuple):
    task: Name
    model: Name
    question: int
    value: Value


def clues_by_part(
    parts: Parts, tasks: TaskTable, predictions: Iterable[PredictedValue], *, every: bool
) -> dict[int, Clues]:
    """The clues of the parts that have predictions, or with `every` of all parts.

    A prediction for an unknown task, or for a question that is not inferred, is passed over.
    """
    by_question: dict[int, dict[Name, Ints]] = defaultdict(dict)  # By model: (part, task).
    for task, model, question, value in predictions:
        if (own := parts.of_question.get(question)) is None:
            continue
        if model not in (said := by_question[question]):
            said[model] = np.full((own.stop - own.start, len(tasks)), BLANK, np.int16)
        with suppress(ValueError):
            said[model][:, tasks.position(task)] = parts.outcomes({question: value})[own]
    clues = dict.fromkeys(range(len(parts)), Clues()) if every else {}
    for question, said in by_question.items():
        by_part = np.stack(list(said.values()), axis=1)
        clues |= dict(enumerate(map(Clues, by_part), parts.of_question[question].start))
    return clues


def modelled(codebook: Codebook, fit: PartsFit) -> Flags:
    """By (task, question), where a prior has a say."""
    parts = fit.snapshot.parts
    column = {question.id: at for at, question in enumerate(codebook.questions)}
    found = np.zeros((len(fit.truth), len(column)), bool)
    for part, guidance in fit.guidance.items():
        found[:, column[parts.questions[parts.question_of_part[part]].id]] |= guidance.covered
    return found
