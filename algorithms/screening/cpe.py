"""Cross-domain-aware performance estimation (CPE; Sun et al., ICDE 2024).

A worker's accuracies in the prior domains, h, and in the target, h_T, are jointly normal. So
given h, h_T is normal with

    mean      m = mu_T + S_TD S_DD^-1 (h - mu_D)
    variance  v = S_TT - S_TD S_DD^-1 S_DT

and a round in which worker i got C_i right and X_i wrong has the log-likelihood

    sum_i log integral_0^1 t^C_i (1 - t)^X_i Normal(t; m_i, v_i) dt.

That depends on the target's parameters only through mu_T, the slopes S_DD^-1 S_DT and v. They are
what is fitted here, which keeps S positive definite; mu_D and S_DD are the pool's own.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # It loads optimize on first use, which saves an idle server 20 MB.

from crowdsift.algorithms.core.arrays import Floats, softmax
from crowdsift.algorithms.screening.evidence import UNANSWERED, Evidence

ACCURACIES = (np.arange(100) + 0.5) / 100  # the midpoints over which the integrals are summed
LEAST_DEVIATION = 0.01  # a narrower normal would fall between those midpoints
LEAST_EIGENVALUE = 0.01


@dataclass(frozen=True)
class Target:
    """The target's accuracy, given a complete history in standard units."""

    mean: float
    slopes: Floats
    deviation: float


@dataclass(frozen=True)
class Profiles:
    """Histories in standard units.

    Conditioning on only the domains that a worker has is the same as filling in the others by
    their expectation, and adding the variance that is left in them.
    """

    expected: Floats  # workers x domains
    uncertainty: Floats  # workers x domains x domains, 0 for a domain that the worker has

    @classmethod
    def of(cls, history: Floats) -> "Profiles":
        known = ~np.isnan(history)
        standard = (history - np.nanmean(history, axis=0)) / np.nanstd(history, axis=0)
        standard = np.nan_to_num(standard)
        pairs = known.T.astype(float) @ known
        # Correlations taken pair by pair need not make a positive definite matrix.
        values, vectors = np.linalg.eigh(standard.T @ standard / np.maximum(pairs, 1))
        correlation = (vectors * np.maximum(values, LEAST_EIGENVALUE)) @ vectors.T
        both = known[:, :, None] & known[:, None, :]
        precision = np.linalg.inv(np.where(both, correlation, np.eye(len(values)))) * both
        gain = correlation @ precision
        return cls(np.einsum("wde,we->wd", gain, standard), correlation - gain @ correlation)


def history_accuracy(evidence: Evidence) -> Floats:
    """Workers x the prior domains in which workers differ; NaN where a worker has no history."""
    total = evidence.history_total
    accuracy = evidence.history_correct / np.where(total > 0, total, np.nan)
    highest = np.fmax.reduce(accuracy, axis=0, initial=0.0)
    lowest = np.fmin.reduce(accuracy, axis=0, initial=1.0)
    varied: Floats = accuracy[:, highest - lowest > 1e-9]
    return varied


def estimates_by_round(evidence: Evidence) -> Floats:
    """Workers x (1 + rounds): E[h_T | history] before any round, then as fitted to each."""
    history = history_accuracy(evidence)
    profiles = Profiles.of(history)
    spread = float(np.nanstd(history, axis=0).mean())
    target = Target(1 / evidence.choices, np.zeros(history.shape[1]), spread)
    estimates = [expected_accuracy(target, profiles)]
    for answers in evidence.rounds:
        right = answers.clip(0).sum(axis=1)
        wrong = (answers != UNANSWERED).sum(axis=1) - right
        target = fit(target, profiles, right, wrong)
        estimates.append(expected_accuracy(target, profiles))
    return np.column_stack(estimates)


def expected_accuracy(target: Target, profiles: Profiles) -> Floats:
    """The mean of each worker's conditional normal on (0, 1)."""
    mean, variance = _conditional(target, profiles)
    return softmax(-((ACCURACIES - mean[:, None]) ** 2) / (2 * variance[:, None]), 1) @ ACCURACIES


def fit(start: Target, profiles: Profiles, right: Floats, wrong: Floats) -> Target:
    """Maximise the likelihood of one round's answers."""
    seen = right + wrong > 0
    if not seen.any():
        return start
    answering = Profiles(profiles.expected[seen], profiles.uncertainty[seen])
    log_answers = np.outer(right[seen], np.log(ACCURACIES))
    log_answers += np.outer(wrong[seen], np.log1p(-ACCURACIES))
    best = scipy.optimize.minimize(
        _loss_and_gradient,
        np.r_[start.mean, start.slopes, max(start.deviation, 5 * LEAST_DEVIATION)],
        args=(answering, log_answers - log_answers.max(axis=1, keepdims=True)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0.0, 1.0), *[(-1.0, 1.0)] * len(start.slopes), (LEAST_DEVIATION, 1.0)],
        tol=1e-6,
    )
    return _unpack(best.x)


def _unpack(parameters: Floats) -> Target:
    return Target(float(parameters[0]), parameters[1:-1], float(parameters[-1]))


def _conditional(target: Target, profiles: Profiles) -> tuple[Floats, Floats]:
    mean = target.mean + profiles.expected @ target.slopes
    return mean, target.deviation**2 + profiles.uncertainty @ target.slopes @ target.slopes


def _loss_and_gradient(
    parameters: Floats, profiles: Profiles, log_answers: Floats
) -> tuple[float, Floats]:
    """Minus the mean log-likelihood, up to a constant."""
    target = _unpack(parameters)
    mean, variance = _conditional(target, profiles)
    logs = log_answers - (ACCURACIES - mean[:, None]) ** 2 / (2 * variance[:, None])
    peak = logs.max(axis=1)
    weights = np.exp(np.maximum(logs - peak[:, None], -50))  # exp is slow where it underflows
    mass = weights.sum(axis=1)
    first, second = weights @ ACCURACIES / mass, weights @ ACCURACIES**2 / mass
    by_mean = (first - mean) / variance
    by_variance = ((second - 2 * first * mean + mean**2) / variance - 1) / (2 * variance)
    by_slopes = by_mean @ profiles.expected + 2 * by_variance @ (
        profiles.uncertainty @ target.slopes
    )
    by_deviation = 2 * target.deviation * by_variance.sum()
    gradient = np.concatenate([[by_mean.sum()], by_slopes, [by_deviation]])
    log_likelihood = peak + np.log(mass) - np.log(variance) / 2
    return -float(log_likelihood.mean()), -gradient / len(mean)
