import json
from collections import Counter, defaultdict
from contextlib import nullcontext

import pytest
from click.testing import CliRunner
from coded import coded_campaign, fill, fill_all
from lab import Annotator, fields_of, table
from sqlmodel import select

from crowdsift.app.cli import main
from crowdsift.app.models import Allocation, Campaign, QuestionRow, Task, Worker
from crowdsift.app.services.importing import from_paths
from crowdsift.app.services.importing.answers.answer_files import AnswerColumns
from crowdsift.app.services.tasks import corrections, dealing
from crowdsift.app.services.workers import erasure, members


def set_up(made, names="Ann\nBen\nCy", **design):
    page = made.page().follow("set up a team").press("Deal the tasks", names=names, **design)
    assert page.status == 200, page.text
    return made


def coder(made, name):
    link = made.page("/team").page.select_one(f'[aria-label="Link of {name}"]')["value"]
    return Annotator(made.lab.app).open(link)


def hands(made):
    """{task name: its coders' names}"""
    found = defaultdict(set)
    query = select(Task.name, Worker.name).select_from(Allocation).join(Task).join(Worker)
    with made.lab.instance.db.read() as session:
        for task, name in session.exec(query.where(Allocation.campaign_id == made.id)):
            found[task].add(name)
    return dict(found)


def loads(made):
    return Counter(name for names in hands(made).values() for name in names)


def groups(made):
    return Counter("".join(sorted(name[0] for name in names)) for names in hands(made).values())


def name_of(text):
    return f"t{text.split()[1]}"


def id_of(made, model, name):
    with made.lab.instance.db.read() as session:
        return session.exec(select(model.id).filter_by(name=name)).one()


def import_file(made, path, text):
    path.write_text(text)
    options = from_paths.Options(AnswerColumns(), None, None, None, None)
    files = from_paths.sort_files([path], options, lambda tables: None)
    quiet = nullcontext(lambda share: None)
    list(from_paths.import_files(made.lab.instance, made.id, files, lambda title: quiet))


def test_the_fastest_coder_gets_only_their_share_whatever_the_budget_was(lab):
    made = set_up(lab.campaign(table(9), budget=2), design="shared", shared=3)
    assert groups(made) == {"ABC": 3, "AB": 2, "AC": 2, "BC": 2}
    orders = {}
    for name in ("Ann", "Ben", "Cy"):
        person = coder(made, name)
        assert "0 of 7 done" in person.text
        orders[name] = [name_of(text) for text in person.answer_all()]
        assert sorted(orders[name]) == sorted(t for t, own in hands(made).items() if name in own)
        assert "All done" in person.text and "7 of 7 done" in person.text
    shared = {task for task, names in hands(made).items() if len(names) == 3}
    assert len({tuple(task in shared for task in order) for order in orders.values()}) > 1
    assert "21 of 21 answers given" in made.page("/team").text
    assert "3 tasks with 3 coders, 6 tasks with 2 coders." in lab.owner.text
    assert "9 of 9 tasks fully coded" in made.page().text
    assert not lab.owner.page.select("#join-link")
    assert "budget" not in made.page("/settings").text
    made.configure(starters=3)


def test_a_skipped_task_comes_back_until_it_is_answered(lab):
    made = set_up(lab.campaign(table(3)))
    ann = coder(made, "Ann")
    first, second = ann.task, ann.press("Skip").task
    ann.press("Skip").answer()
    assert ann.task == first and "skipped this task earlier" in ann.text
    assert "2 skipped for now" in made.page("/team").text
    assert ann.press("Skip").answer_all() == [second, first]
    assert "3 of 3 done" in ann.text and "skipped" not in made.page("/team").text


def test_nobody_outside_the_team_gets_a_task(lab):
    made = lab.campaign(table(3))
    early, stale = made.join("Eve"), Annotator(lab.app).open(made.join_url)
    set_up(made)
    assert "There are no tasks for you" in early.answer().text
    assert stale.press("Join", name="Fay").status == 400
    assert "nobody can join by this link" in stale.open(made.join_url).text
    assert made.export("answers") == []


def test_new_tasks_are_dealt_alike_and_imported_answers_count(lab, tmp_path):
    made = set_up(lab.campaign(table(4)), design="shared", shared=2)
    lab.upload(table(9), into=made)
    lab.confirm()
    import_file(made, tmp_path / "more.csv", table(14))
    assert groups(made) == {"ABC": 2, "AB": 4, "AC": 4, "BC": 4}
    task = next(task for task, names in hands(made).items() if "Ann" in names)
    import_file(made, tmp_path / "ann.csv", f"task,worker,label\n{task},ann,yes\n")
    ann = coder(made, "Ann")
    assert "1 of 10 done" in ann.text and task not in map(name_of, ann.answer_all())


