"""Settings of the server's own process, for speed and memory under load."""

import ctypes
import gc
import os
import platform
import sys

M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Otherwise each thread keeps the most memory that it ever used. Call before starting any."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def prepare_for_requests() -> None:
    gc.freeze()  # Full collections then pass over the libraries.
    gc.set_threshold(2000, 10, 100)  # Each one stops everyone, and an import would cause dozens.
    if sys.platform == "linux":
        # Threads take turns anyway, and handing over between cores can halve their speed. This
        # holds only for the threads started from here on, so the scheduler keeps every core.
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[os.getpid() % len(cores)]])


def allow_connections(wanted: int) -> int:
    """Raises the limit on open files, often 256 or 1,024, and returns the connections that fit."""
    if sys.platform == "win32":
        return 500  # Its select() takes 512 sockets.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = 2 * wanted if hard == resource.RLIM_INFINITY else min(2 * wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return files // 2
