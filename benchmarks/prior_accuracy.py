"""Accuracy for each answer spent, with a prior from the text or from models, beside ActiveLab.

A random tenth of the tasks get two recorded answers. Then, until the budget is spent, the labels
are inferred and the most urgent sixth of the tasks get one more. Name the parts to run, or none
for all: text, models, confidence, activelab (`pip install cleanlab`).
"""

import csv
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np
from public_data import data_folder
from tables import print_header, print_row

from crowdsift import aggregate, embed
from crowdsift.algorithms.core.answers import Row
from crowdsift.algorithms.core.arrays import Floats, Name
from crowdsift.simulator.crowds.answer_sets import AnswerSet

BUDGETS = (0.5, 1.0, 1.5, 2.0)
SEEDS = 3
CHOSE_CONSTANTS, HELD_OUT = ("media-bias", "medical-cause", "rte"), ("medical-treat", "polarity")
SETS = CHOSE_CONSTANTS + HELD_OUT
GOLD = 50

# From the answers so far to every task's label, and how urgently it needs another answer.
Infer = Callable[[list[Row]], tuple[dict[Name, Name], dict[Name, float]]]


def table_of(name: str, file: str) -> list[dict[str, str]]:
    with (data_folder("text") / name / file).open(encoding="utf-8", newline="") as opened:
        return list(csv.DictReader(opened))


@cache
def crowd_of(name: str) -> AnswerSet:
    crowd = AnswerSet.read(data_folder("text") / name)
    latest = {(task, worker): label for task, worker, label in crowd.answers}
    return AnswerSet([(*key, label) for key, label in latest.items()], crowd.truth)


@cache
def vectors_of(name: str, sentence_model: bool) -> dict[Name, Floats]:
    texts = {row["task"]: row["text"] for row in table_of(name, "tasks.csv")}
    return embed(texts, sentence_model=sentence_model)


def predictions_by(model: str | None = None) -> list[Row]:
    rows = table_of("media-bias", "predictions.csv")
    return [(r["task"], r["model"], r["label"]) for r in rows if model in (None, r["model"])]


def only(crowd: AnswerSet, tasks: set[Name]) -> AnswerSet:
    truth = {task: label for task, label in crowd.truth.items() if task in tasks}
    return AnswerSet([row for row in crowd.answers if row[0] in tasks], truth)


