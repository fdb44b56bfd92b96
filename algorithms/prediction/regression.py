"""Ridge regression from the clues to people's labels, in which no task has a say in its own score.

Two steps. Each model gets one weight for being right, whatever the choice, which a few answers
can tell and which needs no shared choices. What that leaves unexplained is regressed on the
task's vector and on each model's choice, one-hot. Both steps leave one task out exactly.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import scipy  # It loads linalg on first use.

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints
from crowdsift.algorithms.prediction.clues import Clues

# Before any answer, the models together have this weight, where 1 is being always right.
STARTING_TRUST = 0.3
# Penalties are in tasks. Where there are several, the marginal likelihood chooses.
TRUST_PENALTY = 3.0
CHOICE_PENALTIES = (30.0, 300.0)
VECTOR_PENALTIES = (0.3, 1.0, 3.0, 10.0, 100.0)
INTERCEPT_PENALTY = 5.0
# With more (model, choice) pairs than this, a model has only its one weight.
MOST_ONE_HOT = 500
_CELLS_AT_ONCE = 1_000_000


def held_out_scores(
    clues: Clues, target: Floats, seen: Flags, has_choice: Flags, *, shares_choices: bool
) -> Floats:
    """Score every task by a fit to all the others.

    `target` and the result are each choice's lead over an even chance, by (choice, task). Only
    the tasks that people have `seen` are learned from.
    """
    design = _Design(clues, has_choice)
    trust = _held_out_trust(design, target, seen)
    if shares_choices:
        return _held_out_ridge(design, target, seen, trust)
    scores = np.zeros(target.shape)
    for tasks in design.parts(np.arange(len(seen))):
        scores[:, tasks] = np.einsum("tmk,tm->kt", design.leads(tasks), trust[tasks])
    return scores


class _Design:
    """Builds the regressors for a few tasks at a time, so that memory stays level."""

    def __init__(self, clues: Clues, has_choice: Flags) -> None:
        self._has_choice = has_choice
        self.width, tasks = has_choice.shape
        self._predicted = np.empty((0, tasks), int) if clues.predicted is None else clues.predicted
        self._features = np.empty((tasks, 0)) if clues.features is None else clues.features
        self.models, self.dimensions = len(self._predicted), self._features.shape[1]
        self.one_hots = self.models * self.width * (self.models * self.width <= MOST_ONE_HOT)
        self.size = 1 + self.one_hots + self.dimensions
        # Vectors of any origin and scale are centred, and given a mean squared length of 1.
        self._centre = self._features.mean(axis=0, dtype=float)
        squares = sum(
            ((self._features[part] - self._centre) ** 2).sum()
            for part in self.parts(np.arange(tasks))
        )
        self._spread = np.sqrt(squares / tasks) or 1.0

    def parts(self, tasks: Ints) -> Iterator[Ints]:
        step = 1 + _CELLS_AT_ONCE // (self.size + self.models * (self.width + self.models))
        return (tasks[start : start + step] for start in range(0, len(tasks), step))

    def leads(self, tasks: Ints) -> Floats:
        """Each prediction, one-hot less an even chance, by (task, model, choice); 0 if missing."""
        predicted, offered = self._predicted[:, tasks].T[..., None], self._has_choice[:, tasks].T
        even = offered / offered.sum(axis=1, keepdims=True)
        leads: Floats = (predicted == np.arange(self.width)) - even[:, None] * (predicted >= 0)
        return leads

    def rows(self, tasks: Ints, leads: Floats) -> Floats:
        one_hots = leads.reshape(len(tasks), self.models * self.width)[:, : self.one_hots]
        vectors = (self._features[tasks] - self._centre) / self._spread
        return np.hstack([np.ones((len(tasks), 1)), one_hots, vectors])

    def penalties(self) -> Iterator[Floats]:
        sizes = 1, self.one_hots, self.dimensions
        for choice, vector in product(
            CHOICE_PENALTIES if self.one_hots else (1.0,),
            VECTOR_PENALTIES if self.dimensions else (1.0,),
        ):
            yield np.repeat([INTERCEPT_PENALTY, choice, vector], sizes)


def _held_out_trust(design: _Design, target: Floats, seen: Flags) -> Floats:
    """Each model's weight by (task, model), from the other tasks. Similar models share one."""
    models = design.models
    if not models:
        return np.empty((len(seen), 0))

    def terms(tasks: Ints) -> tuple[Floats, Floats]:
        leads = design.leads(tasks)
        return leads @ leads.transpose(0, 2, 1), leads @ target.T[tasks, :, None]

    penalty, labelled = TRUST_PENALTY * models, np.flatnonzero(seen)
    gram, moment = penalty * np.eye(models), np.full((models, 1), penalty * STARTING_TRUST / models)
    for own_gram, own_moment in map(terms, design.parts(labelled)):
        gram += own_gram.sum(axis=0)
        moment += own_moment.sum(axis=0)
    trust = np.tile(np.linalg.solve(gram, moment).T, (len(seen), 1))
    for tasks in design.parts(labelled):
        own_gram, own_moment = terms(tasks)
        trust[tasks] = np.linalg.solve(gram - own_gram, moment - own_moment)[..., 0]
    return trust


