"""A copy of the answers that is kept up with `since` stays equal to a whole pull."""

import random

from api import Api, done, ok, refusal
from coded import coded_campaign, fill, fill_all
from lab import table, truth
from recoding import CODEBOOK, FIRST, plain_team, send_back, upload_answers

from crowdsift.app.services.campaigns.exporting import lists
from crowdsift.app.services.workers import erasure


class Copy:
    def __init__(self, made):
        self.api, self.path = Api(made.lab), f"{made.url}/answers"
        self.since, self.rows = "", {}
        self.pull()

    def pull(self, between=lambda: None):
        """Returns the task and worker of each row that came, each of which must be news."""
        page = ok(self.api.get(self.path, since=self.since, limit=2))
        between()
        rest = self.api.rows(self.path, cursor=page["next"]) if page["next"] else []
        came = [((row["task"], row["worker"]), row) for row in page["rows"] + rest]
        for key, row in came:
            assert self.rows.get(key) != row
            self.rows[key] = row
        self.since = page["since"]
        return sorted(key for key, _ in came)

    def news(self):
        came = self.pull()
        assert self.rows == {(row["task"], row["worker"]): row for row in self.api.rows(self.path)}
        assert self.pull() == []
        return came


def test_none_is_missed_or_repeated_however_writes_fall_between_pages(lab):
    made, dice = lab.campaign(table(40), overlap=5), random.Random(1)
    people = [made.join(name).answer() for name in ("Ann", "Ben")]
    copy, given = Copy(made), dict.fromkeys(people, 0)

    def write():
        for person in dice.choices(people, k=dice.randrange(5)):
            if dice.random() < 0.6:
                person.answer()
            else:
                given[person] += 1
                person.follow("Back").press(("yes", "no")[given[person] % 2])

    for _ in range(10):
        copy.pull(between=write)
    copy.news()
    assert len(copy.rows) > 8 and any(row["revisions"] for row in copy.rows.values())


def test_a_write_just_after_the_point_is_taken_comes_once(lab, monkeypatch):
    made = lab.campaign(table(4))
    ann, copy, point_of = made.join("Ann"), Copy(made), lists.point_of
    with monkeypatch.context() as patch:
        patch.setattr(lists, "point_of", lambda session: (point_of(session), ann.answer())[0])
        assert copy.pull() == []
    assert len(copy.news()) == 1


def test_exclusion_sends_a_persons_answers_again_and_erasure_loses_no_place(lab):
    made = lab.campaign(table(2), overlap=3)
    for name in ("Ann", "Ben"):
        made.join(name).answer_all()
    copy = Copy(made)
    ben = copy.api.rows(f"{made.url}/annotators")[1]["id"]
    for excluded, count in ((True, 2), (True, 0), (False, 2)):
        ok(copy.api.patch(f"{made.url}/annotators/{ben}", {"excluded": excluded}))
        assert copy.news() == [("t0", "Ben"), ("t1", "Ben")][:count]
    erasure.erase(lab.instance, made.id, ben, "Ben")
    made.join("Cy").answer()
    lab.restart()
    assert [worker for _, worker in copy.pull()] == ["Cy"]


def test_recodes_come_even_if_they_say_the_same(lab):
    made, ann, ben = plain_team(lab)
    copy = Copy(made)
    send_back(made, "conflicts")
    assert copy.news() == []
    for name, coder in (("Ann", ann), ("Ben", ben)):
        coder.reload().answer(truth)
        assert copy.news() == [("t0", name)]
    owner = upload_answers(made, "task,worker,label\nt1,Ann,no\nt1,Ben,yes\n")
    lab.confirm()
    assert copy.news() == [("t1", "Ann"), ("t1", "Ben")], owner.text


def test_an_import_that_completes_an_answer_sends_it_again(lab):
    made = coded_campaign(lab, CODEBOOK, table(2))
    fill_all(made.join("Ann"), lambda _: FIRST)
    copy = Copy(made)
    for cells in ({"even": "no"}, {"even": "no", "size": "big"}):
        done(copy.api.post(copy.path, {"rows": [{"task": "t0", "worker": "Di", **cells}]}))
        assert copy.news() == [("t0", "Di")]
    assert copy.rows["t0", "Di"]["size"] == "big"


def test_a_revised_coded_answer_comes_again(lab):
    made = coded_campaign(lab, CODEBOOK, table(3))
    ann = fill(made.join("Ann"), FIRST)
    copy = Copy(made)
    fill(ann.follow("Back"), {"Is it big": "big"}, "article form")
    [key] = copy.news()
    assert (copy.rows[key]["size"], copy.rows[key]["revisions"]) == ("big", 1)


def test_a_since_from_elsewhere_is_refused(lab):
    copy, other = Copy(lab.campaign(table(2))), lab.campaign(table(2), name="Other")
    assert "since" in refusal(copy.api.get(f"{other.url}/answers", since=copy.since))["fields"]
    ahead = copy.api.get(copy.path, since=copy.since + "7")
    assert ahead.status_code == 410 and "backup" in refusal(ahead)["message"]
