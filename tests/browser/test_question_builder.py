"""The owner builds questions beside a live preview."""

from browsing import axe_violations, create_campaign
from lab import table
from playwright.sync_api import expect


def test_building_questions_with_and_without_scripts(owner, new_page, tmp_path):
    def check():
        assert [found["id"] for found in axe_violations(owner)] == []
        assert owner.evaluate("document.documentElement.scrollWidth <= innerWidth")

    (tasks := tmp_path / "tasks.csv").write_text(table(3))
    create_campaign(owner, tasks)
    owner.set_viewport_size({"width": 390, "height": 800})
    owner.get_by_role("link", name="Settings").click()
    owner.get_by_role("link", name="Ask several questions").click()
    owner.get_by_role("button", name="Add a question").click()
    preview = owner.locator("#preview")
    owner.get_by_label("What annotators read").fill("Which divide it?")
    owner.get_by_label("Short name").fill("factors")
    owner.get_by_label("Multi-select").check()
    owner.get_by_label("One on each line").fill("three\nfour\nneither")
    expect(preview.get_by_role("checkbox")).to_have_count(3)
    expect(preview).to_contain_text("Is 0 even?")
    expect(owner.get_by_label("Lowest")).to_be_hidden()
    owner.get_by_role("button", name="Give them codes").click()
    owner.get_by_label("Unticks the others").nth(2).check()
    owner.get_by_text("Ask it only after certain choices").click()
    owner.locator("#editor").get_by_label("yes", exact=True).check()
    expect(preview.get_by_label("yes", exact=True)).to_be_checked()
    preview.get_by_label("three").check()
    preview.get_by_label("neither").check()
    expect(preview.get_by_label("three")).not_to_be_checked()
    check()
    owner.get_by_label("Short name").press("Enter")
    expect(owner.get_by_role("heading", name="This is what will change")).to_be_visible()
    check()
    owner.get_by_role("button", name="Save these changes").click()
    expect(owner.get_by_role("heading", name="Each task is asked 2 questions")).to_be_visible()
    check()

    plain = new_page(java_script_enabled=False, storage_state=owner.context.storage_state())
    plain.goto(owner.url)
    plain.get_by_role("button", name="Add a question").click()
    plain.get_by_label("Short name").fill("stars")
    plain.get_by_role("radio", name="Scale").check()
    plain.get_by_label("Lowest").fill("1")
    plain.get_by_label("Highest").fill("5")
    plain.get_by_role("button", name="Update the preview").click()
    expect(plain.locator("#preview .options label")).to_have_text(list("12345"))
    plain.get_by_role("button", name="Save question").click()
    expect(plain.get_by_role("heading", name="Each task is asked 3 questions")).to_be_visible()
