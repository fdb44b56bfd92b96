"""Where the benchmarks find the public crowd data sets."""

import os
import sys
from pathlib import Path

from crowdsift.simulator.answer_sets import AnswerSet


def real_sets() -> dict[str, AnswerSet]:
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("CROWDSIFT_DATA", default)) / "truth"
    if not folder.is_dir():
        sys.exit(f"There is no {folder}; point CROWDSIFT_DATA at the data (docs/benchmarks.md).")
    files = sorted(folder.glob("*/answers.csv"), key=lambda path: path.parent.name.lower())
    return {path.parent.name: AnswerSet.read(path.parent) for path in files}
