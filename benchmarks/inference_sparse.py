"""The lead of `auto` over the vote where most tasks have one answer, and where they have all."""

from dataclasses import replace

import numpy as np
from public_data import data_folder
from tables import print_header, print_row

from crowdsift import aggregate
from crowdsift.algorithms.core.answers import Row
from crowdsift.simulator.crowds.answer_sets import AnswerSet
from crowdsift.simulator.experiments.inference import read_sets

DOUBLED = (0.1, 0.3, 1.0)
SEEDS = 3
# These chose the vote's weight and the limits for low overlap. docs/benchmarks.md says more.
CHOSE_CONSTANTS = (
    "bird", "dog", "media-bias", "medical-treat", "polarity", "trec", "web", "ZC_all",
)  # fmt: skip


def all_sets() -> dict[str, AnswerSet]:
    """Every real set, by name. rte is in both folders, and counts once."""
    return read_sets(data_folder("text")) | read_sets(data_folder("truth"))


def sparse(crowd: AnswerSet, doubled: float, seed: int) -> AnswerSet:
    """Thins a crowd to a low overlap.

    One random answer to each task, and a second for this share of the tasks.
    """
    latest = {(task, worker): label for task, worker, label in crowd.answers}
    pairs = replace(crowd, answers=[(*key, label) for key, label in latest.items()])
    first: dict[object, Row] = {}
    second = []
    for row in pairs.thinned(2, seed).answers:
        if first.setdefault(row[0], row) is not row:
            second.append(row)
    drawn = np.random.default_rng(seed).permutation(len(second))[: round(doubled * len(first))]
    return replace(crowd, answers=[*first.values(), *(second[i] for i in drawn)])


def lead(crowd: AnswerSet) -> float:
    """The lead over the vote, in points of accuracy."""
    auto, vote = (crowd.accuracy(aggregate(crowd.answers, m).labels) for m in ("auto", "majority"))
    return 100 * (auto - vote)


def sparse_leads(crowd: AnswerSet) -> list[float]:
    return [
        float(np.mean([lead(sparse(crowd, doubled, seed)) for seed in range(SEEDS)]))
        for doubled in DOUBLED
    ]


def main() -> None:
    rows = {name: [*sparse_leads(crowd), lead(crowd)] for name, crowd in all_sets().items()}
    groups = {
        "those that chose the constants": list(CHOSE_CONSTANTS),
        "those held out": sorted(rows.keys() - CHOSE_CONSTANTS, key=str.lower),
    }
    print_header("Set", *(f"{doubled:.0%} doubled" for doubled in DOUBLED), "All answers")
    for title, names in groups.items():
        for name in names:
            _print(name, rows[name])
        _print(f"**Mean of {title}**", np.mean([rows[name] for name in names], axis=0))
    _print("**Mean of all**", np.mean(list(rows.values()), axis=0))


def _print(title: str, leads: list[float]) -> None:
    print_row(title, *(f"{points:+z.1f}" for points in leads))


if __name__ == "__main__":
    main()
