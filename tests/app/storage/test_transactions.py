import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import text

from crowdsift.app.storage.db import Database


@pytest.mark.parametrize("kind", ["read", "write"])
def test_a_query_left_half_read_hides_no_later_write(tmp_path, kind):
    with closing(Database(tmp_path / "numbers.db")) as db:
        with db.write() as session:
            session.exec(text("CREATE TABLE number AS VALUES (1), (2), (3)"))
        with getattr(db, kind)() as session:
            half_read = session.exec(text("SELECT * FROM number"))
            next(half_read)
        with closing(sqlite3.connect(db.path, isolation_level=None)) as command:
            command.execute("INSERT INTO number VALUES (4)")
        with getattr(db, kind)() as session:
            assert session.exec(text("SELECT count(*) FROM number")).scalar() == 4
