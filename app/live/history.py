"""What workers showed in other campaigns, by domain."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from sqlalchemy import delete, func, insert, or_
from sqlmodel import Session, col, select

from crowdsift.app.models import Membership, Record

History = dict[int, dict[int, tuple[float, float]]]


def load_history(
    session: Session, campaign_id: int, worker_id: int | None = None, *, with_training: bool = True
) -> History:
    """{worker: {domain: (correct, total)}} for a campaign's members, or for one of them."""
    elsewhere = col(Record.campaign_id).is_distinct_from(campaign_id)
    query = (
        select(Record.worker_id, Record.domain_id, func.sum(Record.correct), func.sum(Record.total))
        .join(Membership, col(Membership.worker_id) == Record.worker_id)
        .where(Membership.campaign_id == campaign_id)
        .where(or_(elsewhere, col(Record.from_training)) if with_training else elsewhere)
        .group_by(col(Record.worker_id), col(Record.domain_id))
    )
    if worker_id is not None:
        query = query.where(Record.worker_id == worker_id)
    history: History = defaultdict(dict)
    for worker, domain, correct, total in session.exec(query):
        history[worker][domain] = (correct, total)
    return dict(history)


def save_records(
    session: Session, campaign_id: int, records: Mapping[Any, Mapping[Any, tuple[float, float]]]
) -> None:
    # Someone may have been deleted since the fit began.
    members = set(
        session.exec(select(Membership.worker_id).where(Membership.campaign_id == campaign_id))
    )
    session.exec(
        delete(Record).where(col(Record.campaign_id) == campaign_id, ~col(Record.from_training))
    )
    rows = [
        {"worker_id": worker, "domain_id": domain, "correct": correct, "total": total}
        for worker, by_domain in records.items()
        if worker in members
        for domain, (correct, total) in by_domain.items()
    ]
    if rows:
        session.connection().execute(insert(Record).values(campaign_id=campaign_id), rows)
