"""A pilot's predictions, from a campaign or a file, and the model that is fitted to them."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session, col

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.predictions.checking import Offer, check_rows
from crowdsift.app.files.predictions.columns import guess_columns, task_column
from crowdsift.app.files.predictions.reader import read_rows
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table
from crowdsift.app.models import Campaign, Prediction
from crowdsift.app.storage.coding import ONLY_QUESTION
from crowdsift.app.storage.predictions import examples_of, predictors_of, read_predictions
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.forecast.model_pilot import ModelPilot, Predictions

ROUTED = (
    "People answered only some of the tasks that have predictions. If they were given those that "
    "models were least sure of, the model and the crowd both look worse here than they are."
)


@dataclass(frozen=True)
class ModelOptions:
    """What the user said about a pilot's model."""

    name: str | None = None  # Without one, the model that does best.
    table: Table | None = None  # The predictions that go with files of answers.


BEST_MODEL = ModelOptions()


@dataclass(frozen=True)
class PilotPredictions:
    by_model: Predictions
    notes: tuple[str, ...] = ()
    asked_for: bool = False  # Then a model that cannot be judged is an error, and not a note.

    def fitted(self, fit: Callable[[Predictions], ModelPilot]) -> tuple[SimulatedModel | None, str]:
        """The model that `fit` gives, if there is one to compare, and what to say of it."""
        if not (self.by_model or self.asked_for):
            return None, ""
        try:
            found = fit(self.by_model)
        except ValueError as error:
            if self.asked_for:
                raise UserError(str(error)) from None
            return None, f"No model is compared. {error}"
        return found.model, " ".join((found.note, *self.notes))


def of_campaign(
    session: Session,
    campaign: Campaign,
    question: Question | None,
    judged: Collection[int],
    options: ModelOptions,
) -> PilotPredictions:
    """The predictions for the tasks `judged` by people, less each model's own examples."""
    by_model: dict[str, dict[int, Any]] = defaultdict(dict)
    names = {model.id: model.name for model in predictors_of(session, campaign.id)}
    examples, has_others = examples_of(session, campaign.id), False
    alone = Codebook((question,)) if question else None
    asked = col(Prediction.question_id) == (question.id if question else ONLY_QUESTION)
    for one in read_predictions(session, campaign.id, alone, asked):
        predicted = by_model[names[one.predictor_id]]
        if one.task_id not in judged:
            has_others = True
        elif one.task_id not in examples.get(one.predictor_id, ()):
            predicted[one.task_id] = one.value
    notes = (ROUTED,) if has_others else ()
    return PilotPredictions(_named(by_model, options.name), notes, bool(options.name))


def of_table(
    options: ModelOptions,
    task: str | None,
    judged: Collection[str],
    labels: Collection[str] = (),
    coded: tuple[Codebook, Question] | None = None,
) -> PilotPredictions:
    """A file's predictions for the tasks `judged`: among plain `labels`, or for one question."""
    if (table := options.table) is None:
        return PilotPredictions(_named({}, options.name))
    codebook, question = coded or (None, None)
    choices = tuple(labels)
    spelt = [text for c in question.choices for text in (c.name, c.text)] if question else choices
    ids = task_column(table, task if task in table.columns else None)
    columns = guess_columns(table, codebook, spelt, taken=[ids])
    rows = [row for row in read_rows(table, columns, table.values(ids)) if row.task in judged]
    if not rows:
        raise UserError(f"No task in {table.name} is in the pilot. Do both files name tasks alike?")
    checked = check_rows(rows, dict.fromkeys(judged, Offer(choices)), codebook)
    checked.refuse_unusable(table.name, skip_invalid=True)
    by_model: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, guess in checked.guesses.items():
        if question is None:
            by_model[key.model][key.task] = choices[guess.value]
        elif key.question == question.id:
            by_model[key.model][key.task] = guess.value
    return PilotPredictions(_named(by_model, options.name), tuple(checked.notes), asked_for=True)


def _named(by_model: Predictions, name: str | None) -> Predictions:
    if not name:
        return by_model
    if found := {
        model: own for model, own in by_model.items() if name_key(model) == name_key(name)
    }:
        return found
    there = f"It has {listed(list(by_model))}." if by_model else "It has none."
    raise UserError(f"The pilot has no predictions by a model {quoted(name)}. {there}")
