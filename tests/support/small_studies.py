"""Campaigns made by the commands from a codebook, tasks and answers, as a lab's files have them."""

import csv

from click.testing import CliRunner
from lab import Campaign

from crowdsift.app.cli import main
from crowdsift.app.services.common import campaigns


def command(lab, *arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--instance", str(lab.folder)])


def printed(lab, *arguments):
    """The rows that a command prints."""
    done = command(lab, *arguments)
    assert done.exit_code == 0, done.output or done.exception
    return list(csv.DictReader(done.stdout.splitlines(keepends=True)))


def study_in(lab, folder, name="Study"):
    """A `lab.Campaign` from a folder's codebook.csv, tasks.csv and answers.csv."""
    codebook = ("--codebook", folder / "codebook.csv")
    printed(lab, "campaign", "create", name, folder / "tasks.csv", *codebook)
    printed(lab, "campaign", "import", name, folder / "answers.csv")
    return Campaign(lab, f"/campaigns/{campaigns.named(lab.instance, name).id}", None)


def study(lab, **texts):
    """The same from the three files' texts: `codebook`, `tasks` and `answers`."""
    for name, text in texts.items():
        (lab.folder.parent / f"{name}.csv").write_text(text, encoding="utf-8")
    return study_in(lab, lab.folder.parent)
