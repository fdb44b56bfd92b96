"""What importing some answers would do to a campaign."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from sqlmodel import Session, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import FileAnswers, Timing
from crowdsift.app.files.answers.privacy import without_address
from crowdsift.app.files.choices import checked_choices, matching_choice, renamed_choice
from crowdsift.app.files.problems import counted, listed, quoted
from crowdsift.app.files.tasks.rows import TaskRow
from crowdsift.app.files.tasks.sources import natural_order
from crowdsift.app.models import Answer, Campaign, Gold, Task
from crowdsift.app.services.common.names import checked_name
from crowdsift.app.services.common.sizes import check_crowd, check_growth
from crowdsift.app.services.importing.answers.export_tasks import ExportTasks
from crowdsift.app.services.importing.answers.matching import StoredTask, match_tasks
from crowdsift.app.services.importing.consensus import gold_left_out
from crowdsift.app.services.tasks.choices import choices_by_task, former_texts
from crowdsift.app.services.workers import identities

UNTIMED = Timing(None, None)
Pair = tuple[str, str]  # A task and a worker, as the campaign names them.


class NotChoices(UserError):
    """Labels that fit no choice. `problems` has a sentence for each task and label."""

    def __init__(self, message: str, problems: dict[tuple[str, str], str]) -> None:
        super().__init__(message)
        self.problems = problems


@dataclass
class AnswerChanges:
    new: dict[Pair, tuple[str, Timing]] = field(default_factory=dict)
    tasks: list[TaskRow] = field(default_factory=list)
    shared_choices: tuple[str, ...] = ()
    offered: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Each task's choices.
    gold: dict[str, str] = field(default_factory=dict)
    unchanged: int = 0
    differing: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def added(self) -> int:
        return len(self.new)

    @property
    def completed(self) -> int:
        """How many stored answers get responses to further questions."""
        return 0

    @property
    def gold_added(self) -> int:
        return len(self.gold)

    @property
    def stores_anything(self) -> bool:
        return bool(self.added or self.completed or self.gold_added)

    def __str__(self) -> str:
        counts = {
            "given further responses": self.completed,
            "already there": self.unchanged,
            "left out for differing from the stored ones": self.differing,
        }
        others = "".join(f", {n:,} {what}" for what, n in counts.items() if n)
        tasks = f" Tasks: {len(self.tasks):,} added." if self.tasks else ""
        gold = f" Gold: {self.gold_added:,} added." if self.gold_added else ""
        return f"Answers: {self.added:,} added{others}.{tasks}{gold}"


def compare_answers(
    session: Session,
    campaign: Campaign | None,
    read: FileAnswers,
    export: ExportTasks,
    choices: Sequence[str] = (),
) -> AnswerChanges:
    """Works out what importing the answers would change.

    `choices` are for a campaign that has none yet. Without them, they are the labels used.
    """
    check_not_rehearsal(campaign)
    if campaign and campaign.has_codebook:
        raise UserError("The campaign got a codebook meanwhile. Check the answers again.")
    stored, changes = _Stored(session, campaign), AnswerChanges()
    names, rows = place_tasks(export, stored.tasks, changes)
    if sharing := {task for task, row in rows.items() if not row.choices}:
        given = (label for task, _, label in read.answers if task in sharing)
        known = (label for task, label in read.gold.items() if task in sharing)
        changes.shared_choices = stored.shared or tuple(choices) or _as_choices({*given, *known})
    changes.offered = offered = stored.offered | {
        r.id or "": r.choices or changes.shared_choices for r in changes.tasks
    }
    longest = max((len(offered[row.id or ""]) for row in changes.tasks), default=0)
    check_growth(session, campaign, len(changes.tasks), longest)
    as_choice = cache(matching_choice)
    former = stored.former | {
        r.id or "": stored.shared_former for r in changes.tasks if not r.choices
    }
    strangers: dict[tuple[str, str], tuple[str, tuple[str, ...]]] = {}

    def choice_of(written: str, label: str) -> str:
        task = names[written]
        choice = as_choice(label, offered[task])
        if not (choice := choice or renamed_choice(label, former.get(task, {}))):
            strangers[written, label] = task, offered[task]
        return choice or label

    workers = worker_names(stored.members.values(), dict.fromkeys(w for _, w, _ in read.answers))
    for task, worker, label in read.answers:
        timing = read.timings.get((task, worker), UNTIMED)
        changes.new[names[task], workers[worker]] = (choice_of(task, label), timing)
    gold = {names[t]: choice_of(t, label) for t, label in read.gold.items() if t in names}
    if strangers:
        raise _not_choices(strangers)
    changes.notes += note_on_repeats(len(read.answers) - len(changes.new))
    used = _leave_out_stored(changes, stored, gold)
    if campaign and campaign.has_team and changes.gold:
        changes.notes.append(gold_left_out(len(changes.gold)))
        changes.gold = {}
    added = {(worker, choice) for (_, worker), (choice, _) in changes.new.items()} - used
    # Only tasks that share their choices have confusion matrices.
    if added and len(lists := set(offered.values())) == 1:
        check_crowd(used | added, len(lists.pop()))
    return changes


def check_not_rehearsal(campaign: Campaign | None) -> None:
    if campaign and campaign.rehearsal:
        raise UserError(
            f"A {campaign.simulation} is simulated, so real answers cannot be imported into it."
        )


def place_tasks(
    export: ExportTasks, stored: Sequence[StoredTask], changes: AnswerChanges
) -> tuple[dict[str, str], dict[str, TaskRow]]:
    """The campaign's name for each of the file's tasks, and the rows of those that are new."""
    names = match_tasks(export, stored, changes.notes)
    rows = export.new_rows([t for t in export.names if t not in names], {t.name for t in stored})
    changes.tasks = list({row.id: row for row in rows.values()}.values())
    if rows:
        changes.notes.append(f"New tasks take their {export.columns}.")
    return names | {task: row.id or "" for task, row in rows.items()}, rows


def worker_names(members: Collection[str], given: Iterable[str]) -> dict[str, str]:
    """One name for each person, which is the campaign's where they are a member."""
    # The reader hides an e-mail address, also where a member typed one as their name.
    usual = {name_key(without_address(name)): name for name in members}
    usual |= {name_key(name): name for name in members}
    return {
        name: usual.setdefault(name_key(name), checked_name(name, "a worker’s name"))
        for name in given
    }


