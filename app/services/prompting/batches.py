"""Sends many requests, a few at a time, and stops without losing a reply that was paid for."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from filelock import FileLock, Timeout

from crowdsift.app.instance import Instance
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.prompting.chat import Result

MOST_FAILURES_IN_A_ROW = 25  # More than a trial has tasks, so that a trial shows them all.
LOOK_EVERY_SECONDS = 0.2
PARTING_SECONDS = 10  # For open requests, when the program is ending.

Item = TypeVar("Item")


def ask_each(
    items: Sequence[Item],
    ask: Callable[[Item], Result],
    concurrency: int,
    progress: Progress,
    closed: threading.Event | None = None,
) -> str:
    """Calls `ask`, which stores its reply, on each item. Returns why it stopped early, if it did.

    If `progress` raises, no more is sent, and the open requests are waited for.
    """
    waiting, guard, stop = iter(items), threading.Lock(), threading.Event()
    done = failures = 0
    why, errors = "", []

    def work() -> None:
        nonlocal done, failures, why
        try:
            while not stop.is_set():
                with guard:
                    item = next(waiting, None)
                if item is None:
                    return
                result = ask(item)
                with guard:
                    done, failures = done + 1, failures + 1 if result.problem else 0
                    if result.stops:
                        why = result.problem
                    elif failures == MOST_FAILURES_IN_A_ROW and done < len(items):
                        why = f"{failures} tasks failed in a row. The last: {result.problem}"
                    if why:
                        stop.set()
        except Exception as error:  # noqa: BLE001 - The caller's thread raises it again.
            errors.append(error)
            stop.set()

    def wait() -> None:
        if ended.acquire(timeout=LOOK_EVERY_SECONDS):
            running.pop()

    def run() -> None:
        work()
        ended.release()

    # Daemons, so that a service that hangs cannot keep the program from ending.
    running = [threading.Thread(target=run, daemon=True) for _ in range(concurrency)]
    ended, deadline = threading.Semaphore(0), math.inf
    progress(0.0)
    for thread in running:
        thread.start()
    try:
        while running:
            wait()
            progress(done / max(len(items), 1))
    finally:
        stop.set()
        while running and time.monotonic() < deadline:
            wait()
            if closed is None or closed.is_set():
                deadline = min(deadline, time.monotonic() + PARTING_SECONDS)
    if errors:
        raise errors[0]
    return why


@contextmanager
def turn(instance: Instance, name: str, waiting: Callable[[], None]) -> Iterator[None]:
    """Holds the block until no other job or command is asking about the same tasks."""
    lock = FileLock(instance.folder / f"{name}.lock")
    while True:
        try:
            held = lock.acquire(timeout=LOOK_EVERY_SECONDS)
            break
        except Timeout:
            waiting()
    with held:
        yield
