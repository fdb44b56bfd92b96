"""Keeps what a team agreed on afterwards from coming in as gold."""

from collections.abc import Mapping

from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.models import Answer, Campaign, Gold
from crowdsift.app.models.tasks import KNOWN_AHEAD

USE_THE_SHEET = (
    "Gold is known before people code, and is used to train and check them. If this is what the "
    "team agreed on afterwards, upload it as decisions on the Conflicts page."
)


def refuse_late_gold(session: Session, campaign: Campaign, golden: Mapping[int, str]) -> None:
    """Refuses to make gold of tasks that the team has coded. `golden` has their names by id."""
    gold = select(Gold.task_id).where(col(Gold.role).in_(KNOWN_AHEAD))
    coded = select(Answer.task_id).filter_by(campaign_id=campaign.id).distinct()
    coded = coded.where(~col(Answer.task_id).in_(gold.filter_by(campaign_id=campaign.id)))
    if late := [golden[task] for task in session.exec(coded) if task in golden]:
        raise UserError(
            f"The file gives gold to {counted(len(late), 'task')} that the team has coded: "
            f"{listed(late)}. {USE_THE_SHEET} To import the rest, leave the gold column out."
        )


def gold_left_out(tasks: int) -> str:
    """The note for a file of answers that also marks gold."""
    return f"Left out the file’s gold for {counted(tasks, 'task')}. {USE_THE_SHEET}"
