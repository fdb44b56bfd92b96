"""Steps that several browser tests take."""

from lab import truth
from playwright.sync_api import expect


def create_campaign(owner, files, choices="yes, no"):
    """Returns the join link."""
    owner.get_by_role("button", name="New campaign").click()
    owner.get_by_label("Files", exact=True).set_input_files(files)
    owner.get_by_role("button", name="Upload").click()
    owner.locator("textarea[name=choices]").fill(choices)
    owner.get_by_role("button", name="Create campaign").click()
    return owner.get_by_label("Join link").input_value()


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Join").click()
    page.wait_for_url("**/work/*")
    return page


def press_and_wait(page, key):
    """Presses a key, and waits for the card to be replaced."""
    card = page.locator("#desk article").first.element_handle()
    page.keyboard.press(key)
    card.wait_for_element_state("hidden")
    expect(page.locator(".htmx-request, .htmx-settling, .htmx-swapping")).to_have_count(0)


def answer_by_key(page, choose=truth):
    choice = choose(page.locator(".task-text").inner_text())
    button = page.get_by_role("button", name=choice, exact=True)
    press_and_wait(page, button.get_attribute("data-key"))
