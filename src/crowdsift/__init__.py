"""Infer labels from a crowd's answers, and decide who should answer what."""

from pathlib import Path as _Path

# Git for Windows checks symlinks out as plain files; the real folders are at the repo's root.
if not (_Path(__file__).parent / "algorithms").is_dir():
    __path__.append(str(_Path(__file__).resolve().parents[2]))

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.engine.labelling import Labelling
from crowdsift.algorithms.inference.aggregation import Result, aggregate
from crowdsift.algorithms.inference.ranking import rank
from crowdsift.algorithms.quality.alternative_annotator import alt_test
from crowdsift.algorithms.quality.prevalence import prevalence
from crowdsift.algorithms.screening.screening import Screening
from crowdsift.app.runtime.embedding import embed
from crowdsift.client.errors import LabError
from crowdsift.client.lab import connect
from crowdsift.simulator.forecast.accuracy import Forecast, forecast

__all__ = [
    "Forecast",
    "LabError",
    "Labelling",
    "Overlap",
    "Result",
    "Screening",
    "aggregate",
    "alt_test",
    "connect",
    "embed",
    "forecast",
    "prevalence",
    "rank",
]
