"""One task: its answers, and the owner's corrections to it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.algorithms.questions.base import Question, Responses
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import (
    Answer,
    Campaign,
    Detection,
    Domain,
    Flag,
    Gold,
    Known,
    Lease,
    Skip,
    Task,
    Worker,
)
from crowdsift.app.services.common import campaigns, edits
from crowdsift.app.services.common.domains import give_domain
from crowdsift.app.services.common.names import checked_name, checked_text
from crowdsift.app.services.tasks import choices, gold, labels
from crowdsift.app.services.tasks.cards import CHANGED, Card, card_for, load_task
from crowdsift.app.services.tasks.task_labels import TaskQuestion, questions_on
from crowdsift.app.services.tasks.verdicts import Verdict
from crowdsift.app.storage.fields import editable_texts, set_texts
from crowdsift.app.storage.responses import read_answers

FIELD_LABELS = {
    "gold": "Gold answer",
    "domain": "Domain",
    "explanation": "Explanation",
}


@dataclass(frozen=True)
class Detail:
    task: Task
    card: Card
    has_own_choices: bool
    domain: str
    detection: Detection | None
    gold: Gold | None
    label: labels.Label
    probabilities: dict[int, float]
    answers: list[tuple[Answer, Worker]]
    flags: list[tuple[Flag, Worker]]
    skips: int
    questions: list[TaskQuestion]  # With a codebook,
    responses: dict[int, Responses]  # by answer id,
    counted: set[int]  # and the answers that its labels rest on.
    verdicts: list[Verdict]  # With a team.

    @property
    def texts(self) -> dict[str, tuple[str, str]]:
        return _texts(self.task)

    def said(self, question: Question) -> list[tuple[str, list[tuple[Answer, Worker]]]]:
        """Each response to a question in words, with those who gave it, the commonest first."""
        givers: dict[str, list[tuple[Answer, Worker]]] = defaultdict(list)
        for answer, worker in self.answers:
            if (value := self.responses.get(answer.id, {}).get(question.id)) is not None:
                givers[question.to_words(value)].append((answer, worker))
        return sorted(givers.items(), key=lambda pair: -len(pair[1]))

    @property
    def last_ruling(self) -> Gold | Known | None:
        rows = [self.gold, *(question.known for question in self.questions)]
        ruled = (row for row in rows if row and row.ruled_at)
        return max(ruled, key=lambda row: row.ruled_at or 0.0, default=None)

    @property
    def editable(self) -> dict[str, Any]:
        return _editable(self.task, self.domain, self.gold)


@dataclass(frozen=True)
class Correction:
    texts: Mapping[str, str]  # By input, as in `Detail.texts`.
    explanation: str
    domain: str
    gold: int | None  # A choice's id.
    renamed_choices: dict[int, str]
    added_choice: str
    seen: dict[str, str]  # Digests of what the form showed, by field.
    seen_card: str | None


def detail(instance: Instance, campaign: Campaign, task_id: int) -> Detail:
    current = labels.current(instance, campaign)
    with labels.state_of(instance, campaign) as state:
        probabilities = {}
        if isinstance(state.engine, LiveLabelling) and task_id in state.choices:
            probabilities = state.engine.probabilities(task_id)
    answers = select(Answer, Worker).join(Worker).where(Answer.task_id == task_id)
    counted = select(Answer.id).where(Answer.task_id == task_id, counted_answers(campaign.id))
    flags = select(Flag, Worker).join(Worker).where(Flag.task_id == task_id)
    with instance.db.read() as session:
        task = load_task(session, campaign, task_id)
        card, questions, responses = card_for(session, task.id), [], {}
        if codebook := card.codebook:
            questions = questions_on(session, campaign, codebook, current.sheet, [task_id])[task_id]
            given = read_answers(session, codebook, Answer.task_id == task_id)
            responses = {answer.id: answer.responses for answer in given}
        return Detail(
            task=task,
            card=card,
            has_own_choices=bool(choices.own_choices(session, campaign.id, task_id)),
            domain=_domain_name(session, task),
            detection=session.get(Detection, task_id),
            gold=session.get(Gold, task_id),
            label=current.of(task_id, task.retired),
            probabilities=probabilities,
            answers=list(session.exec(answers.order_by(col(Answer.id)))),
            flags=list(session.exec(flags)),
            skips=session.exec(select(func.count()).where(Skip.task_id == task_id)).one(),
            questions=questions,
            responses=responses,
            counted=set(session.exec(counted)) if codebook else set(),
            verdicts=list(current.team.verdicts.get(task_id, {}).values()) if current.team else [],
        )


def correct(instance: Instance, campaign_id: int, task_id: int, wanted: Correction) -> None:
    """Applies what the form changed, and leaves what has been changed since it was opened."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        task = load_task(session, campaign, task_id)
        card, known = card_for(session, task_id), session.get(Gold, task_id)
        stored = _editable(task, _domain_name(session, task), known)
        typed = {name: getattr(wanted, name) for name in FIELD_LABELS}
        texts = _texts(task)
        typed |= {name: wanted.texts[name] for name in texts if name in wanted.texts}
        answer = card.choices.get(stored["gold"], "Not gold")
        titles = FIELD_LABELS | {name: title for name, (title, _) in texts.items()}
        new = edits.merged(typed, stored, wanted.seen, titles, {"gold": answer})
        answered = new["gold"] != stored["gold"]
        if answered and card.differs_from(wanted.seen_card):
            raise UserError(CHANGED)
        text_before = task.text
        _correct_texts(task, [checked_text(new[name], "a task’s text") for name in texts])
        if campaign.learns_from_text and task.text != text_before:
            campaigns.invalidate(campaign)
        task.explanation = checked_text(new["explanation"], "an explanation", "explanation")
        domain = new["domain"].strip() and checked_name(
            new["domain"], "a domain’s name", field="domain"
        )
        renamed, added = wanted.renamed_choices, wanted.added_choice
        choices.edit(session, campaign, task_id, renamed, added, wanted.seen)
        moved = name_key(domain) != name_key(stored["domain"])
        if moved:
            give_domain(session, task, domain)
        if answered:
            gold.set_answer(session, task, new["gold"])
        if moved or answered:
            gold.assign_roles(session, campaign)


