"""Who will answer: the defaults, the tabs, and the Overview's next step."""

import io
from contextlib import closing
from pathlib import Path

import pytest
from api import Api, done, ok, refusal
from click.testing import CliRunner
from lab import Annotator, Campaign, fields_of, table, truth, wrong

from crowdsift.app.cli import main
from crowdsift.app.instance import Instance
from crowdsift.app.services.admin.restoring import restore
from crowdsift.app.services.campaigns import named_settings
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.teams.progress import tokens_of

USUAL_TABS = ["Overview", "Tasks", "Annotators", "Review", "Settings"]


def start(lab, way, tasks):
    sent = [(io.BytesIO(tasks.encode()), "tasks.csv")]
    lab.owner.open("/uploads").press("Upload", files=sent, way=way)
    page = lab.confirm(name="Numbers", choices="yes,no")
    return Campaign(lab, page.url, page.page.select_one("#join-link")["value"])


def stored(made):
    return campaigns.get(made.lab.instance, made.id)


def tabs(made, path=""):
    return [tab.text for tab in made.page(path).page.select(".tabs a")]


def step(made):
    [box] = made.page().page.select("#next-step")
    return box["data-step"]


def skip(made, name):
    assert step(made) == name
    made.lab.owner.press("Skip this step")


def audit_all(made):
    owner = made.page().follow("Audit the labels")
    while shown := owner.page.select_one(".task-text"):
        owner.press(truth(shown.text))


@pytest.mark.parametrize(
    ("way", "fewest", "model_answers", "more_tabs"),
    [
        ("colleagues", 2, None, set()),
        ("crowd", 3, None, {"Training", "Plan"}),
        ("model", 2, 1, {"Models"}),
    ],
)
def test_a_way_sets_the_defaults_and_the_tabs(lab, way, fewest, model_answers, more_tabs):
    made = start(lab, way, table(4))
    now = stored(made)
    assert (now.way, now.fewest_answers, now.model_answers) == (way, fewest, model_answers)
    assert set(tabs(made)) == {*USUAL_TABS, *more_tabs}


def test_the_way_survives_a_refused_upload_and_a_file_that_holds_answers(lab):
    refused = lab.owner.open("/uploads").press("Upload", way="crowd")
    assert fields_of(refused.form("Upload")[0])["way"] == ["crowd"]
    answers = "task,worker,label,text\n" + "".join(
        f"t{n},{who},{'yes' if n % 2 else 'no'},Task {n}\n" for n in range(4) for who in "AB"
    )
    page = refused.press("Upload", files=[(io.BytesIO(answers.encode()), "answers.csv")])
    assert "read as answers" in page.text
    lab.confirm(name="Old")
    assert campaigns.named(lab.instance, "Old").way == "crowd"


def test_a_hidden_page_is_in_reach_and_gets_its_tab_once_it_is_used(lab):
    made = lab.campaign(table(30, gold=20))
    assert tabs(made) == USUAL_TABS
    made.page("/settings").follow("Train and screen annotators")
    assert lab.owner.page.select_one(".tabs [aria-current]").text == "Training"
    made.train("train")
    made.page("/settings").press("Save who will answer", way="model")
    assert {"Training", "Models"} <= set(tabs(made)) and stored(made).screening == "train"


def test_defaults_follow_a_change_of_way_unless_they_were_chosen_or_work_has_begun(lab):
    made = lab.campaign(table(4))

    def change(way):
        return made.page("/settings").press("Save who will answer", way=way)

    assert "A task now gets at least 3 answers." in change("crowd").text
    assert "A model can now close" in change("model").text and stored(made).fewest_answers == 2
    made.configure(fewest_answers=4)
    change("crowd")
    assert (stored(made).fewest_answers, stored(made).model_answers) == (4, None)
    made.join("Ann").answer()
    change("model")
    assert (stored(made).way, stored(made).model_answers) == ("model", None)
    assert change("nobody").status == 400 and stored(made).way == "model"


@pytest.mark.parametrize("given", [{"fewest_answers": 2}, {"most_answers": 2}])
def test_settings_given_with_a_way_overrule_its_defaults(lab, given):
    made = lab.campaign(table(4))
    named_settings.change(lab.instance, made.id, {"way": "crowd"} | given)
    assert (stored(made).way, stored(made).fewest_answers) == ("crowd", 2)


def test_colleagues_with_one_link_are_led_to_the_report(lab):
    made = lab.campaign(table(3), overlap=2)
    assert step(made) == "instructions"
    lab.owner.follow("Write instructions").press("Save instructions", instructions="Be exact.")
    skip(made, "team")
    assert step(made) == "link"
    lab.owner.press("Bring back skipped steps")
    skip(made, "team")
    made.page("/settings").press("Pause")
    assert step(made) == "reopen"
    lab.owner.press("Open the campaign")
    ann = made.join("Ann")
    ann.press(ann.page.select_one("main form button").text.strip()).answer()
    assert step(made) == "wait" and "2 tasks are still open" in lab.owner.text
    ann.answer_all()
    assert step(made) == "more_people"
    bob = made.join("Bob")
    bob.press(bob.page.select_one("main form button").text.strip()).answer_all()
    assert step(made) == "audit" and "Answer 3 random tasks" in lab.owner.text
    audit_all(made)
    assert step(made) == "done" and lab.owner.follow("Open the report").status == 200


