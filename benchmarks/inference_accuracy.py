"""Accuracy of each inference method on twelve real sets and on synthetic crowds."""

from functools import partial
from statistics import fmean

import numpy as np
from public_data import real_sets
from tables import print_header, print_row

from crowdsift import aggregate
from crowdsift.simulator.answer_sets import AnswerSet
from crowdsift.simulator.specialists import specialists

METHODS = ("majority", "docs-published", "docs")
SEEDS = 20
SYNTHETIC = {
    "Specialists, 2 choices": partial(specialists, choices=2),
    "Specialists, 3 choices": partial(specialists, choices=3),
    "Specialists, 4 choices": partial(specialists, choices=4),
    "Equal workers": partial(
        specialists, tasks=200, choices=2, answers_per_task=3, home_quality=0.7, away_quality=0.7
    ),
}


def measure(crowd: AnswerSet) -> list[float]:
    results = {
        method: aggregate(crowd.answers, method, domains=crowd.domains) for method in METHODS
    }
    confidence = fmean(results["docs"].confidence.get(task, 0) for task in crowd.truth)
    return [*(crowd.accuracy(result.labels) for result in results.values()), confidence]


def main() -> None:
    print_header("Crowd", *METHODS, "Mean confidence of docs")
    rows = {name: measure(crowd) for name, crowd in real_sets().items()}
    for name, row in rows.items():
        print_row(name, *row)
    print_row("**Mean of the real sets**", *np.mean(list(rows.values()), axis=0))

    for name, make_crowd in SYNTHETIC.items():
        figures = [measure(make_crowd(seed=seed)) for seed in range(SEEDS)]
        print_row(name, *np.mean(figures, axis=0))


if __name__ == "__main__":
    main()
