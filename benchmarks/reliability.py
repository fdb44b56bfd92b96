"""Alpha's interval against the truth, and the time that 500,000 responses take.

python benchmarks/reliability.py [coverage] [speed] [waits]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from import_waits import measure
from load_bots import Annotator
from load_server import COMMAND, make_campaign, run, serving
from tables import print_header, print_row

from crowdsift.algorithms.core.arrays import Floats, Ints
from crowdsift.algorithms.quality.coefficients import CodeCounts, mid_ranks
from crowdsift.algorithms.questions.base import CodedChoice
from crowdsift.algorithms.questions.codebook import TYPES
from crowdsift.algorithms.results.agreement import reliability
from crowdsift.algorithms.results.alpha_interval import alpha_interval
from crowdsift.algorithms.results.responses import ResponseTable

TRIALS, RESPONSES = 200, 500_000
STRENGTHS = 0.3, 0.6, 0.85
DESIGNS = (20, 2), (50, 2), (45, 6), (300, 2)  # Tasks, and coders of each.
RANDOM = np.random.default_rng(2)

# By (task, coder). The strength is the true alpha, except once a number is cut into steps.
Draw = Callable[[int, int, float], Floats | Ints]


def choices(shares: list[float], tasks: int, coders: int, strength: float) -> Ints:
    """A coder gives the task's true choice, or else one at random."""
    true, guess = (RANDOM.choice(len(shares), (tasks, n), p=shares) for n in (1, coders))
    return np.where(RANDOM.random((tasks, coders)) < strength**0.5, true, guess)


def numbers(draw: Callable[..., Floats], tasks: int, coders: int, strength: float) -> Floats:
    true, noise = draw(size=(tasks, 1)), draw(size=(tasks, coders))
    mixed: Floats = strength**0.5 * true + (1 - strength) ** 0.5 * noise
    return mixed


def steps(cuts: list[float], tasks: int, coders: int, strength: float) -> Ints:
    return np.digitize(numbers(RANDOM.normal, tasks, coders, strength), cuts)


KINDS: list[tuple[str, str, Draw]] = [
    ("nominal", "two even choices", partial(choices, [0.5, 0.5])),
    ("nominal", "a choice of 5%", partial(choices, [0.95, 0.05])),
    ("nominal", "six uneven choices", partial(choices, [0.45, 0.2, 0.15, 0.1, 0.07, 0.03])),
    ("ordinal", "five steps", partial(steps, [-1.3, -0.5, 0.5, 1.3])),
    ("ordinal", "75% on the lowest step", partial(steps, [0.675, 1.3, 1.9])),
    ("interval", "normal", partial(numbers, RANDOM.normal)),
    ("interval", "exponential", partial(numbers, RANDOM.exponential)),
]


def counted(cells: Floats | Ints) -> tuple[CodeCounts, Floats]:
    values, code = np.unique(cells.ravel(), return_inverse=True)
    task = np.repeat(np.arange(len(cells)), cells.shape[1])
    return CodeCounts.of(task, code, len(values)), values.astype(float)


def coverage() -> None:
    """A sample in which every response is the same has no alpha, and is left out."""
    print_header("Level", "Responses", *(f"{tasks} tasks, {n} coders" for tasks, n in DESIGNS))
    every = []
    for level, words, draw in KINDS:
        held: dict[tuple[int, int], list[float]] = {design: [] for design in DESIGNS}
        for strength in STRENGTHS:
            true: float | None = strength
            if level == "ordinal":
                counts, _ = counted(draw(1_000_000, 2, strength))
                true = counts.alpha(mid_ranks(counts.totals))
            assert true is not None
            for design in DESIGNS:
                for _ in range(TRIALS):
                    counts, values = counted(draw(*design, strength))
                    points = values if level == "interval" else None
                    if ends := alpha_interval(counts, points, ordinal=level == "ordinal"):
                        held[design].append(ends[0] <= true <= ends[1])
        print_row(level, words, *(f"{np.mean(one):.1%}" for one in held.values()))
        every += [one for own in held.values() for one in own]
    print(f"\nIn all, {np.mean(every):.1%} of {len(every):,} intervals.")


def speed() -> None:
    print_header(f"{RESPONSES:,} responses, 5 a task", "Rows", "CPU seconds")
    for kind, offered in (
        ("single", 5),
        ("single", 50),
        ("multi", 14),
        ("scale", 7),
        ("number", 0),
    ):
        listed = tuple(CodedChoice(at, str(at)) for at in range(offered))
        question = TYPES[kind](1, kind, choices=listed)
        draw = partial(choices, [1 / offered] * offered) if offered else KINDS[5][2]
        first, second = (draw(RESPONSES // 5, 5, 0.6).ravel().tolist() for _ in range(2))
        ticks = [tuple(sorted(set(both))) for both in zip(first, second, strict=True)]
        values = ticks if kind == "multi" else first
        start = time.process_time()
        table = ResponseTable((at // 5, at % 200, {1: v}, None) for at, v in enumerate(values))
        rows = reliability(question, table)
        words = f"`{kind}`" + f" of {offered}" * bool(offered)
        print_row(words, len(rows), f"{time.process_time() - start:.1f}")


def waits() -> None:
    """An annotator works in another campaign, and the owner opens the large one's figures."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "lab")
        make_campaign(folder, RESPONSES // 5, answers_each=5)
        small = folder.with_suffix(".small.csv")
        small.write_text("id,text\n" + "".join(f"{n},Item {n}: a room\n" for n in range(5000)))
        link = run(folder, "campaign", "create", "Small", small, "--choices", "a,b,c")
        start = time.perf_counter()
        subprocess.run(
            [*COMMAND, "agreement", folder.with_suffix(".csv")], check=True, capture_output=True
        )
        print(f"\n`crowdsift agreement` takes {time.perf_counter() - start:.1f} s.")
        with serving(folder) as server:
            owner = server.owner()
            annotator = Annotator(server.url + link[link.index("/join/") :].strip(), "steady")
            print_header("The owner", "Takes", "An annotator's longest wait")
            measure("does nothing", annotator, partial(time.sleep, 8))
            for words, path in (("opens the page", ""), ("downloads the table", "/table.csv")):
                measure(words, annotator, partial(owner.visit, f"/campaigns/1/reliability{path}"))


if __name__ == "__main__":
    for part in (coverage, speed, waits):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
