"""The table of a campaign's tasks, without what anyone said of them."""

from collections.abc import Iterator

from sqlmodel import col, select

from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.files.tasks.columns import TASK_LIST
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.campaigns.exporting.export_table import (
    Export,
    choices_cell,
    without_clashes,
    yes_or_no,
)
from crowdsift.app.services.common.domains import domain_names
from crowdsift.app.services.importing import steps
from crowdsift.app.services.tasks.choices import choices_by_task
from crowdsift.app.storage.fields import shown_cells


def task_table(instance: Instance, campaign: Campaign) -> Export:
    """A row a task: our columns, then what it shows, then the lab's other columns."""
    with steps.whole_view(instance, campaign.id) as (session, campaign):
        in_order = select(Task).where(Task.within(campaign)).order_by(col(Task.position))
        tasks = [(task, shown_cells(task)) for task in session.connection().execute(in_order)]
        domains, own = domain_names(session), choices_by_task(session, campaign.id)
    shown = list(dict.fromkeys(name for _, cells in tasks for name in cells))
    extra = list(dict.fromkeys(name for task, _ in tasks for name in task.extra))

    def rows() -> Iterator[list[Cell]]:
        for task, cells in tasks:
            yield [
                task.name,
                domains[task.domain_id or campaign.domain_id],
                choices_cell(list(own.get(task.id, ()))),
                yes_or_no(task.retired),
                *map(cells.get, shown),
                *map(task.extra.get, extra),
            ]

    return Export(without_clashes(TASK_LIST, shown + extra), rows())
