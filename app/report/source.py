"""What a report is made from, whether a campaign or a file of answers."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from crowdsift.algorithms.core.answers import Row
from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.core.result import Result


@dataclass(frozen=True)
class CollectionFacts:
    """Where a campaign's answers came from, and where its tasks stand."""

    imported: int = 0  # of the answers that count
    closed: bool = False
    open: int = 0  # tasks that want more answers, whether or not they have any
    unanswered: int = 0  # tasks with neither an answer that counts nor a label
    unsure: int = 0  # tasks that want no more answers, under `sure_at` or against them all
    sure_at: float | None = None
    retired: int = 0
    retired_answers: int = 0
    excluded: int = 0  # workers
    excluded_answers: int = 0


@dataclass(frozen=True)
class ReportSource:
    """The answers, labels and facts that a report tells of.

    The title and sentences are printed as given, so they must name no worker.
    """

    title: str
    answers: Sequence[Row]  # in the order given, without those of excluded workers
    result: Result
    method: str
    gold: Mapping[Name, Name]  # neither adjudications nor audits
    domain_of: Mapping[Name, Name] = field(default_factory=dict)
    order: Sequence[Name] | None = None  # the labels from low to high, if they form a scale
    shared_choices: bool = True
    simulated: bool = False
    collection: CollectionFacts | None = None  # None for a file, which does not tell
    screening: Sequence[str] = ()  # sentences
    with_history: int = 0  # workers who came with a record from training or other work
    corrected_gold: int = 0
    adjudicated: Set[Name] = frozenset()
    audited: Set[Name] = frozenset()
    audit: tuple[int, int] | None = None  # right, total
    answers_since_audit: int = 0
    guided: float = 0.0  # the weight of the model for learned priors in the `auto` method
    calibrating_audits: int = 0  # of `result.calibrated_on`; the rest are gold
