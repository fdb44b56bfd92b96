"""What text and predictions gain in the running engine, with workers arriving as in the replay.

The text is read as character n-grams, which every installation has.

python benchmarks/live_models.py [SEEDS]
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from public_data import data_folder
from tables import print_header, print_row

import crowdsift
from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.simulator.crowds.answer_sets import AnswerSet
from crowdsift.simulator.replay import serve, visits

BUDGETS = (0.5, 1, 1.5, 2)
USUAL = Overlap(2, 7, 0.9)  # A new campaign's settings.


def rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def engine_for(
    crowd: AnswerSet, seed: int, overlap: Overlap, rule: ModelRule, clues: dict[str, Any]
) -> LiveLabelling:
    engine = LiveLabelling(crowd.tasks(), seed=seed, overlap=overlap, **clues)
    if clues:
        engine.set_model_rule(rule)
    return engine


def accuracy(crowd: AnswerSet, engine: LiveLabelling) -> float:
    """A task without a label counts as a guess."""
    engine.refit()
    labels, choices = engine.result().labels, len(next(iter(crowd.tasks().values())))
    missing = sum(task not in labels for task in crowd.truth) / len(crowd.truth)
    return crowd.accuracy(labels) + missing / choices


def by_budget(crowd: AnswerSet, seed: int, clues: dict[str, Any]) -> Iterator[float]:
    engine = engine_for(crowd, seed, Overlap(1, None), ModelRule(), clues)
    arriving, tasks = iter(visits(crowd, seed)), len(crowd.tasks())
    for budget in BUDGETS:
        engine.set_overlap(Overlap(1, None, budget=round(budget * tasks)))
        while engine.wants_answers and (visit := next(arriving, None)):
            serve(engine, visit)
        yield accuracy(crowd, engine)


def to_the_end(crowd: AnswerSet, rule: ModelRule, clues: dict[str, Any]) -> list[float]:
    """Answers a task, accuracy, and the tasks with a truth: closed early, and of those right."""
    engine = engine_for(crowd, 0, USUAL, rule, clues)
    for visit in visits(crowd, 0):
        serve(engine, visit)
    overall, labels, standing = accuracy(crowd, engine), engine.result().labels, engine.standing([])
    early = [standing.tasks[at] for at in np.flatnonzero(standing.closed_by_model)]
    right = [labels[task] == crowd.truth[task] for task in early if task in crowd.truth]
    return [engine.spent / len(standing.tasks), overall, len(right), sum(right)]


def main() -> None:
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 3)
    root = data_folder("text")
    crowds = {path.name: AnswerSet.read(path) for path in sorted(root.iterdir()) if path.is_dir()}
    features = {
        name: crowdsift.embed(dict(rows_of(root / name / "tasks.csv")), sentence_model=False)
        for name in crowds
    }

    def report(name: str, title: str, **clues: Any) -> Any:
        found = np.mean([list(by_budget(crowds[name], seed, clues)) for seed in seeds], axis=0)
        print_row(name, title, *found)
        return found

    print_header("Set", "With", *(f"{budget} a task" for budget in BUDGETS))
    alone = [report(name, "people alone") for name in crowds]
    print_row("**Mean**", "people alone", *np.mean(alone, axis=0))
    with_text = [report(name, "text", features=features[name]) for name in crowds]
    print_row("**Mean**", "text", *np.mean(with_text, axis=0))
    predicted = rows_of(root / "media-bias" / "predictions.csv")
    for model in ("gpt_4", "falcon_7b"):
        own = [row for row in predicted if row[1] == model]
        report("media-bias", model, predictions=own)
        report("media-bias", f"text and {model}", predictions=own, features=features["media-bias"])

    print_header(
        "A sure task needs", "Answers a task", "Accuracy", "Closed early", "Of those right"
    )
    for title, answers in (("No models", None), ("The usual", None), ("One", 1), ("None", 0)):
        uses = title != "No models"
        found = np.array(
            [
                to_the_end(crowd, ModelRule(answers), {"features": features[name]} if uses else {})
                for name, crowd in crowds.items()
            ]
        )
        early, right = found[:, 2:].sum(axis=0)
        print_row(title, *found[:, :2].mean(axis=0), int(early), right / early if early else "")


if __name__ == "__main__":
    main()
