"""What is known about a pool of candidates."""

from dataclasses import dataclass

from crowdsift.algorithms.core.arrays import Flags, Floats

UNANSWERED = -1


@dataclass(frozen=True)
class Evidence:
    """The candidates' history and training results. Rows are workers, the eliminated included."""

    history_correct: Floats  # workers x prior domains
    history_total: Floats  # 0 where a worker has no history in a domain
    rounds: tuple[Floats, ...]  # each workers x tasks: the share right, or UNANSWERED
    remaining: Flags  # who was in the last of those rounds
    batch_size: int  # feedback came after every so many answers, and at the end of a round
    choices: int
