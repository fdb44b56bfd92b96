"""Imports a file of answers as a round of recodes, beside the answers that they replace."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import BadResponse, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.coded.form_rules import FormRules
from crowdsift.app.files.answers.coded.repeats import combined
from crowdsift.app.files.answers.coded.results import CodedAnswers, Given
from crowdsift.app.files.choices import matching_choice
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, AnswerPhase, Campaign, Recode, RecodeRound, Task
from crowdsift.app.models.imports import StepKind
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import cleanup, steps, writing
from crowdsift.app.services.importing.answers.answer_changes import (
    AnswerChanges,
    note_on_repeats,
    worker_names,
)
from crowdsift.app.services.importing.answers.answer_files import ReadAnswers
from crowdsift.app.services.importing.answers.export_tasks import ExportTasks
from crowdsift.app.services.importing.answers.matching import StoredTask, match_tasks
from crowdsift.app.services.importing.recode_rows import RecodeRow
from crowdsift.app.services.tasks import recodes
from crowdsift.app.services.workers import identities
from crowdsift.app.storage.coding import ONLY_QUESTION, as_codebook, read_coding
from crowdsift.app.storage.responses import encoded

RECODES_PER_STEP = 200

Pair = tuple[int, int]  # A task and a worker.


@dataclass
class RecodeChanges(AnswerChanges):
    """`differing` counts the recodes that change an answer, and `unchanged` the others."""

    rows: list[RecodeRow] = field(default_factory=list)
    round: int | None = None  # Once they are stored.

    @property
    def stores_anything(self) -> bool:
        return bool(self.rows)

    def __str__(self) -> str:
        if not self.rows:
            return "Recodes: 0 added."
        return (
            f"Recodes: {len(self.rows):,} added as round {self.round}, of which "
            f"{self.differing:,} changed an answer."
        )


def compare_recodes(
    session: Session, campaign: Campaign, read: ReadAnswers, export: ExportTasks
) -> RecodeChanges:
    """Works out the round that the file would be. It is none if it is in, or changes nothing."""
    recodes.check_has_team(campaign)
    codebook, changes = as_codebook(session, campaign), RecodeChanges()
    if codebook.version != (read.codebook.version if isinstance(read, CodedAnswers) else 0):
        raise UserError(writing.QUESTIONS_CHANGED)
    given, names = _by_ids(session, campaign, codebook, read, export, changes)
    stored, rules = _responses(session, campaign, codebook, given), FormRules(codebook)
    if strangers := [name for pair, name in names.items() if pair not in stored]:
        changes.notes.append(
            f"Left out {counted(len(strangers), 'row')} with no first answer to recode: "
            f"{listed(strangers)}. Import first answers in the ordinary way."
        )
    given = {pair: given[pair] for pair in stored}
    for pair, one in given.items():
        rules.visible(one, stored[pair] | one.responses)
    changes.notes += rules.notes()
    changes.differing = _count_changed(codebook, stored, given)
    changes.unchanged = len(given) - changes.differing
    if earlier := _imported_as(session, campaign, codebook, given):
        changes.notes.append(f"These recodes were imported before, as round {earlier}.")
    elif changes.differing:
        changes.rows = [
            RecodeRow(*pair, encoded(one.responses), sorted(one.asked))
            for pair, one in given.items()
        ]
        changes.notes += _notes_on_effects(session, campaign, given)
    elif given:
        changes.notes.append("The file changes no answer, so it makes no round.")
    return changes


def add_recodes(
    instance: Instance, campaign_id: int, read: ReadAnswers, progress: Progress
) -> RecodeChanges:
    """Imports the recodes as one round, whole or not at all."""

    def begin(session: Session) -> Campaign:
        stored = campaigns.load(session, campaign_id)
        if stored.codebook_version != campaign.codebook_version:
            raise UserError(writing.QUESTIONS_CHANGED)
        changes.round = recodes.begin_round(session, stored, instance.clock(), imported=True)
        return stored

    with cleanup.importing(instance):
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            changes = compare_recodes(session, campaign, read, ExportTasks(read, ()))
        if changes.rows:
            planned = steps.of_kind(StepKind.RECODES, changes.rows, RECODES_PER_STEP)
            steps.store(instance, campaign_id, planned, progress)
            steps.commit(instance, campaign_id, begin)
            instance.live(campaign_id).request_refresh()
    return changes


def _by_ids(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    read: ReadAnswers,
    export: ExportTasks,
    changes: RecodeChanges,
) -> tuple[dict[Pair, Given], dict[Pair, str]]:
    """The file's answers, and words for each. Unknown tasks and people have negative ids."""
    listing = select(Task.id, Task.name, Task.text, Task.media_name).where(Task.within(campaign))
    stored = {id: StoredTask(name, text, media) for id, name, text, media in session.exec(listing)}
    task_ids = {task.name: id for id, task in stored.items()}
    tasks = match_tasks(export, stored.values(), changes.notes)
    members = {name: w.id for w, name in identities.distinct_names(session, campaign.id)}
    rows = list(
        read.answers.items() if isinstance(read, CodedAnswers) else _plain(read.answers, codebook)
    )
    workers = worker_names(members, {worker for (_, worker), _ in rows})
    given: dict[Pair, Given] = {}
    names, repeats = {}, 0
    for at, ((task, worker), one) in enumerate(rows, 1):
        pair = (task_ids[tasks[task]] if task in tasks else -at, members.get(workers[worker], -at))
        if pair in given:
            one, again = combined(given[pair], one)
            repeats += again
        given[pair], names[pair] = one, f"{worker} on {task}"
    changes.notes += note_on_repeats(repeats)
    return given, names


