"""What the codebook engine infers: labels, confidences and qualities."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from small_codebooks import EVERY_TYPE, codebook, question

from crowdsift import Overlap, aggregate
from crowdsift.algorithms.engine.codebook import CodebookLabelling, KnownValue, Submission
from crowdsift.algorithms.inference.methods import METHODS
from crowdsift.simulator.crowds.coded import draw_coded
from crowdsift.simulator.crowds.crowd import Crowd

TASKS = range(24)
WORLD = draw_coded(Crowd(), EVERY_TYPE, workers=6, tasks=len(TASKS), seed=0)
ANSWERS = [
    Submission(task, worker, WORLD.answer(worker, task))
    for task in TASKS
    for worker in Random(task).sample(range(6), 4)
]
KNOWN = [KnownValue(task, at, WORLD.truth[task][at]) for task in range(4) for at in (1, 2, 4)]


def started(book=EVERY_TYPE, **settings):
    return CodebookLabelling(book, TASKS, overlap=Overlap(2, 6, 0.8), **settings)


def overall(engine):
    return {worker: quality.overall for worker, quality in engine.qualities().items()}


def assert_same(one, other):
    first, second = one.sheet(), other.sheet()
    for asked in one.codebook.questions:
        for task in TASKS:
            label, expected = first.of(task, asked), second.of(task, asked)
            assert label.chances == pytest.approx(expected.chances, abs=1e-6)
            assert label.confidence == pytest.approx(expected.confidence, abs=1e-6)
            assert label == replace(expected, chances=label.chances, confidence=label.confidence)
    assert one.standing([]).status.tolist() == other.standing([]).status.tolist()
    assert one.spent == other.spent
    assert overall(one) == pytest.approx(overall(other), abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_each_question_and_tick_is_inferred_as_if_it_were_the_only_one(method):
    sheet = started(answers=ANSWERS, method=method).sheet()
    single, multi = EVERY_TYPE.questions[:2]
    rows = [(a.task, a.worker, a.responses[1]) for a in ANSWERS]
    alone = aggregate(rows, method, choices=list(single.choice))
    rows = [(a.task, a.worker, 201 in a.responses[2]) for a in ANSWERS]
    tick = aggregate(rows, method, choices=[False, True])
    for task in TASKS:
        assert sheet.of(task, single).value == alone.labels[task]
        assert sheet.of(task, single).chances == pytest.approx(alone.probabilities[task])
        assert sheet.of(task, multi).chances[201] == pytest.approx(tick.probabilities[task][True])


@pytest.mark.parametrize("seed", range(3))
def test_labels_depend_on_what_is_stored_and_not_on_how_it_came(seed):
    random, live, fits = Random(seed), started(seed=seed), []
    drafts = [a._replace(responses=WORLD.answer(a.worker, 0)) for a in random.sample(ANSWERS, 20)]
    events = [*ANSWERS, *KNOWN]
    random.shuffle(events)
    for number, event in enumerate([*drafts, *events]):
        live.assign(f"onlooker {number % 2}", 1)
        if isinstance(event, KnownValue):
            assert live.set_known(event)
        else:
            live.record(event)
        if number % 50 == 20:
            fits.append(live.snapshot().fit())
    for fit in (fits[1], fits[0]):  # Both come late, and the second is overtaken.
        live.adopt(fit)
    live.introduce(3, {None: (18, 20)})
    live.refit()
    rebuilt = started(answers=ANSWERS, known=KNOWN, history={3: {None: (18, 20)}})
    for onlooker in range(2):
        rebuilt.assign(f"onlooker {onlooker}", 1)
    assert_same(live, rebuilt)


def test_a_late_fit_is_followed_by_the_answers_since_its_snapshot():
    late, prompt = started(answers=ANSWERS[:60]), started(answers=ANSWERS[:60])
    snapshot = late.snapshot()
    for answer in [*ANSWERS[60:], ANSWERS[0]._replace(responses={1: 102})]:
        late.record(answer)
        prompt.record(answer)
    late.adopt(snapshot.fit())
    assert late.unfitted == prompt.unfitted == len(ANSWERS) - 59
    assert_same(late, prompt)


def test_opinions_touch_nobodys_quality_or_history_and_get_no_label():
    fact, view = question(1, "single", "abc"), question(2, "scale", "12345", opinion=True)
    plain = started(codebook(fact), answers=ANSWERS)
    engine = started(codebook(fact, view))
    for task, worker, responses, _ in ANSWERS:
        engine.record(Submission(task, worker, {1: responses[1], 2: 204 if worker else 200}))
    engine.refit()
    assert overall(engine) == pytest.approx(overall(plain))
    for worker, record in plain.track_records().items():
        assert engine.track_records()[worker][None] == pytest.approx(record[None])
    label = engine.sheet().of(0, view)
    assert (label.value, label.confidence, label.responses) == (None, None, 4)

    only = started(codebook(view), answers=[Submission(0, w, {2: 200 + w}) for w in range(3)])
    assert only.qualities() == only.track_records() == {}


def test_a_multi_selects_quality_is_the_share_of_responses_with_every_tick_right():
    answers = [
        Submission(task, worker, {1: (100, 101 + task % 7) if worker and task % 2 else (100,)})
        for task in TASKS
        for worker in (0, 1)
    ]
    known = [KnownValue(task, 1, (100,)) for task in TASKS]
    engine = started(codebook(question(1, "multi", "abcdefgh")), answers=answers, known=known)
    assert overall(engine) == pytest.approx({0: 1, 1: 0.5}, abs=0.1)


def test_a_choice_added_later_was_not_turned_down_by_earlier_answers():
    ticks = question(1, "multi", ["x", "y", {"text": "z", "added_in": 2}])
    answers = [Submission(task, worker, {1: (100,)}, 1) for task in (0, 1) for worker in range(3)]
    answers.append(Submission(0, "late", {1: (100, 102)}, 2))
    sheet = started(codebook(ticks, version=2), answers=answers, method="majority").sheet()
    assert sheet.of(0, ticks).value == (100, 102)
    assert sheet.of(1, ticks).chances == {100: 1, 101: 0}


@pytest.mark.parametrize("method", METHODS)
def test_a_retired_choice_is_a_label_only_where_someone_gave_it(method):
    asked = question(1, "single", [{"text": "a", "retired_in": 2}, "b", "c"])
    answers = [Submission(0, w, {1: 100}, 1) for w in range(3)] + [Submission(1, 0, {1: 101})]
    engine = started(codebook(asked, version=2), answers=answers, method=method)
    engine.record(Submission(2, 0, {1: 102}))
    labels = [engine.sheet().of(task, asked) for task in range(3)]
    assert [label.value for label in labels] == [100, 101, 102]
    assert labels[1].chances[100] == labels[2].chances[100] == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "choices", [[{"text": text, "retired_in": 2} for text in "ab"], ["a"]], ids=["retired", "one"]
)
@pytest.mark.parametrize("kind", ["single", "multi"])
def test_a_question_with_nothing_to_choose_between_spoils_no_other(kind, choices):
    spent, other = question(1, kind, choices), question(2, "single", "ab")
    engine = started(codebook(spent, other, version=2))
    engine.record(Submission(0, "ann", {1: 100 if kind == "single" else (100,), 2: 201}, 1))
    engine.record(Submission(1, "ann", {2: 201}))
    engine.refit()
    assert len(engine.assign("bob", 3)) == 3
    assert np.isfinite(engine.sheet().truth).all() and engine.standing([]).answers_to_go > 0
    assert engine.sheet().of(0, other).value == 201


def test_what_is_newer_than_the_engine_is_passed_over():
    single, multi = question(1, "single", "ab"), question(2, "multi", "xy")
    engine = started(codebook(single, multi))
    engine.record(Submission(0, "ann", {1: 102, 2: (200,), 3: "new"}, 2))
    assert engine.sheet().of(0, single).value is None
    assert engine.sheet().of(0, multi).value == (200,)
    assert not engine.set_known(KnownValue(0, 1, 102))
    assert not engine.set_known(KnownValue(0, 3, 300))


@pytest.mark.parametrize("method", METHODS)
def test_between_refits_a_tasks_only_answer_is_its_label_however_rare(method):
    asked = question(1, "single", "abc")
    answers = [Submission(task, w, {1: 100}) for task in TASKS[1:] for w in range(3)]
    engine = started(codebook(asked), answers=answers, method=method)
    for choice in (102, 101):
        engine.record(Submission(0, "new", {1: choice}))
        assert engine.sheet().of(0, asked).value == choice


def test_a_sheet_stays_as_it_was_handed_out():
    engine, asked = started(), EVERY_TYPE.questions[0]
    sheet = engine.sheet()
    engine.record(ANSWERS[0])
    engine.set_known(KnownValue(1, 1, 100))
    assert sheet.of(0, asked).value is sheet.of(1, asked).value is None
    assert engine.sheet().of(0, asked).value == ANSWERS[0].responses[1]
