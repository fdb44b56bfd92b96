"""A crowd described by a few plain settings, and presets for common kinds."""

import math
from dataclasses import dataclass, fields, replace
from random import Random

import scipy

from crowdsift.algorithms.core.rules import Range, problems_in

MOST_DOMAINS = 100
LARGEST_SETTING = 10.0  # in log-odds, already the gap between never and always right


@dataclass(frozen=True)
class Crowd:
    """How workers answer. `world.py` holds the equation and draws people from it.

    Spreads and errors are standard deviations, in log-odds of a right answer unless noted.
    """

    accuracy: float = 0.78  # mean of honest, untrained workers over all tasks
    spread: float = 0.7  # how much workers differ
    hard_tasks: float = 1.2  # how much tasks differ
    tempting: float = 0.5  # share of wrong answers drawn to one choice; the rest fall evenly
    learning: float = 0.1  # mean gain for each unit of ln(1 + learning tasks seen)
    spammers: float = 0.05  # share who answer at random
    dropouts: float = 0.1  # share who quit early
    domains: int = 1
    specialisation: float = 0.0  # how much one worker differs from domain to domain
    pace_spread: float = 0.4  # of the logarithm of seconds a task
    workload_spread: float = 0.8  # of the logarithm of a worker's share of turns
    # How far the settings above may be from the real crowd's:
    accuracy_error: float = 0.15
    spread_error: float = 0.15
    hard_tasks_error: float = 0.2
    tempting_error: float = 0.1  # as a share

    def __post_init__(self) -> None:
        if problems := problems_in(vars(self), CROWD_RULES):
            raise ValueError("\n".join(problems.values()))

    def plausible(self, seed: int) -> "Crowd":
        """One crowd that these settings might really be, with no uncertainty left."""
        random = Random(f"crowd {seed}")

        def near(value: float, error: float, most: float = LARGEST_SETTING) -> float:
            return min(max(random.gauss(value, error), 0.0), most)

        log_odds = random.gauss(scipy.special.logit(self.accuracy), self.accuracy_error)
        return replace(
            self,
            accuracy=min(max(float(scipy.special.expit(log_odds)), math.ulp(1)), 1 - math.ulp(1)),
            spread=near(self.spread, self.spread_error),
            hard_tasks=near(self.hard_tasks, self.hard_tasks_error),
            tempting=near(self.tempting, self.tempting_error, most=1.0),
            accuracy_error=0.0,
            spread_error=0.0,
            hard_tasks_error=0.0,
            tempting_error=0.0,
        )


CROWD_RULES = {
    field.name: Range(field.name.replace("_", " ").capitalize(), 0, LARGEST_SETTING)
    for field in fields(Crowd)
} | {
    "accuracy": Range("Accuracy", 0, 1, share=True, exclusive=True),
    "tempting": Range("Tempting", 0, 1, share=True),
    "spammers": Range("Spammers", 0, 1, share=True),
    "dropouts": Range("Dropouts", 0, 1, share=True),
    "domains": Range("Domains", 1, MOST_DOMAINS, whole=True),
}
PRESETS: dict[str, Crowd] = {
    "colleagues": Crowd(
        accuracy=0.88, spread=0.4, hard_tasks=1.5, spammers=0, dropouts=0, workload_spread=0.4
    ),
    "paid": Crowd(),
    "open": Crowd(accuracy=0.7, spread=1.0, spammers=0.2, dropouts=0.3, workload_spread=1.2),
    "novices": Crowd(accuracy=0.6, spread=0.5, hard_tasks=0.9, learning=0.4),
    "specialists": Crowd(accuracy=0.72, spread=0.4, hard_tasks=0.8, domains=4, specialisation=1.3),
}
DESCRIPTIONS: dict[str, str] = {
    "colleagues": "Careful people you know, who stay to the end",
    "paid": "Typical paid annotators, with a few who answer at random",
    "open": "Anyone may join: uneven, and many answer at random or leave",
    "novices": "New to the subject, and much better after training",
    "specialists": "Each is strong on some topics and weak on others",
}
