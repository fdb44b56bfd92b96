"""Each ready design's made-up tasks, as files that an owner could have uploaded."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from random import Random

from crowdsift.app.files.tables.writers import write_table

FOLDER = Path(__file__).parent
_TRUE = "true_"  # Starts the columns that only the simulated annotators know.
_BEST_TO_WORST = ("best", "second", "third", "worst")
_MOTHS, _GOLD_MOTHS = 54, 24

Cells = Mapping[str, str]


@dataclass(frozen=True)
class Example:
    files: dict[str, bytes]  # By name.
    truths: Sequence[Cells] = field(repr=False)  # For each task in order, by question.


def texts(folder: str) -> Example:
    rows = _read(folder, "tasks.csv")
    shown = ({c: cell for c, cell in row.items() if not c.startswith(_TRUE)} for row in rows)
    return Example({"tasks.csv": _numbered(shown)}, _truths(rows))


def references() -> Example:
    rows = _read("screening", "tasks.csv")
    ris = (f"TY  - JOUR\nTI  - {row['title']}\nAB  - {row['abstract']}\nER  - \n" for row in rows)
    return Example({"references.ris": "\n".join(ris).encode()}, _truths(rows))


def pairs_of_replies() -> Example:
    """Every two of the four replies to each prompt, with the better one on either side."""
    random, rows, truths = Random(0), [], []
    for row in _read("replies", "replies.csv"):
        system = dict(zip(_BEST_TO_WORST, row["systems"], strict=True))
        for better, worse in combinations(_BEST_TO_WORST, 2):
            a, b = random.sample((better, worse), 2)
            names = {"a_name": f"system {system[a]}", "b_name": f"system {system[b]}"}
            rows.append({"prompt": row["prompt"], "a": row[a], "b": row[b], **names})
            truths.append({"better": "a" if a == better else "b"})
    return Example({"tasks.csv": _numbered(rows)}, truths)


def moths() -> Example:
    """Pictures and a table that names them. Some have gold, to train with."""
    from crowdsift.app.demo import species  # It loads Pillow.

    tasks = species.task_rows(tasks=_MOTHS, gold_tasks=_GOLD_MOTHS)
    pictures, rows, truths = {}, [], []
    for task in tasks:
        assert task.media is not None
        pictures[task.media.name] = task.media.read()
        kind = task.extra["reference"]
        has = zip(("eyespots", "tails"), species.HAS_EYESPOTS_AND_TAILS[kind], strict=True)
        truth = {"species": kind, "features": "|".join(name for name, there in has if there)}
        gold = {f"gold_{name}": cell if task.gold else "" for name, cell in truth.items()}
        rows.append({"image": task.media.name, **gold, "explanation": task.explanation})
        truths.append(truth)
    return Example({"tasks.csv": _numbered(rows), **pictures}, truths)


def _read(folder: str, name: str) -> list[dict[str, str]]:
    with (FOLDER / folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _truths(rows: Iterable[Cells]) -> list[Cells]:
    return [
        {c.removeprefix(_TRUE): cell for c, cell in row.items() if c.startswith(_TRUE) and cell}
        for row in rows
    ]


def _numbered(rows: Iterable[Cells]) -> bytes:
    tasks = [{"id": str(number), **row} for number, row in enumerate(rows, start=1)]
    return write_table(list(tasks[0]), [list(task.values()) for task in tasks], "csv")
