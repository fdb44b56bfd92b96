"""The default selection model: history, every training answer and the learning curve.

    skill_i ~ Normal(weights . history_i, 1)
    P(right | skill, practice) = sigmoid(level(practice) + spread(practice) * skill)

`level` and ln `spread` are linear in practice, with a step at the first feedback, since what
people do before they have been told anything may say little about them. Skill is summed out on a
grid. The curve and the weights maximise their posterior over all workers, the eliminated too.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, logit, softmax
from crowdsift.algorithms.screening.evidence import Evidence
from crowdsift.algorithms.screening.practice import Stages, count_by_stage

SKILLS = np.linspace(-7, 7, 201)

# Normal priors on (start, step at the first feedback, slope in practice). The level's start is
# counted from guessing.
LEVEL_MEAN, LEVEL_DEVIATION = np.array([0.6, 0.1, 0.1]), np.array([1.0, 0.5, 0.2])
SPREAD_MEAN, SPREAD_DEVIATION = np.array([-0.7, 0.2, 0.1]), np.array([0.5, 0.5, 0.15])
# The domains' weights are shrunk toward each other, and their sum toward a moderate one.
WEIGHT_SUM_MEAN, WEIGHT_SUM_DEVIATION, WEIGHT_DEVIATION = 0.7, 0.6, 0.25
HISTORY_SHRINKAGE = 4  # answers at the domain's mean that are added to each record
LEAST_HISTORY_SPREAD = 0.3  # in logits; smaller differences are not blown up to a full deviation


@dataclass(frozen=True)
class Posterior:
    chances: Floats  # workers x SKILLS
    curve: Floats  # (level, ln spread) x (start, step, slope)
    stages: Stages
    history: Floats  # standardised, workers x prior domains

    def logits(self, practice: Floats) -> Floats:
        """Log-odds of a right answer, practice x SKILLS."""
        level, log_spread = self.curve @ _curve_terms(practice).T
        logits: Floats = level[:, None] + np.exp(log_spread)[:, None] * SKILLS
        return logits

    def scores(self) -> Floats:
        """Expected accuracy, were everyone as practised as the most practised."""
        practice = np.log1p(self.stages.answered.max(keepdims=True))
        expected: Floats = self.chances @ scipy.special.expit(self.logits(practice)[0])
        return expected


def fit_posterior(evidence: Evidence) -> Posterior:
    history = _standardise(evidence.history_correct, evidence.history_total)
    stages = count_by_stage(evidence.rounds, len(history), evidence.batch_size)
    terms = _curve_terms(stages.practice)
    centre, scale = _parameter_prior(evidence.choices, history.shape[1])

    # The search is in units of the prior, where the penalty is a plain sum of squares.
    def loss(units: Floats) -> tuple[float, Floats]:
        fit, gradient, _ = _likelihood(centre + scale @ units, history, stages, terms)
        return float(units @ units) / 2 - fit, units - scale.T @ gradient

    start = np.zeros(scale.shape[1])
    bounds = [(-8, 8)] * len(start)
    found = scipy.optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6
    )
    parameters = centre + scale @ found.x
    chances = _likelihood(parameters, history, stages, terms)[2]
    return Posterior(chances, parameters[:6].reshape(2, 3), stages, history)


def _curve_terms(practice: Floats) -> Floats:
    return np.column_stack([np.ones_like(practice), practice > 0, practice])


def _standardise(correct: Floats, total: Floats) -> Floats:
    """How far each record is from its domain's mean, in deviations; 0 where there is none."""
    known = total > 0
    people = np.maximum(known.sum(axis=0), 1)
    usual = (correct.sum(axis=0) + 1) / (total.sum(axis=0) + 2)
    logits = logit((correct + HISTORY_SHRINKAGE * usual) / (total + HISTORY_SHRINKAGE))
    centred = (logits - (logits * known).sum(axis=0) / people) * known
    spread = np.sqrt((centred**2).sum(axis=0) / people)
    standardised: Floats = centred / np.maximum(spread, LEAST_HISTORY_SPREAD)
    return standardised


def _parameter_prior(choices: int, domains: int) -> tuple[Floats, Floats]:
    """The prior over the model's parameters.

    Parameters (curve, then weights) are centre + scale @ independent standard normals.
    """
    share = np.ones(domains) / max(domains, 1)
    centre = np.concatenate([LEVEL_MEAN, SPREAD_MEAN, WEIGHT_SUM_MEAN * share])
    centre[0] -= np.log(choices - 1)
    own = np.concatenate([LEVEL_DEVIATION, SPREAD_DEVIATION, np.full(domains, WEIGHT_DEVIATION)])
    shared = np.concatenate([np.zeros(6), WEIGHT_SUM_DEVIATION * share])
    return centre, np.column_stack([np.diag(own), shared])


def _likelihood(
    parameters: Floats, history: Floats, stages: Stages, terms: Floats
) -> tuple[float, Floats, Floats]:
    """The answers' log-likelihood, its gradient, and each worker's posterior over SKILLS."""
    level, log_spread = parameters[:6].reshape(2, 3) @ terms.T
    offsets = np.exp(log_spread)[:, None] * SKILLS
    logits = level[:, None] + offsets
    log_prior = -((SKILLS - (history @ parameters[6:])[:, None]) ** 2) / 2
    prior = softmax(log_prior, axis=1)
    joint = (
        log_prior
        + stages.right @ scipy.special.log_expit(logits)
        + stages.wrong @ scipy.special.log_expit(-logits)
    )
    chances = softmax(joint, axis=1)
    fit = _log_total(joint, chances) - _log_total(log_prior, prior)

    surprise = stages.right.T @ chances * scipy.special.expit(
        -logits
    ) - stages.wrong.T @ chances * scipy.special.expit(logits)
    gradient = np.concatenate(
        [
            surprise.sum(axis=1) @ terms,
            (surprise * offsets).sum(axis=1) @ terms,
            (chances - prior) @ SKILLS @ history,
        ]
    )
    return fit, gradient, chances


def _log_total(logs: Floats, normalised: Floats) -> float:
    """The sum of the rows' log-sum-exp, read off their softmax to save a second exponential."""
    return float((logs.max(axis=1) - np.log(normalised.max(axis=1))).sum())
