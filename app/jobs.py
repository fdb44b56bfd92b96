"""Where slow work runs: under APScheduler in the server, at once in a command or a test."""

from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC
from typing import Protocol

from apscheduler.schedulers.background import BackgroundScheduler

from crowdsift.app.priority import long_work


class Runner(Protocol):
    def submit(self, work: Callable[[], None]) -> Future[None]: ...


class InlineRunner:
    def submit(self, work: Callable[[], None]) -> Future[None]:
        work()
        future: Future[None] = Future()
        future.set_result(None)
        return future


class Scheduler:
    def __init__(self) -> None:
        # Without a grace time of None, APScheduler drops work that starts over a second late.
        defaults = {"misfire_grace_time": None, "coalesce": True}
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
        self._scheduler.start()

    def submit(self, work: Callable[[], None]) -> Future[None]:
        future: Future[None] = Future()

        def run() -> None:
            try:
                with long_work():
                    work()
            except BaseException as error:
                future.set_exception(error)
                raise
            future.set_result(None)

        self._scheduler.add_job(run)
        return future

    def every(self, seconds: float, work: Callable[[], None]) -> None:
        self._scheduler.add_job(work, "interval", seconds=seconds)

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)
