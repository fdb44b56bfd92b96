"""Each question's figures, and the table of them that a lab takes away."""

from collections.abc import Iterator
from dataclasses import dataclass

from crowdsift.algorithms.questions.base import Cell, Question
from crowdsift.algorithms.questions.pair import Pair
from crowdsift.algorithms.results.figures import Figure, figures_of
from crowdsift.algorithms.results.labels import has_label
from crowdsift.algorithms.results.pairs import pair_figures
from crowdsift.algorithms.results.responses import Given, Grouping, ResponseTable
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.results.study import Study, read_study

COLUMNS = [
    *("question", "group", "measure", "choice", "value", "low", "high", "count", "total"),
    *("over", "tasks", "annotators", "ranking", "rank"),
]
MOST_ROWS = 1_000_000


@dataclass(frozen=True)
class Findings:
    """One question's responses, or its labels where those were asked for and it has any."""

    study: Study
    table: ResponseTable
    given: Given

    @classmethod
    def of(cls, study: Study, question: Question) -> "Findings":
        table = study.responses if study.labels is None or not has_label(question) else study.labels
        return cls(study, table, table.of(question))

    @property
    def over_labels(self) -> bool:
        return self.table is self.study.labels

    def figures(self, grouping: Grouping) -> list[Figure]:
        figures = figures_of(self.given, self.table, grouping)
        if isinstance(self.given.question, Pair):
            figures += pair_figures(self.given, self.table, grouping, self.study.splits.pair_names)
        return sorted(figures, key=lambda figure: figure.group)


def result_table(
    instance: Instance, campaign: Campaign, by: str | None = None, labels: bool = False
) -> tuple[list[str], Iterator[list[Cell]]]:
    """The columns, and a row for each figure: question by question, all answers and then groups."""
    study = read_study(instance, campaign, by, labels)
    split = study.splits.chosen
    tables = [table for table in (study.responses, study.labels) if table is not None]
    groupings = {t: [t.whole(), *([split.grouping(t)] if split else [])] for t in tables}
    found = [Findings.of(study, question) for question in study.questions]
    groups = [min(len(groupings[one.table][-1].names), len(one.given.values)) for one in found]
    widths = [len(question.choices) or 2 for question in study.questions]
    if split and sum(n * width for n, width in zip(groups, widths, strict=True)) > MOST_ROWS:
        raise UserError(
            f"“{split.name}” has so many values that the table would pass {MOST_ROWS:,} rows. "
            "Group by another column, or export the labels, which have a row for each task."
        )
    mark = ["yes"] if campaign.rehearsal else []
    rows = (
        [*_row(one, grouping, figure), *mark]
        for one in found
        for grouping in groupings[one.table]
        for figure in one.figures(grouping)
    )
    return COLUMNS + ["simulated"] * len(mark), rows


def _row(found: Findings, grouping: Grouping, figure: Figure) -> list[Cell]:
    question, part = found.given.question, figure.part
    return [
        question.name,
        grouping.names[figure.group] or None,
        figure.measure,
        figure.item if figure.choice is None else question.choice[figure.choice].name,
        *map(_rounded, (figure.value, figure.low, figure.high)),
        _rounded(part),
        figure.total,
        "labels" if found.over_labels else "responses",
        figure.tasks,
        None if found.over_labels else figure.workers,
        figure.ranking,
        figure.rank,
    ]


def _rounded(number: float | None) -> float | None:
    """To four decimals, or four significant digits where that is finer."""
    if number is None:
        return None
    number = round(number, 4) if abs(number) >= 0.1 else float(f"{number:.4g}")
    return int(number) if number == int(number) else number
