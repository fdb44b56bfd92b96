"""Which fields a campaign's tasks show, and the format of each."""

from collections.abc import Mapping

from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import quoted
from crowdsift.app.files.tasks.formats import MEDIA, TEXT_FORMATS
from crowdsift.app.files.tasks.shown import Layout
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.common import campaigns


def layout_of(session: Session, campaign: Campaign) -> Layout:
    newest = select(Task).where(Task.within(campaign)).order_by(col(Task.position).desc())
    task = session.exec(newest.limit(1)).first()
    shown = tuple(field["name"] for field in (task and task.fields) or ())
    return Layout(shown, campaign.field_formats or {})


def text_formats(campaign: Campaign) -> dict[str, str]:
    """The format of each field that holds text. It can be changed without an import."""
    return {name: its for name, its in (campaign.field_formats or {}).items() if its != MEDIA}


def set_formats(instance: Instance, campaign_id: int, formats: Mapping[str, str]) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        for name, format in formats.items():
            if name not in text_formats(campaign) or format not in TEXT_FORMATS:
                raise UserError(f"{quoted(name)} cannot be shown as {quoted(format)}.")
        campaign.field_formats = {**(campaign.field_formats or {}), **formats}
