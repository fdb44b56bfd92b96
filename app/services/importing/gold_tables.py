"""Makes gold of tasks that a campaign already has: all of a table's, or none."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.coded.gold import read_coded_gold
from crowdsift.app.files.answers.gold import read_gold, task_column_of
from crowdsift.app.files.choices import matching_choice, renamed_choice
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import BadRows, check_length, listed, quoted
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks import question_gold
from crowdsift.app.files.tasks.gold import without_point
from crowdsift.app.files.tasks.predicted import without
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_TEXT_LENGTH
from crowdsift.app.models import Campaign, Gold, Task
from crowdsift.app.models.imports import StepKind
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import cleanup, steps
from crowdsift.app.services.importing.consensus import refuse_late_gold
from crowdsift.app.services.importing.known_values import StoredKnown
from crowdsift.app.services.importing.predictions.adding import task_ids
from crowdsift.app.services.importing.writing import CHUNK, QUESTIONS_CHANGED
from crowdsift.app.services.tasks.choices import choices_by_task, former_texts
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import encoded


@dataclass
class GoldChanges:
    counts: Counter[str] = field(default_factory=Counter)  # Of tasks.
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        others = (
            f", {self.counts[k]:,} {k}" for k in ("replaced", "already there") if self.counts[k]
        )
        return f"Gold: {self.counts['added']:,} added{''.join(others)}."


def add_gold(instance: Instance, campaign_id: int, table: Table, progress: Progress) -> GoldChanges:
    """Stores the table's gold in place of earlier gold. What was decided in review stands."""

    def unchanged(session: Session) -> Campaign:
        now = campaigns.load(session, campaign_id)
        if now.codebook_version != campaign.codebook_version:
            raise UserError(QUESTIONS_CHANGED)
        return now

    changes = GoldChanges()
    with cleanup.importing(instance):
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            codebook = load_codebook(session, campaign)
            stored = _Stored(session, campaign)
            table, explained = _explanations_apart(table, codebook)
            given: Mapping[str, Any] = (
                read_coded_gold(table, codebook, None, changes.notes)
                if codebook
                else read_gold(table)
            )
            new = dict(_new_gold(table, given, explained, stored, codebook, changes))
            if campaign.has_team:
                refuse_late_gold(session, campaign, {stored.ids[name]: name for name in new})
        if new or stored.reworded:
            rows = ((stored.ids[name], value, True) for name, value in new.items())
            planned = steps.of_kind(StepKind.GOLD, rows, CHUNK)
            planned += steps.of_kind(StepKind.UPDATES, stored.reworded, CHUNK)
            steps.store(instance, campaign_id, planned, progress)
            steps.commit(instance, campaign_id, unchanged)
    if stored.overruled:
        changes.notes.append(
            f"What was decided in review differs, and stands, for {listed(stored.overruled)}. "
            "To change it, open the task’s page."
        )
    return changes


def _explanations_apart(table: Table, codebook: Codebook | None) -> tuple[Table, dict[str, str]]:
    """The table without its explanations, and those by task. A question may have that name."""
    found = named(table.columns, ["explanation"])
    if not found or (codebook and codebook.named(found[0])):
        return table, {}
    pairs = zip(table.values(task_column_of(table, None)), table.values(found[0]), strict=True)
    return without(table, found[:1]), {task: text for task, text in pairs if text}


def _new_gold(
    table: Table,
    given: Mapping[str, Any],
    explained: Mapping[str, str],
    stored: "_Stored",
    codebook: Codebook | None,
    changes: GoldChanges,
) -> Iterator[tuple[str, object]]:
    """Each task whose gold would change, with the value for its step. Ends by refusing bad rows."""
    pairs = list(zip(table.values(task_column_of(table, None)), table.rows, strict=True))
    problems = [f"{table.place(row)}: It names no task." for task, row in pairs if not task]
    rows = dict(pairs)
    for written, value in given.items():
        name = written if written in stored.ids else without_point(written)
        try:
            if name not in stored.ids:
                raise UserError(f"There is no task {quoted(written)}.")
            new = stored.coded(name, value, codebook) if codebook else stored.plain(name, value)
            check_length("explanation", explained.get(written, ""), MAX_TEXT_LENGTH)
        except UserError as error:
            problems.append(f"{table.place(rows[written])}: {error}")
            continue
        is_overruled = stored.overruled[-1:] == [name]
        is_reworded = not is_overruled and stored.explain(name, explained.get(written, ""))
        if new is not None:
            changes.counts["replaced" if stored.is_gold(name) else "added"] += 1
            yield name, new
        elif not is_overruled:
            changes.counts["replaced" if is_reworded else "already there"] += 1
    if problems:
        raise BadRows(table.name, problems)


class _Stored:
    """A campaign's gold and decisions, and what a row would change in them."""

    def __init__(self, session: Session, campaign: Campaign) -> None:
        self.ids = task_ids(session, campaign)
        self.overruled: list[str] = []
        self._known = StoredKnown(session, campaign)
        self._choices = choices_by_task(session, campaign.id)
        self._former = former_texts(session, campaign.id)
        held = session.exec(select(Gold).where(Gold.campaign_id == campaign.id))
        self._gold = {gold.task_id: gold for gold in held}
        self.reworded: list[dict[str, Any]] = []  # As `updates.apply_updates` takes them.
        explained = select(Task.name, Task.explanation).where(Task.explanation != "")
        self._explanations = dict(session.exec(explained.where(Task.within(campaign))).all())

    def explain(self, name: str, text: str) -> bool:
        """Notes a task's explanation, and says whether it is new. A blank changes nothing."""
        if text in ("", self._explanations.get(name, "").strip()):
            return False
        self.reworded.append({"task": self.ids[name], "explanation": text})
        return True

    def is_gold(self, name: str) -> bool:
        held = self._gold.get(self.ids[name])
        return held is not None and held.role in KNOWN_AHEAD

    def plain(self, name: str, label: str) -> int | None:
        """The place of the label among the task's choices, or None if nothing is to change."""
        task = self.ids[name]
        whose = task if task in self._choices else None
        offered = self._choices[whose]
        texts = list(offered)
        choice = (
            matching_choice(label, texts)
            or matching_choice(without_point(label), texts)
            or renamed_choice(label, self._former.get(whose, {}))
        )
        if choice is None:
            raise UserError(
                f"The gold answer {quoted(label)} is not one of the choices: {listed(texts)}."
            )
        held = self._gold.get(task)
        if held and held.choice_id == offered[choice]:
            return None
        if held and not self.is_gold(name):
            self.overruled.append(name)
            return None
        return texts.index(choice)

    def coded(self, name: str, known: Responses, codebook: Codebook) -> dict[str, Any] | None:
        """The values that are new, or None. They must be ones that an annotator could give."""
        question_gold.check_gold(known, codebook)
        if self._known.contradicts(self.ids[name], known):
            self.overruled.append(name)
        return encoded(self._known.news(self.ids[name], known)) or None
