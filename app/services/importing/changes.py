"""What importing some rows would do to a campaign."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import Any

from sqlalchemy import Row, func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.files.copies import free_name
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.files.tables.references import HeldWorks, Search, are_namesakes, title_of
from crowdsift.app.files.tasks.columns import TaskColumns
from crowdsift.app.files.tasks.rows import TaskRow
from crowdsift.app.limits import MAX_NAME_LENGTH, MAX_TASKS
from crowdsift.app.models import Answer, Campaign, Detection, Gold, Task
from crowdsift.app.services.common.domains import domain_names
from crowdsift.app.services.common.sizes import check_growth
from crowdsift.app.services.importing.consensus import refuse_late_gold
from crowdsift.app.services.importing.content import all_media, content_of
from crowdsift.app.services.importing.known_values import StoredKnown
from crowdsift.app.services.tasks.choices import choices_by_task, former_texts
from crowdsift.app.storage.media import stored_name
from crowdsift.app.storage.plain_sql import plain_sql

LONGEST_ID = MAX_NAME_LENGTH - len(" (500000)")
LEAD_IN = 60  # Characters shown before the first difference between two texts.

BareTask = Row[Any]  # With the columns of `Task`.


@dataclass(frozen=True, slots=True)
class NewTask:
    row: TaskRow
    name: str
    fingerprint: str | None
    # The stored file and its name, for a row that names another task's without supplying it.
    kept_media: str | None = None
    kept_media_name: str | None = None


@dataclass(frozen=True, slots=True)
class Update:
    row: TaskRow
    task_id: int
    name: str
    parts: tuple[str, ...]  # Of text, media, fields, choices, gold, explanation, domain and extra.
    extra: dict[str, str]  # The task's other columns, with the row's on top.
    old_text: str
    old_media: str | None
    answers: int
    overruled: bool  # Some of its gold is left out, since a reviewer decided otherwise.

    @property
    def replaces_content(self) -> bool:
        """Whether the row could as well be another task with the same id."""
        return not {"text", "media", "choices"}.isdisjoint(self.parts)

    @property
    def differing_texts(self) -> tuple[str, str]:
        """The old text and the new, without most of a long beginning that they share."""
        old, new = self.old_text, self.row.text
        start = sum(takewhile(bool, map(str.__eq__, old, new))) - LEAD_IN
        if old == new or start < LEAD_IN:
            return old, new
        return f"…{old[start:]}", f"…{new[start:]}"


@dataclass
class Changes:
    new: list[NewTask] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    unchanged: int = 0
    overruled: list[str] = field(default_factory=list)  # The ids of such updates' tasks.
    formats: dict[str, str] = field(default_factory=dict)  # Those that the campaign lacks so far.
    columns: TaskColumns | None = None
    hidden: list[str] = field(default_factory=list)  # The columns that annotators do not see.
    notes: list[str] = field(default_factory=list)
    # Why some rows cannot update their tasks. They can still be added as new ones.
    obstacles: list[str] = field(default_factory=list)
    search: Search | None = None  # A file of references that the campaign has not counted yet,
    duplicates: int = 0  # and how many of its records give no task.
    same_titles: list[str] = field(default_factory=list)  # Of references left out for that alone.
    task_names: list[str | None] = field(default_factory=list)  # Of the task that each row is.
    predictions: str = ""  # What became of those that came with the rows.

    @property
    def any(self) -> bool:
        return bool(self.new or self.updates or self.formats or self.search)

    @property
    def replacements(self) -> list[Update]:
        """The updates that replace a task's content. The most answered first."""
        replacing = (update for update in self.updates if update.replaces_content)
        return sorted(replacing, key=lambda update: -update.answers)

    def __str__(self) -> str:
        counts = {
            "added": len(self.new),
            "updated": len(self.updates),
            "already there": self.unchanged,
        }
        said = "Tasks: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) + "."
        if answered := [update for update in self.replacements if update.answers]:
            answers = counted(sum(update.answers for update in answered), "earlier answer")
            said += (
                f" What annotators see changed in {counted(len(answered), 'answered task')}, with "
                f"{answers} kept: {listed([update.name for update in answered])}."
            )
        if titles := self.same_titles:
            references = counted(len(titles), "reference")
            said += f" Left out {references} with the title of an earlier one: {listed(titles)}."
        return " ".join(filter(None, (said, self.predictions, self.overruled_note)))

    @property
    def overruled_note(self) -> str:
        if not self.overruled:
            return ""
        return (
            f"In {counted(len(self.overruled), 'task')}, the file’s gold differs from what was "
            f"decided in review, which stands: {listed(self.overruled)}. "
            "To change it, open the task’s page."
        )


