"""A reviewer logs in for one campaign's conflicts. `test_access.py` walks every route as one."""

import pytest
from lab import PASSWORD, Visitor, table
from teams import invited_reviewer, with_team

from crowdsift.app.services.campaigns.deletion import delete_campaign


@pytest.fixture
def made(lab):
    campaign = lab.campaign(table(2))
    with_team(campaign)
    return campaign


def test_a_reviewer_lands_on_the_conflicts_and_is_no_owner(lab, made):
    reviewer = invited_reviewer(made, "Rey")
    assert (reviewer.url, reviewer.status) == (f"{made.url}/conflicts", 200)
    assert not reviewer.page.select(".tabs")
    assert "Rey" not in lab.owner.open("/server").text
    assert "There is a reviewer called" in lab.owner.press("Add", name="rey").text


def test_the_sole_owner_still_logs_in_without_a_name(lab, made):
    invited_reviewer(made, "Rey")
    assert Visitor(lab.app).open("/login").press("Log in", password=PASSWORD).url == "/"
    named = Visitor(lab.app).open("/login").press("Log in", name="Rey", password=PASSWORD)
    assert named.url == f"{made.url}/conflicts"


@pytest.mark.parametrize("button", ["Remove", "Reset password"])
def test_removing_or_resetting_logs_them_out(made, button):
    reviewer = invited_reviewer(made, "Rey")
    made.page("/reviewers").press(button)
    assert reviewer.open(f"{made.url}/conflicts").url.startswith("/login")


def test_deleting_the_campaign_deletes_its_reviewers(lab, made):
    reviewer = invited_reviewer(made, "Rey")
    delete_campaign(lab.instance, made.id, "Numbers")
    assert reviewer.open("/").url == "/login"


def test_a_campaign_without_a_team_takes_no_reviewer(lab):
    page = lab.campaign(table(2)).page("/reviewers").press("Add", name="Rey")
    assert page.status == 400 and "Only a campaign with a team" in page.text
