"""A study's labels in the shape of its responses, so that the same figures can be taken of them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.number import Number
from crowdsift.algorithms.results.responses import ResponseTable


def has_label(question: Question) -> bool:
    """An opinion or a text has none, but a number's is its mean."""
    return question.is_inferred or isinstance(question, Number)


def label_responses(sheet: LabelSheet, table: ResponseTable) -> ResponseTable:
    """One answer for each task that has a label, under the version of the task's latest."""
    questions = [question for question in sheet.codebook.questions if has_label(question)]
    means = {q.id: _task_means(q, table) for q in questions if not q.is_inferred}
    latest = np.zeros(len(table.tasks), int)
    np.maximum.at(latest, table.task, table.version)
    version = dict(zip(table.tasks, latest.tolist(), strict=True))

    def rows() -> Iterator[tuple[Any, ...]]:
        for task in sheet.tasks:
            labels = {}
            for question in questions:
                label = sheet.of(task, question)
                value = label.value
                if value is None and label.applies and question.id in means:
                    value = means[question.id].get(task)
                if value is not None:
                    labels[question.id] = value
            if labels:
                yield task, None, labels, version.get(task)

    return ResponseTable(rows())


def _task_means(question: Question, table: ResponseTable) -> dict[Any, float]:
    given = table.of(question)
    task = table.task[given.answer]
    sums, sizes = np.bincount(task, given.values).tolist(), np.bincount(task).tolist()
    return {table.tasks[at]: sums[at] / size for at, size in enumerate(sizes) if size}
