import csv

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


def test_keys_go_to_the_questions_that_are_to_be_decided(server, owner, new_page, tmp_path):
    tasks, codebook = tmp_path / "tasks.csv", tmp_path / "codebook.csv"
    tasks.write_text("text,gold_clear\nHello,yes\n")
    rows = "".join(f"{name},single,yes|no\n" for name in ("clear", "kind", "short"))
    codebook.write_text("question,type,choice\n" + rows)
    link = server.command("campaign", "create", "S", tasks, "--codebook", codebook).stdout.strip()
    for name, keys in (("Ann", "112"), ("Bo", "121")):
        page = join(new_page(), link, name)
        page.keyboard.type(keys)
        press_and_wait(page, "Enter")
    owner.reload()
    owner.get_by_role("link", name="S", exact=True).click()
    owner.get_by_role("link", name="Review", exact=True).click()
    owner.get_by_role("button", name="Start reviewing").click()
    expect(owner.locator(".question.current legend")).to_have_text("kind")
    owner.keyboard.type("22")
    press_and_wait(owner, "Enter")
    [row] = csv.DictReader(server.command("export", "S").stdout.splitlines())
    assert (row["clear"], row["kind"], row["short"]) == ("yes", "no", "no")
