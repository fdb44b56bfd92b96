"""What a file of answers says about its tasks, and the new tasks that can be made of that."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from string import digits

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import FileAnswers
from crowdsift.app.files.answers.coded.results import CodedAnswers
from crowdsift.app.files.choices import matching_choice
from crowdsift.app.files.column_names import TEXT, plain
from crowdsift.app.files.copies import free_name
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.columns import TaskColumns, guess_columns
from crowdsift.app.files.tasks.fields import SIDE_NAMES, Field, joined_text, sides_among
from crowdsift.app.files.tasks.rows import TaskRow, own_choices
from crowdsift.app.files.tasks.sources import TaskSource
from crowdsift.app.limits import MAX_NAME_LENGTH
from crowdsift.app.services.importing.changes import LONGEST_ID, check_campaign_size


class ExportTasks:
    """The tasks that files of answers describe.

    Tasks go by the names that the answers give them. `text` overrules the guessed columns.
    """

    def __init__(self, read: FileAnswers | CodedAnswers, text: Sequence[str] = ()) -> None:
        self._labels: dict[str, set[str]] = defaultdict(set)
        self._codebook = None
        if isinstance(read, CodedAnswers):
            self._codebook, self.names = read.codebook, read.tasks
        else:
            for task, _, label in read.answers:
                self._labels[task].add(label)
            self.names = list(self._labels)
        self.inputs = list(dict.fromkeys(name for own in read.inputs.values() for name in own))
        self._cells = {
            task: dict.fromkeys(self.inputs, "") | read.inputs.get(task, {}) for task in self.names
        }
        # A row with several questions gives tasks named id/question.
        self._siblings: dict[str, list[str]] = defaultdict(list)
        for task in self.names:
            self._siblings[_row_of(task)].append(task)
        self._shared = {row: self._shared_inputs(tasks) for row, tasks in self._siblings.items()}
        self._slot_inputs = [name for name in self.inputs if name in read.slot_inputs]
        self.columns = self._guess(tuple(column for column in text if column in self.inputs))

    def own_inputs(self, task: str) -> dict[str, str]:
        """A task's own inputs.

        Those that can identify it: not the ones shared by all the questions of its row.
        """
        shared = self._shared[_row_of(task)]
        return {n: cell for n, cell in self._cells[task].items() if cell and n not in shared}

    def own_id(self, task: str) -> str:
        """The id that the lab gave the tool along with the task, if any."""
        return self.own_inputs(task).get(self.columns.id, "").strip() if self.columns.id else ""

    def text(self, task: str) -> str:
        text = joined_text(self._cells[task], self.columns.text)
        if text and self._shared[_row_of(task)].issuperset(self.columns.text):
            return f"{text}\n\nQuestion: {task.rpartition('/')[2]}"
        return text

    def media(self, task: str) -> str:
        return self._cells[task][self.columns.media] if self.columns.media else ""

    def new_rows(self, tasks: Sequence[str], taken: Collection[str]) -> dict[str, TaskRow]:
        """Makes rows for the tasks that the campaign lacks.

        `taken` are the ids of the campaign's tasks.
        """
        check_campaign_size(len(tasks) + len(taken))
        if empty := [task for task in tasks if self.media(task) or not self.text(task)]:
            raise UserError(self._why_not_made(empty, in_campaign=bool(taken)))
        used, rows = set(taken), {}
        shown = {*self.columns.text, *self.columns.choices, self.columns.domain}
        by_own_id: dict[tuple[str, str], TaskRow] = {}
        for number, task in enumerate(tasks, start=1):
            cells, content = self._cells[task], (self.own_id(task), self.text(task))
            if content[0] and content in by_own_id:  # It was published twice.
                rows[task] = by_own_id[content]
                continue
            wanted = self.own_id(task) or task
            name = free_name(wanted if len(wanted) <= LONGEST_ID else str(number), used)
            used.add(name)
            domain = cells[self.columns.domain].strip() if self.columns.domain else ""
            rows[task] = by_own_id[content] = TaskRow(
                line=number,
                id=name,
                text=self.text(task),
                media=None,
                choices=self._choices(task, self.columns.choices),
                gold=None,
                explanation="",
                domain=domain[:MAX_NAME_LENGTH] or None,
                extra={column: cell for column, cell in cells.items() if column not in shown},
                fields=self._fields(task),
            )
        return rows

    def _fields(self, task: str) -> tuple[Field, ...]:
        """With a codebook, several columns are shown each under its name."""
        cells, shown = self._cells[task], self.columns.text
        if not (self._codebook and shown[1:]) or self.text(task) != joined_text(cells, shown):
            return ()
        return tuple(Field(name, cells[name]) for name in shown)

    def _why_not_made(self, tasks: list[str], in_campaign: bool) -> str:
        which = counted(len(tasks), "task") + (" that the campaign lacks" if in_campaign else "")
        media = [name for task in tasks if (name := self.media(task))]
        lacking = f"only names their files, such as {listed(media[:1])}" if media else ""
        return (
            f"There are answers to {which}: {listed(tasks)}. The export "
            f"{lacking or 'does not hold their text'}, so they cannot be made from it. "
            "Import the tasks first, with the same ids, texts or file names, and then the answers."
        )

    def _shared_inputs(self, tasks: list[str]) -> set[str]:
        if len(tasks) == 1:
            return set()
        return {name for name in self.inputs if len({self._cells[t][name] for t in tasks}) == 1}

    def _choices(self, task: str, columns: Sequence[str]) -> tuple[str, ...]:
        return own_choices([self._cells[task][column] for column in columns])

    def _guess(self, text: tuple[str, ...]) -> TaskColumns:
        rows = [Row(0, list(cells.values())) for cells in self._cells.values()]
        table = Table("The export", self.inputs, rows)
        guess = guess_columns(TaskSource(table, {}))
        if not text:
            # A column such as `batch` may be the longest there is, and still not be a task's text.
            text = tuple(
                column
                for column in guess.text
                if plain(column) in TEXT or 2 * len(set(table.values(column))) > len(self._siblings)
            )
            text = self._with_own_slot(text, guess, table)
            if text and not self._are_the_choices(guess.choices):
                text += guess.choices
            if self._codebook and self._codebook.has_pairs:
                sides = sides_among(self.inputs)
                text = (*(c for c in text if c not in (*sides, *SIDE_NAMES)), *sides)
        return replace(
            guess,
            text=text,
            choices=guess.choices if self._are_the_choices(guess.choices) else (),
            gold=None,
            explanation=None,
        )

    def _with_own_slot(
        self, text: tuple[str, ...], guess: TaskColumns, table: Table
    ) -> tuple[str, ...]:
        """Adds a task's own input to the columns that it shows.

        Each task of a row shows its own input, rather than an example that they all share.
        """
        if guess.media in self._slot_inputs:
            return text
        taken = {guess.id, guess.gold, guess.explanation, *guess.choices}
        slots = [name for name in self._slot_inputs if name not in taken]
        own = [name for name in slots if name in text]
        for name in sorted(slots, key=lambda name: -sum(map(len, table.values(name)))):
            if any(c[name] and not any(c[other] for other in own) for c in self._cells.values()):
                own.append(name)
        shared = [name for name in text if name not in own and plain(name).rstrip(digits) in TEXT]
        return (*shared, *own) if own else text

    def _are_the_choices(self, columns: Sequence[str]) -> bool:
        """Whether the columns hold the choices that the answers name.

        Not so where answers such as “option 1” only point at the columns.
        """
        try:
            return not self._codebook and all(
                matching_choice(label, self._choices(task, columns))
                for task, labels in self._labels.items()
                for label in labels
            )
        except UserError:
            return False


def _row_of(task: str) -> str:
    return task.rpartition("/")[0] + "/" if "/" in task else task
