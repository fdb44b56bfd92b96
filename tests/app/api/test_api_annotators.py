"""Annotators and their links through the API."""

from api import Api, ok, refusal
from lab import Annotator, table, wrong
from platform_study import Study
from recoding import plain_team
from sqlmodel import select

from crowdsift.app import models


def test_named_annotators_get_links_that_work_and_stay_the_same(lab):
    made, api = lab.campaign(table(2)), Api(lab)
    path = f"{made.url}/annotators"
    added = ok(api.post(path, {"names": ["Ann", "Ben", " ann"]}))["rows"]
    assert [(row["worker"], row["in_team"]) for row in added] == [("Ann", "no"), ("Ben", "no")]
    assert ok(api.post(path, {"names": ["Ann", "Ben"]}))["rows"] == added == api.rows(path)
    assert refusal(api.post(path, {"names": ["Cy", " "]})) and len(api.rows(path)) == 2
    Annotator(lab.app).open(added[1]["link"]).answer()
    assert [row["answers"] for row in api.rows(path, limit=1)] == [0, 1]


def test_someone_added_to_a_team_is_dealt_tasks_once(lab):
    made, api = plain_team(lab)[0], Api(lab)
    lab.upload("id,text\nt8,Is 8 even?\n", made)
    lab.confirm()
    for _ in range(2):
        rows = ok(api.post(f"{made.url}/annotators", {"names": ["Cy", "Ann"]}))["rows"]
        assert [(row["worker"], row["in_team"]) for row in rows] == [("Cy", "yes"), ("Ann", "yes")]
    assert "Is 8 even?" in Annotator(lab.app).open(rows[0]["link"]).answer_all()


def test_excluding_changes_the_labels_of_that_campaign_alone(lab):
    made, other, api = lab.campaign(table(1)), lab.campaign(table(1), name="Other"), Api(lab)
    made.join("Ann").answer_all(wrong)
    [ann] = api.rows(f"{made.url}/annotators")
    for excluded, word, label in ((True, "yes", None), (False, "no", "no")):
        [row] = ok(api.patch(f"{made.url}/annotators/{ann['id']}", {"excluded": excluded}))["rows"]
        assert (row["excluded"], api.rows(f"{made.url}/labels")[0]["label"]) == (word, label)
    assert api.patch(f"{other.url}/annotators/{ann['id']}", {"excluded": True}).status_code == 404


def test_a_read_only_token_sees_no_link_or_code(lab):
    team, study = plain_team(lab)[0], Study(lab.campaign(table(2), "Paid"))
    study.consent(1).answer_all()
    with lab.instance.db.read() as session:
        secrets = [*session.exec(select(models.Membership.token))]
        secrets += session.exec(select(models.Campaign.join_token))
        stored = session.exec(select(models.Study)).one().model_dump()
    codes = [v for name, v in stored.items() if v and any(w in name for w in ("token", "code"))]
    assert codes
    full, reader = Api(lab), Api(lab, read_only=True)
    lists = "tasks gold predictions answers labels agreement annotators decisions progress report"
    for made in (team, study.campaign):
        for path in ("/campaigns", made.url, *(f"{made.url}/{name}" for name in lists.split())):
            sent = reader.get(path)
            assert sent.status_code == 200, path
            assert not [secret for secret in (*secrets, *codes) if secret in sent.text], path
    page = ok(full.get(f"{team.url}/annotators", limit=1))
    assert page["rows"][0]["link"].rsplit("/", 1)[1] in secrets
    assert reader.get(f"{team.url}/annotators", cursor=page["next"]).status_code == 410
    assert full.rows(f"{study.campaign.url}/annotators")[0]["link"] is None
