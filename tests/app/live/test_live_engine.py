"""The engine is a cache: whatever happens, it ends up as one built afresh from the database."""

import sqlite3
from collections import Counter
from contextlib import closing, suppress
from random import Random

import pytest
from lab import table, truth
from sqlmodel import select

from crowdsift.app.errors import UserError
from crowdsift.app.live import campaign as live_campaign
from crowdsift.app.live.building import build_state, catch_up, place_bookmark
from crowdsift.app.models import Answer, AnswerPhase, Gold, GoldRole, Membership, Task
from crowdsift.app.services.admin import upkeep
from crowdsift.app.services.campaigns.settings import describe
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.review import adjudication
from crowdsift.app.services.tasks import cards, choices, corrections, gold
from crowdsift.app.services.work import actions, revisions, steps
from crowdsift.app.services.workers import erasure, members

TASKS = 14


class Actions:
    """What owner, annotators, clock and background can do, in any order."""

    def __init__(self, lab, seed):
        self.lab, self.random = lab, Random(seed)
        self.cap = self.random.choice([2, 3])
        adaptive = {"most_answers": self.cap, "fewest_answers": 1, "budget": 30}
        settings = adaptive if seed % 2 else {"overlap": self.cap}
        rows = [f"{row},d{n % 2}" for n, row in enumerate(table(TASKS, gold=4).splitlines()[1:])]
        self.made = lab.campaign("\n".join(["id,text,gold,domain", *rows]), starters=1, **settings)
        self.other = lab.campaign("\n".join(["id,text,gold,domain", *rows]), "Other", starters=0)
        self.id, self.people, self.screens = self.made.id, {}, {}
        for _ in range(3):
            self.join()

    @property
    def instance(self):
        return self.lab.instance

    @property
    def campaign(self):
        return campaigns.get(self.instance, self.id)

    def someone(self):
        return self.people[self.random.choice(list(self.people))]

    def card(self):
        with self.instance.db.read() as session:
            ids = session.exec(select(Task.id).where(Task.campaign_id == self.id)).all()
        return cards.card_of(self.instance, self.campaign, self.random.choice(sorted(ids)))

    def choice(self, card):
        right = [key for key, text in card.choices.items() if text == truth(card.text)]
        return self.random.choice(3 * right + list(card.choices))

    def join(self):
        name = f"p{self.random.randrange(6)}"
        (self.people[name],) = members.invite(self.instance, self.id, [name])

    def look(self, token=None):
        token = token or self.someone().token
        self.screens[token] = steps.current_step(self.instance, token)
        return self.screens[token]

    def answer(self, token=None):
        token = token or self.someone().token
        step = self.screens.get(token)
        step = step if step and step.card else self.look(token)
        if step.card:
            del self.screens[token]
            choice = self.choice(step.card)
            self.screens[token] = actions.answer(self.instance, token, step.lease_id, choice)

    def answer_elsewhere(self):
        name = self.random.choice(list(self.people))
        self.answer(members.invite(self.instance, self.other.id, [name])[0].token)

    def fail_to_answer(self):
        with pytest.MonkeyPatch.context() as patch, suppress(ZeroDivisionError):
            patch.setattr(actions, "next_step", lambda *_, **__: 1 / 0)
            self.answer()

    def skip(self):
        token = self.someone().token
        if (step := self.look(token)).card:
            actions.skip(self.instance, token, step.lease_id)

    def revise(self):
        member = self.someone()
        theirs = select(Answer).filter_by(campaign_id=self.id, worker_id=member.worker_id)
        with self.instance.db.read() as session:
            answers = session.exec(theirs.order_by(Answer.id)).all()
        if answers:
            card = cards.card_of(self.instance, self.campaign, answers[-1].task_id)
            revisions.revise(
                self.instance, member.token, revisions.Turn(answers[-1].id), self.choice(card)
            )

    def wait(self):
        self.lab.wait(11)

    def mark_gold(self):
        card = self.card()
        gold.mark(self.instance, self.id, card.task_id, self.random.choice([*card.choices, None]))

    def adjudicate(self):
        card, role = self.card(), self.random.choice([GoldRole.AUDIT, GoldRole.ADJUDICATED])
        adjudication.adjudicate(
            self.instance, self.campaign, card.task_id, self.choice(card), role, "owner"
        )

    def undo(self):
        adjudication.undo(self.instance, self.id, self.card().task_id)

    def retire(self):
        corrections.set_retired(
            self.instance, self.id, self.card().task_id, self.random.random() < 0.6
        )

    def exclude(self):
        excluded = self.random.random() < 0.5
        members.set_excluded(self.instance, self.id, self.someone().worker_id, excluded)

    def erase(self):
        if len(self.people) > 2:
            name, member = self.people.popitem()
            erasure.erase(self.instance, self.id, member.worker_id, name)

    def add_choice(self):
        choices.edit_shared(self.instance, self.id, {}, "maybe", False, {})

    def rename(self):
        describe(self.instance, self.id, f"Name {self.random.randrange(3)}", "", {})

    def _import(self, content):
        self.lab.upload(content, self.made)
        self.lab.confirm(finish=False)
        self.lab.runner.waiting.insert(0, self.lab.runner.waiting.pop())
        self.lab.runner.step()

    def import_tasks(self):
        n, own = self.random.randrange(TASKS + 3), self.random.choice(["", "no|maybe|yes"])
        self._import(f"id,text,choices\nt{n},Is {n} even?,{own}")

    def import_answers(self):
        who, n = self.random.choice([*self.people, "afar"]), self.random.randrange(TASKS)
        self._import(f"task,worker,label\nt{n},{who},yes")

    def background(self):
        self.lab.runner.step()

    def rebuild_amid_answers(self):
        def slowly(*arguments):
            state = build_state(*arguments)
            self.any_of("answer", "revise", "skip", "adjudicate", "join", "exclude")
            return state

        self.look()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(live_campaign, "build_state", slowly)
            self.lab.runner.finish()

    def idle(self):
        upkeep.drop_idle_engines(self.instance)

    def any_of(self, *names):
        with suppress(UserError):
            getattr(self, self.random.choice(names))()


