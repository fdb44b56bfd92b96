"""One campaign's engine, shared between requests and refreshed behind their backs.

Locks are always taken in this order: loading, fitting, the database's write lock, the engine.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any

from sqlmodel import Session

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import NO_SUCH_CAMPAIGN, NotFound, UserError
from crowdsift.app.live.building import build_state, catch_up, place_bookmark
from crowdsift.app.live.history import save_records
from crowdsift.app.live.priors import use_models
from crowdsift.app.live.state import EngineState
from crowdsift.app.live.text import CampaignText
from crowdsift.app.models import Campaign, CampaignState
from crowdsift.app.models.imports import import_under_way
from crowdsift.app.runtime.scheduler import Runner
from crowdsift.app.storage.db import Database
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_out_of_room

# After a change, requests wait this long for the new engine and then use the old one.
PATIENCE_SECONDS = 0.5
MOST_TASKS_WAITED_FOR = 20_000  # A larger campaign takes longer than that anyway.
LONGEST_WAIT_SECONDS = 120
OUT_OF_STEP = -1


class LiveCampaign:
    def __init__(self, campaign_id: int, db: Database, runner: Runner, text: CampaignText) -> None:
        self.text = text
        self._campaign_id = campaign_id
        self._db = db
        self._runner = runner
        self._state: EngineState | None = None
        self._engine_lock = threading.RLock()
        self._loading = threading.Lock()
        self._fitting = threading.Lock()
        self._requesting = threading.Lock()
        self._refresh: Future[None] | None = None
        self._stale_since: float | None = None
        self._postponed_until = 0.0
        self._unfitted_when_asked = 0
        self._used = True

    def is_ready(self, campaign: Campaign) -> bool:
        """Whether `use` may be called without `prepare`."""
        with self._engine_lock:
            self._used, state = True, self._state
        if state is None:
            return False
        if state.revision >= campaign.revision or time.monotonic() < self._postponed_until:
            return True
        refreshing = self._refresh is not None and not self._refresh.done()
        return refreshing and self._patience_left(state) <= 0

    def prepare(self, campaign: Campaign) -> None:
        """Load the engine, or wait briefly for a newer one. Call outside any write."""
        while not self.is_ready(campaign):
            if (state := self._state) is None:
                self._load()
                continue
            patience, refresh = max(self._patience_left(state), 0), self.request_refresh()
            if not wait([refresh], patience).done:
                return
            refresh.result()
            with self._db.read() as session:
                self._campaign(session)  # A deleted campaign gets no newer engine.

    @contextmanager
    def use(self, campaign: Campaign) -> Iterator[EngineState]:
        with self.if_loaded() as state:
            assert state is not None, "prepare comes first"
            state.follow(campaign.overlap)
            yield state

    @contextmanager
    def if_loaded(self) -> Iterator[EngineState | None]:
        """Lends out the engine. It is rebuilt if it takes in a write that is then rolled back."""
        with self._engine_lock:
            if (state := self._state) is not None:
                changes = state.changes

                def invalidate() -> None:
                    if state.changes != changes:
                        state.revision = OUT_OF_STEP

                self._db.on_rollback(invalidate)
            yield state

    def has_gone_quiet(self) -> bool:
        """Whether answers await a fit, and none has come since this was last asked."""
        before, state = self._unfitted_when_asked, self._state
        self._unfitted_when_asked = state.engine.unfitted if state else 0
        return 0 < before == self._unfitted_when_asked

    def drop_if_idle(self) -> None:
        """Frees the engine if nobody has asked for it since the last call."""
        with self._engine_lock:
            if not self._used:
                self._state = None
            self._used = False

    def request_refresh(self) -> Future[None]:
        """Refreshes in the background, unless that is under way."""

        def refresh() -> None:
            with suppress(NotFound):
                self.refresh()

        with self._requesting:
            if self._refresh is None or self._refresh.done():
                self._refresh = self._runner.submit(refresh)
            return self._refresh

    def refresh(self) -> None:
        """Rebuild the engine if the campaign changed, else refit it if answers came."""
        self._load()
        with self._turn_at(self._fitting):
            with self._db.read() as session:
                campaign = self._campaign(session)
                importing = import_under_way(session, campaign.id)
            state = self._state
            if state is not None and importing:
                # The labels move once, when the whole import is in.
                self._postponed_until = time.monotonic() + PATIENCE_SECONDS
            elif state is None or state.revision < campaign.revision:
                self._rebuild()
            elif state.engine.unfitted:
                self._refit(state)

    def _load(self) -> None:
        """Builds a first engine. Those who wait for it do not wait for the next fit too."""
        if self._state is None:
            with self._turn_at(self._loading):
                if self._state is None:
                    with self._turn_at(self._fitting):
                        self._rebuild(awaited=True)

    @contextmanager
    def _turn_at(self, lock: threading.Lock) -> Iterator[None]:
        if not lock.acquire(timeout=LONGEST_WAIT_SECONDS):
            raise UserError(phrase("The labels are still being worked out. Try again in a minute."))
        try:
            yield
        finally:
            lock.release()

    def _rebuild(self, *, awaited: bool = False) -> None:
        self.text.keep_current()
        with self._db.read() as session:
            bookmark, campaign = place_bookmark(session), self._campaign(session)
            state, learner = build_state(session, campaign), self.text.learner(campaign)
            # Annotators do not wait for a large campaign's models: the next engine brings them.
            put_off = awaited and campaign.weighs_models and campaign.size > MOST_TASKS_WAITED_FOR
            if not put_off:
                use_models(session, campaign, state.engine, learner)
            if put_off or import_under_way(session, self._campaign_id):
                state.revision = OUT_OF_STEP
        records = state.engine.track_records()
        with self._even_on_a_full_disk(state), self._db.write() as session, self._engine_lock:
            self._campaign(session)
            catch_up(session, self._campaign_id, state, bookmark)
            self._state, self._stale_since, self._postponed_until = state, None, 0.0
            save_records(session, self._campaign_id, records)

    def _refit(self, state: EngineState) -> None:
        engine: Any = state.engine  # Either kind takes the fit of its own snapshot.
        with self._engine_lock:
            snapshot = engine.snapshot()
        fitted = snapshot.fit()
        with self._engine_lock:
            engine.adopt(fitted)
        records = fitted.track_records()
        with self._even_on_a_full_disk(state), self._db.write() as session:
            self._campaign(session)
            save_records(session, self._campaign_id, records)

    @contextmanager
    def _even_on_a_full_disk(self, state: EngineState) -> Iterator[None]:
        """Lets a fit stand although there is no room for the workers' records.

        The next fit stores them, and meanwhile the labels can still be downloaded.
        """
        try:
            yield
        except STORAGE_FAILURES as error:
            if not is_out_of_room(error) or self._state is not state:
                raise

    def _campaign(self, session: Session) -> Campaign:
        campaign = session.get(Campaign, self._campaign_id)
        if campaign is None or campaign.state == CampaignState.HIDDEN:
            raise NotFound(NO_SUCH_CAMPAIGN)
        return campaign

    def _patience_left(self, state: EngineState) -> float:
        if len(state.choices) > MOST_TASKS_WAITED_FOR:
            return 0.0
        now = time.monotonic()
        self._stale_since = since = self._stale_since or now
        return since + PATIENCE_SECONDS - now
