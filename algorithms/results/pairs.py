"""What comparisons of two things show: win rates, a ranking, and any bias toward one side."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, Ints, Name
from crowdsift.algorithms.inference.bradley_terry import connected_groups, fit_scores
from crowdsift.algorithms.questions.pair import TIE, A, B
from crowdsift.algorithms.results.figures import Figure, Sample
from crowdsift.algorithms.results.intervals import FEWEST_TASKS
from crowdsift.algorithms.results.responses import Given, Grouping, ResponseTable

WINS_OF_A = {A: 1.0, B: 0.0, TIE: 0.5}
SCORE_DIGITS = 4  # The fit is good to about this many, so items that equal in them share a rank.


def pair_figures(
    given: Given, table: ResponseTable, grouping: Grouping, names: Mapping[Name, tuple[str, str]]
) -> list[Figure]:
    """Within each group: how often column `a` wins, how often the first side does, and a ranking.

    `names` has the names of `a` and `b` by task; a task without two different ones is not ranked.
    """
    sample = Sample.of(given, table, grouping)
    if not len(sample.response):
        return []
    outcomes = {choice.id: WINS_OF_A[choice.name] for choice in given.question.choices}
    wins = np.array([outcomes[value] for value in given.values])[sample.response]
    swapped = table.swapped[given.answer[sample.response]]
    items: dict[str, int] = {}
    pairs = (names.get(task, ("", "")) for task in table.tasks)
    named = np.array([[items.setdefault(name, len(items)) for name in pair] for pair in pairs])
    sides = named[sample.task]
    ranked = (sides[:, 0] != sides[:, 1]) & (sides != items.get("", -1)).all(axis=1)
    return [
        *(_with_wins(figure) for _, figure in sample.figures("a_win_rate", wins[:, None])),
        *_first_side(sample, wins, swapped),
        *_rankings(sample.only(ranked), wins[ranked], sides[ranked], list(items)),
    ]


def _first_side(sample: Sample, wins: Floats, swapped: Ints) -> Iterator[Figure]:
    """The win rate of whatever stood first, where both orders were shown on enough tasks.

    The two orders weigh the same, so that a better column `a` cannot pass for a bias.
    """
    orders = [sample.only(swapped == order) for order in (0, 1)]
    enough = np.all([order.distinct(order.task) >= FEWEST_TASKS for order in orders], axis=0)
    kept = (swapped >= 0) & enough[sample.group]
    if not kept.any():
        return
    sample, wins, swapped = sample.only(kept), wins[kept], swapped[kept]
    shown = np.array([np.bincount(order.group, minlength=sample.groups) for order in orders])
    weight = shown.mean(axis=0)[sample.group] / shown[swapped, sample.group]
    first = 0.5 + (np.where(swapped, 1 - wins, wins) - 0.5) * weight
    for _, figure in sample.figures("first_side_win_rate", first[:, None]):
        yield figure


def _rankings(sample: Sample, wins: Floats, sides: Ints, names: list[str]) -> Iterator[Figure]:
    """Each item's score and win rate, ranking after ranking from the largest, and best first."""
    if not len(wins):
        return
    # An item is fitted apart in each group that it is in.
    keys, entry = np.unique(sample.group[:, None] * len(names) + sides, return_inverse=True)
    (a, b), (group, item) = entry.reshape(-1, 2).T, np.divmod(keys, len(names))
    scores = fit_scores(a, b, wins, len(keys)).round(SCORE_DIGITS) + 0.0
    linked = connected_groups(a, b, len(keys))
    both = (np.tile(array, 2) for array in (sample.response, sample.task, sample.worker))
    by_item = Sample(next(both), np.r_[a, b], next(both), next(both), len(keys))
    rates = [rate for _, rate in by_item.figures("win_rate", np.r_[wins, 1 - wins][:, None])]
    order = np.lexsort((-scores, linked, -np.bincount(linked)[linked], group)).tolist()
    for at, within in groupby(order, group.tolist().__getitem__):
        for ranking, (_, entries) in enumerate(groupby(within, linked.__getitem__), 1):
            ranks: dict[float, int] = {}
            for place, one in enumerate(entries, 1):
                score = float(scores[one])
                rank = ranks.setdefault(score, place)
                rate = rates[one]._replace(
                    group=at, item=names[item[one]], ranking=ranking, rank=rank
                )
                yield rate._replace(measure="score", value=score, low=None, high=None)
                yield _with_wins(rate)


def _with_wins(rate: Figure) -> Figure:
    return rate._replace(part=round(2 * (rate.value or 0) * rate.total) / 2)
