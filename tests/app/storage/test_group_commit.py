import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event

from crowdsift.app.storage.db import Database
from crowdsift.app.storage.group_commit import GroupCommit
from crowdsift.app.storage.plain_sql import plain_sql


class Numbers:
    """A table of numbers, and writers who queue for it in a known order."""

    def __init__(self, db):
        self.db, self.writes = db, GroupCommit(db)
        self.commits, self.undone = [], []
        with db.write() as session:
            plain_sql(session, "CREATE TABLE number (value PRIMARY KEY)")
            plain_sql(
                session, "CREATE TABLE child (of REFERENCES number DEFERRABLE INITIALLY DEFERRED)"
            )
        event.listen(db._writer, "commit", self.commits.append)

    def stored(self):
        with closing(sqlite3.connect(self.db.path)) as another_process:
            return {value for (value,) in another_process.execute("SELECT * FROM number")}

    def in_a_row(self, *steps):
        """Writer n adds n and takes a step. Gives each one's error, or what they then saw."""
        futures = []

        def write(number):
            with self.writes.write() as session:
                plain_sql(session, "INSERT INTO number VALUES (?)", number)
                self.db.on_rollback(lambda: self.undone.append(number))
                if number + 1 < len(steps):
                    futures.append(threads.submit(write, number + 1))
                    while not self.writes._queued:
                        time.sleep(0.001)
                steps[number](session)
            return self.stored()

        with ThreadPoolExecutor(len(steps)) as threads:
            first = threads.submit(write, 0)
            outcomes = [first.exception() or first.result()]
            outcomes += [future.exception() or future.result() for future in futures]
        return outcomes


@pytest.fixture
def numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("crowdsift.app.storage.group_commit.PATIENCE_SECONDS", 60)
    with closing(Database(tmp_path / "numbers.db")) as db:
        yield Numbers(db)


def fine(session):
    pass


def refuse(session):
    raise ValueError("refused")


def fail_at_commit(session):
    plain_sql(session, "INSERT INTO child VALUES (99)")


def fill_the_disk(session):
    plain_sql(session, "PRAGMA max_page_count = 20")
    plain_sql(session, "INSERT INTO number VALUES (zeroblob(1000000))")


def test_queued_writes_share_a_commit_and_none_returns_before_it(numbers):
    assert numbers.in_a_row(fine, fine, fine) == [{0, 1, 2}] * 3
    assert len(numbers.commits) == 1


@pytest.mark.parametrize("refused", range(3))
def test_a_refused_write_is_undone_alone(numbers, refused):
    outcomes = numbers.in_a_row(*(refuse if at == refused else fine for at in range(3)))
    assert isinstance(outcomes.pop(refused), ValueError)
    assert outcomes == [{0, 1, 2} - {refused}] * 2
    assert numbers.undone == [refused]


@pytest.mark.parametrize("fault", [fail_at_commit, fill_the_disk])
def test_a_lost_transaction_fails_all_its_writes_and_no_later_one(numbers, fault):
    for outcome in numbers.in_a_row(fine, fine, fault):
        assert "FOREIGN KEY" in str(outcome) or "disk is full" in str(outcome)
    assert (numbers.stored(), sorted(numbers.undone)) == (set(), [0, 1, 2])
    assert numbers.in_a_row(fine) == [{0}]


def test_a_write_queued_behind_a_lost_transaction_begins_another(numbers):
    *lost, last = numbers.in_a_row(fine, fill_the_disk, fine)
    assert all("disk is full" in str(outcome) for outcome in lost)
    assert last == {2}


def test_a_commit_left_to_a_writer_who_gave_up_is_still_made(numbers, monkeypatch):
    monkeypatch.setattr("crowdsift.app.storage.group_commit.PATIENCE_SECONDS", 0.01)
    assert numbers.in_a_row(lambda _: numbers.writes._queued.add(0)) == [{0}]
