"""Reads what a campaign's results rest on, with a codebook or without."""

from collections import Counter
from dataclasses import dataclass, field, replace

from sqlmodel import Session

from crowdsift.algorithms.questions.base import CodedChoice, Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Scale, Single
from crowdsift.algorithms.results.labels import label_responses
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Campaign
from crowdsift.app.services.importing import steps
from crowdsift.app.services.results.groups import Splits, read_splits
from crowdsift.app.services.review.answer_sheet import answers_in_use, read_responses, read_sheet
from crowdsift.app.services.review.final_labels import with_labels
from crowdsift.app.services.tasks.labels import Labels
from crowdsift.app.services.tasks.verdicts import Basis
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.coding import ONLY_QUESTION


@dataclass(frozen=True)
class Study:
    codebook: Codebook
    responses: ResponseTable
    labels: ResponseTable | None  # Only if asked for.
    splits: Splits
    # By question id, the tasks that have no label because coders differ.
    in_conflict: Counter[int] = field(default_factory=Counter)

    @property
    def questions(self) -> list[Question]:
        return self.responses.in_use(self.codebook)


def read_study(instance: Instance, campaign: Campaign, by: str | None, labels: bool) -> Study:
    """The counted answers to the tasks in use. Only `labels` needs the engine, and waits for it."""
    if labels:
        with with_labels(instance, campaign.id) as (session, campaign, current):
            study = _study(session, campaign, by, current)
        verdicts = current.team.each() if current.team else ()
        blank = (q.id for _, q, one in verdicts if one.basis in (Basis.CONFLICT, Basis.WAITING))
        return replace(study, in_conflict=Counter(blank))
    with steps.whole_view(instance, campaign.id) as (session, campaign):
        return _study(session, campaign, by, None)


def _study(session: Session, campaign: Campaign, by: str | None, current: Labels | None) -> Study:
    splits = read_splits(session, campaign, by)
    if current and splits.chosen and splits.chosen.by_worker:
        raise UserError(
            f"A label belongs to a task and not to an annotator, so labels cannot be grouped by "
            f"“{splits.chosen.name}”. Count responses instead."
        )
    codebook = load_codebook(session, campaign)
    if codebook is None:
        return _plain_study(session, campaign, splits, current)
    responses = read_responses(session, codebook, answers_in_use(campaign))
    sheet = current.sheet if current else None
    return Study(codebook, responses, label_responses(sheet, responses) if sheet else None, splits)


def _plain_study(
    session: Session, campaign: Campaign, splits: Splits, current: Labels | None
) -> Study:
    """A campaign without a codebook has one question. A task's own choices go by position."""
    sheet = read_sheet(session, campaign, counted_answers(campaign.id))
    ids = {text: at for at, text in enumerate(dict.fromkeys(sheet.label_of.values()))}
    choices = tuple(CodedChoice(at, text) for text, at in ids.items())
    question = (Scale if sheet.order(campaign) else Single)(ONLY_QUESTION, "label", choices=choices)
    responses = ResponseTable(
        (task, worker, {ONLY_QUESTION: ids[label]}, None) for task, worker, label in sheet.answers
    )
    labels = None
    if current:
        chosen = ((task, current.of(task).choice_id) for task in current.standing.tasks)
        labels = ResponseTable(
            (task, None, {ONLY_QUESTION: ids[sheet.label_of[choice]]}, None)
            for task, choice in chosen
            if choice in sheet.label_of and choice
        )
    return Study(Codebook((question,)), responses, labels, splits)
