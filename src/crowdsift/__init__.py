"""Infer labels from a crowd's answers, and decide who should answer what."""

from importlib import import_module as _import_module
from pathlib import Path as _Path
from typing import TYPE_CHECKING

# Git for Windows checks symlinks out as plain files; the real folders are at the repo's root.
if not (_Path(__file__).parent / "algorithms").is_dir():
    __path__.append(str(_Path(__file__).resolve().parents[2]))

if TYPE_CHECKING:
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

# Each name is loaded on first use, as every command and the server pass through this file.
_MODULES = {
    "Forecast": "simulator.forecast.accuracy",
    "LabError": "client.errors",
    "Labelling": "algorithms.engine.labelling",
    "Overlap": "algorithms.assignment.overlap",
    "Result": "algorithms.inference.aggregation",
    "Screening": "algorithms.screening.screening",
    "aggregate": "algorithms.inference.aggregation",
    "alt_test": "algorithms.quality.alternative_annotator",
    "connect": "client.lab",
    "embed": "app.runtime.embedding",
    "forecast": "simulator.forecast.accuracy",
    "prevalence": "algorithms.quality.prevalence",
    "rank": "algorithms.inference.ranking",
}

if not TYPE_CHECKING:  # Or a type checker would pass any misspelt name.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
