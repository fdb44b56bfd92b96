"""Each tutorial's steps are read from its page and carried out, and give what it promises."""

import csv
from collections import Counter

import pytest
from playwright.sync_api import expect
from tutorial_reader import TUTORIALS, Reader


@pytest.fixture
def follow(owner, new_page):
    def follow_tutorial(name):
        """Returns the downloaded labels, the answer key and the open report."""
        reader = Reader(owner, new_page)
        reader.follow(TUTORIALS / f"{name}.md")
        [download] = reader.downloads
        labels = list(csv.DictReader(download.read_text("utf-8-sig").splitlines()))
        return labels, reader.key, reader.page.locator("body")

    return follow_tutorial


def test_colleagues(follow):
    labels, key, report = follow("colleagues")
    assert all([row["stance"], row["experience"]] == key[row["text"]] for row in labels)
    assert Counter(row["status"] for row in labels) == {"settled": 13, "adjudicated": 2}
    expect(report).to_contain_text("Two coders independently coded 15 tasks")


def test_crowd(follow):
    labels, key, report = follow("crowd")
    assert len(labels) == 60
    assert sum([row["label"]] == key[row["text"]] for row in labels) >= 58
    assert Counter(row["status"] for row in labels)["audited"] == 30
    expect(report).to_contain_text("target accuracy of 70% admitted 1 and cut 1")
    expect(report).to_contain_text("In a blind audit of 30 randomly sampled tasks")


def test_model(follow):
    labels, key, report = follow("model")
    assert len(labels) == 90 and all(row["label"] for row in labels)
    sources = Counter(row["source"] for row in labels)
    assert sources["audited"] == 30 and sources["model"] and sources["people and model"]
    assert all([row["label"]] == key[row["text"]] for row in labels if row["source"] == "audited")
    expect(report).to_contain_text("30 randomly sampled tasks, the accuracy of “sample-model” was")
