"""Plans from pilots with predictions, against what the recorded answers of media-bias give.

Each pilot is a random sample of the tasks. The outcome is that of the other tasks, replayed through
the live engine. Recorded people cannot be trained or screened, so only plain options are checked.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Mapping
from random import Random
from statistics import fmean
from typing import Any
from unittest.mock import patch

from public_data import data_folder
from tables import print_header, print_row

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.simulator.crowds.answer_sets import AnswerSet
from crowdsift.simulator.forecast.model_pilot import fit_model
from crowdsift.simulator.forecast.pilot import fit_pilot
from crowdsift.simulator.planning import plan
from crowdsift.simulator.planning.audited_model import audited_model
from crowdsift.simulator.planning.costs import bill
from crowdsift.simulator.planning.designs import designs_with_model, staffings
from crowdsift.simulator.planning.options import MODEL_ALONE, Option
from crowdsift.simulator.planning.recruiting import Preparation
from crowdsift.simulator.planning.request import PlanRequest
from crowdsift.simulator.replay import serve, visits

PILOT_TASKS, PILOT_ANSWERS, WORKERS = 150, 3, 30
CHECKED = [Overlap(1, 3, 0.8), Overlap(2, 7, 0.9)]


def read(name: str) -> list[list[str]]:
    with (data_folder("text") / "media-bias" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


class MediaBias:
    """The tasks that have a truth, answers and every model's prediction."""

    def __init__(self) -> None:
        self.truth = {row[0]: row[1] for row in read("truth")}
        self.answers: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        self.said: dict[str, dict[str, str]] = {}
        for task, worker, label in read("answers"):
            self.answers[task].append((task, worker, label))
        for task, model, label in read("predictions"):
            self.said.setdefault(model, {})[task] = label
        complete = set(self.answers).intersection(*self.said.values())
        self.tasks = [task for task in self.truth if task in complete]

    def request(self, models: list[str], gold: int, seed: int) -> tuple[PlanRequest, list[str]]:
        """The plan to make from a random pilot, and the tasks that it is for."""
        random = Random(seed)
        order = random.sample(self.tasks, len(self.tasks))
        pilot, rest = order[:PILOT_TASKS], order[PILOT_TASKS:]
        answers = [row for t in pilot for row in random.sample(self.answers[t], PILOT_ANSWERS)]
        known = {task: self.truth[task] for task in pilot[:gold]}
        crowd = fit_pilot(answers, known).crowd
        model = fit_model(answers, known, {m: self.said[m] for m in models}, crowd, 2).model
        return PlanRequest(len(rest), crowd=crowd, model=model, workers=WORKERS, seed=seed), rest

    def accuracy(self, labels: Mapping[Any, Any], tasks: list[str]) -> float:
        return fmean(labels.get(task) == self.truth[task] for task in tasks)

    def replay(
        self, option: Option, model: str, tasks: list[str], seed: int
    ) -> tuple[float, float]:
        """The accuracy and the answers a task that an option really gives."""
        recorded = AnswerSet([row for task in tasks for row in self.answers[task]], self.truth)
        engine = LiveLabelling(recorded.tasks(), seed=seed, overlap=option.design.overlap)
        if option.model_rule:
            engine.use_models((task, model, self.said[model][task]) for task in tasks)
            engine.set_model_rule(option.model_rule)
        spent = sum(serve(engine, visit) for visit in visits(recorded, seed))
        engine.refit()
        return self.accuracy(engine.result().labels, tasks), spent / len(tasks)


def check_model_alone(data: MediaBias, pilots: int) -> None:
    print_header("Models in the pilot", "Gold", "Forecast", "Real", "Half-width", "Interval holds")
    for models in (["gpt_4"], ["falcon_7b"], list(data.said)):
        for gold in (PILOT_TASKS, 40, 0):
            rows = []
            for seed in range(pilots):
                request, rest = data.request(models, gold, seed)
                assert request.model
                option = audited_model(request, request.model)
                real = data.accuracy(data.said[request.model.name], rest)
                reach = (option.high - option.low) / 2
                rows.append((option.accuracy, real, reach, option.low <= real <= option.high))
            name = models[0] if len(models) == 1 else f"best of {len(models)}"
            print_row(name, gold, *map(fmean, zip(*rows, strict=True)))


def check_options(data: MediaBias, model: str, pilots: int) -> None:
    found = defaultdict(list)
    for seed in range(pilots):
        request, rest = data.request([model], PILOT_TASKS, seed)
        with patch.multiple(  # To save time, it simulates only the options that are checked.
            plan,
            staffings=lambda asked: staffings(asked)[:1],
            overlaps=lambda *_: CHECKED,
            designs_with_model=lambda *given: [
                design for design in designs_with_model(*given) if design[0] in CHECKED
            ],
        ):
            options = plan.make_plan(request).options
        price = bill(request, 1, 1, [Preparation(0, 0, ())]).total  # of one more answer a task
        for option in options:
            limits = (option.design.overlap.fewest, option.design.overlap.most)
            if option.way != MODEL_ALONE:
                real, spent = data.replay(option, model, rest, seed)
                held = option.low <= real <= option.high
                cost = option.cost + (spent - option.answers_per_task) * price
                paid = option.cost_low <= cost <= option.cost_high
                row = (option.accuracy, real, option.answers_per_task, spent, held, paid)
                found[option.way, limits].append(row)
    for (way, (fewest, most)), rows in found.items():
        *means, right, within = map(fmean, zip(*rows, strict=True))
        holds = (f"{share * pilots:.0f} of {pilots}" for share in (right, within))
        print_row(model, way, f"{fewest} to {most}", *means, *holds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pilots", type=int, default=40, help="for the model alone")
    parser.add_argument("--plans", type=int, default=6, help="whole plans for each model")
    parser.add_argument("--models", nargs="*", default=["gpt_4"])
    asked, data = parser.parse_args(), MediaBias()
    if asked.pilots:
        check_model_alone(data, asked.pilots)
    print_header(
        *("Model", "Who labels", "Answers", "Forecast", "Real"),
        *("Answers forecast", "Answers used", "Accuracy holds", "Cost holds"),
    )
    for name in asked.models:
        check_options(data, name, asked.plans)
