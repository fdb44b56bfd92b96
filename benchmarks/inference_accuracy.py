"""Accuracy of each inference method on twelve real sets and on synthetic specialists."""

from statistics import fmean

import numpy as np
from public_data import real_sets
from tables import print_header, print_row

from crowdsift import aggregate
from crowdsift.simulator.answer_sets import AnswerSet
from crowdsift.simulator.specialists import specialists

METHODS = ("majority", "docs-published", "docs")
SEEDS = 20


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

    crowds = [specialists(seed=seed) for seed in range(SEEDS)]
    print_row("Specialists", *np.mean([measure(crowd) for crowd in crowds], axis=0))
    blind = [measure(AnswerSet(crowd.answers, crowd.truth)) for crowd in crowds]
    print_row("Specialists, domains withheld", *np.mean(blind, axis=0))


if __name__ == "__main__":
    main()
