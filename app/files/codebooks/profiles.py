"""Reads responses to a questionnaire from a table with a row for each annotator."""

from dataclasses import dataclass

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import BadResponse, Question, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.column_names import WORKER, named
from crowdsift.app.files.problems import listed, quoted, unnamed_column
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table


@dataclass(frozen=True)
class ProfileRows:
    by_name: dict[str, Responses]  # A blank cell gives no response.
    ignored: list[str]  # The columns that are no question.


def read_profiles(table: Table, questionnaire: Codebook) -> ProfileRows:
    """Each annotator's responses, or BadRows naming every row that is wrong."""
    questions = _question_columns(table, questionnaire)
    others = [column for column in table.columns if column not in questions]
    if not (found := named(others, (*WORKER, "name", "id"))):
        raise unnamed_column(table.name, table.columns, "names the annotator", "worker")
    at, places = table.index(found[0]), {table.index(c): q for c, q in questions.items()}
    earlier: dict[str, tuple[Row, Responses]] = {}

    def parse(row: Row) -> tuple[str, Responses]:
        if not (name := row.cells[at].strip()):
            raise UserError("The annotator’s name is blank.")
        responses = {}
        for place, question in places.items():
            try:
                if (cell := row.cells[place]).strip():
                    responses[question.id] = question.from_cell(cell)
            except BadResponse as error:
                raise UserError(f"Under {quoted(question.name)}: {error}") from None
        first, said = earlier.setdefault(name_key(name), (row, responses))
        if said != responses:
            raise UserError(f"{quoted(name)} has other responses in {table.place(first).lower()}.")
        return first.cells[at].strip(), responses

    return ProfileRows(dict(table.parse_rows(parse)), [c for c in others if c != found[0]])


def _question_columns(table: Table, questionnaire: Codebook) -> dict[str, Question]:
    """A column is named after its question, or after the prompt, as survey tools do."""
    by_prompt = {name_key(question.wording): question for question in questionnaire.active}
    columns: dict[int, str] = {}
    for column in table.columns:
        question = questionnaire.named(column) or by_prompt.get(name_key(column))
        if question and (first := columns.setdefault(question.id, column)) != column:
            both = f"{quoted(first)} and {quoted(column)} both stand for"
            raise UserError(f"The columns {both} {quoted(question.name)}. Delete one.")
    if not columns:
        names = listed([question.name for question in questionnaire.active])
        raise UserError(f"No column of {table.name} is named after a question: {names}.")
    return {column: questionnaire.by_id[question] for question, column in columns.items()}
