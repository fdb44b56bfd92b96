"""Lets writes, and so annotators, go before long loops that share the interpreter with them.

An answer gives up the interpreter at every call into SQLite, and beside a busy thread would wait
5 ms each time to get it back.
"""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

ITEMS_PER_LOOK = 50
WORK_SECONDS = 0.002
LONGEST_PAUSE_SECONDS = 0.01  # So a loop keeps a sixth of the time, however many people work.
USUAL_TURN_SECONDS, SHORT_TURN_SECONDS = sys.getswitchinterval(), 0.0001

Item = TypeVar("Item")

_changed = threading.Condition()
# These are global because the interpreter is.
_urgent: set[int] = set()
_long_jobs = 0


@contextmanager
def urgent() -> Iterator[None]:
    with _changed:
        _urgent.add(threading.get_ident())
    try:
        yield
    finally:
        with _changed:
            _urgent.discard(threading.get_ident())
            _changed.notify_all()


@contextmanager
def long_work() -> Iterator[None]:
    """Shortens every thread's turns, for loops that cannot give way. It slows all a little."""
    global _long_jobs
    with _changed:
        _long_jobs += 1
        sys.setswitchinterval(SHORT_TURN_SECONDS)
    try:
        yield
    finally:
        with _changed:
            _long_jobs -= 1
            sys.setswitchinterval(SHORT_TURN_SECONDS if _long_jobs else USUAL_TURN_SECONDS)


def giving_way(items: Iterable[Item]) -> Iterator[Item]:
    """Pauses now and then for urgent threads. Not for a loop that holds a lock they need."""
    rest, resumed = iter(items), time.monotonic()
    while batch := list(islice(rest, ITEMS_PER_LOOK)):
        yield from batch
        if time.monotonic() - resumed > WORK_SECONDS and threading.get_ident() not in _urgent:
            time.sleep(0)  # A request that has only just arrived is not yet marked urgent.
            with _changed:
                _changed.wait_for(lambda: not _urgent, LONGEST_PAUSE_SECONDS)
            resumed = time.monotonic()
