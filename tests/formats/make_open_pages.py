"""Writes a lab as the first release left it: its folder, a backup, and pages open in browsers.

It runs on that release's own code, commit 1357c83, and what it wrote is never replaced:

    mkdir first && git archive 1357c83 | tar x -C first
    PYTHONPATH=first/src:first/tests/support python tests/formats/make_open_pages.py
"""

import json
import tempfile
from copy import copy
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from full_lab import FullLab, get_pages
from lab import Annotator, Visitor, table

from crowdsift.app.services import backups

SOUND = (b"\xff\xfb\x90\x00" + bytes(413)) * 40  # A second of silence, as MP3.


def people_in(lab):
    """{what their page shows: a visitor}"""
    sounds = lab.campaign({"a.mp3": SOUND, "b.mp3": SOUND + SOUND}, "Sounds")
    practice = lab.campaign(table(16, gold=12), "Practice", starters=0)
    practice.train("rolling", batch_size=4, target=80)
    reviser = lab.pictures.join("Rae").answer()
    return {
        "task": lab.annotator.reload(),
        "skip": lab.pictures.join("Sam"),
        "flag": lab.pictures.join("Flo"),
        "earlier": reviser.follow("Back"),
        "sound": sounds.join("Sol"),
        "practice": practice.join("Pat"),
        "feedback": lab.trainee,
        "instructions": lab.rounds.join("Late"),
        "between rounds": lab.candidates[2].reload(),
        "join": Annotator(lab.app).open(lab.pictures.join_url),
        "consent": lab.study.arrive(2),
        "study task": lab.study.consent(3),
        "completion": lab.participant,
        "login": Visitor(lab.app).open("/login"),
    }


def owners_pages(lab):
    addresses = [*get_pages(lab.app, campaign_id=1, task_id=1, worker_id=1), lab.plan]
    addresses += [f"{lab.rounds.url}/training", f"{lab.rounds.url}/domains"]
    addresses += [lab.study.campaign.url + tab for tab in ("/recruiting", "/pay")]
    opened = {a: copy(lab.owner).open(a) for a in addresses if not a.endswith("/media")}
    opened["upload"] = copy(lab.upload("id,text\nnew,Is 8 even?"))
    return {name: page for name, page in opened.items() if page.page.select("form")}


def as_stored(visitor):
    cookies = {cookie.key: cookie.value for cookie in visitor.client._cookies.values()}
    return {"url": visitor.url, "html": visitor.html, "cookies": cookies}


sample = Path(__file__).with_name("open-pages.zip")
with tempfile.TemporaryDirectory() as scratch, ZipFile(sample, "x", ZIP_DEFLATED) as archive:
    lab = FullLab(Path(scratch, "lab"))
    visitors = people_in(lab) | owners_pages(lab)
    downloads = [f"/campaigns/{n}/{kind}.csv" for n in (1, 2, 3) for kind in ("answers", "labels")]
    left = {
        "pages": {name: as_stored(visitor) for name, visitor in visitors.items()},
        "downloads": {address: lab.owner.client.get(address).text for address in downloads},
        "clock": lab.clock(),
        "static": {file.name: file.read_text() for file in Path(lab.app.static_folder).glob("*.*")},
    }
    archive.writestr("browsers.json", json.dumps(left))
    backups.back_up(lab.instance, Path(scratch, "backup.zip"))
    # The lab is not closed, so its last writes are still in the write-ahead log.
    for file in sorted(Path(scratch).rglob("*")):
        if file.is_file() and not file.name.endswith("-shm"):
            archive.write(file, file.relative_to(scratch))