def note_on_repeats(repeated: int) -> list[str]:
    note = (
        f"Left out {counted(repeated, 'answer')} where the same annotator answered the same "
        "task again under another id or spelling. The last one counts."
    )
    return [note] if repeated else []


def _as_choices(labels: set[str]) -> tuple[str, ...]:
    try:
        return checked_choices(sorted(labels, key=natural_order))
    except UserError as error:
        raise UserError(f"The labels used cannot serve as the choices. {error}") from None


def _not_choices(strangers: dict[tuple[str, str], tuple[str, tuple[str, ...]]]) -> UserError:
    problems = {
        (written, label): (
            f"{quoted(label)} is not one of the choices of task {quoted(task)}: {listed(choices)}."
        )
        for (written, label), (task, choices) in strangers.items()
    }
    (_, first), problem = next(iter(problems.items()))
    others = list(dict.fromkeys(other for _, other in strangers if other != first))
    more = f" Other labels that fit no choice: {listed(others)}." if others else ""
    return NotChoices(f"{problem}{more} Add or rename the choices, or correct the file.", problems)


def _leave_out_stored(
    changes: AnswerChanges, stored: "_Stored", gold: dict[str, str]
) -> set[tuple[str, str]]:
    """Returns each (worker, choice) among the stored answers, which can be read only once."""
    differing, used = [], set()
    for task, worker, choice in stored.answers:
        used.add((worker, choice))
        if (new := changes.new.pop((task, worker), None)) is None:
            continue
        if new[0] == choice:
            changes.unchanged += 1
        else:
            differing.append((task, worker, choice, new[0]))
    if differing:
        changes.differing = len(differing)
        examples = "; ".join(
            f"{worker} on task {task} has {quoted(old)}, not {quoted(new)}"
            for task, worker, old, new in differing[:3]
        )
        changes.notes.append(
            f"Kept {counted(len(differing), 'stored answer')} that the file gives differently: "
            f"{examples}{'; …' if len(differing) > 3 else '.'}"
        )
    changes.gold = {task: choice for task, choice in gold.items() if task not in stored.gold}
    if other := [task for task, choice in gold.items() if stored.gold.get(task, choice) != choice]:
        changes.notes.append(f"Kept the stored gold where the file’s differs: {listed(other)}.")
    return used


class _Stored:
    """A campaign's tasks, members and answers as they are now, all by name."""

    def __init__(self, session: Session, campaign: Campaign | None) -> None:
        self.tasks: list[StoredTask] = []
        self.shared: tuple[str, ...] = ()
        self.offered: dict[str, tuple[str, ...]] = {}
        self.former: dict[str, dict[str, str]] = {}  # By task, {former text: present text}.
        self.shared_former: dict[str, str] = {}
        self.gold: dict[str, str] = {}
        self.answers: Iterable[tuple[str, str, str]] = ()
        self.members: dict[int, str] = {}
        if campaign is None:
            return
        choices = choices_by_task(session, campaign.id)
        texts = {key: text for own in choices.values() for text, key in own.items()}
        self.shared = tuple(choices.get(None, ()))
        former = former_texts(session, campaign.id)
        self.shared_former = former.get(None, {})
        names = {}
        tasks = select(Task.id, Task.name, Task.text, Task.media_name).where(Task.within(campaign))
        for task_id, name, text, media in session.exec(tasks):
            names[task_id] = name
            self.tasks.append(StoredTask(name, text, media))
            self.offered[name] = tuple(choices.get(task_id, ())) or self.shared
            if renamed := former.get(task_id if task_id in choices else None):
                self.former[name] = renamed
        gold = select(Gold.task_id, Gold.choice_id).where(Gold.campaign_id == campaign.id)
        self.gold = {names[task]: texts[choice] for task, choice in session.exec(gold) if choice}
        self.members = {w.id: name for w, name in identities.distinct_names(session, campaign.id)}
        answers = select(Answer.task_id, Answer.worker_id, Answer.choice_id)
        given = session.connection().execute(answers.where(Answer.campaign_id == campaign.id))
        self.answers = ((names[t], self.members[w], texts[c]) for t, w, c in given)
