from browsing import answer_by_key, create_campaign, join, press_and_wait
from lab import table, truth, wrong
from playwright.sync_api import expect


def do_round(page, number, tasks, choose):
    expect(page.get_by_text(f"Round {number}: task 1 of {tasks}")).to_be_visible()
    for done in range(1, tasks + 1):
        answer_by_key(page, choose)
        if done % 2 == 0:
            expect(page.locator(".lesson")).to_have_count(2)
            press_and_wait(page, "Enter")


def test_two_rounds_into_work_with_a_restart_midway(server, owner, new_page, tmp_path):
    (tmp_path / "numbers.csv").write_text(table(10, gold=6))
    link = create_campaign(owner, tmp_path / "numbers.csv", way="A crowd")
    owner.get_by_role("link", name="Training", exact=True).click()
    owner.get_by_role("button", name="Set up training").click()
    owner.get_by_label("Rounds:").check()
    for label, value in (
        ("Candidates you expect", 4),
        ("How many to keep", 1),
        ("Tasks between", 2),
    ):
        owner.get_by_label(label).fill(str(value))
    expect(owner.get_by_text("Training uses 6 of your 6 gold tasks")).to_be_visible()
    owner.get_by_role("button", name="Save").click()
    best, fading, *poor = (join(new_page(), link, f"candidate {n}") for n in range(4))
    owner.get_by_role("button", name="Start round 1").click()

    do_round(best, 1, 2, truth)
    do_round(poor[0], 1, 2, wrong)
    server.kill()
    server.start()
    do_round(fading, 1, 2, truth)
    do_round(poor[1], 1, 2, wrong)
    do_round(best, 2, 4, truth)
    do_round(fading, 2, 4, wrong)

    for page in (fading, *poor):
        expect(page.get_by_text("Thank you for taking part")).to_be_visible()
    expect(best.get_by_text("up to 4 to go")).to_be_visible()
    answer_by_key(best)
    expect(owner.get_by_role("heading", name="The rounds are over: 1 at work")).to_be_visible()
    owner.get_by_role("link", name="Annotators", exact=True).click()
    expect(owner.get_by_role("heading", name="4 annotators; 1 at work")).to_be_visible()


def test_marking_the_missing_gold_keeps_the_settings_and_leads_back(owner, new_page, tmp_path):
    (tmp_path / "numbers.csv").write_text(table(20, gold=11))
    link = create_campaign(owner, tmp_path / "numbers.csv", way="A crowd")
    owner.get_by_role("link", name="Training", exact=True).click()
    owner.get_by_role("button", name="Set up training").click()
    owner.get_by_label("Rounds:").check()
    for label, value in (("Candidates you", 2), ("How many to keep", 1), ("Tasks between", 12)):
        owner.get_by_label(label).fill(str(value))
    expect(owner.get_by_text("Training needs 12 gold tasks")).to_be_visible()
    owner.get_by_role("button", name="Save and mark more gold").click()

    expect(owner.get_by_text("11 gold tasks; training needs 12")).to_be_visible()
    owner.wait_for_load_state()
    answer_by_key(owner)
    expect(owner.get_by_text("that is enough for training")).to_be_visible()
    owner.get_by_role("link", name="Done").click()
    expect(owner.get_by_role("heading", name="waiting for round 1")).to_be_visible()
    expect(owner.get_by_label("Join link")).to_have_value(link)

    join(new_page(), link, "first")
    owner.get_by_role("link", name="Overview").click()
    owner.get_by_role("button", name="Skip this step").click()
    expect(owner.get_by_text("Send the link to more candidates")).to_be_visible()


def test_closing_early_asks_first_and_the_reserves_make_a_second_group(
    server, owner, new_page, tmp_path
):
    (tmp_path / "numbers.csv").write_text(table(10, gold=6))
    link = create_campaign(owner, tmp_path / "numbers.csv", way="A crowd")
    owner.get_by_role("link", name="Training", exact=True).click()
    owner.get_by_role("button", name="Set up training").click()
    owner.get_by_label("Rounds:").check()
    for label, value in (("Candidates you", 2), ("How many to keep", 1), ("Tasks between", 2)):
        owner.get_by_label(label).fill(str(value))
    owner.get_by_role("button", name="Save", exact=True).click()
    best, _ = (join(new_page(), link, name) for name in ("Ann", "Bob"))
    owner.get_by_role("button", name="Start round 1").click()
    do_round(best, 1, 2, truth)
    late, *_ = (join(new_page(), link, name) for name in ("Cy", "Di", "Ed"))

    owner.get_by_role("button", name="Close the round now").click()
    expect(owner.get_by_text("1 would go on and 1 would be cut")).to_be_visible()
    owner.get_by_role("button", name="Close it and make the cut").click()
    owner.get_by_role("button", name="Screen another group").click()
    expect(owner.get_by_text("Training uses 5 of your 6 gold tasks")).to_be_visible()
    owner.get_by_label("How many of them to keep").fill("2")
    expect(owner.get_by_text("Training uses 2 of your 6 gold tasks")).to_be_visible()
    owner.get_by_role("button", name="Start round 1").click()
    expect(owner.get_by_role("heading", name="Group 2, round 1 of 1: 0 of 3")).to_be_visible()

    owner.get_by_text("Every decision").click()
    do_round(late, 1, 2, truth)
    elsewhere = owner.context.new_page()
    elsewhere.goto(owner.url)
    elsewhere.get_by_role("row", name="Di ").get_by_role("button", name="Remove").click()
    expect(owner.get_by_role("listitem").filter(has_text="Di removed")).to_be_visible()
    expect(owner.locator("#decisions")).to_have_count(1)
