"""Match what a caller knows of the tasks (gold, domains, choices) to the tasks and labels in use.

Spreadsheets and data frames leave blanks, and turn 0 into "0" or 0.0. A value that is written
like one in use but has another type is read as that one, with a warning.
"""

import re
import sys
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeVar

from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.core.domain_vectors import Domains
from crowdsift.algorithms.core.tasks import TaskTable

Value = TypeVar("Value")

_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?")


def is_blank(value: object) -> bool:
    """Whether a cell is empty: None, NaN, pandas' NA, or text that is only spaces."""
    if isinstance(value, str):
        return not value.strip()
    try:
        return value is None or bool(value != value)
    except TypeError:
        # pandas' NA is neither equal nor unequal to itself.
        return True


def by_task(given: Mapping[Name, Value], tasks: Collection[Name], what: str) -> dict[Name, Value]:
    """`given` with its keys as `tasks` has them. A key that is no task stays as it is."""
    entries = dict(given.items())
    strangers = [key for key in entries if key not in tasks]
    if not strangers:
        return entries
    twin_of = _twins(tasks)
    renamed = {key: twin for key in strangers if (twin := twin_of(key)) is not None}
    _warn_of(renamed, f"task ids in {what}", "the tasks'")
    # Where a task is given both ways, the exact id holds.
    exact = {key: value for key, value in entries.items() if key not in renamed}
    return {twin: entries[key] for key, twin in renamed.items()} | exact


def matched_gold(
    gold: Mapping[Name, Name] | None,
    random_gold: Collection[Name] | None,
    choices: Mapping[Name, Collection[Name]],
) -> tuple[dict[Name, Name], Collection[Name] | None]:
    """`gold` and `random_gold` without blanks, in the ids and labels of {task: choices}.

    Whatever matches nothing is passed on, for the caller to refuse or leave out.
    """
    gold = {} if gold is None else gold
    require_mapping(gold, "gold", "{task: label}")
    require_mapping(choices, "the tasks", "{task: choices}")
    offered, filled, blank = dict(choices.items()), {}, set()
    for task, label in gold.items():
        if not isinstance(label, Hashable):
            raise ValueError(f"The gold of task {task!r} must be one label, not {label!r}.")
        # An empty string is a label like any other where it is a choice.
        if is_blank(label) and not (isinstance(label, str) and label in _of(offered, task)):
            blank.add(task)
        else:
            filled[task] = label

    matched, respelt = by_task(filled, offered, "gold"), {}
    # Many tasks share one list of choices, which may be long.
    twins: dict[int, Callable[[Name], Name | None]] = {}
    for task, label in matched.items():
        if label not in (own := _of(offered, task)):
            if id(own) not in twins:
                twins[id(own)] = _twins(own)
            if (twin := twins[id(own)](label)) is not None:
                matched[task] = respelt[label] = twin
    _warn_of(respelt, "gold labels", "the choices'")

    if isinstance(random_gold, str) or not isinstance(random_gold, Iterable):
        return matched, random_gold
    named = list(random_gold)
    if not all(isinstance(task, Hashable) for task in named):
        return matched, named
    fair = dict.fromkeys(task for task in named if task not in blank)
    return matched, list(by_task(fair, matched, "random_gold"))


def matched_labels(
    given: Mapping[Name, Name], tasks: Collection[Name], labels: Collection[Name], what: str
) -> dict[Name, Name]:
    """`given` without blanks. A label that differs from one in use only in type becomes that."""
    for task, label in given.items():
        if not isinstance(label, Hashable):
            raise ValueError(f"In {what}, task {task!r} must have one label, not {label!r}.")
    filled = {task: label for task, label in given.items() if not is_blank(label)}
    twin_of = _twins(labels)
    strangers = (label for label in dict.fromkeys(filled.values()) if label not in labels)
    respelt = {label: twin for label in strangers if (twin := twin_of(label)) is not None}
    _warn_of(respelt, f"labels in {what}", "the others'")
    return {t: respelt.get(label, label) for t, label in by_task(filled, tasks, what).items()}


class ChoiceFinder:
    """Finds labels among choices, also where only their type differs."""

    def __init__(self) -> None:
        self._found: dict[tuple[int, Name], int | None] = {}
        self._respelt: dict[Name, Name] = {}

    def __call__(self, label: Name, choices: tuple[Name, ...]) -> int | None:
        """The label's position. The `choices` must outlive this finder."""
        # Many tasks share one list of choices, which may be long.
        key = id(choices), label
        if key not in self._found:
            if label not in choices and (twin := _twins(choices)(label)) is not None:
                self._respelt[label] = twin
                label = twin
            self._found[key] = choices.index(label) if label in choices else None
        return self._found[key]

    def warn(self, what: str) -> None:
        _warn_of(self._respelt, what, "the choices'")


