import json
from collections import Counter

import pytest

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import (
    UnclearColumns,
    answer_tables_at,
    holds_answers,
    read_answers,
)


def counts(read):
    tasks, workers, labels = zip(*read.answers, strict=True)
    return len(set(tasks)), len(set(workers)), Counter(map(str.lower, labels))


def wanted(facts):
    histogram = {label.lower(): count for label, count in facts["label_histogram"].items()}
    return facts["tasks"], facts["workers"], histogram


def test_real_exports_give_their_known_counts(real_data):
    folder = real_data / "exports"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    apart = []
    for name, facts in expected.items():
        tables = answer_tables_at(folder / name)
        assert holds_answers(tables[0]), name
        if facts.get("single_choice_answers") == 0:
            with pytest.raises(UserError, match="multi-select taxonomy"):
                read_answers(tables)
            continue
        assert counts(read_answers(tables, label=facts.get("label_option"))) == wanted(facts), name
        try:
            assert counts(read_answers(tables)) == wanted(facts), name
        except UnclearColumns as unclear:
            tried = [read_answers(tables, label=label) for label in unclear.candidates["label"]]
            assert wanted(facts) in map(counts, tried), name
        if "three_files_together" in facts:
            apart += tables
            together = facts["three_files_together"]
    assert counts(read_answers(apart)) == wanted(together)
