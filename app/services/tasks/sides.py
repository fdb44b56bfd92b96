"""Checks that a campaign's tasks have the two things that a pair compares."""

from sqlmodel import Session

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.models import Campaign
from crowdsift.app.storage.plain_sql import plain_sql

_WITHOUT_SIDES = (
    "SELECT count(*) FROM task WHERE campaign_id = ? AND position < ? AND NOT retired AND 2 > ("
    " SELECT count(DISTINCT lower(json_extract(value, '$.name'))) FROM json_each(task.fields)"
    " WHERE lower(json_extract(value, '$.name')) IN ('a', 'b'))"
)


def check_sides(session: Session, campaign: Campaign) -> None:
    """Refuses a pair while any task does not show both `a` and `b`."""
    [(lacking,)] = plain_sql(session, _WITHOUT_SIDES, campaign.id, campaign.size)
    if lacking:
        raise UserError(
            "A pair compares the columns “a” and “b” of a task, and "
            f"{counted(lacking, 'task does', 'tasks do')} not show both. Import the tasks again "
            "with those two among the columns to show, and then add the question."
        )