def compare(
    session: Session,
    campaign: Campaign | None,
    rows: Sequence[TaskRow],
    shared_choices: Sequence[str],
    as_new: bool = False,
    formats: Mapping[str, str] | None = None,
    search: Search | None = None,
) -> Changes:
    """Works out which rows are new, changed or the same.

    With `as_new`, a row that would replace a task's content is added under another id.
    `formats` are those chosen for the rows' fields. If the rows are the references of a `search`,
    one that the campaign has from another is already there.
    """
    stored, changes = _Stored(session, campaign), Changes()
    taken = {*stored.by_name, *(row.id for row in rows if row.id)}
    numbers = (name for number in count(1) if (name := str(number)) not in taken)
    works = search and HeldWorks((task.text, task.extra) for task in stored.by_name.values())
    for row, fingerprint in zip(rows, _fingerprints(rows, stored if search else None), strict=True):
        task = stored.by_name.get(row.id) if row.id else stored.by_fingerprint.get(fingerprint)
        if task is None and works and (shared := works.duplicate_by(row.text, row.extra)):
            changes.unchanged += 1
            changes.task_names.append(None)
            if shared == "title":
                changes.same_titles.append(title_of(row.text, row.extra))
            continue
        if task is None:
            changes.new.append(NewTask(row, row.id or next(numbers), fingerprint))
            changes.task_names.append(changes.new[-1].name)
            continue
        update = stored.update(task, row)
        if update.replaces_content:
            fingerprint = f"{_digest(row)} as {row.id}"
            if added_before := stored.by_fingerprint.get(fingerprint):
                update = stored.update(added_before, replace(row, id=None))
            elif as_new:
                taken.add(name := free_name(task.name[:LONGEST_ID], taken))
                kept = (task.media, task.media_name) if row.keeps_media else (None, None)
                changes.new.append(NewTask(row, name, fingerprint, *kept))
                changes.task_names.append(name)
                continue
        changes.task_names.append(update.name)
        if update.overruled:
            changes.overruled.append(update.name)
        if not update.parts:
            changes.unchanged += 1
            continue
        changes.updates.append(update)
        if "choices" in update.parts and (lost := stored.needed_choice_lost(task, update.row)):
            changes.obstacles.append(
                f"Line {row.line}: The choice “{lost}” is gone, but answers or the gold use "
                "it. To reword it, rename it under Settings or on the task’s page."
            )
    if campaign and campaign.has_team:
        golden = {one.task_id: one.name for one in changes.updates if "gold" in one.parts}
        refuse_late_gold(session, campaign, golden)
    has = (campaign.field_formats if campaign else None) or {}
    changes.formats = {name: its for name, its in (formats or {}).items() if has.get(name) != its}
    searches = (campaign.searches if campaign else None) or {}
    if search and search.digest not in searches:
        # Tasks from before any file was counted were not counted as records either.
        changes.search = search
        changes.duplicates = search.records - len(changes.new if searches else rows)
    check_campaign_size(len(stored.by_name) + len(changes.new))
    longest = max((len(row.choices or shared_choices) for row in rows), default=0)
    check_growth(session, campaign, len(changes.new), max(longest, len(shared_choices)))
    return changes


def choices_in_use(session: Session, task_id: int, *, with_gold: bool) -> set[int]:
    """The choices that a task's answers, their earlier versions and its gold refer to."""
    rows = plain_sql(
        session,
        "SELECT choice_id FROM answer WHERE task_id = ?1"
        " UNION SELECT earlier_choice_id FROM revision JOIN answer ON answer.id = answer_id"
        " WHERE task_id = ?1"
        " UNION SELECT replaced_choice_id FROM gold WHERE task_id = ?1"
        " UNION SELECT choice_id FROM gold WHERE task_id = ?1 AND ?2",
        *(task_id, with_gold),
    )
    return {choice for (choice,) in rows if choice}


