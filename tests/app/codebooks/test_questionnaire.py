"""Building the questionnaire, and importing responses to it."""

import io

import pytest
from building import add, agree, press_beside, upload
from coded import fill
from lab import table

TAB = "/questionnaire"
ABOUT = """question,type,prompt,choice,show_if,min
native,single,Is English your first language?,yes,,
,,,no,,
years,number,,,native = no,0
"""


@pytest.fixture
def made(lab):
    made = lab.campaign(table(2))
    agree(upload(made, ABOUT, TAB))
    return made


def send(made, text, **typed):
    page = made.page(TAB).follow("import their responses")
    return page.press("Import", responses=(io.BytesIO(text.encode()), "people.csv"), **typed)


def profiles(made):
    return {row["worker"]: (row["native"], row["years"]) for row in made.export("annotators")}


def test_a_plain_campaign_gets_a_questionnaire_and_stays_plain(made):
    add(made, "age", "number", tab=TAB)
    ann = fill(made.join("Ann"), {"Is English": "yes", "age": 30}, "#questionnaire")
    assert ann.page.select("#answer button[name=choice]")
    ann.answer()
    [row] = made.export("answers")
    assert list(row)[:3] == ["task", "worker", "label"] and list(row.values())[-3:] == [
        "yes",
        "",
        "30",
    ]
    assert "1 of 1 annotator responded" in made.page(TAB).text
    agree(press_beside(made, "age", "Retire", TAB))
    assert "age" not in made.join("Bo").page.select_one("#questionnaire").text.split()
    assert made.export("answers") == [row]


def test_a_questionnaire_can_go_again_and_has_no_pair(made):
    assert "cannot have a pair" in upload(made, "question,type\np,pair", TAB).text
    for name in ("years", "native"):
        agree(press_beside(made, name, "Remove", TAB))
    assert made.join("Ann").task and "native" not in made.export("annotators")[0]
    agree(upload(made, ABOUT, TAB))
    assert made.join("Bo").page.select("#questionnaire")


def test_imported_responses_join_the_exports_and_are_not_asked_for(made):
    ann, _, cy = (made.join(name) for name in ("Ann", "Bo", "Cy"))
    text = "Annotator,Is English your first language?,Years,town\n"
    text += "ann,No,12,x\nBo,yes,3,\nCy,,,\nDi,no,,"
    page = send(made, text)
    for said in ("of 2 annotators", "Left out “Di”", "Dropped 1 response", "no question: “town”"):
        assert said in page.text
    assert profiles(made) == {"Ann": ("no", "12"), "Bo": ("yes", ""), "Cy": ("", "")}
    assert ann.reload().task and cy.reload().page.select("#questionnaire")
    assert "of 0 annotators" in send(made, text).text


def test_stored_responses_are_replaced_only_when_asked_and_never_by_a_blank(made):
    fill(made.join("Ann"), {"Is English": "no", "years": 5}, "#questionnaire")
    text = "worker,native,years\nAnn,,6"
    assert "Kept earlier responses that differ, of “Ann”" in send(made, text).text
    assert profiles(made) == {"Ann": ("no", "5")}
    send(made, text, overwrite="on")
    assert profiles(made) == {"Ann": ("no", "6")}


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("worker,native\nAnn,no\nBo,maybe", "Line 3: Under “native”: “maybe” is not one of"),
        ("worker,native\nAnn,no\nann,yes", "Line 3: “ann” has other responses in line 2"),
        ("worker,native\nAnn,no\n,yes", "Line 3: The annotator’s name is blank"),
        ("who,native\nAnn,no", "Name that column “worker”"),
        ("worker,town\nAnn,x", "No column of people.csv is named after a question"),
    ],
)
def test_a_bad_table_of_responses_stores_nothing(made, text, refusal):
    made.join("Ann")
    assert refusal in send(made, text).text
    assert profiles(made) == {"Ann": ("", "")}
