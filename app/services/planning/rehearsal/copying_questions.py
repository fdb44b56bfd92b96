"""Copies a codebook, a questionnaire and their gold for a rehearsal, less what is retired."""

from collections.abc import Mapping
from dataclasses import replace

from sqlmodel import Session

from crowdsift.algorithms.questions.base import Condition, Question, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.tasks.known import set_gold
from crowdsift.app.storage.codebooks import write_codebook


def in_use(codebook: Codebook) -> Codebook:
    """The questions that an annotator can still come to, with the choices on offer."""
    kept: dict[int, Question] = {}
    for question in codebook.active:
        if (condition := question.show_if) is not None:
            parent = kept.get(condition.question)
            showing = condition.choices.intersection(parent.choice if parent else ())
            if not showing:
                continue
            condition = replace(condition, choices=showing)
        kept[question.id] = replace(question, choices=question.offered, show_if=condition)
    return Codebook(tuple(kept.values()))


def copy_questionnaire(session: Session, copy: Campaign, questionnaire: Codebook | None) -> None:
    if questionnaire and (asked := in_use(questionnaire)).questions:
        write_codebook(session, copy, _unsaved(asked), questionnaire=True)


def copy_codebook(
    session: Session, copy: Campaign, codebook: Codebook, gold: Mapping[int, Responses]
) -> None:
    """Stores a codebook that is all `in_use`, and its gold, which goes by the copy's task ids."""
    saved = write_codebook(session, copy, _unsaved(codebook))
    pairs = list(zip(codebook.questions, saved.questions, strict=True))
    for task_id, known in gold.items():
        values: Responses = {}
        for old, new in pairs:
            if old.id not in known:
                continue
            ids, chosen = dict(zip(old.choice, new.choice, strict=True)), old.chosen(known[old.id])
            if not old.has_choices:
                values[new.id] = known[old.id]
            elif all(choice in ids for choice in chosen):  # Nobody can give a retired choice.
                values[new.id] = new.from_form([str(ids[choice]) for choice in chosen])
        set_gold(session, session.get_one(Task, task_id), values)


def _unsaved(codebook: Codebook) -> Codebook:
    """The codebook with negative ids, which `write_codebook` takes as new."""

    def renumbered(question: Question) -> Question:
        condition = question.show_if and Condition(
            -question.show_if.question, frozenset(-choice for choice in question.show_if.choices)
        )
        choices = tuple(replace(choice, id=-choice.id) for choice in question.choices)
        return replace(question, id=-question.id, choices=choices, show_if=condition)

    return Codebook(tuple(map(renumbered, codebook.questions)))
