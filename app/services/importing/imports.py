"""Imports tasks or answers into a new or an existing campaign, for pages and commands alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.choices import split_choices
from crowdsift.app.instance import Instance
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import from_file
from crowdsift.app.services.importing.answers import answer_writing, recode_imports
from crowdsift.app.services.importing.answers.answer_changes import AnswerChanges
from crowdsift.app.services.importing.answers.answer_files import ReadAnswers
from crowdsift.app.services.importing.changes import Changes
from crowdsift.app.services.importing.task_files import Reading


@dataclass(frozen=True)
class NewCampaign:
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    codebook: Codebook | None = None


Destination = int | NewCampaign  # An existing campaign goes by its id.


def import_tasks(
    instance: Instance,
    into: Destination,
    reading: Reading,
    progress: Progress,
    as_new: bool = False,
    most_replaced: int | None = None,
) -> tuple[int, Changes]:
    """Imports a file of tasks. Returns the campaign's id, and what changed in it."""
    if not isinstance(into, NewCampaign):
        return into, from_file.add_tasks(instance, into, reading, progress, as_new, most_replaced)
    made, changes = from_file.create_campaign(
        instance, into.name, reading, progress, into.codebook, **into.settings
    )
    return made.id, changes


def import_answers(
    instance: Instance,
    into: Destination,
    read: ReadAnswers,
    progress: Progress,
    choices: str = "",
    text: Sequence[str] = (),
    *,
    recodes: bool = False,
) -> tuple[int, AnswerChanges]:
    """Imports answers, as first answers or as a round of `recodes`.

    Returns the campaign's id, and what changed in it.

    `choices`, as typed, and the columns of `text` are for the tasks that have to be made.
    """
    if recodes and not isinstance(into, NewCampaign):
        return into, recode_imports.add_recodes(instance, into, read, progress)
    offered = split_choices(choices)
    if not isinstance(into, NewCampaign):
        return into, answer_writing.add_answers(
            instance, into, read, progress, choices=offered, text=text
        )
    made, changes = answer_writing.create_campaign(
        instance, into.name, read, progress, choices=offered, text=text, **into.settings
    )
    return made.id, changes
