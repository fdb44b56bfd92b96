"""Which tasks the codebook engine keeps open, and whom it gives them."""

import pytest
from small_codebooks import codebook, question

from crowdsift import Overlap
from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.engine.codebook import CodebookLabelling, KnownValue, Submission

FIRST, SECOND = question(1, "single", "ab"), question(2, "single", "ab")
FOLLOW_UP = question(2, "single", "ab", after=[101])
OPINION = question(2, "scale", "123", opinion=True)
UNTIL_SURE = Overlap(2, 6, 0.75)


def started(*questions, tasks="t", version=1, overlap=UNTIL_SURE, **settings):
    """By the vote, whose confidence is the share of the answers."""
    book = codebook(*questions, version=version)
    return CodebookLabelling(book, tasks, method="majority", overlap=overlap, **settings)


def status(engine):
    return Status(engine.standing([]).status[0])


def answers_taken(engine, *responses):
    """Gives task t these responses, the last again and again, for as long as it is on offer."""
    for worker in range(20):
        if not engine.assign(worker, 1):
            return worker
        engine.record(Submission("t", worker, responses[min(worker, len(responses) - 1)]))
    raise AssertionError("The task never closed.")


def test_a_task_is_open_until_its_last_question_is_sure():
    assert answers_taken(started(FIRST, SECOND), {1: 100, 2: 200}) == 2
    engine = started(FIRST, SECOND)
    assert answers_taken(engine, {1: 100, 2: 201}, {1: 100, 2: 200}) == 4
    assert status(engine) == Status.SETTLED


def test_a_task_closes_unsure_at_its_cap():
    engine = started(FIRST, SECOND)
    assert answers_taken(engine, *[{1: 100, 2: 200}, {1: 100, 2: 201}] * 3) == 6
    assert status(engine) == Status.UNSURE
    assert engine.standing([]).confidence.tolist() == [0.5]


def test_a_multi_select_is_as_sure_as_its_least_sure_choice():
    assert answers_taken(started(question(1, "multi", "xyz")), {1: (100, 101)}, {1: (100,)}) == 4


@pytest.mark.parametrize(
    ("asked", "values"),
    [(OPINION, (200, 202)), (question(2, "number"), (1, 90)), (question(2, "text"), "ab")],
)
@pytest.mark.parametrize(("fixed", "taken"), [(None, 2), (5, 5), (9, 6)])
def test_a_question_with_no_confidence_gets_its_fixed_overlap(asked, values, fixed, taken):
    engine = started(FIRST, asked, overlap=Overlap(2, 6, 0.75, fixed=fixed))
    assert engine.standing([]).answers_to_go >= taken
    assert answers_taken(engine, *({1: 100, 2: value} for value in values)) == taken
    assert status(engine) == Status.SETTLED


def test_a_fixed_overlap_takes_its_answers_however_sure_the_labels_are():
    assert answers_taken(started(FIRST, OPINION, overlap=Overlap(3, 3)), {1: 100, 2: 200}) == 3


@pytest.mark.parametrize("kind", ["single", "number", "text"])
def test_an_optional_question_that_all_leave_blank_holds_nothing_open(kind):
    optional = question(2, kind, "ab" if kind == "single" else (), required=False)
    assert answers_taken(started(FIRST, optional), {1: 100}) == 2


def test_a_follow_up_counts_only_while_its_parents_label_shows_it():
    split = [{1: 101, 2: 200}, {1: 101, 2: 201}]
    wide = Overlap(2, 12, 0.75)
    hidden = started(FIRST, FOLLOW_UP, overlap=wide)
    assert answers_taken(hidden, *split, {1: 100}) == 8
    assert status(hidden) == Status.SETTLED
    label = hidden.sheet().of("t", FOLLOW_UP)
    assert (label.value, label.applies, label.responses) == (None, False, 2)

    shown = started(FIRST, FOLLOW_UP, overlap=wide)
    assert answers_taken(shown, *split) == 4
    assert shown.sheet().of("t", FOLLOW_UP).value == 201


def test_a_follow_up_to_an_opinion_waits_for_nobody_to_hold_that_opinion():
    engine = started(OPINION, question(3, "single", "ab", after=[202]))
    assert answers_taken(engine, {2: 200}) == 2


