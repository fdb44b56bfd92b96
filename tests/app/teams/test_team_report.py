"""A team's report tells what happened, and no more."""

from dataclasses import replace

import pytest
from coded import coded_campaign, fill, stored_codebook
from coded_answers import add_answers, right_cells
from lab import Annotator, table, truth, wrong
from sqlmodel import select
from teams import with_team

from crowdsift.app.models import Campaign, GoldRole, Membership, Resolution, Task, TeamDesign
from crowdsift.app.services.admin import reviewers
from crowdsift.app.services.codebooks import changes
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.review import adjudication
from crowdsift.app.services.tasks.choices import shared_choices
from crowdsift.app.services.teams import allocation, sending_back
from crowdsift.app.services.teams.designs import Design
from crowdsift.app.services.teams.sending_back import Selection, Which

DEFINED = """question,type,prompt,choice,code,definition,show_if
even,single,Is it even?,yes,1,Two divides <b>it</b>.,
,,,no,0,,
why,text,Why not?,,,,even = no
"""


def methods(made):
    return made.page("/report").page.blockquote.text


def cells(page, label):
    rows = page.page.select(f'[aria-label="{label}"] tbody tr')
    return [[" ".join(cell.text.split()) for cell in row.select("th, td")] for row in rows]


def wrong_on(*numbers):
    return lambda text: wrong(text) if int(text.split()[1]) in numbers else truth(text)


def decide(made, task, choice, who):
    instance = made.lab.instance
    ids = {text: id for id, text in shared_choices(instance, made.id).items()}
    with instance.db.read() as session:
        task_id = session.exec(select(Task.id).filter_by(name=task)).one()
    campaign = campaigns.get(instance, made.id)
    adjudication.adjudicate(instance, campaign, task_id, ids[choice], GoldRole.ADJUDICATED, who)


def send_back(made, questions=()):
    sending = sending_back.plan(made.lab.instance, made.id, Selection(Which.CONFLICTS, questions))
    sending_back.send(made.lab.instance, sending, "")


def test_alpha_is_of_first_answers_and_each_conflict_is_followed_to_its_end(lab):
    made = lab.campaign(table(8))
    ann, ben = with_team(made, ("Ann", "Ben")).values()
    assert methods(made) == "No task has been coded yet."
    ann.answer_all()
    ben.answer_all(wrong_on(0, 1, 2))
    reviewers.add(lab.instance, made.id, "Rhea")
    decide(made, "t0", "yes", "Rhea")
    decide(made, "t7", "yes", "Rhea")
    send_back(made)
    ben.reload().answer_all(wrong_on(2))
    said = methods(made)
    assert said.startswith(
        "Two coders independently coded 8 tasks into 2 categories in crowdsift. Every coder coded "
        "every task. Coding was unfinished: 2 answers on 2 tasks were still due."
    )
    # 7 of the 16 answers are yes, and 3 tasks are split: 1 - 15 * 3 / (7 * 9).
    assert "(Krippendorff, 2004) was 0.29 (nominal, 8 tasks, 95% interval" in said
    # Then 6 are, and 2 are split: 1 - 15 * 2 / (6 * 10).
    assert "recoded 2 answers to 2 tasks. With these recodes, which are not indep" in said
    assert "alpha was 0.50 (nominal" in said
    assert said.endswith(
        "The coders had conflicts on 3 tasks. Of these, 1 was resolved by recoding; 1 was decided "
        "by one reviewer; 1 was left unresolved, with no label. On review, we changed 1 label "
        "that had no conflict."
    )
    page = made.page("/report")
    assert cells(page, "Reliability")[0][:5] == ["label", "nominal", "8", "62.5%", "0.286"]
    assert cells(page, "Conflicts") == [["label", "3", "1", "1", "1"]]
    cited = [item.text.split(",")[0] for item in page.page.select(".sources li")]
    assert cited == ["Cohen", "Gwet", "Krippendorff", "Rubin"]
    for word in (
        "model",
        "confiden",
        "infer",
        "vote",
        "gold",
        "Ben",
        "Rhea",
        "version",
        "Screening",
    ):
        assert word not in page.text


