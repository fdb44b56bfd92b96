"""Adds plain rows of predictions to a campaign's tasks: all of them, or none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sqlmodel import Session, select

from crowdsift.app.errors import UserError
from crowdsift.app.files.choices import loosely
from crowdsift.app.files.predictions.checking import Offer, check_rows
from crowdsift.app.files.predictions.reader import PredictionRow
from crowdsift.app.files.tasks.gold import without_point
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import cleanup, steps
from crowdsift.app.services.importing.prediction_changes import PredictionChanges, plan
from crowdsift.app.services.importing.writing import QUESTIONS_CHANGED
from crowdsift.app.services.tasks.choices import choices_by_task, former_texts
from crowdsift.app.storage.codebooks import load_codebook


def add_predictions(
    instance: Instance,
    campaign_id: int,
    rows: Iterable[PredictionRow],
    progress: Progress = lambda share: None,
    *,
    source: str = "The table",
    skip_invalid: bool = False,
    by_text: bool = False,
) -> PredictionChanges:
    """Stores each prediction in place of the same model's earlier one.

    A row names its task by id, or `by_text`. `source` is what messages call the rows.
    """

    def unchanged(session: Session) -> Campaign:
        stored = campaigns.load(session, campaign_id)
        if stored.codebook_version != campaign.codebook_version:
            raise UserError(QUESTIONS_CHANGED)
        return stored

    with cleanup.importing(instance):
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            ids = task_ids(session, campaign)
            if by_text:
                rows = _by_text(rows, names_by_text(session, campaign))
            else:
                rows = (
                    r if r.task in ids else r._replace(task=without_point(r.task)) for r in rows
                )
            offers = _offers(session, campaign, ids)
            checked = check_rows(rows, offers, load_codebook(session, campaign))
            checked.refuse_unusable(source, skip_invalid)
            planned, changes = plan(session, campaign, checked.guesses, ids, instance.clock())
        if planned:
            steps.store(instance, campaign_id, planned, progress)
            steps.commit(instance, campaign_id, unchanged)
    changes.notes += checked.notes
    return changes


def task_ids(session: Session, campaign: Campaign) -> dict[str, int]:
    return dict(session.exec(select(Task.name, Task.id).where(Task.within(campaign))).all())


def names_by_text(session: Session, campaign: Campaign) -> dict[str, list[str]]:
    """The tasks that show each text, which is spelt `loosely`."""
    names = defaultdict(list)
    for name, text in session.exec(select(Task.name, Task.text).where(Task.within(campaign))):
        if text.strip():
            names[loosely(text)].append(name)
    return dict(names)


def _by_text(rows: Iterable[PredictionRow], names: dict[str, list[str]]) -> Iterator[PredictionRow]:
    for row in rows:
        first, *others = names.get(loosely(row.task), [""])
        if not first:
            yield row._replace(problem="No task has this text. Add a column “task” with the ids.")
        elif others:
            yield row._replace(problem="Several tasks have this text. Add a column “task” of ids.")
        else:
            yield row._replace(task=first)


def _offers(session: Session, campaign: Campaign, ids: dict[str, int]) -> dict[str, Offer]:
    former = former_texts(session, campaign.id)
    offers = {
        task: Offer(tuple(own), tuple(former.get(task, {}).items()), is_own=task is not None)
        for task, own in choices_by_task(session, campaign.id).items()
    }
    shared = offers.get(None, Offer())
    return {name: offers.get(task, shared) for name, task in ids.items()}
