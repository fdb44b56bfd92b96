"""Gives a rehearsal its simulated workers, and the made-up truth that they answer by."""

from dataclasses import dataclass

from sqlmodel import Session, select

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, Source, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.planning.rehearsal.truths import ChoiceTruth, CodebookTruth, draw_truth
from crowdsift.app.services.tasks import gold
from crowdsift.app.services.tasks.learning_tasks import learning_tasks_wanted
from crowdsift.app.services.workers import identities, members
from crowdsift.simulator.crowds.coded import CodedWorld
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.crowds.world import World


@dataclass(frozen=True)
class SimulatedCrowd:
    """A world, and which rows its numbered workers and tasks stand for."""

    campaign: Campaign
    truth: ChoiceTruth | CodebookTruth
    tokens: list[str]
    invented_gold: int

    @property
    def world(self) -> World | CodedWorld:
        return self.truth.world

    @property
    def places(self) -> dict[int, int]:
        """Each task's number in the world, by its id."""
        return self.truth.places


def simulated_crowd(
    instance: Instance, campaign_id: int, crowd: Crowd, workers: int, seed: int
) -> SimulatedCrowd:
    with instance.db.read() as session:
        truth = draw_truth(session, campaigns.load(session, campaign_id), crowd, workers, seed)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        campaign.candidates = workers
        known = _gold_tasks(session, campaign)
        for task in _missing_gold(session, campaign, [t for t in truth.places if t not in known]):
            truth.make_gold(session, session.get_one(Task, task))
        invented = len(_gold_tasks(session, campaign) - known)
        gold.assign_roles(session, campaign)

        tokens = []
        for number, name in enumerate(truth.world.names):
            # The key ties them to this rehearsal, so they have no history and leave none.
            worker = identities.add(session, Source.SIMULATED, f"{campaign_id}/{number}", name)
            tokens.append(members.enrol(instance, session, campaign, worker).token)
    return SimulatedCrowd(campaign, truth, tokens, invented)


def _gold_tasks(session: Session, campaign: Campaign) -> set[int]:
    return set(session.exec(select(Gold.task_id).where(Gold.campaign_id == campaign.id)))


def _missing_gold(session: Session, campaign: Campaign, ordinary: list[int]) -> list[int]:
    """Tasks to stand in for the gold that training needs and the owner has yet to mark."""
    missing = learning_tasks_wanted(session, campaign) - (campaign.size - len(ordinary))
    return ordinary[: max(missing + campaign.starters, 0)] if missing > 0 else []
