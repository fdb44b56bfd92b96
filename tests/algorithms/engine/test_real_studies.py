"""The figures of docs/benchmarks.md for real studies hold."""

from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def figures(real_data, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    benchmark = import_module("study_accuracy")
    return lambda study: getattr(benchmark, study)(real_data / "studies" / study)


def test_mean_ratings_of_emotion_follow_the_experts(figures):
    assert figures("emotion")["r, mean of the questions"] >= 0.71


def test_ticked_relations_match_the_experts(figures):
    found = figures("relations")
    assert found["F1 of CAUSES, by the label"] >= 0.45
    assert found["F1 of TREATS, by the label"] >= 0.90


def test_ranked_passages_follow_their_reading_grades(figures):
    found = figures("readability")
    assert found["Spearman, `rank`"] >= 0.475
    assert found["Spearman, `rank` by worker"] > 0.483
