"""The web app under load, with adaptive overlap and every answer synced to disk.

python benchmarks/load.py [--peer COMMAND] [small] [questions] [large] [busy]

COMMAND measures another tool in the same run, and prints JSON with p95_ms and answers_per_s.
`questions` compares codebooks of one and of ten questions with a campaign that has none.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import numpy as np
from load_bots import Annotator, Browser, CodedAnnotator
from load_codebooks import ONE_QUESTION, TEN_QUESTIONS
from load_server import Server, make_campaign, run, serving, task_table
from tables import print_header, print_row
from werkzeug.datastructures import FileStorage

from crowdsift.app.views.planning.forms import USUAL

SMALL_TASKS, ANSWERS_ALONE, SECONDS_TOGETHER = 10_000, 500, 10
OWNER_PAGES = [
    "/",
    "/plans?campaign=1",
    *(
        f"/campaigns/1{page}"
        for page in (
            *("", "/tasks", "/tasks?q=99999", "/tasks?status=unsure", "/tasks/50000"),
            *("/annotators", "/annotators/7", "/training", "/review", "/settings"),
            *("/domains", "/gold", "/recruiting", "/pay", "/preview", "/annotators/links"),
            *("/annotators/warnings", "/review/queue", "/review/audit", "/review/agreement"),
        )
    ),
]


def p95_ms(waits: list[float]) -> float:
    return 1000 * float(np.quantile(waits, 0.95))


def one_annotator(join_url: str, kind: type[Annotator] = Annotator) -> float:
    annotator = kind(join_url, "alone")
    for _ in range(ANSWERS_ALONE):
        annotator.answer()
    return p95_ms(annotator.waits)


def sixteen_annotators(server: Server, join_url: str, kind: type[Annotator] = Annotator) -> float:
    crowd = [kind(join_url, f"one of sixteen {number}") for number in range(16)]
    before, started = stored_answers(server), time.perf_counter()

    def work(annotator: Annotator) -> int:
        while time.perf_counter() < started + SECONDS_TOGETHER:
            annotator.answer()
        return len(annotator.waits)

    with ThreadPoolExecutor(len(crowd)) as threads:
        given = sum(threads.map(work, crowd))
    rate = given / (time.perf_counter() - started)
    if stored_answers(server) - before != given:
        raise RuntimeError("The answers stored are not those acknowledged.")
    return rate


def stored_answers(server: Server) -> int:
    return int(json.loads(run(server.folder, "campaign", "list", "--json"))[0]["answers"])


def answering(folder: Path, codebook: str = "") -> tuple[float, float, int, int]:
    """One annotator's p95, the answers a second of sixteen, and megabytes before and after."""
    join_path = make_campaign(folder, SMALL_TASKS, codebook=codebook)
    kind = CodedAnnotator if codebook else Annotator
    with serving(folder) as server:
        time.sleep(3)
        idle = server.megabytes()
        p95 = one_annotator(server.url + join_path, kind)
        rate = sixteen_annotators(server, server.url + join_path, kind)
        return p95, rate, idle, server.megabytes()


def small(folder: Path, peer: str | None) -> float:
    p95, rate, idle, used = answering(folder)
    print_header("10,000 tasks", "One annotator, p95", "16 annotators", "Memory, idle and after")
    print_row("crowdsift", f"{p95:.1f} ms", f"{rate:.0f} answers/s", f"{idle} and {used} MB")
    if peer:
        other = json.loads(subprocess.check_output(shlex.split(peer)))
        print_row("peer", f"{other['p95_ms']} ms", f"{other['answers_per_s']} answers/s", "")
        print_row(
            "ratio", f"{p95 / other['p95_ms']:.2f}", f"{rate / other['answers_per_s']:.1f}", ""
        )
    return p95


