from browsing import answer_by_key, create_campaign, join, press_and_wait
from lab import table, truth, wrong
from playwright.sync_api import expect


def test_queue_is_worked_through_by_keyboard(owner, new_page, tmp_path):
    (tmp_path / "numbers.csv").write_text(table(2))
    link = create_campaign(owner, tmp_path / "numbers.csv")
    for name, choose in (("first", truth), ("second", wrong)):
        page = join(new_page(), link, name)
        for _ in range(2):
            answer_by_key(page, choose)
    owner.get_by_role("link", name="Review", exact=True).click()
    expect(owner.get_by_text("Krippendorff")).to_be_visible()
    owner.get_by_role("button", name="Start reviewing").click()
    owner.wait_for_load_state()
    for key, waiting in (("1", 1), ("u", 2), ("2", 1), ("s", 0)):
        press_and_wait(owner, key)
        expect(owner.get_by_text(f"{waiting} waiting")).to_be_visible()
    owner.keyboard.press("d")
    expect(owner.get_by_text("1 task decided so far")).to_be_visible()
