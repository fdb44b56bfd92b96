"""The rows that every answer reads and writes: leases, answers and unseen gold."""

from typing import Any, NamedTuple

from sqlmodel import Session

from crowdsift.app.models import AnswerPhase, GoldRole, Membership
from crowdsift.app.plain_sql import plain_sql

MOST_GOLD_LISTED = 1000

_LEASE = "id, task_id, phase, issued_at, expired"
_THEIRS = "campaign_id = ? AND worker_id = ?"


class OwnLease(NamedTuple):
    id: int
    task_id: int
    phase: AnswerPhase
    issued_at: float
    expired: bool


def lease_by_id(session: Session, member: Membership, lease_id: int) -> OwnLease | None:
    query = f"SELECT {_LEASE} FROM lease WHERE {_THEIRS} AND id = ?"
    return _first_lease(plain_sql(session, query, *_keys(member), lease_id))


def held_lease(session: Session, member: Membership) -> OwnLease | None:
    query = f"SELECT {_LEASE} FROM lease WHERE {_THEIRS} AND NOT expired"
    return _first_lease(plain_sql(session, query, *_keys(member)))


def put_lease(
    session: Session, member: Membership, task_id: int, phase: AnswerPhase, now: float, until: float
) -> OwnLease:
    """An expired lease on the task is renewed, as a page left open may still name it."""
    plain_sql(
        session,
        "INSERT INTO lease (campaign_id, worker_id, task_id, phase, issued_at, expires_at, expired)"
        " VALUES (?, ?, ?, ?, ?, ?, 0) ON CONFLICT (task_id, worker_id) DO UPDATE SET expired = 0,"
        " phase = excluded.phase, issued_at = excluded.issued_at, expires_at = excluded.expires_at",
        *(*_keys(member), task_id, phase.name, now, until),
    )
    # RETURNING would need a newer SQLite than some servers have.
    query = "SELECT id FROM lease WHERE task_id = ? AND worker_id = ?"
    [(lease_id,)] = plain_sql(session, query, task_id, member.worker_id)
    return OwnLease(lease_id, task_id, phase, now, False)


def delete_lease(session: Session, lease: OwnLease) -> None:
    plain_sql(session, "DELETE FROM lease WHERE id = ?", lease.id)


def add_answer(
    session: Session, member: Membership, lease: OwnLease, choice_id: int, now: float, took: float
) -> None:
    plain_sql(
        session,
        "INSERT INTO answer (campaign_id, worker_id, task_id, choice_id, phase, given_at, seconds)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(*_keys(member), lease.task_id, choice_id, lease.phase.name, now, took),
    )


def count_and_latest_answer(session: Session, member: Membership) -> tuple[int, int]:
    query = f"SELECT count(*), coalesce(max(id), 0) FROM answer WHERE {_THEIRS}"
    [(count, latest_id)] = plain_sql(session, query, *_keys(member))
    return count, latest_id


def unseen_gold(session: Session, member: Membership, role: GoldRole) -> list[int]:
    rows = plain_sql(
        session,
        "SELECT task.id FROM gold JOIN task ON task.id = gold.task_id"
        " WHERE gold.campaign_id = ?1 AND role = ?3 AND NOT retired"
        " AND NOT EXISTS (SELECT 1 FROM answer WHERE task_id = task.id AND worker_id = ?2)"
        " AND NOT EXISTS (SELECT 1 FROM skip WHERE task_id = task.id AND worker_id = ?2)"
        " ORDER BY rank LIMIT ?4",
        *(*_keys(member), role.name, MOST_GOLD_LISTED),
    )
    return [task_id for (task_id,) in rows]


def _keys(member: Membership) -> tuple[int, int]:
    return member.campaign_id, member.worker_id


def _first_lease(rows: list[Any]) -> OwnLease | None:
    for lease_id, task_id, phase, issued_at, expired in rows:
        return OwnLease(lease_id, task_id, AnswerPhase[phase], issued_at, bool(expired))
    return None
