"""What is known of the tasks besides people's answers: their vectors and models' predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Clues:
    """By the positions of a `TaskTable`. Never changes, so threads may share it."""

    predicted: Ints | None = None  # (model, task): the choice's position, or -1
    features: Floats | None = None  # (task, dimension); zeros for a task without any

    @cached_property
    def covered(self) -> Flags:
        """The tasks that have a prediction or a vector."""
        known = [] if self.predicted is None else [(self.predicted >= 0).any(axis=0)]
        known += [] if self.features is None else [self.features.any(axis=1)]
        either: Flags = np.logical_or.reduce(known)
        return either
