"""The review queue and the audit in a campaign with a codebook."""

from copy import copy

from coded import coded_campaign, fill, give_gold, right_responses
from coded_answers import add_answers, known_rows, right_cells
from lab import table, truth

from crowdsift.algorithms.quality.agreement import wilson_interval
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.review import audit
from crowdsift.app.services.tasks import labels

CARD = "#card article form"
CROWD = ("Ann", "Bob", "Cy", "Di")


def answered(lab, departures, tasks=12):
    """Everyone is right, except where {task's number: {worker: cells}} says otherwise."""
    made = coded_campaign(lab, tasks=table(tasks), most_answers=4)

    def cells(worker, number):
        own = {"liking": str(1 + CROWD.index(worker) % 3), "comment": worker}
        return right_cells(number) | own | departures.get(number, {}).get(worker, {})

    add_answers(made, CROWD, range(tasks), cells)
    return made


def shown(page):
    return page.page.select_one(".task-text").text


def engine_of(made):
    instance = made.lab.instance
    with labels.state_of(instance, campaigns.get(instance, made.id)) as state:
        return state.engine


SPLIT = {3: {who: {"even": "yes", "factors": "3"} for who in ("Ann", "Bob")}}


def test_the_queue_holds_contested_labels_and_never_an_opinion_or_a_text(lab):
    ticks = {who: {"factors": "3|4"} for who in ("Ann", "Bob")}
    made = answered(lab, {4: ticks, 7: {"Ann": {"half": "90"}}})
    rows = made.page("/review").page.select("table")[-1].select("tbody tr")
    why = {row.a.text: " ".join(row.select("td")[1].text.split()) for row in rows}
    assert why.keys() == {"Is 4 even?", "Is 7 even?"}
    assert why["Is 4 even?"].startswith("factors: The label is")
    assert why["Is 4 even?"].endswith("on a split vote about “three” (2 of 4).")
    assert why["Is 7 even?"] == "half: The label is a mean, and 4 of 4 answers are far from it."


def test_only_what_was_asked_or_changed_becomes_known_and_can_be_undone(lab):
    made = answered(lab, {7: {"Ann": {"half": "90"}}})
    page, engine = made.page("/review/queue"), engine_of(made)
    assert "Decide “ half ”." in page.text and "Do you like" not in page.text
    assert page.page.select_one(".number input")["value"] == "25.12"
    assert page.page.select_one("[checked]").parent.text == "no 4 votes"
    assert "This needs an answer" in fill(page, {"What is half": ""}, CARD).text
    fill(page, {"What is half": 3.5}, CARD)
    assert known_rows(made) == {("t7", "half"): ("adjudication", "3.5", "25.125")}
    assert "0 waiting" in page.text and engine_of(made) is engine

    assert shown(page.press("Undo")) == "Is 7 even?" and not known_rows(made)
    fill(page, {"Is it even": "yes"}, CARD)
    assert known_rows(made) == {
        ("t7", "even"): ("adjudication", "yes", "no"),
        ("t7", "half"): ("adjudication", "25.12", "25.125"),
    }
    assert "yes adjudicated Before: no" in made.task_page("t7").text
    lab.owner.press("Undo the decision")
    assert not known_rows(made)


def test_a_label_that_moved_while_the_page_was_open_is_not_taken_as_the_owners(lab):
    made = answered(lab, SPLIT)
    page = copy(made.page("/review/queue"))
    add_answers(made, ["Eve"], [3], lambda *_: right_cells(3) | {"half": "9"})
    fill(page, {"Is it even": "no"}, CARD)
    assert list(known_rows(made)) == [("t3", "even")]


def test_a_second_owner_is_told_of_the_first_decision_and_a_repeat_is_silent(lab):
    made = answered(lab, SPLIT)
    page = made.page("/review/queue")
    repeat, other = copy(page), copy(page)
    fill(page, {"Is it even": "no"}, CARD)
    assert "not saved" not in fill(repeat, {"Is it even": "no"}, CARD).text
    fill(other, {"Is it even": "yes", "Which divide": ["three"]}, CARD)
    assert "That was not saved" in other.text and "even “no”" in other.text
    assert [value for _, value, _ in known_rows(made).values()] == ["no"]


