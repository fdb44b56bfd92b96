"""Gold that is slipped in among the work."""

from dataclasses import dataclass
from random import Random

import numpy as np
from sqlalchemy import func
from sqlmodel import select

from crowdsift.algorithms.core.arrays import Flags
from crowdsift.algorithms.screening.rolling import clearly_below
from crowdsift.app.models import Answer, AnswerPhase, Decision, GoldRole, Outcome
from crowdsift.app.services.common.marking import marks, score_of
from crowdsift.app.services.work.transaction import WorkTransaction


@dataclass(frozen=True)
class Checks:
    """The hidden checks that lie ahead of a worker.

    Which turns are checks is drawn once for each worker. So reloading gains nothing, and the
    count of tasks to go can include the checks, and fall by one after them as after any task.
    """

    unseen: list[int]
    rate: float
    seed: tuple[int, int]
    turn: int  # How many tasks the worker has answered or skipped by then.

    def due(self) -> int | None:
        """The gold task to give at this turn, if any."""
        if not self.unseen or not self._draw(1)[0]:
            return None
        return Random(f"{self.seed} {self.turn}").choice(self.unseen)

    def among(self, tasks: int) -> int:
        """How many will be slipped in before that many ordinary tasks are done."""
        if not self.unseen:
            return 0
        # Well before this, the checks have run out.
        horizon = round(3 * (len(self.unseen) + 10) / self.rate)
        is_check = self._draw(min(tasks + len(self.unseen), horizon))
        in_time = np.cumsum(~is_check) < tasks
        return min(int(np.count_nonzero(is_check & in_time)), len(self.unseen))

    def _draw(self, turns: int) -> Flags:
        draws = np.random.Generator(np.random.PCG64(self.seed).advance(self.turn))
        return draws.random(turns) < self.rate


def checks_from(transaction: WorkTransaction, turn: int) -> Checks:
    rate = transaction.campaign.check_rate
    unseen = transaction.unseen_gold(GoldRole.CHECK) if rate else []
    return Checks(
        unseen, rate, (round(1000 * transaction.campaign.created_at), transaction.worker.id), turn
    )


def suspend_if_failing(transaction: WorkTransaction) -> None:
    """Pauses a worker whom the hidden checks show to be below the target.

    Only the checks since the last decision count, so being admitted again is a fresh start.
    """
    target = transaction.campaign.target_accuracy
    if target is None:
        return
    decided = select(func.max(Decision.made_at)).where(
        Decision.campaign_id == transaction.campaign.id, Decision.worker_id == transaction.worker.id
    )
    checked = marks(
        transaction.session,
        transaction.campaign,
        Answer.campaign_id == transaction.campaign.id,
        Answer.worker_id == transaction.worker.id,
        Answer.phase == AnswerPhase.CHECK,
        Answer.given_at > (transaction.session.exec(decided).one() or 0),
    )
    results = [mark.share for mark in checked]
    if clearly_below(sum(results), len(results), target):
        score = f"{score_of(results)} hidden checks right"
        transaction.decide(Outcome.SUSPENDED, f"{score}, clearly below the target of {target:.0%}.")