@pytest.mark.parametrize(
    ("resolution", "slips", "said", "cites_model"),
    [
        (Resolution.VOTE, [3], "It was resolved by the coders’ vote. None remained", False),
        (Resolution.MODEL, [3], "It was resolved by a weighted average", True),
        (Resolution.MODEL, [], "There were no conflicts between coders.", False),
    ],
)
def test_the_vote_or_model_is_named_only_if_it_was_used(lab, resolution, slips, said, cites_model):
    made = lab.campaign(table(4))
    for name, coder in with_team(made, resolution=resolution).items():
        coder.answer_all(wrong_on(*slips) if name == "Cy" else truth)
    text = made.page("/report").text
    assert said in text and ("Zheng" in text) == cites_model


def test_the_design_and_sample_are_read_from_who_coded_what(lab):
    made = lab.campaign(table(20))
    design = Design(TeamDesign.SHARED, shared=2, sample=8, seed=5)
    allocation.set_up(lab.instance, made.id, ["Ann", "Ben", "Cy"], design)
    with lab.instance.db.read() as session:
        members = session.exec(select(Membership)).all()
    coders = [Annotator(lab.app).open(f"/work/{member.token}") for member in members]
    coders[0].answer_all()
    assert "No task had two coders, so reliability was not measured." in methods(made)
    for coder in coders[1:]:
        coder.answer_all()
    assert methods(made).startswith(
        "We drew a simple random sample of 8 from 20 tasks (seed 5). Three coders independently "
        "coded 8 tasks into 2 categories in crowdsift. Of those tasks, 2 were coded by all three "
        "coders and 6 by two coders, with tasks assigned at random. Each coder coded 6 tasks, and "
        "each pair had 4 in common. We measured"
    )
    allocation.hand_on(lab.instance, made.id, members[2].worker_id)
    lab.upload(table(80), into=made)
    lab.confirm()
    said = methods(made)
    assert "It does not represent all 80 tasks" in said and "One coder left the team" in said


def test_imported_answers_are_not_called_independent(lab):
    made = lab.campaign(table(2))
    with_team(made, ("Ann", "Ben"))
    lab.upload("task,worker,label\nt0,Ann,yes\nt0,Ben,yes\nt1,Ann,no\nt1,Ben,yes", into=made)
    lab.confirm()
    said = methods(made)
    assert "given elsewhere and imported" in said and "independent" not in said


def test_each_question_has_its_alpha_and_opinions_do_not_conflict(lab):
    made = coded_campaign(lab)
    with_team(made, ("Ann", "Ben"))
    own = {"Ann": {"liking": "1"}, "Ben": {"liking": "3"}}
    slips = {("Ben", 1): {"even": "yes", "factors": "0", "half": "90"}, ("Ben", 2): {"half": "2"}}
    add_answers(made, own, range(6), lambda w, n: right_cells(n) | own[w] | slips.get((w, n), {}))
    said = methods(made)
    assert "0.69 for “even” (nominal, 6 tasks, 95%" in said  # 1 - 11 * 1 / (7 * 5)
    assert "1.00 for 3 choices of “factors”" in said and "-0.83 for “liking” (ordinal" in said
    assert "tolerance were no conflict" in said and "had 2 conflicts on 1 task," in said


def test_the_appendix_prints_the_codebook_and_its_revisions(lab):
    made = coded_campaign(lab, DEFINED, table(1))
    with lab.instance.db.write() as session:
        session.get_one(Campaign, made.id).instructions = "Be **kind**. ![x](a.png) <script>"
    page = made.page("/report")  # It has no team yet.
    printed = " ".join(page.page.select_one(".appendix").get_text(" ").split())
    assert "Is it even? Code Choice Definition 1 yes Two divides <b>it</b>. 0 no" in printed
    assert "why free text; optional Why not? Asked only if “even” is “no”." in printed
    assert page.page.select_one(".instructions strong") and not page.page.select("img, script")
    assert "Versions" not in printed

    for coder, choice in zip(with_team(made, ("Ann", "Ben")).values(), ("yes", "no"), strict=True):
        fill(coder.press("Start"), {"Is it even": choice})
    even, why = stored_codebook(made).questions
    reworded = (replace(even, definition="Zero is."), why)
    change = changes.plan(lab.instance, made.id, lambda book: replace(book, questions=reworded))
    changes.apply(lab.instance, change, note="After the meeting")
    page = made.page("/report")
    assert "revised once after coding began" in page.page.blockquote.text
    first, second = cells(page, "Versions")
    assert first[:2] == ["1", "2"] and second[:2] == ["2", "0"]
    assert "Zero is." in second[2] and second[2].endswith("After the meeting")
