"""Which of the tasks dealt to a team's coders are done. Every answer of theirs asks this."""

from typing import NamedTuple

from sqlmodel import Session

from crowdsift.app.storage.plain_sql import plain_sql

# Whether `answer` covers all that `task` of campaign ?1 is asked; see `Codebook.newest_asked`.
COMPLETE = (
    "version >= (SELECT coalesce(max(added_in), 0) FROM question"
    " WHERE campaign_id = ?1 AND NOT in_questionnaire AND NOT retired"
    " AND added_in <= coalesce(task.finished_in, added_in))"
)
_THEIR = "task_id = allocation.task_id AND worker_id = allocation.worker_id"
ANSWERED = f"EXISTS (SELECT 1 FROM answer WHERE {_THEIR})"
LEASED = f"EXISTS (SELECT 1 FROM lease WHERE {_THEIR})"
DONE = (
    f"EXISTS (SELECT 1 FROM answer WHERE {_THEIR} AND (phase = 'LEARNING'"
    f" OR version >= (SELECT codebook_version FROM campaign WHERE id = ?1) OR {COMPLETE}))"
)
ALLOCATIONS = "allocation JOIN task ON task.id = allocation.task_id"
_IN_USE = "allocation.campaign_id = ?1 AND NOT task.retired"
_SKIP = f"(SELECT id FROM skip WHERE {_THEIR})"


class Share(NamedTuple):
    """How many tasks one coder has been dealt, and has done."""

    done: int = 0
    tasks: int = 0

    @property
    def left(self) -> int:
        return self.tasks - self.done


def share_of(session: Session, campaign_id: int, worker_id: int) -> Share:
    query = (
        f"SELECT coalesce(sum({DONE}), 0), count(*) FROM {ALLOCATIONS}"
        f" WHERE {_IN_USE} AND worker_id = ?2"
    )
    return Share(*plain_sql(session, query, campaign_id, worker_id)[0])


def next_task(session: Session, campaign_id: int, worker_id: int) -> int | None:
    """The first task that a coder has yet to do. Those they skipped come last, oldest first."""
    to_do = f"SELECT task.id FROM {ALLOCATIONS} WHERE {_IN_USE} AND worker_id = ?2 AND NOT {DONE}"
    for which in (f"AND {_SKIP} IS NULL ORDER BY rank", f"ORDER BY {_SKIP}"):
        for (task_id,) in plain_sql(session, f"{to_do} {which} LIMIT 1", campaign_id, worker_id):
            return int(task_id)
    return None


def is_dealt(session: Session, task_id: int, worker_id: int) -> bool:
    query = "SELECT 1 FROM allocation WHERE task_id = ? AND worker_id = ?"
    return bool(plain_sql(session, query, task_id, worker_id))


def skipped_by(session: Session, campaign_id: int, worker_id: int) -> int:
    """How many of a coder's tasks they have skipped and not done since."""
    query = (
        "SELECT count(*) FROM skip WHERE campaign_id = ?1 AND worker_id = ?2 AND EXISTS"
        f" (SELECT 1 FROM {ALLOCATIONS} WHERE task.id = skip.task_id AND worker_id = ?2"
        f"  AND NOT task.retired AND NOT {DONE})"
    )
    return int(plain_sql(session, query, campaign_id, worker_id)[0][0])


def tasks_done(session: Session, campaign_id: int) -> Share:
    """How many tasks are dealt, and how many of them all their coders have done."""
    each = f"SELECT min({DONE}) AS done FROM {ALLOCATIONS} WHERE {_IN_USE} GROUP BY task.id"
    query = f"SELECT coalesce(sum(done), 0), count(*) FROM ({each})"
    return Share(*plain_sql(session, query, campaign_id)[0])