def questions(scratch: Path) -> None:
    codebooks = {"No codebook": "", "One question": ONE_QUESTION, "Ten questions": TEN_QUESTIONS}
    runs = {name: answering(scratch / name, codebook) for name, codebook in codebooks.items()}
    plain_p95, plain_rate, *_ = runs["No codebook"]
    print_header(f"{SMALL_TASKS:,} tasks", "One annotator, p95", "Ratio", "16 annotators", "Ratio")
    for name, (p95, rate, *_) in runs.items():
        alone = (f"{p95:.1f} ms", f"{p95 / plain_p95:.2f}")
        print_row(name, *alone, f"{rate:.0f} answers/s", f"{rate / plain_rate:.2f}")


def large(server: Server, join_url: str, small_p95: float | None) -> None:
    Annotator(join_url, "first")
    start_up = time.perf_counter() - server.started
    p95 = one_annotator(join_url)
    owner = server.owner()
    print_header("100,000 tasks, 26 domains, 500,000 answers", "")
    print_row("From launch to the first task", f"{start_up:.1f} s")
    ratio = f", {p95 / small_p95:.1f} times that at 10,000 tasks" if small_p95 else ""
    print_row("One annotator, p95", f"{p95:.1f} ms{ratio}")
    for page in OWNER_PAGES:
        print_row(f"`{page}`", f"{owner.visit(page):.2f} s")
    owner.visit("/campaigns/1/tasks/1")
    owner.submit("/campaigns/1/tasks/1/retired", retired="yes")
    print_row("Rebuild and download the labels", f"{owner.visit('/campaigns/1/labels.csv'):.1f} s")
    print_row("Download the answers", f"{owner.visit('/campaigns/1/answers.csv'):.1f} s")
    print_row("Write the quality report", f"{owner.visit('/campaigns/1/report'):.1f} s")
    print_row("Peak memory", f"{server.megabytes('VmHWM')} MB")


def busy(server: Server, join_url: str) -> None:
    crowd = [Annotator(join_url, f"one of many {number}") for number in range(200)]
    owner, over = server.owner(), threading.Event()
    table = task_table(range(100_000, 160_000), 26, sentences=25).encode()

    def work(annotator: Annotator) -> None:
        while not over.wait(annotator.random.uniform(1, 5)):
            annotator.answer()

    with ThreadPoolExecutor(len(crowd)) as threads:
        working, started = threads.map(work, crowd), time.perf_counter()
        try:
            import_and_plan(owner, table)
        finally:
            over.set()
        list(working)
    waits = [wait for annotator in crowd for wait in annotator.waits]
    print_header(
        f"200 annotators, during a plan, a {len(table) / 1e6:.0f} MB import and refits", ""
    )
    print_row("Answers", f"{len(waits):,} in {time.perf_counter() - started:.0f} s")
    print_row("Wait, p95", f"{p95_ms(waits):.0f} ms")
    print_row("Longest wait", f"{max(waits):.2f} s")
    print_row("Peak memory", f"{server.megabytes('VmHWM')} MB")


def import_and_plan(owner: Browser, table: bytes) -> None:
    """Imports tasks and runs a plan. New tasks make the server fit the campaign afresh."""
    owner.visit("/plans")
    owner.submit("/plans", **USUAL)
    plan = owner.path
    owner.visit("/uploads?into=1")
    owner.submit(files=FileStorage(BytesIO(table), "more.csv"))
    owner.submit(do="import")
    for job in (owner.path, plan):
        owner.visit(job)
        while owner.path.startswith("/jobs/"):
            time.sleep(1)
            owner.visit(job)
    owner.visit("/campaigns/1/annotators.csv")  # It waits for the fit.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer")
    parser.add_argument("parts", nargs="*", default=["small", "questions", "large", "busy"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        p95 = small(Path(scratch, "small"), options.peer) if "small" in options.parts else None
        if "questions" in options.parts:
            questions(Path(scratch))
        if {"large", "busy"} & set(options.parts):
            folder = Path(scratch, "large")
            join_path = make_campaign(folder, 100_000, domains=26, answers_each=5)
            with serving(folder) as server:
                if "large" in options.parts:
                    large(server, server.url + join_path, p95)
                if "busy" in options.parts:
                    busy(server, server.url + join_path)


if __name__ == "__main__":
    main()
