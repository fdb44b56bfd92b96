"""A campaign's codebook, instructions and versions, for a report's appendix."""

from collections import Counter

from sqlmodel import Session, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.models import Campaign, CodebookVersion
from crowdsift.app.report.appendix import Appendix, Version


def appendix_of(
    session: Session, campaign: Campaign, codebook: Codebook, answers: ResponseTable
) -> Appendix:
    """Versions from before the first of the `answers` were drafts, and are left out."""
    given = Counter(version or codebook.version for version in answers.version.tolist())
    stored = select(CodebookVersion).where(CodebookVersion.campaign_id == campaign.id)
    changes = {row.version: (row.changes, row.note) for row in session.exec(stored)}
    versions = [
        Version(number, given[number], *changes.get(number, ([], "")))
        for number in range(min(given, default=codebook.version), codebook.version + 1)
    ]
    return Appendix(codebook, campaign.instructions, versions)
