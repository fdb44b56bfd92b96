"""Builds a campaign's engine from its rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.engine.codebook import CodebookLabelling, KnownValue, Submission
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.live.history import load_history
from crowdsift.app.live.state import Coded, EngineState, counted_answers, introduce, is_fair_sample
from crowdsift.app.live.vectors import Vectors, load_vectors
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Choice,
    Gold,
    GoldRole,
    Known,
    Lease,
    Revision,
    Skip,
    Task,
)
from crowdsift.app.models.tasks import FAIR_SAMPLE
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import read_answers, read_known

Choices = dict[int, tuple[int, ...]]  # By task; empty with a codebook.


@dataclass(frozen=True)
class Bookmark:
    """The newest rows that a state has read."""

    answer_id: int
    revision_id: int


def place_bookmark(session: Session) -> Bookmark:
    newest = (select(func.max(table.id)) for table in (Answer, Revision))
    return Bookmark(*(session.exec(query).one() or 0 for query in newest))


def build_state(session: Session, campaign: Campaign) -> EngineState:
    """Builds a campaign's engine from its rows.

    Passes over any row that does not fit its task, so that none keeps a campaign shut.
    """
    engine: LiveLabelling | CodebookLabelling
    if codebook := load_codebook(session, campaign):
        engine, choices = _codebook_engine(session, campaign, codebook)
    else:
        engine, choices = _choice_engine(session, campaign)
    paid = select(func.count()).where(
        Answer.campaign_id == campaign.id, Answer.phase == AnswerPhase.WORK
    )
    return EngineState(engine, choices, campaign.revision, session.exec(paid).one() - engine.spent)


def catch_up(session: Session, campaign_id: int, state: EngineState, since: Bookmark) -> None:
    """Replay what happened while the state was built, and take up the leases and skips."""
    introduce(session, campaign_id, state)
    revised = select(Revision.answer_id).where(Revision.id > since.revision_id)
    # An import raises the revision, and leaves its answers to the next engine.
    given = (counted_answers(campaign_id), col(Answer.phase) != AnswerPhase.IMPORTED)
    for changed in (col(Answer.id) > since.answer_id, col(Answer.id).in_(revised)):
        coded = {}
        if isinstance(state.engine, CodebookLabelling):
            coded = {
                answer.id: Coded(answer.responses, answer.version)
                for answer in read_answers(session, state.engine.codebook, *given, changed)
            }
        for answer in session.exec(select(Answer).where(*given, changed)):
            if said := coded.get(answer.id, answer.choice_id):
                state.record(answer.worker_id, answer.task_id, said, answer.phase)
    for worker_id, task_id in session.exec(
        select(Skip.worker_id, Skip.task_id).where(Skip.campaign_id == campaign_id)
    ):
        state.skip(worker_id, task_id)
    for lease in session.exec(
        select(Lease).where(Lease.campaign_id == campaign_id, ~col(Lease.expired))
    ):
        state.hold(lease.worker_id, lease.task_id, lease.phase)


def load_tasks(session: Session, campaign: Campaign) -> tuple[Choices, Vectors]:
    connection = session.connection()
    listed: dict[int | None, list[int]] = defaultdict(list)
    for task_id, choice_id in connection.execute(
        select(Choice.task_id, Choice.id)
        .where(Choice.plain(campaign.id))
        .order_by(col(Choice.task_id), col(Choice.position))
    ):
        listed[task_id].append(choice_id)
    shared = tuple(listed[None])
    domains = load_vectors(session, campaign)
    if not shared:
        domains = {task: vector for task, vector in domains.items() if task in listed}
    return {task: tuple(listed[task]) if task in listed else shared for task in domains}, domains


def _choice_engine(session: Session, campaign: Campaign) -> tuple[LiveLabelling, Choices]:
    choices, domains = load_tasks(session, campaign)
    known = select(Gold.task_id, Gold.choice_id, Gold.role).where(Gold.campaign_id == campaign.id)
    gold = [row for row in session.exec(known) if row[1] in choices.get(row[0], ())]
    answers = select(Answer.task_id, Answer.worker_id, Answer.choice_id)
    misfits = []

    def fitting() -> Iterator[tuple[int, int, int]]:
        rows = session.connection().execute(answers.where(counted_answers(campaign.id)))
        for task, worker, choice in rows:
            if choice in choices.get(task, ()):
                yield task, worker, choice
            elif task in choices:
                misfits.append((worker, task))

    engine = LiveLabelling(
        choices,
        domains,
        campaign.policy,
        seed=campaign.id,
        method=campaign.method,
        gold={task: choice for task, choice, _ in gold},
        random_gold=[task for task, _, role in gold if role in FAIR_SAMPLE],
        history=load_history(session, campaign.id),
        answers=fitting(),
    )
    for worker, task in misfits:
        engine.skip(worker, task)  # Nobody can answer a task twice.
    return engine, choices


def _codebook_engine(
    session: Session, campaign: Campaign, codebook: Codebook
) -> tuple[CodebookLabelling, Choices]:
    domains = load_vectors(session, campaign)
    ours = Known.campaign_id == campaign.id
    values = read_known(session, codebook, ours)
    sources = select(Known.task_id, Known.question_id, col(Known.source), col(Gold.role))
    sources = sources.where(ours)
    known = [
        KnownValue(task, question, values[task][question], is_fair_sample(source, role))
        for task, question, source, role in session.exec(
            sources.outerjoin(Gold, col(Gold.task_id) == Known.task_id)
        )
        if task in domains and question in values.get(task, ())
    ]
    finished = select(Task.id, Task.finished_in).where(Task.within(campaign))
    finished_in = {task: version for task, version in session.exec(finished) if version is not None}
    # Learning answers count for nothing, so nobody is left to label a learning task's rest.
    learning = select(Gold.task_id).filter_by(campaign_id=campaign.id, role=GoldRole.LEARNING)
    finished_in |= dict.fromkeys(session.exec(learning), 0)
    engine = CodebookLabelling(
        codebook,
        list(domains),
        domains,
        campaign.policy,
        seed=campaign.id,
        method=campaign.method,
        known=known,
        history=load_history(session, campaign.id),
        answers=(
            Submission(answer.task_id, answer.worker_id, answer.responses, answer.version)
            for answer in read_answers(session, codebook, counted_answers(campaign.id))
            if answer.task_id in domains
        ),
        finished_in=finished_in,
    )
    return engine, dict.fromkeys(domains, ())
