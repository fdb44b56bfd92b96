"""A codebook's form is answered by keys alone, by touch, and without JavaScript."""

import csv

import pytest
from browsing import axe_violations, join, press_and_wait
from coded import EVERY_TYPE
from lab import table
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
BIRDS = [
    "auk",
    "coot",
    "crow",
    "dove",
    "duck",
    "gull",
    "hawk",
    "ibis",
    "kite",
    "lark",
    "owl",
    "rook",
    "swan",
    "teal",
]


def created(server, tasks, codebook):
    made = server.command("campaign", "create", "S", tasks, "--codebook", codebook)
    return made.stdout.strip()


def typed_out(server, folder, codebook):
    (folder / "tasks.csv").write_text(table(3))
    (folder / "codebook.csv").write_text(codebook)
    return created(server, folder / "tasks.csv", folder / "codebook.csv")


def exported(server, *columns):
    rows = csv.DictReader(server.command("export", "S", "--answers").stdout.splitlines())
    return [tuple(row[column] for column in columns) for row in rows]


def press(page, keys):
    """Presses each key, the last of which sends the form."""
    *first, last = keys.split()
    for key in first:
        page.keyboard.press(key)
    press_and_wait(page, last)


def test_keys_answer_every_type_and_a_fault_loses_nothing(server, new_page, tmp_path):
    page = join(new_page(), typed_out(server, tmp_path, EVERY_TYPE), "Ann")
    follow_up = page.get_by_role("group", name="Which divide it?")
    expect(follow_up).to_be_hidden()
    for key in "1123":
        page.keyboard.press(key)
    expect(follow_up.locator("label:has(:checked)")).to_have_text(["neither"])

    press(page, "2 Enter 2 0 0 Control+Enter")

    expect(page.locator(".at-fault legend span")).to_have_text(
        ["What is half of it?", "Do you like it?"]
    )
    expect(page.get_by_role("textbox", name="What is half of it?")).to_be_focused()
    assert axe_violations(page) == []
    press(page, "Control+a 2 Enter 3 s b Control+Enter")
    columns = ("even", "factors", "half", "liking", "comment")
    assert exported(server, *columns) == [("yes", "4", "2", "3", "sb")]

    press_and_wait(page, "b")
    press(page, "2 Control+Enter")
    assert exported(server, *columns) == [("no", "", "2", "3", "sb")]


def test_a_long_list_is_searched_and_definitions_are_a_key_away(server, new_page, tmp_path):
    rows = "".join(f",,{bird},The {bird} flies.\n" for bird in BIRDS)
    codebook = "question,type,choice,definition\nbirds,multi" + rows[1:]
    page = join(new_page(), typed_out(server, tmp_path, codebook), "Ann")
    expect(page.get_by_text("The teal flies.")).to_be_hidden()
    page.keyboard.press("d")
    expect(page.get_by_text("The teal flies.")).to_be_visible()

    page.keyboard.type("/sw")
    expect(page.locator(".options label:visible")).to_have_text(["swan"])
    press(page, "Enter 2 Enter")

    assert exported(server, "birds") == [("coot|swan",)]


def test_one_question_takes_one_press(server, new_page, tmp_path):
    link = typed_out(server, tmp_path, "question,type,choice\neven,single,yes\n,,no\n")
    press(join(new_page(), link, "Ann"), "2")
    assert exported(server, "even") == [("no",)]


@pytest.mark.parametrize("device", [PHONE, {"java_script_enabled": False}], ids=["phone", "plain"])
def test_the_form_works_by_pointing(server, new_page, tmp_path, device):
    page = join(new_page(**device), typed_out(server, tmp_path, EVERY_TYPE), "Ann")
    for choice in ("yes", "four", "a lot"):
        page.get_by_label(choice, exact=True).check()
    option = page.locator("label", has_text="four").bounding_box()
    assert option["width"] > 2 * option["height"]
    page.locator("[data-send]").click()
    expect(page.get_by_role("alert")).to_contain_text("one question needs another look")

    page.get_by_role("textbox", name="What is half of it?").fill("4")
    page.wait_for_timeout(500)  # Any sooner, the next click would be taken for a double click.
    page.locator("[data-send]").click()

    expect(page.locator(".tally")).to_contain_text("1 answered")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert exported(server, "even", "factors", "half", "liking") == [("yes", "4", "4", "3")]


def study_page(server, new_page, folder):
    return join(new_page(), created(server, folder / "tasks.csv", folder / "codebook.csv"), "Ann")


def test_the_abuse_study_is_collected(server, new_page, real_data):
    page = study_page(server, new_page, real_data / "studies" / "abuse")
    press(page, "5 Enter")
    press(page, "2 4 6 Enter 2 Enter 1 Enter")
    assert exported(server, "severity", "type", "target", "directness") == [
        ("1", "", "", ""),
        ("-2", "racist|sexist", "individual", "explicit"),
    ]


def test_the_emotion_study_is_collected(server, new_page, real_data):
    page = study_page(server, new_page, real_data / "studies" / "emotion")
    page.keyboard.type("10\n0\n25\n0\n60\n5\n-40")
    press(page, "Enter")
    assert exported(server, "anger", "sadness", "valence") == [("10", "60", "-40")]


def test_the_replies_study_is_collected_whichever_side_a_reply_is_on(server, new_page, real_data):
    folder = real_data / "studies" / "replies"
    page = study_page(server, new_page, folder)
    first_words = []
    for _ in range(6):
        first_words.append(set(page.locator(".sides .marked-up").first.inner_text().split()))
        press(page, "1 2 3 1 1 1 1 Enter")

    with (folder / "tasks.csv").open(encoding="utf-8") as file:
        tasks = {row["task"]: row for row in csv.DictReader(file)}
    rows = exported(
        server, "task", "correctness_topical", "coherence_logical", "coherence_stylistic"
    )
    for words, (task, *given) in zip(first_words, rows, strict=True):
        first, second = sorted("ab", key=lambda side: len(words ^ set(tasks[task][side].split())))
        assert given == [first, second, "tie"]