def test_a_team_is_led_through_its_conflicts(lab):
    made = lab.campaign(table(2))
    skip(made, "instructions")
    made.page().follow("Set up a team").press("Deal the tasks", names="Ann\nBob")
    assert step(made) == "links"
    tokens = tokens_of(lab.instance, made.id)
    Annotator(lab.app).open(f"/work/{tokens['Ann']}").answer_all()
    assert step(made) == "wait"
    Annotator(lab.app).open(f"/work/{tokens['Bob']}").answer_all("yes")
    assert step(made) == "conflicts" and "Coders differ on 1 task," in lab.owner.text
    assert lab.owner.post(f"{made.url}/steps/skip", skip_form(made, "conflicts")).status == 400


def skip_form(made, name):
    return fields_of(made.page().form("Bring back skipped steps")[0]) | {"step": name}


def test_a_crowd_is_led_through_gold_training_and_the_rounds(lab):
    made = start(lab, "crowd", table(30, gold=1))
    skip(made, "instructions")
    skip(made, "gold")
    assert step(made) == "training"
    made.train("rounds", candidates=2, keep=1, batch_size=2)
    assert step(made) == "training_gold" and "Answer 1 more yourself" in lab.owner.text
    owner = lab.owner.follow("Mark gold")
    owner.press(truth(owner.page.select_one(".task-text").text))
    skip(made, "plan")
    assert step(made) == "link"
    ann = made.join("Ann")
    assert step(made) == "candidates"
    bob = made.join("Bob")
    assert step(made) == "start_rounds"
    lab.owner.follow("Start the rounds").press("Start round 1")
    assert step(made) == "rounds"
    ann.reload().practise()
    bob.reload().practise(wrong)
    lab.wait(1)
    assert step(made) == "wait"


def test_when_screening_has_cut_everybody_the_step_says_so(lab):
    made = lab.campaign(table(16, gold=12))
    made.train("rolling", learning_tasks=6, batch_size=6, target=80)
    made.join("Ann").practise(wrong)
    assert step(made) == "nobody_left"
    made.join("Bob")
    assert step(made) == "wait"


def test_imported_annotators_are_not_waited_for(lab):
    answers = "task,worker,label,text\n" + "".join(
        f"t{n},A,{'yes' if n % 2 else 'no'},Task {n}\n" for n in range(4)
    )
    made = lab.campaign(table(6))
    importing = lab.owner.open(f"/answer-uploads?into={made.id}")
    importing.press("Upload", files=(io.BytesIO(answers.encode()), "answers.csv"))
    lab.confirm()
    assert step(made) == "link"


def test_a_model_comes_before_the_link(lab):
    made = start(lab, "model", table(4))
    skip(made, "instructions")
    assert step(made) == "model"
    lab.owner.follow("Add a model").follow("Upload predictions")
    lines = "task,model,label\n" + "".join(f"t{n},m,yes\n" for n in range(4))
    lab.owner.press("Import predictions", files=[(io.BytesIO(lines.encode()), "m.csv")])
    assert step(made) == "link"


def test_a_spent_budget_and_doubtful_labels_can_be_passed_over(lab):
    made = lab.campaign(table(3), budget=2)
    made.join("Ann").answer_all()
    skip(made, "budget")
    made.configure(budget="")
    made.join("Bob").answer_all(wrong)
    made.page("/settings").press("Close")
    skip(made, "doubtful")
    skip(made, "audit")
    assert step(made) == "done" and "Every label is settled" not in lab.owner.text


def test_the_command_and_the_api_take_a_way(lab, tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text(table(2))
    words = ["campaign", "create", "Typed", str(tasks), "--choices", "yes,no", "--way", "crowd"]
    assert CliRunner().invoke(main, [*words, "--instance", str(lab.folder)]).exit_code == 0
    assert campaigns.named(lab.instance, "Typed").fewest_answers == 3

    api = Api(lab)
    made = done(api.post("/campaigns", {"name": "Sent", "choices": ["a", "b"], "way": "model"}))
    path = f"/campaigns/{made['campaign_id']}"
    settings = ok(api.get(path))["settings"]
    assert (settings["way"], settings["model_answers"]) == ("model", 1)
    assert "colleagues, crowd, model" in refusal(api.patch(path, {"way": "all"}))["message"]
    assert step(Campaign(lab, path, "")) == "tasks"


def test_an_upgrade_gives_the_crowds_way_to_campaigns_that_train_or_recruit(tmp_path):
    restore(Path(__file__).parents[2] / "formats" / "0004.zip", tmp_path / "lab")
    with closing(Instance(tmp_path / "lab")) as instance:
        found = [summary.campaign for summary in campaigns.summaries(instance)]
    assert {one.way for one in found if one.screening != "none"} == {"crowd"}
    assert {one.way for one in found if one.has_team} == {"colleagues"}
