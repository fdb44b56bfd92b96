"""Vectors from texts, with and without a sentence model."""

import numpy as np
import pytest

from crowdsift import aggregate, embed
from crowdsift.app.runtime import embedding


@pytest.mark.parametrize(
    ("good", "bad", "filler", "space"),
    [
        ("excellent", "dreadful", "the film was long and we saw it twice", " "),
        ("прекрасный", "ужасный", "этот фильм мы смотрели вчера два раза", " "),
        ("好", "差", "这 部 电 影 我 们 昨 天 看 了", ""),
    ],
)
def test_n_grams_learn_a_word_in_any_script(good, bad, filler, space):
    rng, truth = np.random.default_rng(0), {task: (good, bad)[task % 2] for task in range(80)}
    texts = {
        task: space.join(rng.permutation([word, *rng.choice(filler.split(), 4)]))
        for task, word in truth.items()
    }
    answers = [(task, "w", truth[task]) for task in range(40)]
    labels = aggregate(answers, features=embed(texts, sentence_model=False)).labels
    assert np.mean([labels[task] == truth[task] for task in range(40, 80)]) > 0.9


def test_order_case_and_spelling_of_letters_do_not_matter():
    texts = {1: "Café  au lait", 2: "CAFE\u0301 au\nlait ", 3: "green tea", 4: "black tea"}
    vectors = embed(texts, sentence_model=False)
    backwards = embed(dict(reversed(texts.items())), sentence_model=False)
    assert np.array_equal(vectors[1], vectors[2])
    assert all(np.array_equal(vectors[task], backwards[task]) for task in texts)
    assert vectors[3] @ vectors[4] > vectors[3] @ vectors[1]


@pytest.mark.parametrize("texts", [{}, {1: ""}, {1: "a"}, {1: None, 2: np.nan, 3: "x" * 10**6}])
def test_only_a_blank_text_has_a_vector_of_zeros(texts):
    vectors = embed(texts, sentence_model=False)
    assert {task: bool(vector.any()) for task, vector in vectors.items()} == {
        task: isinstance(text, str) and bool(text) for task, text in texts.items()
    }


def test_the_sentence_model_adds_to_the_n_grams(monkeypatch):
    def model(texts):
        return np.array([[3.0, 4.0]] * len(texts))

    monkeypatch.setattr(embedding, "load_embedder", lambda: (model, ""))
    texts = {1: "green tea", 2: " ", 3: "black tea"}
    both, ngrams = embed(texts), embed(texts, sentence_model=False)
    assert both[1] == pytest.approx([*ngrams[1], 0.48, 0.64])
    assert not both[2].any()


def test_a_model_that_cannot_be_had_is_a_warning(monkeypatch):
    monkeypatch.setattr(embedding, "load_embedder", lambda: (None, "There is no network."))
    with pytest.warns(UserWarning, match="no network.*n-grams alone"):
        assert embed({1: "tea"})[1].any()
