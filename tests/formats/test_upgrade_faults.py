"""An upgrade that is killed, runs out of room, or meets the server of the older version."""

import sys

import pytest
from filelock import FileLock
from first_release import unpack
from forked import run_forked
from full_lab import rows_of

from crowdsift.app.errors import UserError
from crowdsift.app.instance import DATABASE_NAME, SERVER_LOCK, Instance

OPENS = """
import sys
from pathlib import Path
from crowdsift.app.instance import Instance
{fault}
Instance(Path(sys.argv[1]))
"""
# With so small a cache, the half-done upgrade has reached the disk when the process dies.
DIES = """
import os
from sqlalchemy import Engine, event

@event.listens_for(Engine, "connect")
def watch(connection, _):
    connection.execute("PRAGMA cache_size=1")
    connection.set_trace_callback(lambda sql: {words!r} in sql and os._exit(9))
"""
RUNS_OUT_OF_ROOM = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))
"""


@pytest.fixture
def folder(tmp_path):
    unpack(tmp_path)
    return tmp_path / "lab"


def open_with(fault, folder):
    return run_forked([sys.executable, "-c", OPENS.format(fault=fault), folder])


def assert_next_start_upgrades_it(folder, before, copies=1):
    assert rows_of(folder / DATABASE_NAME) == before
    Instance(folder).close()
    kept = list((folder / "backups").iterdir())
    assert len(kept) == copies
    assert all(copy.name.startswith("format-0001-") and rows_of(copy) == before for copy in kept)
    assert len(rows_of(folder / DATABASE_NAME)["answer"]) == len(before["answer"]) > 50


def test_an_upgrade_that_is_killed_at_any_stage_changes_nothing(folder):
    before = rows_of(folder / DATABASE_NAME)
    # Amid a table's rebuilding, between revisions, and with all done but the commit.
    stages = ["RENAME TO", "version_num='0003'", "version_num='0005'", "COMMIT"]
    for words in stages:
        ended = open_with(DIES.format(words=words), folder)
        assert ended.returncode == 9, (words, ended.stderr)
        assert rows_of(folder / DATABASE_NAME) == before, words
    assert_next_start_upgrades_it(folder, before, copies=2)  # One is from just before the commit.


@pytest.mark.skipif(sys.platform == "win32", reason="It limits the size of files.")
def test_an_upgrade_without_room_says_so_and_leaves_no_broken_copy(folder):
    before = rows_of(folder / DATABASE_NAME)
    assert "disk may be full" in open_with(RUNS_OUT_OF_ROOM.format(size=100_000), folder).stderr
    assert list((folder / "backups").iterdir()) == []
    assert_next_start_upgrades_it(folder, before)


def test_nothing_is_upgraded_under_a_running_server(folder):
    before = rows_of(folder / DATABASE_NAME)
    with FileLock(folder / SERVER_LOCK), pytest.raises(UserError, match="Stop it first"):
        Instance(folder)
    assert_next_start_upgrades_it(folder, before)
