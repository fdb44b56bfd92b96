import re
from pathlib import Path

import click

from crowdsift.app.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def command_names(command, name):
    if isinstance(command, click.Group):
        for child_name, child in command.commands.items():
            yield from command_names(child, f"{name} {child_name}")
    else:
        yield name


def test_every_command_is_documented():
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert [name for name in command_names(main, "crowdsift") if f"`{name}" not in manual] == []


def test_links_between_pages_lead_somewhere():
    broken = [
        (page.name, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []
