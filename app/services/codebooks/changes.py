"""Changes a codebook or questionnaire in two steps: say what an edit will do, then do it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlalchemy import delete
from sqlmodel import Session, col

from crowdsift.algorithms.core.phrases import as_json
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks.rules import check_codebook
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Choice, CodebookVersion, QuestionRow
from crowdsift.app.services.codebooks import (
    conversion,
    gold_rows,
    keeping,
    reopening,
    usage,
    versions,
)
from crowdsift.app.services.codebooks.differences import (
    DELETE,
    RETIRE,
    Difference,
    differences,
    is_reordered,
)
from crowdsift.app.services.common import campaigns, edits, sizes
from crowdsift.app.services.common.names import checked_text
from crowdsift.app.services.tasks.sides import check_sides
from crowdsift.app.storage.codebooks import load_questionnaire, write_codebook
from crowdsift.app.storage.coding import ONLY_QUESTION, as_codebook

# Gives all that the codebook had, though perhaps retired, and anything new under a negative id.
Edit = Callable[[Codebook], Codebook]

STALE = "The questions were changed meanwhile, so nothing was done. Look at them again."


@dataclass(frozen=True)
class Change:
    """What an edit will do."""

    campaign_id: int
    questionnaire: bool
    before: Codebook
    edited: Codebook
    after: Codebook
    differences: list[Difference]
    reordered: bool
    responses: Counter[int]  # So far, by question id.
    reopening: reopening.Cost | None

    @property
    def is_empty(self) -> bool:
        return not self.differences and not self.reordered

    @property
    def converted(self) -> Question | None:
        """The question that a campaign's plain list of choices becomes, if it does now."""
        return self.after.by_id.get(ONLY_QUESTION)

    @property
    def needs_consent(self) -> bool:
        grave = any(one.warning or one.action in (RETIRE, DELETE) for one in self.differences)
        return not self.is_empty and (grave or bool(self.converted or self.reopening))

    @property
    def digest(self) -> str:
        """Tells whether this is still the change that the owner agreed to."""
        return edits.digest(repr((self.before, self.after, self.reopening is None)))


def stored(session: Session, campaign: Campaign, questionnaire: bool) -> Codebook:
    """The questions as they stand, if need be none."""
    if questionnaire:
        return load_questionnaire(session, campaign) or Codebook((), 0)
    return as_codebook(session, campaign)


def plan(
    instance: Instance, campaign_id: int, edit: Edit, *, questionnaire: bool = False
) -> Change:
    """Works out what an edit would do, or raises why it cannot be done. Stores nothing."""
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign_id)
        before = stored(session, campaign, questionnaire)
        edited = edit(before)
        after = _checked(session, campaign, questionnaire, before, edited)
        responses = usage.response_counts(session, campaign, questionnaire)
    found = differences(before, after, responses)
    added = [] if questionnaire else [question for question in after.active if question.id < 0]
    return Change(
        *(campaign_id, questionnaire, before, edited, after, found),
        reordered=is_reordered(before.active, after.active),
        responses=responses,
        reopening=reopening.cost_of_adding(instance, campaign, added),
    )


def apply(
    instance: Instance, change: Change, *, reopen: bool | None = None, note: str = ""
) -> None:
    """Stores a change, if all is still as planned. `reopen` is needed if tasks are finished.

    A team's coders are shown the `note` with what changed.
    """
    note = checked_text(note, "the note").strip()
    if change.is_empty:
        return
    if change.reopening and reopen is None:
        raise UserError("Choose whether the finished tasks are asked too.")
    before, after, questionnaire = change.before, change.after, change.questionnaire
    with instance.db.write() as session:
        campaign = campaigns.load(session, change.campaign_id)
        if stored(session, campaign, questionnaire) != before:
            raise UserError(STALE)
        if _checked(session, campaign, questionnaire, before, change.edited) != after:
            raise UserError("A response came in just now, so nothing was done. Try again.")
        if questionnaire:
            _write(session, campaign, before, after, questionnaire=True)
            if not after.questions:
                campaign.questionnaire_version = 0
            return
        conversion.refuse_during_import(session, campaign)
        before = conversion.convert(session, campaign)
        if ONLY_QUESTION in after.by_id:
            [first] = before.by_id
            each = (replace(q, id=first) if q.id == ONLY_QUESTION else q for q in after.questions)
            after = Codebook(tuple(each))
        _write(session, campaign, before, after, questionnaire=False)
        told = versions.for_coders(change.before, change.after, change.differences)
        session.add(
            CodebookVersion(
                campaign_id=campaign.id,
                version=campaign.codebook_version,
                changes=told,
                phrases=[as_json(paragraph) for paragraph in told],
                note=note,
                made_at=instance.clock(),
            )
        )
        gold_rows.follow(session, campaign, before, after)
        if change.reopening and reopen:
            reopening.reopen_in(session, campaign)
        elif change.reopening:
            reopening.leave_finished(session, change.reopening.tasks, before.version)


def _checked(
    session: Session, campaign: Campaign, questionnaire: bool, before: Codebook, edited: Codebook
) -> Codebook:
    """The codebook to store for an edit, if it keeps the rules and loses nothing."""
    if campaign.rehearsal:
        raise UserError(
            f"A {campaign.simulation} keeps its questions. Change them in a real campaign."
        )
    at_risk = set(keeping.losing_something(before, edited))
    unused = at_risk - usage.in_use(session, campaign, questionnaire, at_risk)
    after = keeping.kept(before, edited, unused)
    if questionnaire:
        return _checked_questionnaire(after)
    if reason := conversion.obstacle(session, campaign):
        raise UserError(reason)
    check_codebook(after)
    sizes.check_growth(session, campaign, 0, sum(len(q.choices) for q in after.questions))
    if after.has_pairs and not before.has_pairs:
        check_sides(session, campaign)
    for question in after.active:
        if question.has_right_answer and before.by_id.get(question.id, question) != question:
            gold_rows.check_still_possible(session, campaign, question)
    return after


def _checked_questionnaire(questionnaire: Codebook) -> Codebook:
    if questionnaire.has_pairs:
        raise UserError("A questionnaire cannot have a pair, since it shows no task to compare.")
    if questionnaire.active:
        check_codebook(questionnaire)
    opinions = (replace(question, opinion=True) for question in questionnaire.questions)
    return replace(questionnaire, questions=tuple(opinions))


def _write(
    session: Session, campaign: Campaign, before: Codebook, after: Codebook, *, questionnaire: bool
) -> None:
    """Stores the next version, and deletes what it drops, which nothing refers to."""
    write_codebook(session, campaign, after, questionnaire=questionnaire)
    had, has = ({c for q in book.questions for c in q.choice} for book in (before, after))
    session.exec(delete(Choice).where(col(Choice.id).in_(had - has)))
    dropped = before.by_id.keys() - after.by_id.keys()
    session.exec(delete(QuestionRow).where(col(QuestionRow.id).in_(dropped)))
