"""The Results page and `crowdsift results`."""

from dataclasses import replace

import pytest
from coded import codebook_from, coded_campaign, fill, give_gold, stored_codebook
from lab import table, wrong
from small_studies import command, printed, study

from crowdsift.app import models
from crowdsift.app.services.results import findings
from crowdsift.app.storage.codebooks import write_codebook

CODEBOOK = """question,type,prompt,choice,opinion,show_if
sound,single,Is it sound?,yes,,
,,,no,,
fault,multi,What is wrong?,facts,,sound = no
,,,style,,
fluency,scale,How fluent?,1,yes,
,,,2,,
,,,3,,
note,text,Anything else?,,,
"""
# Twelve summaries, six by each model. Cy finds fault with all, and the others with the last four.
TASKS = "id,text,model\n" + "".join(
    f"t{n},Summary {n},{'big' if n < 6 else 'small'}\n" for n in range(12)
)
ANSWERS = "task,worker,sound,fault,fluency,note\n" + "".join(
    f"t{n},{who},{'no,facts' if n >= 8 or who == 'cy' else 'yes,'},{(2 if n < 6 else 1) + n % 2},\n"
    for n in range(12)
    for who in ("ann", "bo", "cy")
)
PAIR = "question,type,prompt,opinion\nbetter,pair,Which is better?,yes\n"


@pytest.fixture
def made(lab):
    return study(lab, codebook=CODEBOOK, tasks=TASKS, answers=ANSWERS)


def figures(lab, *options, name="Study"):
    rows = printed(lab, "results", name, *options)
    return {(row["question"], row["group"], row["measure"], row["choice"]): row for row in rows}


def part(row):
    return f"{row['count']} of {row['total']}"


def test_the_page_gives_each_question_and_says_what_it_is_over(made):
    text = made.page("/results").text
    assert "What 3 annotators said of 12 tasks" in text
    assert "The most common choice is “ no ” , in 55.6% of the responses" in text
    assert "Over 20 responses to 12 tasks. It is a follow-up" in text
    assert "The mean response is 2.00" in text and "standard deviation of 0.72" in text
    assert "Anything else? Nobody has responded to it yet." in text
    assert "weigh more" not in text


def test_means_by_a_task_column_are_the_same_on_the_page_in_the_download_and_by_command(lab, made):
    found = figures(lab, "--by", "Model")
    big = found["fluency", "big", "mean", ""]
    assert (big["value"], found["fluency", "small", "mean", ""]["value"]) == ("2.5", "1.5")
    # Six tasks at 2 or 3: t = 2.571 times an error of 0.2236, however many people agree.
    assert float(big["high"]) - 2.5 == pytest.approx(0.575, rel=0.05)
    shown = f"big 2.50 {float(big['low']):.2f} to {float(big['high']):.2f} 0.51 18 6"
    assert shown in made.page("/results?by=model").text
    assert made.export("results/table", by="model") == list(found.values())


def test_labels_count_a_task_once_and_an_opinion_stays_with_its_responses(lab, made):
    give_gold(made, {"t0": {"sound": "no"}})
    found = figures(lab, "--labels")
    assert part(found["sound", "", "share", "no"]) == "5 of 12"
    assert part(found["fault", "", "share", "facts"]) == "5 of 5"
    assert found["sound", "", "share", "no"]["over"] == "labels"
    assert found["fluency", "", "mean", ""]["over"] == "responses"
    assert "since it has no labels" in made.page("/results?over=labels").text


def test_excluded_annotators_and_retired_tasks_do_not_count(lab, made):
    made.page("/annotators").follow("cy").press("Exclude")
    made.task_page("Summary 11").press("Retire")
    for options, expected in (((), "6 of 22"), (("--labels",), "3 of 11")):
        assert part(figures(lab, "--by", "model", *options)["sound", "", "share", "no"]) == expected


def test_a_retired_question_keeps_its_results(lab, made):
    asked = stored_codebook(made)
    with lab.instance.db.write() as session:
        campaign = session.get_one(models.Campaign, made.id)
        write_codebook(session, campaign, replace(asked, questions=asked.questions[:2]))
    text = made.page("/results").text
    assert "fluency retired" in text and "The mean response is 2.00" in text
    assert "Anything else?" not in text


def test_the_page_says_when_some_tasks_weigh_more(lab):
    made = study(lab, codebook=CODEBOOK, tasks=TASKS, answers=ANSWERS + "t0,di,yes,,,<b>Odd</b>\n")
    page = made.page("/results")
    assert page.text.count("Tasks have 3 to 4 responses, and those with more weigh more") == 1
    assert page.page.blockquote.text == "<b>Odd</b>"


