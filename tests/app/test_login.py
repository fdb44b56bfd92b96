import pytest
from lab import PASSWORD, Visitor, table

from crowdsift.app.services import addresses, owners


def test_login_leads_back_to_the_page_wanted(lab):
    campaign = lab.campaign(table(1))
    visitor = Visitor(lab.app).open(f"{campaign.url}/tasks")
    assert "not right" in visitor.press("Log in", password="wrong").text
    assert visitor.press("Log in", password=PASSWORD).url == f"{campaign.url}/tasks"
    assert visitor.press("Log out").open(campaign.url).url.startswith("/login")


@pytest.mark.parametrize("wanted", ["//example.org", "https://example.org", "/\\example.org"])
def test_login_never_leads_off_the_site(lab, wanted):
    assert (
        Visitor(lab.app).open(f"/login?next={wanted}").press("Log in", password=PASSWORD).url == "/"
    )


def test_reset_ends_logins_and_its_link_works_once(lab):
    link = f"/setup/{owners.reset_password(lab.instance).setup_token}"
    assert lab.owner.open("/").url == "/login"
    assert lab.owner.open(link).press("Set password", password="short").status == 400
    assert lab.owner.press("Set password", password="long enough").url == "/"
    assert Visitor(lab.app).open(link).status == 404


def test_guessing_is_cut_off(lab):
    visitor = Visitor(lab.app)
    statuses = [visitor.open("/login").press("Log in", password="no").status for _ in range(11)]
    assert statuses == [400] * 10 + [429]


def test_post_without_the_csrf_token_changes_nothing(lab):
    campaign = lab.campaign(table(1))
    assert lab.owner.post(f"{campaign.url}/settings/state", {"state": "closed"}).status == 400
    assert campaign.join("a").task


def test_join_link_says_who_can_open_it(lab):
    campaign = lab.campaign(table(1))
    assert "this machine only" in campaign.page().text
    addresses.note_listening(lab.instance, "192.0.2.7", 8350)
    assert "this machine only" not in campaign.page().text
    assert lab.owner.page.select_one("#join-link")["value"].startswith(
        "http://192.0.2.7:8350/join/"
    )
    lab.owner.open("/server").press("Save address", base_url="https://lab.example.org/cs/")
    link = campaign.page().page.select_one("#join-link")["value"]
    assert link.startswith("https://lab.example.org/cs/join/")