def _held_out_ridge(design: _Design, target: Floats, seen: Flags, trust: Floats) -> Floats:
    """The models' weighted leads, plus a ridge regression of what those leave unexplained.

    What is unexplained depends on the task left out, through `trust`. But the regression is
    linear, so it is made of the target and of each model's leads, and combined afterwards.
    """
    shape = (1 + design.models, design.width)
    mix = np.hstack([np.ones((len(trust), 1)), -trust])
    usual_mix = mix.mean(axis=0)

    def regression(tasks: Ints) -> tuple[Floats, Floats]:
        leads = design.leads(tasks)
        return design.rows(tasks, leads), np.hstack([target.T[tasks, None], leads])

    gram, moments = np.zeros((design.size, design.size)), np.zeros((design.size, *shape))
    squares = 0.0
    for tasks in design.parts(np.flatnonzero(seen)):
        rows, outcomes = regression(tasks)
        gram += rows.T @ rows
        moments += np.tensordot(rows.T, outcomes, 1)
        squares += float(((usual_mix @ outcomes) ** 2).sum())

    count = int(seen.sum())
    penalty = max(
        design.penalties(), key=lambda p: _evidence(gram, usual_mix @ moments, squares, count, p)
    )
    lower = np.linalg.cholesky(gram + np.diag(penalty))
    coefficients = scipy.linalg.cho_solve((lower, True), moments.reshape(design.size, -1))

    scores = np.empty(target.shape)
    for tasks in design.parts(np.arange(len(seen))):
        rows, outcomes = regression(tasks)
        fitted = (rows @ coefficients).reshape(outcomes.shape)
        leverage, own = np.zeros(len(tasks)), seen[tasks]
        solved = scipy.linalg.solve_triangular(lower, rows[own].T, lower=True)
        leverage[own] = (solved**2).sum(axis=0)
        errors = np.einsum("tm,tmk->kt", mix[tasks], outcomes - fitted)
        scores[:, tasks] = target[:, tasks] - errors / (1 - leverage)
    return scores


def _evidence(gram: Floats, moment: Floats, squares: float, count: int, penalty: Floats) -> float:
    """Twice the log marginal likelihood of a penalty, for each choice, at the best noise level."""
    factor = scipy.linalg.cho_factor(gram + np.diag(penalty), lower=True, check_finite=False)
    unexplained = max(squares - (moment * scipy.linalg.cho_solve(factor, moment)).sum(), 1e-12)
    complexity = 2 * np.log(factor[0].diagonal()).sum() - np.log(penalty).sum()
    return float(-count * np.log(unexplained) - complexity)
