"""Fills the report's template, without Flask, so that the command line can too."""

from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from crowdsift.app.files.problems import counted
from crowdsift.app.report import wording
from crowdsift.app.report.figures import figures_of
from crowdsift.app.report.source import ReportSource

NOT_AVAILABLE = "not available"


def render_report(source: ReportSource) -> str:
    """One HTML file that runs no script, fetches nothing and names no worker."""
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
    figures = figures_of(source)
    return pages.get_template("report.html").render(
        source=source,
        figures=figures,
        method=wording.method_phrase(source.method),
        paragraph=wording.paragraph(source, figures),
        sources=wording.sources(source, figures),
        version=version("crowdsift"),
    )
