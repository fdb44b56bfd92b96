"""How often `crowdsift.prevalence` holds the true share, and how wide its interval is.

Each case draws 1,000 audits. Its width is given beside the same method's without predictions.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from public_data import data_folder, real_sets
from tables import print_header, print_row

from crowdsift.algorithms.core.arrays import Floats, Ints
from crowdsift.algorithms.quality.prevalence import estimate_share

DRAWS = 1000
AUDITS = (30, 150)
MADE_UP_TASKS = 5000
Case = tuple[str, Ints, Floats]  # Its group, the truth by task, predictions by (choice, task).


def rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def case(group: str, truth: dict[str, str], votes: dict[str, Counter[str]]) -> Case:
    choices, tasks = sorted(set(truth.values())), [task for task in truth if task in votes]
    shares = [[votes[task][choice] / votes[task].total() for task in tasks] for choice in choices]
    return group, np.array([choices.index(truth[task]) for task in tasks]), np.array(shares)


def real_cases() -> Iterator[Case]:
    folder = data_folder("text") / "media-bias"
    truth = dict(rows(folder / "truth.csv"))
    models: dict[str, dict[str, Counter[str]]] = defaultdict(dict)
    for task, model, label in rows(folder / "predictions.csv"):
        models[model][task] = Counter([label])
    for model in ("gpt_4", "falcon_7b"):
        yield case(f"media-bias, `{model}`", truth, models[model])
    for name in real_sets():
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for task, _, label in rows(data_folder("truth") / name / "answers.csv"):
            votes[task][label] += 1
        truth = dict(rows(data_folder("truth") / name / "truth.csv"))
        if len(truth) >= 2 * max(AUDITS):
            yield case("Crowds' votes", truth, votes)


def made_up_cases() -> Iterator[Case]:
    """One choice at several shares, under models that miss it, overcall it or know nothing."""
    random = np.random.default_rng(0)
    for share in (0.002, 0.01, 0.03, 0.1, 0.5):
        has = np.arange(MADE_UP_TASKS) < share * MADE_UP_TASKS
        for recall, false_alarms in ((0.95, 0.002), (0.6, 0.01), (0.9, 0.15), (0.3, 0.3)):
            called = random.random(len(has)) < np.where(has, recall, false_alarms)
            yield f"Made up, a share of {share:.1%}", np.where(has, 0, 1), 1.0 * called[None]


def measured(truth: Ints, predicted: Floats, audits: int) -> Iterator[tuple[float, float]]:
    """For each choice, how often its interval held, and its width over that without predictions."""
    random, nothing = np.random.default_rng(1), np.full(len(truth), np.nan)
    draws = [random.choice(len(truth), audits, replace=False) for _ in range(DRAWS)]
    for choice, chances in enumerate(predicted):
        has = truth == choice
        _, low, high = np.array([estimate_share(chances, at, has[at]).interval for at in draws]).T
        alone = np.mean([estimate_share(nothing, at, has[at]).width for at in draws])
        held = (low <= has.mean() + 1e-9) & (has.mean() - 1e-9 <= high)
        yield float(held.mean()), float((high - low).mean() / alone)


def main() -> None:
    results: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
    for group, truth, predicted in (*real_cases(), *made_up_cases()):
        for audits in AUDITS:
            results[group, audits] += measured(truth, predicted, audits)
    print_header("Predictions", "Audits", "Cases", "Held, least", "Width, mean", "Width, most")
    for (group, audits), own in results.items():
        held, width = np.array(own).T
        print_row(group, audits, len(own), held.min(), width.mean(), width.max())


if __name__ == "__main__":
    main()
