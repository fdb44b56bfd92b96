"""Labels of three real studies against their experts': numbers, a multi-select and comparisons."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import correlation, fmean

from public_data import data_folder
from scipy.stats import spearmanr
from tables import print_header, print_row

import crowdsift
from crowdsift.algorithms.engine.codebook import CodebookLabelling, Submission
from crowdsift.algorithms.questions.base import Cell, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.codebooks.reader import read_codebook
from crowdsift.app.files.tables.table import read_table_file


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_study(folder: Path) -> tuple[Codebook, list[Submission]]:
    codebook = read_codebook(read_table_file(folder / "codebook.csv"))
    answers: dict[tuple[str, str], Responses] = defaultdict(dict)
    for row in rows(folder / "answers.csv"):
        cells = {row["question"]: row["label"]} if "question" in row else row
        for question in codebook.questions:
            if (value := question.from_cell(cells.get(question.name, ""))) is not None:
                answers[row["task"], row["worker"]][question.id] = value
    return codebook, [Submission(*key, responses) for key, responses in answers.items()]


def exported_labels(folder: Path, method: str = "auto") -> dict[str, dict[str, Cell]]:
    """Each task's cells in the table of labels."""
    codebook, answers = read_study(folder)
    given = defaultdict(list)
    for answer in answers:
        given[answer.task].append(answer.responses)
    sheet = CodebookLabelling(codebook, given, method=method, answers=answers).sheet()
    table: dict[str, dict[str, Cell]] = defaultdict(dict)
    for task, responses in given.items():
        for question in codebook.questions:
            values = [one[question.id] for one in responses if question.id in one]
            cells = question.label_cells(sheet.of(task, question), values)
            table[task].update(zip(question.label_columns(), cells, strict=True))
    return table


def f1(found_and_true: Iterable[tuple[bool, bool]]) -> float:
    found, true = zip(*found_and_true, strict=True)
    return 2 * sum(map(min, found, true)) / float(sum(found) + sum(true))


def emotion(folder: Path) -> dict[str, float]:
    labels, pairs = exported_labels(folder), defaultdict(list)
    for row in rows(folder / "truth.csv"):
        label = float(str(labels[row["task"]][row["question"]]))
        pairs[row["question"]].append((label, float(row["truth"])))
    each = (correlation(*zip(*own, strict=True)) for own in pairs.values())
    return {"r, mean of the questions": fmean(each)}


def relations(folder: Path, method: str = "auto") -> dict[str, float]:
    labels, truth, figures = exported_labels(folder, method), rows(folder / "truth.csv"), {}
    for choice in sorted({row["choice"] for row in truth}):
        judged = [(labels[r["task"]], r["truth"] == "yes") for r in truth if r["choice"] == choice]
        figures[f"F1 of {choice}, by the label"] = f1(
            (choice in str(cells["relation"]).split("|"), true) for cells, true in judged
        )
        figures[f"F1 of {choice}, by probability over 0.5"] = f1(
            (float(str(cells[f"relation_{choice}"])) > 0.5, true) for cells, true in judged
        )
    return figures


def readability(folder: Path) -> dict[str, float]:
    compared = [(r["worker"], r["winner"], r["loser"]) for r in rows(folder / "comparisons.csv")]
    truth = {row["item"]: float(row["truth"]) for row in rows(folder / "truth.csv")}
    ranked = {
        "Spearman, `rank`": crowdsift.rank(row[1:] for row in compared),
        "Spearman, `rank` by worker": crowdsift.rank(compared, by_worker=True),
    }
    return {
        name: float(spearmanr([scores[item] for item in truth], list(truth.values())).statistic)
        for name, scores in ranked.items()
    }


def main() -> None:
    studies = data_folder("studies")
    print_header("Study", "Measure", "Figure")
    for study, figures in (
        ("emotion", emotion(studies / "emotion")),
        ("relations", relations(studies / "relations")),
        ("relations, `majority`", relations(studies / "relations", "majority")),
        ("readability", readability(studies / "readability")),
    ):
        for measure, figure in figures.items():
            print_row(study, measure, figure)


if __name__ == "__main__":
    main()
