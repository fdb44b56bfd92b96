"""Practice, the axis of every learning curve: ln(1 + K) after feedback on K tasks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.core.arrays import Floats
from crowdsift.algorithms.screening.evidence import UNANSWERED

# Batches this close in practice count as one stage, which bounds the cost of instant feedback.
STAGE_WIDTH = 0.1


@dataclass(frozen=True)
class Stages:
    """Training answers, counted by how much practice lay behind them."""

    practice: Floats  # of each stage
    right: Floats  # workers x stages
    wrong: Floats

    @property
    def answered(self) -> Floats:
        counts: Floats = (self.right + self.wrong).sum(axis=1)
        return counts


def count_by_stage(rounds: Sequence[Floats], workers: int, batch_size: int) -> Stages:
    """Count each worker's answers by the practice behind them.

    Each worker's practice is their own, so missed tasks teach them nothing.
    """
    rows, seen = ([np.zeros(0, dtype=np.int64)] for _ in range(2))
    marks = [np.zeros(0)]
    earlier = np.zeros(workers, dtype=np.int64)
    for answers in rounds:
        given = answers != UNANSWERED
        row, position = np.nonzero(given)
        rows.append(row)
        seen.append(earlier[row] + position // batch_size * batch_size)
        marks.append(answers[given])
        earlier += given.sum(axis=1)
    practice = np.log1p(np.concatenate(seen))
    steps, stage = np.unique(np.round(practice / STAGE_WIDTH), return_inverse=True)
    counts = np.zeros((2, workers, len(steps)))
    right = np.concatenate(marks)
    for count, shares in zip(counts, (1 - right, right), strict=True):
        np.add.at(count, (np.concatenate(rows), stage), shares)
    return Stages(np.bincount(stage, practice) / np.bincount(stage), counts[1], counts[0])


def feedback_due(unrevealed: int, batch_size: int, tasks_left: int) -> bool:
    """Whether a learner now sees the right answers: after a full batch, or a block's last task."""
    return unrevealed >= batch_size or not tasks_left
