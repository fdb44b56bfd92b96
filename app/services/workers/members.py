"""Joining a campaign, and the personal links that stand for a worker."""

from collections.abc import Collection, Sequence

from sqlmodel import Session, col, select

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.history import copy_history
from crowdsift.app.live.state import introduce
from crowdsift.app.models import Answer, Campaign, CampaignState, Membership, Phase, Source, Worker
from crowdsift.app.models.base import new_token
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.workers import submissions
from crowdsift.app.services.workers.identities import in_house_worker
from crowdsift.app.services.workers.phases import PhaseChanges, entry_phase
from crowdsift.app.storage.amendments import amend


def campaign_to_join(instance: Instance, join_token: str) -> Campaign:
    with instance.db.read() as session:
        campaign = session.exec(select(Campaign).where(Campaign.join_token == join_token)).first()
    if campaign is None or campaign.state == CampaignState.HIDDEN or campaign.rehearsal:
        raise NotFound(phrase("This link does not work any more. Ask its sender for a new one."))
    return campaign


def holders(instance: Instance, tokens: Collection[str]) -> list[tuple[Membership, Worker]]:
    """Who these personal links belong to, in the order given."""
    query = select(Membership, Worker).join(Worker).where(col(Membership.token).in_(tokens))
    with instance.db.read() as session:
        found = {
            membership.token: (membership, worker) for membership, worker in session.exec(query)
        }
    return [found[token] for token in tokens if token in found]


def join(
    instance: Instance, campaign_id: int, typed_name: str, tokens: Collection[str] = ()
) -> Membership:
    """Makes someone a member of a campaign under the name they typed.

    A name in use, in any campaign, is only for someone who holds one of its personal links.
    """
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.state == CampaignState.CLOSED:
            raise UserError(phrase("This campaign is closed, and takes no new annotators."))
        if campaign.has_team:
            raise UserError(
                phrase("This campaign has a named team. Ask the organiser to add you to it.")
            )
        worker = in_house_worker(session, typed_name)
        issued = session.exec(select(Membership.token).where(Membership.worker_id == worker.id))
        if (links := set(issued)) and links.isdisjoint(tokens):
            raise UserError(
                phrase(
                    "The name “%(name)s” is taken. If it is yours, open your personal link in "
                    "this browser, or ask the organiser for a new one. If not, add an initial.",
                    name=worker.name,
                )
            )
        worker.source = Source.IN_HOUSE
        return enrol(instance, session, campaign, worker)


def invite(instance: Instance, campaign_id: int, typed_names: Sequence[str]) -> list[Membership]:
    """Makes members of the people whom the owner names.

    The owner vouches for who these are, so a known name keeps its history.
    """
    if not typed_names:
        raise UserError("Give or tick at least one name.")
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        workers = [in_house_worker(session, name) for name in typed_names]
        for worker in workers:
            worker.source = Source.IN_HOUSE
        return [enrol(instance, session, campaign, worker) for worker in workers]


def known_elsewhere(instance: Instance, campaign_id: int) -> list[str]:
    """The names of in-house workers who are not in this campaign."""
    here = select(Membership.worker_id).where(
        Membership.campaign_id == campaign_id, Membership.phase != Phase.IMPORTED
    )
    query = select(Worker.name).where(Worker.source == Source.IN_HOUSE, ~col(Worker.id).in_(here))
    with instance.db.read() as session:
        return list(session.exec(query.order_by(col(Worker.key))))


def set_excluded(instance: Instance, campaign_id: int, worker_id: int, excluded: bool) -> None:
    """Excludes a worker's answers, or counts them again.

    The rebuilt engine lacks their answers, which changes labels and reopens tasks.
    """
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        membership = load_member(session, campaign_id, worker_id)
        mark_excluded(session, membership, excluded)
        PhaseChanges(instance, session, campaign).move(membership, membership.phase)
        campaigns.invalidate(campaign)


def mark_excluded(session: Session, membership: Membership, excluded: bool) -> None:
    if membership.excluded != excluded:
        membership.excluded = excluded
        theirs = Answer.worker_id == membership.worker_id
        amend(session, theirs, Answer.campaign_id == membership.campaign_id)


def reissue_link(instance: Instance, campaign_id: int, worker_id: int) -> None:
    with instance.db.write() as session:
        load_member(session, campaign_id, worker_id).token = new_token()


def load_member(session: Session, campaign_id: int, worker_id: int) -> Membership:
    membership = membership_of(session, campaign_id, worker_id)
    if membership is None:
        raise NotFound("This campaign has no such annotator.")
    return membership


def enrol(instance: Instance, session: Session, campaign: Campaign, worker: Worker) -> Membership:
    if campaign.rehearsal != (worker.source == Source.SIMULATED):
        raise UserError("Real and simulated annotators cannot be in one campaign.")
    membership = membership_of(session, campaign.id, worker.id)
    if membership is None:
        membership = Membership(
            campaign_id=campaign.id,
            worker_id=worker.id,
            phase=entry_phase(session, campaign),
            joined_at=instance.clock(),
        )
        session.add(membership)
        copy_history(session, campaign.id, [worker.id])
        with instance.live(campaign.id).if_loaded() as state:
            if state is not None:
                introduce(session, campaign.id, state, worker.id)
    elif membership.phase == Phase.IMPORTED:
        membership.phase, membership.joined_at = entry_phase(session, campaign), instance.clock()
    else:
        return membership
    submissions.begin(session, membership, worker.is_recruited, membership.joined_at)
    return membership


def membership_of(session: Session, campaign_id: int, worker_id: int) -> Membership | None:
    return session.exec(
        select(Membership).where(
            Membership.campaign_id == campaign_id, Membership.worker_id == worker_id
        )
    ).first()