def test_a_known_value_settles_its_question_alone_and_can_show_a_follow_up():
    engine = started(FIRST, FOLLOW_UP)
    assert answers_taken(engine, {1: 100}) == 2
    assert engine.set_known(KnownValue("t", 1, 101))
    assert engine.assign("new", 1) == ["t"] and engine.spent == 2
    assert engine.set_known(KnownValue("t", 2, 200))
    assert (engine.assign("new", 1), status(engine), engine.spent) == ([], Status.GOLD, 0)
    assert not engine.set_known(KnownValue("t", 1, 100))


def test_a_task_with_gold_still_collects_its_opinions():
    engine = started(FIRST, OPINION, known=[KnownValue("t", 1, 100), KnownValue("t", 2, 200)])
    assert answers_taken(engine, {1: 101, 2: 202}) == 2
    assert engine.sheet().of("t", OPINION).value is None


def test_a_revision_reopens_a_task_and_spends_nothing():
    engine = started(FIRST, SECOND)
    answers_taken(engine, {1: 100, 2: 200})
    engine.record(Submission("t", 0, {1: 100, 2: 201}))
    assert (engine.spent, engine.assign(0, 1), engine.assign("new", 1)) == (2, [], ["t"])


def test_leases_count_toward_the_overlap_and_the_budget():
    engine = started(FIRST, OPINION, tasks="tu", overlap=Overlap(2, 6, 0.75, budget=3))
    engine.hold("ann", "t")
    engine.hold("bob", "t")
    assert engine.assign("cy", 2) == ["u"]
    engine.hold("cy", "u")
    assert engine.assign("dee", 2) == [] and engine.blocked_by_leases("dee")


def test_the_task_with_most_in_doubt_comes_first():
    against = {"neither": {1: 100, 2: 200}, "both": {1: 101, 2: 201}, "one": {1: 100, 2: 201}}
    answers = [Submission(task, "ann", {1: 100, 2: 200}) for task in against]
    answers += [Submission(task, "bob", responses) for task, responses in against.items()]
    engine = started(FIRST, SECOND, tasks=against, overlap=None, answers=answers)
    assert engine.assign("cy", 3) == ["both", "one", "neither"]


def test_a_retired_question_keeps_its_label_and_holds_nothing_open():
    retired = question(2, "single", "ab", retired=True)
    engine = started(FIRST, retired, overlap=Overlap(3, 6, 0.9))
    assert answers_taken(engine, {1: 100, 2: 200}, {1: 100, 2: 201}) == 3
    assert (status(engine), engine.sheet().of("t", retired).value) == (Status.SETTLED, 201)


def test_a_retired_tick_holds_nothing_open():
    ticks = question(1, "multi", ["x", "y", {"text": "z", "retired_in": 2}])
    answers = [Submission("t", "ann", {1: (100, 102)}, 1), Submission("t", "bob", {1: (100,)}, 1)]
    assert status(started(ticks, version=2, answers=answers)) == Status.SETTLED


def test_a_new_question_reopens_a_full_task_unless_it_was_left_finished():
    answers = [Submission(task, worker, {1: 100}, 1) for task in "tu" for worker in (0, 1)]
    added = question(2, "single", "ab", added_in=2)
    settings = {"overlap": Overlap(2, 2), "answers": answers, "finished_in": {"u": 1, "v": 0}}
    engine = started(FIRST, added, tasks="tuv", version=2, **settings)
    assert (engine.assign(0, 3), engine.spent) == (["t"], 4)
    assert answers_taken(engine, {1: 100, 2: 200}) == 2
    assert (engine.spent, engine.answer_count) == (4, 4)


@pytest.mark.parametrize("policy", ["benefit", "even"])
@pytest.mark.parametrize("overlap", [None, Overlap(3, 3), UNTIL_SURE])
@pytest.mark.parametrize("tasks", ["", "tu"])
@pytest.mark.parametrize("questions", [(), (question(1, "single", "ab", retired=True),)])
def test_a_codebook_that_asks_nothing_offers_nothing(policy, overlap, tasks, questions):
    engine = CodebookLabelling(codebook(*questions), tasks, policy=policy, overlap=overlap)
    for task in tasks:
        engine.record(Submission(task, "ann", {}))
    engine.refit()
    assert (engine.assign("bob", 5), engine.wants_answers, engine.qualities()) == ([], False, {})
    assert engine.standing(["bob"]).answers_to_go == 0
    assert engine.sheet().of("t", FIRST).value is None
