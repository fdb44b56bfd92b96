"""Works out what checked predictions would change, and the steps that store them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.files.predictions.checking import Guess, Key, check_model_count
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.models import Campaign, Gold, Prediction, PredictorKind
from crowdsift.app.models.imports import StepKind
from crowdsift.app.services.common.names import checked_name
from crowdsift.app.services.importing import steps
from crowdsift.app.services.tasks.choices import choices_by_task
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.predictions import predictors_of, read_predictions

ROWS_PER_STEP = 1_000
FEWEST_SUSPECT = 3


@dataclass
class PredictionChanges:
    models: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        kinds = [kind for kind in ("added", "replaced", "already there") if self.counts[kind]]
        counts = ", ".join(f"{self.counts[kind]:,} {kind}" for kind in kinds)
        return f"Predictions of {listed(self.models)}: {counts}."


def plan(
    session: Session,
    campaign: Campaign,
    guesses: Mapping[Key, Guess],
    task_ids: Mapping[str, int],
    now: float,
    rewritten: Collection[int] = (),
) -> tuple[list[steps.Step], PredictionChanges]:
    """The steps that store what is new or different. The caller holds the import lock.

    The tasks that are `rewritten` get other choices in the same import.
    """
    if campaign.rehearsal:
        raise UserError(
            f"A {campaign.simulation} takes no predictions. Add them to a real campaign."
        )
    by_model: dict[str, list[tuple[int, int, Guess]]] = defaultdict(list)
    for key, guess in guesses.items():
        by_model[key.model].append((task_ids[key.task], key.question, guess))
    held = {predictor.key: predictor for predictor in predictors_of(session, campaign.id)}
    check_model_count(len(held.keys() | set(map(name_key, by_model))))
    stored_by = _Stored(session, campaign)
    planned, changes = list[steps.Step](), PredictionChanges()
    for name, given in by_model.items():
        predictor = held.get(name_key(checked_name(name, "the model’s name", field="model")))
        stored, rows = stored_by.model(predictor.id) if predictor else {}, []
        for task, question, guess in given:
            old = stored.get((task, question))
            if old and task not in rewritten and old == (guess := _completed(guess, old)):
                changes.counts["already there"] += 1
            else:
                changes.counts["replaced" if old else "added"] += 1
                rows.append([task, question, *guess])
        if rows and predictor and predictor.kind != PredictorKind.FILE:
            raise UserError(
                f"{quoted(predictor.name)} was asked from here, and its prompt is on record, so a "
                "file cannot add to what it said. Give the file’s model another name."
            )
        if stored_by.are_all_gold(given):
            changes.notes.append(
                f"Every label of {quoted(name)} is its task’s gold too. If that gold is the "
                "model’s own, it would prove itself right: make the campaign again, with the "
                "labels as predictions."
            )
        changes.models.append(predictor.name if predictor else name)
        planned += [
            (StepKind.PREDICTIONS, [name, now, chunk])
            for chunk in steps.chunked(rows, ROWS_PER_STEP)
        ]
    return planned, changes


def _completed(new: Guess, old: Guess) -> Guess:
    """The same label keeps the confidence and rationale that a later file leaves out."""
    if new.value != old.value:
        return new
    confidence = old.confidence if new.confidence is None else new.confidence
    return Guess(new.value, confidence, new.rationale or old.rationale)


class _Stored:
    """A campaign's predictions, in the form of checked ones."""

    def __init__(self, session: Session, campaign: Campaign) -> None:
        self._session, self._campaign_id = session, campaign.id
        self._codebook = load_codebook(session, campaign)
        lists = choices_by_task(session, campaign.id).values()
        self._places = {choice: at for own in lists for at, choice in enumerate(own.values())}

    def are_all_gold(self, given: list[tuple[int, int, Guess]]) -> bool:
        """Whether the labels were imported as gold before. A few may match it by being right."""
        if self._codebook or len(given) < FEWEST_SUSPECT:
            return False
        known = select(Gold.task_id, Gold.choice_id).filter_by(campaign_id=self._campaign_id)
        gold = {task: self._places.get(choice or 0) for task, choice in self._session.exec(known)}
        return all(gold.get(task) == guess.value for task, _, guess in given)

    def model(self, predictor_id: int) -> dict[tuple[int, int], Guess]:
        its: Any = Prediction.predictor_id == predictor_id
        return {
            (row.task_id, row.question_id): Guess(
                row.value if self._codebook else self._places.get(row.value),
                row.confidence,
                row.rationale,
            )
            for row in read_predictions(self._session, self._campaign_id, self._codebook, its)
        }
