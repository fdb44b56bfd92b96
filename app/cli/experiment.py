"""`crowdsift experiment`: compare methods on recorded and synthetic crowds, with no database."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from crowdsift.app.cli.common import progress_bar, say
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.errors import UserError
from crowdsift.simulator.answer_sets import AnswerSet
from crowdsift.simulator.experiments.inference import compare_inference, read_sets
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


@experiment.command()
@data_option
@click.option(
    "--gold",
    type=click.IntRange(min=0),
    default=30,
    show_default=True,
    help="How many random gold tasks the second run of each method gets; 0 for no second run.",
)
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    help="How many times to draw the gold and each synthetic crowd.",
)
@output_options
def inference(data: Path | None, gold: int, seeds: int, as_json: bool, output: Path | None) -> None:
    """Compare ways to infer labels from answers.

    Every method runs on each truth/SET/answers.csv of the data folder and on synthetic crowds,
    without gold and with it. A row gives the accuracy on the tasks that are not gold, their mean
    confidence, its gap to the accuracy, and the calibration error. The rows "mean of recorded"
    average the sets of the data folder.

    \b
    Examples:
      crowdsift experiment inference
      crowdsift experiment inference --data ~/crowd-data --gold 100 -o inference.xlsx
    """
    recorded = _recorded_sets(data)
    with (
        ProcessPoolExecutor(mp_context=get_context("spawn")) as executor,
        progress_bar("Inferring") as progress,
    ):
        try:
            table = compare_inference(recorded, seeds, gold, executor=executor, progress=progress)
        except ValueError as error:
            raise UserError(str(error)) from None
    emit(table.columns, table.rows, as_json=as_json, output=output)


def _recorded_sets(data: Path | None) -> dict[str, AnswerSet]:
    try:
        recorded = {} if data is None else read_sets(data / "truth")
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except ValueError as error:
        raise UserError(str(error)) from None
    if not recorded:
        say(
            "Only synthetic crowds run. Point --data at a folder that holds "
            "truth/SET/answers.csv and truth/SET/truth.csv."
        )
    return recorded
