"""Which columns of a table hold a model's predictions, and which say more about them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.spellings import MISSING_MARKS, spelling_key
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table

SAMPLE = 200
_QUESTION = ("question", "variable", "questionname")
_NO_MODELS = {
    *(*names.ID, *names.TASK, *names.TEXT, *names.GOLD, *names.CHOICES, *names.DOMAIN),
    *(*names.MODEL, *names.CONFIDENCE, *names.RATIONALE, "column1", "unnamed0", "index"),
}


@dataclass(frozen=True)
class LabelColumn:
    """A column of labels. It may be named after their `model` or their `question`."""

    name: str
    model: str = ""
    question: str = ""
    confidence: str | None = None
    rationale: str | None = None


@dataclass(frozen=True)
class PredictionColumns:
    labels: tuple[LabelColumn, ...]
    model: str | None = None
    question: str | None = None

    def used(self) -> list[str]:
        each = (c for one in self.labels for c in (one.name, one.confidence, one.rationale))
        return list(dict.fromkeys(filter(None, (self.model, self.question, *each))))

    def __str__(self) -> str:
        roles: dict[str, list[str | None]] = {
            "model": [self.model],
            "question": [self.question],
            "predictions": [one.name for one in self.labels],
            "confidence": [one.confidence for one in self.labels],
            "rationale": [one.rationale for one in self.labels],
        }
        taken = {role: list(dict.fromkeys(filter(None, own))) for role, own in roles.items()}
        return "; ".join(f"{role} from {listed(own)}" for role, own in taken.items() if own)


def guess_columns(
    table: Table,
    codebook: Codebook | None,
    choices: Collection[str],
    pattern: str | None = None,
    taken: Collection[str] = (),
) -> PredictionColumns:
    """The columns of a long table, of one with a column for each question, or for each model.

    A model's column is known by the `choices` in it. `pattern` names the columns of labels, and
    those `taken` are known to hold something else.
    """
    free = [column for column in table.columns if column not in taken]
    among = _matching(table, pattern) if pattern else free
    of_questions = {c: q.name for c in among if codebook and (q := codebook.named(c))}
    others = [column for column in free if column not in of_questions]
    model, question = _first(others, names.MODEL), _question_column(table, others, codebook)
    usual = named(among, names.PREDICTED + names.LABEL)
    if of_questions and not question:
        labels = [_described(c, others, True, question=q) for c, q in of_questions.items()]
    elif len(one := among if pattern else usual[:1]) == 1:
        labels = [_described(one[0], others, True, model="" if usual or model else one[0])]
    else:
        wide = among if pattern else _holding(table, among, choices)
        labels = [_described(c, others, len(wide) == 1, model=c) for c in wide]
    if not labels:
        wanted = "each after its question" if codebook and codebook.active[1:] else "it “label”"
        how = advice(command=", or name it with --label", page="")
        raise UserError(
            f"Cannot tell which column of {table.name} holds a model’s labels. "
            f"It has {listed(table.columns)}. Call {wanted}{how}."
        )
    return PredictionColumns(tuple(labels), model, question)


def task_column(table: Table, chosen: str | None) -> str:
    """The column that says which task a row is about: its id, or else its text."""
    if chosen:
        return table.columns[table.index(chosen)]
    ids = (*names.TASK, *names.ID, *names.TASK_BY_KIND)
    if found := _first(table.columns, (*ids, "text", *names.TASK_OTHERWISE, *names.TEXT)):
        return found
    how = advice(command=", or name it with --task", page="")
    raise UserError(
        f"Cannot tell which column of {table.name} names the task. "
        f"It has {listed(table.columns)}. Call it “task”{how}."
    )


def holds_only_predictions(table: Table) -> bool:
    """Whether a table is plainly `task,model,label`, with nothing for annotators to read."""
    model = _first(table.columns, names.MODEL)
    if not (model and named(table.columns, names.PREDICTED + names.LABEL)):
        return False
    known = {*names.TASK, *names.ID, *names.MODEL, *names.PREDICTED, *names.LABEL, *_QUESTION}
    known |= {*names.CONFIDENCE, *names.RATIONALE}
    is_about_tasks = named(table.columns, names.TASK) or len(set(table.values(model))) == 1
    return bool(is_about_tasks) and all(plain(column) in known for column in table.columns)


def _first(columns: Sequence[str], usual: Sequence[str]) -> str | None:
    return next(iter(named(columns, usual)), None)


def _matching(table: Table, pattern: str) -> list[str]:
    each = [part.strip() for part in pattern.split(",")]
    found = [c for c in table.columns if c == pattern or any(fnmatchcase(c, p) for p in each)]
    if not found:
        raise UserError(
            f"{table.name} has no column {quoted(pattern)}. It has {listed(table.columns)}."
        )
    return found


def _question_column(table: Table, columns: list[str], codebook: Codebook | None) -> str | None:
    """The column that names questions. One called “question” may instead be a task's text."""
    for column in named(columns, _QUESTION):
        given = set(table.values(column)) - {""}
        if any(map(codebook.named, given)) if codebook else given <= {"label"}:
            return column
        if codebook and codebook.active[1:] and named(columns, names.LABEL):
            return column
    return None


def _described(
    column: str, columns: list[str], shares: bool, model: str = "", question: str = ""
) -> LabelColumn:
    """A column with its confidence and rationale: its own, or the table's if it `shares` them."""
    stem = plain(column).removesuffix("label") or plain(column)

    def beside(usual: Sequence[str]) -> str | None:
        own = [start + name for start in (plain(column), stem) for name in usual]
        return _first([c for c in columns if c != column], [*own, *(usual if shares else ())])

    return LabelColumn(column, model, question, beside(names.CONFIDENCE), beside(names.RATIONALE))


def _holding(table: Table, columns: list[str], choices: Collection[str]) -> list[str]:
    """The columns in which most cells are choices."""
    known, found = set(map(spelling_key, choices)), []
    for column in columns:
        if plain(column) in _NO_MODELS or plain(column).endswith(names.CONFIDENCE):
            continue
        at = table.index(column)
        filled = (
            c for row in table.rows if (c := row.cells[at].strip()) not in {"", *MISSING_MARKS}
        )
        cells = list(islice(filled, SAMPLE))
        if 2 * sum(spelling_key(cell) in known for cell in cells) > len(cells):
            found.append(column)
    return found