def spend(
    crowd: AnswerSet, infer: Infer, seed: int
) -> Iterator[tuple[list[Row], dict[Name, Name]]]:
    """The answers and labels at each of the budgets."""
    rng, unused = np.random.default_rng(seed), dict[Name, list[Row]]()
    for at in rng.permutation(len(crowd.answers)):
        unused.setdefault(crowd.answers[at][0], []).append(crowd.answers[at])
    tasks = [*crowd.tasks()]
    tasks = [tasks[at] for at in rng.permutation(len(tasks))]
    answers = [unused[t].pop() for t in tasks[: len(tasks) // 10] for _ in range(2) if unused[t]]
    labels, urgency = infer(answers)
    for budget in BUDGETS:
        while (left := int(budget * len(tasks)) - len(answers)) > 0:
            ranked = sorted((t for t in tasks if unused[t]), key=lambda t: -urgency.get(t, 1.0))
            answers = answers + [unused[t].pop() for t in ranked[: min(left, len(tasks) // 6)]]
            labels, urgency = infer(answers)
        yield answers, labels


def ours(crowd: AnswerSet, **clues: Any) -> Infer:
    """A task that gets no label is given the commonest answer, and counts as a toss-up."""
    tasks = crowd.tasks()
    choices = next(iter(tasks.values()))

    def infer(answers: list[Row]) -> tuple[dict[Name, Name], dict[Name, float]]:
        found = aggregate(answers, choices=choices, **clues)
        commonest = max(choices, key=[label for *_, label in answers].count)
        doubt = {task: 1 - found.confidence.get(task, 1 / len(choices)) for task in tasks}
        urgency = {task: doubt[task] / (1 + 0.3 * found.answers.get(task, 0)) for task in tasks}
        return dict.fromkeys(tasks, commonest) | found.labels, urgency

    return infer


def redirected(infer: Infer) -> Infer:
    """Keeps what cleanlab prints out of the tables."""

    def quietly(answers: list[Row]) -> tuple[dict[Name, Name], dict[Name, float]]:
        with redirect_stdout(io.StringIO()):
            return infer(answers)

    return quietly


def activelab(vectors: dict[Name, Floats]) -> Infer:
    """CROWDLAB's labels and ActiveLab's scores, with a cross-validated logistic regression."""
    peer, pandas = import_module("cleanlab.multiannotator"), import_module("pandas")
    model = import_module("sklearn.linear_model").LogisticRegression(C=10, max_iter=300)
    held_out = import_module("sklearn.model_selection").cross_val_predict

    @redirected
    def infer(answers: list[Row]) -> tuple[dict[Name, Name], dict[Name, float]]:
        rows = pandas.DataFrame(answers, columns=["task", "worker", "label"])
        rows["label"], choices = pandas.factorize(rows["label"], sort=True)
        table = rows.pivot(index="task", columns="worker", values="label")
        given, seen = table.to_numpy(float), list(table.index)
        unseen = [task for task in vectors if task not in table.index]
        known = np.array([vectors[task] for task in seen])
        vote = peer.get_majority_vote_label(given)
        chances = held_out(model, known, vote, cv=5, method="predict_proba")
        found = peer.get_label_quality_multiannotator(
            given, chances, return_detailed_quality=False, return_annotator_stats=False,
            verbose=False,
        )["label_quality"]["consensus_label"].to_numpy(int)  # fmt: skip
        rest = np.empty((0, len(choices)))
        if unseen:
            rest = model.fit(known, found).predict_proba([vectors[task] for task in unseen])
        scores = peer.get_active_learning_scores(given, chances, rest if unseen else None)
        labels = choices[np.append(found, rest.argmax(axis=1))]
        return (
            dict(zip(seen + unseen, labels, strict=True)),
            dict(zip(seen + unseen, 1 - np.concatenate(scores), strict=True)),
        )

    return infer


def accuracies(crowd: AnswerSet, infer: Infer, seeds: int = SEEDS) -> Floats:
    runs = [[crowd.accuracy(found) for _, found in spend(crowd, infer, s)] for s in range(seeds)]
    means: Floats = np.mean(runs, axis=0)
    return means


def print_sets(title: str, infer_for: Callable[[str], Infer], seeds: int = SEEDS) -> None:
    print_header(title, *map(str, BUDGETS))
    rows = {}
    for name in SETS:
        rows[name] = accuracies(crowd_of(name), infer_for(name), seeds)
        print_row(name + " (held out)" * (name in HELD_OUT), *rows[name])
    print_row("**Mean**", *np.mean([*rows.values()], axis=0))


def from_text(sentence_model: bool, name: str) -> Infer:
    return ours(crowd_of(name), features=vectors_of(name, sentence_model))


def text() -> None:
    print_sets("N-grams", partial(from_text, False))
    print_sets("Answers alone", lambda name: ours(crowd_of(name)))
    print_sets("N-grams and the sentence model", partial(from_text, True))


def models() -> None:
    whole, vectors = crowd_of("media-bias"), vectors_of("media-bias", True)
    predicted = only(whole, {task for task, _, _ in predictions_by("gpt_4")})
    for title, crowd in (("The predicted tasks of media-bias", predicted), ("All of it", whole)):
        features = {task: vectors[task] for task in crowd.tasks()}
        cases: dict[str, dict[str, Any]] = {
            "Answers alone": {},
            "falcon_7b": {"predictions": predictions_by("falcon_7b")},
            "gpt_4": {"predictions": predictions_by("gpt_4")},
            "gpt_4 and the text": {"predictions": predictions_by("gpt_4"), "features": features},
            "All 13 models": {"predictions": predictions_by()},
        }
        print_header(title, *map(str, BUDGETS))
        for case, clues in cases.items():
            print_row(case, *accuracies(crowd, ours(crowd, **clues)))


def confidence() -> None:
    """Mean confidence less accuracy on the tasks that are not gold, with all 13 models."""
    predictions, gaps = predictions_by(), []
    crowd = only(crowd_of("media-bias"), {task for task, _, _ in predictions})
    for seed in range(2 * SEEDS):
        gold = crowd.draw_truths(GOLD, seed)
        clues: dict[str, Any] = {"predictions": predictions, "gold": gold}
        rest = only(crowd, crowd.truth.keys() - gold.keys())
        stages = [answers for answers, _ in spend(crowd, ours(crowd, **clues), seed)]
        results = [aggregate(answers, **clues) for answers in (*stages, crowd.answers)]
        stated = [np.mean([found.confidence[task] for task in rest.truth]) for found in results]
        gaps.append(np.subtract(stated, [rest.accuracy(found.labels) for found in results]))
    print_header("Confidence less accuracy", *map(str, BUDGETS), "All answers")
    print_row("Mean", *np.mean(gaps, axis=0))
    print_row("Largest in size", *np.abs(gaps).max(axis=0))


def peer() -> None:
    print_sets("ActiveLab", lambda name: activelab(vectors_of(name, True)), seeds=1)


if __name__ == "__main__":
    parts = {"text": text, "models": models, "confidence": confidence, "activelab": peer}
    for part in sys.argv[1:] or parts:
        parts[part]()
