"""How long inference, assignment and recording take."""

from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter

from campaigns import VECTORS, WORKERS, large_campaign
from tables import print_header, print_row

from crowdsift import Labelling, aggregate

REQUESTS = 500


def seconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


def time_inference() -> None:
    print_header("Domain vectors", "`aggregate`, 10,000 tasks x 10 answers")
    for name, dense in VECTORS.items():
        crowd = large_campaign(10_000, 10, dense=dense)
        infer = partial(aggregate, crowd.answers, "docs", domains=crowd.domains)
        print_row(name, f"{median(seconds(infer) for _ in range(3)):.2f} s")


def time_engine(tasks: int, name: str, dense: bool) -> None:
    crowd = large_campaign(tasks, 5, dense=dense)
    choices = crowd.tasks()
    start = perf_counter()
    engine = Labelling(choices, crowd.domains, answers=crowd.answers)
    start_up = perf_counter() - start

    assigning, recording = [], []
    for request in range(REQUESTS):
        worker = request % WORKERS
        start = perf_counter()
        (task,) = engine.assign(worker, 1)
        assigning.append(perf_counter() - start)
        recording.append(seconds(partial(engine.record, worker, task, crowd.truth[task])))
    batches = [seconds(partial(engine.assign, worker, 20)) for worker in range(WORKERS)]
    medians = (f"{1000 * median(times):.2f} ms" for times in (assigning, batches, recording))
    print_row(f"{tasks:,}", name, *medians, f"{seconds(engine.refit):.2f} s", f"{start_up:.2f} s")


def main() -> None:
    time_inference()
    print_header("Tasks", "Domain vectors", "Assign 1", "Assign 20", "Record", "Refit", "Start")
    for tasks in (10_000, 100_000):
        for name, dense in VECTORS.items():
            time_engine(tasks, name, dense)


if __name__ == "__main__":
    main()
