"""Where opinions, follow-ups, pairs and changed questions meet gold and going back."""

import io

from building import agree, change, press_beside
from coded import codebook_from, coded_campaign, fill, fill_all, give_gold
from lab import Campaign

ONE_EACH = {"most_answers": 1, "stop_confidence": None}
TASK = "id,text\nt0,Is it rude?"
AFTER_OPINION = """question,type,choice,show_if,opinion
rude,single,yes,,yes
,,no,,
target,single,person,rude = yes,
,,group,,
language,single,English,,
,,other,,
"""
PAIR_AND_NUMBER = "question,type\nbetter,pair\nwords,number\n"


def pair_campaign(lab, codebook, count=1):
    """The words “left” and “right” stand in columns `a` and `b`."""
    rows = "".join(f"t{n},left {n},right {n},Since A is short.\n" for n in range(count))
    texts = {"files": "id,a,b,explanation\n" + rows, "codebook": codebook}
    files = {name: (io.BytesIO(text.encode()), f"{name}.csv") for name, text in texts.items()}
    lab.owner.open("/uploads").press("Upload", **files)
    lab.confirm()
    return Campaign(lab, lab.owner.url, lab.owner.page.select_one("#join-link")["value"])


def gold_score(made):
    [row] = made.export("annotators")
    return row["gold_right"], row["gold_answered"]


def test_an_opinion_that_keeps_a_follow_up_hidden_is_no_mistake(lab):
    made = coded_campaign(lab, AFTER_OPINION, TASK, starters=1)
    give_gold(made, {"t0": {"target": "person", "language": "English"}})
    fill(made.join("Ada"), {"rude": "no", "language": "English"})
    assert gold_score(made) == ("1", "1")


def test_training_ends_for_someone_whose_opinions_hid_all_the_gold(lab):
    codebook = AFTER_OPINION.replace("yes,,yes", "yes,,")
    made = coded_campaign(lab, codebook, TASK + "\nt1,And this?")
    give_gold(made, {"t0": {"target": "person"}})
    made.train("train", learning_tasks=1, batch_size=1)
    ada = made.join("Ada")
    change(made, "rude", opinion="on")
    assert "Practice task" in ada.reload().text
    assert fill(ada, {"rude": "no", "language": "English"}).task == "And this?"


def test_gold_that_an_opinion_can_hide_is_not_chosen_to_learn_from(lab):
    rows = "".join(f"t{n},Text {n}\n" for n in range(5))
    made = coded_campaign(lab, AFTER_OPINION, "id,text\n" + rows)
    give_gold(made, {f"t{n}": {"target": "person"} for n in range(4)})
    give_gold(made, {"t4": {"language": "English"}})
    made.train("train", learning_tasks=3, batch_size=3)
    seen = fill_all(made.join("Ada"), lambda _: {"rude": "no", "language": "English"})
    assert seen == ["Text 4"]


def test_ticks_that_were_not_asked_for_are_no_mistake(lab):
    codebook = "question,type,choice,required\ntopics,multi,x,no\n,,y,\nwords,number,,\n"
    made = coded_campaign(lab, codebook, TASK, starters=1)
    give_gold(made, {"t0": {"topics": "x", "words": "3"}})
    agree(press_beside(made, "topics", "Remove"))
    fill(made.join("Ada"), {"words": 3})
    press_beside(made, "topics", "Bring back")
    assert gold_score(made) == ("1", "1")


def test_a_question_that_became_an_opinion_names_no_source_for_its_label(lab):
    made = coded_campaign(lab, AFTER_OPINION, TASK)
    give_gold(made, {"t0": {"target": "person", "language": "English"}})
    change(made, "language", opinion="on")
    row = made.labels()["t0"]
    assert (row["language"], row["target_source"]) == ("", "gold")
    assert "language_source" not in row


def test_going_back_drops_a_retired_follow_up_that_the_new_choice_hides(lab):
    made = coded_campaign(lab, AFTER_OPINION, TASK, **ONE_EACH)
    ada = made.join("Ada")
    fill(ada, {"rude": "yes", "target": "group", "language": "other"})
    agree(press_beside(made, "target", "Retire"))
    fill(ada.reload().follow("Back"), {"rude": "no"})
    [row] = made.export("answers")
    assert (row["rude"], row.get("target", "")) == ("no", "")


def test_a_pairs_definitions_stay_with_the_letter_that_they_explain():
    table = "question,type,choice,definition\nbetter,pair,a,A wins\n,,b,B wins\n,,tie,Neither\n"
    [pair] = codebook_from(table).questions
    for swapped in (False, True):
        shown = [(choice.text, choice.definition) for choice in pair.as_shown(swapped).choices]
        assert shown == [("A", "A wins"), ("B", "B wins"), ("Tie", "Neither")]


def test_going_back_keeps_the_side_of_a_retired_pair(lab):
    made = pair_campaign(lab, PAIR_AND_NUMBER)
    ada = made.join("Ada")
    fill(ada, {"better": "A", "words": 1})
    [before] = made.export("answers")
    agree(press_beside(made, "better", "Retire"))
    fill(ada.reload().follow("Back"), {"words": 2})
    [after] = made.export("answers")
    assert (after["words"], after["better"]) == ("2", before["better"])
    assert after["swapped"] == before["swapped"] == {"a": "no", "b": "yes"}[before["better"]]


def test_feedback_says_when_an_explanation_has_the_sides_the_other_way_round(lab):
    made = pair_campaign(lab, "question,type\nbetter,pair\n", 13)
    give_gold(made, {f"t{n}": {"better": "a"} for n in range(12)})
    made.train("train", learning_tasks=12, batch_size=12)
    ada = made.join("Ada")
    fill_all(ada, lambda _: {"better": "A"})
    lessons = ada.page.select(".lesson")
    turned = [one.select_one(".task-text").text.startswith("right") for one in lessons]
    assert set(turned) == {False, True}
    assert ["its A is your B" in one.text for one in lessons] == turned
