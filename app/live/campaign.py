"""One campaign's engine, shared between requests and refreshed behind their backs.

Locks are always taken in this order: fitting, the database's write lock, the engine.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager

from crowdsift.app.db import Database
from crowdsift.app.jobs import Runner
from crowdsift.app.live.history import save_records
from crowdsift.app.live.model import Model, build_model, catch_up, place_bookmark
from crowdsift.app.models import Campaign

# After a change, requests wait this long for the new engine and then use the old one.
PATIENCE_SECONDS = 0.5
MOST_TASKS_WAITED_FOR = 20_000  # A larger campaign takes longer than that anyway.
OUT_OF_STEP = -1


class LiveCampaign:
    def __init__(self, campaign_id: int, db: Database, runner: Runner) -> None:
        self._campaign_id = campaign_id
        self._db = db
        self._runner = runner
        self._model: Model | None = None
        self._engine_lock = threading.RLock()
        self._fitting = threading.Lock()
        self._requesting = threading.Lock()
        self._refresh: Future[None] | None = None
        self._stale_since: float | None = None
        self._unfitted_when_asked = 0

    def is_ready(self, campaign: Campaign) -> bool:
        """Whether `use` may be called without `prepare`."""
        if self._model is None:
            return False
        if self._model.revision >= campaign.revision:
            return True
        refreshing = self._refresh is not None and not self._refresh.done()
        return refreshing and self._patience_left() <= 0

    def prepare(self, campaign: Campaign) -> None:
        """Load the engine, or wait briefly for a newer one. Call outside any write."""
        while not self.is_ready(campaign):
            patience = None if self._model is None else max(self._patience_left(), 0)
            refresh = self.request_refresh()
            if not wait([refresh], patience).done:
                return
            refresh.result()

    @contextmanager
    def use(self, campaign: Campaign) -> Iterator[Model]:
        with self._engine_lock:
            model = self._model
            assert model is not None, "prepare comes first"
            model.follow(campaign.overlap)
            yield model

    @contextmanager
    def if_loaded(self) -> Iterator[Model | None]:
        with self._engine_lock:
            yield self._model

    def distrust(self) -> None:
        """The engine took in something that was then not committed."""
        if self._model is not None:
            self._model.revision = OUT_OF_STEP

    def has_gone_quiet(self) -> bool:
        """Whether answers await a fit, and none has come since this was last asked."""
        before = self._unfitted_when_asked
        self._unfitted_when_asked = self._model.engine.unfitted if self._model else 0
        return 0 < before == self._unfitted_when_asked

    def request_refresh(self) -> Future[None]:
        with self._requesting:
            if self._refresh is None or self._refresh.done():
                self._refresh = self._runner.submit(self.refresh)
            return self._refresh

    def refresh(self) -> None:
        """Rebuild the engine if the campaign changed, else refit it if answers came."""
        with self._fitting:
            with self._db.read() as session:
                campaign = session.get_one(Campaign, self._campaign_id)
            if self._model is None or self._model.revision < campaign.revision:
                self._rebuild()
            elif self._model.engine.unfitted:
                self._refit(self._model)

    def _rebuild(self) -> None:
        with self._db.read() as session:
            bookmark = place_bookmark(session)
            model = build_model(session, session.get_one(Campaign, self._campaign_id))
        records = model.engine.track_records()
        with self._db.write() as session, self._engine_lock:
            catch_up(session, self._campaign_id, model, bookmark)
            save_records(session, self._campaign_id, records)
            self._model = model
            self._stale_since = None

    def _refit(self, model: Model) -> None:
        with self._engine_lock:
            snapshot = model.engine.snapshot()
        fitted = snapshot.fit()
        with self._engine_lock:
            model.engine.adopt(fitted)
        records = fitted.track_records()
        with self._db.write() as session:
            save_records(session, self._campaign_id, records)

    def _patience_left(self) -> float:
        if self._model is not None and len(self._model.choices) > MOST_TASKS_WAITED_FOR:
            return 0.0
        now = time.monotonic()
        self._stale_since = since = self._stale_since or now
        return since + PATIENCE_SECONDS - now
