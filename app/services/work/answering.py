"""Reads what a form says about a task, and gives it to the database and the engine."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlmodel import Session, col, select

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.live.state import Coded, Said
from crowdsift.app.models import Answer, AnswerPhase, Revision
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.services.work import records, timing
from crowdsift.app.services.work.checks import suspend_if_failing
from crowdsift.app.services.work.transaction import WorkTransaction
from crowdsift.app.storage.coding import as_codebook
from crowdsift.app.storage.responses import CodedAnswer, encoded, read_answers, write_responses
from crowdsift.app.storage.rounds import add_to_earlier_rounds, kept_versions
from crowdsift.app.translations import DECIMAL_COMMA

Fields = Mapping[int, Sequence[str]]  # A codebook's form, by question id.
Given = int | Fields  # Without a codebook, a choice's id.


class Draft(NamedTuple):
    """What a form is shown holding, and a sentence for each question at fault."""

    sent: Fields
    problems: Mapping[int, str]


BLANK = Draft({}, {})


def read(card: Card, given: Given, language: str) -> Said | Draft:
    """What a form says, or if it cannot be stored yet, the form with its faults."""
    if card.codebook is None:
        if not isinstance(given, int):
            raise UserError(phrase("The form was incomplete. Reload the page and try again."))
        if given not in card.choices:
            raise UserError(phrase("That is not one of this task’s choices. Please choose again."))
        return given
    responses, problems = card.codebook.read_form(
        kept(given).sent, decimal_comma=language in DECIMAL_COMMA
    )
    if problems:
        return Draft(kept(given).sent, problems)
    swapped = card.swapped if card.codebook.has_pairs else None
    return Coded(responses, card.codebook.version, swapped)


def kept(given: Given) -> Draft:
    """A form as it was sent, to be shown again."""
    return BLANK if isinstance(given, int) else Draft(given, {})


def own_answer(
    session: Session, codebook: Codebook, task_id: int, worker_id: int
) -> CodedAnswer | None:
    theirs = Answer.task_id == task_id, Answer.worker_id == worker_id
    return next(iter(list(read_answers(session, codebook, *theirs))), None)


def prefilled(session: Session, card: Card, worker_id: int) -> Draft:
    """The form holding the worker's own earlier responses to the task, if there are any."""
    if card.codebook is None or not records.has_answered(session, card.task_id, worker_id):
        return BLANK
    earlier = own_answer(session, card.codebook, card.task_id, worker_id)
    return Draft(card.codebook.to_form(earlier.responses if earlier else {}), {})


def add(
    transaction: WorkTransaction, card: Card, phase: AnswerPhase, said: Said, took: float | None
) -> None:
    """Stores a checked answer. If the worker had an incomplete one, this takes its place."""
    session, worker_id = transaction.session, transaction.worker.id
    if isinstance(said, Coded) and records.has_answered(session, card.task_id, worker_id):
        _complete(transaction, card, said, took)
    else:
        records.add_answer(
            session, transaction.membership, card.task_id, phase, said, transaction.now, took
        )
        transaction.state.record(worker_id, card.task_id, said, phase)
    timing.count_answer(transaction, phase)
    if phase == AnswerPhase.CHECK:
        suspend_if_failing(transaction)


def change(
    transaction: WorkTransaction, answer: Answer, card: Card, said: Said, round: int | None = None
) -> bool:
    """Gives an answer new content and keeps the old as a revision. False if they are the same.

    `round` is that of the recode, if it is one.
    """
    session = transaction.session
    revision = Revision(answer_id=answer.id, revised_at=transaction.now, round=round)
    if isinstance(said, Coded):
        assert card.codebook is not None
        earlier = own_answer(session, card.codebook, answer.task_id, answer.worker_id)
        assert earlier is not None
        # The form does not show retired questions, so it cannot have taken their responses back.
        retired = {q: v for q, v in earlier.responses.items() if card.codebook.by_id[q].retired}
        said = said._replace(responses=card.codebook.without_hidden(retired | said.responses))
        unasked = retired if transaction.campaign.has_team else ()
        older = kept_versions(card.codebook, unasked, earlier.version, answer.kept_versions)
        # Ticks that stay as they were are news, if their question offered more this time.
        caught_up = (answer.kept_versions or {}).keys() - (older or {}).keys()
        if (said.responses, said.version) == (earlier.responses, earlier.version) and not caught_up:
            return False
        revision.earlier_kept_versions, answer.kept_versions = answer.kept_versions, older
        revision.earlier_responses = encoded(earlier.responses)
        revision.earlier_version = earlier.version
        answer.version = said.version
        if said.swapped is not None:  # Else a retired pair keeps the sides that it was shown on.
            answer.swapped = said.swapped
        write_responses(session, {answer.id: said.responses})
    elif said == answer.choice_id:
        return False
    else:
        revision.earlier_choice_id, answer.choice_id = answer.choice_id, said
    session.add(revision)
    transaction.state.record(answer.worker_id, answer.task_id, said, answer.phase)
    return True


def _complete(transaction: WorkTransaction, card: Card, said: Coded, took: float | None) -> None:
    """Adds newer questions to an answer. It gets a new id, so that Back finds it as the latest."""
    session = transaction.session
    theirs = {"task_id": card.task_id, "worker_id": transaction.worker.id}
    answer = session.exec(select(Answer).filter_by(**theirs)).one()
    if answer.phase == AnswerPhase.IMPORTED:
        answer.phase = AnswerPhase.WORK
        transaction.state.note_unseen(1)
    assert card.codebook is not None
    earlier = own_answer(session, card.codebook, **theirs)
    change(transaction, answer, card, said)
    stored = own_answer(session, card.codebook, **theirs)
    assert earlier is not None and stored is not None
    if transaction.campaign.has_team:
        further = {q: value for q, value in stored.responses.items() if q not in earlier.responses}
        whole_codebook = as_codebook(session, transaction.campaign)
        add_to_earlier_rounds(session, whole_codebook, answer.id, further)
    revisions = select(Revision).filter_by(answer_id=answer.id).order_by(col(Revision.id))
    history = [row.model_dump(exclude={"id", "answer_id"}) for row in session.exec(revisions)]
    phase, seconds = answer.phase, (answer.seconds or 0) + (took or 0) or None
    older = answer.kept_versions
    session.delete(answer)
    whole = said._replace(responses=stored.responses)
    answer_id = records.add_answer(
        session, transaction.membership, card.task_id, phase, whole, transaction.now, seconds
    )
    if older:
        session.get_one(Answer, answer_id).kept_versions = older
    session.add_all(Revision(**row, answer_id=answer_id) for row in history)
