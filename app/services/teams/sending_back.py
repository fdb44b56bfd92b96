"""Sends tasks back to their coders in two steps: say who would get what, then do it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from sqlalchemy import delete, insert
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import listed
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Gold,
    GoldRole,
    Known,
    KnownSource,
    Membership,
    Recode,
    RecodeRound,
    Task,
)
from crowdsift.app.models.workers import AT_WORK
from crowdsift.app.services.codebooks.conversion import refuse_during_import
from crowdsift.app.services.common import campaigns, edits
from crowdsift.app.services.common.names import checked_text
from crowdsift.app.services.tasks import recodes
from crowdsift.app.services.tasks.team_labels import read_team
from crowdsift.app.services.tasks.verdicts import Basis
from crowdsift.app.services.workers.identities import distinct_names
from crowdsift.app.storage.coding import ONLY_QUESTION, as_codebook, read_coding

MOST_RECODES = 20_000  # In one round, which is stored in one write.
STALE = "Something changed meanwhile, so nothing was sent. This is how it stands now."

Pair = tuple[int, int]  # A task and a worker.


class Which(StrEnum):
    CONFLICTS = auto()
    DIFFERENCES = auto()  # Conflicts, and those that were decided.
    ALL = auto()
    NAMED = auto()


class Selection(NamedTuple):
    which: Which
    questions: Collection[int] = ()  # Without a codebook, none need be named.
    names: str = ""  # Of tasks, as typed.


@dataclass(frozen=True)
class Sending:
    """What sending a selection back would do."""

    campaign_id: int
    codebook: Codebook
    questions: list[int]
    pairs: list[Pair]
    by_coder: dict[str, int]
    unreachable: int  # Answers by people who are not at work in the team.
    outstanding: int  # Recodes of earlier rounds that this one would take over.
    decisions: list[tuple[int, int, float | None]]  # Each with its task, question and time.
    latest_round: float | None  # When it began.

    @property
    def tasks(self) -> set[int]:
        return {task for task, _ in self.pairs}

    @property
    def digest(self) -> str:
        """Tells whether this is still what the owner agreed to. New answers may join it."""
        seen = (self.codebook.version, self.questions, self.decisions, self.latest_round)
        return edits.digest(repr(seen))


def plan(instance: Instance, campaign_id: int, selection: Selection) -> Sending:
    """Works out who would recode what, or raises why nobody would. Stores nothing."""
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign_id)
        recodes.check_has_team(campaign)
        if campaign.rehearsal:
            raise UserError("Simulated coders do not recode. In a real campaign, people would.")
        codebook = as_codebook(session, campaign)
        chosen = selection.questions if campaign.has_codebook else [ONLY_QUESTION]
        if not (questions := [q.id for q in codebook.active if q.id in chosen]):
            raise UserError("Tick at least one question.")
        tasks = _tasks(session, campaign, codebook, selection, questions)
        asked = _answers(session, campaign, codebook, tasks, questions)
        at_work = select(Membership.worker_id).filter_by(campaign_id=campaign.id, in_team=True)
        coders = set(session.exec(at_work.where(col(Membership.phase).in_(AT_WORK))))
        pairs = [pair for pair in asked if pair[1] in coders]
        if not pairs:
            raise UserError(
                "Those answers are by people who are not at work in the team."
                if asked
                else "No coded task fits that, so there is nothing to send back."
            )
        if len(pairs) > MOST_RECODES:
            raise UserError(
                f"That would be {len(pairs):,} recodes, and a round can have {MOST_RECODES:,}. "
                "Choose fewer tasks."
            )
        each = Counter(worker for _, worker in pairs)
        named = distinct_names(session, campaign.id)
        return Sending(
            *(campaign.id, codebook, questions, pairs),
            by_coder={name: each[worker.id] for worker, name in named if worker.id in each},
            unreachable=len(asked) - len(pairs),
            outstanding=len(_outstanding(session, campaign.id, pairs)),
            decisions=_decisions(session, campaign, codebook, questions, pairs),
            latest_round=_latest_round(session, campaign.id),
        )


def send(instance: Instance, sending: Sending, note: str, *, withdraw: bool | None = None) -> int:
    """Begins the round, and returns its number. `withdraw` is needed if there are decisions.

    A recode that a coder still owes for the same task moves into this round, with its questions.
    """
    note = checked_text(note, "the note").strip()
    if sending.decisions and withdraw is None:
        raise UserError("Choose what happens to the decisions.")
    with instance.db.write() as session:
        campaign = campaigns.load(session, sending.campaign_id)
        refuse_during_import(session, campaign)
        decisions = _decisions(
            session, campaign, sending.codebook, sending.questions, sending.pairs
        )
        now = (campaign.codebook_version, decisions, _latest_round(session, campaign.id))
        if now != (sending.codebook.version, sending.decisions, sending.latest_round):
            raise UserError(STALE)
        owed = _outstanding(session, campaign.id, sending.pairs)
        session.exec(delete(Recode).where(col(Recode.id).in_([id for id, _ in owed.values()])))
        number = recodes.begin_round(session, campaign, instance.clock(), note)
        in_team = select(Membership.worker_id).filter_by(campaign_id=campaign.id, in_team=True)
        members = set(session.exec(in_team))
        rows = [
            {"campaign_id": campaign.id, "task_id": task, "worker_id": worker, "round": number}
            | {
                "questions": sorted({*sending.questions, *earlier})
                if campaign.has_codebook
                else None
            }
            for task, worker in sending.pairs
            if worker in members  # Else they left or were erased just now.
            for _, earlier in [owed.get((task, worker), (0, []))]
        ]
        if not rows:
            raise UserError(STALE)
        session.connection().execute(insert(Recode), rows)
        if withdraw and decisions:
            _withdraw(session, campaign, sending)
    return number


def _tasks(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    selection: Selection,
    questions: Collection[int],
) -> list[int]:
    """The chosen tasks, in the file's order."""
    if selection.names.strip() and selection.which != Which.NAMED:
        raise UserError("You gave ids, but chose other tasks. Choose those ids, or clear them.")
    if selection.which in (Which.CONFLICTS, Which.DIFFERENCES):
        found = {
            task
            for task, question, verdict in read_team(session, campaign, codebook).each()
            if question.id in questions
            and (
                verdict.basis == Basis.CONFLICT
                or (verdict.differ and selection.which == Which.DIFFERENCES)
            )
        }
        return sorted(found)
    in_use = select(Task.name, Task.id).where(Task.within(campaign), ~col(Task.retired))
    ids = dict(session.exec(in_use).all())
    if selection.which == Which.ALL:
        return sorted(ids.values())
    names = _named(selection.names, ids)
    if not names:
        raise UserError("Give the ids of the tasks.")
    if unknown := [name for name in names if name not in ids]:
        raise UserError(f"No task in use has the id {listed(unknown)}.")
    return sorted({ids[name] for name in names})


