"""Renames a choice in every task that offers it."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout
from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import quoted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Choice, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import cleanup
from crowdsift.app.services.tasks import choices

CHOICES_PER_STEP = 200
PATIENCE_SECONDS = 2
MOST_SUGGESTED = 200
SUGGESTED_FROM = 20_000  # Choices read, so that a large campaign's settings open at once.


def common_choices(instance: Instance, campaign_id: int) -> list[str]:
    """The commonest texts among tasks' own choices. Empty if no task has its own."""
    own = select(Choice.text).where(Choice.campaign_id == campaign_id, col(Choice.task_id) > 0)
    text = own.limit(SUGGESTED_FROM).subquery().c.text
    commonest = select(text).group_by(text).order_by(func.count().desc(), text)
    with instance.db.read() as session:
        return list(session.exec(commonest.limit(MOST_SUGGESTED)))


def rename_everywhere(instance: Instance, campaign_id: int, old: str, new: str) -> int:
    """Renames a choice in all of a campaign's tasks.

    Returns how many tasks offer the choice. If it is cut off, doing it again finishes it.
    """
    old, new = old.strip(), choices.checked_choice(new)
    if old == new:
        raise UserError("The new text is the same as the old.")
    with _between_imports(instance):
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            choices.refuse_with_codebook(campaign)
            left = _lists_with(session, campaign_id, old)
            if not left:
                raise UserError(f"No task has the choice {quoted(old)}, so nothing was renamed.")
            if both := left.keys() & _lists_with(session, campaign_id, new).keys():
                raise _clash(session, min(both, key=lambda task_id: task_id or 0), old, new)
            tasks = len(left.keys() - {None})
            if None in left:
                with_own = select(func.count(col(Choice.task_id).distinct()))
                with_own = with_own.where(Choice.campaign_id == campaign_id)
                tasks += campaign.size - session.exec(with_own).one()

        def rename_some(session: Session) -> bool:
            some = [left.popitem()[1] for _ in range(min(CHOICES_PER_STEP, len(left)))]
            still = select(Choice).where(col(Choice.id).in_(some), Choice.text == old)
            found = session.exec(still).all()
            # A task's own page may have given it the new text meanwhile.
            among = col(Choice.task_id).in_([choice.task_id for choice in found])
            taken = set(session.exec(select(Choice.task_id).where(among, Choice.text == new)))
            for choice in found:
                if choice.task_id not in taken:
                    choices.rename(choice, new)
            session.flush()
            return bool(left)

        instance.db.write_in_chunks(rename_some)
    return tasks


@contextmanager
def _between_imports(instance: Instance) -> Iterator[None]:
    """Holds the import lock for the block.

    An import holds choices by their text, so none may be under way.
    """
    try:
        turn = instance.import_lock().acquire(PATIENCE_SECONDS)
    except Timeout:
        raise UserError("An import is under way. Rename the choice when it is done.") from None
    with turn:
        cleanup.remove_unseen_rows(instance)
        yield


def _lists_with(session: Session, campaign_id: int, text: str) -> dict[int | None, int]:
    """{task id: choice id} for this text. The shared choices are under None."""
    query = select(Choice.task_id, Choice.id)
    return dict(session.exec(query.where(Choice.plain(campaign_id), Choice.text == text)).all())


def _clash(session: Session, task_id: int | None, old: str, new: str) -> UserError:
    where = f"Task {quoted(session.get_one(Task, task_id).name)}" if task_id else "The campaign"
    return UserError(
        f"{where} has both {quoted(old)} and {quoted(new)}, and two choices cannot have the same "
        "text. Nothing was renamed."
    )
