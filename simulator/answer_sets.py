"""A crowd's answers together with the truth to score them by."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crowdsift.algorithms.answers import Row
from crowdsift.algorithms.arrays import Name
from crowdsift.algorithms.domain_vectors import Domains


@dataclass(frozen=True)
class AnswerSet:
    answers: list[Row]
    truth: dict[Name, Name]  # may cover only some tasks
    domains: Domains | None = None

    @classmethod
    def read(cls, folder: Path) -> "AnswerSet":
        """Read `answers.csv` (task,worker,label) and `truth.csv` (task,truth)."""
        answers = [(r["task"], r["worker"], r["label"]) for r in _rows(folder / "answers.csv")]
        return cls(answers, {row["task"]: row["truth"] for row in _rows(folder / "truth.csv")})

    def tasks(self) -> dict[Name, list[Name]]:
        """Every answered task, each offering all the labels that occur."""
        choices = sorted({label for _, _, label in self.answers}, key=repr)
        return {task: choices for task, _, _ in self.answers}

    def accuracy(self, labels: Mapping[Name, Name]) -> float:
        """The share of known truths that `labels` gets right; a missing label is wrong."""
        right = sum(labels.get(task) == truth for task, truth in self.truth.items())
        return right / len(self.truth)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
