"""Fills the report's template, without Flask, so that the command line can too."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crowdsift.algorithms.quality.alternative_annotator import EPSILONS
from crowdsift.app.files.problems import counted
from crowdsift.app.report import citations, model_wording, wording
from crowdsift.app.report.figures import Origin, figures_of
from crowdsift.app.report.model_source import NO_MODELS, ModelSource
from crowdsift.app.report.source import ReportSource

NOT_AVAILABLE = "not available"


def render_report(
    source: ReportSource, models: ModelSource = NO_MODELS, *, save_as: str | None = None
) -> str:
    """One HTML file that runs no script, fetches nothing and names no worker.

    With `save_as`, a Save button downloads the report under that name. The button holds the file,
    so what is saved is what was read, even if answers have come since.
    """
    figures = figures_of(source)
    content = {
        "source": source,
        "figures": figures,
        "Origin": Origin,
        "paragraph": wording.paragraph(source, figures),
        "collection": " ".join(wording.collection(source, figures)),
        "labelling": " ".join(wording.labelling(source, figures)),
        "calibrated_on": wording.calibration_basis(
            source.result.calibrated_on, source.calibrating_audits
        ),
        "cited": citations.cited(source, figures),
    }
    return render("review/report.html", content, models, save_as)


def render(
    name: str, content: Mapping[str, object], models: ModelSource, save_as: str | None
) -> str:
    """Adds the models' part to the `paragraph`, and lists the works that are `cited`."""
    use = list(model_wording.use(models))
    content = {
        **content,
        "models": models,
        "model_use": " ".join(use),
        "epsilons": EPSILONS,
        "paragraph": " ".join([str(content["paragraph"]), *use, *model_wording.findings(models)]),
        "sources": citations.cited_in(f"{content['cited']} {model_wording.cited(models)}"),
    }
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parents[2] / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(
        counted=counted,
        number="{:,}".format,
        percent=lambda share: NOT_AVAILABLE if share is None else f"{share:.1%}",
        coefficient=lambda value: NOT_AVAILABLE if value is None else f"{value:z.3f}",
    )
    template = pages.get_template(name, globals={"version": version("crowdsift")})
    file = template.render(content, save_as=None)
    if save_as is None:
        return file
    return template.render(content, save_as=save_as, file=f"data:text/html,{quote(file)}")
