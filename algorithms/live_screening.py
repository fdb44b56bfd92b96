"""What a running campaign needs beyond `Screening`: stored rounds, standings, overrides."""

from collections.abc import Iterable, Sequence

from crowdsift.algorithms.arrays import Name
from crowdsift.algorithms.screening import Results, Screening
from crowdsift.algorithms.selection.estimate import Assessment
from crowdsift.algorithms.selection.outlook import correlate_domains, estimate_pool
from crowdsift.algorithms.selection.posterior import fit_posterior


class LiveScreening(Screening):
    """A screening whose decisions are stored, shown to an owner, and open to their changes."""

    def replay_round(self, results: Results, survivors: Iterable[Name]) -> None:
        """Restore a closed round with its stored decision. Anyone in the pool may be in it."""
        played = self._read_round(results)
        self.set_remaining(survivors)
        self._rounds.append(played)

    def set_remaining(self, workers: Iterable[Name]) -> None:
        """Reinstate or remove people. The round's share of the budget is split among them."""
        self._remaining = self._flag(workers)

    def assess(self, results: Results | None = None) -> Assessment:
        """How things stand, counting the open round's `results` so far. Changes nothing."""
        open_round = [] if results is None else [self._read_round(results)]
        if not self._workers:
            return Assessment({}, [], {})
        evidence = self._evidence([*self._rounds, *open_round])
        posterior = fit_posterior(evidence)
        estimates = estimate_pool(posterior, self._plan.keep, self._seed)
        correlations = correlate_domains(posterior, self._history_total > 0)
        return Assessment(
            dict(zip(self._workers, estimates, strict=True)),
            self._rank(evidence, posterior),
            {self._domains[column]: value for column, value in correlations.items()},
        )

    def survivors(self, ranking: Sequence[Name]) -> list[Name]:
        """Those of `ranking` whom closing the open round would keep, best first."""
        return self._cut(ranking)

    def decide_round(self, results: Results, last: bool = False) -> tuple[Assessment, list[Name]]:
        """Close the open round, and return who goes on. Whoever gave no answer does not."""
        assessment = self.assess(results)
        places = assessment.ranking[: self._plan.keep] if last else self._cut(assessment.ranking)
        survivors = [worker for worker in places if results[worker]]
        self.replay_round(results, survivors)
        return assessment, survivors
