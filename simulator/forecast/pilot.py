"""Fit a crowd to a pilot: a small set of real answers, with gold or without."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeAlias

import numpy as np
import scipy

from crowdsift.algorithms.core.answers import read_rows
from crowdsift.algorithms.core.arrays import Floats, Ints, Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.core.domain_vectors import Domains
from crowdsift.algorithms.inference.aggregation import MOST_SHARED_CHOICES
from crowdsift.simulator.crowds.crowd import MOST_DOMAINS, Crowd
from crowdsift.simulator.forecast.pilot_model import Ballot, fit_tasks, fit_workers

FEWEST_TASKS = 10
MOST_TASKS, MOST_ANSWERS_PER_TASK = 1000, 12  # of a larger pilot, a sample is fitted
MOST_WORKLOAD_SPREAD = 1.5
# In log-odds of accuracy; set on the main sets of benchmarks/forecast_accuracy.py.
MODEL_ERROR = 0.07  # no real crowd follows the model exactly
NO_GOLD_OPTIMISM, NO_GOLD_ERROR = 0.15, 0.25  # mistakes that everyone shares look like agreement
GOLD_TO_HALVE_DOUBT = 15

Labels: TypeAlias = dict[Name, dict[Name, Name]]  # {task: {worker: label}}


@dataclass(frozen=True)
class Pilot:
    crowd: Crowd
    choices: int
    workers: int
    tasks: int
    gold_tasks: int
    note: str  # what the fit rests on, in plain words


def fit_pilot(
    answers: Any,
    gold: Mapping[Name, Name] | None,
    *,
    choices: int | None = None,
    domains: Domains | None = None,
) -> Pilot:
    """The crowd that best explains the answers, and how sure that is.

    `answers`, `gold` and `domains` are as for `aggregate`; gold is taken as a fair sample of the
    tasks. `choices` is the number a task offers, by default that of the labels which occur.
    A pilot says nothing of learning, dropouts or pace: those keep their defaults.
    """
    labels: Labels = {}
    for task, worker, label in read_rows(answers):
        labels.setdefault(task, {})[worker] = label
    gold = _usable_gold(labels, {} if gold is None else gold)
    sample = _sample(labels, gold)
    choices = _choice_count(labels, gold, choices)

    ballots = Counter(_ballot(given, task, gold) for task, given in sample.items())
    crowd = fit_tasks(ballots, choices, Crowd())
    support = _support(sample, gold, choices, crowd.accuracy)
    by_worker = _numbered([worker for given in sample.values() for worker in given])
    crowd = fit_tasks(ballots, choices, fit_workers(by_worker, support, choices, crowd))
    if domains is not None:
        crowd = _with_domains(crowd, sample, domains, support, choices)

    workloads = Counter(worker for given in labels.values() for worker in given)
    doubt = doubt_without_gold(len(labels), len(gold))
    crowd = replace(
        crowd,
        accuracy=float(
            scipy.special.expit(scipy.special.logit(crowd.accuracy) - doubt * NO_GOLD_OPTIMISM)
        ),
        accuracy_error=math.hypot(crowd.accuracy_error, MODEL_ERROR, doubt * NO_GOLD_ERROR),
        workload_spread=min(float(np.log(list(workloads.values())).std()), MOST_WORKLOAD_SPREAD),
    )
    note = basis_note(workloads.total(), len(workloads), len(labels), len(gold))
    return Pilot(crowd, choices, len(workloads), len(labels), len(gold), note)


def doubt_without_gold(tasks: int, gold_tasks: int) -> float:
    """How far a fit rests on agreement alone: 1 with no gold, and 0 with gold for every task."""
    return GOLD_TO_HALVE_DOUBT / (GOLD_TO_HALVE_DOUBT + gold_tasks) * (1 - gold_tasks / tasks)


def _usable_gold(labels: Labels, gold: Mapping[Name, Name]) -> dict[Name, Name]:
    require_mapping(gold, "gold", "{task: label}")
    answered = {task: label for task, label in gold.items() if task in labels}
    if labels and gold and not answered:
        raise ValueError("No gold task has an answer in the pilot. Do their task ids match?")
    given = {label for by_worker in labels.values() for label in by_worker.values()}
    if answered and given.isdisjoint(answered.values()):
        raise ValueError("No gold label occurs among the pilot's answers. Are they written alike?")
    return answered


def usable_tasks(labels: Labels, gold: Mapping[Name, Name]) -> list[Name]:
    """The tasks that say something about accuracy. Raises ValueError if they are too few."""
    tasks = [task for task, given in labels.items() if task in gold or len(given) > 1]
    if len(tasks) < FEWEST_TASKS:
        raise ValueError(
            f"A pilot needs at least {FEWEST_TASKS} tasks that have gold or two or more answers; "
            f"this one has {len(tasks)}."
        )
    return tasks


def _sample(labels: Labels, gold: Mapping[Name, Name]) -> Labels:
    """The usable tasks, gold first, cut down to a size that is quick to fit."""
    tasks, random = usable_tasks(labels, gold), Random(0)
    random.shuffle(tasks)
    tasks.sort(key=lambda task: task not in gold)
    sample = {}
    for task in tasks[:MOST_TASKS]:
        given = list(labels[task].items())
        sample[task] = dict(random.sample(given, min(len(given), MOST_ANSWERS_PER_TASK)))
    return sample


def _choice_count(labels: Labels, gold: Mapping[Name, Name], stated: int | None) -> int:
    if stated is None:
        seen = {label for given in labels.values() for label in given.values()}
        return min(max(len(seen.union(gold.values())), 2), MOST_SHARED_CHOICES)
    fewest = max(2, *(len(set(given.values())) for given in labels.values()))
    if not isinstance(stated, int) or stated < fewest:
        raise ValueError(f"This pilot's tasks have at least {fewest} choices, not {stated!r}.")
    return min(stated, MOST_SHARED_CHOICES)


def _ballot(given: Mapping[Name, Name], task: Name, gold: Mapping[Name, Name]) -> Ballot:
    votes = Counter(given.values())
    return Ballot(tuple(sorted(votes.values())), votes[gold[task]] if task in gold else None)


def _support(sample: Labels, gold: Mapping[Name, Name], choices: int, accuracy: float) -> Floats:
    """How probably each answer is right, by the gold or else by the task's other answers."""
    odds = max(accuracy * (choices - 1) / (1 - accuracy), 1.0)
    support = []
    for task, given in sample.items():
        weight = {label: odds**votes for label, votes in Counter(given.values()).items()}
        for label in given.values():
            own = weight[label] / odds
            rivals = sum(w for other, w in weight.items() if other != label) + choices - len(weight)
            support.append(float(label == gold[task]) if task in gold else own / (own + rivals))
    return np.array(support)


