"""What importing some answers would do to a campaign with a codebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.coded.form_rules import FormRules
from crowdsift.app.files.answers.coded.repeats import combined
from crowdsift.app.files.answers.coded.results import NOTHING_TICKED, CodedAnswers, Given
from crowdsift.app.files.problems import counted, listed, quoted
from crowdsift.app.models import Answer, Campaign, Known, Task
from crowdsift.app.services.importing.answers.answer_changes import (
    AnswerChanges,
    Pair,
    check_not_rehearsal,
    note_on_repeats,
    place_tasks,
    worker_names,
)
from crowdsift.app.services.importing.answers.coded_sizes import MemoryNeed
from crowdsift.app.services.importing.answers.export_tasks import ExportTasks
from crowdsift.app.services.importing.answers.matching import StoredTask
from crowdsift.app.services.importing.answers.versions import version_of
from crowdsift.app.services.importing.consensus import gold_left_out
from crowdsift.app.services.workers import identities
from crowdsift.app.storage.responses import CodedAnswer, read_answers, read_known

CODEBOOK_CHANGED = "The campaign’s questions changed meanwhile, so nothing was imported."
EXAMPLES = 3


class Addition(NamedTuple):
    """Responses to store: a new answer's, or further ones for the stored answer `adds_to`."""

    given: Given
    responses: Responses
    version: int
    adds_to: int | None = None


@dataclass
class CodedChanges(AnswerChanges):
    """Its responses, and the gold in `known`, have the ids of `codebook`."""

    codebook: Codebook = field(kw_only=True)
    additions: dict[Pair, Addition] = field(default_factory=dict)
    known: dict[str, Responses] = field(default_factory=dict)

    @property
    def completed(self) -> int:
        return sum(addition.adds_to is not None for addition in self.additions.values())

    @property
    def added(self) -> int:
        return len(self.additions) - self.completed

    @property
    def gold_added(self) -> int:
        return len(self.known)


def compare_coded(
    session: Session,
    campaign: Campaign | None,
    read: CodedAnswers,
    export: ExportTasks,
    choices: Sequence[str] = (),
) -> CodedChanges:
    """Works out what importing the answers would change. A stored response always stays."""
    check_not_rehearsal(campaign)
    if choices:
        raise UserError("A codebook lists its own choices, so no others can be given.")
    codebook, changes = read.codebook, CodedChanges(codebook=read.codebook)
    if campaign and campaign.codebook_version != codebook.version:
        raise UserError(f"{CODEBOOK_CHANGED} Check the answers again.")
    stored = _Stored(session, campaign, codebook)
    names, _ = place_tasks(export, list(stored.tasks.values()), changes)
    waiting = _by_own_names(
        read, names, worker_names(stored.members.values(), read.workers), changes
    )
    rules, differences = FormRules(codebook), _Differences(codebook)
    memory = MemoryNeed(codebook, len(stored.tasks) + len(changes.tasks))
    for pair, answer in stored.answers():
        memory.add(pair[1], answer.responses)
        if given := waiting.pop(pair, None):
            responses = rules.visible(given, answer.responses)
            differs = differences.note(pair, answer.responses, responses)
            if addition := _addition(codebook, answer, given, responses):
                changes.additions[pair] = addition
            changes.differing += differs
            changes.unchanged += not (differs or addition)
    for pair, given in waiting.items():
        if (responses := rules.visible(given)) or not given.responses:
            version = version_of(codebook, responses, given.asked)
            changes.additions[pair] = Addition(given, responses, version)
    for (_, worker), addition in changes.additions.items():
        memory.add(worker, addition.responses)
    if changes.additions:
        memory.check()
    changes.notes += rules.notes() + differences.notes() + _note_on_incomplete(changes, codebook)
    _add_gold(changes, {names[t]: gold for t, gold in read.gold.items() if t in names}, stored)
    if campaign and campaign.has_team and changes.known:
        changes.notes.append(gold_left_out(len(changes.known)))
        changes.known = {}
    return changes


