"""Keeps the vectors of a campaign's texts current, for an engine that learns from them.

They are a cache beside the database: no backup holds them, and a lost file is made again.
"""

import hashlib
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from sqlalchemy import update
from sqlmodel import Session, col, select

from crowdsift.algorithms.engine.guidance import Guidance, Learner, Lesson, learn_here
from crowdsift.algorithms.inference.methods import Method
from crowdsift.app.errors import UserError
from crowdsift.app.models import Campaign, CampaignState, Task
from crowdsift.app.runtime.processes import in_other_process
from crowdsift.app.runtime.scheduler import Runner
from crowdsift.app.runtime.text_learning import learn_with_vectors, write_vectors
from crowdsift.app.storage.db import Database

LONGEST_WAIT_SECONDS = 60
STILL_READING = "The tasks’ text is still being read, so the labels may change. Try again later."


class _Stored(NamedTuple):
    digest: str = ""  # Of the texts that the vectors were made from.
    kind: str = ""


class _NotWanted(Exception):
    """Ends the other process: the server is stopping, or the campaign no longer learns."""


class CampaignText:
    def __init__(
        self, campaign_id: int, db: Database, runner: Runner, folder: Path, closed: threading.Event
    ) -> None:
        self._campaign_id, self._db, self._runner, self._closed = campaign_id, db, runner, closed
        self._path = folder / f"{campaign_id}.npz"
        self._requesting = threading.Lock()
        self._reading: Future[None] | None = None
        self._failed_on = ""
        self.problem = ""  # Why the text was last left out of the labels.

    @property
    def kind(self) -> str:
        """What made the vectors, or nothing while there are none."""
        return self._stored().kind

    @property
    def is_reading(self) -> bool:
        return self._reading is not None and not self._reading.done()

    def keep_current(self) -> None:
        """Reads the texts in the background if they have changed, and then raises the revision."""
        with self._requesting:
            if not self.is_reading and self._unread():
                self._reading = self._runner.submit(self._read)

    def wait(self) -> None:
        """Waits until the vectors are those of the present texts."""
        self.keep_current()
        if self._reading and not wait([self._reading], LONGEST_WAIT_SECONDS).done:
            raise UserError(STILL_READING)

    def learner(self, campaign: Campaign) -> Learner | None:
        """What learns the campaign's priors in another process, once there are vectors."""
        ready = campaign.weighs_text and self._stored().digest
        return partial(self._learn, campaign.method) if ready else None

    def discard(self) -> None:
        self.problem = self._failed_on = ""
        for path in self._path.parent.glob(f"{self._campaign_id}.*"):
            path.unlink(missing_ok=True)

    def _read(self) -> None:
        with suppress(_NotWanted):
            while unread := self._unread():
                texts, digest = unread
                try:
                    work = partial(write_vectors, self._path, texts, digest)
                    in_other_process(work, self._stop_unless_wanted)
                except (UserError, OSError) as error:
                    self.problem, self._failed_on = str(error), digest
                    return
                self.problem = self._failed_on = ""
                ours = update(Campaign).where(col(Campaign.id) == self._campaign_id)
                with self._db.write() as session:
                    session.exec(ours.values(revision=Campaign.revision + 1))
        if not self._closed.is_set() and not self._is_wanted():
            self.discard()

    def _learn(self, name: str, lessons: Sequence[Lesson], method: Method) -> list[Guidance]:
        try:
            work = partial(learn_with_vectors, self._path, lessons, name)
            learned = in_other_process(work, lambda _: None)
        except (UserError, OSError) as error:
            # People must be able to go on, under whatever the predictions alone give.
            self.problem = str(error)
            self.keep_current()
            return learn_here(lessons, method)
        if not self._failed_on:
            self.problem = ""
        return learned

    def _unread(self) -> tuple[dict[int, str], str] | None:
        """The texts and their digest, if they are wanted and have no vectors yet."""
        with self._db.read() as session:
            if (campaign := self._learning_campaign(session)) is None:
                return None
            query = select(Task.id, Task.text).where(Task.within(campaign), Task.text != "")
            texts = dict(session.exec(query.order_by(col(Task.position))).all())
        hashed = hashlib.sha256()
        for task, text in texts.items():
            hashed.update(f"{task} {len(text)} {text}".encode())
        digest = hashed.hexdigest()
        is_done = digest in (self._stored().digest, self._failed_on)
        return None if is_done or not texts else (texts, digest)

    def _stored(self) -> _Stored:
        try:
            with self._path.open("rb") as file, np.load(file) as stored:
                return _Stored(str(stored["digest"]), str(stored["kind"]))
        except (OSError, ValueError, EOFError, BadZipFile):  # None yet, or cut short by a crash.
            return _Stored()

    def _stop_unless_wanted(self, _share: float) -> None:
        if self._closed.is_set() or not self._is_wanted():
            raise _NotWanted

    def _is_wanted(self) -> bool:
        with self._db.read() as session:
            return self._learning_campaign(session) is not None

    def _learning_campaign(self, session: Session) -> Campaign | None:
        campaign = session.get(Campaign, self._campaign_id)
        learns = campaign and campaign.weighs_text and campaign.state != CampaignState.HIDDEN
        return campaign if learns else None