def _with_domains(
    crowd: Crowd, sample: Labels, domains: Domains, support: Floats, choices: int
) -> Crowd:
    """The crowd with its specialisation fitted.

    Specialisation is the further spread seen when each worker is split by domain.
    """
    require_mapping(domains, "domains", "{task: {domain: weight}}")
    main = {}
    for task in sample:
        weights = domains.get(task, {})
        require_mapping(weights, "A task's domains", "{domain: weight}")
        main[task] = max(weights, key=weights.__getitem__, default=None)
    count = min(len(set(main.values())), MOST_DOMAINS)
    if count == 1:
        return crowd
    cells = _numbered([(worker, main[task]) for task, given in sample.items() for worker in given])
    split = fit_workers(cells, support, choices, crowd)
    variance = max(split.spread**2 - crowd.spread**2, 0) * count / (count - 1)
    general = math.sqrt(max(crowd.spread**2 - variance / count, 0))
    return replace(crowd, domains=count, specialisation=math.sqrt(variance), spread=general)


def _numbered(names: list[Name]) -> Ints:
    numbers: dict[Name, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def basis_note(answers: int, workers: int, tasks: int, gold_tasks: int) -> str:
    people = "1 annotator" if workers == 1 else f"{workers:,} annotators"
    basis = f"Based on {answers:,} answers by {people} to {tasks:,} tasks"
    if not gold_tasks:
        return (
            f"{basis}, none with a known answer. Accuracy is judged from agreement, which hides "
            "shared mistakes, so the forecast is about twice as uncertain as with known answers."
        )
    if gold_tasks < min(tasks, 2 * GOLD_TO_HALVE_DOUBT):
        return (
            f"{basis}, only {gold_tasks} with a known answer. The rest are judged from agreement, "
            "which hides shared mistakes; more known answers would narrow the forecast."
        )
    return f"{basis}, {'all' if gold_tasks == tasks else f'{gold_tasks:,}'} with a known answer."
