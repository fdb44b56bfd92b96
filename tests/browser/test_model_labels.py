from browsing import axe_violations
from playwright.sync_api import expect


def test_the_preview_asks_whose_labels_they_are(owner, tmp_path):
    file = tmp_path / "labelled.csv"
    file.write_text("id,text,label,rationale\na,Is 2 even?,yes,It halves\nb,Is 3 even?,no,Odd\n")
    owner.get_by_role("button", name="New campaign").click()
    owner.get_by_label("Files", exact=True).set_input_files(file)
    owner.get_by_role("button", name="Upload").click()
    expect(owner.get_by_text("Say what the labels")).to_be_visible()
    expect(owner.get_by_role("button", name="Create campaign")).to_have_count(0)
    owner.get_by_label("A model’s").check()
    owner.get_by_label("Model’s name").fill("gpt")
    expect(owner.get_by_text("2 labels will be kept as predictions of “gpt”")).to_be_visible()
    assert axe_violations(owner) == []
    owner.get_by_role("button", name="Create campaign").click()
    expect(owner.get_by_text("Predictions of “gpt”: 2 added.")).to_be_visible()