def _by_own_names(
    read: CodedAnswers, tasks: dict[str, str], workers: dict[str, str], changes: CodedChanges
) -> dict[Pair, Given]:
    """The answers under the campaign's names, where two of the file's may turn out to be one."""
    renamed: dict[Pair, Given] = {}
    repeats = 0
    for (task, worker), given in read.answers.items():
        if earlier := renamed.get(pair := (tasks[task], workers[worker])):
            given, again = combined(earlier, given)
            repeats += again
        renamed[pair] = given
    changes.notes += note_on_repeats(repeats)
    return renamed


def _addition(
    codebook: Codebook, stored: CodedAnswer, given: Given, responses: Responses
) -> Addition | None:
    further = {id: value for id, value in responses.items() if id not in stored.responses}
    # In a file with the stored questions too, a blank may well mean that it was never asked.
    only_blanks = all(value == NOTHING_TICKED for value in further.values())
    if not further or (only_blanks and not given.asked.isdisjoint(stored.responses)):
        return None
    version = version_of(codebook, further | stored.responses, given.asked, stored.version)
    return Addition(given, further, version, stored.id)


def _note_on_incomplete(changes: CodedChanges, codebook: Codebook) -> list[str]:
    newest = codebook.newest_asked(None)
    older = [one.version for one in changes.additions.values() if one.version < newest]
    if not older:
        return []
    since = min(older)
    later = [question.name for question in codebook.active if question.added_in > since]
    return [
        f"{counted(len(older), 'answer')} will count as incomplete, for lack of what was added to "
        f"the codebook later: {listed(later)}."
    ]


def _add_gold(changes: CodedChanges, gold: dict[str, Responses], stored: "_Stored") -> None:
    held, other = stored.known() if gold else {}, []
    for task, values in gold.items():
        known = held.get(task, {})
        if new := {id: value for id, value in values.items() if id not in known}:
            changes.known[task] = new
        if any(known.get(id, value) != value for id, value in values.items()):
            other.append(task)
    if other:
        changes.notes.append(f"Kept the stored gold where the file’s differs: {listed(other)}.")


class _Differences:
    """The stored responses that a file gives differently."""

    def __init__(self, codebook: Codebook) -> None:
        self._codebook, self._count, self._examples = codebook, 0, list[str]()

    def note(self, pair: Pair, stored: Responses, given: Responses) -> bool:
        differing = [id for id, value in given.items() if stored.get(id, value) != value]
        self._count += len(differing)
        for id in differing[: EXAMPLES - len(self._examples)]:
            question = self._codebook.by_id[id]
            old, new = (quoted(question.to_words(one[id])) for one in (stored, given))
            self._examples.append(
                f"{pair[1]} on task {pair[0]} has {old} for {quoted(question.name)}, not {new}"
            )
        return bool(differing)

    def notes(self) -> list[str]:
        if not self._count:
            return []
        return [
            f"Kept {counted(self._count, 'stored response')} that the file gives differently: "
            f"{'; '.join(self._examples)}{'; …' if self._count > EXAMPLES else '.'}"
        ]


class _Stored:
    """A campaign's tasks and members by id, and its answers and known values by name."""

    def __init__(self, session: Session, campaign: Campaign | None, codebook: Codebook) -> None:
        self._session, self._campaign, self._codebook = session, campaign, codebook
        self.tasks: dict[int, StoredTask] = {}
        self.members: dict[int, str] = {}
        if campaign is not None:
            tasks = select(Task.id, Task.name, Task.text, Task.media_name)
            rows = session.exec(tasks.where(Task.within(campaign)))
            self.tasks = {id: StoredTask(name, text, media) for id, name, text, media in rows}
            self.members = {w.id: n for w, n in identities.distinct_names(session, campaign.id)}

    def answers(self) -> Iterator[tuple[Pair, CodedAnswer]]:
        if self._campaign is not None:
            ours = Answer.campaign_id == self._campaign.id
            for one in read_answers(self._session, self._codebook, ours):
                yield (self.tasks[one.task_id].name, self.members[one.worker_id]), one

    def known(self) -> dict[str, Responses]:
        if self._campaign is None:
            return {}
        known = read_known(self._session, self._codebook, Known.campaign_id == self._campaign.id)
        return {self.tasks[task].name: values for task, values in known.items()}
