"""The shape of a model's reply: the schema that constrains it, and the check that it kept to it."""

import json
from collections.abc import Mapping
from typing import Any

from crowdsift.algorithms.questions.base import (
    BadResponse,
    CodedChoice,
    NameIndex,
    Question,
    Responses,
    Value,
)
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.questions.number import Number
from crowdsift.algorithms.questions.single import Single
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.storage.coding import ONLY_NAME, ONLY_QUESTION

UNKNOWN = "?"  # Stands in a form for a choice that the question does not have.


def questions_on(card: Card) -> Codebook:
    """What a task is asked, with or without a codebook."""
    choices = tuple(CodedChoice(id, text) for id, text in card.choices.items())
    return card.codebook or Codebook((Single(ONLY_QUESTION, ONLY_NAME, choices=choices),), 0)


def properties_of(codebook: Codebook) -> dict[str, Any]:
    """Each question's JSON schema. A follow-up is always asked, and dropped if it is hidden."""
    return {question.name: _schema(question) for question in codebook.active}


def read_reply(codebook: Codebook, said: Mapping[str, Any]) -> Responses:
    """The responses in a reply, held to the rules of an annotator's form. Raises BadResponse."""
    sent = {q.id: _fields(q, said.get(q.name)) for q in codebook.active}
    responses, problems = codebook.read_form(sent)
    for question in codebook.shown(responses):
        if not question.retired and question.name not in said:
            raise BadResponse(f"The reply leaves out “{question.name}”.")
        if question.id in problems:
            given = json.dumps(said[question.name], ensure_ascii=False)[:80]
            why = "" if UNKNOWN in sent[question.id] else f" {problems[question.id]}"
            raise BadResponse(f"The reply {given} does not fit “{question.name}”.{why}")
    return responses


def as_reply(codebook: Codebook, responses: Responses) -> str:
    """The reply that gives these responses."""
    said = {q.name: _said(q, responses[q.id]) for q in codebook.active if q.id in responses}
    return json.dumps(said, ensure_ascii=False)


def _schema(question: Question) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "string"}
    if question.has_choices:
        schema["enum"] = [choice.text for choice in question.offered]
    if isinstance(question, Multi):
        return {"type": "array", "items": schema, "maxItems": len(question.offered)} | (
            {"minItems": 1} if question.required else {}
        )
    if isinstance(question, Number):
        bounds = {"minimum": question.least, "maximum": question.most}
        schema = {"type": "number"} | {k: end for k, end in bounds.items() if end is not None}
    return schema if question.required else {"anyOf": [schema, {"type": "null"}]}


def _fields(question: Question, said: Any) -> list[str]:
    """What a form would send for this part of a reply."""
    if said is None:
        return []
    if not question.has_choices:
        return [said if isinstance(said, str) else json.dumps(said)]
    names = NameIndex(
        [(choice.text, choice) for choice in question.offered],
        [(choice.code, choice) for choice in question.offered],
    )
    found = (names.find(str(one)) for one in (said if isinstance(said, list) else [said]))
    return [str(choice.id) if choice else UNKNOWN for choice in found]


def _said(question: Question, value: Value) -> object:
    if isinstance(question, Multi):
        return [question.choice[choice].text for choice in value]
    return question.to_words(value) if question.has_choices else question.to_cell(value)
