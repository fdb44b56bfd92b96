"""Check a caller's features and predictions, and match them to the tasks and labels in use."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from crowdsift.algorithms.core import known
from crowdsift.algorithms.core.arrays import Floats, Ints, Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.prediction.clues import Clues

COLUMNS = ("task", "model", "label")
MOST_DIMENSIONS = 4096

Predictions = dict[Name, dict[Name, Name]]  # {task: {model: label}}


def read_predictions(predictions: Any, tasks: Collection[Name]) -> Predictions:
    """(task, model, label) rows or a data frame, in the ids of `tasks`.

    A blank label is no prediction, and of a model's repeated ones the last counts.
    """
    if predictions is None:
        return {}
    if hasattr(predictions, "columns"):
        if missing := [column for column in COLUMNS if column not in predictions.columns]:
            raise ValueError(f"The table of predictions has no column {' or '.join(missing)}.")
        predictions = zip(*(predictions[column] for column in COLUMNS), strict=True)
    if not isinstance(predictions, Iterable) or isinstance(predictions, str | dict):
        raise ValueError("Give the predictions as (task, model, label) rows or a data frame.")
    found: Predictions = {}
    for number, row in enumerate(predictions, start=1):
        try:
            task, model, label = row
            hash((task, model, label))
            complete = not (known.is_blank(task) or known.is_blank(model))
        except (TypeError, ValueError):
            complete = False
        if not complete or isinstance(row, str | dict):
            raise ValueError(
                f"Prediction {number} must be a task, a model and a label, not {row!r}."
            )
        if not known.is_blank(label):
            found.setdefault(task, {})[model] = label
    return _matched(found, tasks, "predictions")


def read_features(features: Any, tasks: Collection[Name]) -> dict[Name, Any]:
    """{task: vector} or a data frame with a row for each task, in the ids of `tasks`."""
    if features is None:
        return {}
    if hasattr(features, "columns"):
        frame = features.set_index("task") if "task" in features.columns else features
        features = dict(zip(frame.index, frame.to_numpy(), strict=True))
    require_mapping(features, "features", "{task: vector}")
    return _matched(dict(features.items()), tasks, "features")


def clues_of(tasks: TaskTable, features: dict[Name, Any], predictions: Predictions) -> Clues | None:
    """What has been read, by position; None if it says nothing of these tasks."""
    predicted, vectors = _predicted(tasks, predictions), _vectors(tasks, features)
    return None if predicted is None and vectors is None else Clues(predicted, vectors)


def _matched(given: dict[Name, Any], tasks: Collection[Name], what: str) -> dict[Name, Any]:
    matched = known.by_task(given, tasks, what)
    if matched and len(tasks) and not any(task in tasks for task in matched):
        known.warn(
            f"No task in the {what} is among the others, so nothing can be learned from them: "
            f"they have ids like {next(iter(matched))!r}, and the others like "
            f"{next(iter(tasks))!r}."
        )
    return matched


def _predicted(tasks: TaskTable, predictions: Predictions) -> Ints | None:
    rows: dict[Name, Ints] = {}
    strangers: list[Name] = []
    find = known.ChoiceFinder()
    for at, task in enumerate(tasks.names):
        for model, label in predictions.get(task, {}).items():
            if (choice := find(label, tasks.choices[at])) is None:
                strangers.append(label)
                continue
            if model not in rows:
                rows[model] = np.full(len(tasks), -1, np.int32)
            rows[model][at] = choice
    find.warn("predicted labels")
    if strangers:
        known.warn(
            f"Predicted labels like {strangers[0]!r} are not among their task's choices, and are "
            f"not used. That leaves out {len(strangers)}."
        )
    return np.array([rows[model] for model in sorted(rows, key=repr)]) if rows else None


def _vectors(tasks: TaskTable, features: dict[Name, Any]) -> Floats | None:
    vectors = None
    for at, task in enumerate(tasks.names):
        if (given := features.get(task)) is None:
            continue
        try:
            with np.errstate(over="ignore"):
                vector = np.asarray(given, np.float32)
        except (TypeError, ValueError):
            vector = np.empty(0, np.float32)
        if vector.ndim != 1 or not len(vector) or not np.isfinite(vector).all():
            raise ValueError(
                f"The features of task {task!r} must be a list of finite numbers. "
                "crowdsift.embed makes one from a text."
            )
        if len(vector) > MOST_DIMENSIONS:
            raise ValueError(
                f"Task {task!r} has {len(vector):,} features; at most {MOST_DIMENSIONS:,} can be "
                "learned from."
            )
        if vectors is None:
            vectors = np.zeros((len(tasks), len(vector)), np.float32)
        if len(vector) != vectors.shape[1]:
            raise ValueError(
                f"Task {task!r} has {len(vector)} features, and others have {vectors.shape[1]}."
            )
        vectors[at] = vector
    return vectors
