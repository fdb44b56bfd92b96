"""Steps that several browser tests take."""

from axe_playwright_python.base import AXE_SCRIPT
from lab import truth
from playwright.sync_api import expect


def create_campaign(owner, files, choices="yes, no", way=None):
    """Returns the join link."""
    owner.get_by_role("button", name="New campaign").click()
    owner.get_by_label("Files", exact=True).set_input_files(files)
    if way:
        owner.get_by_role("radio", name=way).check()
    owner.get_by_role("button", name="Upload").click()
    owner.locator("textarea[name=choices]").fill(choices)
    owner.get_by_role("button", name="Create campaign").click()
    return owner.get_by_label("Join link").input_value()


def axe_violations(page):
    """Only these leave the browser, as the list of what passed is slow to send."""
    page.evaluate(AXE_SCRIPT)
    return page.evaluate("axe.run({resultTypes: ['violations']}).then((all) => all.violations)")


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Join").click()
    page.wait_for_url("**/work/*")
    return page


def press_and_wait(page, key):
    """Presses a key, and waits for the card to be replaced."""
    card = page.locator("#card article").first.element_handle()
    page.keyboard.press(key)
    card.wait_for_element_state("hidden")
    expect(page.locator(".htmx-request, .htmx-settling, .htmx-swapping")).to_have_count(0)


def answer_by_key(page, choose=truth):
    choice = choose(page.locator(".task-text").inner_text())
    button = page.get_by_role("button", name=choice, exact=True)
    press_and_wait(page, button.get_attribute("data-key"))
