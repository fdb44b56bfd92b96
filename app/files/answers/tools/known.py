"""The tools whose exports are read, in the order in which they are tried."""

from collections.abc import Callable

from crowdsift.app.files.answers.layout import ColumnOptions, Layout
from crowdsift.app.files.answers.tools import (
    doccano,
    figure_eight,
    google_forms,
    label_studio,
    mturk,
    potato,
    qualtrics,
    toloka,
    zooniverse,
)
from crowdsift.app.files.tables.table import Table

TOOLS = [
    (mturk.recognises, mturk.layout),
    (toloka.recognises, toloka.layout),
    (figure_eight.recognises, figure_eight.layout),
    (label_studio.recognises, label_studio.layout),
    (zooniverse.recognises, zooniverse.layout),
    (potato.recognises, potato.layout),
    (qualtrics.recognises, qualtrics.layout),
    (doccano.recognises, doccano.layout),
    (google_forms.recognises, google_forms.layout),
]


def tool_layout(table: Table) -> Callable[[Table, ColumnOptions], Layout] | None:
    """How to lay the table out, if it is a tool's export."""
    return next((layout for recognises, layout in TOOLS if recognises(table)), None)
