"""Every page passes axe and fits a phone, with long and right-to-left text in it."""

import pytest
from browsing import axe_violations
from disputed import upload_sheet
from full_lab import AWKWARD, FullLab, get_pages
from lab import PASSWORD, table
from platform_study import prolific_id
from playwright.sync_api import expect
from real_server import Server

from crowdsift.app.services.admin import owners

FRAGMENTS = ("/warnings", "/agreement", "/media", "/plans/compare")
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "dark-phone": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"},
}


def path_of(url):
    return url.removeprefix("http://localhost")


def deeper_pages(lab):
    """Pages of codebooks, teams and language models that lie behind a link or an upload."""

    def linked(made, tab, selector):
        return made.page(tab).page.select_one(selector)["href"]

    asked = lab.owner.open("/").follow("Asked").url
    sheet = lab.owner.client.get(f"{lab.team.url}/conflicts/sheet.csv").data
    return [
        *(asked + tab for tab in ("/models", "/models/ask", "/models/prompt")),
        *(lab.coded.url + tab for tab in ("/questionnaire", "/gold", "/review/queue", "/report")),
        linked(lab.coded, "/questions", "[aria-label='Edit factors']"),
        linked(lab.coded, "/tasks", "td.wordy a"),
        linked(lab.team, "/team", "a[href$='hand-on']"),
        f"{lab.team.url}/report",
        upload_sheet(lab.team, sheet).url,
    ]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    lab = FullLab(tmp_path_factory.mktemp("site") / "lab")
    empty = lab.campaign(table(2), "Empty")
    eve = lab.annotator.url
    pages = [
        *("/login", "/nowhere", "/api/v1/docs", "/server/tokens/1/revoke"),
        path_of(lab.pictures.join_url),
        f"/setup/{owners.everyone(lab.instance)[-1].setup_token}",
        path_of(lab.study.url).replace("{{%PROLIFIC_PID%}}", prolific_id(2)),
        *(eve, f"{eve}/back", lab.participant.url, lab.rounds.join("Late").url),
        *(person.url for person in lab.candidates[:3]),
        *get_pages(lab.app, campaign_id=1, task_id=1, worker_id=1),
        *(empty.url + tab for tab in ("", "/annotators", "/training", "/review", "/pay")),
        *(lab.rounds.url + tab for tab in ("/training", "/domains", "/annotators")),
        *(lab.coded.url + tab for tab in ("", "/questions", "/results", "/tasks", "/review")),
        *(lab.coder.url, f"{lab.coder.url}/back", lab.coded.join("New").url),
        *(lab.team.url + tab for tab in ("", "/team", "/conflicts", "/recodes", "/reliability")),
        *(lab.conflict, lab.recoder.url, f"{lab.team.url}/reviewers"),
        *deeper_pages(lab),
        *(lab.study.campaign.url + tab for tab in ("/recruiting", "/pay")),
        *(lab.plan, lab.experiment, f"/plans/compare?plan={lab.plan[7:]}&plan={lab.plan[7:]}"),
        lab.plan.replace("plans", "jobs"),
        lab.upload(f"text,choices\n{AWKWARD},{AWKWARD}|no").url,
        lab.upload("text,choices\nfine,a|b\nbad,a").url,
    ]
    answers = f"task,text,worker,label\n1,{AWKWARD},{AWKWARD},yes\n1,{AWKWARD},b,no"
    lab.instance.close()
    server = Server(lab.folder)
    yield server, [page for page in dict.fromkeys(pages) if not page.endswith(FRAGMENTS)], answers
    server.kill()


@pytest.mark.parametrize("screen", SCREENS)
def test_every_page(site, new_page, screen, tmp_path):
    server, paths, answers = site
    page, faults = new_page(**SCREENS[screen]), []

    def check(name):
        expect(page.locator("[hx-trigger=load].htmx-request")).to_have_count(0)
        earlier = len(faults)
        page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))")
        for found in axe_violations(page):
            faults.append((page.url, found["id"], found["nodes"][0]["html"][:120]))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((page.url, "wider than the screen"))
        if len(faults) > earlier:
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
        assert page.title() != "ran"

    page.goto(f"{server.url}/login")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{server.url}/")
    for number, path in enumerate(paths):
        assert page.goto(server.url + path).ok or path == "/nowhere", path
        check(number)
    page.goto(f"{server.url}/answer-uploads")
    sent = {"name": "old.csv", "mimeType": "text/csv", "buffer": answers.encode()}
    page.get_by_label("Files of answers").set_input_files(sent)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("button", name="Create campaign")).to_be_visible()
    check("answers")
    page = new_page(**SCREENS[screen])
    page.goto(server.url + next(path for path in paths if path.startswith("/work/")))
    page.get_by_text("Your personal link").click()
    page.get_by_role("button", name="Sign out of this browser").click()
    page.wait_for_url("**/leave")
    check("left")
    assert not faults, "\n".join(map(str, faults))
