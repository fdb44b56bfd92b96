import csv
import json

from browsing import axe_violations, join
from playwright.sync_api import expect

CHAT = json.dumps([{"role": "user", "content": "How do I **reverse** a list?"}])
CODE = f"```python\nreversed({'long_name_' * 30})\n```\n\n<img src=x onerror=oops()>"
LONG = "\n".join(f"- Step {number}" for number in range(120))


def test_a_long_pair_is_uploaded_and_shown_side_by_side_with_its_questions_in_reach(
    owner, new_page, tmp_path
):
    tasks, codebook = tmp_path / "tasks.csv", tmp_path / "codebook.csv"
    with tasks.open("w", newline="") as file:
        csv.writer(file).writerows(
            [["chat", "a", "b", "a_name", "b_name"], [CHAT, CODE, LONG, "llama9", "gpt9"]]
        )
    codebook.write_text("question,type,prompt\nbetter,pair,Which is better?\nsafer,pair,Safer?")
    owner.get_by_role("button", name="New campaign").click()
    owner.get_by_label("Files", exact=True).set_input_files(tasks)
    owner.get_by_label("Or choose a codebook").set_input_files(codebook)
    owner.get_by_role("button", name="Upload").click()
    expect(owner.get_by_role("checkbox", name="a_name")).to_have_count(0)
    owner.get_by_role("button", name="Create campaign").click()

    page = join(new_page(), owner.get_by_label("Join link").input_value(), "Ann")
    expect(page.locator(".turn strong")).to_have_text("reverse")
    expect(page.locator(".sides pre")).to_contain_text("reversed(")
    expect(page.locator(".sides")).to_contain_text("<img src=x")
    assert "llama9" not in page.content() and "gpt9" not in page.content()
    left, right = (side.bounding_box() for side in page.locator(".sides > *").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert axe_violations(page) == []
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.get_by_text("Step 119").scroll_into_view_if_needed()
        expect(page.get_by_text("Which is better?")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
