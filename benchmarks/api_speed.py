"""Tasks going in and their labels coming out, through the API and by the commands.

python benchmarks/api_speed.py [TASKS]

Meanwhile an annotator answers in another campaign. The commands' time includes their start, and
the API's includes the client's work and the server's first request to it.
"""

import csv
import io
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from load_bots import CHOICES, Annotator
from load_server import make_campaign, run, serving, task_table
from tables import print_header, print_row

import crowdsift
from crowdsift.client.campaign import Campaign

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def by_commands(folder: Path, file: Path) -> tuple[float, float, list[str]]:
    create = ("campaign", "create", "Big", file, "--choices", ",".join(CHOICES))
    _, going_in = timed(lambda: run(folder, *create))
    labels, coming_out = timed(lambda: run(folder, "export", "Big"))
    return going_in, coming_out, [row["task"] for row in csv.DictReader(io.StringIO(labels))]


def by_api(url: str, token: str, rows: list[dict[str, str]]) -> tuple[float, float, list[str]]:
    def create() -> Campaign:
        lab = crowdsift.connect(url, token, progress=False)
        return lab.create_campaign("Big", tasks=rows, choices=CHOICES)

    campaign, going_in = timed(create)
    labels, coming_out = timed(campaign.labels)
    return going_in, coming_out, [row["task"] for row in labels]


def measure(way: str, tasks: int) -> float:
    """Prints one way's row, from a new lab and server. Returns its time in all."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, file = Path(scratch, "lab"), Path(scratch, "big.csv")
        join_path = make_campaign(folder, 5_000)
        token = run(folder, "token", "create", "benchmark").strip()
        file.write_text(table := task_table(range(tasks)))
        rows = list(csv.DictReader(io.StringIO(table)))
        with serving(folder) as server, ThreadPoolExecutor(1) as thread:
            annotator, over = Annotator(server.url + join_path, "steady"), threading.Event()

            def answer() -> None:
                while not over.wait(0.05):
                    annotator.answer()

            answering = thread.submit(answer)
            try:
                going_in, coming_out, labelled = (
                    by_api(server.url, token, rows) if way == "API" else by_commands(folder, file)
                )
            finally:
                over.set()
            answering.result()
            peak = server.megabytes("VmHWM")
    if labelled != [row["id"] for row in rows]:
        raise RuntimeError(f"{way}: the labels are not those of the tasks sent.")
    times = (f"{seconds:.1f} s" for seconds in (going_in, coming_out, going_in + coming_out))
    print_row(way, *times, f"{max(annotator.waits):.2f} s", f"{peak} MB")
    return going_in + coming_out


def main(tasks: int = 100_000) -> None:
    columns = ("Tasks in", "Labels out", "Both", "Annotator's longest wait", "Server's peak")
    print_header(f"{tasks:,} tasks", *columns)
    commands, api = measure("Commands", tasks), measure("API", tasks)
    print(f"\nThe API takes {api / commands:.2f} times as long as the commands.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
