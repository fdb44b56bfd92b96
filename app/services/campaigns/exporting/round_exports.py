"""What a team's exports say of versions and rounds."""

from collections import defaultdict
from collections.abc import Iterator

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, AnswerPhase, Campaign, Membership, Recode, Task
from crowdsift.app.services.campaigns.exporting.export_table import Export, yes_or_no
from crowdsift.app.services.importing import steps
from crowdsift.app.services.results.profiles import response_cells
from crowdsift.app.services.tasks.recodes import IS_DONE
from crowdsift.app.storage.coding import FIRST_ROUND, as_codebook, read_coding


def with_rounds(instance: Instance, campaign: Campaign, table: Export) -> Export:
    """Adds to each answer the codebook's version and the round in which it was last given."""
    given = select(Task.name, Answer.task_id, Answer.worker_id, Answer.version).join(Task)
    with steps.whole_view(instance, campaign.id) as (session, _):
        recoded = _recoded(session, campaign.id)
        latest = {pair: round for round in sorted(recoded) for pair in recoded[round]}
        cells: dict[tuple[Cell, Cell], list[Cell]] = {
            (name, worker): [version or None, latest.get((task, worker), FIRST_ROUND)]
            for name, task, worker, version in session.exec(
                given.where(Answer.campaign_id == campaign.id)
            )
        }
    return Export(
        [*table.columns, *free_names(["version", "round"], table.columns)],
        ([*row, *cells.get((row[0], row[1]), [None, None])] for row in table.rows),
        table.identifying,
    )


def round_table(instance: Instance, campaign: Campaign) -> Export:
    """A row for each first answer, and then for each recode, with all of its responses."""
    with steps.whole_view(instance, campaign.id) as (session, campaign):
        codebook = as_codebook(session, campaign)
        recoded = _recoded(session, campaign.id)
        names = dict(session.exec(select(Task.id, Task.name).where(Task.within(campaign))).all())
        left_out = select(Membership.worker_id).filter_by(campaign_id=campaign.id, excluded=True)
        excluded = set(session.exec(left_out))
        ours = (col(Answer.campaign_id) == campaign.id, col(Answer.phase) != AnswerPhase.LEARNING)

        def rows() -> Iterator[list[Cell]]:
            earlier: dict[int, Responses] = {}
            for round in (FIRST_ROUND, *sorted(recoded)):
                for one in read_coding(session, codebook, *ours, after=round):
                    if round == FIRST_ROUND or (one.task_id, one.worker_id) in recoded[round]:
                        changed = one.responses != earlier.setdefault(one.id, one.responses)
                        earlier[one.id] = one.responses
                        yield [
                            *(names[one.task_id], one.worker_id),
                            *response_cells(list(codebook.questions), one.responses),
                            *(one.version or None, round),
                            None if round == FIRST_ROUND else yes_or_no(changed),
                            yes_or_no(one.worker_id in excluded),
                        ]

        columns = ["task", "worker"]
        columns += free_names([question.name for question in codebook.questions], columns)
        columns += free_names(["version", "round", "changed", "excluded"], columns)
        return Export(columns, list(rows()), frozenset())


def _recoded(session: Session, campaign_id: int) -> dict[int, set[tuple[int, int]]]:
    """By round, the task and worker of each recode that is done."""
    done = select(Recode.round, Recode.task_id, Recode.worker_id).filter_by(campaign_id=campaign_id)
    found = defaultdict(set)
    for round, task, worker in session.exec(done.where(IS_DONE)):
        found[round].add((task, worker))
    return dict(found)
