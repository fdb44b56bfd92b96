"""A team's study, from the upload through conflicts, a revision and a recode to the report."""

import csv

from browsing import axe_violations, press_and_wait
from lab import PASSWORD, table, truth
from playwright.sync_api import expect

CODEBOOK = "question,type,prompt,choice\neven,single,Is it even?,yes|no\n"


def set_up(owner, folder):
    """Ann, Ben and Cy share 3 of 6 tasks, and code the others in pairs. Returns their links."""
    (folder / "numbers.csv").write_text(table(6))
    (folder / "codebook.csv").write_text(CODEBOOK)
    owner.get_by_role("button", name="New campaign").click()
    owner.get_by_label("Files", exact=True).set_input_files(folder / "numbers.csv")
    owner.locator("#codebook").set_input_files(folder / "codebook.csv")
    owner.get_by_role("button", name="Upload").click()
    owner.get_by_role("button", name="Create campaign").click()
    owner.get_by_role("link", name="set up a team").click()
    owner.locator("[name=names]").fill("Ann\nBen\nCy")
    owner.get_by_label("Everyone codes a shared set").check()
    owner.locator("input[name=shared]").fill("3")
    owner.get_by_role("button", name="Deal the tasks").click()
    names = ("Ann", "Ben", "Cy")
    return {name: owner.get_by_label(f"Link of {name}").input_value() for name in names}


def code(page, choose):
    """Answers by key until no task is shown, and returns the tasks' texts."""
    seen = []
    while page.locator("#answer").count():
        seen.append(page.locator(".task-text").inner_text())
        press_and_wait(page, "1" if choose(seen[-1]) == "yes" else "2")
    return seen


def tab(owner, name):
    owner.get_by_role("navigation", name="Campaign").get_by_role("link", name=name).click()


def labels(server):
    rows = csv.DictReader(server.command("export", "numbers").stdout.splitlines())
    return {row["text"]: (row["even"], row["status"]) for row in rows}


def decide_one_as_reviewer(owner, page):
    owner.get_by_role("link", name="Invite a reviewer").click()
    owner.get_by_label("The new reviewer’s name").fill("Rey")
    owner.get_by_role("button", name="Add").click()
    page.goto(owner.get_by_label("The link for Rey").input_value())
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Start deciding").click()
    page.wait_for_url("**/conflicts/*")
    text = page.locator(".task-text").inner_text()
    assert axe_violations(page) == []
    page.keyboard.press("1" if truth(text) == "yes" else "2")
    page.get_by_label("Reason").fill("By its last digit.")
    page.get_by_role("button", name="Save the decision").click()
    expect(page.get_by_text("4 conflicts to decide")).to_be_visible()
    return text


def test_a_team_codes_argues_revises_and_reports(server, owner, new_page, tmp_path):
    coders = {}
    for name, link in set_up(owner, tmp_path).items():
        coders[name] = new_page()
        coders[name].goto(link)
    # Cy has it backwards, so each of their five tasks is a conflict.
    disputed = code(coders["Cy"], lambda text: "no" if truth(text) == "yes" else "yes")
    assert [len(disputed), *(len(code(coders[name], truth)) for name in ("Ann", "Ben"))] == [5] * 3
    assert {text for text, row in labels(server).items() if row == ("", "conflict")} == {*disputed}

    tab(owner, "Conflicts")
    expect(owner.get_by_role("heading", name="5 conflicts to decide")).to_be_visible()
    decided = decide_one_as_reviewer(owner, new_page())

    tab(owner, "Questions")
    owner.get_by_role("link", name="Edit even").click()
    owner.locator("[name=definition]").fill("Even numbers end in 0, 2, 4, 6 or 8.")
    owner.get_by_role("button", name="Save question").click()
    owner.get_by_role("link", name="Send tasks back").click()
    owner.get_by_role("button", name="See who gets what").click()
    expect(owner.get_by_role("heading", name="4 tasks would go back")).to_be_visible()
    owner.get_by_role("button", name="Send them back").click()
    expect(owner.get_by_role("heading", name="still to do")).to_be_visible()
    for name, page in coders.items():
        page.reload()
        expect(page.get_by_text("Even numbers end in 0, 2, 4, 6 or 8.")).to_be_visible()
        press_and_wait(page, "Enter")
        recoded = {*code(page, truth)}
        assert name != "Cy" or recoded == {*disputed} - {decided}

    for text, row in labels(server).items():
        assert row == (truth(text), "adjudicated" if text == decided else "settled")
    tab(owner, "Reliability")
    first, later = (float(cell.split()[0].replace("−", "-")) for cell in rounds_of(owner))
    assert first < 0 < later
    with owner.expect_popup() as opened:
        owner.get_by_role("button", name="Report").click()
    report = opened.value.locator("body")
    for words in (f"{-first:.2f}", "recode", "Even numbers end in"):
        expect(report).to_contain_text(words)


def rounds_of(owner):
    expect(owner.locator("#rounds td")).to_have_count(2)
    return owner.locator("#rounds td").all_inner_texts()
