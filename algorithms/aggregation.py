"""Infer labels from a finished set of answers."""

from collections.abc import Collection, Mapping
from typing import Any

from crowdsift.algorithms.answers import AnswerLog, Row, read_rows
from crowdsift.algorithms.arrays import Name
from crowdsift.algorithms.checks import require_mapping
from crowdsift.algorithms.domain_vectors import Domains
from crowdsift.algorithms.result import Result, result_of
from crowdsift.algorithms.tasks import TaskTable, fair_sample
from crowdsift.algorithms.truth.calibration import calibrate
from crowdsift.algorithms.truth.docs import Votes
from crowdsift.algorithms.truth.methods import METHODS, estimate, method_named
from crowdsift.algorithms.truth.quality import Tally

__all__ = ["METHODS", "Result", "aggregate"]

# More distinct labels than this are not one list that every task offered.
MOST_SHARED_CHOICES = 200


def aggregate(
    answers: Any,
    method: str = "auto",
    gold: Mapping[Name, Name] | None = None,
    domains: Domains | None = None,
    choices: Collection[Name] | Mapping[Name, Collection[Name]] | None = None,
    *,
    random_gold: Collection[Name] | None = None,
) -> Result:
    """Infer each answered task's label and how probable it is.

    `answers` holds (task, worker, label) rows, or is a data frame with those columns; of a
    worker's repeated answers to a task the last counts. `gold` is {task: label} and `domains`
    is {task: {domain: weight}}. `choices` is one list for all tasks or {task: list}; a task
    without one offers every label that occurs. `random_gold` names the gold tasks that are a fair
    sample of all tasks (by default all gold); only those calibrate the confidence.
    """
    chosen_method = method_named(method)
    latest_labels = {(task, worker): label for task, worker, label in read_rows(answers)}
    rows = [(task, worker, label) for (task, worker), label in latest_labels.items()]
    tasks = _task_table(rows, {} if gold is None else gold, random_gold, domains, choices)
    log = AnswerLog(tasks, rows)
    latest, workers = log.freeze(), len(log.workers)
    no_history = Tally.empty(workers, len(tasks.domains.names))
    votes, counts = Votes(tasks, latest, workers), latest.per_task(tasks)
    truth = estimate(votes, no_history, chosen_method).truth
    calibration = calibrate(votes, no_history, chosen_method)
    if calibration is None:
        return result_of(tasks, truth, counts)
    return result_of(tasks, calibration.apply(truth, counts), counts, calibration.gold_tasks)


def _task_table(
    rows: list[Row],
    gold: Mapping[Name, Name],
    random_gold: Collection[Name] | None,
    domains: Domains | None,
    choices: Collection[Name] | Mapping[Name, Collection[Name]] | None,
) -> TaskTable:
    require_mapping(gold, "gold", "{task: label}")
    given: dict[Name, set[Name]] = {}
    for task, _, label in rows:
        given.setdefault(task, set()).add(label)
    fair = [task for task in fair_sample(gold, random_gold) if task in given]
    gold = {task: label for task, label in gold.items() if task in given}
    if choices is not None and not isinstance(choices, Mapping):
        return TaskTable(dict.fromkeys(given, choices), domains, gold, fair)

    listed = {} if choices is None else choices
    for task, label in gold.items():
        given[task].add(label)
    unlisted = set().union(*(labels for task, labels in given.items() if task not in listed))
    open_ended = len(unlisted) > MOST_SHARED_CHOICES
    shared = tuple(sorted(unlisted, key=repr))
    offered = {task: listed.get(task, own if open_ended else shared) for task, own in given.items()}
    return TaskTable(offered, domains, gold, fair, open_ended=open_ended)
