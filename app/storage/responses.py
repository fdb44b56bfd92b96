"""Reads and writes the responses and known values of a campaign with a codebook."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, String, type_coerce
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question, Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.models import Answer, Known, Response


class CodedAnswer(NamedTuple):
    id: int
    task_id: int
    worker_id: int
    version: int
    swapped: bool | None
    responses: Responses


def write_responses(session: Session, by_answer: Mapping[int, Mapping[int, Value]]) -> None:
    """Replaces the responses of these answers, which go by id."""
    session.flush()
    driver: sqlite3.Connection = session.info["driver"]
    driver.executemany("DELETE FROM response WHERE answer_id = ?", ((id,) for id in by_answer))
    driver.executemany(
        "INSERT INTO response (answer_id, question_id, value) VALUES (?, ?, ?)",
        (
            # The column would turn a number's JSON into a number anyway, and less exactly.
            (answer, question, value if isinstance(value, int | float) else json.dumps(value))
            for answer, responses in by_answer.items()
            for question, value in responses.items()
        ),
    )


def read_answers(
    session: Session, codebook: Codebook, *where: ColumnElement[bool] | bool
) -> Iterator[CodedAnswer]:
    """The answers that meet the conditions, in the order given, each with its responses."""
    session.flush()
    ids = select(Answer.id, Answer.task_id, Answer.worker_id).where(*where).order_by(col(Answer.id))
    heads = ids.add_columns(col(Answer.version), col(Answer.swapped))
    # A second query, so that an answer's own columns are not read again for each response.
    chosen = select(Answer.id).where(*where)
    cells = select(Response.answer_id, Response.question_id, type_coerce(Response.value, String))
    cells = cells.where(col(Response.answer_id).in_(chosen))
    connection = session.connection()
    stream = iter(connection.execute(cells.order_by(col(Response.answer_id))))
    readers = {question.id: value_reader(question) for question in codebook.questions}
    cell = next(stream, None)
    for id, task_id, worker_id, version, swapped in connection.execute(heads):
        responses = {}
        while cell is not None and cell[0] == id:
            _, question, stored = cell
            if (read := readers.get(question)) and (value := read(stored)) is not None:
                responses[question] = value
            cell = next(stream, None)
        yield CodedAnswer(id, task_id, worker_id, version, swapped, responses)


def read_known(
    session: Session, codebook: Codebook, *where: ColumnElement[bool] | bool
) -> dict[int, Responses]:
    """By task, the known values that meet the conditions, for questions with a right answer."""
    asked = {q.id: value_reader(q) for q in codebook.questions if q.has_right_answer}
    query = select(Known.task_id, Known.question_id, type_coerce(Known.value, String))
    known: dict[int, Responses] = defaultdict(dict)
    for task, question, stored in session.exec(
        query.where(col(Known.question_id).in_(asked), *where)
    ):
        if (value := asked[question](stored)) is not None:
            known[task][question] = value
    return dict(known)


def decoded(codebook: Codebook, stored: Mapping[str, Any]) -> Responses:
    """The responses in a JSON object whose keys are question ids."""
    found = (q for q in codebook.questions if stored.get(str(q.id)) is not None)
    return {question.id: question.from_json(stored[str(question.id)]) for question in found}


def encoded(responses: Mapping[int, Value]) -> dict[str, Any]:
    """Responses as a JSON object, for `decoded` to read."""
    return {str(question): value for question, value in responses.items()}


def value_reader(question: Question) -> Callable[[Any], Value]:
    """Turns a stored cell into a response, or into None if that does not fit the question."""

    def read(stored: Any) -> Value:
        try:
            value = question.from_json(json.loads(stored) if isinstance(stored, str) else stored)
            return value if question.choice.keys() >= set(question.chosen(value)) else None
        except (TypeError, ValueError):
            return None

    return read if question.type == "text" else cache(read)
