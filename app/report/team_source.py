"""What a team's report is made from. It names no person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.report.appendix import Appendix
from crowdsift.app.report.screening import Screening
from crowdsift.app.report.source import CollectionFacts


class Ending(StrEnum):
    """What became of a conflict. The value heads its column."""

    RECODED = "Recoded"
    DECIDED = "Decided"
    AUDITED = "Audited"
    GOLD = "Gold"
    VOTE = "Vote"
    MODEL = "Model"
    MEAN = "Mean"
    HIDDEN = "No longer applied"
    UNRESOLVED = "Unresolved"


@dataclass
class Conflicts:
    """A conflict is one question on one task."""

    endings: dict[int, Counter[Ending]] = field(default_factory=dict)  # By question id.
    tasks: int = 0
    later: int = 0  # Those that first answers did not have.
    deciders: Counter[str] = field(default_factory=Counter)  # How many people, by role.
    outdated: int = 0  # Decisions that a coder has contradicted since.
    overruled: int = 0  # Decisions against coders who did not differ.
    averaged: bool = False  # Some numbers that were not the same counted as agreeing.

    @property
    def in_all(self) -> Counter[Ending]:
        return sum(self.endings.values(), Counter[Ending]())


@dataclass(frozen=True)
class Dealing:
    """How the tasks went to the coders."""

    tasks: int  # That could have been dealt.
    dealt: int
    is_one_draw: bool  # Those dealt are the seed's random sample of all the tasks,
    was_one_draw: bool  # or were until more tasks came.
    seed: int
    all_dealt: bool  # Every answer was given here, to a task that fell to its coder by lot.
    leavers: int  # Coders with answers who are no longer in the team.
    outstanding: Sequence[int]  # For each unfinished task, the answers and recodes to come.


@dataclass(frozen=True)
class Recoding:
    """A round of recodes, and all the answers as they stood after it."""

    number: int
    version: int
    imported: bool
    tasks: int
    answers: int
    responses: ResponseTable


@dataclass(frozen=True)
class TeamSource:
    title: str
    appendix: Appendix
    first: ResponseTable  # Each coder's answers before any recode.
    dealing: Dealing
    collection: CollectionFacts
    training: Sequence[str]  # Sentences.
    recodings: Sequence[Recoding]
    conflicts: Conflicts
    method: str  # Of the model, if that resolved any conflict.
    screening: Screening | None
    simulated: bool = False
