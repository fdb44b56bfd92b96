"""Other processes, for simulations that would otherwise hold up the annotators."""

import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process

NICENESS = 15


@contextmanager
def process_pool() -> Iterator[Executor]:
    """Leaving the block drops whatever has not started."""
    # Read by the new processes only. Each has a core, so more threads would just compete.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    pool = ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_stay_out_of_the_way)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _stay_out_of_the_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
