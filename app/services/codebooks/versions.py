"""Keeps what changed with each version of a codebook, in words for the people who code."""

from collections.abc import Iterator, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.phrases import chained, either, phrase
from crowdsift.algorithms.questions.base import CodedChoice, Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.number import Number
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, Campaign, CodebookVersion
from crowdsift.app.services.codebooks.differences import (
    ADD,
    CHANGE,
    RESTORE,
    Difference,
    is_reordered,
)


def for_coders(before: Codebook, after: Codebook, differences: Sequence[Difference]) -> list[str]:
    """A paragraph for each question that reads differently. Names and codes in exports do not."""
    paragraphs: list[str] = []
    for one in differences:
        question = one.question
        if one.action == CHANGE:
            head = phrase("“%(question)s” has changed.", question=question.wording)
            lines = list(_changed(before.by_id[question.id], question, after))
            if not lines:
                continue
        elif one.action == ADD:
            head = phrase("“%(question)s” is new.", question=question.wording)
            lines = list(_in_full(question, after))
        elif one.action == RESTORE:
            head = phrase("“%(question)s” is asked again.", question=question.wording)
            lines = list(_in_full(question, after))
        else:
            head = phrase("“%(question)s” is no longer asked.", question=question.wording)
            lines = []
        paragraphs.append(chained([head, *lines], "\n"))
    if is_reordered(before.active, after.active):
        paragraphs.append(phrase("The questions come in a new order."))
    return paragraphs


def versions_of(session: Session, campaign: Campaign) -> Sequence[CodebookVersion]:
    """The changes so far, latest first."""
    ours = select(CodebookVersion).filter_by(campaign_id=campaign.id)
    return session.exec(ours.order_by(col(CodebookVersion.version).desc())).all()


def answers_behind(session: Session, campaign: Campaign) -> int:
    """How many answers were given before the latest change that coders can see."""
    latest = next((v.version for v in versions_of(session, campaign) if v.changes or v.note), 0)
    older = select(func.count()).where(counted_answers(campaign.id), Answer.version < latest)
    return session.exec(older).one()


def _in_full(question: Question, codebook: Codebook) -> Iterator[str]:
    if question.definition:
        yield phrase("Its definition: %(definition)s", definition=question.definition)
    if question.show_if:
        yield _when_asked(question, codebook)
    yield from (f"“{c.text}”: {c.definition}" for c in question.offered if c.definition)


def _changed(old: Question, new: Question, codebook: Codebook) -> Iterator[str]:
    if new.wording != old.wording:
        yield phrase("It used to read “%(wording)s”.", wording=old.wording)
    if new.definition != old.definition:
        yield (
            phrase("Its definition is now: %(definition)s", definition=new.definition)
            if new.definition
            else phrase("Its definition is gone.")
        )
    if new.type != old.type:
        yield phrase("It is answered in another way.")
    if new.required != old.required:
        yield phrase("It is now required.") if new.required else phrase("It is now optional.")
    if new.show_if != old.show_if:
        yield _when_asked(new, codebook)
    if isinstance(new, Number) and (new.least, new.most) != (old.least, old.most):
        yield phrase("Its range is now: %(bounds)s.", bounds=new.bounds or phrase("any number"))
    was, now = ({choice.id: choice for choice in question.offered} for question in (old, new))
    for choice in new.offered:
        yield from _changed_choice(was.get(choice.id), choice)
    for choice in old.offered:
        if choice.id not in now:
            yield phrase("“%(choice)s” is no longer offered.", choice=choice.text)
    if is_reordered(old.offered, new.offered):
        yield phrase("Its choices come in a new order.")


def _changed_choice(old: CodedChoice | None, new: CodedChoice) -> Iterator[str]:
    named = {"choice": new.text}
    defined = named | {"definition": new.definition}
    if old is None:
        yield (
            phrase("“%(choice)s” is a new choice: %(definition)s", **defined)
            if new.definition
            else phrase("“%(choice)s” is a new choice.", **named)
        )
        return
    if new.text != old.text:
        yield phrase("“%(earlier)s” now reads “%(choice)s”.", earlier=old.text, **named)
    if new.definition != old.definition:
        yield (
            phrase("“%(choice)s” now means: %(definition)s", **defined)
            if new.definition
            else phrase("“%(choice)s” no longer has a definition.", **named)
        )
    if new.exclusive != old.exclusive:
        yield (
            phrase("“%(choice)s” can no longer be ticked with others.", **named)
            if new.exclusive
            else phrase("“%(choice)s” can now be ticked with others.", **named)
        )


def _when_asked(question: Question, codebook: Codebook) -> str:
    if question.show_if is None:
        return phrase("It is always asked.")
    parent = codebook.by_id[question.show_if.question]
    choices = either([f"“{c.text}”" for c in parent.offered if c.id in question.show_if.choices])
    return phrase(
        "It is asked only if “%(question)s” is %(choices)s.",
        question=parent.wording,
        choices=choices,
    )
