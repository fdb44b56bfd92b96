"""Sentences about training and screening, from the stored answers, rounds and decisions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.app.files.problems import counted
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, AnswerPhase, Decision, Outcome, Round, RoundState
from crowdsift.app.services.tasks.learning_tasks import groups_of

# Only a decision's reason keeps the target that applied when it was made.
TARGET = re.compile(r"target of ([\d.]+%)")
BY_HAND = {
    Outcome.ADMITTED: "admitted {} to work",
    Outcome.REINSTATED: "put {} into training",
    Outcome.REMOVED: "removed {}",
}


def screening_account(session: Session, campaign_id: int) -> list[str]:
    """Tells who was trained, screened, checked and overruled, in numbers and without names."""
    learning = select(Answer.worker_id, Answer.task_id).where(
        Answer.campaign_id == campaign_id, Answer.phase == AnswerPhase.LEARNING
    )
    learned = session.exec(learning).all()
    working = set(
        session.exec(select(Answer.worker_id).where(counted_answers(campaign_id)).distinct())
    )
    decisions = session.exec(
        select(Decision).where(Decision.campaign_id == campaign_id).order_by(col(Decision.id))
    ).all()
    checks = select(func.count()).where(
        counted_answers(campaign_id), Answer.phase == AnswerPhase.CHECK
    )
    return [
        *_training(Counter(worker for worker, _ in learned), working),
        *_rounds(groups_of(session, campaign_id), learned),
        *_rolling(decisions),
        *_checks(session.exec(checks).one(), decisions),
        *_by_hand(decisions),
    ]


def _training(tasks_done: Counter[int], working: set[int]) -> Iterator[str]:
    if not tasks_done:
        return
    fewest, most = min(tasks_done.values()), max(tasks_done.values())
    tasks = ("" if fewest == most else f"{fewest:,} to ") + counted(most, "gold task")
    yield (
        f"In training with feedback, {counted(len(tasks_done), 'trainee')} answered "
        f"{tasks}{' each' if len(tasks_done) > 1 else ''}; those answers are not counted here."
    )
    if untrained := len(working - tasks_done.keys()):
        yield f"Of the annotators whose answers count, {untrained:,} had no training in crowdsift."


def _rounds(groups: list[list[Round]], learned: Sequence[tuple[int, int]]) -> Iterator[str]:
    for place, rounds in enumerate(groups, start=1):
        group = f" of group {place}" if len(groups) > 1 else ""
        told = "; ".join(_round(round, learned) for round in rounds)
        yield f"Screening{group} went by rounds: {told}."


def _round(round: Round, learned: Sequence[tuple[int, int]]) -> str:
    name, candidates = f"round {round.number_in_group}", counted(len(round.entrants), "candidate")
    if round.state != RoundState.CLOSED:
        return f"{name}, with {candidates}, had not been decided"
    entrants = set(round.entrants)
    tasks = {task for worker, task in learned if worker in entrants} & set(round.task_ids)
    return (
        f"{name} kept {len(round.survivors):,} of {candidates} after {counted(len(tasks), 'task')}"
    )


def _rolling(decisions: Sequence[Decision]) -> Iterator[str]:
    for target, judged in _by_target(decisions, Outcome.ADMITTED, Outcome.CUT).items():
        yield (
            f"Screening each trainee against a target accuracy of {target} admitted "
            f"{_people(judged, Outcome.ADMITTED):,} and cut {_people(judged, Outcome.CUT):,}."
        )


def _checks(answers: int, decisions: Sequence[Decision]) -> Iterator[str]:
    if answers:
        yield f"Annotators gave {counted(answers, 'answer')} to hidden gold checks."
    for target, paused in _by_target(decisions, Outcome.SUSPENDED).items():
        yield (
            f"Hidden checks paused {counted(_people(paused, Outcome.SUSPENDED), 'annotator')} "
            f"for an accuracy clearly below {target}."
        )


def _by_hand(decisions: Sequence[Decision]) -> Iterator[str]:
    own = [decision for decision in decisions if decision.by_owner is not None]
    told = [
        words.format(counted(people, "annotator"))
        for outcome, words in BY_HAND.items()
        if (people := _people(own, outcome))
    ]
    if told:
        yield f"By hand, we {' and '.join(told)}."


def _by_target(decisions: Sequence[Decision], *outcomes: Outcome) -> dict[str, list[Decision]]:
    grouped = defaultdict(list)
    for decision in decisions:
        if decision.outcome in outcomes and (target := TARGET.search(decision.reason)):
            grouped[target[1]].append(decision)
    return grouped


def _people(decisions: Iterable[Decision], outcome: Outcome) -> int:
    return len({decision.worker_id for decision in decisions if decision.outcome == outcome})
