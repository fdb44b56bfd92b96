"""A server in a process of its own, on loopback, and the files that fill it."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from load_bots import CHOICES, Browser, guess

COMMAND = [sys.executable, "-m", "crowdsift.app.cli"]


@dataclass(frozen=True)
class Server:
    pid: int
    url: str
    folder: Path
    started: float

    def owner(self) -> Browser:
        link = run(self.folder, "reset-password")
        browser = Browser(link.strip())
        browser.submit(password="only on loopback")
        return browser

    def megabytes(self, measure: str = "VmRSS") -> int:
        """A process's memory. Linux only. VmHWM is the peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"{measure}:\s+(\d+)", status)[0]) // 1024


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    log, started = folder.with_suffix(".log"), time.perf_counter()
    with log.open("w") as said:
        serve = ["serve", "--no-browser", "--port", "0", "--instance", str(folder)]
        process = subprocess.Popen([*COMMAND, *serve], stderr=said)
    try:
        while not (url := re.findall(r"is at (\S+) ", log.read_text())):
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.02)
        yield Server(process.pid, url[0], folder, started)
    finally:
        process.kill()
        process.wait()
    if "Traceback" in log.read_text():
        raise RuntimeError(log.read_text())


def run(folder: Path, *arguments: object) -> str:
    line = [*COMMAND, *map(str, arguments), "--instance", str(folder)]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout


def make_campaign(
    folder: Path, tasks: int, domains: int = 0, answers_each: int = 0, codebook: str = ""
) -> str:
    """Makes the campaign to load. Returns the path of its join link."""
    file = folder.with_suffix(".csv")
    file.write_text(task_table(range(tasks), domains))
    asked: tuple[object, ...] = ("--choices", ",".join(CHOICES))
    if codebook:
        (questions := folder.with_suffix(".codebook.csv")).write_text(codebook)
        asked = ("--codebook", questions)
    link = run(folder, "campaign", "create", "Load", file, *asked)
    if answers_each:
        random = Random(0)
        rows = (
            f"{task},earlier {worker},{CHOICES[guess(task, 0.5 + worker / 500, random)]}\n"
            for task in range(tasks)
            for worker in random.sample(range(200), answers_each)
        )
        file.write_text("task,worker,label\n" + "".join(rows))
        run(folder, "campaign", "import", "Load", file)
    return link[link.index("/join/") :].strip()


def task_table(numbers: range, domains: int = 0, sentences: int = 1) -> str:
    text = " ".join(["the room was clean"] * sentences)
    domain = ",subject {}" if domains else ""
    rows = (f"{n},Item {n:06d}: {text}{domain.format(n % (domains or 1))}\n" for n in numbers)
    return f"id,text{',domain' * bool(domains)}\n" + "".join(rows)
