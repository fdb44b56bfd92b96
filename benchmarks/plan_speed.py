"""The time of `crowdsift plan` from start to finish, and what its shortcut changes.

`--shortcut` plays whole campaigns on the same worlds as the shortcut, which takes minutes.
`--questions` compares the answers that it expects for a codebook with those of whole campaigns.
"""

import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
from codebook_routing import made_codebook, started, work
from tables import print_header, print_row

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.campaign import run_campaign
from crowdsift.simulator.crowds.coded import draw_coded
from crowdsift.simulator.crowds.crowd import PRESETS
from crowdsift.simulator.crowds.world import draw
from crowdsift.simulator.planning.designs import Staffing
from crowdsift.simulator.planning.questions import PlannedQuestions, outcomes_of
from crowdsift.simulator.planning.sweep import sweep

TASKS, WORLDS = 300, 6
OVERLAPS = (Overlap(3, 3), Overlap(1, 4, 0.85), Overlap(2, 7, 0.9))
CODEBOOKS = {
    "3 single choices": made_codebook([("single", 3), ("single", 2), ("single", 4)]),
    "single, scale, multi": made_codebook([("single", 3), ("scale", 5), ("multi", 6)]),
}


def time_command(*arguments: str) -> None:
    before, start = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "crowdsift.app.cli", "plan", *arguments]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    print_row(" ".join(arguments), f"{time.perf_counter() - start:.1f} s", f"{cpu:.1f} s")


def compare(crowd: str, staffing: Staffing, overlap: Overlap) -> None:
    design, outcomes = staffing.design(overlap), []
    tasks = TASKS + design.gold_needed(staffing.candidates)
    for seed in range(WORLDS):
        world = draw(PRESETS[crowd], workers=staffing.candidates, tasks=tasks, choices=2, seed=seed)
        quick, run = sweep(world, staffing, [overlap], TASKS), run_campaign(world, design, seed)
        answers = run.work_answers.total() / TASKS
        outcomes.append((*quick.accuracy, run.accuracy, *quick.answers_per_task, answers))
    quickly, fully, *answer_means = np.mean(outcomes, axis=0).tolist()
    print_row(
        crowd, staffing.describe(overlap), quickly, fully, *(f"{n:.2f}" for n in answer_means)
    )


def compare_questions(name: str, crowd_name: str, overlap: Overlap) -> None:
    """The first question's accuracy and the answers a task, with no gold and nobody leaving."""
    codebook, crowd = CODEBOOKS[name], replace(PRESETS[crowd_name], dropouts=0)
    first, staffing, outcomes = codebook.questions[0], Staffing(10, 1, 0), []
    others = PlannedQuestions.of(codebook, first, 1).others
    for seed in range(WORLDS):
        plain = draw(crowd, workers=10, tasks=TASKS + 1, choices=outcomes_of(first), seed=seed)
        alone, quick = (sweep(plain, staffing, [overlap], TASKS, others=o) for o in ((), others))
        world = draw_coded(crowd, codebook, workers=10, tasks=TASKS, seed=seed)
        work(engine := started(world, "benefit", "auto", seed), world, overlap, seed)
        sheet, truths = engine.sheet(), enumerate(world.truth)
        right = np.mean([sheet.of(task, first).value == truth[first.id] for task, truth in truths])
        answers = (*alone.answers_per_task, *quick.answers_per_task, engine.spent / TASKS)
        outcomes.append((*quick.accuracy, right, *answers))
    quickly, fully, *answer_means = np.mean(outcomes, axis=0).tolist()
    between = f"{overlap.fewest} to {overlap.most}"
    print_row(name, crowd_name, between, quickly, fully, *(f"{n:.2f}" for n in answer_means))


if __name__ == "__main__":
    if "--questions" in sys.argv:
        accuracy, answers = ("Plan", "Campaign"), ("Answers alone", "Plan's", "Campaign's")
        print_header("Questions", "Crowd", "Answers a task", *accuracy, *answers)
        for name in CODEBOOKS:
            for crowd in ("colleagues", "paid"):
                compare_questions(name, crowd, OVERLAPS[2])
    elif "--shortcut" in sys.argv:
        print_header("Crowd", "Design", "Shortcut", "Campaign", "Its answers", "Campaign's")
        for staffing in (Staffing(10, 1, 10), Staffing(10, 3, 10, 10)):
            for overlap in OVERLAPS:
                compare("paid", staffing, overlap)
        compare("specialists", Staffing(10, 1, 10), OVERLAPS[0])
    else:
        print_header("Plan", "Time", "CPU time")
        time_command("--tasks", "5000")
