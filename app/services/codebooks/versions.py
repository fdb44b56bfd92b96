"""Keeps what changed with each version of a codebook, in words for the people who code."""

from collections.abc import Iterator, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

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
    paragraphs = []
    for one in differences:
        question = one.question
        if one.action == CHANGE:
            head = "has changed"
            lines = list(_changed(before.by_id[question.id], question, after))
            if not lines:
                continue
        elif one.action in (ADD, RESTORE):
            head = "is new" if one.action == ADD else "is asked again"
            lines = list(_in_full(question, after))
        else:
            head, lines = "is no longer asked", []
        paragraphs.append("\n".join([f"“{question.wording}” {head}.", *lines]))
    if is_reordered(before.active, after.active):
        paragraphs.append("The questions come in a new order.")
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
        yield f"Its definition: {question.definition}"
    if question.show_if:
        yield _when_asked(question, codebook)
    yield from (_defined(f"“{c.text}”", c) for c in question.offered if c.definition)


def _changed(old: Question, new: Question, codebook: Codebook) -> Iterator[str]:
    if new.wording != old.wording:
        yield f"It used to read “{old.wording}”."
    if new.definition != old.definition:
        yield (
            f"Its definition is now: {new.definition}"
            if new.definition
            else "Its definition is gone."
        )
    if new.type != old.type:
        yield "It is answered in another way."
    if new.required != old.required:
        yield f"It is now {'required' if new.required else 'optional'}."
    if new.show_if != old.show_if:
        yield _when_asked(new, codebook)
    if isinstance(new, Number) and (new.least, new.most) != (old.least, old.most):
        yield f"Its range is now: {new.bounds or 'any number'}."
    was, now = ({choice.id: choice for choice in question.offered} for question in (old, new))
    for choice in new.offered:
        name = f"“{choice.text}”"
        if (earlier := was.get(choice.id)) is None:
            yield _defined(f"{name} is a new choice", choice)
            continue
        if choice.text != earlier.text:
            yield f"“{earlier.text}” now reads {name}."
        if choice.definition != earlier.definition:
            verb = "now means" if choice.definition else "no longer has a definition"
            yield _defined(f"{name} {verb}", choice)
        if choice.exclusive != earlier.exclusive:
            yield f"{name} can {'no longer' if choice.exclusive else 'now'} be ticked with others."
    yield from (f"“{c.text}” is no longer offered." for c in old.offered if c.id not in now)
    if is_reordered(old.offered, new.offered):
        yield "Its choices come in a new order."


def _defined(start: str, choice: CodedChoice) -> str:
    return f"{start}: {choice.definition}" if choice.definition else f"{start}."


def _when_asked(question: Question, codebook: Codebook) -> str:
    if question.show_if is None:
        return "It is always asked."
    parent = codebook.by_id[question.show_if.question]
    choices = (f"“{c.text}”" for c in parent.offered if c.id in question.show_if.choices)
    return f"It is asked only if “{parent.wording}” is {' or '.join(choices)}."
