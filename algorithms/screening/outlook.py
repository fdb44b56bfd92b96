"""What a fitted posterior tells the owner: intervals, chances of the top, correlations."""

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Flags, Floats
from crowdsift.algorithms.screening.estimate import Estimate, summarise
from crowdsift.algorithms.screening.posterior import SKILLS, Posterior

DRAWS = 2000
# Work is not training: the deviation, in logits, of a worker's accuracy from their curve.
DRIFT = 0.3
# More of it for each unit of practice beyond the worker's last answers, where the curve is a guess.
DRIFT_AHEAD = 0.2
FEWEST_FOR_CORRELATION = 3


def estimate_pool(posterior: Posterior, keep: int, seed: int, withdrawn: Flags) -> list[Estimate]:
    """Each worker's accuracy at the practice that they have had. The `withdrawn` are no rivals."""
    generator = np.random.default_rng(seed)
    stages = posterior.stages
    practice = np.log1p(stages.answered)
    observed = (stages.practice * (stages.right + stages.wrong > 0)).max(axis=1, initial=0)
    drifts = DRIFT + DRIFT_AHEAD * (practice - observed)
    skills = _draw_skills(posterior.chances, generator)
    competing = np.where(withdrawn[:, None], -np.inf, skills)
    top_chances = ((-competing).argsort(axis=0).argsort(axis=0) < keep).mean(axis=1)
    noise = generator.standard_normal(DRAWS)
    even = np.full(DRAWS, 1 / DRAWS)
    estimates = []
    for drawn, curve, drift, top_chance in zip(
        skills, posterior.logits(practice), drifts, top_chances, strict=True
    ):
        logits = np.interp(drawn, SKILLS, curve) + drift * noise
        estimates.append(summarise(np.sort(scipy.special.expit(logits)), even, float(top_chance)))
    return estimates


def correlate_domains(posterior: Posterior, has_history: Flags) -> dict[int, float]:
    """Each prior domain's correlation with skill, among those who have trained."""
    means = posterior.chances @ SKILLS
    variances = posterior.chances @ SKILLS**2 - means**2
    trained = posterior.stages.answered > 0
    correlations = {}
    for column, records in enumerate(posterior.history.T):
        known = has_history[:, column] & trained
        if known.sum() < FEWEST_FOR_CORRELATION or np.ptp(records[known]) == 0:
            continue
        covariance = np.cov(records[known], means[known], bias=True)
        skill_variance = covariance[1, 1] + variances[known].mean()
        correlations[column] = float(covariance[0, 1] / np.sqrt(covariance[0, 0] * skill_variance))
    return correlations


def _draw_skills(chances: Floats, generator: np.random.Generator) -> Floats:
    """Workers x DRAWS, by evenly spaced quantiles in a random order."""
    quantiles = (np.arange(DRAWS) + 0.5) / DRAWS
    below = np.cumsum(chances, axis=1) - chances / 2
    skills = np.array([np.interp(quantiles, row, SKILLS) for row in below])
    return generator.permuted(skills, axis=1)
