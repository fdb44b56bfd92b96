"""Train a pool of candidates in rounds, and keep the best."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.inference.quality import TrackRecord
from crowdsift.algorithms.screening.arguments import read_history, read_marks, require_count
from crowdsift.algorithms.screening.evidence import UNANSWERED, Evidence
from crowdsift.algorithms.screening.posterior import Posterior, fit_posterior
from crowdsift.algorithms.screening.published import SCORERS, SINGLE_ROUND
from crowdsift.algorithms.screening.rounds import better_half, plan_rounds

METHODS = ("posterior", *SCORERS)
TIE_DECIMALS = 10  # scores closer than this differ by rounding alone

Results: TypeAlias = Mapping[Name, Sequence[float]]
Round: TypeAlias = tuple[Floats, Flags]  # the answers as `Evidence` has them, and who took part


class Screening:
    """Select `keep` of `workers` by median elimination, within `budget` learning answers.

    While not `done`, give each of `remaining` `tasks_each` fresh learning tasks, and pass what
    they got right to `close_round`. `history` is {worker: {domain: (correct, total)}}.
    """

    def __init__(
        self,
        workers: Iterable[Name],
        keep: int,
        budget: int,
        history: Mapping[Name, TrackRecord] | None = None,
        method: str = "posterior",
        seed: int = 0,
        *,
        batch_size: int | None = None,
        choices: int = 2,
        rounds: int | None = None,
    ) -> None:
        if method not in METHODS:
            raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
        if isinstance(workers, str) or not isinstance(workers, Iterable):
            raise ValueError("Give the workers as a list of names.")
        require_count(choices, "The number of choices", least=2)
        self._workers = list(workers)
        self._rows = {worker: row for row, worker in enumerate(self._workers)}
        size = len(self._workers)
        if len(self._rows) < size:
            raise ValueError("A worker is listed twice.")
        history = {} if history is None else history
        require_mapping(history, "history", "{worker: {domain: (correct, total)}}")
        self._domains, self._history_correct, self._history_total = read_history(
            [history.get(worker, {}) for worker in self._workers]
        )
        plan = plan_rounds(size, keep, budget=budget, batch_size=batch_size, rounds=rounds)
        # In the paper the first round is one batch.
        self._batch_size = batch_size or (plan.rounds[0].tasks_each if plan.rounds else 1)
        if method in SINGLE_ROUND:
            plan = plan_rounds(size, keep, budget=plan.budget, rounds=1)
        self._plan = plan
        self._method = method
        self._choices = choices
        self._seed = seed
        self._tie_order = np.random.default_rng(seed).permutation(size)
        self._remaining: Flags = np.ones(size, dtype=bool)
        self._rounds: list[Round] = []

    @property
    def done(self) -> bool:
        return self._rounds_left <= 0 or int(self._remaining.sum()) <= self._plan.keep

    @property
    def remaining(self) -> list[Name]:
        """Those still in, in the order of `workers`."""
        return [self._workers[row] for row in np.flatnonzero(self._remaining)]

    @property
    def tasks_each(self) -> int:
        """The learning tasks that each remaining worker does in this round; 0 once done."""
        if self.done:
            return 0
        return self._plan.budget // len(self._plan.rounds) // int(self._remaining.sum())

    @property
    def selected(self) -> list[Name]:
        if not self.done:
            raise ValueError("Nobody is selected until the last round is closed.")
        return self.remaining

    @property
    def error_bound(self) -> float | None:
        """The paper's bound on the accuracy lost in a round, up to a constant factor."""
        return self._plan.error_bound

    def close_round(self, results: Results) -> None:
        """Take each worker's results in the order answered, and drop the weaker half.

        A worker with no results ranks last. By default, tasks left undone count as guesses.
        """
        if self.done:
            raise ValueError("The screening is over: there is no round to close.")
        answers, entrants = played = self._read_round(results)
        for row in np.flatnonzero(entrants & ~self._remaining):
            raise ValueError(f"Worker {self._workers[row]!r} is not in this round.")
        if answers.shape[1] > self.tasks_each:
            raise ValueError(
                f"This round has {self.tasks_each} tasks each, but a worker has "
                f"{answers.shape[1]} results."
            )
        ranking = self._rank(self._evidence([*self._rounds, played]))
        self._remaining = self._flag(self._cut(ranking))
        self._rounds.append(played)

    @property
    def _rounds_left(self) -> int:
        return len(self._plan.rounds) - len(self._rounds)

    def _cut(self, ranking: Sequence[Name]) -> list[Name]:
        keep = self._plan.keep
        return list(ranking[: better_half(len(ranking), keep) if self._rounds_left > 1 else keep])

    def _row(self, worker: Name) -> int:
        if worker not in self._rows:
            raise ValueError(f"Worker {worker!r} is not in the pool.")
        return self._rows[worker]

    def _flag(self, workers: Iterable[Name]) -> Flags:
        flags = np.zeros(len(self._workers), dtype=bool)
        flags[[self._row(worker) for worker in workers]] = True
        return flags

    def _read_round(self, results: Results) -> Round:
        require_mapping(results, "results", "{worker: [True, False, ...]}")
        marks = {self._row(worker): read_marks(given) for worker, given in results.items()}
        longest = max(map(len, marks.values()), default=0)
        answers = np.full((len(self._workers), longest), UNANSWERED, float)
        for row, given in marks.items():
            answers[row, : len(given)] = given
        return answers, self._remaining | (answers != UNANSWERED).any(axis=1)

    def _evidence(self, rounds: Sequence[Round]) -> Evidence:
        # A round that nobody answered says nothing, so the one before it decides.
        answered = [(answers, entrants) for answers, entrants in rounds if answers.size]
        return Evidence(
            self._history_correct,
            self._history_total,
            tuple(answers for answers, _ in answered),
            answered[-1][1] if answered else self._remaining,
            self._batch_size,
            self._choices,
        )

    def _scores(self, evidence: Evidence, posterior: Posterior | None) -> Floats:
        # The published methods all need a round; before one, history alone ranks.
        if self._method in SCORERS and evidence.rounds:
            return SCORERS[self._method](evidence)
        expected = (posterior or fit_posterior(evidence)).scores()
        if not evidence.rounds:
            return expected
        # Else a dropout, of whom little is known, would pass as average and beat a finisher.
        undone = (evidence.rounds[-1] == UNANSWERED).mean(axis=1)
        scores: Floats = expected - undone * np.maximum(expected - 1 / self._choices, 0)
        return scores

    def _rank(self, evidence: Evidence, posterior: Posterior | None = None) -> list[Name]:
        scores = np.round(self._scores(evidence, posterior), TIE_DECIMALS)
        absent = np.zeros(len(scores), dtype=bool)
        if evidence.rounds:
            absent |= (evidence.rounds[-1] == UNANSWERED).all(axis=1)
        order = np.lexsort((self._tie_order, -scores, absent))
        return [self._workers[row] for row in order if self._remaining[row]]
