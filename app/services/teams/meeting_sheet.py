"""A team's disagreements as a sheet, with empty columns for what a meeting decides."""

from sqlmodel import select

from crowdsift.algorithms.questions.base import Cell, Question, Value
from crowdsift.algorithms.questions.multi import SEPARATOR
from crowdsift.algorithms.questions.single import WithChoices
from crowdsift.algorithms.questions.text import FreeText
from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.tasks.team_labels import TeamLabels
from crowdsift.app.services.tasks.verdicts import Basis, Verdict
from crowdsift.app.services.teams import disputes
from crowdsift.app.services.teams.disputes import Dispute
from crowdsift.app.storage.fields import shown_cells

NO_TICKS = "(none)"
LONGEST_CELL = 30_000  # Excel holds little more.
BEFORE, AFTER = ["task", "question", "shown"], ["notes", "status", "decision", "reason", "stamp"]


def sheet(
    instance: Instance, campaign: Campaign, question_id: int | None
) -> tuple[list[str], list[list[Cell]]]:
    """A row for each dispute, decided or not, and for each follow-up that waits for one."""
    team = disputes.team_of(instance, campaign)
    only = disputes.question_in(team, question_id)
    every = (Dispute(*one) for one in team.each() if only is None or one[1].id == only.id)
    chosen = [one for one in every if one.pile or one.verdict.basis == Basis.WAITING]
    ids = {one.task_id for one in chosen}
    with instance.db.read() as session:
        stored = session.connection().execute(select(Task).where(Task.within(campaign)))
        tasks = {task.id: task for task in stored if task.id in ids}
        names = disputes.coder_names(session, campaign)
        flags = disputes.flags_on(session, campaign, ids)
    present = {worker for task in ids for worker in team.answers[task]}
    coders = {worker: name for worker, name in names.items() if worker in present}
    rows: list[list[Cell]] = []
    for one in chosen:
        task, question, verdict = tasks[one.task_id], one.question, one.verdict
        ruling = verdict.ruling
        decision, reason = (ruling.value, ruling.reason) if ruling else (None, "")
        rows.append(
            [
                task.name,
                question.name,
                _shown(shown_cells(task)),
                *(cell_of(question, verdict.responses.get(worker)) for worker in coders),
                _notes(team, one.task_id, flags.get(one.task_id, {}), names),
                _status(question, verdict),
                cell_of(question, decision),
                reason,
                responses_stamp(verdict) + decision_stamp(decision, reason),
            ]
        )
    return [*BEFORE, *free_names(list(coders.values()), BEFORE + AFTER), *AFTER], rows


def responses_stamp(verdict: Verdict) -> str:
    """Begins with a letter, so that no spreadsheet takes it for a number."""
    return "r" + digest(str(sorted(verdict.responses.items())))[:6]


def decision_stamp(value: Value, reason: str) -> str:
    return "x" + digest(str((value, reason)))[:6]


def cell_of(question: Question, value: Value) -> Cell:
    """A response in the choices' own words, except where a word is another choice's code."""
    if value is None or not isinstance(question, WithChoices):
        return None if value is None else question.to_cell(value)
    chosen = (choice for choice in question.choices if choice.id in question.chosen(value))
    words = (c.text if question.find_choice(c.text) is c else c.name for c in chosen)
    return SEPARATOR.join(words) or NO_TICKS


def _shown(cells: dict[str, str]) -> str:
    lines = (f"{name}: {cell}" if len(cells) > 1 else cell for name, cell in cells.items() if cell)
    return "\n".join(lines)[:LONGEST_CELL]


def _notes(team: TeamLabels, task: int, flags: dict[int, str], names: dict[int, str]) -> str:
    texts = (team.of(task, q).responses for q in team.codebook.active if isinstance(q, FreeText))
    said = (pair for notes in (*texts, flags) for pair in notes.items())
    return "\n".join(f"{names[who]}: {note}" for who, note in said if who in names)[:LONGEST_CELL]


def _status(question: Question, verdict: Verdict) -> str:
    if ruling := verdict.ruling:
        return f"decided by {ruling.by}" + "; responses changed since" * ruling.outdated
    if verdict.value is not None:
        return f"{verdict.basis}: {cell_of(question, verdict.value)}"
    return "depends on an earlier question" if verdict.basis == Basis.WAITING else "conflict"
