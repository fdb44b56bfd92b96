"""Long tables in which a worker has several rows for one task."""

from crowdsift.app.files.answers.controls import how_to_use_codebook
from crowdsift.app.files.answers.layout import Layout
from crowdsift.app.files.answers.single_choice import NotSingleChoice
from crowdsift.app.files.column_names import named

_SPAN_ENDS = (("start", "end"), ("startoffset", "endoffset"), ("spanstart", "spanend"))
# Up to this share of the rows, repeats are corrections or checks of consistency.
MOST_REPEATS = 0.2


def check_repeats(layout: Layout) -> list[str]:
    table = layout.table
    if not (layout.task and layout.worker):
        return []
    pairs = list(filter(all, zip(layout.task.values, layout.worker.values, strict=True)))
    repeats = len(pairs) - len(set(pairs))
    for ends in _SPAN_ENDS if repeats else ():
        columns = named(table.columns, ends)
        # Longer numbers are the times at which an answer was begun and given.
        cells = {cell for column in columns for cell in table.values(column)} - {""}
        if len(columns) == 2 and cells and all(c.isdigit() and len(c) < 9 for c in cells):
            raise NotSingleChoice(table.name, next(iter(layout.labels)), "spans")
    if repeats <= MOST_REPEATS * len(pairs):
        return []
    return [
        f"Warning: in {table.name}, {repeats:,} of {len(pairs):,} rows repeat a task and worker. "
        "If they answer different questions, give each question a task id of its own. "
        + how_to_use_codebook()
    ]
