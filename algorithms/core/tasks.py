"""What is fixed about a campaign's tasks: their choices, domains, gold and priors."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from copy import copy
from dataclasses import replace

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name, softmax
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.core.domain_vectors import Domains, DomainVectors


class TaskTable:
    """Translates callers' names to array positions. Never changes, so threads may share it.

    `random_gold` names the gold tasks that are a fair sample of all tasks; None means all gold.
    `open_ended` gives each task one more, nameless choice: an answer that nobody thought of.
    """

    def __init__(
        self,
        choices: Mapping[Name, Collection[Name]],
        domains: Domains | None = None,
        gold: Mapping[Name, Name] | None = None,
        random_gold: Collection[Name] | None = None,
        *,
        open_ended: bool = False,
    ) -> None:
        gold = {} if gold is None else gold
        require_mapping(choices, "the tasks", "{task: choices}")
        require_mapping(gold, "gold", "{task: label}")
        self.names = [task for task, _ in choices.items()]
        self._positions = {task: i for i, task in enumerate(self.names)}
        self.choices, self._choice_positions = _index_choices(choices)
        self.domains = DomainVectors.of(self.names, domains)

        self._named_count = np.fromiter(map(len, self.choices), np.intp, len(self.names))
        self.choice_count: Ints = self._named_count + open_ended
        self.width = int(self.choice_count.max(initial=1))
        self.has_choice: Flags = np.arange(self.width)[:, None] < self.choice_count
        self.wrong_choices: Ints = np.maximum(self.choice_count - 1, 1)

        self._log_prior: Floats | None = None
        self.gold: Ints = np.full(len(self.names), -1)
        for task, label in gold.items():
            position = self.position(task)
            self.gold[position] = self.choice_position(position, label)
        self.is_gold: Flags = self.gold >= 0
        self.is_random_gold: Flags = np.zeros(len(self.names), bool)
        self.is_random_gold[[self.position(task) for task in fair_sample(gold, random_gold)]] = True

    def __len__(self) -> int:
        return len(self.names)

    def position(self, task: Name) -> int:
        try:
            return self._positions[task]
        except (KeyError, TypeError):
            raise ValueError(f"There is no task {task!r}.") from None

    def choice_position(self, task: int, label: Name) -> int:
        try:
            return self._choice_positions[task][label]
        except (KeyError, TypeError):
            raise ValueError(
                f"{label!r} is not a choice of task {self.names[task]!r}, "
                f"whose choices are {list(self.choices[task])}."
            ) from None

    def impose_gold(self, truth: Floats) -> Floats:
        """Make each gold task certain of its known answer, in place."""
        truth[:, self.is_gold] = np.arange(self.width)[:, None] == self.gold[self.is_gold]
        return truth

    def hiding_gold(self, hidden: Ints) -> "TaskTable":
        """A copy in which these tasks are ordinary ones."""
        blind = copy(self)
        blind.gold = self.gold.copy()
        blind.gold[hidden] = -1
        blind.is_gold = blind.gold >= 0
        blind.is_random_gold = self.is_random_gold & blind.is_gold
        return blind

    def with_gold(self, task: int, choice: int, *, random: bool) -> "TaskTable":
        """A copy in which this task has a known answer."""
        table = copy(self)
        table.gold, table.is_random_gold = self.gold.copy(), self.is_random_gold.copy()
        table.gold[task], table.is_random_gold[task] = choice, random
        table.is_gold = table.gold >= 0
        return table

    def asking(self, width: int, gold: Ints, is_random: Flags) -> "TaskTable":
        """A copy in which every task has the choices 0 to `width` - 1, and this gold or -1."""
        table, choices = copy(self), tuple(range(width))
        table.choices = [choices] * len(self)
        table._choice_positions = [dict(zip(choices, choices, strict=True))] * len(self)
        table._named_count = table.choice_count = np.full(len(self), width)
        table.width, table.has_choice = width, np.ones((width, len(self)), bool)
        table.wrong_choices = np.maximum(table.choice_count - 1, 1)
        table.gold = gold.astype(int)
        table.is_gold, table.is_random_gold = gold >= 0, is_random & (gold >= 0)
        return table

    def with_prior(self, prior: Floats) -> "TaskTable":
        """A copy that expects these (choice, task) chances before any answer.

        They replace the even chances or class shares that a model would otherwise start from.
        """
        if prior.shape != self.has_choice.shape or not (prior[self.has_choice] > 0).all():
            raise ValueError("A prior needs a chance above 0 for every choice of every task.")
        table = copy(self)
        table._log_prior = np.log(prior, where=self.has_choice, out=np.zeros(prior.shape))
        return table

    @property
    def has_prior(self) -> bool:
        return self._log_prior is not None

    def log_prior(self, which: int | slice = slice(None)) -> Floats | float:
        """The logs of these tasks' priors, up to a constant; 0 if there are none."""
        return 0.0 if self._log_prior is None else self._log_prior[:, which]

    def prior(self) -> Floats:
        """The (choice, task) chances before any answer; even ones if there is no prior."""
        return softmax(np.where(self.has_choice, self.log_prior(), -np.inf))

    def is_favourite(self, which: int | slice) -> Flags:
        """The choice that each of these tasks' priors puts ahead of all others, if one is."""
        logs = np.where(self.has_choice[:, which], self.log_prior(which), -np.inf)
        leading = logs == logs.max(axis=0)
        alone: Flags = leading & (leading.sum(axis=0) == 1)
        return alone

    def repeated(self, positions: Ints) -> "TaskTable":
        """A table of these tasks, none gold, named by their new places. A task may recur."""
        table = TaskTable({i: self.choices[task] for i, task in enumerate(positions.tolist())})
        domains = self.domains
        table.domains = replace(
            domains, index=domains.index[:, positions], weight=domains.weight[:, positions]
        )
        table.width, table.has_choice = self.width, self.has_choice[:, positions]
        table.choice_count = self.choice_count[positions]
        table.wrong_choices = self.wrong_choices[positions]
        if self._log_prior is not None:
            table._log_prior = self._log_prior[:, positions]
        return table

    def likeliest(self, truth: Floats) -> tuple[Ints, Floats]:
        """Each task's most probable choice (the first of equals) and its probability."""
        named = np.where(np.arange(self.width)[:, None] < self._named_count, truth, -1.0)
        # Rounded, so that a tie does not hang on the order in which its answers were summed.
        return named.round(9).argmax(axis=0), named.max(axis=0)


