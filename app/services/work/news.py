"""Which changes to the codebook a team's coder has yet to read."""

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.app.models import Answer, CodebookVersion
from crowdsift.app.services.work.transaction import WorkTransaction


def unread(transaction: WorkTransaction) -> list[CodebookVersion]:
    """The versions since the coder last worked, oldest first. A newcomer has none."""
    session, campaign, member = transaction.session, transaction.campaign, transaction.membership
    if not campaign.has_team or member.told_version == campaign.codebook_version:
        return []
    theirs = (Answer.campaign_id == campaign.id, Answer.worker_id == member.worker_id)
    worked_under = session.exec(select(func.max(Answer.version)).where(*theirs)).one()
    news = []
    if worked_under is not None:
        later = select(CodebookVersion).filter_by(campaign_id=campaign.id)
        later = later.where(CodebookVersion.version > (member.told_version or worked_under))
        versions = session.exec(later.order_by(col(CodebookVersion.version)))
        news = [version for version in versions if version.changes or version.note]
    if not news:
        member.told_version = campaign.codebook_version
    return news


def mark_read(transaction: WorkTransaction, version: int) -> None:
    """Notes the changes up to the version that was on the page, so that later ones still show."""
    member, latest = transaction.membership, transaction.campaign.codebook_version
    member.told_version = max(member.told_version, min(version, latest))
