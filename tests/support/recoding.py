"""Small team campaigns whose first answers are in, and an owner's steps on the Recodes page."""

import io

from coded import coded_campaign, fill_all, stored_codebook
from lab import table, truth
from teams import with_team

CODEBOOK = """question,type,prompt,choice,show_if
even,single,Is it even?,yes|no,
why,single,How can you tell?,digit|halving,even = yes
size,single,Is it big?,big|small,
"""
FIRST = {"Is it even": "no", "Is it big": "small"}


def plain_team(lab):
    """Ann and Ben differ on t0 alone, where Ben says no."""
    made = lab.campaign(table(2))
    ann, ben = with_team(made, ("Ann", "Ben")).values()
    ann.answer_all(truth)
    ben.answer_all("no")
    return made, ann, ben


def coded_team(lab):
    """Both say `FIRST`, except that Ann finds t0 even, by its digit."""
    made = coded_campaign(lab, CODEBOOK, table(2))
    ann, ben = with_team(made, ("Ann", "Ben")).values()
    even = {"Is it even": "yes", "How can": "digit"}
    fill_all(ann, lambda text: FIRST | (even if truth(text) == "yes" else {}))
    fill_all(ben, lambda text: FIRST)
    return made, ann, ben


def preview(made, which, *questions, **typed):
    ids = [stored_codebook(made).named(name).id for name in questions]
    return made.page("/recodes").press("See who gets what", which=which, question=ids, **typed)


def send_back(made, which, *questions, tasks="", **agreed):
    owner = preview(made, which, *questions, tasks=tasks).press("Send them back", **agreed)
    assert "has begun" in owner.text, owner.text
    return owner


def upload_answers(made, text, recodes=True):
    owner = made.page("/recodes").follow("import their recodes")
    if not recodes:
        owner.open(f"/answer-uploads?into={made.id}")
    return owner.press("Upload", files=(io.BytesIO(text.encode()), "later.csv"))


def history(made, task, worker, *columns):
    """By round, those cells of one answer in the download of every round."""
    rows = (row for row in made.export("rounds") if (row["task"], row["worker"]) == (task, worker))
    return {int(row["round"]): tuple(row[column] for column in columns) for row in rows}


def asked(coder):
    return [legend.span.text for legend in coder.page.select("#answer .question legend")]