def test_answers_from_before_the_team_keep_their_tasks(lab):
    made = lab.campaign(table(6))
    ann = made.join("Ann")
    done = {name_of(ann.task), name_of(ann.answer().task)}
    ann.answer()
    set_up(made, design="shared", coders_per_task=1)
    assert {task for task, names in hands(made).items() if names == {"Ann"}} == done
    assert "2 of 2 done" in ann.reload().text


def test_a_sample_is_enlarged_without_moving_a_task(lab):
    made = set_up(lab.campaign(table(60)), design="double_share", double_share=25, sample=12)
    before = hands(made)
    assert Counter(map(len, before.values())) == {1: 9, 2: 3}
    for _ in range(2):
        made.page("/team").press("Enlarge", size=24)
    assert before.items() < hands(made).items() and set(loads(made).values()) == {10}
    assert "has 24 tasks already" in made.page("/team").press("Enlarge", size=20).text


def test_a_remainder_is_handed_on_once_and_evenly(lab):
    made = set_up(lab.campaign(table(14)), "Ann\nBen\nCy\nDee", design="shared", shared=2)
    ann = coder(made, "Ann")
    done = name_of(ann.task)
    ann.answer()
    page = made.page("/team").follow("Hand on")
    assert "They have done 1 of 8 tasks" in page.text
    form = page.form("Hand on")[0]
    page.press("Hand on")
    after = hands(made)
    assert page.post(form["action"], fields_of(form) | {"once": "again"}).status == 400
    assert hands(made) == after and [task for task in after if "Ann" in after[task]] == [done]
    assert sum(len(names) == 2 for names in after.values()) == 12
    others = [load for name, load in loads(made).items() if name != "Ann"]
    assert max(others) - min(others) <= 1
    assert "There are no tasks for you" in ann.answer().text and len(made.export("answers")) == 1


def test_a_new_coder_or_design_leaves_begun_tasks_alone(lab):
    made = set_up(lab.campaign(table(14)), design="shared", shared=2)
    ann = coder(made, "Ann")
    begun = {name_of(ann.task), name_of(ann.answer().task)}
    before = hands(made)
    made.page("/team").press("Add", name="Dee")
    assert set(loads(made).values()) == {8} and groups(made)["ABCD"] == 2
    assert all(hands(made)[task] - {"Dee"} == before[task] for task in begun)
    before, stale = hands(made), made.page("/team").form("Save design")[0]
    lab.owner.press("Save design", design="everyone")
    lab.owner.post(stale["action"], fields_of(stale) | {"resolution": "vote", "once": "other"})
    assert hands(made) == {t: before[t] if t in begun else set(loads(made)) for t in before}


def test_the_tasks_of_an_erased_or_excluded_coder_get_others(lab):
    made = set_up(lab.campaign(table(6)), "Ann\nBen\nCy\nDee", design="shared")
    coder(made, "Ann").answer_all()
    members.set_excluded(lab.instance, made.id, id_of(made, Worker, "Ann"), True)
    made.page("/team").follow("Hand these on").press("Hand on")
    assert {len(names - {"Ann"}) for names in hands(made).values()} == {2}
    erasure.erase(lab.instance, made.id, id_of(made, Worker, "Ben"), "Ben")
    assert "4 tasks are short of a coder" in made.page("/team").text
    lab.owner.press("Deal them to the team")
    assert all(names - {"Ann"} == {"Cy", "Dee"} for names in hands(made).values())


def test_gold_is_given_first_and_retired_tasks_not_at_all(lab):
    made = lab.campaign(table(6, gold=2))
    corrections.set_retired(lab.instance, made.id, id_of(made, Task, "t5"), True)
    set_up(made)
    corrections.set_retired(lab.instance, made.id, id_of(made, Task, "t4"), True)
    ann = coder(made, "Ann")
    assert "0 of 4 done" in ann.text
    seen = [name_of(text) for text in ann.answer_all()]
    assert (set(seen[:2]), set(seen[2:])) == ({"t0", "t1"}, {"t2", "t3"})
    assert "4 of 4 done" in ann.text and "2 of 6 answers given" in made.page("/team").text
    corrections.set_retired(lab.instance, made.id, id_of(made, Task, "t5"), False)
    assert ann.reload().answer_all() == ["Is 5 even?"]


