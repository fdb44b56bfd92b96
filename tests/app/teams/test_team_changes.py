"""Where a team's parts meet: earlier answers, leavers, new choices, the audit and searches."""

import building
import pytest
from click.testing import CliRunner
from coded import coded_campaign, fill, fill_all
from lab import Annotator, fields_of, table
from recoding import history, plain_team, send_back, upload_answers
from sqlmodel import select
from teams import with_team

from crowdsift.app.cli import main
from crowdsift.app.models import Membership, Task, TeamDesign, Worker
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.results.reliability import Asked, reliability_page
from crowdsift.app.services.teams import allocation
from crowdsift.app.services.teams.designs import Design

TAGS = "question,type,prompt,choice\neven,single,Is it even?,yes|no\ntags,multi,Which tags?,a|b\n"


def rows_of(lab, model):
    with lab.instance.db.read() as session:
        return session.exec(select(model).order_by(model.id)).all()


def test_tasks_that_were_answered_before_the_team_were_not_assigned_at_random(lab):
    made = lab.campaign(table(4))
    made.join("Ann").answer()
    allocation.set_up(lab.instance, made.id, ["Ann", "Ben", "Cy"], Design(TeamDesign.SHARED))
    for member in rows_of(lab, Membership):
        Annotator(lab.app).open(f"/work/{member.token}").answer_all()
    assert "Each task was coded by two coders. Each coder" in made.page("/report").text


def test_the_review_queue_leads_a_team_to_its_conflicts(lab):
    made = lab.campaign(table(2))
    ann, ben = made.join("Ann"), made.join("Ben")
    ann.answer_all("yes")
    ben.answer_all("no")
    button = made.page("/review/queue").page.select_one("button[name=choice]")
    stale = button.find_parent("form")
    coders = with_team(made, ("Cy",))
    sent = fields_of(stale) | {"choice": button["value"]}
    assert "That was not saved" in lab.owner.post(stale["action"], sent).text
    assert {row["status"] for row in made.labels().values()} == {"conflict"}
    assert "Start deciding" in made.page("/review/queue").text
    assert "no labels to audit" in made.page("/review").text and coders["Cy"].task


def test_an_audit_takes_no_task_from_a_coder(lab):
    made = lab.campaign(table(1))
    ann, ben = with_team(made, ("Ann", "Ben")).values()
    ann.answer()
    page = made.page("/reliability").follow("Audit")
    assert "Start reviewing" not in page.text
    page.follow("Start an audit").press("yes")
    assert "All done" in ben.answer().text
    assert [row["phase"] for row in made.export("answers")] == ["work", "work"]
    assert made.labels()["t0"]["status"] == "audited"


def test_a_leavers_open_recodes_lapse_and_their_answers_are_final(lab):
    made, ann, ben = plain_team(lab)
    ben.follow("Back")
    back = (ben if ben.task == "Is 1 even?" else ben.follow("Back")).page.select_one("#answer")
    send_back(made, "conflicts")
    recode = ben.open(back["action"].removesuffix("/back")).page.select_one("#answer")
    yes = {"choice": ben.form("yes")[1]["value"]}
    [leaver] = [worker for worker in rows_of(lab, Worker) if worker.name == "Ben"]
    allocation.hand_on(lab.instance, made.id, leaver.id)
    for form in (recode, back):
        assert "no longer be changed" in ben.post(form["action"], fields_of(form) | yes).text
    ann.reload().press("no")
    assert history(made, "t0", "Ben", "label") == {1: ("no",)}
    assert history(made, "t1", "Ben", "label") == {1: ("no",)}
    assert made.labels()["t0"]["status"] == "settled"
    assert "No recode is left to do" in made.page("/recodes").text


def tagged_before_a_new_choice(lab):
    made = coded_campaign(lab, TAGS, table(1))
    coders = with_team(made, ("Ann", "Ben")).values()
    for coder in coders:
        fill_all(coder, lambda text: {"Is it even": "yes", "Which tags": ["a"]})
    building.change(made, "tags", added="c")
    return made, coders


