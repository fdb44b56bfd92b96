"""How right a model is on tasks whose answers are known: overall, and choice by choice."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from crowdsift.algorithms.quality.agreement import wilson_interval
from crowdsift.algorithms.questions.base import Question, Value


class Rate(NamedTuple):
    right: int
    total: int

    @property
    def share(self) -> float | None:
        return self.right / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right, self.total)


class ChoiceScore(NamedTuple):
    choice: str
    precision: Rate  # Of the tasks that the model gave this choice.
    recall: Rate  # Of the tasks that have it.


@dataclass(frozen=True)
class Scores:
    accuracy: Rate
    by_choice: list[ChoiceScore]  # Those that were predicted or right at least once.
    confusion: dict[str, dict[str, int]]  # By right choice, then predicted. Not for a multi-select.

    @property
    def labels(self) -> list[str]:
        return [score.choice for score in self.by_choice]


def score(question: Question, predicted: Mapping[int, Value], known: Mapping[int, Value]) -> Scores:
    """Scores the tasks that have both a prediction and a known value.

    A scale's or a number's tolerance counts in the accuracy alone.
    """
    pairs = Counter((known[task], predicted[task]) for task in known.keys() & predicted.keys())
    right = sum(n for (truth, said), n in pairs.items() if question.is_right(said, truth))
    present, called, found = Counter[int](), Counter[int](), Counter[int]()
    confusion: dict[str, dict[str, int]] = {}
    for (truth, said), count in pairs.items():
        has, says = set(question.chosen(truth)), set(question.chosen(said))
        for counts, choices in ((present, has), (called, says), (found, has & says)):
            counts.update(dict.fromkeys(choices, count))
        if question.choices and question.type != "multi":
            confusion.setdefault(question.to_words(truth), {})[question.to_words(said)] = count
    by_choice = [
        ChoiceScore(choice.text, Rate(found[id], called[id]), Rate(found[id], present[id]))
        for id, choice in question.choice.items()
        if called[id] or present[id]
    ]
    return Scores(Rate(right, pairs.total()), by_choice, confusion)
