"""Data in every format that there has been must open, whole."""

import csv
import json
import zipfile
from pathlib import Path

import pytest
from full_lab import get_pages, rows_of
from lab import PASSWORD, Annotator, Visitor

from crowdsift.app.instance import DATABASE_NAME, Instance
from crowdsift.app.services.admin.restoring import restore
from crowdsift.app.storage import schema
from crowdsift.app.web import create_app


@pytest.mark.parametrize("format", schema.known_formats())
def test_a_sample_keeps_every_row_and_work_goes_on(format, tmp_path):
    sample = Path(__file__).with_name(f"{format}.zip")
    expected = json.loads(sample.with_suffix(".json").read_text())
    with zipfile.ZipFile(sample) as archive:
        before = rows_of(archive.extract(DATABASE_NAME, tmp_path))
    del before["alembic_version"]

    restore(sample, tmp_path / "lab")
    instance = Instance(tmp_path / "lab")

    after = rows_of(instance.db.path)
    # A new table brings a counter of its own, and a rebuilt one moves its counter to the end.
    counters = {row["name"]: row for row in after["sqlite_sequence"]}
    after["sqlite_sequence"] = [counters[row["name"]] for row in before["sqlite_sequence"]]
    for name, rows in before.items():
        assert rows or name == "setting", f"The sample has no {name}."
        assert all(old.items() <= new.items() for old, new in zip(rows, after[name], strict=True))
    app = create_app(instance)
    owner = Visitor(app).open("/login").press("Log in", password=PASSWORD)
    for address in [*get_pages(app, campaign_id=1, task_id=1, worker_id=1), *expected["pages"]]:
        assert owner.client.get(address).status_code < 400 or address == "/plans/compare", address
    exports = {"/campaigns/1/answers.csv": expected["answers"], **expected.get("exports", {})}
    for address, rows in exports.items():
        exported = csv.DictReader(owner.client.get(address).data.decode("utf-8-sig").splitlines())
        assert all(old.items() <= new.items() for old, new in zip(rows, exported, strict=True))
    annotator = Annotator(app).open(f"/work/{before['membership'][0]['token']}")
    assert "13 answered" in annotator.answer().text
    instance.close()
