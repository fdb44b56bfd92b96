"""Reads a meeting's sheet back: what its decisions would change, and storing them all or none."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import BadResponse, NameIndex, Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.app.errors import UserError
from crowdsift.app.files.column_names import GOLD, LABEL, TASK, named
from crowdsift.app.files.problems import BadRows, quoted, unnamed_column
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table, read_table_file
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.tasks.conflicts import Outdated
from crowdsift.app.services.tasks.team_labels import TeamLabels, read_team
from crowdsift.app.services.tasks.verdicts import Basis, Ruling, differ
from crowdsift.app.services.teams import decisions, disputes, meeting_sheet
from crowdsift.app.services.teams.decisions import Decision
from crowdsift.app.services.teams.disputes import Dispute
from crowdsift.app.storage.coding import as_codebook

MOST_AT_ONCE = 5000  # They are stored in one write, for which coders wait.
CLOSED = {
    Basis.GOLD: "That question has gold, which a sheet does not change.",
    Basis.AUDITED: "That question was audited, which a sheet does not change.",
    Basis.HIDDEN: "That follow-up does not apply, given the earlier labels. Clear its decision.",
    Basis.WAITING: "That is a follow-up. Decide the question before it too.",
}


@dataclass(frozen=True)
class Entry:
    """A row that holds a decision."""

    place: str
    task_id: int
    task: str
    question: Question
    value: Value
    reason: str
    stamp: str


@dataclass
class Plan:
    changes: list[tuple[Entry, Decision]] = field(default_factory=list)
    unchanged: int = 0
    blank: int = 0
    recoded: set[str] = field(default_factory=set)  # The changes' rows that show older responses.

    @property
    def in_order_of_concern(self) -> list[tuple[Entry, Decision]]:
        """The changes, first those that replace a decision or rest on older responses."""
        return sorted(
            self.changes,
            key=lambda one: not (one[1].dispute.verdict.ruling or one[0].place in self.recoded),
        )

    @property
    def state(self) -> str:
        """A digest of the changes and of what they replace, for the form to send back."""
        each = (
            (e.task_id, e.question.id, e.value, d.reason, d.dispute.state) for e, d in self.changes
        )
        return digest(str(list(each)))


def uploaded_table(folder: Path, encoding: str | None) -> Table:
    return read_table_file(next(filter(Path.is_file, folder.rglob("*"))), encoding=encoding)


def preview(instance: Instance, campaign: Campaign, table: Table) -> Plan:
    """What the sheet would change. Raises BadRows, which names every row at fault."""
    team = disputes.team_of(instance, campaign)
    with instance.db.read() as session:
        entries, problems = read_entries(session, campaign, team.codebook, table, {})
    plan = _plan(team, entries, problems)
    check(table, problems, len(plan.changes))
    plan.blank = len(table.rows) - len(entries)
    return plan


def check(table: Table, problems: Mapping[str, str], changes: int) -> None:
    """Refuses a sheet that has problems, which go by place, or too many changes."""
    if problems:
        places = map(table.place, table.rows)
        raise BadRows(table.name, [f"{at}: {problems[at]}" for at in places if at in problems])
    if changes > MOST_AT_ONCE:
        raise UserError(f"A sheet can change at most {MOST_AT_ONCE:,} decisions. Split it up.")


def apply(instance: Instance, campaign: Campaign, table: Table, seen: str, who: str) -> int:
    """Stores the changes if they are still those that were `seen`, and returns how many."""
    return store_plan(instance, campaign, preview(instance, campaign, table), seen, who)


def store_plan(instance: Instance, campaign: Campaign, plan: Plan, seen: str, who: str) -> int:
    model = disputes.model_for(instance, campaign)
    if not (entries := [entry for entry, _ in plan.changes]):
        return 0
    with instance.db.write() as session:
        version, campaign = campaign.codebook_version, campaigns.load(session, campaign.id)
        tasks = {entry.task_id for entry in entries}
        team = read_team(session, campaign, as_codebook(session, campaign), model, tasks)
        if version != campaign.codebook_version or (plan := _plan(team, entries, {})).state != seen:
            raise Outdated(
                "Nothing was stored, since responses or decisions changed in the meantime. "
                "This is what the sheet would change now."
            )
        decisions.store(session, campaign, [one for _, one in plan.changes], who, instance.clock())
    return len(entries)


def read_entries(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    table: Table,
    own: Mapping[int, Question],
) -> tuple[list[Entry], dict[str, str]]:
    """The rows with a decision, and by place what is wrong with those that cannot be read.

    `own` has the question of each task with choices of its own.
    """

    def column(*names: str, role: str = "") -> int | None:
        found = named(table.columns, names)
        if role and not found:
            raise unnamed_column(table.name, table.columns, role, names[0])
        return table.index(found[0]) if found else None

    asked = [question for question in codebook.active if question.has_right_answer]
    columns = (
        column(*TASK, "id", role="names the task"),
        column("question", role="" if len(asked) == 1 else "names the question"),
        column("decision", "consensus", "final", *GOLD, LABEL[0], role="holds the decisions"),
        column("reason"),
        column("stamp"),
    )
    stored = session.exec(select(Task.name, Task.id).where(Task.within(campaign))).all()
    tasks = NameIndex([(task[0], task) for task in stored])

    def entry(row: Row) -> Entry | None:
        if row.problem:
            raise UserError(row.problem)
        cells = ("" if at is None else row.cells[at].strip() for at in columns)
        name, variable, cell, reason, stamp = cells
        if not cell:
            return None
        if (task := tasks.find(name)) is None:
            raise UserError(f"This campaign has no task {quoted(name)}.")
        question = asked[0] if columns[1] is None else codebook.named(variable)
        if question is None or question not in asked:
            raise UserError(f"There is no question {quoted(variable)} with a right answer.")
        question = own.get(task[1], question)
        value, reason = _value(question, cell), decisions.checked_reason(reason)
        return Entry(table.place(row), task[1], task[0], question, value, reason, stamp)

    entries: list[Entry] = []
    problems = {}
    for row in table.rows:
        try:
            entries += filter(None, [entry(row)])
        except (UserError, BadResponse) as error:
            problems[table.place(row)] = str(error)
    return entries, problems


def _value(question: Question, cell: str) -> Value:
    if isinstance(question, Multi) and not question.find_choice(cell):
        cell = "" if cell.casefold() in (meeting_sheet.NO_TICKS, "none") else cell
    value = question.from_cell(cell)
    if breach := question.breach(value):
        raise BadResponse(breach)
    return value


def by_task(entries: list[Entry], problems: dict[str, str]) -> dict[int, list[Entry]]:
    """Each task's rows, without repeats. A row that contradicts an earlier one is a problem."""
    first: dict[tuple[int, int], Entry] = {}
    found: dict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        earlier = first.setdefault((entry.task_id, entry.question.id), entry)
        if earlier is entry:
            found[entry.task_id].append(entry)
        elif earlier.value != entry.value:
            problems[entry.place] = f"{earlier.place} decides the same question differently."
    return found


