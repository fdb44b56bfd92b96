"""What is known of the tasks besides people's answers: their vectors and models' predictions."""

from dataclasses import dataclass

from crowdsift.algorithms.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Clues:
    """By the positions of a `TaskTable`. Never changes, so threads may share it."""

    predicted: Ints | None = None  # (model, task): the choice's position, or -1
    features: Floats | None = None  # (task, dimension); zeros for a task without any
