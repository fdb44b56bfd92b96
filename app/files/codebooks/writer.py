"""Writes a codebook as the table that `read_codebook` reads."""

from crowdsift.algorithms.questions.base import Cell, Question, plain_number
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.codebooks.cells import COLUMNS
from crowdsift.app.files.codebooks.conditions import write_condition


def codebook_table(codebook: Codebook) -> tuple[list[str], list[list[Cell]]]:
    """The columns and rows of what is asked now, without retired questions and choices."""
    rows = [row for question in codebook.active for row in _rows(question, codebook)]
    return list(COLUMNS), [[row.get(column, "") for column in COLUMNS] for row in rows]


def _rows(question: Question, codebook: Codebook) -> list[dict[str, Cell]]:
    numbers = {"min": question.least, "max": question.most, "tolerance": question.tolerance}
    own: dict[str, Cell] = {
        "question": question.name,
        "type": question.type,
        "prompt": question.prompt,
        "show_if": write_condition(question.show_if, codebook) if question.show_if else "",
        "required": "yes" if question.required else "no",
        "opinion": "yes" if question.opinion else "no",
        **{column: plain_number(n) for column, n in numbers.items() if n is not None},
    }
    choices: list[dict[str, Cell]] = [
        {
            "choice": choice.text,
            "code": choice.code,
            "definition": choice.definition,
            "exclusive": "yes" if choice.exclusive else "",
        }
        for choice in question.offered
    ]
    # A definition beside a choice would be that choice's.
    if question.definition or not choices:
        return [own | {"definition": question.definition}, *choices]
    return [own | choices[0], *choices[1:]]