def test_answers_are_grouped_by_the_questionnaire(lab):
    made = lab.campaign(table(2), overlap=3)
    asked = codebook_from("question,type,choice\nspeaks,multi,Welsh\n,,Irish\n")
    with lab.instance.db.write() as session:
        write_codebook(
            session, session.get_one(models.Campaign, made.id), asked, questionnaire=True
        )
    for name, speaks in (("Ann", ["Welsh"]), ("Bo", ["Welsh", "Irish"])):
        fill(made.join(name), {"speaks": speaks}, "#questionnaire").answer_all(
            "yes" if name == "Ann" else "no"
        )
    found = figures(lab, "--by", "speaks", name="Numbers")
    assert part(found["label", "Welsh", "share", "no"]) == "2 of 4"
    assert part(found["label", "Irish", "share", "no"]) == "2 of 2"
    assert "do not speak for other people" in made.page("/results?by=speaks").text
    refused = made.page("/results?by=speaks&over=labels")
    assert refused.status == 400 and "labels cannot be grouped by “speaks”" in refused.text


def test_a_campaign_without_a_codebook_has_results_too(lab):
    made = lab.campaign(table(4), overlap=3)
    assert "There are no results yet" in made.page("/results").text
    assert figures(lab, name="Numbers") == figures(lab, "--labels", name="Numbers") == {}
    made.join("Ann").answer_all()
    made.join("Bo").answer_all()
    made.join("Cy").answer_all(wrong)
    made.task_page("Is 1").press("Retire")
    assert (
        part(figures(lab, "--by", "text", name="Numbers")["label", "", "share", "no"]) == "4 of 9"
    )
    assert part(figures(lab, "--labels", name="Numbers")["label", "", "share", "no"]) == "1 of 3"
    assert "“ yes ” , in 55.6% of the responses" in made.page("/results").text


def test_a_codebook_without_answers_has_no_results(lab):
    made = coded_campaign(lab)
    for query in ("", "?over=labels", "?by=text"):
        assert "There are no results yet" in made.page(f"/results{query}").text
    assert figures(lab, "--by", "text", "--labels", name="Numbers") == {}


def test_what_cannot_be_shown_is_refused_with_its_cause(lab, made, monkeypatch):
    refused = command(lab, "results", "Study", "--by", "modle")
    assert refused.exit_code == 1 and "no “modle” to group by" in refused.stderr
    assert "“model”" in refused.stderr
    page = made.page("/results?by=modle")
    assert page.status == 400 and "no “modle” to group by" in page.text
    assert made.page("/results?question=999").status == 404
    for query in ("page=0", "page=-1", "page=99", "page=x", "question=x"):
        assert "The mean response is 2.00" in made.page(f"/results?{query}").text
    monkeypatch.setattr(findings, "MOST_ROWS", 50)
    assert "Group by another column" in command(lab, "results", "Study", "--by", "text").stderr


def test_many_questions_and_groups_come_a_part_at_a_time(lab):
    names = [f"q{n}" for n in range(11)]
    made = study(
        lab,
        codebook="question,type\n" + "".join(f"{name},number\n" for name in names),
        tasks=table(17).replace("gold", "batch"),
        answers=f"task,worker,{','.join(names)}\n"
        + "".join(f"t{n},ann{f',{n}' * 11}\n" for n in range(17)),
    )
    page = made.page("/results?by=text")
    assert len(page.page.select(".result")) == 10 and "The 15 largest are shown" in page.text
    assert [h.text.strip() for h in page.follow("Later questions").page.select(".result h2")] == [
        "q10"
    ]
    assert "largest" not in made.page("/results?by=text").follow("q0").text


def test_pairs_give_a_ranking_and_the_lean_of_those_who_always_take_the_first_side(lab):
    tasks = "id,a,b,a_name,b_name,topic\n" + "".join(
        f"t{n},x,y,old,new,t{n % 2}\n" for n in range(20)
    )
    answers = "task,worker,better,phase,revisions,excluded,swapped\n" + "".join(
        f"t{n},{who},{said},work,0,no,{swapped}\n"
        for n in range(20)
        for who, said, swapped in (("ann", "a", "no"), ("bo", "b", "yes"), ("cy", "b", ""))
    )
    made = study(lab, codebook=PAIR, tasks=tasks, answers=answers)
    text = made.page("/results?by=topic").text
    assert "“ new ” ranks first of 2, and wins 66.7% of its comparisons" in text
    assert "lean toward the side shown first: the first wins 100.0%" in text
    assert "of the 40 responses whose order is known" in text and "The first side wins" in text
    found = figures(lab, "--by", "topic")
    assert part(found["better", "t1", "win_rate", "new"]) == "20 of 30"
    assert [found["better", "", "score", item]["rank"] for item in ("new", "old")] == ["1", "2"]


def test_pairs_without_names_or_sides_say_what_is_missing(lab):
    made = study(lab, codebook=PAIR, tasks="id,a,b\nt,x,y\n", answers="task,worker,better\nt,w,a\n")
    text = made.page("/results").text
    assert "For a ranking, name the two things" in text and "which side stood first" in text