def retired_choice(entry: Entry, label: Value) -> str | None:
    """What is wrong, if the row brings in a choice that is no longer offered."""
    choices = (entry.question.choice[id] for id in entry.question.chosen(entry.value))
    if (retired := [choice for choice in choices if choice.retired]) and label != entry.value:
        return f"{quoted(retired[0].text)} is no longer one of the choices."
    return None


def _plan(team: TeamLabels, entries: list[Entry], problems: dict[str, str]) -> Plan:
    """Takes each task's rows in the codebook's order, so that a follow-up sees its parent's."""
    plan, order = Plan(), {id: at for at, id in enumerate(team.codebook.by_id)}
    for task, own in by_task(entries, problems).items():
        so_far: dict[int, Ruling] = {}
        for entry in sorted(own, key=lambda entry: order[entry.question.id]):
            dispute = Dispute(task, entry.question, team.judged(task, so_far)[entry.question.id])
            if _changes_nothing(entry, dispute):
                plan.unchanged += 1
            elif problem := _obstacle(team, entry, dispute):
                problems[entry.place] = problem
            else:
                so_far[entry.question.id] = Ruling(entry.value, Basis.ADJUDICATED)
                plan.changes.append((entry, Decision(dispute, entry.value, entry.reason)))
                if entry.stamp and not _shows_responses(entry, dispute):
                    plan.recoded.add(entry.place)
    return plan


def _changes_nothing(entry: Entry, dispute: Dispute) -> bool:
    """A row that was left as it was downloaded never takes back what was decided since."""
    verdict, ruling = dispute.verdict, dispute.verdict.ruling
    if entry.stamp.endswith(meeting_sheet.decision_stamp(entry.value, entry.reason)):
        return True
    if ruling and verdict.basis == Basis.ADJUDICATED:
        return ruling.value == entry.value and entry.reason in ("", ruling.reason)
    is_settled = verdict.value is not None and not dispute.pile
    return is_settled and not differ(entry.question, (verdict.value, entry.value))


def _obstacle(team: TeamLabels, entry: Entry, dispute: Dispute) -> str | None:
    verdict = dispute.verdict
    if entry.task_id not in team.status:
        return f"Task {quoted(entry.task)} is retired."
    if verdict.basis in (Basis.GOLD, Basis.AUDITED) or disputes.disputes_on(team, entry.task_id):
        return retired_choice(entry, verdict.value) or CLOSED.get(verdict.basis)
    return f"Coders do not differ on task {quoted(entry.task)}, so there is nothing to decide."


def _shows_responses(entry: Entry, dispute: Dispute) -> bool:
    return entry.stamp.startswith(meeting_sheet.responses_stamp(dispute.verdict))
