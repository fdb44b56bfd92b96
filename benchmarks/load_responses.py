"""Time and memory of the whole app as a campaign of ten questions grows to a million responses.

python benchmarks/load_responses.py [RESPONSES ...]

Each size gets a new instance. Work that grows linearly has ratios no larger than the sizes' own.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from load_codebooks import TEN_QUESTIONS, respond
from load_server import COMMAND, serving, task_table
from tables import print_header, print_row

from crowdsift.app.files.codebooks.reader import read_codebook
from crowdsift.app.files.tables.table import read_table_file

SIZES = (125_000, 250_000, 500_000, 1_000_000)
ANSWERS_EACH, WORKERS = 5, 200

Cost = tuple[float, int]  # Seconds, and peak megabytes.


def write_files(folder: Path, responses: int) -> None:
    """Writes a codebook, tasks, and answers that hold about so many responses."""
    (folder / "codebook.csv").write_text(TEN_QUESTIONS)
    codebook, random = read_codebook(read_table_file(folder / "codebook.csv")), Random(0)
    names = {q.id: [choice.name for choice in q.choices] for q in codebook.questions}
    tasks = 0
    with (folder / "answers.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["task", "worker", *(question.name for question in codebook.questions)])
        while responses > 0:
            for worker in random.sample(range(WORKERS), ANSWERS_EACH):
                accuracy = 0.5 + worker / 500
                cells = {
                    q.id: "|".join(respond(tasks, q.type, names[q.id], accuracy, random))
                    for q in codebook.questions
                }
                values = {q.id: q.from_cell(cells[q.id]) for q in codebook.questions}
                shown = codebook.without_hidden(values)
                row = (cell if id in shown else "" for id, cell in cells.items())
                writer.writerow([tasks, f"earlier {worker}", *row])
                responses -= len(shown)
            tasks += 1
    (folder / "tasks.csv").write_text(task_table(range(tasks)))


def command(folder: Path, *arguments: str) -> Cost:
    started = time.perf_counter()
    with (log := folder / "command.log").open("w") as said:
        line = [*COMMAND, *arguments, "--instance", str(folder / "lab")]
        process = subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(log.read_text())
    return time.perf_counter() - started, usage.ru_maxrss // 1024


def measure(folder: Path, responses: int) -> dict[str, Cost]:
    write_files(folder, responses)
    command(folder, "campaign", "create", "Load", "tasks.csv", "--codebook", "codebook.csv")
    costs = {
        "Import the answers": command(folder, "campaign", "import", "Load", "answers.csv"),
        "Build the engine and export the labels": command(folder, "export", "Load"),
        "Export the answers": command(folder, "export", "Load", "--answers"),
    }
    with serving(folder / "lab") as server:
        owner = server.owner()
        pages = {
            "Server: the first Overview, which builds the engine": "",
            "Server: download the labels": "/labels.csv",
            "Server: the Results page": "/results",
        }
        for name, page in pages.items():
            costs[name] = owner.visit(f"/campaigns/1{page}"), server.megabytes("VmHWM")
    return costs


def main() -> None:
    sizes, measured = [int(size) for size in sys.argv[1:]] or SIZES, []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            measured.append(measure(Path(folder), size))
    headers = [f"{size:,} responses (× {size / sizes[0]:.3g})" for size in sizes]
    for at, (title, unit) in enumerate((("Time", "{:.2f} s"), ("Peak memory", "{} MB"))):
        print_header(title, *headers)
        for step in measured[0]:
            figures = [costs[step][at] for costs in measured]
            print_row(step, *(f"{unit.format(n)} (× {n / figures[0]:.1f})" for n in figures))


if __name__ == "__main__":
    main()
