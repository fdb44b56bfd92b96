import json

import pytest
from lab import table, truth, wrong

from crowdsift.app.services.review import answer_sheet
from crowdsift.app.services.review.reporting import publishing


def except_for(number):
    return lambda text: wrong(text) if text == f"Is {number} even?" else truth(text)


def on_card(owner):
    return owner.page.select_one(".task-text").text


def adjudicate(owner, choice):
    buttons = owner.page.select(".choices button")
    return owner.press(next(b.text.strip() for b in buttons if b.contents[0].strip() == choice))


@pytest.fixture
def disputed(lab):
    """Two annotators agree on everything but task 12."""
    campaign = lab.campaign(table(14, gold=10), overlap=2)
    campaign.join("ann").answer_all()
    campaign.join("bob").answer_all(except_for(12))
    return campaign


def test_decision_overrides_informs_quality_is_marked_and_can_be_undone(disputed):
    before = disputed.labels()["t12"]
    owner = disputed.page("/review").follow("Start reviewing")
    assert on_card(owner) == "Is 12 even?" and "split vote (1 of 2)" in owner.text
    adjudicate(owner, "no")
    row = disputed.labels()["t12"]
    assert (row["label"], row["status"], row["confidence"]) == ("no", "adjudicated", "1.0")
    ann, bob = disputed.export("annotators")
    assert (ann["gold_right"], bob["gold_right"]) == ("10", "10")
    assert float(bob["quality"]) > float(ann["quality"])
    assert "4 of 4 labels settled" in disputed.page().text
    disputed.task_page("12").press("Undo the decision")
    assert disputed.labels()["t12"] == before


def test_decided_task_is_never_given_to_an_annotator(disputed):
    adjudicate(disputed.page("/review/queue"), "yes")
    disputed.configure(answers_per_task=3, starters=20)
    assert "Is 12 even?" not in disputed.join("cy").answer_all()


def test_deciding_does_not_refill_the_budget(lab):
    campaign = lab.campaign(table(5), overlap=1, budget=2)
    annotator = campaign.join("a")
    annotator.answer_all()
    adjudicate(campaign.page("/review/audit"), "yes")
    assert annotator.reload().answer_all() == []


def test_flags_come_first_then_contradicted_gold(lab):
    content = table(12, gold=10).replace("Is 3 even?,no", "Is 3 even?,yes")
    campaign = lab.campaign(content, overlap=3)
    for name in "ab":
        campaign.join(name).answer_all()
    last = campaign.join("c")
    while last.task:
        if last.task == "Is 11 even?":
            last.press("Send", note="Is this a trick?")
        last.answer()
    owner = campaign.page("/review/queue")
    assert on_card(owner) == "Is 11 even?" and "Is this a trick?" in owner.text
    assert on_card(adjudicate(owner, "no")) == "Is 3 even?" and "contradict" in owner.text
    adjudicate(owner, "no")
    assert campaign.labels()["t3"]["label"] == "no"
    assert on_card(owner.press("Undo")) == "Is 3 even?"
    assert [campaign.labels()["t3"][key] for key in ("label", "status")] == ["yes", "gold"]


def test_audit_is_blind_and_judges_the_labels_as_they_stood(lab):
    campaign = lab.campaign(table(10), overlap=1)
    campaign.join("a").answer_all(except_for(4))
    assert "method’s own estimate" in campaign.page("/review").text
    first = on_card(campaign.page("/review/audit"))
    owner = campaign.page("/review/audit")
    assert on_card(owner) == first and not owner.page.select(
        ".choices [aria-current], .choices small"
    )
    for _ in range(10):
        adjudicate(owner, truth(on_card(owner)))
    assert "9 of 10; the 95% interval is 60% to 98%" in owner.follow("Done").text
    assert {row["status"] for row in campaign.export()} == {"audited"}


def test_the_overview_counts_audited_labels_with_the_rest(lab):
    campaign = lab.campaign(table(10), overlap=1)
    campaign.join("a").answer_all("yes")
    owner = campaign.page("/review/audit")
    for _ in range(3):
        adjudicate(owner, "no")
    chart = campaign.page("").page.select_one("[aria-label='Chart: Labels so far']")
    drawn = json.loads(chart["data-chart"])
    assert (drawn["labels"], drawn["series"][0]["data"]) == (["yes", "no"], [7, 3])


def test_excluding_reopens_tasks_and_including_restores_them(disputed):
    before = disputed.export()
    disputed.page("/annotators").follow("bob").press("Exclude")
    after = disputed.labels()
    assert (after["t12"]["label"], after["t12"]["answers"]) == ("yes", "1")
    assert after["t11"]["status"] == "needs another annotator"
    assert {row["excluded"] for row in disputed.export("answers") if row["worker"] == "bob"} == {
        "yes"
    }
    disputed.page("/annotators").follow("bob").press("Include again")
    assert disputed.export() == before


def test_constant_answering_is_pointed_out_with_its_confusion_matrix(lab):
    campaign = lab.campaign(table(40), overlap=3)
    for name, choose in (("ann", truth), ("bob", truth), ("lazy", "yes")):
        campaign.join(name).answer_all(choose)
    assert [link.text for link in campaign.page("/annotators/warnings").page("a")] == ["lazy"]
    cells = campaign.page("/annotators").follow("lazy").page.select("[class*=heat-]")
    assert [cell.text for cell in cells] == ["20", "0", "20", "0"]


def test_agreement_and_report(lab, disputed):
    # 28 answers, of which 13 are "yes", and one task in 14 splits: 1 - 27 * 2 / (2 * 13 * 15).
    assert "All 14 0.86" in disputed.page("/review/agreement").text
    report = disputed.page("/report")
    assert "Krippendorff" in report.text and "bob" not in report.html
    lone = lab.campaign(table(2), name="Lone")
    lone.join("cy").answer_all()
    assert "not available" in lone.page("/review/agreement").text
    assert lone.page("/report").status == 200


def test_a_large_campaigns_page_judges_a_share_of_whole_tasks_and_says_so(lab, monkeypatch):
    campaign = lab.campaign(table(100))
    rows = "".join(f"t{n},{who},{'yes' if n % 2 else 'no'}\n" for n in range(100) for who in "ab")
    lab.upload("task,worker,label\n" + rows, campaign)
    lab.confirm()
    assert "All 100 1.00" in campaign.page("/review/agreement").text
    assert "sample" not in lab.owner.text
    for module in (answer_sheet, publishing):
        monkeypatch.setattr(module, "MOST_ANSWERS_FOR_A_PAGE", 50)
    sampled = campaign.page("/review/agreement")
    assert "from a sample" in sampled.text
    assert int(sampled.page.select_one("tbody td").text) == pytest.approx(25, abs=2)
    assert "200 answers to 100 tasks" in campaign.page("/report").text
