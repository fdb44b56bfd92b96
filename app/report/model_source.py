"""What a report tells of models, and of the shares that the audit found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crowdsift.algorithms.quality.alternative_annotator import AltTest
from crowdsift.algorithms.quality.panel import SideBySide
from crowdsift.algorithms.quality.prevalence import Share
from crowdsift.algorithms.quality.scores import ChoiceScore, Rate, Scores
from crowdsift.algorithms.questions.base import Question

FEWEST_FOR_A_WARNING = 5
ENOUGH_AUDITS = 30


class Narrower(NamedTuple):
    margin: float  # Half an interval's width.
    audits: int  # How many more it takes.


class AuditedShares(NamedTuple):
    """One question's shares. There are none while the sample is too small."""

    question: Question
    tasks: int  # Those that the shares speak of.
    left_out: int  # Tasks that an audit cannot draw.
    sampled: int
    audited: int  # Of the sampled; the others were gold or decided already.
    waiting: int  # Audits that count once tasks which came in later have had their turn.
    shares: Mapping[str, Share] = {}
    narrower: Sequence[Narrower] = ()


@dataclass(frozen=True)
class ModelTrust:
    """The evidence on one model's predictions for one question."""

    predictor_id: int
    name: str
    question: Question
    predicted: int
    examples: int
    audit: Scores
    gold: Scores
    unpredicted: int  # Audited tasks for which it has no prediction.
    agreement: SideBySide | None
    alt_tests: Mapping[str, AltTest]  # By whom it would replace; empty if it cannot be tested.

    @property
    def is_audited(self) -> bool:
        return self.audit.accuracy.total > 0

    @property
    def scores(self) -> Scores:
        """On the audit, and until there is one on gold."""
        return self.audit if self.is_audited else self.gold

    @property
    def weakest(self) -> tuple[str, ChoiceScore, Rate] | None:
        """The lowest precision or recall under the accuracy, of those that rest on enough tasks."""
        rates = [
            (kind, row, rate)
            for row in self.scores.by_choice
            for kind, rate in (("precision", row.precision), ("recall", row.recall))
            if rate.total >= FEWEST_FOR_A_WARNING
            and (rate.share or 0) < (self.scores.accuracy.share or 0)
        ]
        return min(rates, key=lambda found: found[2].share or 0, default=None)


class SentPrompt(NamedTuple):
    name: str
    model: str
    host: str
    text: str
    dates: str  # Completes "We asked …".
    valid: int
    failed: int
    examples: int


@dataclass(frozen=True)
class ModelSource:
    """Empty for a campaign with neither models nor an audit."""

    shares: Sequence[AuditedShares] = ()
    trust: Sequence[ModelTrust] = ()
    names_questions: bool = False
    from_files: Sequence[str] = ()
    prompts: Sequence[SentPrompt] = ()
    text_vectors: str = ""  # What the text was learned from, if it was.
    modelled: int = 0  # Tasks whose label has a prior from models or the text,
    unanswered: int = 0  # those of them that nobody answered,
    closed: int = 0  # and those that the owner's rule closed early.
    adjudicated: bool = False
    after_audit: bool = False  # Models were added, changed or removed after the audit began.


NO_MODELS = ModelSource()
