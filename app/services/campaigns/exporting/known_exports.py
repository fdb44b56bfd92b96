"""The tables of what is known of a campaign's tasks: their gold, and what was decided."""

from collections.abc import Iterator
from typing import Any

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Choice, Gold, Known, KnownSource, Task
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services.campaigns.exporting.coded_exports import SOURCE_WORDS
from crowdsift.app.services.campaigns.exporting.export_table import Export, marked, timestamp
from crowdsift.app.services.importing import steps
from crowdsift.app.services.results.profiles import response_cells
from crowdsift.app.services.tasks.choices import choice_texts
from crowdsift.app.services.tasks.labels import DECIDED_WORDS
from crowdsift.app.services.teams.meeting_sheet import NO_TICKS
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.coding import ONLY_NAME
from crowdsift.app.storage.responses import read_known, value_reader

DECISION_COLUMNS = ["task", "question", "decision", "source", "decided_by", "reason", "time"]


def gold_table(instance: Instance, campaign: Campaign) -> Export:
    """A row for each gold task in use, with `gold` or a column for each question."""
    with steps.whole_view(instance, campaign.id) as (session, campaign):
        query = select(Gold, Task.name, Task.explanation).join(Task)
        query = query.where(*_in_use(campaign), col(Gold.role).in_(KNOWN_AHEAD))
        found = list(session.connection().execute(query.order_by(col(Task.position))))
        cells: dict[int, list[Cell]]
        if codebook := load_codebook(session, campaign):
            questions = [question for question in codebook.active if question.has_right_answer]
            ours = (Known.campaign_id == campaign.id, Known.source == KnownSource.GOLD)
            known = read_known(session, codebook, *ours)
            cells = {g.task_id: response_cells(questions, known.get(g.task_id, {})) for g in found}
            columns = ["task", *free_names([question.name for question in questions], ["task"])]
        else:
            texts, columns = choice_texts(session, campaign.id), ["task", "gold"]
            cells = {gold.task_id: [texts.get(gold.choice_id)] for gold in found}
    return Export(
        [*columns, *free_names(["explanation", "role"], columns)],
        [[gold.name, *cells[gold.task_id], gold.explanation, str(gold.role)] for gold in found],
    )


def decision_table(instance: Instance, campaign: Campaign) -> Export:
    """A row for each question of a task that was adjudicated or audited."""
    with steps.whole_view(instance, campaign.id) as (session, campaign):
        decisions = _coded_decisions if campaign.has_codebook else _plain_decisions
        return marked(campaign, Export(DECISION_COLUMNS, list(decisions(session, campaign))))


def _plain_decisions(session: Session, campaign: Campaign) -> Iterator[list[Cell]]:
    query = select(Gold, Task.name, Choice.text).join(Task, col(Task.id) == Gold.task_id)
    query = query.join(Choice, col(Choice.id) == Gold.choice_id)
    query = query.where(*_in_use(campaign), col(Gold.role).in_(DECIDED_WORDS))
    for row in session.connection().execute(query.order_by(col(Task.position))):
        yield [row.name, ONLY_NAME, row.text, DECIDED_WORDS[row.role], *_details(row)]


def _coded_decisions(session: Session, campaign: Campaign) -> Iterator[list[Cell]]:
    codebook = load_codebook(session, campaign)
    assert codebook is not None
    asked = {q.id: (q, value_reader(q)) for q in codebook.active if q.has_right_answer}
    query = select(Known, Task.name).join(Task).where(*_in_use(campaign))
    query = query.where(Known.source != KnownSource.GOLD, col(Known.question_id).in_(asked))
    in_order = query.order_by(col(Task.position), col(Known.question_id))
    for row in session.connection().execute(in_order):
        question, read = asked[row.question_id]
        if (value := read(tuple(row.value) if isinstance(row.value, list) else row.value)) is None:
            continue
        cell = NO_TICKS if isinstance(question, Multi) and not value else question.to_cell(value)
        yield [row.name, question.name, cell, SOURCE_WORDS[row.source], *_details(row)]


def _details(row: Any) -> list[Cell]:
    return [row.ruled_by, row.reason, None if row.ruled_at is None else timestamp(row.ruled_at)]


def _in_use(campaign: Campaign) -> tuple[Any, ...]:
    return Task.within(campaign), ~col(Task.retired)
