"""What a report is made from, whether a campaign or a file of answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from crowdsift.algorithms.answers import Row
from crowdsift.algorithms.arrays import Name
from crowdsift.algorithms.result import Result


@dataclass(frozen=True)
class ReportSource:
    """The title and sentences are printed as given, so they must name no worker."""

    title: str
    answers: Sequence[Row]  # without those of excluded workers
    result: Result
    method: str
    gold: Mapping[Name, Name]
    domain_of: Mapping[Name, Name] = field(default_factory=dict)
    order: Sequence[Name] | None = None  # the labels from low to high, if they form a scale
    shared_choices: bool = True
    collection: Sequence[str] = ()  # sentences about overlap
    screening: Sequence[str] = ()  # sentences
    audit: tuple[int, int] | None = None  # right, total
    adjudicated: int = 0  # labels that the owner decided
    excluded: int = 0  # workers
