"""Inferred labels under the caller's own names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name
from crowdsift.algorithms.core.tasks import TaskTable

Probabilities = dict[Name, dict[Name, float]]


@dataclass(frozen=True)
class Result:
    """The inferred labels, and how sure each is.

    Dicts by task, covering every task that has an answer, is gold, or has features or a prediction.
    """

    labels: dict[Name, Name]
    confidence: dict[Name, float]
    answers: dict[Name, int]
    # How many gold tasks the confidence was checked against; with 0 it is the model's own estimate.
    calibrated_on: int = 0

    @cached_property
    def probabilities(self) -> Probabilities:
        """{task: {choice: probability}}. A result made by hand knows only its labels' own."""
        if lazy := vars(self).get("_probabilities", None):
            found: Probabilities = lazy()
            return found
        return {task: {label: self.confidence[task]} for task, label in self.labels.items()}


def result_of(
    tasks: TaskTable,
    truth: Floats,
    answer_counts: Ints,
    calibrated_on: int = 0,
    also: Flags | None = None,
) -> Result:
    """Labels for the tasks that have an answer or are gold, and `also` for these."""
    known = (answer_counts > 0) | tasks.is_gold
    labelled = np.flatnonzero(known if also is None else known | also).tolist()
    choice, confidence = (column.tolist() for column in tasks.likeliest(truth))
    counts = answer_counts.tolist()
    result = Result(
        labels={tasks.names[i]: tasks.choices[i][choice[i]] for i in labelled},
        confidence={tasks.names[i]: min(confidence[i], 1.0) for i in labelled},
        answers={tasks.names[i]: counts[i] for i in labelled},
        calibrated_on=calibrated_on,
    )
    # A dict for every task is large, so it waits until asked for. It is no field, so that
    # `asdict`, `repr` and equality cover the four above and nothing else.
    names, choices = list(result.labels), [tasks.choices[i] for i in labelled]
    vars(result)["_probabilities"] = partial(_by_name, names, choices, truth[:, labelled])
    return result


def _by_name(names: list[Name], choices: Sequence[Sequence[Name]], truth: Floats) -> Probabilities:
    rows = zip(names, choices, np.minimum(truth, 1.0).T, strict=True)
    return {task: dict(zip(own, row[: len(own)].tolist(), strict=True)) for task, own, row in rows}
