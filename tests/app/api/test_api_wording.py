"""What someone who works through the API is told."""

import pytest
from api import Api, done, refusal
from lab import table


def test_the_pages_of_an_empty_campaign_say_that_it_has_no_tasks(lab):
    api = Api(lab)
    made = done(api.post("/campaigns", {"name": "Later", "choices": ["yes", "no"]}))
    path = f"/campaigns/{made['campaign_id']}"
    pages = [path, f"{path}/tasks", f"{path}/preview"]
    assert all("There are no tasks yet" in lab.owner.open(page).text for page in pages)
    done(api.post(f"{path}/tasks", {"rows": [{"text": "One"}]}))
    assert not any("no tasks yet" in lab.owner.open(page).text for page in pages)


@pytest.mark.parametrize(
    ("kind", "row", "said"),
    [
        ("answers", {"foo": 1}, "Rename one of “foo” to “task”."),
        ("tasks", {"id": "x"}, "Call it “text”, or name it in “show”."),
    ],
)
def test_a_refusal_names_no_control_of_a_page(lab, kind, row, said):
    campaign = lab.campaign(table(2))
    message = refusal(Api(lab).post(f"{campaign.url}/{kind}", {"rows": [row]}))["message"]
    assert said in message and "“Columns”" not in message and "Tick" not in message
