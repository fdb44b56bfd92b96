"""How the codebook engine's time and memory grow with the responses, at ten questions a task."""

import argparse
import tracemalloc
from collections.abc import Callable
from itertools import pairwise
from statistics import median
from time import process_time
from typing import Any

from codebook_routing import made_codebook
from tables import print_header, print_row

from crowdsift import Labelling, Overlap
from crowdsift.algorithms.engine.codebook import CodebookLabelling, Submission
from crowdsift.simulator.crowds.coded import draw_coded
from crowdsift.simulator.crowds.crowd import Crowd

SINGLES = [("single", choices) for choices in (4, 2, 2, 3, 6)]
CODEBOOK = made_codebook(
    [*SINGLES, ("scale", 5), ("scale", 5), ("multi", 6), ("number", 0), ("text", 0)]
)
OVERLAP = Overlap(2, 9, 0.95)
WORKERS, ANSWERS_PER_TASK, REQUESTS = 100, 4, 500


def timed(call: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """A call's milliseconds on the processor, and its result."""
    start = process_time()
    result = call(*arguments)
    return 1000 * (process_time() - start), result


def measure(responses: int) -> list[float]:
    """Seconds to start, to refit and to read every label; MB at the peak; ms for one answer."""
    tasks = responses // len(CODEBOOK.questions) // ANSWERS_PER_TASK
    world = draw_coded(Crowd(), CODEBOOK, workers=WORKERS, tasks=tasks, seed=0)
    turns = [(t, (t + n * n) % WORKERS) for t in range(tasks) for n in range(ANSWERS_PER_TASK)]
    answers = [Submission(task, worker, world.answer(worker, task)) for task, worker in turns]

    def started() -> CodebookLabelling:
        return CodebookLabelling(CODEBOOK, range(tasks), overlap=OVERLAP, answers=answers)

    tracemalloc.start()  # It slows everything down, so this engine is not the one that is timed.
    started()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()

    times = [process_time()]
    engine = started()
    times.append(process_time())
    engine.refit()
    times.append(process_time())
    sheet = engine.sheet()
    for task in range(tasks):
        for question in CODEBOOK.questions:
            sheet.of(task, question)
    times.append(process_time())

    first = CODEBOOK.questions[0]
    rows = [(answer.task, answer.worker, answer.responses[first.id]) for answer in answers]
    choices = dict.fromkeys(range(tasks), tuple(first.choice))
    plain = Labelling(choices, overlap=OVERLAP, answers=rows)
    ten, one = [], []
    for request in range(REQUESTS):
        worker = request % WORKERS
        assigning, (task,) = timed(engine.assign, worker, 1)
        answer = Submission(task, worker, world.answer(worker, task))
        ten.append(assigning + timed(engine.record, answer)[0])
        assigning, (task,) = timed(plain.assign, worker, 1)
        choice = world.answer(worker, task)[first.id]
        one.append(assigning + timed(plain.record, worker, task, choice)[0])
    return [*(end - start for start, end in pairwise(times)), peak, median(ten), median(one)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--responses", type=int, default=1_000_000, help="in the largest run")
    largest = parser.parse_args().responses
    titles = "Start, s", "Refit, s", "All labels, s", "Peak, MB"
    print_header("Responses", *titles, "Assign and record, ms", "The same with no codebook")
    runs = {largest // part: measure(largest // part) for part in (10, 4, 1)}
    for responses, figures in runs.items():
        print_row(f"{responses:,}", *(f"{figure:.2f}" for figure in figures))
    ratios = (
        large / small for small, large in zip(runs[largest // 10], runs[largest], strict=True)
    )
    print_row("10 times as many", *(f"× {ratio:.1f}" for ratio in ratios))


if __name__ == "__main__":
    main()
