"""How long an annotator of one campaign waits while a large file goes into another.

python benchmarks/import_waits.py
"""

import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path

from load_bots import CHOICES, Annotator, Browser
from load_server import make_campaign, run, serving, task_table
from tables import print_header, print_row
from werkzeug.datastructures import FileStorage

TASKS = 20_000


def with_column(name: str, cell: Callable[[int], str]) -> str:
    header, *rows = task_table(range(TASKS)).splitlines()
    return "\n".join([f"{header},{name}", *(f"{row},{cell(n)}" for n, row in enumerate(rows))])


def answers(workers: range) -> str:
    rows = (f"{n},w{w},{CHOICES[n % 3]}\n" for n in range(TASKS) for w in workers)
    return "task,worker,label\n" + "".join(rows)


def by_page(owner: Browser, table: str) -> None:
    owner.visit("/uploads?into=2")
    owner.submit(files=FileStorage(BytesIO(table.encode()), "more.csv"))
    owner.submit(do="import")
    while owner.path.startswith("/jobs/"):
        owner.find("(<progress)")
        time.sleep(0.5)
        owner.visit(owner.path)


def by_command(folder: Path, table: str) -> None:
    folder.with_suffix(".csv").write_text(table)
    run(folder, "campaign", "import", "Other", folder.with_suffix(".csv"))


def measure(title: str, annotator: Annotator, work: Callable[[], object]) -> None:
    over, started = threading.Event(), time.perf_counter()
    annotator.waits.clear()

    def answer() -> None:
        while not over.wait(0.05):
            annotator.answer()

    with ThreadPoolExecutor(1) as thread:
        answering = thread.submit(answer)
        try:
            work()
        finally:
            over.set()
        answering.result()
    print_row(title, f"{time.perf_counter() - started:.1f} s", f"{max(annotator.waits):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "lab")
        join_path, tasks = make_campaign(folder, TASKS), folder.with_suffix(".csv")
        run(folder, "campaign", "create", "Other", tasks, "--choices", ",".join(CHOICES))
        with serving(folder) as server:
            annotator = Annotator(server.url + join_path, "steady")
            page, command = partial(by_page, server.owner()), partial(by_command, folder)
            print_header(f"Into {TASKS:,} tasks", "The import takes", "Longest wait")
            for title, send, table in (
                ("200,000 answers, by page", page, answers(range(10))),
                ("200,000 more, by command", command, answers(range(10, 20))),
                ("A domain for each task, by page", page, with_column("domain", "d{:.1g}".format)),
                (
                    "Gold for each task, by command",
                    command,
                    with_column("gold", lambda _: "neutral"),
                ),
            ):
                measure(title, annotator, partial(send, table))


if __name__ == "__main__":
    main()
