"""Writes that must not be lost to a full disk, such as the one that says how a job ended.

They wait in memory, in order, and the server's upkeep tries them again. After a restart,
`upkeep.before_start` settles what they would have.
"""

import logging
import threading
from collections.abc import Callable

from crowdsift.app.instance import Instance
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_bug, storage_trouble

_lock = threading.Lock()


def write(instance: Instance, writing: Callable[[], object]) -> None:
    """Calls `writing` now or, if storage fails, once it works again."""
    instance.postponed.append(writing)
    try:
        catch_up(instance)
    except STORAGE_FAILURES as error:
        if is_bug(error):
            raise
        logging.getLogger(__name__).error("A write has to wait. %s", storage_trouble(error))


def catch_up(instance: Instance) -> None:
    """Carries out the waiting writes, and raises if storage still fails."""
    with _lock:
        while instance.postponed:
            writing = instance.postponed.popleft()
            try:
                writing()
            except STORAGE_FAILURES as error:
                if not is_bug(error):
                    instance.postponed.appendleft(writing)
                raise
