"""Checks rows of predictions against the tasks, questions and choices that they are for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import BadResponse, NameIndex, Question, Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.predictions.reader import PredictionRow
from crowdsift.app.files.problems import BadRows, check_length, counted, listed, quoted
from crowdsift.app.limits import MAX_MODELS, MAX_TEXT_LENGTH

NO_CODEBOOK = 0  # Stands for the question of a campaign that has none.
_DECORATION = " .*\"'“”"  # What a language model puts around a label.


class Offer(NamedTuple):
    """The choices of a task without a codebook."""

    choices: tuple[str, ...] = ()
    former: tuple[tuple[str, str], ...] = ()  # (former text, present text)
    is_own: bool = False


class Key(NamedTuple):
    model: str
    task: str
    question: int


class Guess(NamedTuple):
    """Without a codebook, the value is a choice's place, which is known before its id is."""

    value: Value
    confidence: float | None
    rationale: str


@dataclass
class Checked:
    guesses: dict[Key, Guess] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    blank: int = 0

    def refuse_unusable(self, source: str, skip_invalid: bool) -> None:
        """Raises if there is nothing to import, or if a row is bad and may not be left out."""
        if self.problems and not (skip_invalid and self.guesses):
            way_out = advice(
                command="To import the other rows, pass --skip-invalid.",
                api="To import the other rows, set “skip_invalid” to true.",
                page="To import the other rows, tick “Leave out predictions that cannot be used”.",
            )
            first = f"{self.problems[0]} {way_out if self.guesses else ''}".rstrip()
            raise BadRows(source, [first, *self.problems[1:]])
        if not self.guesses:
            raise UserError(f"{source} holds no predictions.")

    @property
    def notes(self) -> list[str]:
        notes = [f"Left out {counted(self.blank, 'blank label')}."] if self.blank else []
        if self.problems:
            left_out = counted(len(self.problems), "prediction")
            notes.append(f"Left out {left_out} that cannot be used. First: {self.problems[0]}")
        return notes


def check_rows(
    rows: Iterable[PredictionRow], offers: Mapping[str, Offer], codebook: Codebook | None
) -> Checked:
    """What the rows say, and a sentence for each bad one. `offers` has every task, by name.

    A model that says two things of one task has said neither.
    """
    checked, models = Checked(), dict[str, str]()
    contradicted = set()
    for number, row in enumerate(rows, 1):
        try:
            question = _question(row, codebook)
            guess = _guess(row, offers, question)
            if guess is None:
                checked.blank += 1
                continue
            model = models.setdefault(name_key(row.model), row.model.strip())
            key = Key(model, row.task, question.id if question else NO_CODEBOOK)
            if checked.guesses.setdefault(key, guess).value != guess.value:
                contradicted.add(key)
                raise UserError(
                    f"An earlier row has another label from {quoted(model)} for this task. "
                    "If they are two runs, give each a name of its own."
                )
        except (UserError, BadResponse) as error:
            checked.problems.append(f"{row.place or f'Row {number}'}: {error}")
        check_model_count(len(models))
    for key in contradicted:
        del checked.guesses[key]
    if codebook:
        _drop_hidden(checked.guesses, codebook)
    return checked


def check_model_count(models: int) -> None:
    if models > MAX_MODELS:
        raise UserError(f"A campaign can hold the predictions of at most {MAX_MODELS} models.")


def _question(row: PredictionRow, codebook: Codebook | None) -> Question | None:
    if row.problem:
        raise UserError(row.problem)
    if codebook is None:
        if name_key(row.question) not in ("", "label"):
            raise UserError(f"This campaign has no question {quoted(row.question)}.")
        return None
    if question := codebook.named(row.question):
        return question
    with_choices = [question for question in codebook.active if question.has_choices]
    if not row.question and len(only := with_choices or list(codebook.active)) == 1:
        return only[0]
    lack = "Name the column of labels after its question, or add a column “question”."
    if row.question:
        lack = f"There is no question {quoted(row.question)}."
    raise UserError(
        f"{lack} The codebook has {listed([q.name for q in codebook.active]) or 'none'}."
    )


def _guess(
    row: PredictionRow, offers: Mapping[str, Offer], question: Question | None
) -> Guess | None:
    if (offer := offers.get(row.task)) is None:
        raise UserError(
            f"The campaign has no task {quoted(row.task)}." if row.task else "The task is blank."
        )
    if (value := _value(row.label.strip(), offer, question)) is None:
        return None
    if not row.model.strip():
        raise UserError("The model is blank.")
    if row.confidence is not None and not 0 <= row.confidence <= 1:
        raise UserError("The confidence must be from 0 to 1.")
    check_length("rationale", row.rationale, MAX_TEXT_LENGTH)
    return Guess(value, row.confidence, row.rationale.replace("\r\n", "\n"))


def _value(cell: str, offer: Offer, question: Question | None) -> Value:
    def read(typed: str) -> Value:
        return question.from_cell(typed) if question else _place(typed, offer)

    try:
        return read(cell)
    except BadResponse:
        if cell in MISSING_MARKS:
            return None
        if (question and not question.has_choices) or not cell.strip(_DECORATION):
            raise
        return read(cell.strip(_DECORATION))


def _place(cell: str, offer: Offer) -> int | None:
    place: int | None = _places(offer).find(cell)
    if cell and place is None:
        raise BadResponse(f"{quoted(cell)} is not one of the choices: {listed(offer.choices)}.")
    return place


@lru_cache(64)
def _places(offer: Offer) -> NameIndex:
    """Finds a choice's place by its text, a former one, or the letter of a task's own."""
    places = {choice: at for at, choice in enumerate(offer.choices)}
    has_letters = offer.is_own and not any(len(c) == 1 and c.isalpha() for c in places)
    return NameIndex(
        list(places.items()),
        [(old, places[new]) for old, new in offer.former],
        list(zip(ascii_lowercase, places.values(), strict=False)) if has_letters else [],
    )


def _drop_hidden(guesses: dict[Key, Guess], codebook: Codebook) -> None:
    """Drops what a model says of a follow-up that its own label for the parent hides."""
    said: dict[tuple[str, str], Responses] = defaultdict(dict)
    for (model, task, question), guess in guesses.items():
        said[model, task][question] = guess.value
    follow_ups = [(q.id, q.show_if) for q in codebook.questions if q.show_if]
    for (model, task), values in said.items():
        hidden = set()
        for question, condition in follow_ups:
            parent = codebook.by_id[condition.question]
            if parent.id in hidden or (
                parent.id in values
                and condition.choices.isdisjoint(parent.chosen(values[parent.id]))
            ):
                hidden.add(question)
                guesses.pop(Key(model, task, question), None)
