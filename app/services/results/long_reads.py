"""Works figures out from one view of a campaign; in another process, if that takes long."""

import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from time import monotonic
from typing import TypeVar

from sqlmodel import Session

from crowdsift.app.errors import Busy, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.models.imports import import_under_way
from crowdsift.app.runtime.processes import in_other_process
from crowdsift.app.runtime.scheduler import Scheduler
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import steps
from crowdsift.app.storage.db import Database

MOST_SECONDS = 300
BUSY = "Large figures are being worked out for other pages. Try again in a moment."
IMPORTING = "An import is being stored. Try again in a moment."
TOO_SLOW = "That took too long. Download the answers, and run “crowdsift agreement” on them."

Found = TypeVar("Found")

# Each holds one of the server's few threads while it waits, so more are refused and not queued.
_places = threading.BoundedSemaphore(2)


def work_out(
    instance: Instance,
    campaign_id: int,
    work: Callable[[Session, Campaign], Found],
    is_long: Callable[[Session, Campaign], bool],
) -> Found:
    """Takes neither the write lock nor the engine. `work` and its result must pickle."""
    with steps.whole_view(instance, campaign_id) as (session, campaign):
        if not isinstance(instance.runner, Scheduler) or not is_long(session, campaign):
            return work(session, campaign)
    if not _places.acquire(blocking=False):
        raise Busy(BUSY)
    try:
        apart = partial(_from_file, instance.db.path, campaign_id, work)
        # The owner waits for a page, which a busy machine would starve at low priority.
        return in_other_process(apart, partial(_stop_at, monotonic() + MOST_SECONDS), niceness=0)
    finally:
        _places.release()


def _from_file(
    path: Path, campaign_id: int, work: Callable[[Session, Campaign], Found], _progress: Progress
) -> Found:
    with closing(Database(path)) as db, db.read() as session:
        if import_under_way(session, campaign_id):
            raise Busy(IMPORTING)
        return work(session, campaigns.load(session, campaign_id))


def _stop_at(deadline: float, _share: float) -> None:
    if monotonic() > deadline:
        raise UserError(TOO_SLOW)