def test_the_count_does_not_give_a_hidden_check_away(lab):
    made = lab.campaign(table(9, gold=4), starters=0)
    with lab.instance.db.write() as session:
        session.get_one(Campaign, made.id).check_rate = 0.5
    ann, counts = coder(set_up(made), "Ann"), []
    while ann.task:
        counts.append(ann.page.select_one(".tally").text.strip())
        ann.answer()
    assert len(counts) > 5 and counts == [f"{n} of {len(counts)} done" for n in range(len(counts))]


def test_training_comes_before_the_dealt_tasks(lab):
    made = lab.campaign(table(5, gold=2))
    made.train("train", learning_tasks=2, batch_size=2)
    ann = coder(set_up(made), "Ann")
    assert len(ann.practise()) == 2 and len(ann.answer_all()) == 3


def test_a_question_added_in_mid_run_brings_back_the_unfinished_tasks(lab):
    made = set_up(coded_campaign(lab, tasks=table(2)))
    ann = coder(made, "Ann")
    assert len(fill_all(ann)) == 2
    with lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        campaign.codebook_version, campaign.revision = 2, campaign.revision + 1
        session.exec(select(QuestionRow).filter_by(name="comment")).one().added_in = 2
        session.get_one(Task, id_of(made, Task, "t0")).finished_in = 1
    assert "1 of 2 done" in ann.reload().text and ann.task == "Is 1 even?"
    assert "2 of 2 done" in fill(ann, {"Any comment": "No."}).text


def test_the_preview_and_refusals_store_nothing(lab, monkeypatch):
    made = lab.campaign(table(9))
    form = made.page("/team").form("Deal the tasks")[0]
    asked = fields_of(form) | {"names": "Ann\nBen\nCy", "design": "shared", "shared": 3}
    shown = lab.owner.post(f"{made.url}/team/preview", asked).text
    assert "Ann would code 7 tasks , Ben 7 , Cy 7" in shown
    monkeypatch.setattr(dealing, "MAX_DEALT_TASKS", 21)
    for wrong, words in (
        ({"names": "Ann\nann"}, "in the team twice"),
        ({"coders_per_task": 4}, "cannot give each task 4 coders"),
        ({"shared": 10}, "more than the 9"),
        ({"design": "everyone"}, "27 answers, and the most is 21"),
    ):
        assert words in lab.owner.post(form["action"], asked | wrong).text
    assert hands(made) == {}
    lab.owner.post(form["action"], asked)
    assert "has a team already" in lab.owner.post(form["action"], asked | {"once": "new"}).text
    lab.upload(table(10), into=made)
    assert "the most is 21" in lab.confirm().text and len(made.export()) == 9


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tasks.csv").write_text(table(9))
    (tmp_path / "own.csv").write_text("text,choices\nOne,a|b\nTwo,c|d\n")
    return lambda line: CliRunner().invoke(main, [*line.split(), "--instance", "lab"])


def test_the_command_prints_each_coders_link(run):
    line = "campaign create N tasks.csv --choices yes,no --team Ann,Ben,Cy"
    links = json.loads(run(f"{line} --answers-per-task 2 --shared 3 --json").stdout)["links"]
    assert list(links) == ["Ann", "Ben", "Cy"] and len(set(links.values())) == 3
    assert "same choices for every task" in run("campaign import N own.csv").stderr
    printed = run(f"{line.replace(' N ', ' M ')} --double-share 0.2 --sample 5 --seed 3").stdout
    assert printed.splitlines()[0] == "name,link" and "\nCy,http" in printed


def test_a_bad_team_or_design_creates_nothing(run):
    for rest, words in (
        ("tasks.csv --team Ann", "2 to 30 names"),
        ("tasks.csv --shared 3", "needs --team"),
        ("tasks.csv --team A,B --answers-per-task 3", "cannot give each task 3"),
        ("tasks.csv --team A,B --double-share 20", "as a share"),
        ("tasks.csv --team A,B --shared 10", "more than the 9"),
        ("own.csv --team A,B", "same choices for every task"),
    ):
        refused = run(f"campaign create N {rest} --choices yes,no")
        assert refused.exit_code and words in refused.stderr
    assert run("campaign list --json").stdout.strip() == "[]"
