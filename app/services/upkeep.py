"""What the server does by the clock."""

from sqlmodel import col, select

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Lease
from crowdsift.app.services import background, cleanup, uploads


def after_start(instance: Instance) -> None:
    with instance.db.read() as session:
        running = session.exec(select(Campaign).where(Campaign.state == CampaignState.OPEN)).all()
    for campaign in reversed(running):
        instance.live(campaign.id).refresh()
    cleanup.clear_away(instance)


def before_start(instance: Instance) -> None:
    background.fail_interrupted(instance)
    uploads.discard_old(instance)


def expire_leases(instance: Instance) -> None:
    overdue = select(Lease).where(~col(Lease.expired), Lease.expires_at <= instance.clock())
    with instance.db.write() as session:
        leases = session.exec(overdue).all()
        for lease in leases:
            lease.expired = True
        session.commit()  # First, since the engine cannot roll back.
        for lease in leases:
            with instance.live(lease.campaign_id).if_loaded() as model:
                if model is not None:
                    model.release(lease.worker_id, lease.task_id)


def refit_quiet_campaigns(instance: Instance) -> None:
    """The last answers before a lull would otherwise never be part of a full fit."""
    for live in list(instance.engines.values()):
        if live.has_gone_quiet():
            live.request_refresh()
