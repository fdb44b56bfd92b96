"""Turns a campaign that has just a list of choices into one with a codebook of one question."""

from dataclasses import replace

from sqlalchemy import update
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.models import Campaign, Choice, QuestionRow, Task
from crowdsift.app.models.imports import import_under_way
from crowdsift.app.services.common import campaigns
from crowdsift.app.storage.coding import as_codebook
from crowdsift.app.storage.plain_sql import plain_sql

# Each takes the campaign's id and its question's.
_MOVES = (
    "INSERT INTO response (answer_id, question_id, value)"
    " SELECT id, ?2, choice_id FROM answer WHERE campaign_id = ?1 ORDER BY id",
    "UPDATE revision SET earlier_choice_id = NULL,"
    " earlier_responses = json_object(CAST(?2 AS TEXT), earlier_choice_id)"
    " WHERE (SELECT campaign_id FROM answer WHERE id = answer_id) = ?1",
    "INSERT INTO known"
    " (task_id, question_id, campaign_id, value, source, replaced, ruled_by, ruled_at, reason)"
    " SELECT task_id, ?2, ?1, choice_id,"
    " CASE role WHEN 'ADJUDICATED' THEN 'ADJUDICATION' WHEN 'AUDIT' THEN 'AUDIT' ELSE 'GOLD' END,"
    " replaced_choice_id, ruled_by, ruled_at, reason FROM gold WHERE campaign_id = ?1",
    "UPDATE recode SET questions = json_array(?2) WHERE campaign_id = ?1",
    "UPDATE prediction SET question_id = ?2"
    " WHERE predictor_id IN (SELECT id FROM predictor WHERE campaign_id = ?1)",
)
_CLEARINGS = (
    "UPDATE answer SET choice_id = NULL, version = 1 WHERE campaign_id = ?",
    "DELETE FROM gold WHERE campaign_id = ? AND role IN ('ADJUDICATED', 'AUDIT')",
    "UPDATE gold SET choice_id = NULL, replaced_choice_id = NULL, ruled_by = NULL, ruled_at = NULL,"
    " reason = '' WHERE campaign_id = ?",
)


def obstacle(session: Session, campaign: Campaign) -> str | None:
    """Why the campaign cannot get a codebook, if it cannot."""
    with_own = select(Task.name).join(Choice, col(Choice.task_id) == Task.id)
    with_own = with_own.where(Choice.campaign_id == campaign.id, Task.within(campaign))
    if campaign.has_codebook or (name := session.exec(with_own.limit(1)).first()) is None:
        return None
    return (
        f"Tasks such as “{name}” have choices of their own, and a codebook asks the same of every "
        "task. To use one, start a new campaign."
    )


def refuse_during_import(session: Session, campaign: Campaign) -> None:
    """An import's stored steps hold responses to the questions as they were."""
    if import_under_way(session, campaign.id):
        raise UserError("An import is being stored. Save again in a moment.")


def convert(session: Session, campaign: Campaign) -> Codebook:
    """Gives the campaign a codebook within the caller's write, unless it has one, and returns it.

    Its answers, revisions, recodes, gold, decisions and predictions become the one question’s.
    """
    codebook = as_codebook(session, campaign)
    if campaign.has_codebook:
        return codebook
    refuse_during_import(session, campaign)
    if reason := obstacle(session, campaign):
        raise UserError(reason)
    session.add(campaign)
    campaign.codebook_version = 1
    campaigns.invalidate(campaign)
    if not codebook.questions:
        return replace(codebook, version=1)
    [question] = codebook.questions
    row = QuestionRow(campaign_id=campaign.id, position=0, name=question.name, type=question.type)
    session.add(row)
    session.flush()
    shared = (Choice.plain(campaign.id), col(Choice.task_id).is_(None))
    session.exec(update(Choice).where(*shared).values(question_id=row.id))
    for statement in _MOVES:
        plain_sql(session, statement, campaign.id, row.id)
    for statement in _CLEARINGS:
        plain_sql(session, statement, campaign.id)
    return Codebook((replace(question, id=row.id),), 1)
