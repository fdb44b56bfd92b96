"""Adjudications through the API, in plain, coded and team campaigns."""

from api import Api, ok, refusal
from coded import coded_campaign, fill_all, give_gold
from disputed import SCREENING, cells, disputed
from lab import table, wrong
from sqlmodel import select

from crowdsift.app.models import Gold, Task
from crowdsift.app.services.campaigns import decision_batches
from crowdsift.app.services.review import adjudication
from crowdsift.app.services.tasks import gold
from crowdsift.app.services.tasks.choices import shared_choices


def send(made, *rows):
    made.api = getattr(made, "api", None) or Api(made.lab)
    names = ("task", "decision") if len(rows[0]) == 2 else ("task", "question", "decision")
    body = {"rows": [dict(zip((*names, "reason"), row, strict=False)) for row in rows]}
    return made.api.post(f"{made.url}/decisions", body)


def ids_of(made):
    with made.lab.instance.db.read() as session:
        tasks = dict(session.exec(select(Task.name, Task.id)).all())
    return tasks | {text: id for id, text in shared_choices(made.lab.instance, made.id).items()}


def sent_back_unchanged(made):
    rows = made.api.rows(f"{made.url}/decisions")
    counts = ok(made.api.post(f"{made.url}/decisions", {"rows": rows}))
    assert counts == {"decided": 0, "unchanged": len(rows), "blank": 0}
    return [(row["task"], row["question"], row["decision"], row["reason"]) for row in rows]


def test_a_plain_decision_becomes_the_label_and_keeps_what_it_replaced(lab):
    made = lab.campaign(table(3), overlap=1)
    made.join("Ann").answer_all(wrong)
    assert ok(send(made, ("t0", "no"), ("t1", None))) == {"decided": 1, "unchanged": 0, "blank": 1}
    assert ok(send(made, ("t0", "label", "YES", "Zero is even")))["decided"] == 1
    assert cells(made, "t0", "label", "status") == ("yes", "adjudicated")
    assert sent_back_unchanged(made) == [("t0", "label", "yes", "Zero is even")]
    ids = ids_of(made)
    with lab.instance.db.read() as session:
        stored = session.get(Gold, ids["t0"])
    assert stored.replaced_choice_id == ids["no"] and stored.ruled_by.startswith("test")
    assert made.api.rows(f"{made.url}/gold") == []
    adjudication.undo(lab.instance, made.id, ids["t0"])
    assert cells(made, "t0", "label") == ("no",)


def test_a_bad_batch_names_every_row_and_stores_nothing(lab):
    made = lab.campaign(table(3, gold=1))
    rows = [("t1", "no"), ("t9", "no"), ("t2", "maybe"), ("t0", "no"), ("t1", "yes")]
    problems = refusal(send(made, *rows))["problems"]
    assert [problem.split(":")[0].split()[1] for problem in problems] == ["2", "3", "4", "5"]
    assert "gold" in problems[2] and made.api.rows(f"{made.url}/decisions") == []
    assert ok(send(made, ("t0", "yes")))["unchanged"] == 1


def test_a_task_with_its_own_choices_takes_only_those(lab):
    made = lab.campaign("id,text,choices\na,One,x|y\nb,Two,y|z\n", choices="")
    assert len(refusal(send(made, ("a", "z"), ("b", "z")))["problems"]) == 1
    ok(send(made, ("a", "y"), ("b", "y")))
    assert [row["label"] for row in made.export()] == ["y", "y"]


def test_gold_that_is_set_during_the_check_is_not_overwritten(lab, monkeypatch):
    made, check = lab.campaign(table(2)), decision_batches.sheets.check
    ids = ids_of(made)

    def check_and_meddle(*given):
        check(*given)
        gold.mark(lab.instance, made.id, ids["t0"], ids["yes"])

    monkeypatch.setattr(decision_batches.sheets, "check", check_and_meddle)
    assert "gold" in refusal(send(made, ("t0", "no")))["problems"][0]
    assert cells(made, "t0", "label") == ("yes",)


def test_a_codebooks_questions_are_decided_one_by_one(lab):
    made = coded_campaign(lab, SCREENING, table(2))
    give_gold(made, {"t1": {"size": "3"}})
    fill_all(made.join("Ann"), lambda _: {"Keep": "include"})
    bad = [("t0", "why", "topic"), ("t0", "fun", "yes"), ("t0", "size", 101), ("t1", "size", 4)]
    assert len(refusal(send(made, *bad))["problems"]) == 4
    good = [("t0", "why", "topic"), ("t0", "keep", 0), ("t0", "tags", "b|a"), ("t0", "size", 2.5)]
    assert ok(send(made, *good, ("t1", "tags", "none")))["decided"] == 5
    assert cells(made, "t0", "keep", "why", "tags", "size") == ("0", "topic", "a|b", "2.5")
    assert [row[2] for row in sent_back_unchanged(made)][1:] == ["topic", "a|b", 2.5, "(none)"]


def test_a_team_is_decided_only_where_it_differs(lab):
    same, split = dict.fromkeys(("Ann", "Ben", "Cy"), "no"), {"Ann": "yes", "Ben": "no", "Cy": "no"}
    made = disputed(lab, {"t0": split, "t1": same}, tasks=2)
    [problem] = refusal(send(made, ("t0", "yes"), ("t1", "yes")))["problems"]
    assert "do not differ" in problem and cells(made, "t0", "label") == ("",)
    assert ok(send(made, ("t0", "label", "yes", "Met")))["decided"] == 1
    assert cells(made, "t0", "label", "reason") == ("yes", "Met")
    assert sent_back_unchanged(made) == [("t0", "label", "yes", "Met")]
