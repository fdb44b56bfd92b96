"""A plan: the options for a campaign, and the one to take."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.planning.advice import (
    best_of_each_way,
    recommend,
    warnings_for,
    warnings_for_cost,
)
from crowdsift.simulator.planning.audited_model import audited_model
from crowdsift.simulator.planning.cost_only import cost_sentence, priced_alone
from crowdsift.simulator.planning.costs import Bill, bill
from crowdsift.simulator.planning.designs import Staffing, designs_with_model, overlaps, staffings
from crowdsift.simulator.planning.intervals import Prediction, forecast_accuracy, predict, smoothed
from crowdsift.simulator.planning.miniature import Miniature, MiniatureTrial, play_trial
from crowdsift.simulator.planning.model_sheet import ModelHelp
from crowdsift.simulator.planning.options import (
    BOTH,
    COST_PARTS,
    FAMILIES,
    MODEL_COST_PARTS,
    WAYS,
    Option,
)
from crowdsift.simulator.planning.request import PlanRequest
from crowdsift.simulator.planning.sweep import STOPPING_ERROR, Sweep
from crowdsift.simulator.trials import Cell, Progress, ResultTable, run_trials

__all__ = ["COST_PARTS", "FAMILIES", "Option", "Plan", "make_plan"]

COLUMNS = (
    *("family", "description", "recommended", "accuracy", "low", "high", "chance"),
    *("cost", "cost_low", "cost_high", "answers_per_task", "candidates", "workers"),
    *("gold_needed", "hours", *(part.replace(" ", "_") for part in COST_PARTS)),
    *("replacements", "replacement_cost"),
)


@dataclass(frozen=True)
class Plan:
    request: PlanRequest
    options: list[Option]  # by family, and within one from cheap to dear
    recommended: int | None  # a position in `options`
    sentence: str
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""
        return {
            "request": self.request.to_json(),
            "options": [option.to_json() for option in self.options],
            "recommended": self.recommended,
            "sentence": self.sentence,
            "warnings": list(self.warnings),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Plan":
        return cls(
            PlanRequest.from_json(data["request"]),
            [Option.from_json(option) for option in data["options"]],
            data["recommended"],
            data["sentence"],
            list(data["warnings"]),
        )

    def ways(self) -> list[int]:
        """With a model, the positions of the best option by people, by the model and by both."""
        return best_of_each_way(self.request, self.options) if self.request.model else []

    def table(self) -> ResultTable:
        table = self._table_without_model()
        if self.request.model is None:
            return table
        best = self.ways()
        added = (
            (option.way, "yes" if at in best else "no", *_model_costs(option))
            for at, option in enumerate(self.options)
        )
        return ResultTable(
            (*table.columns, "way", "best_of_way", *(f"{part}_cost" for part in MODEL_COST_PARTS)),
            [(*row, *more) for row, more in zip(table.rows, added, strict=True)],
        )

    def _table_without_model(self) -> ResultTable:
        rows = [_row(option, at == self.recommended) for at, option in enumerate(self.options)]
        if (questions := self.request.questions) is None:
            return ResultTable(COLUMNS, rows)
        blank = () if self.request.has_accuracy else ("accuracy", "low", "high", "chance")
        cells = (zip(COLUMNS, row, strict=True) for row in rows)
        return ResultTable(
            (*COLUMNS, "question"),
            [(*(None if c in blank else v for c, v in row), questions.name) for row in cells],
        )


def make_plan(
    request: PlanRequest, executor: Executor | None = None, progress: Progress | None = None
) -> Plan:
    """Simulate every option on the same worlds. The result does not depend on the executor."""
    if not request.has_accuracy:
        option = priced_alone(request)
        return Plan(
            request, [option], 0, cost_sentence(request, option), warnings_for_cost(request)
        )
    miniature, crews = Miniature(request), staffings(request)
    tried = overlaps(crews[0].workers, request.fixed_answers)
    seeds = miniature.seeds()
    designs: list[tuple[Overlap, ModelRule | None]] = [(overlap, None) for overlap in tried]
    helps: Sequence[ModelHelp | None] = [None] * len(seeds)
    if request.model:
        shared = designs_with_model(request, crews[0].workers)
        models = request.model.plausible(len(seeds), request.seed)
        designs, helps = [*designs, *shared], [ModelHelp(m, shared, request.tasks) for m in models]
    trials = [
        MiniatureTrial(miniature, crew, tried, seed, helped)
        for seed, helped in zip(seeds, helps, strict=True)
        for crew in crews
    ]
    sweeps = run_trials(play_trial, trials, executor, progress)
    options = [
        option
        for at, crew in enumerate(crews)
        for option in _options(miniature, crew, designs, sweeps[at :: len(crews)])
    ]
    # A model cannot give the opinions, numbers and texts that people are asked for.
    if request.model and not (request.questions and request.questions.fixed):
        options.append(audited_model(request, request.model))
    order = (*FAMILIES, *WAYS)
    options.sort(key=lambda option: (order.index(option.family), option.cost, option.hours))
    recommended, sentence = recommend(request, options)
    chosen = None if recommended is None else options[recommended]
    return Plan(request, options, recommended, sentence, warnings_for(request, chosen, options))


def _options(
    miniature: Miniature,
    crew: Staffing,
    designs: Sequence[tuple[Overlap, ModelRule | None]],
    sweeps: Sequence[Sweep],
) -> Iterator[Option]:
    request = miniature.request
    accuracy = np.array([sweep.accuracy for sweep in sweeps])  # by world, then overlap
    answers = np.array([sweep.answers_per_task for sweep in sweeps])
    means = accuracy.mean(axis=0)
    families = np.array([BOTH if rule else crew.family(overlap) for overlap, rule in designs])
    by_answers = answers.mean(axis=0).argsort(kind="stable")
    for family in set(families):
        curve = by_answers[families[by_answers] == family]
        means[curve] = smoothed(means[curve])

    crew_scale = crew.workers / miniature.staffing(crew).workers
    first_groups = [sweep.first_group for sweep in sweeps]
    for at, (overlap, rule) in enumerate(designs):
        most, design = overlap.most or crew.workers, crew.design(overlap)
        priced = partial(
            bill,
            request,
            most_answers=most,
            preparations=[sweep.preparation for sweep in sweeps],
            crew_scale=crew_scale,
            with_model=rule is not None,
        )
        right = forecast_accuracy(accuracy[:, at], float(means[at]), miniature.tasks, request.tasks)
        closes_early = rule is not None and rule.closes
        doubt = STOPPING_ERROR if overlap.confidence or closes_early else 0.0
        spent = predict(answers[:, at], doubt)
        expected = priced(spent.centre)
        # Only a model, or annotators who leave, can bring a campaign below its fewest answers.
        fewest = overlap.fewest * (rule.share if rule and closes_early else 1)
        least = min(fewest, float(answers[:, at].min()))
        if request.aim is not None:
            chance = right.chance_of(request.aim)
        else:
            chance = _chance_within(request.budget or 0.0, spent, priced, most)
        yield Option(
            family=str(families[at]),
            description=crew.describe(overlap, rule),
            design=design,
            candidates=crew.candidates,
            workers=crew.workers,
            gold_needed=design.gold_needed(crew.candidates),
            answers_per_task=spent.centre,
            accuracy=right.mean,
            low=right.low,
            high=right.high,
            cost=expected.total,
            cost_low=priced(max(spent.centre - spent.margin, least)).total,
            cost_high=priced(min(spent.centre + spent.margin, most)).total,
            breakdown=expected.breakdown,
            hours=expected.hours,
            chance=chance,
            replacements=crew_scale * fmean(sweep.replacements for sweep in sweeps),
            replacement_cost=expected.total - priced(spent.centre, preparations=first_groups).total,
            model_rule=rule,
        )


def _chance_within(
    budget: float, answers: Prediction, priced: Callable[[float], Bill], most: int
) -> float:
    idle, full = priced(0).total, priced(most).total
    if not idle <= budget < full:
        return float(full <= budget)
    return answers.chance_below(most * (budget - idle) / (full - idle))


def _model_costs(option: Option) -> tuple[float, ...]:
    return tuple(round(option.breakdown.get(part, 0.0), 2) for part in MODEL_COST_PARTS)


def _row(option: Option, recommended: bool) -> tuple[Cell, ...]:
    return (
        option.family,
        option.description,
        "yes" if recommended else "no",
        *(round(share, 3) for share in (option.accuracy, option.low, option.high)),
        round(option.chance, 2),
        *(round(amount, 2) for amount in (option.cost, option.cost_low, option.cost_high)),
        round(option.answers_per_task, 2),
        option.candidates,
        option.workers,
        option.gold_needed,
        round(option.hours, 1),
        *(round(option.breakdown[part], 2) for part in COST_PARTS),
        round(option.replacements, 1),
        round(option.replacement_cost, 2),
    )
