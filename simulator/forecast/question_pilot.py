"""Fit a crowd to the responses that a pilot has to one question of a codebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.simulator.forecast.model_pilot import ModelPilot, Predictions, fit_model
from crowdsift.simulator.forecast.pilot import (
    MOST_TASKS,
    Pilot,
    basis_note,
    fit_pilot,
    usable_tasks,
)


def fit_question(
    question: Question, responses: Sequence[tuple[Name, Name, Value]], gold: Mapping[Name, Value]
) -> Pilot:
    """The crowd that best explains these (task, worker, response); see `fit_pilot`.

    Each choice of a multi-select is fitted as a task of its own, answered yes or no.
    """
    by_task: dict[Name, dict[Name, Value]] = {}
    for task, worker, value in responses:
        by_task.setdefault(task, {})[worker] = value
    gold = {task: value for task, value in gold.items() if task in by_task}
    if not isinstance(question, Multi):
        # Choices that were since retired count too, if the pilot has them.
        used = {value for _, _, value in responses}
        return fit_pilot(responses, gold, choices=max(len(question.offered), len(used), 2))

    tasks = usable_tasks(by_task, gold)
    Random(0).shuffle(tasks)
    tasks.sort(key=lambda task: task not in gold)
    decisions = [(task, choice.id) for task in tasks[:MOST_TASKS] for choice in question.offered]
    ticks = [
        (number, worker, int(choice in value))
        for number, (task, choice) in enumerate(decisions)
        for worker, value in by_task[task].items()
    ]
    known: dict[Name, Name] = {
        number: int(choice in gold[task])
        for number, (task, choice) in enumerate(decisions)
        if task in gold
    }
    workers = len({worker for _, worker, _ in responses})
    unticked = 1 - sum(ticked for _, _, ticked in ticks) / len(ticks)
    return replace(
        fit_pilot(ticks, known, choices=2),
        workers=workers,
        tasks=len(by_task),
        gold_tasks=len(gold),
        note=basis_note(len(responses), workers, len(by_task), len(gold))
        + f" Of their yeses and noes, {unticked:.0%} are noes: judge the accuracy against that.",
    )


def fit_question_model(
    question: Question,
    responses: Sequence[tuple[Name, Name, Value]],
    gold: Mapping[Name, Value],
    predictions: Predictions,
    pilot: Pilot,
) -> ModelPilot:
    """Fits a model to its predictions for the question that gave `pilot`; see `fit_model`."""
    if not isinstance(question, Multi):
        return fit_model(responses, gold, predictions, pilot.crowd, pilot.choices)
    offered = [choice.id for choice in question.offered]

    def ticks(values: Mapping[Name, Value]) -> dict[tuple[Name, int], bool]:
        return {(task, c): c in value for task, value in values.items() for c in offered}

    answers = (((task, c), who, c in value) for task, who, value in responses for c in offered)
    judged = {task for task, _, _ in responses}.union(gold)
    predicted = {
        name: ticks({task: value for task, value in given.items() if task in judged})
        for name, given in predictions.items()
    }
    return fit_model(answers, ticks(gold), predicted, pilot.crowd, 2, parts=len(offered))
