"""The counts of a team that screens references."""

import pytest
from coded import codebook_from, coded_campaign, fill
from sqlalchemy import delete
from teams import with_team

from crowdsift.app.models import Lease
from crowdsift.app.report.screening import decisions_in
from crowdsift.app.services.common import campaigns

REASONS = """question,type,choice,show_if
decision,single,Include,
,,Exclude,
,,Maybe,
why,single,Wrong design,decision = Exclude
,,Wrong people,
"""


def search(*works, abstract="Short.", name="search.ris"):
    each = (
        f"TY  - JOUR\nTI  - Study {n}\nAB  - {abstract}\nDO  - 10.1/{n}\nER  -\n" for n in works
    )
    return {name: "".join(each).encode()}


def flow(made):
    rows = made.page("/report").page.select(".flow tr")
    return {row.th.text: int(row.td.text) for row in rows}


def test_duplicates_count_across_files_and_a_file_counts_once(lab):
    made = lab.campaign(search(1, 2, 2, 3), choices="yes,no")

    def after(files):
        lab.upload(files, into=made)
        lab.confirm()
        campaign = campaigns.get(lab.instance, made.id)
        return campaign.size, campaign.duplicates

    assert after(search(2, 3, 1, 2, name="saved again.ris")) == (3, 1)
    assert after(search(3, 4, abstract="As another database has it.")) == (4, 2)
    assert after(search(3, 4, abstract="As another database has it.")) == (4, 2)
    assert "Import" in [b.text for b in lab.upload(search(1), into=made).page.select("button")]
    assert after(search(1)) == (4, 3)
    assert after("text\nFound by hand") == (5, 3)
    with_team(made)
    counts = flow(made)
    assert (counts["Records identified"], counts["Not screened"]) == (8, 5)
    assert "Included" not in counts and "no question has choices that start" in lab.owner.text
    assert "7 records came from 3 RIS files, and 1 from other files." in lab.owner.text


def test_every_record_is_counted_once_from_the_file_to_its_reason(lab):
    made = coded_campaign(lab, REASONS, search(*range(8), 0, 1))
    design, people = "Wrong design", "Wrong people"
    said = {
        "Ann": ["Include", design, design, design, "Include", "Maybe", "Include"],
        "Ben": ["Include", design, design, people, people, "Maybe"],
    }
    coders = with_team(made, said)
    with lab.instance.db.write() as session:
        session.exec(delete(Lease))  # From before the team, and so out of turn.
    for name, coder in coders.items():
        coder.reload()
        for one in said[name]:
            excluded = {"decision": "Exclude", "why": one}
            fill(coder, excluded if one in (design, people) else {"decision": one})
    assert flow(made) == {
        "Records identified": 10,
        "Duplicates removed": 2,
        "After removing duplicates": 8,
        "Not screened": 1,
        "Waiting for a coder": 1,
        "Screened": 6,
        "Included": 1,
        "Excluded": 3,
        "Wrong design": 2,
        "Reason still in conflict": 1,
        "Labelled “Maybe”": 1,
        "Still in conflict": 1,
        "Conflicts among those screened": 1,
        "Resolved": 0,
        "Unresolved": 1,
    }
    assert "We included 1 and excluded 3" in lab.owner.page.blockquote.text


def test_two_grounds_for_excluding_are_no_conflict_on_whether_to_include(lab):
    design, people = "Exclude: design", "Exclude: people"
    codebook = f"question,type,choice\ndecision,single,Include|{design}|{people}"
    made = coded_campaign(lab, codebook, search(*range(3)))
    said = {"Ann": [design, design, "Include"], "Ben": [design, people, people]}
    coders = with_team(made, said)
    with lab.instance.db.write() as session:
        session.exec(delete(Lease))
    for name, coder in coders.items():
        coder.reload()
        for one in said[name]:
            fill(coder, {"decision": one})
    counts = flow(made)
    assert (counts["Excluded"], counts[design], counts["Reason still in conflict"]) == (2, 1, 1)
    assert (counts["Still in conflict"], counts["Unresolved"], counts["Resolved"]) == (1, 1, 0)
    assert "disagreed on whether to include 1 record." in lab.owner.page.blockquote.text


@pytest.mark.parametrize(
    ("name", "choices", "included"),
    [
        ("q", ["Exclude: design", "included", "Exclude: people"], ["included"]),
        ("q", ["Not relevant", "Relevant"], ["Relevant"]),
        ("include_it", ["Yes", "No"], ["Yes"]),
        ("exclude", ["Yes", "No"], []),
        ("randomised", ["Yes", "No"], []),
        ("q", ["Includes children", "Excludes children"], []),
    ],
)
def test_the_decision_is_known_by_its_choices(name, choices, included):
    rows = f"question,type,choice\n{name},single," + "\n,,".join(choices)
    found = decisions_in(codebook_from(rows))
    assert [one.question.choice[id].text for one in found for id in one.include] == included
