"""The engine's picture of a campaign, with a team's verdicts in place of the model's labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from itertools import compress

import numpy as np

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.core.arrays import Flags, Floats, Name
from crowdsift.algorithms.engine.routing import Standing
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Question, QuestionLabel, Value
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.app.services.tasks import team_labels
from crowdsift.app.services.tasks.team_labels import Model, TeamLabels
from crowdsift.app.services.tasks.verdicts import Basis
from crowdsift.app.storage.coding import ONLY_QUESTION

Choices = Mapping[int, tuple[int, ...]]  # By task.
_WITHOUT_LABEL = (Basis.CONFLICT, Basis.WAITING, Basis.HIDDEN)


@dataclass
class TeamSheet(LabelSheet):
    """A team's labels. A question in conflict has none, so `applies` is False there too.

    A confidence is the model's chance that the team's label is right.
    """

    team: TeamLabels
    held: dict[int, Flags]  # By question id, what `chosen` gives.

    def of(self, task: Name, question: Question) -> QuestionLabel:
        label = super().of(task, question)
        if label.applies and label.responses and not question.is_inferred:
            return replace(label, value=self.team.of(task, question).value)
        return label

    def chosen(self, question: Question, tasks: slice) -> Flags:
        return self.held[question.id][tasks]


def model_of(standing: Standing, choices: Choices, sheet: LabelSheet | None) -> Model:
    """Looks up the model's own labels, also for follow-ups that it takes for hidden."""
    places = {task: at for at, task in enumerate(standing.tasks)}
    chosen: dict[int, Flags] = {}

    def label(task: int, question: Question) -> Value:
        if (at := places.get(task)) is None or not standing.answers[at]:
            return None
        if sheet and sheet.codebook.by_id.get(question.id) != question:
            return None  # The codebook has just changed.
        if sheet is None:
            return choices[task][standing.label_index[at]]
        if question.id not in chosen:
            chosen[question.id] = sheet.chosen(question, slice(None))
        ids = sorted(compress(question.choice, chosen[question.id][at].tolist()))
        return tuple(ids) if isinstance(question, Multi) else ids[0]

    return label


def team_sheet(sheet: LabelSheet, team: TeamLabels) -> TeamSheet:
    applies, responses = sheet.applies.copy(), np.zeros_like(sheet.responses)
    is_known, confidence = np.zeros_like(sheet.is_known), np.ones_like(sheet.confidence)
    known: dict[Name, dict[int, Value]] = {}
    held = {}
    judged = [(task, at) for task in team.verdicts if (at := sheet.place.get(task)) is not None]
    for column, question in enumerate(sheet.codebook.questions):
        held[question.id] = holds = np.zeros((len(sheet.tasks), len(question.choices)), bool)
        place_of = {choice: at for at, choice in enumerate(question.choice)}
        for task, at in judged:
            verdict = team.verdicts[task][question.id]
            applies[at, column] = verdict.basis not in _WITHOUT_LABEL
            responses[at, column] = len(verdict.responses)
            if verdict.ruling:
                is_known[at, column] = True
                known.setdefault(task, {})[question.id] = verdict.value
            for choice in () if verdict.value is None else question.chosen(verdict.value):
                holds[at, place_of[choice]] = True
        if question.is_inferred:
            confidence[:, column] = _chance_of(sheet, question, holds)
    own = {field.name: getattr(sheet, field.name) for field in fields(sheet)}
    own |= {"applies": applies, "responses": responses, "confidence": confidence}
    own |= {"is_known": is_known, "known": known}
    return TeamSheet(**own, team=team, held=held)


def coded_standing(standing: Standing, sheet: TeamSheet) -> Standing:
    """A task's confidence is that of its least sure label. One with a conflict has none."""
    least = np.full(len(standing.tasks), np.inf)
    for question in sheet.codebook.active:
        places = sheet.inferred(question)
        least[places] = np.minimum(least, sheet.confidence[:, sheet.column[question.id]])[places]
    standing = _with_statuses(standing, sheet.team, Status.SETTLED)
    labelled = np.isfinite(least) & (standing.status != Status.UNSURE)
    return replace(standing, label_index=np.where(labelled, 0, -1), confidence=least.clip(0, 1))


def plain_standing(
    standing: Standing,
    choices: Choices,
    team: TeamLabels,
    chances: Callable[[list[int]], list[dict[int, float]]],
) -> Standing:
    """`chances` is asked only for the tasks whose label is not the model's."""
    index, confidence = np.full_like(standing.label_index, -1), standing.confidence.copy()
    overruled: dict[int, tuple[int, int]] = {}
    for at, task in enumerate(standing.tasks):
        verdict = team.verdicts.get(task, {}).get(ONLY_QUESTION)
        if verdict and verdict.value in choices[task]:
            index[at] = choices[task].index(verdict.value)
            if verdict.ruling:
                confidence[at] = 1.0
            elif index[at] != standing.label_index[at]:
                overruled[task] = at, verdict.value
    for (at, choice), found in zip(overruled.values(), chances(list(overruled)), strict=True):
        confidence[at] = found.get(choice, 0.0)
    standing = _with_statuses(standing, team, Status.GOLD)
    return replace(standing, label_index=index, confidence=confidence)


def _with_statuses(standing: Standing, team: TeamLabels, decided: Status) -> Standing:
    """Gives each task the engine's nearest status. A conflict is unsure."""
    nearest = {
        team_labels.SETTLED: Status.SETTLED,
        team_labels.CONFLICT: Status.UNSURE,
        team_labels.GOLD: Status.GOLD,
        team_labels.ADJUDICATED: decided,
        team_labels.AUDITED: decided,
    }
    status = [nearest.get(team.status.get(task, ""), Status.OPEN) for task in standing.tasks]
    return replace(
        standing,
        status=np.array(status, int),
        contradicting=np.zeros_like(standing.contradicting),
        budget_spent=False,
        answers_to_go=team.outstanding.total(),
    )


def _chance_of(sheet: LabelSheet, question: Question, held: Flags) -> Floats:
    """The model's chance that each label is right; of a multi-select, its least sure choice's."""
    cells = sheet.parts.cells_of[question.id]
    chances = sheet.truth[:, cells]
    if not isinstance(question, Multi):
        return np.asarray((chances * held).sum(axis=1))
    counted = sheet.votes[:, cells - 1] + sheet.votes[:, cells] > 0
    counted &= [not choice.retired for choice in question.choices]
    return np.asarray(np.where(held, chances, 1 - chances).min(axis=1, where=counted, initial=1.0))