def fair_sample(gold: Mapping[Name, Name], random_gold: Collection[Name] | None) -> list[Name]:
    """The gold tasks that `random_gold` names, checked; all of them if it is None."""
    known = dict(gold.items())
    if random_gold is None:
        return list(known)
    if isinstance(random_gold, str) or not isinstance(random_gold, Iterable):
        raise ValueError(f"Give random_gold as a list of gold tasks, not {random_gold!r}.")
    named = list(random_gold)
    for task in named:
        if not isinstance(task, Hashable) or task not in known:
            raise ValueError(f"Task {task!r} is in random_gold but is not gold.")
    return named


def _index_choices(
    choices: Mapping[Name, Collection[Name]],
) -> tuple[list[tuple[Name, ...]], list[dict[Name, int]]]:
    """Number each task's choices.

    Tasks with the same choices share one tuple and one look-up table.
    """
    known: dict[tuple[Name, ...], tuple[tuple[Name, ...], dict[Name, int]]] = {}
    listed, positions = [], []
    for task, offered in choices.items():
        try:
            # A set's order changes from run to run, and order breaks ties.
            unordered = isinstance(offered, set | frozenset)
            key = tuple(sorted(offered, key=repr) if unordered else offered)
            if key not in known:
                known[key] = key, {choice: i for i, choice in enumerate(key)}
            shared, position = known[key]
            valid = 0 < len(key) == len(position) and not isinstance(offered, str)
        except TypeError:
            valid = False
        if not valid:
            raise ValueError(f"Task {task!r} needs a list of distinct choices, not {offered!r}.")
        listed.append(shared)
        positions.append(position)
    return listed, positions
