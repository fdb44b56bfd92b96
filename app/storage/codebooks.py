"""Reads and writes a campaign's codebook and its questionnaire."""

import json
from collections import defaultdict
from functools import lru_cache
from typing import Any

from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import CodedChoice, Condition, Question
from crowdsift.algorithms.questions.codebook import TYPES, Codebook
from crowdsift.app.models import Campaign, Choice, QuestionRow
from crowdsift.app.storage.plain_sql import plain_sql

_QUESTIONS = (
    "SELECT id, type, name, prompt, definition, required, opinion, retired, show_if, former_names,"
    " least, most, tolerance, added_in"
    " FROM question WHERE campaign_id = ? AND in_questionnaire = ? ORDER BY position, id"
)
_CHOICES = (
    "SELECT question_id, id, text, code, definition, exclusive, added_in, retired_in, former_texts"
    " FROM choice WHERE campaign_id = ? AND task_id IS NULL AND question_id IS NOT NULL"
    " ORDER BY position, id"
)
_SAME_IN_BOTH = (
    *("name", "type", "prompt", "definition", "required", "opinion"),
    *("least", "most", "tolerance", "retired"),
)


def load_codebook(session: Session, campaign: Campaign) -> Codebook | None:
    """The questions asked of each task, or None if the campaign has just its choices."""
    return codebook_at(session, campaign.id, campaign.codebook_version)


def load_questionnaire(session: Session, campaign: Campaign) -> Codebook | None:
    """The questions asked once of each member, if there ever were any."""
    return codebook_at(session, campaign.id, campaign.questionnaire_version, questionnaire=True)


def codebook_at(
    session: Session, campaign_id: int, version: int, *, questionnaire: bool = False
) -> Codebook | None:
    """The stored questions, given the present version's number."""
    if not version:
        return None
    questions = plain_sql(session, _QUESTIONS, campaign_id, questionnaire)
    return _built(version, tuple(questions), tuple(plain_sql(session, _CHOICES, campaign_id)))


def write_codebook(
    session: Session, campaign: Campaign, codebook: Codebook, *, questionnaire: bool = False
) -> Codebook:
    """Stores a codebook as the campaign's next version, and returns it as stored.

    Questions and choices with a negative id are new. Those that it lacks are retired.
    """
    session.add(campaign)
    if questionnaire:
        version = campaign.questionnaire_version = campaign.questionnaire_version + 1
    else:
        version = campaign.codebook_version = campaign.codebook_version + 1
        campaign.revision += 1
    ours = select(QuestionRow).where(QuestionRow.campaign_id == campaign.id)
    ours = ours.where(QuestionRow.in_questionnaire == questionnaire)
    left = {row.id: row for row in session.exec(ours)}
    choice_ids: dict[int, int] = {}
    for position, question in enumerate(codebook.questions):
        if question.id < 0:
            row = QuestionRow(campaign_id=campaign.id, position=position, name="", type="")
            row.in_questionnaire, row.added_in = questionnaire, version
        else:
            row = left.pop(question.id)
        row.sqlmodel_update({name: getattr(question, name) for name in _SAME_IN_BOTH})
        row.position, row.former_names = position, list(question.former_names) or None
        row.opinion = question.opinion or questionnaire
        shown_by = question.show_if.choices if question.show_if else ()
        row.show_if = sorted(choice_ids.get(choice, choice) for choice in shown_by) or None
        session.add(row)
        session.flush()
        choice_ids |= _write_choices(session, row, question, version)
    for position, row in enumerate(sorted(left.values(), key=lambda row: row.position)):
        row.position, row.retired = len(codebook.questions) + position, True
    stored = codebook_at(session, campaign.id, version, questionnaire=questionnaire)
    assert stored is not None
    return stored


def _write_choices(
    session: Session, question_row: QuestionRow, question: Question, version: int
) -> dict[int, int]:
    """Makes a question's stored choices match. Returns the stored id of each."""
    ours: dict[str, Any] = {"campaign_id": question_row.campaign_id, "question_id": question_row.id}
    left = {row.id: row for row in session.exec(select(Choice).filter_by(**ours, task_id=None))}
    rows = {}
    for position, choice in enumerate(question.choices):
        row = rows[choice.id] = (
            Choice(**ours, added_in=version) if choice.id < 0 else left.pop(choice.id)
        )
        row.position, row.text, row.code = position, choice.text, choice.code
        row.definition, row.exclusive = choice.definition, choice.exclusive
        row.former_texts = list(choice.former_names) or None
        row.retired_in = (row.retired_in or version) if choice.retired else None
        session.add(row)
    for position, row in enumerate(sorted(left.values(), key=lambda row: row.position)):
        row.position, row.retired_in = len(rows) + position, row.retired_in or version
    session.flush()
    return {choice: row.id for choice, row in rows.items()}


# Every answer needs its codebook. The rows themselves are the key, so this is never stale.
@lru_cache(maxsize=32)
def _built(version: int, questions: tuple[Any, ...], choices: tuple[Any, ...]) -> Codebook:
    listed: dict[int, list[CodedChoice]] = defaultdict(list)
    for question, id, text, code, definition, exclusive, added_in, retired_in, former in choices:
        listed[question].append(
            CodedChoice(
                id, text, code, definition, bool(exclusive), added_in, retired_in, _listed(former)
            )
        )
    parent_of = {row[1]: row[0] for row in choices}
    built = []
    for id, type, name, prompt, definition, required, opinion, retired, *rest in questions:
        show_if, former, least, most, tolerance, added_in = rest
        shown_by = _listed(show_if)
        condition = Condition(parent_of[shown_by[0]], frozenset(shown_by)) if shown_by else None
        built.append(
            TYPES[type](
                *(id, name, prompt, definition, tuple(listed[id]), bool(required), bool(opinion)),
                *(condition, least, most, tolerance, added_in, bool(retired), _listed(former)),
            )
        )
    return Codebook(tuple(built), version)


def _listed(stored: str | None) -> tuple[Any, ...]:
    return tuple(json.loads(stored)) if stored else ()
