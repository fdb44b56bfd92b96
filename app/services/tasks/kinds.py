"""Sorts a campaign's questions by what can be said of them, so that pages show what applies."""

from dataclasses import dataclass

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.text import FreeText
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.storage.codebooks import load_codebook


@dataclass(frozen=True)
class QuestionKinds:
    """The questions now asked, by kind. A campaign without a codebook has none of any kind."""

    codebook: Codebook | None

    @property
    def every(self) -> tuple[Question, ...]:
        return self.codebook.active if self.codebook else ()

    @property
    def with_right_answer(self) -> list[Question]:
        return [question for question in self.every if question.has_right_answer]

    @property
    def inferred(self) -> list[Question]:
        return [question for question in self.every if question.is_inferred]

    @property
    def with_fixed_overlap(self) -> list[Question]:
        """Opinions, numbers and required texts. A box for comments holds no task open."""
        others = (question for question in self.every if not question.is_inferred)
        return [q for q in others if q.required or not isinstance(q, FreeText)]

    @property
    def can_have_gold(self) -> bool:
        return self.codebook is None or bool(self.with_right_answer)

    @property
    def has_confidence(self) -> bool:
        """Whether a model works out some label, and with it each worker's quality."""
        return self.codebook is None or bool(self.inferred)


def kinds_of(instance: Instance, campaign: Campaign) -> QuestionKinds:
    if not campaign.has_codebook:
        return QuestionKinds(None)
    with instance.db.read() as session:
        return QuestionKinds(load_codebook(session, campaign))
