import pytest
from lab import PASSWORD, Visitor, fields_of, table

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


def add_owner(lab, name):
    link = lab.owner.open("/server").press("Add", name=name).page.select_one("[id^=setup]")["value"]
    return Visitor(lab.app).open(link).press("Set password", password="another one")


def test_a_co_owner_logs_in_by_name_until_removed(lab):
    campaign = lab.campaign(table(1))
    colleague = add_owner(lab, "Zoë")
    assert lab.owner.open("/server").press("Add", name=" ZOË").status == 400
    assert colleague.press("Log out").press("Log in", name="zoë", password=PASSWORD).status == 400
    colleague.press("Log in", name="zoë", password="another one")
    assert colleague.open(campaign.url).url == campaign.url
    lab.owner.open("/server").press("Remove")
    assert colleague.open(campaign.url).url.startswith("/login")
    assert colleague.press("Log in", name="zoë", password="another one").status == 400


def test_an_owner_is_always_left_and_the_command_resets_the_oldest(lab):
    colleague = add_owner(lab, "Zoë").open("/server")
    form = fields_of(colleague.form("Remove")[0])
    assert "cannot remove yourself" in colleague.post("/server/owners/2/remove", form).text
    colleague.open("/server").press("Remove")
    assert lab.owner.open("/").url == "/login"
    assert owners.reset_password(lab.instance).name == "Zoë"


def test_changing_ones_password_ends_other_logins(lab):
    elsewhere = Visitor(lab.app).open("/login").press("Log in", password=PASSWORD)
    assert lab.owner.open("/server").press("Change password").open("/").url == "/"
    lab.owner.open("/server").press("Change password").press("Set password", password="a new one")
    assert (lab.owner.url, elsewhere.open("/").url) == ("/", "/login")


def test_a_path_in_the_address_works_whether_or_not_a_proxy_strips_it(lab):
    lab.owner.open("/server").press("Save address", base_url="https://lab.example.org/a/b")
    for path in ("/a/b/server", "/server", "/a/b"):
        assert lab.owner.open(path).page.select_one("a.brand")["href"] == "/a/b/"
    cookies = [
        lab.app.test_client().get("/login", base_url=root).headers["Set-Cookie"]
        for root in ("http://lab.example.org", "http://localhost")
    ]
    assert cookies[0].endswith("; Secure; HttpOnly; Path=/a/b; SameSite=Lax")
    forwarded = lab.app.test_client().get("/login", headers={"X-Forwarded-For": "192.0.2.1"})
    assert "Secure" in forwarded.headers["Set-Cookie"]
    assert cookies[1].endswith("; HttpOnly; Path=/; SameSite=Lax") and "Secure" not in cookies[1]
    lab.owner.open("/server").press("Save address", base_url="")
    assert (lab.owner.status, lab.owner.url) == (200, "/server")


@pytest.mark.parametrize("path", ["/work", "//other.example", "/a b", "/..", "/a?b", "/a;b"])
def test_an_unusable_path_is_refused(lab, path):
    saved = lab.owner.open("/server").press("Save address", base_url=f"https://lab.example{path}")
    assert saved.status == 400