EVERYTHING = [
    *["answer"] * 14,
    *["look", "background", "rebuild_amid_answers", "adjudicate", "answer_elsewhere"] * 2,
    *("join", "fail_to_answer", "skip", "revise", "wait", "mark_gold", "undo", "retire", "idle"),
    *("exclude", "erase", "add_choice", "rename", "import_tasks", "import_answers"),
]


def state_of(state, campaign, workers):
    state.follow(campaign.overlap)
    engine = state.engine
    standing, qualities = engine.standing(workers), engine.qualities()
    answered = {worker for worker, record in engine.track_records().items() if record}
    exact = {
        "labels": standing.label_index.tolist(),
        "answers": standing.answers.tolist(),
        "status": standing.status.tolist(),
        "spent": standing.spent + state.unseen_spending,
        "room": [state.has_room(task) for task in state.choices],
        "offers": [sorted(engine.assign(worker, 99, state.choices)) for worker in workers]
        if not campaign.budget
        else [len(engine.assign(worker, 99)) for worker in workers],
    }
    return exact, [*standing.confidence, *(qualities[w].overall for w in sorted(answered))]


@pytest.mark.parametrize("seed", range(10))
def test_after_any_actions_the_refitted_engine_equals_a_rebuilt_one(stepped, seed):
    doing = Actions(stepped, seed)
    for _ in range(8):
        for _ in range(12):
            doing.any_of(*EVERYTHING)
        stepped.runner.finish()
        live, campaign = stepped.instance.live(doing.id), doing.campaign
        live.refresh()
        with stepped.instance.db.read() as session:
            rebuilt = build_state(session, campaign)
            catch_up(session, doing.id, rebuilt, place_bookmark(session))
            here = select(Membership.worker_id).filter_by(campaign_id=doing.id, excluded=False)
            workers = session.exec(here).all()
        with live.if_loaded() as state:
            (exact, figures), expected = (state_of(m, campaign, workers) for m in (state, rebuilt))
        assert exact == expected[0]
        assert figures == pytest.approx(expected[1], abs=1e-6)
    with stepped.instance.db.read() as session:
        given = session.exec(select(Answer).filter_by(campaign_id=doing.id)).all()
    assert sum(answer.phase == AnswerPhase.WORK for answer in given) > 3
    assert all(
        answer.choice_id in rebuilt.choices.get(answer.task_id, [answer.choice_id])
        for answer in given
    )


def test_one_adjudication_shows_at_once_without_a_rebuild(stepped):
    campaign = stepped.campaign(table(3), overlap=2)
    campaign.join("a").answer_all()
    stepped.runner.finish()
    with stepped.instance.live(campaign.id).if_loaded() as before:
        pass
    campaign.page("/review/audit").press("yes")
    assert "1 of 3 labels settled" in campaign.page().text
    assert len(campaign.join("b").answer_all()) == 2
    stepped.runner.finish()
    with stepped.instance.live(campaign.id).if_loaded() as after:
        assert after is before


def test_a_stored_row_that_fits_no_task_keeps_nothing_shut(lab):
    campaign = lab.campaign(table(2), overlap=1)
    first = campaign.join("a")
    first.answer_all()
    lab.upload("id,text,choices\nt0,Is 0 even?,yes|no|maybe", campaign)
    lab.confirm()
    with closing(sqlite3.connect(lab.instance.db.path)) as connection, connection:
        connection.execute("UPDATE answer SET choice_id = 1 WHERE task_id = 1")
    lab.restart(first)

    assert [row["answers"] for row in campaign.export()] == ["0", "1"]
    for path in ("", "/tasks/1", "/annotators/1", "/review", "/review/agreement", "/report"):
        assert campaign.page(path).status == 200
    assert first.reload().task is None
    assert campaign.join("b").answer_all() == ["Is 0 even?"]
    assert campaign.labels()["t0"]["label"] == "yes"


def test_an_idle_engine_is_dropped_and_comes_back_with_its_holds(lab):
    campaign = lab.campaign(table(1), overlap=1)
    holder = campaign.join("a")
    for expected in (True, False):
        upkeep.drop_idle_engines(lab.instance)
        with lab.instance.live(campaign.id).if_loaded() as state:
            assert (state is not None) == expected
    assert campaign.join("b").task is None
    assert "1 answered" in holder.answer().text


@pytest.mark.parametrize("change", ["import", "unmark"])
def test_holds_are_withdrawn_when_a_task_loses_its_room(stepped, change):
    campaign = stepped.campaign(table(1, gold=change == "unmark"), overlap=3)
    holders = [campaign.join(name) for name in ("abc" if change == "import" else "abcde")]
    if change == "import":
        stepped.upload("task,worker,label\nt0,x,yes\nt0,y,yes\nt0,z,no", campaign)
        stepped.confirm()
    else:
        campaign.page("/tasks/1").press("Save", gold="")
    said = Counter("not kept" in holder.answer().text for holder in holders)
    assert len(campaign.export("answers")) == 3
    assert said[True] == (3 if change == "import" else 2)
    with stepped.instance.db.read() as session:
        assert not session.exec(select(Gold)).all()