def _named(typed: str, known: Collection[str]) -> list[str]:
    """Ids on lines of their own, or between commas or spaces. An id may hold those itself."""
    names = [typed]
    for separator in (r"[\r\n]", "[,;\t]", " "):
        split = ([name] if name in known else re.split(separator, name) for name in names)
        names = [part.strip() for parts in split for part in parts if part.strip()]
    return list(dict.fromkeys(names))


def _answers(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    tasks: Sequence[int],
    questions: Collection[int],
) -> list[Pair]:
    """The answers to those tasks that show one of the questions."""
    excluded = select(Membership.worker_id).filter_by(campaign_id=campaign.id, excluded=True)
    counted = (
        col(Answer.campaign_id) == campaign.id,
        col(Answer.phase).in_((AnswerPhase.WORK, AnswerPhase.IMPORTED)),
        ~col(Answer.worker_id).in_(excluded),
    )
    wanted = set(tasks)
    return sorted(
        (answer.task_id, answer.worker_id)
        for answer in read_coding(session, codebook, *counted)
        if answer.task_id in wanted
        and any(question.id in questions for question in codebook.shown(answer.responses))
    )


def _outstanding(
    session: Session, campaign_id: int, pairs: Collection[Pair]
) -> dict[Pair, tuple[int, list[int]]]:
    """The id and questions of each recode that is still owed for one of these answers."""
    owed = select(Recode.task_id, Recode.worker_id, Recode.id, Recode.questions)
    rows = session.exec(owed.where(Recode.campaign_id == campaign_id, ~recodes.IS_DONE))
    wanted = set(pairs)
    return {(t, w): (id, list(questions or ())) for t, w, id, questions in rows if (t, w) in wanted}


def _decisions(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    questions: Collection[int],
    pairs: Collection[Pair],
) -> list[tuple[int, int, float | None]]:
    """The adjudications of what would be recoded. Gold and audits are not among them."""
    tasks, opened = {task for task, _ in pairs}, recodes.with_follow_ups(codebook, questions)
    if campaign.has_codebook:
        known = select(Known.task_id, Known.question_id, Known.ruled_at)
        known = known.filter_by(campaign_id=campaign.id, source=KnownSource.ADJUDICATION)
        rows = [(task, question, at) for task, question, at in session.exec(known)]
    else:
        gold = select(Gold.task_id, Gold.ruled_at)
        gold = gold.filter_by(campaign_id=campaign.id, role=GoldRole.ADJUDICATED)
        rows = [(task, ONLY_QUESTION, at) for task, at in session.exec(gold)]
    return sorted(row for row in rows if row[0] in tasks and row[1] in opened)


def _withdraw(session: Session, campaign: Campaign, sending: Sending) -> None:
    tasks, questions = ({row[at] for row in sending.decisions} for at in (0, 1))
    if campaign.has_codebook:
        which = (col(Known.task_id).in_(tasks), col(Known.question_id).in_(questions))
        session.exec(delete(Known).where(*which, col(Known.source) == KnownSource.ADJUDICATION))
    else:
        session.exec(delete(Gold).where(col(Gold.task_id).in_(tasks)))
    campaigns.invalidate(campaign)


def _latest_round(session: Session, campaign_id: int) -> float | None:
    began = select(RecodeRound.began_at).filter_by(campaign_id=campaign_id)
    return max(session.exec(began), default=None)
