"""The crowd as one worker of one accuracy, which is enough to weigh it against a prior."""

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats
from crowdsift.algorithms.inference.docs import Votes

# What is expected of a crowd, as if this many answers had shown it.
USUAL_ACCURACY, USUAL_ANSWERS = 0.75, 20.0
MOST_ACCURACY = 0.99
# Single answers cannot tell poor people from a poor prior. So that no model overrules them on a
# guess, people count as at least this accurate at first, and less so until this many tasks have
# gold or a second answer.
UNJUDGED_ACCURACY, FEWEST_JUDGED = 0.95, 40
# Gold can be wrong too, so no single task may count as a greater surprise than this chance.
GOLD_SLIP = 0.005
# An even sample of the tasks is read, with about this many (choice, task) pairs.
MOST_CELLS = 50_000


def unjudged(votes: Votes) -> float:
    """1 if nothing shows how accurate people are, down to 0 once enough tasks do."""
    return max(1 - int(votes.judged.sum()) / FEWEST_JUDGED, 0.0)


class OneCoin:
    """The likelihood of the answers and gold of the tasks in `sample`."""

    def __init__(self, votes: Votes) -> None:
        tasks = votes.tasks
        seen = np.flatnonzero((votes.counts.any(axis=0) | tasks.is_gold) & (tasks.choice_count > 1))
        self.sample = sample = seen[:: 1 + len(seen) * tasks.width // MOST_CELLS]
        self._right = votes.counts[:, sample]
        self._wrong = self._right.sum(axis=0) - self._right
        is_other = tasks.is_gold[sample] & (np.arange(tasks.width)[:, None] != tasks.gold[sample])
        self._fixed = np.log(GOLD_SLIP) * is_other - self._wrong * np.log(
            tasks.wrong_choices[sample]
        )
        # A crowd below chance would fit as well as one above it, with every label reversed.
        self.chance = 1 / int(tasks.choice_count[sample].max(initial=2))
        self.least_accuracy = self.chance + unjudged(votes) * (UNJUDGED_ACCURACY - self.chance)

    def log_likelihood(self, prior: Floats, accuracy: float) -> float:
        """Under the sample's (choice, task) `prior`, and counting what is usual for a crowd."""
        right, wrong = np.log(accuracy), np.log(1 - accuracy)
        logs = self._fixed + self._right * right + self._wrong * wrong
        best = logs.max(axis=0)
        chances = np.maximum((prior * np.exp(logs - best)).sum(axis=0), 1e-300)
        usual = USUAL_ANSWERS * (USUAL_ACCURACY * right + (1 - USUAL_ACCURACY) * wrong)
        return float((best + np.log(chances)).sum() + usual)

    def fit(self, prior: Floats) -> tuple[float, float]:
        """The best log-likelihood under the sample's `prior`, and the accuracy that has it."""
        found = scipy.optimize.minimize_scalar(
            lambda accuracy: -self.log_likelihood(prior, accuracy),
            bounds=(self.least_accuracy, MOST_ACCURACY),
            options={"xatol": 1e-3},
        )
        return -float(found.fun), float(found.x)
