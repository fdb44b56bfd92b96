"""What importing some rows would do to a campaign."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from sqlalchemy import Row
from sqlmodel import Session, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.task_columns import TaskColumns
from crowdsift.app.files.task_rows import TaskRow
from crowdsift.app.limits import MAX_TASKS
from crowdsift.app.media import stored_name
from crowdsift.app.models import Answer, Campaign, Detection, Gold, Revision, Task
from crowdsift.app.priority import giving_way
from crowdsift.app.services.choices import choices_by_task
from crowdsift.app.services.domains import domain_names

BareTask = Row[Any]  # With the columns of `Task`.


@dataclass(frozen=True, slots=True)
class NewTask:
    row: TaskRow
    name: str
    fingerprint: str | None


@dataclass(frozen=True, slots=True)
class Update:
    row: TaskRow
    task_id: int
    name: str
    parts: tuple[str, ...]  # Of text, media, choices, gold, explanation, domain and extra.


@dataclass
class Changes:
    new: list[NewTask] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    unchanged: int = 0
    columns: TaskColumns | None = None

    def __str__(self) -> str:
        counts = {
            "added": len(self.new),
            "updated": len(self.updates),
            "already there": self.unchanged,
        }
        return "Tasks: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) + "."


def compare(
    session: Session, campaign: Campaign | None, rows: Sequence[TaskRow], file_name: str
) -> Changes:
    stored = _Stored(session, campaign)
    changes, problems = Changes(), []
    taken = stored.by_name.keys() | {row.id for row in rows}
    numbers = (name for number in count(1) if (name := str(number)) not in taken)
    for row, fingerprint in giving_way(zip(rows, _fingerprints(rows), strict=True)):
        task = stored.by_name.get(row.id) if row.id else stored.by_fingerprint.get(fingerprint)
        if task is None:
            changes.new.append(NewTask(row, row.id or next(numbers), fingerprint))
        elif parts := stored.differences(task, row):
            changes.updates.append(Update(row, task.id, task.name, parts))
            if "choices" in parts and (lost := stored.needed_choice_lost(task, row)):
                problems.append(
                    f"Line {row.line}: The choice “{lost}” is gone, but answers or the gold use "
                    "it. To reword it, rename it on the task’s page."
                )
        else:
            changes.unchanged += 1
    if problems:
        raise BadRows(file_name, problems)
    check_campaign_size(len(stored.by_name) + len(changes.new))
    return changes


def check_campaign_size(tasks: int) -> None:
    if tasks > MAX_TASKS:
        raise UserError(f"A campaign can have at most {MAX_TASKS:,} tasks.")


def _fingerprints(rows: Sequence[TaskRow]) -> Iterator[str | None]:
    """Rows without ids are known by their content. A file may hold the same content twice."""
    occurrences: Counter[str] = Counter()
    for row in rows:
        if row.id:
            yield None
            continue
        content = json.dumps([row.text, _media_of(row), row.choices]).encode()
        digest = hashlib.sha256(content).hexdigest()[:24]
        occurrences[digest] += 1
        yield f"{digest}-{occurrences[digest]}"


def _media_of(row: TaskRow) -> str | None:
    return stored_name(row.media.read(), row.media.suffix) if row.media else None


class _Stored:
    """A campaign's tasks as they are now."""

    def __init__(self, session: Session, campaign: Campaign | None) -> None:
        self._session = session
        self.by_name: dict[str, BareTask] = {}
        self.by_fingerprint: dict[str | None, BareTask] = {}
        if campaign is None:
            return
        # Bare rows take far less memory than objects.
        for task in giving_way(
            session.connection().execute(select(Task).where(Task.within(campaign)))
        ):
            self.by_name[task.name] = self.by_fingerprint[task.fingerprint] = task
        self._domains = domain_names(session)
        self._usual_domain = campaign.domain_id
        detected = select(Detection.task_id).where(Detection.campaign_id == campaign.id)
        self._detected = set(session.exec(detected))
        self._choices = choices_by_task(session, campaign.id)
        self._texts = {key: text for own in self._choices.values() for text, key in own.items()}
        gold = select(Gold.task_id, Gold.choice_id).where(Gold.campaign_id == campaign.id)
        self._gold = dict(session.exec(gold).all())

    def differences(self, task: BareTask, row: TaskRow) -> tuple[str, ...]:
        """Blank gold, explanation and domain cells leave alone what the owner may have set."""
        own_choices = tuple(self._choices.get(task.id, ()))
        gold = self._texts[self._gold[task.id]] if task.id in self._gold else None
        given = None if task.id in self._detected else task.domain_id
        if row.exported:
            given = task.domain_id or self._usual_domain
        domain = self._domains[given] if given else ""
        # A row known by its content is as it was imported; a difference is the owner's fix.
        same_choices = row.choices == own_choices
        differs = {
            "text": row.id and row.text != task.text,
            "media": row.id and not row.keeps_media and _media_of(row) != task.media,
            "choices": row.id and not same_choices,
            "gold": row.gold and row.gold != gold and (row.id or same_choices),
            "explanation": row.explanation and row.explanation != task.explanation,
            "domain": row.domain and name_key(row.domain) != name_key(domain),
            "extra": any(task.extra.get(name, "") != cell for name, cell in row.extra.items()),
        }
        return tuple(part for part, changed in differs.items() if changed)

    def needed_choice_lost(self, task: BareTask, row: TaskRow) -> str | None:
        answers = select(Answer.choice_id).where(Answer.task_id == task.id)
        earlier = select(Revision.earlier_choice_id).join(Answer).where(Answer.task_id == task.id)
        needed = {*self._session.exec(answers), *self._session.exec(earlier)}
        if task.id in self._gold and not row.gold:
            needed.add(self._gold[task.id])
        offered = row.choices or self._choices.get(None, ())
        return next((self._texts[c] for c in sorted(needed) if self._texts[c] not in offered), None)
