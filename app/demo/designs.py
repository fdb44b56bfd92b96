"""The ready designs: a codebook, made-up tasks, and the crowd that answers them in a demo."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from crowdsift.app.demo import examples
from crowdsift.app.demo.examples import Example
from crowdsift.app.errors import NotFound
from crowdsift.app.models import ScreeningMode, Way


@dataclass(frozen=True)
class ReadyDesign:
    key: str  # Also its folder's name.
    title: str
    summary: str
    needs: str  # What an owner's own tasks must be.
    way: Way
    example: Callable[[], Example]
    # The rest is for its demo alone.
    instructions: str
    crowd: str  # One of the simulator's presets.
    workers: int
    audits: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def codebook_file(self) -> Path:
        return examples.FOLDER / self.key / "codebook.csv"


_DESIGNS = (
    ReadyDesign(
        key="content_analysis",
        title="Content analysis",
        summary="Coders mark each text’s stance and concerns. You get their reliability, "
        "and decide where they differ.",
        needs="a table with a column of texts",
        way=Way.COLLEAGUES,
        example=partial(examples.texts, "content_analysis"),
        instructions="A made-up town proposes to close its high street to cars. "
        "Code each resident’s comment by **what it says**, not by what you think of the plan.",
        crowd="colleagues",
        workers=3,
    ),
    ReadyDesign(
        key="screening",
        title="Screening references",
        summary="Two people include or exclude each title and abstract, with a reason. "
        "You get the counts for a flow diagram.",
        needs="a RIS file from a literature search",
        way=Way.COLLEAGUES,
        example=examples.references,
        instructions="Does exercise help older people sleep? Include a study of **adults over "
        "60** that tests **exercise**, measures **sleep**, and is a **randomised trial**. "
        "All of these references are made up.",
        crowd="colleagues",
        workers=2,
    ),
    ReadyDesign(
        key="rating",
        title="Rating",
        summary="People rate each text on two scales. You get means with intervals, "
        "and can compare groups of texts.",
        needs="a table with a column of texts, and any columns to compare them by",
        way=Way.CROWD,
        example=partial(examples.texts, "rating"),
        instructions="Imagine that each notice was sent to you. Rate its clarity by the "
        "definitions. On politeness there is no right answer: say how it feels to you.",
        crowd="paid",
        workers=8,
        settings={"fixed_answers": 5},
    ),
    ReadyDesign(
        key="images",
        title="Labelling images",
        summary="Candidates learn to tell three species apart, and the best go on to label "
        "the pictures.",
        needs="a folder or zip of images",
        way=Way.CROWD,
        example=examples.moths,
        instructions="Three made-up moths differ only in their **eyespots** and **tails**. "
        "Colour, bands and antennae mean nothing.",
        crowd="novices",
        workers=8,
        audits=8,
        settings={"screening": ScreeningMode.ROUNDS, "candidates": 8, "keep": 4, "batch_size": 6},
    ),
    ReadyDesign(
        key="replies",
        title="Comparing two replies",
        summary="A model says which of two replies is better, and people check it. "
        "You get a ranking, and how far to trust the model.",
        needs="a table with the two replies in “a” and “b”, and who wrote them in “a_name” "
        "and “b_name”",
        way=Way.MODEL,
        example=examples.pairs_of_replies,
        instructions="Pick the better reply. A **correct** reply beats a wrong one; "
        "of two correct replies, pick the one that **helps more**.",
        crowd="colleagues",
        workers=3,
        audits=30,
        settings={"people_share": 0.7},  # Enough shared tasks to test the model beside people.
    ),
)
DESIGNS = {design.key: design for design in _DESIGNS}


def design_named(key: str) -> ReadyDesign:
    if key not in DESIGNS:
        raise NotFound("There is no such design.")
    return DESIGNS[key]
