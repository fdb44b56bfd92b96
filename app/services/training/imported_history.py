"""Records that workers earned somewhere else."""

from typing import Any

from sqlalchemy import delete, update
from sqlmodel import col, select

from crowdsift.app.files.history import read_history
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Membership, Record
from crowdsift.app.services.domains import domain_named
from crowdsift.app.services.identities import worker_with_history


def import_history(instance: Instance, data: bytes, file_name: str) -> tuple[int, int]:
    """A row replaces the imported one for its worker and domain. Returns (rows, workers)."""
    rows = read_history(data, file_name)
    with instance.db.write() as session:
        names = dict.fromkeys(row.worker for row in rows)
        workers = {name: worker_with_history(session, name).id for name in names}
        domains = {name: domain_named(session, name).id for name in {row.domain for row in rows}}
        for row in rows:
            key: dict[str, Any] = {
                "worker_id": workers[row.worker],
                "domain_id": domains[row.domain],
            }
            session.exec(delete(Record).filter_by(campaign_id=None, **key))
            session.add(Record(**key, correct=row.correct, total=row.total))
        with_history = select(Record.worker_id).where(col(Record.campaign_id).is_(None))
        joined = select(Membership.campaign_id).where(col(Membership.worker_id).in_(with_history))
        affected = update(Campaign).where(col(Campaign.id).in_(joined))
        session.exec(affected.values(revision=Campaign.revision + 1))
    return len(rows), len(set(workers.values()))