def check_campaign_size(tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise UserError(f"A campaign can have at most {MAX_TASKS:,} tasks.")


def _fingerprints(rows: Sequence[TaskRow], references: "_Stored | None") -> Iterator[str | None]:
    """A digest of each row's content.

    Rows without ids are known by their content. A file may hold the same content twice. A
    reference passes over the stored `references` that only share its title, such as “Editorial”.
    """
    occurrences: Counter[str] = Counter()
    used: set[str] = set()
    for row in rows:
        if row.id:
            yield None
            continue
        digest = _digest(row)
        occurrences[digest] += 1
        if references is None:
            yield f"{digest}-{occurrences[digest]}"
            continue
        for fingerprint in (f"{digest}-{number}" for number in count(1)):
            held = references.by_fingerprint.get(fingerprint)
            is_another = held is not None and are_namesakes(row.text, row.extra, held.extra)
            if fingerprint not in used and not is_another:
                used.add(fingerprint)
                yield fingerprint
                break


def _digest(row: TaskRow) -> str:
    shown = content_of(row, stored_name)
    return _content_digest(row.text, all_media(shown["media"], shown["fields"]), row.choices)


def _content_digest(text: str, media: str | None, choices: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps([text, media, choices]).encode()).hexdigest()[:24]


class _Stored:
    """A campaign's tasks as they are now."""

    def __init__(self, session: Session, campaign: Campaign | None) -> None:
        self._session, self._known = session, StoredKnown(session, campaign)
        self.by_name: dict[str, BareTask] = {}
        self.by_fingerprint: dict[str | None, BareTask] = {}
        if campaign is None:
            return
        # Bare rows take far less memory than objects.
        for task in session.connection().execute(select(Task).where(Task.within(campaign))):
            self.by_name[task.name] = self.by_fingerprint[task.fingerprint] = task
        self._domains = domain_names(session)
        self._usual_domain = campaign.domain_id
        detected = select(Detection.task_id).where(Detection.campaign_id == campaign.id)
        self._detected = set(session.exec(detected))
        self._choices = choices_by_task(session, campaign.id)
        self._former = former_texts(session, campaign.id)
        self._texts = {key: text for own in self._choices.values() for text, key in own.items()}
        gold = select(Gold.task_id, Gold.choice_id).where(Gold.campaign_id == campaign.id)
        self._gold = {task: choice for task, choice in session.exec(gold) if choice}
        answers = select(Answer.task_id, func.count()).where(Answer.campaign_id == campaign.id)
        self._answers = dict(session.exec(answers.group_by(col(Answer.task_id))).all())
        self._add_present_fingerprints()

    def _add_present_fingerprints(self) -> None:
        """Adds a second fingerprint for tasks with a renamed choice.

        A task without an id is also known by its choices as they are now called.
        """
        for task in self.by_name.values():
            if task.id in self._former and task.fingerprint:
                digest = _content_digest(
                    task.text, all_media(task.media, task.fields), list(self._choices[task.id])
                )
                self.by_fingerprint.setdefault(digest + task.fingerprint[len(digest) :], task)

    def update(self, task: BareTask, row: TaskRow) -> Update:
        row = self._in_present_words(task, row)
        before = (task.text, task.media_name, self._answers.get(task.id, 0))
        overruled = self._known.contradicts(task.id, row.known)
        if row.known:
            row = replace(row, known=self._known.news(task.id, row.known))
        parts = self._differences(task, row)
        shown = {one.name for one in row.fields}
        extra = {name: cell for name, cell in task.extra.items() if name not in shown} | row.extra
        return Update(row, task.id, task.name, parts, extra, *before, overruled)

    def _in_present_words(self, task: BareTask, row: TaskRow) -> TaskRow:
        """The row with its choices as they are now called.

        A row from before a choice was renamed still means that choice.
        """
        if not (row.choices and (former := self._former.get(task.id))):
            return row
        choices = tuple(former.get(choice, choice) for choice in row.choices)
        if len(set(choices)) < len(choices):  # It lists the former text beside the present one.
            return row
        return replace(row, choices=choices, gold=row.gold and former.get(row.gold, row.gold))

    def _differences(self, task: BareTask, row: TaskRow) -> tuple[str, ...]:
        """The parts of a task that a row would change.

        Blank gold, explanation and domain cells leave alone what the owner may have set.
        """
        own_choices = tuple(self._choices.get(task.id, ()))
        gold = self._texts[self._gold[task.id]] if task.id in self._gold else None
        given = None if task.id in self._detected else task.domain_id
        if row.exported:
            given = task.domain_id or self._usual_domain
        domain = self._domains[given] if given else ""
        # A row known by its content is as it was imported; a difference is the owner's fix.
        same_choices = row.choices == own_choices
        shown = content_of(row, stored_name) if row.id else {}
        # An export holds several fields as one text, which is no reason to join them.
        is_as_detailed = len(row.fields) >= len(task.fields or ())
        differs = {
            "text": row.id and row.text != task.text,
            "media": row.id
            and not row.keeps_media
            and all_media(shown["media"], shown["fields"]) != all_media(task.media, task.fields),
            "fields": row.id and is_as_detailed and shown["fields"] != task.fields,
            "choices": row.id and not same_choices,
            "gold": row.known or (row.gold and row.gold != gold and (row.id or same_choices)),
            "explanation": row.explanation and row.explanation != task.explanation,
            "domain": row.domain and name_key(row.domain) != name_key(domain),
            "extra": any(task.extra.get(name, "") != cell for name, cell in row.extra.items()),
        }
        return tuple(part for part, changed in differs.items() if changed)

    def needed_choice_lost(self, task: BareTask, row: TaskRow) -> str | None:
        needed = choices_in_use(self._session, task.id, with_gold=not row.gold)
        offered = row.choices or self._choices.get(None, ())
        return next((self._texts[c] for c in sorted(needed) if self._texts[c] not in offered), None)
