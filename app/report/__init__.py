"""The quality report: one printable HTML file for a paper's appendix."""

from crowdsift.app.report.page import render_report
from crowdsift.app.report.scale import numeric_order
from crowdsift.app.report.source import CollectionFacts, ReportSource

__all__ = ["CONTENT_POLICY", "CollectionFacts", "ReportSource", "numeric_order", "render_report"]

# The report is one self-contained file, so its styles are inline; nothing may run.
CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
