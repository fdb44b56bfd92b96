"""Other processes, for heavy work that would otherwise hold up the annotators."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from crowdsift.app.errors import UserError
from crowdsift.simulator.trials import Progress

NICENESS = 15
POLL_SECONDS = 0.5

Result = TypeVar("Result")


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


def in_other_process(work: Callable[[Progress], Result], progress: Progress) -> Result:
    """For one long call. The process is ended at once if `progress` raises."""
    context = get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_work_and_report, args=(work, theirs))
    process.start()
    theirs.close()
    try:
        share = 0.0
        while True:
            if ours.poll(POLL_SECONDS):
                kind, value = ours.recv()
                if kind == "result":
                    return cast(Result, value)
                if kind == "mistake":
                    raise UserError(value)
                share = value
            progress(share)
    finally:
        process.kill()
        process.join()
        ours.close()


def _work_and_report(work: Callable[[Progress], object], pipe: Connection) -> None:
    _stay_out_of_the_way()
    try:
        pipe.send(("result", work(lambda share: pipe.send(("progress", share)))))
    except UserError as error:
        pipe.send(("mistake", str(error)))


def _stay_out_of_the_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
