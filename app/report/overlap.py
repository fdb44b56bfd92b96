"""How many answers tasks got, read from the answers and not from a campaign's rules."""

from collections import defaultdict
from collections.abc import Container, Iterable
from statistics import fmean
from typing import NamedTuple

from crowdsift.algorithms.core.answers import Row
from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.results.responses import ResponseTable

# A smaller gap between two means of answers a task is not worth a reader's attention.
NOTABLE_GAP = 0.25


class ExtraAnswers(NamedTuple):
    """The mean answers to a task, by whether its first two differed or agreed."""

    disputed: float
    agreed: float


def extra_answers(answers: Iterable[Row], gold: Container[Name]) -> ExtraAnswers | None:
    """Compares disputed and agreed tasks, gold aside. None unless the disputed got more answers."""
    given: dict[Name, list[Name]] = defaultdict(list)
    for task, _, label in answers:
        if task not in gold:
            given[task].append(label)
    compared = [labels for labels in given.values() if len(labels) > 1]
    disputed = [len(labels) for labels in compared if labels[0] != labels[1]]
    agreed = [len(labels) for labels in compared if labels[0] == labels[1]]
    if not disputed or not agreed or fmean(disputed) - fmean(agreed) < NOTABLE_GAP:
        return None
    return ExtraAnswers(fmean(disputed), fmean(agreed))


def disputed_got_more(codebook: Codebook, table: ResponseTable) -> bool:
    """Whether that is so for some question with an inferred label that every answer is asked."""
    each = (table.of(q) for q in codebook.active if q.is_inferred and not q.show_if)
    return any(
        extra_answers(zip(table.task[one.answer].tolist(), one.answer, one.values, strict=True), ())
        for one in each
    )
