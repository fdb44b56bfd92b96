"""The questions of a codebook's tasks that are most worth an expert's minute."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Float, func, type_coerce
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.quality.review_priority import gold_priority, is_split, label_priority
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.questions.number import Number
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, Campaign, Known, KnownSource, Response
from crowdsift.app.services.tasks.labels import Labels
from crowdsift.app.services.tasks.task_labels import TaskQuestion, questions_on
from crowdsift.app.storage.responses import read_answers, read_known

# Nobody reviews more at a sitting, and the next ones move up as these are decided.
LEAST_SURE_CONSIDERED = 1000
# After flags and contradicted gold, and before any label that is merely unsure.
CHOSEN_BY_NOBODY = 1.1
NOBODY_CHOSE = "No annotator chose this label; the model overruled every answer."
GOLD_CONTRADICTED = "Good annotators contradict its gold answer."
# For numbers, of which no model judges a worker.
USUAL_QUALITY = 0.7


class Doubt(NamedTuple):
    task_id: int
    question: Question
    worth: float
    reason: str


def doubts(
    session: Session, campaign: Campaign, current: Labels, qualities: dict[int, float]
) -> list[Doubt]:
    """Each label that is unsure or contested, and each gold value that is contradicted."""
    sheet, standing = current.sheet, current.standing
    assert sheet is not None
    is_open = (standing.status == Status.OPEN) & (not standing.budget_spent)
    tasks = {*_least_sure(current, sheet), *_widest_apart(session, campaign, sheet)}
    found = list(_contradicted_gold(session, campaign, sheet, qualities))
    for task_id, questions in questions_on(session, campaign, sheet.codebook, sheet, tasks).items():
        for one in questions:
            if one.crowd_value is not None and one.values:
                judge = _label_doubt if one.question.is_inferred else _number_doubt
                still_open = bool(is_open[sheet.place[task_id]])
                found.append(Doubt(task_id, one.question, *judge(one, still_open)))
    return [doubt for doubt in found if doubt.worth]


def how_sure(confidence: float) -> str:
    # Rounded down, or a label just short of the rule would seem to meet it.
    return f"The label is {int(100 * confidence)}% sure"


def least_sure_places(current: Labels) -> list[int]:
    """The places of the tasks whose labels deserve a closer look, most of all first."""
    standing, places = current.standing, current.inferred
    is_open = (standing.status[places] == Status.OPEN) & (not standing.budget_spent)
    # A task that is open only because it has yet to be answered enough is nobody's worry.
    contradicting = standing.contradicting[places]
    worrying = ~is_open | (standing.answers[places] > 1) | contradicting
    worrying &= standing.answers[places] > 0  # A model's own labels are checked by an audit.
    order = np.lexsort((standing.confidence[places], is_open, ~contradicting))
    found: list[int] = places[order[worrying[order]][:LEAST_SURE_CONSIDERED]].tolist()
    return found


def _least_sure(current: Labels, sheet: LabelSheet) -> list[int]:
    return [sheet.tasks[place] for place in least_sure_places(current)]


def _widest_apart(session: Session, campaign: Campaign, sheet: LabelSheet) -> Iterator[int]:
    """For each number, the undecided tasks whose responses differ most, beyond its margin."""
    value = type_coerce(Response.value, Float)
    gap = func.max(value) - func.min(value)
    for question in sheet.codebook.active:
        if isinstance(question, Number) and question.has_right_answer:
            decided = select(Known.task_id).where(Known.question_id == question.id)
            query = select(Answer.task_id).join(Response).where(counted_answers(campaign.id))
            query = query.where(Response.question_id == question.id)
            query = query.where(~col(Answer.task_id).in_(decided)).group_by(col(Answer.task_id))
            query = query.having(gap > question.margin).order_by(gap.desc())
            found = session.exec(query.limit(LEAST_SURE_CONSIDERED))
            yield from filter(sheet.place.__contains__, found)


def _label_doubt(one: TaskQuestion, still_open: bool) -> tuple[float, str]:
    question, votes = one.question, len(one.values)
    chosen = question.chosen(one.crowd_value)
    # A multi-select is a vote on each choice. Among single choices, the label's is the closest.
    backing = {c: one.counts[c] if c in chosen else votes - one.counts[c] for c in question.choice}
    closest = min(backing, key=lambda choice: (backing[choice], choice not in chosen))
    about = f" about “{question.choice[closest].text}”" if isinstance(question, Multi) else ""
    if not backing[closest]:
        overruled = f"The model overruled every answer{about}." if about else NOBODY_CHOSE
        return CHOSEN_BY_NOBODY, overruled
    if still_open and votes < 2:
        return 0.0, ""
    confidence, split = one.confidence or 0.0, is_split(backing[closest], votes)
    vote = f", on a split vote{about} ({backing[closest]} of {votes})" if split else ""
    return label_priority(confidence, split, still_open), f"{how_sure(confidence)}{vote}."


def _number_doubt(one: TaskQuestion, still_open: bool) -> tuple[float, str]:
    near = sum(one.question.is_right(value, one.mean) for value in one.values)
    votes = len(one.values)
    if not is_split(near, votes):
        return 0.0, ""
    # As if the share near the mean were a confidence, from an even chance up.
    worth = label_priority((1 + near / votes) / 2, True, still_open)
    return worth, f"The label is a mean, and {votes - near} of {votes} answers are far from it."


def _contradicted_gold(
    session: Session, campaign: Campaign, sheet: LabelSheet, qualities: dict[int, float]
) -> Iterator[Doubt]:
    unruled = (
        col(Known.campaign_id) == campaign.id,
        col(Known.source) == KnownSource.GOLD,
        col(Known.ruled_at).is_(None),
    )
    gold = read_known(session, sheet.codebook, *unruled)
    to_gold = col(Answer.task_id).in_(select(Known.task_id).where(*unruled))
    said: dict[tuple[int, int], list[tuple[Value, float]]] = defaultdict(list)
    for answer in read_answers(session, sheet.codebook, to_gold, counted_answers(campaign.id)):
        quality = qualities.get(answer.worker_id, USUAL_QUALITY)
        for question_id in answer.responses.keys() & gold.get(answer.task_id, {}).keys():
            said[answer.task_id, question_id].append((answer.responses[question_id], quality))
    for (task_id, question_id), responses in said.items():
        question = sheet.codebook.by_id[question_id]
        if task_id in sheet.place and not question.retired:
            worth = _gold_doubt(question, gold[task_id][question_id], responses)
            yield Doubt(task_id, question, worth, GOLD_CONTRADICTED)


def _gold_doubt(question: Question, gold: Value, said: Sequence[tuple[Value, float]]) -> float:
    if isinstance(question, Multi):
        disputed = {choice for value, _ in said for choice in set(value) ^ set(gold)}
        votes = ((c, [(c in value, quality) for value, quality in said]) for c in disputed)
        return max((gold_priority(c in gold, ticks, 2) for c, ticks in votes), default=0.0)

    def side(value: Value) -> Value:
        """What a response backs. Numbers agree in being too high, or too low."""
        if question.is_right(value, gold):
            return gold
        return value if question.has_choices else "high" if value > gold else "low"

    sides = len(question.choices) if question.has_choices else 3
    return gold_priority(gold, [(side(value), quality) for value, quality in said], max(sides, 2))
