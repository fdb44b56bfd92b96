"""Campaigns that a team codes, written straight into the tables."""

from unittest.mock import patch

from lab import PASSWORD, QUICK_HASH, Visitor
from sqlmodel import select

from crowdsift.app.models import Allocation, Campaign, Membership, Task, Team, TeamDesign
from crowdsift.app.services.admin import owners
from crowdsift.app.services.common import campaigns

CODERS = ("Ann", "Ben", "Cy")


def with_team(made, names=CODERS, **design):
    """Deals every task of a `lab.Campaign` to everyone, in order. Returns {name: annotator}."""
    coders = {name: made.join(name) for name in names}
    with made.lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        campaign.has_team = True
        campaigns.invalidate(campaign)
        session.add(Team(campaign_id=made.id, design=TeamDesign.EVERYONE, **design))
        tasks = session.exec(select(Task).filter_by(campaign_id=made.id)).all()
        for member in session.exec(select(Membership).filter_by(campaign_id=made.id)).all():
            member.in_team = True
            theirs = {"campaign_id": made.id, "worker_id": member.worker_id}
            session.add_all(Allocation(**theirs, task_id=t.id, rank=t.position) for t in tasks)
    return {name: coder.reload() for name, coder in coders.items()}


def invited_reviewer(made, name):
    """A reviewer of the campaign, who has set their password and is logged in."""
    link = made.page("/reviewers").press("Add", name=name).page.select("[id^=setup-]")[-1]
    with patch.object(owners, "generate_password_hash", QUICK_HASH):
        return Visitor(made.lab.app).open(link["value"]).press("Set password", password=PASSWORD)
