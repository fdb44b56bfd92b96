"""What several commands share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click
from platformdirs import user_data_path

from crowdsift.algorithms.core.rules import Rule
from crowdsift.app.files.tables.table import Table
from crowdsift.app.instance import Instance
from crowdsift.app.services.admin import restoring
from crowdsift.app.services.common.jobs import Progress

TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)

instance_option = click.option(
    "--instance",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="CROWDSIFT_INSTANCE",
    default=lambda: user_data_path("crowdsift"),
    help="The folder with the database and media. [default: CROWDSIFT_INSTANCE, else your "
    "user data folder]",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="How the files' text is encoded, such as gb18030. [default: UTF-8, else Windows-1252]",
)


def held_to(rule: Rule) -> Callable[[click.Context, click.Parameter, Any], Any]:
    """An option's callback, which refuses a value in its service's words before any work starts."""

    def check(_context: click.Context, _option: click.Parameter, value: Any) -> Any:
        if value is not None and (problem := rule.problem(value)):
            raise click.BadParameter(problem)
        return value

    return check


def open_instance(folder: Path) -> closing[Instance]:
    restoring.clear_interrupted(folder)
    return closing(Instance(folder))


def say(message: str) -> None:
    click.echo(message, err=True)


def say_encodings(tables: Iterable[Table]) -> None:
    """Names each file that was not read as UTF-8, and the way to choose otherwise."""
    for table in tables:
        if table.encoding_note:
            say(f"{table.encoding_note} If letters look wrong, choose another with --encoding.")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Shows the progress of a block.

    Shown only in a terminal, and only for work that takes a while.
    """
    from tqdm import tqdm

    with tqdm(desc=title, total=1.0, bar_format="{l_bar}{bar}", delay=1, disable=None) as bar:

        def advance(share: float) -> None:
            bar.update(share - bar.n)

        yield advance
