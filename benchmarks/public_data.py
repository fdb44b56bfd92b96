"""Where the benchmarks find the public crowd data sets."""

import os
import sys
from pathlib import Path

from crowdsift.simulator.answer_sets import AnswerSet
from crowdsift.simulator.experiments.inference import read_sets


def data_folder(name: str) -> Path:
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("CROWDSIFT_DATA", default)) / name
    if not folder.is_dir():
        sys.exit(f"There is no {folder}; point CROWDSIFT_DATA at the data (docs/benchmarks.md).")
    return folder


def real_sets() -> dict[str, AnswerSet]:
    return read_sets(data_folder("truth"))
