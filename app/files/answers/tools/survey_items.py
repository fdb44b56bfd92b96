"""Which of a survey's columns are about the same item, and which ask the same question."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from crowdsift.app.files.answers.layout import ColumnOptions, Declared, Layout, Slot
from crowdsift.app.files.answers.questions import asked_as, sharing_labels
from crowdsift.app.files.copies import free_name
from crowdsift.app.files.problems import counted
from crowdsift.app.files.tables.rows import Row

# Qualtrics writes loop_Qblock.question, or loop_Qquestion.
_LOOP = re.compile(r"(\d+)_(?:(\D+\d+)(\.\d.*)|(.+))")
# A grid's columns are headed “question [row]” in Google Forms, and “question - row” in Qualtrics.
_GRID = re.compile(r"(.+?)\s*\[([^\[]+)\]|(.+) - (.+)", re.DOTALL)


class Placed(NamedTuple):
    """A column's item and question, each by its name and by its words."""

    item: str
    question: str
    text: str
    prompt: str = ""


Placing = dict[str, Placed]  # By column.


def find_items(layout: Layout, wording: dict[str, str], options: ColumnOptions) -> None:
    """Fills in the layout's slots, unless each row is about one task.

    Of several ways to read the columns, a codebook picks the one whose questions it names.
    """
    wording = {column: wording[column] for column in layout.labels}
    codebook, layout.question_inputs = options.codebook, {}
    ways = [] if layout.task else list(filter(None, _ways(layout, wording, bool(options.label))))
    if codebook:
        named = [w for w in ways if any(asked_as(codebook, p.question) for p in w.values())]
        whole = any(asked_as(codebook, c) or asked_as(codebook, wording[c]) for c in wording)
        ways = named or ([] if whole else ways)
    placing = ways[0] if ways else {}
    for column, words in wording.items():
        placed = placing.get(column)
        declared = layout.declared.get(column, Declared())
        layout.declared[column] = declared._replace(prompt=placed.prompt if placed else words)
        if placed:
            layout.slots[column] = Slot(placed.item, placed.question)
            layout.question_inputs[column] = {"text": [placed.text] * len(layout.table.rows)}
    if placing and not codebook:
        items, questions = (len(set(names)) for names in zip(*layout.slots.values(), strict=True))
        layout.notes.append(
            f"{layout.table.name}: took the survey as {counted(items, 'task')} "
            f"with {counted(questions, 'question')}."
        )
    elif not placing and not layout.task:
        layout.notes.append(
            f"{layout.table.name}: took the whole survey as one task. "
            "If a column says what each response is about, name it as the task."
        )


def _ways(layout: Layout, wording: dict[str, str], all_meant: bool) -> Iterator[Placing]:
    """The ways in which the columns could be tasks and questions, the likeliest first."""
    yield _loops(wording)
    groups = _label_groups(layout)
    repeats = _repeats(wording, groups)
    grids = _grids(wording, groups)
    # An attention check in a grid does not outweigh the rest of the survey.
    yield from sorted([*grids, repeats], key=len, reverse=True)
    if all_meant or len(wording) == 1:
        yield {column: Placed(column, "answer", words) for column, words in wording.items()}


def _loops(wording: dict[str, str]) -> Placing:
    found = {column: parts for column in wording if (parts := _LOOP.fullmatch(column))}
    blocks = defaultdict(set)
    for parts in found.values():
        blocks[parts[2]].add(parts[3])
    # Blocks that are copies of each other ask the same questions.
    copies = len(blocks) > 1 and len(set(map(frozenset, blocks.values()))) == 1
    placing = {}
    for column, parts in found.items():
        loop, block, within, question = parts.groups()
        if block:
            question = (re.sub(r"\d+$", "", block) if copies else block) + within
        text, _, prompt = wording[column].partition(" - ")
        placing[column] = Placed(f"{loop}_{block}" if block else loop, question, text, prompt)
    return placing


def _label_groups(layout: Layout) -> dict[str, int]:
    """A number for each column, which those with labels in common share."""
    cells = zip(*layout.labels.values(), strict=True)
    table = replace(layout.table, columns=list(layout.labels), rows=[Row(0, [*r]) for r in cells])
    groups = sharing_labels(table, table.columns, joined=True)
    return {column: number for number, group in enumerate(groups) for column in group}


def _grids(wording: dict[str, str], groups: dict[str, int]) -> list[Placing]:
    """The largest set of grids with the same rows: with those as the items, and the other way."""
    grids: dict[str, dict[str, str]] = defaultdict(dict)
    for column, words in wording.items():
        if parts := _GRID.fullmatch(words):
            stem, row = filter(None, parts.groups())
            # The grids of several items may be headed alike.
            while row in grids[stem]:
                stem += "\0"
            grids[stem][row] = column
    alike = defaultdict(list)
    for stem, rows in grids.items():
        alike[frozenset(rows)].append(stem)
    labels, stems = max(alike.items(), key=lambda own: len(own[0]) * len(own[1]), default=((), []))
    if len(labels) < 2:
        return []
    by_row: Placing = {}
    by_stem: Placing = {}
    first = grids[stems[0]]
    for stem in stems:
        words = stem.rstrip("\0")
        for row, column in grids[stem].items():
            by_row[column] = Placed(first[row] if not stems[1:] else row, words, row)
            by_stem[column] = Placed(next(iter(grids[stem].values())), row, words)
    if any(stem.endswith("\0") for stem in stems):
        return [by_stem]
    # A question's columns share their labels, and there are usually more items than questions.
    return sorted(
        (by_row, by_stem),
        key=lambda way: (
            len({(placed.question, groups[column]) for column, placed in way.items()}),
            len({placed.question for placed in way.values()}),
        ),
    )


def _repeats(wording: dict[str, str], groups: dict[str, int]) -> Placing:
    """Questions that come round once for each item, known by their wording or their labels."""
    times = Counter(filter(None, wording.values()))
    kinds: dict[str | int, list[str]] = defaultdict(list)
    for column, words in wording.items():
        kinds[words if times[words] > 1 else groups[column]].append(column)
    count = max(map(len, kinds.values()), default=0)
    if count < 2:
        return {}
    place = {column: at for at, column in enumerate(wording)}
    (_, leaders), *_ = rounds = [(kind, own) for kind, own in kinds.items() if len(own) == count]
    placing: Placing = {}
    for kind, own in rounds:
        turns = [place[column] for pair in zip(leaders, own, strict=True) for column in pair]
        if all(one <= other for one, other in pairwise(turns)):
            taken = {placed.question for placed in placing.values()}
            question = free_name(kind if isinstance(kind, str) else "answer", taken)
            for leader, column in zip(leaders, own, strict=True):
                placing[column] = Placed(leader, question, wording[leader])
    return placing
