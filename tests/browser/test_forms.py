import pytest
from browsing import create_campaign
from lab import table
from playwright.sync_api import expect


@pytest.fixture
def link(owner, tmp_path):
    (tmp_path / "tasks.csv").write_text(table(3))
    return create_campaign(owner, tmp_path / "tasks.csv")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_settings_keep_other_sections_and_ignore_hidden_fields(owner, link):
    owner.get_by_role("link", name="Settings").click()
    owner.get_by_role("textbox", name="Instructions").fill("Be **careful**.")
    owner.get_by_label("Choice 2").fill("odd")
    owner.get_by_label("Stop at confidence").fill("7")
    button(owner, "Save collection rules").click()
    expect(owner.get_by_label("Stop at confidence")).to_be_focused()
    owner.get_by_label("After a fixed number").check()
    button(owner, "Save collection rules").click()

    expect(owner.get_by_role("status")).to_have_text("Saved.")
    expect(owner.locator("#rendered strong")).to_have_text("careful")
    expect(owner.get_by_text("not saved yet")).to_have_count(2)
    button(owner, "Save choices").click()
    expect(owner.get_by_text("not saved yet")).to_have_count(1)
    expect(owner.get_by_role("textbox", name="Instructions")).to_have_value("Be **careful**.")

    elsewhere = owner.context.new_page()
    elsewhere.goto(owner.url)
    elsewhere.get_by_role("textbox", name="Instructions").fill("Be quick.")
    button(elsewhere, "Save instructions").click()
    expect(elsewhere.get_by_role("status")).to_have_text("Saved.")
    expect(elsewhere.get_by_label("Choice 2")).to_have_value("odd")
    with owner.expect_navigation():
        button(owner, "Save collection rules").click()
    expect(owner.get_by_text("not saved yet")).to_have_count(1)
    button(owner, "Save instructions").click()
    expect(owner.get_by_role("alert")).to_contain_text("Instructions: now “Be quick.”")


def test_a_double_click_joins_once_and_does_not_reach_the_next_page(owner, link, new_page):
    person = new_page()
    person.goto(link)
    person.get_by_label("Your name").fill("Ann")
    button(person, "Join").dblclick()
    expect(person.locator("#answer")).to_be_visible()

    owner.get_by_role("link", name="Tasks", exact=True).click()
    owner.get_by_role("link", name="Is 2 even?").click()
    button(owner, "Retire").click()
    button(owner, "Bring back").hover()
    sent = []
    owner.on("request", lambda request: sent.append(request.method))
    owner.mouse.down(click_count=2)
    owner.mouse.up(click_count=2)
    owner.reload()
    expect(button(owner, "Bring back")).to_be_visible()
    assert "POST" not in sent


def test_choices_typed_before_the_scripts_arrive_reach_the_preview(owner, tmp_path):
    (tmp_path / "two.csv").write_text("text\nIs it red?\nIs it round?")
    owner.get_by_role("button", name="New campaign").click()
    owner.get_by_label("Files", exact=True).set_input_files(tmp_path / "two.csv")
    owner.wait_for_load_state()
    held = []
    owner.route("**/htmx.min.js*", lambda route: held.append(route))
    with owner.expect_request("**/htmx.min.js*"):
        owner.get_by_role("button", name="Upload").click()
    owner.locator("textarea[name=choices]").fill("yes, no")
    held[0].continue_()
    expect(owner.get_by_role("heading", name="2 new tasks")).to_be_visible()
