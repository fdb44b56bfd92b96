"""Decides which files are parsed in another process, where they cannot slow the annotators."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from crowdsift.app.advice import Place, advising_for, current_place
from crowdsift.app.files.media_types import suffix_of
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MEGABYTE
from crowdsift.app.runtime.processes import in_other_process
from crowdsift.app.runtime.scheduler import Scheduler
from crowdsift.app.services.common.jobs import Progress

BIG_BYTES = 3 * MEGABYTE  # Less than this is parsed in the time that a process takes to start.
PACKED_SUFFIXES, USUAL_PACKING = {".zip", ".xlsx", ".xlsm", ".xlsb", ".ods"}, 5

Parsed = TypeVar("Parsed")


def need_a_process(instance: Instance, tables: Iterable[tuple[str, int]]) -> bool:
    """Whether tables of these names and sizes do. A command is a process of its own already."""
    unpacked = sum(
        size * (USUAL_PACKING if suffix_of(name) in PACKED_SUFFIXES else 1) for name, size in tables
    )
    return unpacked > BIG_BYTES and isinstance(instance.runner, Scheduler)


def parse_apart(parse: Callable[[], Parsed], progress: Progress) -> Parsed:
    """Calls `parse` in another process. Parsing counts as no progress, but can be cancelled."""
    # The owner waits for a preview, which a busy machine would starve at low priority.
    return in_other_process(
        partial(_without_progress, parse, current_place()), progress, niceness=0
    )


def _without_progress(parse: Callable[[], Parsed], place: Place, _progress: Progress) -> Parsed:
    with advising_for(place):
        return parse()
