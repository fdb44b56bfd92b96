"""Labels from files of answers to a codebook, with no database."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from crowdsift.algorithms.engine.codebook import CodebookLabelling, KnownValue, Submission
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Question, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import answer_tables_at, task_column_of
from crowdsift.app.files.answers.coded.form_rules import FormRules
from crowdsift.app.files.answers.coded.gold import read_coded_gold
from crowdsift.app.files.answers.coded.results import CodedAnswers
from crowdsift.app.files.choices import usual_spellings
from crowdsift.app.files.column_names import DOMAIN, named
from crowdsift.app.files.problems import counted, listed, quoted
from crowdsift.app.files.tables.table import Table, read_table_file
from crowdsift.app.services.importing.answers.coded_sizes import MemoryNeed
from crowdsift.app.services.importing.uploaded_codebooks import read_noting
from crowdsift.app.services.review.file_labels import Inputs

OnTables = Callable[[list[Table]], None]


@dataclass(frozen=True)
class CodedLabels:
    sheet: LabelSheet
    answers: list[Submission]

    @property
    def uncalibrated(self) -> list[str]:
        """The questions that state a confidence which no gold has checked."""
        sheet = self.sheet
        inferred = (q for q in sheet.codebook.questions if len(sheet.inferred(q)))
        return [question.name for question in inferred if not sheet.calibrated_on[question.id]]

    def summary(self) -> list[str]:
        """A line on the whole, and one on each question that has responses."""
        sheet, workers = self.sheet, {answer.worker for answer in self.answers}
        whole = (
            f"{counted(len(self.answers), 'answer')} from {counted(len(workers), 'worker')} "
            f"to {counted(len(sheet.tasks), 'task')}."
        )
        return [whole, *filter(None, map(self._line, sheet.codebook.questions))]

    def _line(self, question: Question) -> str:
        sheet, column = self.sheet, self.sheet.column[question.id]
        responses = sheet.responses[:, column]
        if not responses.any():
            return ""
        kind = question.type + (", opinion" if question.opinion else "")
        line = (
            f"  {question.name} ({kind}): {counted(int(responses.sum()), 'response')} "
            f"to {counted(int((responses > 0).sum()), 'task')}"
        )
        if len(inferred := sheet.inferred(question)):
            sure = fmean(sheet.confidence[inferred, column])
            line += f"; {counted(len(inferred), 'label')}, mean confidence {sure:.2f}"
        if known := int(sheet.is_known[:, column].sum()):
            line += f"; {known:,} gold"
        return f"{line}."


def infer_labels(
    inputs: Inputs,
    codebook_file: Path,
    method: str,
    on_tables: OnTables,
    say: Callable[[str], None],
) -> CodedLabels:
    """Infers each question's labels. Notes go to `say` at once, as they may explain an error."""

    def table_at(path: Path) -> Table:
        table = read_table_file(path, encoding=inputs.encoding)
        on_tables([table])
        return table

    read, answers = read_submissions(inputs, codebook_file, answer_tables(inputs, on_tables), say)
    codebook = read.codebook
    tasks = dict.fromkeys(str(answer.task) for answer in answers)
    memory = MemoryNeed(codebook, len(tasks))
    for answer in answers:
        memory.add(answer.worker, answer.responses)
    memory.check()
    notes: list[str] = []
    gold = _gold(inputs, read, table_at, notes)
    if unused := len(gold.keys() - tasks):
        notes.append(f"Left out the gold of {counted(unused, 'task')} with no answers.")
    domains = _domains(table_at(inputs.tasks), inputs, read, notes) if inputs.tasks else {}
    for note in notes:
        say(note)
    engine = CodebookLabelling(
        codebook,
        tasks,
        {task: {name: 1.0} for task, name in domains.items() if task in tasks} or None,
        method=method,
        known=(KnownValue(t, id, v) for t in tasks for id, v in gold.get(t, {}).items()),
        answers=answers,
    )
    if engine.unfitted:
        engine.refit()
    return CodedLabels(engine.sheet(), answers)


def read_submissions(
    inputs: Inputs, codebook_file: Path, tables: list[Table], say: Callable[[str], None]
) -> tuple[CodedAnswers, list[Submission]]:
    """What the files hold, and their answers less the responses to hidden questions."""
    codebook, notes = read_noting(read_table_file(codebook_file, encoding=inputs.encoding))
    for note in notes:
        say(note)
    read = inputs.columns.read_coded(tables, codebook)
    rules = FormRules(codebook)
    answers = [
        Submission(task, worker, responses)
        for (task, worker), given in read.answers.items()
        if (responses := rules.visible(given)) or not given.responses
    ]
    for note in read.notes + rules.notes():
        say(note)
    if not answers:
        raise UserError("There are no answers to read.")
    return read, answers


def suggest_codebook(inputs: Inputs, on_tables: OnTables) -> tuple[Codebook, list[str]]:
    """A codebook worked out from the answers, and notes on what to check in it."""
    return inputs.columns.offered_codebook(answer_tables(inputs, on_tables))


def answer_tables(inputs: Inputs, on_tables: OnTables) -> list[Table]:
    found = (answer_tables_at(path, inputs.sheet, inputs.encoding) for path in inputs.answers)
    on_tables(tables := [table for own in found for table in own])
    return tables


def _gold(
    inputs: Inputs, read: CodedAnswers, table_at: Callable[[Path], Table], notes: list[str]
) -> dict[str, Responses]:
    if inputs.gold is None:
        if read.gold:
            notes.append(
                f"The answers mark gold on {counted(len(read.gold), 'task')}. "
                "To use it, pass the same file as --gold too."
            )
        return {}
    if read.gold and any(map(inputs.gold.samefile, inputs.answers)):
        return read.gold
    table = table_at(inputs.gold)
    gold = read_coded_gold(table, read.codebook, inputs.columns.task, notes)
    _check_joins(table, list(gold), read)
    return gold


def _domains(table: Table, inputs: Inputs, read: CodedAnswers, notes: list[str]) -> dict[str, str]:
    if not (columns := named(table.columns, DOMAIN)):
        notes.append(f"{table.name} has no “domain” column, so nothing was taken from it.")
        return {}
    ids, cells = table.values(task_column_of(table, inputs.columns.task)), table.values(columns[0])
    _check_joins(table, ids, read)
    usual = usual_spellings(cells)
    return {task: usual[name] for task, name in zip(ids, cells, strict=True) if name}


def _check_joins(table: Table, ids: list[str], read: CodedAnswers) -> None:
    if set(answered := read.tasks).isdisjoint(ids):
        raise UserError(
            f"No task in {table.name} has answers. Do both files name tasks alike? "
            f"The answers have {quoted(answered[0])}; {table.name} has {listed(ids[:1]) or 'none'}."
        )
