"""Judges workers' responses to each question of a codebook that has a right answer."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from crowdsift.algorithms.quality import spam_checks
from crowdsift.algorithms.quality.references import references
from crowdsift.algorithms.quality.spam_checks import Judged, Warning
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Single
from crowdsift.app.models import Answer, Campaign, Known, Task
from crowdsift.app.storage.responses import read_answers, read_known

MOST_LABELS_TABULATED = 12
MOST_QUESTIONS_NAMED = 5
_Given = tuple[int, int, Value]  # (task, worker, response)


@dataclass(frozen=True)
class QuestionRecord:
    """One worker's responses to one question, oldest first, with their answers' ids."""

    question: Question
    judged: list[Judged]
    answer_ids: list[int]

    @property
    def checked(self) -> int:
        return sum(one.reference is not None for one in self.judged)

    @property
    def agreeing(self) -> int:
        return sum(one.label == one.reference for one in self.judged)

    @property
    def confusion(self) -> dict[str, dict[str, int]]:
        tabulate = _is_exact(self.question) and len(self.labels) <= MOST_LABELS_TABULATED
        return spam_checks.confusion(self.judged) if tabulate else {}

    @property
    def labels(self) -> list[str]:
        used = {word for one in self.judged for word in (one.label, one.reference)}
        return [choice.text for choice in self.question.choices if choice.text in used]


def records(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    which: ColumnElement[bool],
    weights: Mapping[int, float],
) -> tuple[dict[int, list[QuestionRecord]], float | None]:
    """By worker, a record for each question. Also the typical worker's seconds a task."""
    questions = [question for question in codebook.active if question.has_right_answer]
    if not questions:
        return {}, None
    retired = select(Task.id).where(Task.within(campaign), Task.retired)
    where = which, ~col(Answer.task_id).in_(retired)
    answers = list(read_answers(session, codebook, *where))
    seconds = dict(session.exec(select(Answer.id, Answer.seconds).where(*where)).all())
    known = read_known(session, codebook, Known.campaign_id == campaign.id)
    found: dict[int, list[QuestionRecord]] = defaultdict(list)
    for question in questions:
        theirs = [answer for answer in answers if question.id in answer.responses]
        given = [(a.task_id, a.worker_id, a.responses[question.id]) for a in theirs]
        gold = {task: one[question.id] for task, one in known.items() if question.id in one}
        by_worker: dict[int, QuestionRecord] = {}
        for answer, (label, reference) in zip(
            theirs, _compared(question, given, weights, gold), strict=True
        ):
            record = by_worker.setdefault(answer.worker_id, QuestionRecord(question, [], []))
            choices = len(question.offered) or 1
            record.judged.append(Judged(label, reference, choices, seconds[answer.id]))
            record.answer_ids.append(answer.id)
        for worker, record in by_worker.items():
            found[worker].append(record)
    times: dict[int, list[float]] = defaultdict(list)
    for answer in answers:
        if (took := seconds[answer.id]) is not None:
            times[answer.worker_id].append(took)
    return found, median(map(median, times.values())) if times else None


def warnings(theirs: Sequence[QuestionRecord], typical_seconds: float | None) -> list[Warning]:
    """One warning of each kind, which names the questions that give cause for it."""
    by_kind: dict[str, list[tuple[str, Warning]]] = defaultdict(list)
    for record in theirs:
        for warning in spam_checks.warnings(record.judged, typical_seconds):
            # The other kinds compare with guessing, which has a known rate only for one choice.
            if _is_exact(record.question) or warning.kind in ("constant", "drifting"):
                by_kind[warning.kind].append((record.question.name, warning))
    return [
        first._replace(detail=f"On “{name}”: {first.detail}{_likewise([n for n, _ in rest])}")
        for (name, first), *rest in by_kind.values()
    ]


def drift(theirs: Sequence[QuestionRecord]) -> dict[str, float]:
    """The share of responses that agree, in runs that are named by the answers' numbers."""
    paired = (pair for one in theirs for pair in zip(one.answer_ids, one.judged, strict=True))
    pooled = sorted(paired, key=lambda pair: pair[0])
    number = {id: at for at, id in enumerate(dict.fromkeys(id for id, _ in pooled), 1)}
    windows = max(1, min(10, len(number) // spam_checks.FEWEST_IN_WINDOW))
    return {
        f"{number[pooled[first][0]]}–{number[pooled[last][0]]}": share
        for first, last, share in spam_checks.drift([one for _, one in pooled], windows)
    }


def _compared(
    question: Question,
    given: Sequence[_Given],
    weights: Mapping[int, float],
    gold: Mapping[int, Value],
) -> list[tuple[str, str | None]]:
    """Each response and its reference in words, which are the same if it counts as right."""
    if not given:
        return []
    vote = references if question.has_choices else _medians_of_others
    against, compared = vote(given, weights, gold), []
    for task, worker, value in given:
        label, reference = question.to_words(value), against[task, worker]
        if reference is not None:
            right = question.is_right(value, reference)
            reference = label if right else question.to_words(reference)
        compared.append((label, reference))
    return compared


def _medians_of_others(
    given: Sequence[_Given], _weights: Mapping[int, float], gold: Mapping[int, Value]
) -> dict[tuple[int, int], Value]:
    """For a number: gold, else the others' median, which one wild response cannot move far."""
    by_task: dict[int, dict[int, float]] = defaultdict(dict)
    for task, worker, value in given:
        by_task[task][worker] = value
    against = {}
    for task, worker, _ in given:
        others = [] if task in gold else [v for w, v in by_task[task].items() if w != worker]
        against[task, worker] = median(others) if others else gold.get(task)
    return against


def _is_exact(question: Question) -> bool:
    """Whether exactly one of its choices is right."""
    return isinstance(question, Single) and not question.tolerance


def _likewise(names: Collection[str]) -> str:
    named = ", ".join(f"“{name}”" for name in list(names)[:MOST_QUESTIONS_NAMED])
    more = f" and {len(names) - MOST_QUESTIONS_NAMED} more" * (len(names) > MOST_QUESTIONS_NAMED)
    return f" Likewise on {named}{more}." if names else ""
