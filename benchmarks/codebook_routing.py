"""Routing against a fixed overlap at equal cost, for simulated tasks of three questions."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean, stdev

import numpy as np
from tables import print_header, print_row

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.engine.codebook import CodebookLabelling, Submission
from crowdsift.algorithms.questions.base import CodedChoice
from crowdsift.algorithms.questions.codebook import TYPES, Codebook
from crowdsift.simulator.crowds.coded import CodedWorld, draw_coded
from crowdsift.simulator.crowds.crowd import PRESETS

WORKERS = 20
MOST_ANSWERS = 12
BUDGETS = (2, 2.5, 3, 3.5, 4, 4.5, 5)


def made_codebook(kinds: Sequence[tuple[str, int]]) -> Codebook:
    """A question of each (type, number of choices)."""
    return Codebook(
        tuple(
            TYPES[kind](
                at, f"q{at}", choices=tuple(CodedChoice(1000 * at + c, str(c)) for c in range(size))
            )
            for at, (kind, size) in enumerate(kinds)
        )
    )


CODEBOOKS = {
    "three single choices": made_codebook([("single", 2), ("single", 3), ("single", 4)]),
    "single, scale, multi": made_codebook([("single", 3), ("scale", 5), ("multi", 6)]),
}
CROWDS = {name: PRESETS[name] for name in ("colleagues", "paid", "open", "specialists")}


def turns(world: CodedWorld, seed: int) -> Iterator[int]:
    """Who comes next; some come far more often than others."""
    random, weights = Random(seed), [person.workload for person in world.people]
    while True:
        yield from random.choices(range(len(weights)), weights, k=1000)


def started(world: CodedWorld, policy: str, method: str, seed: int) -> CodebookLabelling:
    domains = {task: {domain: 1.0} for task, domain in enumerate(world.domain)}
    return CodebookLabelling(world.codebook, domains, domains, policy, seed, method=method)


def work(engine: CodebookLabelling, world: CodedWorld, overlap: Overlap, seed: int) -> None:
    """Has the crowd answer until the engine, freshly fitted, wants no more from any of them."""
    engine.set_overlap(overlap)
    idle: set[int] = set()
    for worker in turns(world, seed + engine.spent):
        if assigned := engine.assign(worker, 1):
            engine.record(Submission(assigned[0], worker, world.answer(worker, assigned[0])))
        else:
            idle.add(worker)
        finished = len(idle) == len(world.people) or not engine.wants_answers
        if finished and not engine.unfitted:
            return
        if finished or engine.refit_due:
            engine.refit()
            idle.clear()


def accuracy(engine: CodebookLabelling, world: CodedWorld) -> float:
    """The share of all labels that are right; a multi-select's only if every tick is."""
    sheet, questions = engine.sheet(), world.codebook.by_id
    return fmean(
        sheet.of(task, questions[at]).value == value
        for task, truth in enumerate(world.truth)
        for at, value in truth.items()
    )


def fixed(world: CodedWorld, answers: int, method: str, seed: int) -> float:
    engine = started(world, "even", method, seed)
    work(engine, world, Overlap(answers, answers), seed)
    return accuracy(engine, world)


def routed(world: CodedWorld, budgets: Sequence[float], seed: int) -> list[float]:
    """The accuracy as one campaign passes each budget, in answers a task."""
    engine, found = started(world, "benefit", "auto", seed), []
    for budget in budgets:
        work(engine, world, Overlap(1, MOST_ANSWERS, None, round(budget * len(world.truth))), seed)
        found.append(accuracy(engine, world))
    return found


def matching_budget(curve: Sequence[float], target: float) -> str:
    if target > max(curve):
        return f"over {BUDGETS[-1]}"
    if target <= curve[0]:
        return f"{BUDGETS[0]} or fewer"
    return f"{np.interp(target, np.maximum.accumulate(curve), BUDGETS):.1f}"


def compare(codebook: str, crowd: str, tasks: int, seeds: int, shared: float) -> None:
    runs = []
    for seed in range(seeds):
        world = draw_coded(
            replace(CROWDS[crowd], dropouts=0),
            CODEBOOKS[codebook],
            workers=WORKERS,
            tasks=tasks,
            seed=seed,
            shared_difficulty=shared,
        )
        baselines = fixed(world, 5, "majority", seed), fixed(world, 3, "auto", seed)
        runs.append([*baselines, *routed(world, BUDGETS, seed)])
    vote, even, *curve = np.mean(runs, axis=0).tolist()
    gains = [run[2 + BUDGETS.index(3)] - run[1] for run in runs]
    gain = f"{fmean(gains):+.3f} ± {stdev(gains) / seeds**0.5:.3f}"
    at_three = curve[BUDGETS.index(3)]
    print_row(codebook, crowd, even, at_three, gain, vote, matching_budget(curve, vote))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--shared-difficulty", type=float, default=0.5)
    given = parser.parse_args()
    print_header(
        "Questions", "Crowd", "Fixed 3", "Routed 3", "Gain", "Vote of 5", "Answers to match it"
    )
    for codebook in CODEBOOKS:
        for crowd in CROWDS:
            compare(codebook, crowd, given.tasks, given.seeds, given.shared_difficulty)


if __name__ == "__main__":
    main()
