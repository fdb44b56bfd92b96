"""The manual's examples run, and it names what exists."""

import csv
import re
import shlex
from contextlib import nullcontext
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from small_plans import keep_plans_small
from sqlmodel import SQLModel

from crowdsift.app.cli import main
from crowdsift.app.files.history import read_history
from crowdsift.app.files.tables.writers import write_table
from crowdsift.simulator.crowds.hard_tasks import hard_tasks

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix().removeprefix("docs/"): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def command_lines(page):
    lines = "".join(blocks("sh", page)).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("crowdsift ")]


def commands(command, name):
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child_name in command.list_commands(context):
            child = command.get_command(context, child_name)
            yield from commands(child, f"{name} {child_name}")
    else:
        yield name, command


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs commands in a folder that holds the files which the examples name."""
    crowd = hard_tasks(tasks=40, workers=5, choices=2)
    answers = [(task, f"w{worker}", "ny"[label]) for task, worker, label in crowd.answers]
    tasks = [(task, f"Can owl {task} play tennis in a film?", "n|y") for task in range(40)]
    tables = {
        "answers.csv": (["task", "worker", "label"], answers),
        "batch_results.csv": (
            ["HITId", "AssignmentId", "WorkerId", "AssignmentStatus", "Answer.label"],
            [(task, f"{task}{who}", who, "Approved", label) for task, who, label in answers],
        ),
        "ana.csv": (["task", "label"], [(0, "y"), (1, "n")]),
        "ben.csv": (["task", "label"], [(0, "y"), (1, "y")]),
        "ratings.csv": (["id", "rater1", "rater2"], [(1, "poor", "fair"), (2, "good", "good")]),
        "ratings.xlsx": (["photo", "verdict 1", "verdict 2"], [("a", "y", "y"), ("b", "n", "y")]),
        "gold.csv": (["task", "gold"], [(task, "ny"[crowd.truth[task]]) for task in range(20)]),
        "llm.csv": (["task", "label"], [(task, "ny"[crowd.truth[task]]) for task in range(40)]),
        "tasks.csv": (["id", "text", "choices"], tasks),
        "posts.csv": (["id", "text"], [task[:2] for task in tasks]),
        "tasks.xlsx": (["id", "text", "choices"], tasks),
        "codebook.csv": (
            ["question", "type", "choice"],
            [
                *(("severity", "scale", "-2"), ("", "", "-1"), ("", "", "0")),
                *(("target", "multi", "individual"), ("", "", "system")),
            ],
        ),
        "coded.csv": (["task", "worker", "severity", "target"], [("t1", "ana", "0", "system")]),
        "export.csv": (
            ["HITId", "AssignmentId", "WorkerId", "Input.text", "Answer.pets", "Answer.mood"],
            [("h1", 1, "A", "One story", "cat|dog", "glad"), ("h2", 2, "A", "Two", "cat", "sad")],
        ),
    }
    for name, (columns, rows) in tables.items():
        (tmp_path / name).write_bytes(write_table(columns, rows, name.partition(".")[2]))
    (tmp_path / "terms.csv").write_text(*blocks("csv", "reference/knowledge-base.md"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROWDSIFT_INSTANCE", "lab")
    plan = import_module("crowdsift.app.cli.plan")
    monkeypatch.setattr(plan, "process_pool", nullcontext)
    keep_plans_small(monkeypatch)

    def run_command(*arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, (arguments, result.output)
        return result.stdout

    run_command("campaign", "create", "Owls", "tasks.csv")
    return run_command


@pytest.mark.parametrize("page", [page for page in PAGES if command_lines(page)])
def test_the_commands_in_a_page_run(page, run):
    for arguments in command_lines(page):
        printed = run(*arguments)
        writing = ("-o", "--report", "--suggest-codebook")
        written = [Path(name) for flag, name in pairwise(arguments) if flag in writing]
        assert all(path.stat().st_size for path in written)
        assert printed or written or arguments[0] in ("backup", "restore")


def test_the_sample_tables_are_read(run):
    tasks, pairs, history = blocks("csv", "reference/files.md")
    Path("sample.csv").write_text(tasks, encoding="utf-8")
    run("campaign", "create", "Sample", "sample.csv")
    labels = csv.DictReader(run("export", "Sample").splitlines())
    assert [(row["task"], row["label"]) for row in labels] == [("001", "positive"), ("002", "")]
    assert len(read_history(history.encode(), "history.csv")) == 2
    Path("pairs.csv").write_text(pairs, encoding="utf-8")
    Path("better.csv").write_text("question,type\nbetter,pair")
    run("campaign", "create", "Pairs", "pairs.csv", "--codebook", "better.csv")
    [pair] = csv.DictReader(run("export", "Pairs").splitlines())
    assert (pair["task"], pair["better"], pair["a_name"]) == ("p1", "a", "large")


def test_the_wide_and_the_long_sample_say_the_same(run):
    labels = []
    for sample in blocks("csv", "reference/answers.md"):
        Path("sample.csv").write_text(sample, encoding="utf-8")
        labels += csv.DictReader(
            run("aggregate", "sample.csv", "--codebook", "codebook.csv").splitlines()
        )
    wide, long = labels
    assert wide == long and (wide["severity"], wide["target"]) == ("-2", "individual|system")


def test_the_python_examples_run():
    pages = PAGES.keys() - {
        "how-to/notebooks.md"
    }  # Those need a server, and tests/client runs them.
    examples = [example for page in sorted(pages) for example in blocks("python", page)]
    assert examples
    for example in examples:
        exec(example, {})


def test_every_command_is_documented():
    listed = list(commands(main, "crowdsift"))
    assert len(listed) > 15
    assert [name for name, _ in listed if f"`{name}" not in PAGES["reference/commands.md"]] == []


def test_links_lead_to_a_page_and_a_heading_that_exist():
    broken = []
    for page, text in PAGES.items():
        folder = ROOT if page == "README.md" else (ROOT / "docs" / page).parent
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
            linked = (folder / target).read_text(encoding="utf-8") if target and anchor else text
            headings = re.findall(r"^#+ (.*)", linked, re.M)
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            if not (folder / target).exists() or (anchor and anchor not in anchors):
                broken.append((page, target, anchor))
    assert broken == []


def test_the_index_leads_to_every_page():
    linked = set(re.findall(r"\]\(([^)#]+)", PAGES["index.md"]))
    assert PAGES.keys() - linked == {"README.md", "index.md", "tutorials/samples/README.md"}


def test_every_picture_is_shown_and_small():
    shown = set(re.findall(r"images/([\w.-]+)\)", "".join(PAGES.values())))
    sizes = {path.name: path.stat().st_size for path in (ROOT / "docs" / "images").iterdir()}
    assert sizes.keys() == shown and max(sizes.values()) < 80_000


def test_the_source_files_that_the_manual_names_exist():
    folders = "algorithms|app|benchmarks|migrations|simulator|templates|tests|tools"
    named = {
        path for text in PAGES.values() for path in re.findall(rf"`((?:{folders})/\S*?)`", text)
    }
    assert len(named) > 20
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_diagram_has_every_table():
    (diagram,) = blocks("text", "architecture.md")
    assert SQLModel.metadata.tables.keys() - set(re.findall(r"\w+", diagram)) == set()
