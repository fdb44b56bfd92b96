"""A campaign's answers under labels that can be compared from task to task."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, Campaign, Choice, Gold, Membership, Task, Worker
from crowdsift.app.services.common.domains import domain_names
from crowdsift.app.storage.coding import read_coding, read_kept_versions
from crowdsift.app.storage.responses import read_answers

# Beyond this, a page judges a sample, so that it opens at once. The report reads everything.
MOST_ANSWERS_FOR_A_PAGE = 30_000
_PRIME, _SCRAMBLER = 1_000_003, 618_034  # In the golden ratio, which spreads ids evenly.


@dataclass(frozen=True)
class AnswerSheet:
    answers: list[tuple[int, int, str]]  # (task, worker, label), in the order given.
    seconds: list[float | None]
    gold: dict[int, str]  # With adjudications and audits, which answers are judged against too.
    domain_of: dict[int, str]
    label_of: dict[int, str]  # By choice id.
    shared: list[str]
    all_shared: bool

    def order(self, campaign: Campaign) -> list[str] | None:
        return self.shared if campaign.ordered_choices and self.all_shared else None


def read_sheet(session: Session, campaign: Campaign, which: ColumnElement[bool]) -> AnswerSheet:
    """Reads a campaign's answers under comparable labels.

    A task's own choices go by their position, as in an exam.
    """
    connection, names = session.connection(), domain_names(session)
    choices = connection.execute(
        select(Choice.id, Choice.task_id, Choice.position, Choice.text)
        .where(Choice.plain(campaign.id))
        .order_by(col(Choice.task_id), col(Choice.position))
    ).all()
    label_of = {key: f"Choice {at + 1}" if task else text for key, task, at, text in choices}
    shared = [text for _, task, _, text in choices if task is None]
    given = (
        select(Answer.task_id, Answer.worker_id, Answer.choice_id, Answer.seconds)
        .add_columns(col(Task.domain_id))
        .join(Task, col(Task.id) == Answer.task_id)
        .where(which, ~col(Task.retired))
        .order_by(col(Answer.id))
    )
    answers, seconds, domain_of = [], [], {}
    for task, worker, choice, took, domain in connection.execute(given):
        answers.append((task, worker, label_of[choice]))
        seconds.append(took)
        domain_of[task] = names[domain or campaign.domain_id]
    known = select(Gold.task_id, Gold.choice_id).where(Gold.campaign_id == campaign.id)
    gold = {task: label_of[c] for task, c in session.exec(known) if c and task in domain_of}
    return AnswerSheet(
        answers, seconds, gold, domain_of, label_of, shared, len(shared) == len(choices)
    )


def read_responses(
    session: Session, codebook: Codebook, *where: ColumnElement[bool]
) -> ResponseTable:
    """Reads the answers of a campaign with a codebook."""
    kept, answers = read_kept_versions(session, *where), read_answers(session, codebook, *where)
    rows = ((a.task_id, a.worker_id, a.responses, a.version, a.swapped) for a in answers)
    return ResponseTable(rows, kept)


def read_round(
    session: Session, campaign: Campaign, codebook: Codebook, round: int
) -> ResponseTable:
    """Reads any campaign's answers in use, as they stood after that round."""
    in_use = answers_in_use(campaign)
    kept = read_kept_versions(session, in_use, after=round) if campaign.has_team else None
    answers = read_coding(session, codebook, in_use, after=round)
    return ResponseTable(((a.task_id, a.worker_id, a.responses, a.version) for a in answers), kept)


def member_names(session: Session, campaign: Campaign) -> dict[int, str]:
    members = select(Worker.id, Worker.name).join(Membership)
    return dict(session.exec(members.where(Membership.campaign_id == campaign.id)).all())


def answers_in_use(campaign: Campaign) -> ColumnElement[bool]:
    """Selects the counted answers to the tasks that are not retired."""
    retired = select(Task.id).where(Task.within(campaign), col(Task.retired)).correlate(None)
    return and_(counted_answers(campaign.id), ~col(Answer.task_id).in_(retired))


def sample_of(campaign: Campaign, answers: int) -> ColumnElement[bool]:
    """Selects the counted answers: all, or those to a fixed, pseudo-random share of the tasks."""
    if answers <= MOST_ANSWERS_FOR_A_PAGE:
        return counted_answers(campaign.id)
    drawn = col(Task.id) * _SCRAMBLER % _PRIME < _PRIME * MOST_ANSWERS_FOR_A_PAGE // answers
    tasks = select(Task.id).where(Task.within(campaign), drawn).correlate(None)
    return and_(counted_answers(campaign.id), col(Answer.task_id).in_(tasks))