def test_contradicted_gold_stays_gold_when_it_is_put_right(lab):
    made = answered(lab, {})
    give_gold(made, {"t5": {"half": "50"}, "t6": {"even": "yes", "factors": "4"}})
    assert made.page("/review").text.count("contradict its gold") == 2
    page = made.page("/review/queue")
    for _ in range(2):
        mended = {"Is 5 even?": {"What is half": 2.5}, "Is 6 even?": {"Which divide": ["three"]}}
        fill(page, mended[shown(page)] | {"Is it even": truth(shown(page))}, CARD)
    assert known_rows(made) == {
        ("t5", "half"): ("gold", "2.5", "50"),
        ("t6", "even"): ("gold", "yes", None),
        ("t6", "factors"): ("gold", "three", "four"),
    }
    assert "0 waiting" in page.text
    made.task_page("t6").press("Undo the decision")
    assert known_rows(made)["t6", "factors"] == ("gold", "four", None)


def test_a_flagged_task_is_decided_whole_and_leaves_the_queue(lab):
    made = coded_campaign(lab, tasks=table(1))
    annotator = made.join("Ann")
    annotator.post(
        annotator.page.select_one(".flag form")["action"],
        {
            **{i["name"]: i.get("value", "") for i in annotator.page.select(".flag form input")},
            "note": "Is zero even?",
        },
    )
    page = made.page("/review/queue")
    assert "Is zero even?" in page.text
    assert len(fill(page, {"Is it even": "yes"}, CARD).page.select(".at-fault")) == 2
    fill(page, {"Which divide": ["three", "four"], "What is half": 0}, CARD)
    assert len(known_rows(made)) == 3 and "0 waiting" in page.text


def test_the_audit_is_blind_and_gives_each_question_its_own_accuracy(lab):
    wrong = {1: {"half": "40"}, 2: {"even": "no"}, 4: {"factors": "3"}}
    made = answered(lab, {n: dict.fromkeys(CROWD, cells) for n, cells in wrong.items()}, tasks=6)
    give_gold(made, {"t0": {"even": "yes"}})
    page = made.page("/review/audit")
    assert "needs an answer" in fill(page, {}, CARD).text
    while page.page.select(CARD):
        assert not page.page.select("[checked]") and "vote" not in page.text
        asked = page.page.select_one(".questions").text
        assert ("Is it even?" in asked) == (shown(page) != "Is 0 even?")
        fill(page, {k: v for k, v in right_responses(shown(page)).items() if k in asked}, CARD)
    assert "6 audited" in page.text
    assert known_rows(made)["t2", "even"] == ("audit", "yes", "no")
    # The crowd never saw this follow-up, so it is no second mistake.
    assert known_rows(made)["t2", "factors"] == ("audit", "neither", None)

    campaign = campaigns.get(lab.instance, made.id)
    found = audit.by_question(lab.instance, campaign, labels.current(lab.instance, campaign))
    assert [(one.question.name, one.right, one.audited) for one in found] == [
        ("even", 4, 5),
        ("factors", 1, 2),
        ("half", 5, 6),
    ]
    low, high = wilson_interval(4, 5)
    assert f"80% 4 of 5 {low:.0%} to {high:.0%}" in made.page("/review").text


def test_an_audit_moves_on_from_a_task_whose_optional_question_is_left_blank(lab):
    made = coded_campaign(lab, "question,type,choice,required\nkind,single,a,no\n,,b,\n")
    add_answers(made, CROWD, [0, 1], lambda *_: {"kind": "a"})
    page = made.page("/review/audit")
    first = shown(page)
    assert shown(fill(page, {}, CARD)) != first and "0 audited" in page.text
    assert "no label from the crowd left" in fill(page, {"kind": "b"}, CARD).text
