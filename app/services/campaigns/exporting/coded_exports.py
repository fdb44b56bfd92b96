"""The labels and answers of a campaign with a codebook."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sqlmodel import Session, col, select

from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import SEPARATOR, Multi
from crowdsift.algorithms.questions.pair import Pair
from crowdsift.algorithms.results.label_table import LabelTable, free_names
from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, Known, KnownSource, Response, Task
from crowdsift.app.services.campaigns.exporting import label_sources, team_exports
from crowdsift.app.services.campaigns.exporting.export_table import (
    ANSWER_DETAILS,
    Export,
    Wanted,
    answers_query,
    detail_cells,
    without_clashes,
    yes_or_no,
)
from crowdsift.app.services.common.domains import domain_names
from crowdsift.app.services.importing import steps
from crowdsift.app.services.results.profiles import response_cells
from crowdsift.app.services.review.answer_sheet import answers_in_use
from crowdsift.app.services.tasks.labels import Labels
from crowdsift.app.services.tasks.team_labels import TeamLabels
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.fields import shown_cells
from crowdsift.app.storage.responses import read_answers

Sources = dict[int, dict[int, str | None]]  # By question and task.

SOURCE_WORDS = {
    KnownSource.GOLD: "gold",
    KnownSource.ADJUDICATION: "adjudicated",
    KnownSource.AUDIT: "audited",
}


def label_table(session: Session, campaign: Campaign, current: Labels, sheet: LabelSheet) -> Export:
    """A row a task: its labels, where it stands, and then the lab's own columns."""
    answers = read_answers(session, sheet.codebook, answers_in_use(campaign))
    table = LabelTable(sheet, ((answer.task_id, answer.responses) for answer in answers))
    in_order = select(Task).where(Task.within(campaign)).order_by(col(Task.position))
    tasks = [(task, shown_cells(task)) for task in session.connection().execute(in_order)]
    domains, team = domain_names(session), current.team
    sources = _team_sources(team) if team else _sources(session, campaign)
    known = [q for q in table.questions if q.has_right_answer and q.id in sources]
    last: dict[str, label_sources.Sources] = {}
    if campaign.uses_models and not team:
        for q in (q for q in table.questions if q.has_right_answer):
            sources[q.id] = label_sources.question_sources(sheet, q) | sources[q.id]
            last |= {} if q in known else {f"{q.name}_source": sources[q.id]}
    shown = list(dict.fromkeys(name for _, cells in tasks for name in cells if cells[name]))
    extra = list(dict.fromkeys(name for task, _ in tasks for name in task.extra))
    ours = ["answers", "status", *(f"{question.name}_source" for question in known), "domain"]
    columns = [*table.columns, *free_names(ours, table.columns)]

    def rows() -> Iterator[list[Cell]]:
        for task, cells in tasks:
            standing = current.of(task.id, task.retired)
            yield [
                task.name,
                *([None] * (len(table.columns) - 1) if task.retired else table.cells(task.id)),
                standing.answers,
                standing.status,
                *(sources[question.id].get(task.id) for question in known),
                domains[task.domain_id or campaign.domain_id],
                *map(cells.get, shown),
                *map(task.extra.get, extra),
            ]

    export, ids = Export(without_clashes(columns, shown + extra), rows()), [t.id for t, _ in tasks]
    if team:
        return team_exports.with_decisions(export, ids, team)
    return label_sources.with_sources(export, ids, last)


def answer_table(instance: Instance, campaign: Campaign, wanted: Wanted) -> Export:
    """A row an answer: `task`, `worker`, a column for each question, and the details."""
    lines = _answer_lines(instance, campaign.id, wanted)
    columns, time = next(lines)
    return Export(columns, lines, frozenset([time]))


def _answer_lines(instance: Instance, campaign_id: int, wanted: Wanted) -> Iterator[Any]:
    """The columns with the name of the time's, then the rows: all from one read."""
    with steps.whole_view(instance, campaign_id) as (session, campaign):
        codebook = load_codebook(session, campaign)
        assert codebook is not None
        questions = _with_responses(session, campaign, codebook)
        # For these a blank cell means "none of them", so it must be told from "was not asked".
        optional = [q for q in questions if isinstance(q, Multi) and not q.required]
        has_pairs = any(isinstance(question, Pair) for question in questions)
        theirs = ["task", "worker", *free_names([q.name for q in questions], ["task", "worker"])]
        ours = ANSWER_DETAILS + ["swapped"] * has_pairs + ["not_asked"] * bool(optional)
        names = free_names(ours, theirs)
        yield theirs + names, names[ours.index("time")]
        only = wanted(session)
        heads = session.connection().execute(answers_query(campaign_id, col(Answer.id)).where(only))
        answers = read_answers(session, codebook, Answer.campaign_id == campaign_id, only)
        for task, worker, id, *details in heads:
            answer = next(answer for answer in answers if answer.id == id)
            row = [task, worker, *response_cells(questions, answer.responses)]
            row += detail_cells(*details)
            if has_pairs:
                row.append(None if answer.swapped is None else yes_or_no(answer.swapped))
            if optional:
                absent = [q for q in optional if q.id not in answer.responses]
                shown = {q.id for q in codebook.shown(answer.responses)} if absent else set()
                row.append(SEPARATOR.join(q.name for q in absent if q.id in shown) or None)
            yield row


def _with_responses(session: Session, campaign: Campaign, codebook: Codebook) -> list[Question]:
    """The questions in use, and the retired ones to which somebody responded."""
    if len(codebook.active) == len(codebook.questions):
        return list(codebook.active)
    given = select(Response.question_id).join(Answer).where(Answer.campaign_id == campaign.id)
    answered = set(session.exec(given.distinct()))
    return [q for q in codebook.questions if not q.retired or q.id in answered]


def _team_sources(team: TeamLabels) -> Sources:
    return {
        q.id: {task: team_exports.source_of(one[q.id]) for task, one in team.verdicts.items()}
        for q in team.codebook.questions
    }


def _sources(session: Session, campaign: Campaign) -> Sources:
    """Where each known label came from."""
    known = select(Known.question_id, Known.task_id, Known.source).join(Task)
    sources: Sources = defaultdict(dict)
    for question, task, source in session.exec(
        known.where(Task.within(campaign), ~col(Task.retired))
    ):
        sources[question][task] = SOURCE_WORDS[KnownSource(source)]
    return sources
