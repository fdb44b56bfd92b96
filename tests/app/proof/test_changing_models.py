"""What the pages say when models come, change and go, and while the labels catch up."""

import io

from lab import parity, table, truth

from crowdsift.app.live.campaign import LiveCampaign

WARNING = "The models changed after the audit of 2 tasks"


def upload(made, model, labels):
    lines = "task,model,label\n" + "".join(f"t{n},{model},{said}\n" for n, said in labels.items())
    sent = [(io.BytesIO(lines.encode()), "models.csv")]
    made.page("/models").follow("Upload predictions").press("Import predictions", files=sent)


def audited(lab):
    made = lab.campaign(table(6), overlap=1)
    made.join("Ann").answer_all()
    upload(made, "m", {n: parity(n) for n in range(6)})
    owner = made.page("/review/audit")
    for _ in range(2):
        owner.press(truth(owner.page.select_one(".task-text").text))
    return made


def test_new_predictions_after_an_audit_bring_a_warning_and_the_same_ones_do_not(lab):
    made = audited(lab)
    upload(made, "m", {n: parity(n) for n in range(6)})
    assert WARNING not in made.page("/review").text
    upload(made, "m", {0: "no"})
    assert WARNING in made.page("/review").text and WARNING in made.page("/models").text
    assert "removed after the audit began" in made.page("/report").text


def test_removing_the_last_model_after_an_audit_brings_a_warning(lab):
    made = audited(lab)
    made.page("/models").press("Remove this model")
    assert WARNING in made.page("/review").text
    assert "removed after the audit began" in made.page("/report").text


def test_the_overview_says_when_an_audit_is_not_yet_in_its_figures(lab, monkeypatch):
    made = audited(lab)
    assert "still being worked in" not in made.page().text
    with monkeypatch.context() as slow:
        slow.setattr(LiveCampaign, "refresh", lambda self: None)
        made.page("/review/audit").press("yes")
        assert "still being worked in" in made.page().text
    lab.instance.live(made.id).refresh()
    assert "still being worked in" not in made.page().text


def test_a_model_that_was_barely_tested_comes_after_a_well_tested_one(lab):
    made = lab.campaign(table(41, gold=40))
    upload(made, "trial", {n: parity(n) for n in range(4)})
    upload(made, "full", {n: parity(n + (n >= 26)) for n in range(40)})
    table_of_models = made.page("/models").page.select_one("main table")
    assert [name.text for name in table_of_models.select("tbody th")] == ["full", "trial"]
