"""How far each round of recodes has got, and calling off what is left of one."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import delete, func
from sqlmodel import col, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Recode, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.tasks import recodes
from crowdsift.app.services.tasks.recodes import RoundProgress
from crowdsift.app.services.teams.disputes import coder_names
from crowdsift.app.storage.coding import as_codebook


@dataclass(frozen=True)
class Rounds:
    codebook: Codebook
    rounds: list[RoundProgress]
    # By round: a name, recodes done, and of how many.
    coders: dict[int, list[tuple[str, int, int]]]

    @property
    def outstanding(self) -> int:
        return sum(one.outstanding for one in self.rounds)


def progress(instance: Instance, campaign: Campaign) -> Rounds:
    counts = select(Recode.round, Recode.worker_id, func.count(col(Recode.done_at)), func.count())
    counts = counts.join(Task).where(Recode.campaign_id == campaign.id, ~col(Task.retired))
    coders = defaultdict(list)
    with instance.db.read() as session:
        names = coder_names(session, campaign)
        for round, worker, done, total in session.exec(
            counts.group_by(col(Recode.round), col(Recode.worker_id))
        ):
            coders[round].append((names[worker], done, total))
        codebook = as_codebook(session, campaigns.load(session, campaign.id))
        return Rounds(codebook, recodes.rounds_of(session, campaign.id), coders)


def call_off(instance: Instance, campaign_id: int, round: int, last_id: int) -> int:
    """Drops a round's outstanding recodes, and returns how many. Those that are done stay.

    `last_id` is from the page, since the number of a round that nobody began is used again.
    """
    with instance.db.write() as session:
        ours = delete(Recode).filter_by(campaign_id=campaign_id, round=round)
        dropped = session.exec(ours.where(~recodes.IS_DONE, col(Recode.id) <= last_id)).rowcount
        recodes.drop_empty_rounds(session, campaign_id)
    return dropped
