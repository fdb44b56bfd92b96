"""`crowdsift experiment`: compare methods on recorded and synthetic crowds, with no database."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from crowdsift.app.cli.common import progress_bar, say
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.errors import UserError
from crowdsift.simulator.experiments.selection import compare_selection
from crowdsift.simulator.pools import READINGS, REAL, Pool, real_pool

NEARBY_DATA = Path("../shared/data")

data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="CROWDSIFT_DATA",
    default=lambda: NEARBY_DATA if NEARBY_DATA.is_dir() else None,
    help=f"The folder of public data sets. [default: CROWDSIFT_DATA, else {NEARBY_DATA}]",
)


@click.group()
def experiment() -> None:
    """Compare methods on recorded and synthetic crowds."""


@experiment.command()
@data_option
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    help="How many times to draw each synthetic pool, and to break a real pool's ties.",
)
@click.option(
    "--reading",
    type=click.Choice(READINGS),
    default=READINGS[0],
    show_default=True,
    help="What sets a synthetic worker's learning rate: target skill alone, or history too.",
)
@output_options
def selection(
    data: Path | None, seeds: int, reading: str, as_json: bool, output: Path | None
) -> None:
    """Compare ways to pick the best annotators of a pool.

    Every method runs on the real pools RW-1 and RW-2 (selection/rw1.csv and rw2.csv in the data
    folder) and on the synthetic S-1 to S-4. A row gives the mean accuracy of those kept, and its
    gap to the best possible crew, the row ground-truth.

    \b
    Examples:
      crowdsift experiment selection
      crowdsift experiment selection --data ~/crowd-data --seeds 100 -o selection.xlsx
    """
    recorded = _recorded_pools(data)
    with (
        ProcessPoolExecutor(mp_context=get_context("spawn")) as executor,
        progress_bar("Selecting") as progress,
    ):
        table = compare_selection(
            recorded, seeds, reading=reading, executor=executor, progress=progress
        )
    emit(table.columns, table.rows, as_json=as_json, output=output)


def _recorded_pools(data: Path | None) -> dict[str, Pool]:
    if data is None or not (data / "selection").is_dir():
        say(
            "RW-1 and RW-2 are left out: crowdsift does not ship them, as they state no licence. "
            "Point --data at a folder that holds selection/rw1.csv and selection/rw2.csv."
        )
        return {}
    try:
        return {name: real_pool(name, data / "selection") for name in REAL}
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except ValueError as error:
        raise UserError(f"Cannot use the pools in {data / 'selection'}: {error}") from None
