"""Features and predictions as each task's prior, in `aggregate` and `Labelling`."""

import numpy as np
import pytest

from crowdsift import Labelling, aggregate
from crowdsift.algorithms.inference.aggregation import METHODS
from crowdsift.algorithms.prediction import regression
from crowdsift.algorithms.prediction.clues import Clues

TASKS = 400


class World:
    """Three choices. The first half of the tasks is answered, and half of those twice."""

    def __init__(self, crowd=0.8):
        self.rng = np.random.default_rng(0)
        self.truth = self.rng.integers(3, size=TASKS)
        self.answers = [
            (task, f"w{turn}-{task % 4}", label)
            for turn, count in enumerate((TASKS // 2, TASKS // 4))
            for task, label in enumerate(self.noisy(crowd)[:count])
        ]

    def noisy(self, accuracy):
        wrong = (self.truth + self.rng.integers(1, 3, TASKS)) % 3
        return np.where(self.rng.random(TASKS) < accuracy, self.truth, wrong).tolist()

    def model(self, accuracy, name="m"):
        return [(task, name, label) for task, label in enumerate(self.noisy(accuracy))]

    def features(self):
        return dict(enumerate(3 * np.eye(8)[self.truth] + self.rng.normal(size=(TASKS, 8))))

    def accuracy(self, result, tasks=range(TASKS)):
        return np.mean([result.labels[task] == self.truth[task] for task in tasks])


@pytest.mark.parametrize("shared", [True, False])
def test_a_score_is_what_a_fit_without_that_task_gives(monkeypatch, shared):
    monkeypatch.setattr(regression, "VECTOR_PENALTIES", (1.0,))
    monkeypatch.setattr(regression, "CHOICE_PENALTIES", (2.0,))
    monkeypatch.setattr(regression, "_CELLS_AT_ONCE", 100)
    rng = np.random.default_rng(0)
    clues = Clues(rng.integers(-1, 3, (2, 20)), rng.normal(size=(20, 5)))
    seen, offered = np.arange(20) < 14, np.ones((3, 20), bool)
    target = (rng.dirichlet(np.ones(3), 20).T - 1 / 3) * seen
    scores = regression.held_out_scores(clues, target, seen, offered, shares_choices=shared)
    for task in range(14):
        others = seen & (np.arange(20) != task)
        refit = regression.held_out_scores(
            clues, target * others, others, offered, shares_choices=shared
        )
        assert scores[:, task] == pytest.approx(refit[:, task])


def test_features_label_unanswered_tasks_whatever_their_scale():
    world = World()
    features = world.features()
    result = aggregate(world.answers, features=features)
    assert world.accuracy(result, range(TASKS // 2, TASKS)) > 0.9
    assert result.answers[TASKS - 1] == 0
    moved = {task: 1000 * vector + 50 for task, vector in features.items()}
    assert aggregate(world.answers, features=moved).labels == result.labels


def test_features_that_only_name_the_task_confirm_nothing():
    world = World()
    named, blank = (
        aggregate(world.answers, features=dict(enumerate(vectors)))
        for vectors in (np.eye(TASKS), np.ones((TASKS, 1)))
    )
    assert named.confidence == pytest.approx(blank.confidence, abs=0.03)


def test_a_good_model_helps_and_its_copies_are_not_more_votes():
    world = World(crowd=0.7)
    model, answered = world.model(0.9), range(TASKS // 2)
    one = aggregate(world.answers, predictions=model)
    assert world.accuracy(one, answered) > world.accuracy(aggregate(world.answers), answered) + 0.1
    copies = [(task, name, label) for task, _, label in model for name in "abc"]
    assert aggregate(world.answers, predictions=copies).confidence == pytest.approx(
        one.confidence, abs=0.03
    )


def test_a_useless_model_changes_nothing():
    world = World()
    alone = aggregate(world.answers)
    beside = aggregate(world.answers, predictions=world.model(1 / 3)[: TASKS // 2])
    assert beside == alone


def test_single_answers_are_not_overruled_until_something_judges_people():
    world = World(crowd=0.95)
    singles = world.answers[: TASKS // 2]
    result = aggregate(singles, predictions=world.model(0.85))
    assert all(result.labels[task] == label for task, _, label in singles)
    assert np.mean([result.confidence[task] for task, _, _ in singles]) < 0.85


def test_without_answers_a_model_labels_but_only_gold_makes_it_sure():
    world = World()
    model = world.model(0.97)
    unproven = aggregate([], predictions=model)
    assert unproven.labels == {task: label for task, _, label in model}
    assert max(unproven.confidence.values()) < 0.6
    proven = aggregate([], gold=dict(enumerate(world.truth[:60].tolist())), predictions=model)
    assert proven.calibrated_on == 60
    assert proven.confidence[TASKS - 1] > 0.85


def test_tasks_with_their_own_choices_learn_which_model_to_trust():
    world = World()
    choices = {task: [f"{task}:{k}" for k in range(3 + task % 2)] for task in range(TASKS)}
    answers, predictions = (
        [(task, who, f"{task}:{label}") for task, who, label in rows]
        for rows in (world.answers, world.model(0.9, "good") + world.model(1 / 3, "poor"))
    )
    result = aggregate(answers, choices=choices, predictions=predictions)
    assert np.mean([result.labels[t] == f"{t}:{world.truth[t]}" for t in range(TASKS)]) > 0.85
    assert list(result.probabilities[0]) == choices[0]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_labels_unanswered_tasks(method):
    world = World()
    result = aggregate(world.answers, method, predictions=world.model(0.9))
    assert world.accuracy(result, range(TASKS // 2, TASKS)) > 0.85


def test_the_engine_agrees_with_aggregate_and_takes_an_answer_at_once():
    world = World()
    clues = {"features": world.features(), "predictions": world.model(0.8)}
    engine = Labelling(dict.fromkeys(range(TASKS), (0, 1, 2)), **clues)
    for task, worker, label in world.answers:
        engine.record(worker, task, label)
    engine.refit()
    before, last = engine.result(), TASKS - 1
    assert before.confidence == pytest.approx(
        aggregate(world.answers, **clues).confidence, abs=1e-3
    )
    engine.record("w0-0", last, before.labels[last])
    assert engine.result().confidence[last] > before.confidence[last]


def test_data_frames_and_other_types_give_the_same_labels():
    pandas = pytest.importorskip("pandas")
    world = World()
    features, model = world.features(), world.model(0.9)
    expected = aggregate(world.answers, features=features, predictions=model)
    frame = pandas.DataFrame([*model, (0, "silent", None)], columns=["task", "model", "label"])
    vectors = pandas.DataFrame.from_dict(features, orient="index")
    assert aggregate(world.answers, features=vectors, predictions=frame) == expected
    as_text = [(str(task), name, str(label)) for task, name, label in model]
    with pytest.warns(UserWarning, match="type of the"):
        assert aggregate(world.answers, features=features, predictions=as_text) == expected


def test_a_stray_label_is_left_out_with_a_warning():
    world = World()
    with pytest.warns(UserWarning, match="'I cannot say' are not among"):
        result = aggregate(world.answers, predictions=[(0, "m", "I cannot say")])
    assert result.labels == aggregate(world.answers).labels


@pytest.mark.parametrize(
    ("clues", "message"),
    [
        ({"features": {1: "some text"}}, "crowdsift.embed"),
        ({"features": {1: [0.5, np.nan]}}, "finite numbers"),
        ({"features": {1: [1, 2], 2: [1]}}, "others have 2"),
        ({"features": {1: np.ones(5000)}}, "at most 4,096"),
        ({"features": np.ones((2, 2))}, "as a mapping"),
        ({"predictions": {1: "a"}}, "rows or a data frame"),
        ({"predictions": [(1, "a")]}, "Prediction 1 must be"),
    ],
)
def test_bad_clues_are_refused_in_plain_words(clues, message):
    with pytest.raises(ValueError, match=message):
        aggregate([(1, "w", "a"), (2, "w", "b")], **clues)


def test_tiny_inputs():
    assert aggregate([], features={}, predictions=[]).labels == {}
    assert aggregate([], predictions=[(1, "m", "a")]).labels == {1: "a"}
    assert aggregate([(1, "w", "a")], features={1: [0], 2: [0]}).labels == {1: "a", 2: "a"}
    assert aggregate([], choices=["a", "b"], features={1: [1], 2: [2]}).confidence[1] == 0.5
    with pytest.raises(ValueError, match="name no labels"):
        aggregate([], features={1: [1.0]})