def set_retired(instance: Instance, campaign_id: int, task_id: int, retired: bool) -> None:
    """Retires a task, or brings it back.

    A retired task keeps its answers, but is neither offered nor labelled.
    """
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        load_task(session, campaign, task_id).retired = retired
        session.exec(update(Lease).where(col(Lease.task_id) == task_id).values(expired=True))
        gold.assign_roles(session, campaign)


def dismiss_flags(instance: Instance, campaign: Campaign, task_id: int, until: float) -> None:
    """Removes the flags raised up to that time. A later one has not been read."""
    with instance.db.write() as session:
        task = load_task(session, campaign, task_id)
        session.exec(delete(Flag).where(col(Flag.task_id) == task.id, col(Flag.raised_at) <= until))


def _texts(task: Task) -> dict[str, tuple[str, str]]:
    """By the name of its input, each text's title and content."""
    if not task.fields:
        return {"text": ("Text", task.text)}
    # A digest, since a column's name is any text and its place can change.
    return {f"text-{edits.digest(name)}": (name, t) for name, t in editable_texts(task).items()}


def _correct_texts(task: Task, texts: list[str]) -> None:
    if not any(text.strip() for text in texts) and not task.media:
        raise UserError("A task needs some text.")
    both = zip(editable_texts(task).items(), texts, strict=True)
    changed = {name: new for (name, old), new in both if new != old.replace("\r\n", "\n")}
    if changed and task.fields:
        set_texts(task, changed)
    elif changed:
        task.text = texts[0]


def _domain_name(session: Session, task: Task) -> str:
    return session.get_one(Domain, task.domain_id).name if task.domain_id else ""


def _editable(task: Task, domain: str, known: Gold | None) -> dict[str, Any]:
    answer = known.choice_id if known else None
    texts = {name: text for name, (_, text) in _texts(task).items()}
    return {**texts, "gold": answer, "domain": domain, "explanation": task.explanation}
