"""Infer labels from a finished set of answers."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from crowdsift.algorithms.core import known
from crowdsift.algorithms.core.answers import AnswerLog, Row, read_rows
from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.core.domain_vectors import Domains
from crowdsift.algorithms.core.result import Result, result_of
from crowdsift.algorithms.core.tasks import TaskTable, fair_sample
from crowdsift.algorithms.inference.calibration import calibrate
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.learned_prior import informed
from crowdsift.algorithms.inference.methods import METHODS, estimate, method_named
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.prediction.reading import (
    Predictions,
    clues_of,
    read_features,
    read_predictions,
)

__all__ = ["METHODS", "Result", "aggregate"]

# More distinct labels than this are not one list that every task offered.
MOST_SHARED_CHOICES = 200
# A model's label that none of this many answers gave is taken for stray text, not for a choice.
ENOUGH_TO_SHOW_CHOICES = 100


def aggregate(
    answers: Any,
    method: str = "auto",
    gold: Mapping[Name, Name] | None = None,
    domains: Domains | None = None,
    choices: Collection[Name] | Mapping[Name, Collection[Name]] | None = None,
    *,
    random_gold: Collection[Name] | None = None,
    features: Any = None,
    predictions: Any = None,
) -> Result:
    """Infer each task's label and how probable it is.

    `answers` holds (task, worker, label) rows, or is a data frame with those columns; of a
    worker's repeated answers to a task the last counts. `gold` is {task: label} and `domains`
    is {task: {domain: weight}}. `choices` is one list for all tasks or {task: list}; a task
    without one offers every label that occurs. `random_gold` names the gold tasks that are a fair
    sample of all tasks (by default all gold); only those calibrate the confidence.

    `features` is {task: vector}, as from `embed`, and `predictions` holds models' (task, model,
    label) rows; either may be a data frame. They become each task's prior, which counts for as
    much as the answers and gold show it to deserve. A task that has them needs no answer.

    Blank gold is no gold. An id or gold label of another type than in the answers, such as "0"
    for 0, is read as theirs, with a warning.
    """
    chosen_method = method_named(method)
    latest_labels = {(task, worker): label for task, worker, label in read_rows(answers)}
    rows = [(task, worker, label) for (task, worker), label in latest_labels.items()]
    answered = dict.fromkeys(task for task, _, _ in rows)
    vectors = read_features(features, answered)
    predicted = read_predictions(predictions, answered | vectors)
    tasks = _task_table(rows, gold, random_gold, domains, choices, vectors, predicted)
    clues = clues_of(tasks, vectors, predicted)
    log = AnswerLog(tasks, rows)
    latest, workers = log.freeze(), len(log.workers)
    no_history = Tally.empty(workers, len(tasks.domains.names))
    votes, counts = Votes(tasks, latest, workers), latest.per_task(tasks)
    votes, _ = informed(votes, no_history, chosen_method, clues)
    also = np.array([task in vectors for task in tasks.names], bool)
    also |= clues.covered if clues else False
    truth = estimate(votes, no_history, chosen_method).truth
    calibration = calibrate(votes, no_history, chosen_method)
    if calibration is None:
        return result_of(tasks, truth, counts, also=also)
    stated = tasks.impose_gold(calibration.state(truth, votes.counts))
    return result_of(tasks, stated, counts, calibration.gold_tasks, also)


def _task_table(
    rows: list[Row],
    gold: Mapping[Name, Name] | None,
    random_gold: Collection[Name] | None,
    domains: Domains | None,
    choices: Collection[Name] | Mapping[Name, Collection[Name]] | None,
    featured: Collection[Name],
    predicted: Predictions,
) -> TaskTable:
    given: dict[Name, set[Name]] = {}
    for task, _, label in rows:
        given.setdefault(task, set()).add(label)
    for task in (*featured, *predicted):
        given.setdefault(task, set())
    listed: Mapping[Name, Collection[Name]] = {}
    if isinstance(choices, Mapping):
        listed = known.matched_choices(choices, given)
    elif choices is not None:
        listed = dict.fromkeys(given, choices)
    unlisted = set().union(*(labels for task, labels in given.items() if task not in listed))
    known.warn_of_mixed_labels(unlisted)
    if len(rows) < ENOUGH_TO_SHOW_CHOICES or len(unlisted) < 2:
        unlisted |= _further_choices(unlisted, [predicted[t] for t in predicted if t not in listed])

    in_use = {task: listed.get(task, unlisted) for task in given}
    gold, random_gold = known.matched_gold(gold, random_gold, in_use)
    known.warn_if_unused(gold, given, "gold")
    fair = [task for task in fair_sample(gold, random_gold) if task in given]
    gold = {task: label for task, label in gold.items() if task in given}
    free = {task: label for task, label in gold.items() if task not in listed}
    for task in known.foreign_gold(free, unlisted) if unlisted else ():
        del gold[task], free[task]
    for task, label in free.items():
        given[task].add(label)
        unlisted.add(label)

    open_ended = len(unlisted) > MOST_SHARED_CHOICES
    shared = tuple(sorted(unlisted, key=repr))
    if open_ended:
        for task, by_model in predicted.items():
            given[task].update(by_model.values())
    offered = {task: listed.get(task, own if open_ended else shared) for task, own in given.items()}
    if unknown := [task for task, own in offered.items() if task not in listed and not own]:
        if not unlisted:
            raise ValueError("Features alone name no labels: give answers, gold or choices too.")
        for task in unknown:
            del offered[task]
    fair = [task for task in fair if task in gold]
    domains = known.matched_domains(domains, given)
    return TaskTable(offered, domains, gold, fair, open_ended=open_ended)


def _further_choices(answered: set[Name], predicted: list[dict[Name, Name]]) -> set[Name]:
    """The labels that only models gave."""
    labels = {label for by_model in predicted for label in by_model.values()}
    find, choices = known.ChoiceFinder(), tuple(answered)
    return {label for label in labels if find(label, choices) is None}
