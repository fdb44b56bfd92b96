"""Calibration: confidence that matches how often labels are right."""

import numpy as np
from numpy.typing import ArrayLike

ERROR_BINS = 10


def calibration_error(confidence: ArrayLike, correct: ArrayLike) -> float:
    """The expected calibration error (Naeini, Cooper and Hauskrecht, AAAI 2015).

    Labels are grouped by tenths of confidence. Each group's gap between mean confidence and
    accuracy counts by the group's size.
    """
    stated, right = np.asarray(confidence, float), np.asarray(correct, float)
    if stated.ndim != 1 or stated.shape != right.shape or not len(stated):
        raise ValueError("Give a confidence and an outcome for each of one or more labels.")
    if not ((stated >= 0) & (stated <= 1)).all():
        raise ValueError("A confidence must be between 0 and 1.")
    group = np.minimum((stated * ERROR_BINS).astype(int), ERROR_BINS - 1)
    return float(np.abs(np.bincount(group, stated - right)).sum() / len(stated))
