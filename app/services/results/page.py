"""What the Results page shows: a few questions at a time, and the largest groups."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from crowdsift.algorithms.core.arrays import Floats
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.results.figures import Figure, offered
from crowdsift.algorithms.results.histogram import Bin, histogram
from crowdsift.algorithms.results.responses import Grouping
from crowdsift.app.errors import NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.results.findings import Findings
from crowdsift.app.services.results.study import Study, read_study

QUESTIONS_A_PAGE = 10
# Beside other questions, and for a question on its own.
MOST_GROUPS = 15, 200
MOST_RANKED = 100, 1000
MOST_TEXTS = 5, 100


@dataclass
class Group:
    """The figures of all answers, or of one group of them."""

    name: str
    size: Figure  # The figure that is over the most responses.
    measures: dict[str, Figure] = field(default_factory=dict)
    shares: dict[int, Figure] = field(default_factory=dict)  # By choice id.
    # By number: each item's score and win rate, best first.
    rankings: dict[int, list[tuple[Figure, Figure]]] = field(default_factory=dict)
    ranked: int = 0  # Items and connected groups, with those that are not shown.
    connected: int = 0


@dataclass(frozen=True)
class Section:
    question: Question
    over_labels: bool
    overall: Group | None  # None without responses.
    groups: list[Group]
    bins: list[Bin]
    texts: list[str]
    not_always_offered: list[int]  # Choice ids.
    sides_known: bool
    overlap: tuple[int, int]  # The fewest and the most responses that a task with any has.


@dataclass(frozen=True)
class Page:
    study: Study
    sections: list[Section]
    number: int
    pages: int
    groups: int  # With those that are not shown.
    groups_shown: int


def results_page(
    instance: Instance,
    campaign: Campaign,
    by: str | None,
    labels: bool,
    only: int | None,
    number: int,
) -> Page:
    """The questions on the page with that number, or more of the one whose id is `only`."""
    study = read_study(instance, campaign, by, labels)
    questions = [question for question in study.questions if only in (None, question.id)]
    if only and not questions:
        raise NotFound("The campaign has no such question.")
    alone, pages = len(questions) == 1, max(ceil(len(questions) / QUESTIONS_A_PAGE), 1)
    number = min(number, pages)
    shown = questions[(number - 1) * QUESTIONS_A_PAGE : number * QUESTIONS_A_PAGE]
    found = [Findings.of(study, question) for question in shown]
    groupings, groups = {}, 0
    if split := study.splits.chosen:
        for table in {one.table for one in found}:
            grouping = split.grouping(table)
            groupings[table] = grouping.largest(MOST_GROUPS[alone])
            groups = max(groups, len(grouping.largest(len(grouping.names)).names))
    sections = [_section(one, groupings.get(one.table), alone) for one in found]
    return Page(study, sections, number, pages, groups, min(groups, MOST_GROUPS[alone]))


def _section(found: Findings, grouping: Grouping | None, alone: bool) -> Section:
    given, table, question = found.given, found.table, found.given.question
    overall = _groups(found, table.whole(), MOST_RANKED[alone])
    groups = _groups(found, grouping, MOST_RANKED[alone] // 10) if grouping else []
    numbers: Floats | None = None if question.has_choices else given.numbers()
    is_text = not question.has_choices and numbers is None
    partly = offered(given, given.ticks(), table.versions_of(given)) if question.has_choices else {}
    sizes = np.unique(table.task[given.answer], return_counts=True)[1].tolist()
    return Section(
        question,
        found.over_labels,
        overall[0] if overall else None,
        groups,
        [] if numbers is None else histogram(numbers),
        given.values[: -MOST_TEXTS[alone] - 1 : -1] if is_text else [],
        [question.choices[at].id for at, could in partly.items() if could.any()],
        bool(np.any(table.swapped[given.answer] >= 0)),
        (min(sizes, default=0), max(sizes, default=0)),
    )


def _groups(found: Findings, grouping: Grouping, most_ranked: int) -> list[Group]:
    by_group: dict[int, list[Figure]] = defaultdict(list)
    for figure in found.figures(grouping):
        by_group[figure.group].append(figure)
    groups = []
    for at, figures in by_group.items():
        group = Group(grouping.names[at], max(figures, key=lambda figure: figure.total))
        for figure in figures:
            if figure.choice is not None:
                group.shares[figure.choice] = figure
            elif figure.item is None:
                group.measures[figure.measure] = figure
        ranked = [figure for figure in figures if figure.item is not None]
        items = list(zip(ranked[::2], ranked[1::2], strict=True))
        for score, rate in items[:most_ranked]:
            group.rankings.setdefault(score.ranking or 0, []).append((score, rate))
        group.ranked, group.connected = len(items), len({figure.ranking for figure in ranked})
        groups.append(group)
    return groups