def foreign_gold(gold: Mapping[Name, Name], labels: Collection[Name]) -> list[Name]:
    """The tasks whose gold is text where none of the `labels` is, or the reverse; warns of them.

    Gold may be a label that nobody gave, but one of another type is no class of these answers.
    """
    kinds = {isinstance(label, str) for label in labels}
    foreign = [task for task, label in gold.items() if isinstance(label, str) not in kinds]
    if foreign:
        warn(
            f"Gold labels like {_shown(gold[foreign[0]])} are not used, since the answers have "
            f"another type, like {_shown(min(labels, key=repr))}. "
            f"That leaves out {len(foreign)} of {len(gold)}."
        )
    return foreign


def matched_domains(domains: Domains | None, tasks: Collection[Name]) -> Domains | None:
    """`domains` without blanks, in the ids of `tasks`."""
    if domains is None:
        return None
    require_mapping(domains, "domains", "{task: {domain: weight}}")
    filled = {
        task: vector
        for task, vector in domains.items()
        if hasattr(vector, "__len__") or not is_blank(vector)
    }
    matched = by_task(filled, tasks, "domains")
    warn_if_unused(matched, tasks, "domains")
    return matched


def warn_if_unused(given: Collection[Name], tasks: Collection[Name], what: str) -> None:
    """Warn if `given` names tasks, but none of these."""
    if given and len(tasks) and not any(task in tasks for task in given):
        warn(
            f"No task in {what} is among the tasks, so it is not used: it has ids like "
            f"{_shown(next(iter(given)))}, and the tasks like {_shown(next(iter(tasks)))}."
        )


def matched_choices(
    choices: Mapping[Name, Collection[Name]], answered: Collection[Name]
) -> dict[Name, Collection[Name]]:
    """{task: choices} in the ids of the `answered` tasks."""
    matched = by_task(choices, answered, "choices")
    warn_if_unused(matched, answered, "choices")
    return matched


def task_table(
    tasks: Mapping[Name, Collection[Name]],
    domains: Domains | None,
    gold: Mapping[Name, Name] | None,
    random_gold: Collection[Name] | None,
) -> TaskTable:
    """The table of {task: choices}, with the rest matched to it."""
    gold, random_gold = matched_gold(gold, random_gold, tasks)
    return TaskTable(tasks, matched_domains(domains, tasks.keys()), gold, random_gold)


def warn_of_mixed_labels(labels: Collection[Name]) -> None:
    """Warn of labels that differ only in type, such as 0 and "0"; they stay separate classes."""
    twin_of = _twins(labels)
    for label in sorted(labels, key=_shown):  # A set comes in another order in each run.
        if (twin := twin_of(label)) is not None:
            warn(f"The answers have both {_shown(label)} and {_shown(twin)}, as different labels.")
            return


def warn(message: str) -> None:
    """Warn at the line that called the library."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("crowdsift."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def _of(choices: Mapping[Name, Any], task: Name) -> Collection[Name]:
    own = choices.get(task)
    return own if isinstance(own, Collection) and not isinstance(own, str) else ()


def _twins(values: Iterable[Name]) -> Callable[[Name], Name | None]:
    """Finds the one value that is written alike, but is text where the other is not."""
    spelt: dict[tuple[bool, object], list[Name]] = {}
    for value in values:
        spelt.setdefault((isinstance(value, str), _spelling(value)), []).append(value)

    def twin_of(value: Name) -> Name | None:
        found = spelt.get((not isinstance(value, str), _spelling(value)), [])
        return found[0] if len(found) == 1 else None

    return twin_of


def _spelling(value: Name) -> object:
    text = str(value).strip().casefold()
    text = {"true": "1", "false": "0"}.get(text, text)
    return Decimal(text) if _NUMBER.fullmatch(text) else text


def _warn_of(read_as: Mapping[Name, Name], what: str, whose: str) -> None:
    if read_as:
        given, used = next(iter(read_as.items()))
        warn(
            f"The type of the {what} differs from {whose}: {_shown(given)} was read as "
            f"{_shown(used)}, and any others likewise."
        )


def _shown(value: Name) -> str:
    return f"{value!r} ({type(value).__name__})"
