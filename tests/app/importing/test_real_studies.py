"""Published studies come in whole, by page and by command, and give their results."""

import csv
import io
from collections import defaultdict
from statistics import fmean

import pytest
from click.testing import CliRunner
from lab import Campaign

from crowdsift.app.cli import main

STUDIES = ["abuse", "emotion", "relations", "replies"]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def read(path):
    return rows_of(path.read_text("utf-8"))


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.stderr
    return result


def questions_of(folder):
    return [row["question"] for row in read(folder / "codebook.csv") if row["question"]]


def responses(rows, questions):
    """{(task, worker, question): ticks}, from wide or long rows."""
    cells = (
        (row["task"], row["worker"], name, cell)
        for row in rows
        for name, cell in ([(row["question"], row["label"])] if "label" in row else row.items())
    )
    return {
        tuple(key): set(cell.split("|")) for *key, cell in cells if key[2] in questions and cell
    }


def bare(cell):
    """Without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell.strip().removeprefix("'").strip()


def check_whole(folder, answers, labels):
    questions = questions_of(folder)
    assert responses(answers, questions) == responses(read(folder / "answers.csv"), questions)
    tasks = read(folder / "tasks.csv")
    assert [{column: bare(row[column]) for column in tasks[0]} for row in labels] == [
        {column: bare(cell) for column, cell in task.items()} for task in tasks
    ]


@pytest.mark.parametrize("study", STUDIES)
def test_by_page(lab, real_data, study):
    folder = real_data / "studies" / study
    lab.upload({name: (folder / name).read_bytes() for name in ("tasks.csv", "codebook.csv")})
    lab.confirm(name=study)
    made = Campaign(lab, lab.owner.url, None)
    lab.upload({"answers.csv": (folder / "answers.csv").read_bytes()}, made)
    lab.confirm()
    check_whole(folder, made.export("answers"), made.export())
    results = made.page("/results")
    assert results.status == 200 and read(folder / "codebook.csv")[0]["prompt"] in results.text


@pytest.mark.parametrize("study", STUDIES)
def test_by_command(tmp_path, real_data, study):
    folder, lab = real_data / "studies" / study, ("--instance", tmp_path)
    codebook = ("--codebook", folder / "codebook.csv")
    run("campaign", "create", study, folder / "tasks.csv", *codebook, *lab)
    run("campaign", "import", study, folder / "answers.csv", *lab)
    labels = rows_of(run("export", study, *lab).stdout)
    check_whole(folder, rows_of(run("export", study, "--answers", *lab).stdout), labels)
    results = rows_of(run("results", study, *lab).stdout)
    assert {row["question"] for row in results} == set(questions_of(folder))

    by_task = {row["task"]: row for row in labels}
    for row in rows_of(run("aggregate", folder / "answers.csv", *codebook).stdout):
        assert [row[name] for name in questions_of(folder)] == [
            by_task[row["task"]][name] for name in questions_of(folder)
        ]


def as_german_excel(rows):
    return "\r\n".join(map(";".join, rows)).encode("utf-8-sig")


def as_pandas_floats(rows):
    floats = [[*row[:3], *(f"{cell}.0" for cell in row[3:])] for row in rows[1:]]
    return "\n".join(map(",".join, [rows[0], *floats])).encode()


def titled_and_reversed(rows):
    header = [name.replace("_", " ").title() for name in rows[0]]
    lines = (",".join(row[::-1]) for row in [header, *rows[1:]])
    return "\n".join(["Coding of posts", "", *lines]).encode()


@pytest.mark.parametrize("saved", [as_german_excel, as_pandas_floats, titled_and_reversed])
def test_populism_however_it_is_saved(tmp_path, real_data, saved):
    folder = real_data / "studies" / "populism"
    codebook, given = ("--codebook", folder / "codebook.csv"), read(folder / "answers.csv")
    (copy := tmp_path / "answers.csv").write_bytes(
        saved([list(given[0]), *(list(row.values()) for row in given)])
    )
    labels = run("aggregate", copy, *codebook).stdout
    assert labels == run("aggregate", folder / "answers.csv", *codebook).stdout
    pictures = defaultdict(list)
    for row in given:
        pictures[row["post_id"]].append(int(row["n_pictures"]))
    assert {row["task"]: float(row["n_pictures"]) for row in rows_of(labels)} == pytest.approx(
        {post: fmean(counts) for post, counts in pictures.items()}, abs=1e-3
    )
    # All six coders agree on every post's type.
    types = {(row["post_id"], row["type"]) for row in given}
    assert {(row["task"], row["type"]) for row in rows_of(labels)} == types