def _plain(
    answers: Iterable[tuple[str, str, str]], codebook: Codebook
) -> Iterator[tuple[tuple[str, str], Given]]:
    """Labels as responses to the one question."""
    for at, (task, worker, label) in enumerate(answers, 1):
        question = codebook.by_id[ONLY_QUESTION]
        texts = tuple(choice.text for choice in question.choices)
        try:
            responses = {ONLY_QUESTION: question.from_cell(matching_choice(label, texts) or label)}
        except BadResponse as error:
            raise UserError(f"{worker} on task {task}: {error}") from None
        yield (task, worker), Given(responses, frozenset(responses), "answer", at)


def _responses(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    given: dict[Pair, Given],
    after: int | None = None,
) -> dict[Pair, Responses]:
    """What is stored for the file's answers, now or after a round."""
    ours = (col(Answer.campaign_id) == campaign.id, col(Answer.phase) != AnswerPhase.LEARNING)
    answers = read_coding(session, codebook, *ours, after=after)
    return {pair: a.responses for a in answers if (pair := (a.task_id, a.worker_id)) in given}


def _count_changed(
    codebook: Codebook, stored: dict[Pair, Responses], given: dict[Pair, Given]
) -> int:
    return sum(
        codebook.without_hidden(old | given[pair].responses) != codebook.without_hidden(old)
        for pair, old in stored.items()
    )


def _imported_as(
    session: Session, campaign: Campaign, codebook: Codebook, given: dict[Pair, Given]
) -> int | None:
    """The round that holds just these recodes. Imported again, they would undo later rounds."""
    imported = select(RecodeRound.number).filter_by(campaign_id=campaign.id, imported=True)
    for round in session.exec(imported).all():
        its = select(Recode.task_id, Recode.worker_id).filter_by(
            campaign_id=campaign.id, round=round
        )
        if given and {(task, worker) for task, worker in session.exec(its)} == given.keys():
            then = _responses(session, campaign, codebook, given, round)
            if not _count_changed(codebook, then, given):
                return round
    return None


def _notes_on_effects(session: Session, campaign: Campaign, given: dict[Pair, Given]) -> list[str]:
    owed = select(Recode.task_id, Recode.worker_id).filter_by(campaign_id=campaign.id)
    count = sum(
        (task, worker) in given for task, worker in session.exec(owed.where(~recodes.IS_DONE))
    )
    replaced = f"The file takes the place of {counted(count, 'recode')} that coders still owed."
    return ["First answers and decisions stay.", *([replaced] if count else [])]
