"""The owner's rule for what models may settle, and the tasks that go to people regardless."""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Name

# A task's only answer says nothing of its worker, so the random share gets this many first.
FIRST_ANSWERS = 2


@dataclass(frozen=True)
class ModelRule:
    """When a task may close on the strength of its prior.

    With `answers` of 0 or 1, a task that has that many, and at most one, closes at `confidence`.
    None allows no such thing. A random `share` of the tasks goes to people first, and never closes
    by this rule.
    """

    answers: int | None = None
    confidence: float = 0.9
    share: float = 0.1

    def __post_init__(self) -> None:
        if self.answers not in (None, 0, 1):
            raise ValueError("A sure task can close with one answer or with none.")
        if not (0 < self.confidence <= 1 and 0 < self.share <= 1):
            raise ValueError("The confidence and the share must be above 0 and at most 1.")

    @property
    def closes(self) -> bool:
        return self.answers is not None


def in_random_share(tasks: Collection[Name], share: float) -> Flags:
    """Draws each task by a hash of its name.

    The draw so stays the same when tasks are added, and a larger share holds the smaller.
    """
    hashes = b"".join(blake2b(str(task).encode(), digest_size=4).digest() for task in tasks)
    return np.frombuffer(hashes, ">u4") < share * 2**32
