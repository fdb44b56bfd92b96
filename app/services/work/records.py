"""The rows that every answer reads and writes: leases, answers and unseen gold."""

from typing import Any, NamedTuple

from sqlmodel import Session

from crowdsift.app.live.state import Coded, Said
from crowdsift.app.models import AnswerPhase, GoldRole, Membership
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.services.tasks.dealt import COMPLETE
from crowdsift.app.storage.plain_sql import plain_sql
from crowdsift.app.storage.responses import write_responses

MOST_GOLD_LISTED = 1000

_LEASE = "id, task_id, phase, issued_at, expired, fingerprint"
_THEIRS = "campaign_id = ? AND worker_id = ?"
_LOAD = (
    "SELECT retired, EXISTS (SELECT 1 FROM gold WHERE task_id = ?3),"
    " EXISTS (SELECT 1 FROM answer WHERE task_id = ?3 AND worker_id = ?2 AND {done}),"
    " (SELECT count(*) FROM answer WHERE answer.task_id = ?3 AND phase != 'LEARNING' AND {counts}"
    "  AND NOT EXISTS (SELECT 1 FROM membership"
    "   WHERE campaign_id = ?1 AND worker_id = answer.worker_id AND excluded)),"
    " (SELECT count(*) FROM lease"
    "  WHERE task_id = ?3 AND worker_id != ?2 AND phase = 'WORK' AND NOT expired)"
    " FROM task WHERE id = ?3"
)
_PLAIN_LOAD = _LOAD.format(
    done="1",
    counts="(SELECT task_id FROM choice WHERE id = choice_id)"
    " IS (SELECT task_id FROM choice WHERE task_id = ?3)",
)
_CODED_LOAD = _LOAD.format(done=f"(phase = 'LEARNING' OR {COMPLETE})", counts=COMPLETE)


class OwnLease(NamedTuple):
    id: int
    task_id: int
    phase: AnswerPhase
    issued_at: float
    expired: bool
    fingerprint: str | None


class Load(NamedTuple):
    """What is stored about a task that decides whether one worker may answer it."""

    retired: bool
    is_gold: bool  # With a codebook, for some question at least.
    answered_by_them: bool  # With a codebook, to all the questions that the task is asked.
    # Those that count: not learning, not by an excluded worker, and among the present choices or
    # to all those questions.
    answers: int
    held_by_others: int


def lease_by_id(session: Session, member: Membership, lease_id: int) -> OwnLease | None:
    query = f"SELECT {_LEASE} FROM lease WHERE {_THEIRS} AND id = ?"
    return _first_lease(plain_sql(session, query, *_keys(member), lease_id))


def held_lease(session: Session, member: Membership) -> OwnLease | None:
    query = f"SELECT {_LEASE} FROM lease WHERE {_THEIRS} AND NOT expired"
    return _first_lease(plain_sql(session, query, *_keys(member)))


def put_lease(
    session: Session, member: Membership, card: Card, phase: AnswerPhase, now: float, until: float
) -> OwnLease:
    """Leases the card's task.

    An earlier lease on the same card is renewed, as a page left open may still name it. One on
    a card that has since changed is replaced, so that such a page can answer nothing.
    """
    task_id, fingerprint = card.task_id, card.fingerprint
    theirs = "FROM lease WHERE task_id = ? AND worker_id = ?"
    plain_sql(
        session, f"DELETE {theirs} AND fingerprint != ?", task_id, member.worker_id, fingerprint
    )
    plain_sql(
        session,
        "INSERT INTO lease"
        " (campaign_id, worker_id, task_id, phase, issued_at, expires_at, fingerprint, expired)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT (task_id, worker_id) DO UPDATE SET"
        " expired = 0, phase = excluded.phase, issued_at = excluded.issued_at,"
        " expires_at = excluded.expires_at, fingerprint = excluded.fingerprint",
        *(*_keys(member), task_id, phase.name, now, until, fingerprint),
    )
    # RETURNING would need a newer SQLite than some servers have.
    [(lease_id,)] = plain_sql(session, f"SELECT id {theirs}", task_id, member.worker_id)
    return OwnLease(lease_id, task_id, phase, now, False, fingerprint)


def delete_lease(session: Session, lease: OwnLease) -> None:
    plain_sql(session, "DELETE FROM lease WHERE id = ?", lease.id)


def expire_lease(session: Session, lease: OwnLease) -> None:
    plain_sql(session, "UPDATE lease SET expired = 1 WHERE id = ?", lease.id)


def load_of(session: Session, member: Membership, task_id: int, *, coded: bool) -> Load:
    """What is stored about a task. `coded` says whether its campaign has a codebook."""
    [row] = plain_sql(session, _CODED_LOAD if coded else _PLAIN_LOAD, *_keys(member), task_id)
    return Load(*row)


def has_answered(session: Session, task_id: int, worker_id: int) -> bool:
    query = "SELECT 1 FROM answer WHERE task_id = ? AND worker_id = ?"
    return bool(plain_sql(session, query, task_id, worker_id))


def budget_taken(session: Session, member: Membership) -> int:
    """The campaign's paid answers, and the tasks that other workers hold."""
    [(taken,)] = plain_sql(
        session,
        "SELECT (SELECT count(*) FROM answer WHERE campaign_id = ?1 AND phase = 'WORK')"
        " + (SELECT count(*) FROM lease"
        "    WHERE campaign_id = ?1 AND worker_id != ?2 AND phase = 'WORK' AND NOT expired)",
        *_keys(member),
    )
    return int(taken)


def add_answer(
    session: Session,
    member: Membership,
    task_id: int,
    phase: AnswerPhase,
    said: Said,
    now: float,
    took: float | None,
) -> int:
    """Inserts an answer, and returns its id."""
    content = (None, said.version, said.swapped) if isinstance(said, Coded) else (said, 0, None)
    plain_sql(
        session,
        "INSERT INTO answer"
        " (campaign_id, worker_id, task_id, phase, given_at, seconds, choice_id, version, swapped)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(*_keys(member), task_id, phase.name, now, took, *content),
    )
    [(answer_id,)] = plain_sql(session, "SELECT last_insert_rowid()")
    if isinstance(said, Coded):
        write_responses(session, {answer_id: said.responses})
    return int(answer_id)


def count_and_latest_answer(session: Session, member: Membership) -> tuple[int, int]:
    query = f"SELECT count(*), coalesce(max(id), 0) FROM answer WHERE {_THEIRS}"
    [(count, latest_id)] = plain_sql(session, query, *_keys(member))
    return count, latest_id


def count_and_latest_skip(session: Session, member: Membership) -> tuple[int, int]:
    """How many tasks a worker has skipped, and their latest skip.

    The latest is given by the answer that it followed, and is -1 if there is none.
    """
    query = f"SELECT count(*), coalesce(max(after_answer_id), -1) FROM skip WHERE {_THEIRS}"
    [(count, after_answer_id)] = plain_sql(session, query, *_keys(member))
    return count, after_answer_id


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
    for lease_id, task_id, phase, issued_at, expired, fingerprint in rows:
        return OwnLease(
            lease_id, task_id, AnswerPhase[phase], issued_at, bool(expired), fingerprint
        )
    return None
