"""A task as it is shown: its content and choices, and nothing about its answer."""

import json
from dataclasses import dataclass
from hashlib import blake2b

from sqlmodel import Session, col, select

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import NotFound
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.tasks.shown_fields import ShownField, arranged
from crowdsift.app.storage.codebooks import codebook_at
from crowdsift.app.storage.fields import files_of
from crowdsift.app.storage.media import media_type
from crowdsift.app.storage.plain_sql import plain_sql

CHANGED = phrase("This task changed while it was open, so that was not saved. Please look again.")


@dataclass(frozen=True)
class Card:
    task_id: int
    text: str
    media: str | None
    choices: dict[int, str]  # Empty with a codebook.
    codebook: Codebook | None = None
    swapped: bool = False  # Whether a pair's column `b` stands first.
    fields: tuple[ShownField, ...] = ()  # If it has any, they are shown and not `text` and `media`.

    @property
    def media_kind(self) -> str | None:
        """“image”, “audio” or None."""
        return self.media and media_type(self.media).partition("/")[0]

    def media_file(self, number: int | None) -> str | None:
        """The stored name of the file with that number, or without one of the first."""
        files = {file.number: file.name for field in self.fields for file in field.files}
        return self.media if number is None else files.get(number)

    @property
    def fingerprint(self) -> str:
        """A digest of all that is shown, to tell whether an answer was given to this very card."""
        shown: list[object] = [self.text, self.media, list(self.choices.items())]
        if self.codebook:
            shown.append(self.codebook.version)
        # The texts are all in `text`. Their format is left out, as it changes no word.
        shown += [[f.heading, *(file.name for file in f.files)] for f in self.fields if f.files]
        return blake2b(json.dumps(shown).encode(), digest_size=8).hexdigest()

    def differs_from(self, shown: str | None) -> bool:
        """Whether the card has changed since it had that fingerprint, if one is known."""
        return bool(shown) and shown != self.fingerprint


def card_for(session: Session, task_id: int, worker_id: int | None = None) -> Card:
    """A task as the owner sees it, or with a pair's sides as they fall for one worker."""
    content = (
        "SELECT campaign_id, codebook_version, created_at, text, media, fields, field_formats"
        " FROM task JOIN campaign ON campaign.id = campaign_id WHERE task.id = ?"
    )
    [(campaign_id, version, created_at, text, media, *named)] = plain_sql(session, content, task_id)
    if codebook := codebook_at(session, campaign_id, version):
        # Drawn from what never changes, so that a reload or Back shows the same sides.
        coin = blake2b(f"{created_at} {task_id} {worker_id}".encode()).digest()[0] % 2
        swapped = bool(coin) and codebook.has_pairs and worker_id is not None
        return Card(
            task_id,
            text,
            media,
            {},
            codebook.as_shown(swapped),
            swapped,
            _fields(named, codebook, swapped),
        )
    in_order = (
        "SELECT id, text FROM choice"
        " WHERE campaign_id = ? AND task_id IS ? AND question_id IS NULL ORDER BY position"
    )
    own = plain_sql(session, in_order, campaign_id, task_id)
    choices = dict(own or plain_sql(session, in_order, campaign_id, None))
    return Card(task_id, text, media, choices, fields=_fields(named, None, False))


def _fields(stored: list[str], codebook: Codebook | None, swapped: bool) -> tuple[ShownField, ...]:
    fields, formats = stored
    return (
        arranged(json.loads(fields), json.loads(formats or "{}"), codebook, swapped)
        if fields
        else ()
    )


def load_task(session: Session, campaign: Campaign, task_id: int) -> Task:
    task = session.exec(select(Task).where(Task.within(campaign), Task.id == task_id)).first()
    if task is None:
        raise NotFound("This campaign has no such task.")
    return task


def card_of(instance: Instance, campaign: Campaign, task_id: int) -> Card:
    with instance.db.read() as session:
        return card_for(session, load_task(session, campaign, task_id).id)


def media_of(instance: Instance, campaign: Campaign, task_name: str, file_name: str | None) -> str:
    """The stored name of a task's file, by its name in the upload, or else of its first file."""
    query = select(Task).where(Task.within(campaign), Task.name == task_name)
    with instance.db.read() as session:
        task = session.exec(query).first()
    if task is None:
        raise NotFound(f"This campaign has no task {quoted(task_name)}.")
    if task.media is None:
        raise NotFound("This task has no image or audio.")
    if file_name is None:
        return task.media
    files = dict(files_of(task.fields)) or {task.media_name or "": task.media}
    if file_name not in files:
        raise NotFound(f"This task has no file {quoted(file_name)}. It has {listed(list(files))}.")
    return files[file_name]


def card_after(instance: Instance, campaign: Campaign, task_id: int) -> Card | None:
    """The next task in the file's order, starting over after the last."""
    query = select(Task).where(Task.within(campaign), ~col(Task.retired)).order_by(col(Task.id))
    with instance.db.read() as session:
        task = session.exec(query.where(Task.id > task_id).limit(1)).first()
        task = task or session.exec(query.limit(1)).first()
        return card_for(session, task.id) if task else None
