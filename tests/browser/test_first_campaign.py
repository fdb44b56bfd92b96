import csv
import struct
import wave
import zlib

from browsing import answer_by_key, create_campaign, join, press_and_wait
from lab import table, truth, wrong
from playwright.sync_api import expect


def test_from_first_run_to_exported_labels(owner, new_page, tmp_path):
    (tmp_path / "numbers.csv").write_text(table(6))
    link = create_campaign(owner, tmp_path / "numbers.csv", way="A crowd")
    owner.get_by_role("button", name="Skip this step").click()
    owner.get_by_role("button", name="Mark gold").click()
    owner.wait_for_load_state()
    answer_by_key(owner)
    owner.get_by_role("link", name="Settings").click()
    owner.get_by_label("After a fixed number").check()
    owner.get_by_label("Answers a task").fill("2")
    owner.get_by_role("button", name="Save collection rules").click()
    owner.get_by_role("link", name="Overview").click()

    by_keyboard = join(new_page(), link, "first")
    answer_by_key(by_keyboard, wrong)
    press_and_wait(by_keyboard, "b")
    for _ in range(6):
        answer_by_key(by_keyboard)
    expect(by_keyboard.get_by_text("All done")).to_be_visible()

    without_scripts = join(new_page(java_script_enabled=False), link, "second")
    for done in range(6):
        expect(without_scripts.get_by_text(f"{done} answered")).to_be_visible()
        choice = truth(without_scripts.locator(".task-text").inner_text())
        without_scripts.get_by_role("button", name=choice, exact=True).click()
    expect(without_scripts.get_by_text("All done")).to_be_visible()

    expect(owner.get_by_role("heading", name="5 of 5 labels settled")).to_be_visible()
    expect(owner.locator("canvas")).to_have_count(2)
    with owner.expect_download() as download:
        owner.get_by_role("link", name="Labels as CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["label"], row["answers"]) for row in rows] == [("yes", "2"), ("no", "2")] * 3


def grey_png():
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(b"\0\x80")) + chunk(b"IEND")
    )


def test_image_zooms_and_many_choices_can_be_searched(owner, new_page, tmp_path):
    (tmp_path / "grey.png").write_bytes(grey_png())
    choices = ", ".join(f"shade {number}" for number in range(30))
    page = join(new_page(), create_campaign(owner, tmp_path / "grey.png", choices), "first")
    page.keyboard.press("z")
    expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 1)
    page.keyboard.press("Escape")
    page.keyboard.type("/27")
    press_and_wait(page, "Enter")
    press_and_wait(page, "b")
    expect(page.locator("[aria-current]")).to_have_text("shade 27")


def test_audio_seeks_and_typing_a_note_answers_nothing(owner, new_page, tmp_path):
    with wave.open(str(tmp_path / "silence.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160_000))
    page = join(new_page(), create_campaign(owner, tmp_path / "silence.wav"), "first")
    expect(page.locator("audio")).to_have_js_property("duration", 10)
    page.keyboard.press("ArrowRight")
    expect(page.locator("audio")).to_have_js_property("currentTime", 2)
    page.keyboard.type("f1 s of silence")
    press_and_wait(page, "Enter")
    expect(page.get_by_text("0 answered")).to_be_visible()
    owner.get_by_role("link", name="Tasks", exact=True).click()
    owner.get_by_role("link", name="silence.wav").click()
    expect(owner.get_by_text("1 s of silence")).to_be_visible()


def test_the_overview_says_what_to_do_when_the_annotators_run_out(owner, new_page, tmp_path):
    (tmp_path / "numbers.csv").write_text(table(2))
    link = create_campaign(owner, tmp_path / "numbers.csv")
    expect(owner.get_by_role("button", name="Write instructions")).to_be_visible()
    for name, choose in (("first", truth), ("second", wrong)):
        page = join(new_page(), link, name)
        answer_by_key(page, choose)
        answer_by_key(page, choose)

    expect(owner.get_by_text("done all they can, and 2 labels are not settled")).to_be_visible()
    expect(owner.get_by_role("heading", level=1)).to_have_text("0 of 2 labels settled")
    expect(owner.get_by_role("button", name="Write instructions")).to_be_hidden()
