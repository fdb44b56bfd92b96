from browsing import join
from playwright.sync_api import expect


def test_an_unclear_export_is_settled_on_the_page_and_people_get_only_the_doubtful_task(
    owner, new_page, tmp_path
):
    rows = [
        f"{task},Review {task},{worker},{mood},{topic}"
        for task in range(12)
        for worker in ("ann", "ben", "cy", "di")
        for mood, topic in [
            ("good" if task % 2 or (task == 4 and worker < "c") else "bad", "ab"[task % 3 == 0])
        ]
    ]
    export = tmp_path / "old_study.csv"
    export.write_text("\n".join(["task,text,worker,mood,topic", *rows]))

    owner.get_by_role("button", name="New campaign").click()
    owner.get_by_role("link", name="import their answers").click()
    owner.get_by_label("Files of answers").set_input_files(export)
    owner.get_by_role("button", name="Upload").click()
    expect(owner.get_by_role("alert")).to_contain_text("Nothing is imported yet")
    owner.locator("select#label").select_option("mood")
    expect(owner.get_by_role("heading", name="48 new answers")).to_be_visible()
    owner.get_by_role("button", name="Create campaign").click()

    page = join(new_page(), owner.get_by_label("Join link").input_value(), "Eve")
    expect(page.locator(".task-text")).to_have_text("Review 4")
    expect(page.locator(".tally")).to_contain_text("up to 1 to go")
