"""Writes a backup in the newest format. Run it once for each format, and never replace one.

PYTHONPATH=tests/support python tests/formats/make_sample.py
"""

import json
import tempfile
from pathlib import Path

from full_lab import FullLab

from crowdsift.app.models.imports import StepKind
from crowdsift.app.services.admin import backups
from crowdsift.app.services.importing import steps
from crowdsift.app.storage import schema

sample = Path(__file__).with_name(f"{schema.known_formats()[0]}.zip")
assert not sample.exists(), "This format has its sample."
with tempfile.TemporaryDirectory() as folder:
    lab = FullLab(Path(folder))
    expected = {"answers": lab.pictures.export("answers"), "pages": [lab.plan, lab.experiment]}
    expected["exports"] = {
        f"{made.url}/{kind}.csv": made.export(kind)
        for made, kind in ((lab.coded, "answers"), (lab.team, "answers"), (lab.team, "rounds"))
    }
    guesses = "models/predictions"
    expected["exports"][f"{lab.pictures.url}/{guesses}.csv"] = lab.pictures.export(guesses)
    sample.with_suffix(".json").write_text(json.dumps(expected))
    # As a crash leaves it, before its import commits.
    steps.store(lab.instance, 1, [(StepKind.GOLD, [(9, 0, True)])], lambda share: None)
    backups.back_up(lab.instance, sample)