def tasks_offered_c(made, round):
    campaign = campaigns.get(made.lab.instance, made.id)
    rows = reliability_page(made.lab.instance, campaign, Asked(round, None, None)).rows
    tags = next(row.question.id for row in rows if row.question.name == "tags")
    rows = reliability_page(made.lab.instance, campaign, Asked(round, tags, None)).rows
    tasks = {row.choice.text: row.tasks for row in rows if row.choice}
    assert tasks["a"] == 1
    return tasks.get("c", 0)


def test_a_new_choice_counts_only_once_its_question_is_recoded(lab):
    made, coders = tagged_before_a_new_choice(lab)
    send_back(made, "all", "even")
    for coder in coders:
        coder.reload().press("Continue").press("no")
    assert tasks_offered_c(made, 2) == 0
    send_back(made, "all", "tags")
    for coder in coders:
        fill(coder.reload(), {"Which tags": ["a"]})
    assert [tasks_offered_c(made, round) for round in (1, 2, 3)] == [0, 0, 1]


@pytest.mark.parametrize("recoded", [False, True])
def test_a_new_choice_was_not_offered_to_those_who_were_asked_only_a_new_question(lab, recoded):
    made, coders = tagged_before_a_new_choice(lab)
    if recoded:
        upload_answers(made, "task,worker,even\nt0,Ann,no\nt0,Ben,no\n")
        lab.confirm()
        assert tasks_offered_c(made, 2) == 0
    building.agree(building.add(made, "size", "single", "big\nsmall"), reopen="yes")
    for coder in coders:
        assert "All done" in coder.reload().press("Continue").press("big").text
    assert tasks_offered_c(made, 1) == 0


def reference(title="Editorial", **tags):
    lines = "".join(f"{tag}  - {value}\n" for tag, value in tags.items())
    return f"TY  - JOUR\nTI  - {title}\n{lines}ER  -\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, [*line.split(), "--instance", "lab"])


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ({"DO": "10.1/a"}, {"DO": "10.1/b"}, "1 added"),
        ({"PY": 2001}, {"PY": 2002}, "1 added"),
        ({"AU": "Ito, K.", "AB": "Owls."}, {"AU": "Roy, K.", "AB": "Bats."}, "1 added"),
        ({"AU": "Ruíz, K.", "AB": "Owls."}, {"AU": "Ruiz K", "AB": "Owls"}, "one: “Editorial”"),
        ({"DO": "10.1/a", "PY": 2001}, {"DO": "10.1/a", "PY": 2002}, "1 updated"),
        ({"DO": "10.1/a", "AB": "Owls."}, {"DO": "10.1/b", "AB": "Owls."}, "1 updated"),
    ],
)
def test_a_later_search_loses_no_namesake_and_still_updates(lab, tmp_path, first, second, said):
    made = lab.campaign({"one.ris": reference(**first).encode()})
    for expected in (said, "1 already there"):
        lab.upload({"two.ris": reference(**second).encode()}, into=made)
        if expected == said:
            lab.confirm()
        assert expected in lab.owner.text
    assert len(rows_of(lab, Task)) == (2 if said == "1 added" else 1)


def test_a_year_that_coders_see_still_tells_namesakes_apart(run, tmp_path):
    for year in (2001, 2002):
        (tmp_path / f"{year}.ris").write_text(reference(PY=year))
    run("campaign create N 2001.ris --choices yes,no --show title,year")
    assert "1 added" in run("campaign import N 2002.ris --show title,year").stderr
    assert "Only a campaign with a team" in run("export N --rounds").stderr


def test_the_command_exports_every_round(run, tmp_path):
    (tmp_path / "tasks.csv").write_text(table(1))
    run("campaign create N tasks.csv --choices yes,no --team Ann,Ben")
    for label, flag in (("no", ""), ("yes", "--recodes")):
        (tmp_path / "ann.csv").write_text(f"task,worker,label\nt0,Ann,{label}\n")
        run(f"campaign import N ann.csv {flag}")
    rows = run("export N --rounds").stdout.splitlines()
    assert rows[1:] == ["t0,Ann,no,,1,,no", "t0,Ann,yes,,2,yes,no"]
