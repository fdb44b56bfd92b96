"""What the server does by the clock."""

from contextlib import suppress

from filelock import Timeout
from sqlmodel import col, select

from crowdsift.app.errors import NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Lease
from crowdsift.app.services.campaigns import creation
from crowdsift.app.services.common import jobs, postponed
from crowdsift.app.services.importing import cleanup, steps, uploads
from crowdsift.app.services.prompting import runs


def after_start(instance: Instance) -> None:
    steps.carry_out_all(instance)
    with instance.db.read() as session:
        running = session.exec(select(Campaign).where(Campaign.state == CampaignState.OPEN)).all()
    for campaign in reversed(running):
        with suppress(NotFound):
            instance.live(campaign.id).refresh()
    cleanup.clear_away(instance)


def before_start(instance: Instance) -> None:
    cut_short = runs.interrupted(instance)
    creation.undo_interrupted(instance)
    jobs.fail_interrupted(instance)
    for job, run_id in cut_short:
        runs.resume(instance, job, run_id)
    uploads.discard_old(instance)


def expire_leases(instance: Instance) -> None:
    overdue = select(Lease).where(~col(Lease.expired), Lease.expires_at <= instance.clock())
    with instance.db.write() as session:
        for lease in session.exec(overdue).all():
            lease.expired = True
            with instance.live(lease.campaign_id).if_loaded() as state:
                if state is not None:
                    state.release(lease.worker_id, lease.task_id)


def refit_quiet_campaigns(instance: Instance) -> None:
    """Refits the campaigns whose answers have stopped coming.

    The last answers before a lull would otherwise never be part of a full fit.
    """
    for live in list(instance.engines.values()):
        if live.has_gone_quiet():
            live.request_refresh()


def drop_idle_engines(instance: Instance) -> None:
    for live in list(instance.engines.values()):
        live.drop_if_idle()


def finish_leftovers(instance: Instance) -> None:
    """Completes an erasure that a reader held up, and an import whose command was killed.

    Also makes the writes that a full disk refused, and lets go of the lists that no program went
    on reading.
    """
    instance.snapshots.drop_idle()
    postponed.catch_up(instance)
    if instance.db.log_to_empty:
        instance.db.empty_log()
    with suppress(Timeout), instance.import_lock().acquire(timeout=0):
        steps.carry_out_all(instance)
