"""One lab's folder: its database, media and keys, and the engines running on them."""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from crowdsift.app.errors import UserError
from crowdsift.app.live.campaign import LiveCampaign
from crowdsift.app.live.text import CampaignText
from crowdsift.app.models.base import new_token
from crowdsift.app.runtime.scheduler import InlineRunner, Runner
from crowdsift.app.storage import schema
from crowdsift.app.storage.db import Database
from crowdsift.app.storage.group_commit import GroupCommit
from crowdsift.app.storage.media import MediaStore, write_whole
from crowdsift.app.storage.snapshots import Snapshots

DATABASE_NAME = "crowdsift.sqlite3"
KEY_NAME, MEDIA_NAME, BACKUPS_NAME = "secret-key", "media", "backups"
SERVER_LOCK = schema.SERVER_LOCK


class Instance:
    def __init__(
        self, folder: Path, runner: Runner | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self.folder = folder.resolve()
        self.runner = runner or InlineRunner()
        self.clock = clock
        self.closed = threading.Event()
        self.uploads = self.folder / "uploads"
        self.backups = self.folder / BACKUPS_NAME
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.media = MediaStore(self.folder / MEDIA_NAME)
        except OSError as error:
            raise UserError(f"{folder} cannot hold the data: {error.strerror}.") from error
        schema.upgrade(self.folder / DATABASE_NAME, self.backups)
        self.db = Database(self.folder / DATABASE_NAME)
        self.group_commit = GroupCommit(self.db)
        self.engines: dict[int, LiveCampaign] = {}
        self.postponed: deque[Callable[[], object]] = deque()
        self.snapshots = Snapshots(self.folder, clock)

    def live(self, campaign_id: int) -> LiveCampaign:
        if live := self.engines.get(campaign_id):
            return live
        text = CampaignText(campaign_id, self.db, self.runner, self.folder / "vectors", self.closed)
        live = LiveCampaign(campaign_id, self.db, self.runner, text)
        return self.engines.setdefault(campaign_id, live)

    def import_lock(self) -> FileLock:
        """The lock that lets one import run at a time.

        Held, across processes, by whoever writes or clears away rows that are not shown.
        """
        return FileLock(self.folder / "import.lock")

    def secret_key(self) -> str:
        path = self.folder / KEY_NAME
        if not path.exists():
            write_whole(path, (new_token() + new_token()).encode())
            path.chmod(0o600)
        return path.read_text()

    def close(self) -> None:
        self.closed.set()
        self.snapshots.clear()
        self.db.close()
