"""What several commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click
from platformdirs import user_data_path
from tqdm import tqdm

from crowdsift.app.instance import Instance
from crowdsift.app.services.background import Progress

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


def open_instance(folder: Path) -> closing[Instance]:
    return closing(Instance(folder))


def say(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Shown only in a terminal, and only for work that takes a while."""
    with tqdm(desc=title, total=1.0, bar_format="{l_bar}{bar}", delay=1, disable=None) as bar:

        def advance(share: float) -> None:
            bar.update(share - bar.n)

        yield advance
