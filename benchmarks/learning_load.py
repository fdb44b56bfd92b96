"""Memory, and an annotator's waits, while a large campaign learns from its text. Linux only.

python benchmarks/learning_load.py [TASKS]

It uses the sentence model where that is installed, which reads far more slowly than n-grams.
"""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from string import ascii_lowercase

import numpy as np
from load_bots import CHOICES, Annotator, Browser, guess
from load_server import Server, run, serving
from tables import print_header, print_row

TASKS, WORDS_A_TASK, VOCABULARY = 100_000, 25, 20_000
PHASE_SECONDS = 30


def make_campaign(folder: Path, tasks: int) -> str:
    """Every task has one answer, and a few words that lean toward its right choice."""
    random = Random(0)
    words = ["".join(random.choices(ascii_lowercase, k=3 + n % 7)) for n in range(VOCABULARY)]
    texts, answers = ["id,text"], ["task,worker,label"]
    for task in range(tasks):
        telling = words[guess(task, 0.8, random) : 300 : len(CHOICES)]
        text = " ".join(random.choices(words, k=WORDS_A_TASK) + random.choices(telling, k=3))
        texts.append(f"{task},Item {task:06d}: {text}")
        answers.append(f"{task},earlier {task % 200},{CHOICES[guess(task, 0.8, random)]}")
    (file := folder.with_suffix(".csv")).write_text("\n".join(texts))
    link = run(folder, "campaign", "create", "Load", file, "--choices", ",".join(CHOICES))
    file.write_text("\n".join(answers))
    run(folder, "campaign", "import", "Load", file)
    return link[link.index("/join/") :].strip()


def megabytes(server: Server) -> float:
    """What the server and its other processes hold now, counting shared pages once."""
    total = 0
    with suppress(OSError, IndexError):  # One of them has just ended.
        threads = Path(f"/proc/{server.pid}/task").iterdir()
        children = chain.from_iterable((one / "children").read_text().split() for one in threads)
        for pid in (server.pid, *children):
            memory = Path(f"/proc/{pid}/smaps_rollup").read_text()
            total += int(re.findall(r"\bPss:\s+(\d+)", memory)[0])
    return total / 1024


def measure(title: str, server: Server, annotator: Annotator, done: Callable[[], bool]) -> None:
    annotator.waits.clear()
    started, peak = time.perf_counter(), 0.0
    while not annotator.waits or not done():
        annotator.answer()
        peak = max(peak, megabytes(server))
        time.sleep(0.05)
    waits = (f"{1000 * wait:.0f} ms" for wait in np.percentile(annotator.waits, (50, 99, 100)))
    print_row(title, f"{time.perf_counter() - started:.0f} s", *waits, f"{peak:.0f} MB")


def after(seconds: float) -> Callable[[], bool]:
    until = time.perf_counter() + seconds
    return lambda: time.perf_counter() > until


def has_learned(owner: Browser, is_late: Callable[[], bool]) -> bool:
    if not is_late():
        return False
    owner.visit("/campaigns/1/models")
    return "a guess from the text" in owner.page


def main() -> None:
    tasks = int(sys.argv[1]) if sys.argv[1:] else TASKS
    seconds = max(PHASE_SECONDS * tasks / TASKS, 3)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "lab")
        join_path = make_campaign(folder, tasks)
        with serving(folder) as server:
            annotator, owner = Annotator(server.url + join_path, "steady"), server.owner()
            print_header(f"{tasks:,} tasks", "For", "Median wait", "99%", "Longest", "Peak memory")
            measure("Without learning", server, annotator, after(seconds))
            owner.visit("/campaigns/1/models/rule")
            owner.submit("/campaigns/1/models/text", learn="yes")
            measure("Reading the text", server, annotator, (folder / "vectors" / "1.npz").exists)
            measure("Learning", server, annotator, partial(has_learned, owner, after(3 * seconds)))
            print("\n" + " ".join(owner.find(r"(On [\d,]+ tasks[^<]*)").split()))


if __name__ == "__main__":
    main()
