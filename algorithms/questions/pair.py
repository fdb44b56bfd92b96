"""A question that compares two things."""

from dataclasses import dataclass, replace

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.algorithms.questions.base import CodedChoice
from crowdsift.algorithms.questions.single import Single

A, B, TIE = "a", "b", "tie"
OUTCOMES = (A, B, TIE)
_SHOWN_AS = {A: "A", B: "B", TIE: phrase("Tie")}


@dataclass(frozen=True)
class Pair(Single):
    """Which of a task's columns `a` and `b` is better. Its choices are `a`, `b` and perhaps `tie`.

    A response names the column, whichever side it was shown on.
    """

    type = "pair"

    def outcome(self, value: int) -> str:
        return self.choice[value].name

    def as_shown(self, swapped: bool) -> "Pair":
        """The question as someone reads it who sees the two things under A and B.

        If they are `swapped`, column `b` stands first, under A. A definition explains a letter,
        so it stays with that.
        """
        turned = {A: B, B: A} if swapped else {}
        by_outcome = {choice.name: choice for choice in self.choices}
        shown: list[CodedChoice] = []
        for place in OUTCOMES:
            if (outcome := turned.get(place, place)) in by_outcome:
                meaning = by_outcome.get(place, by_outcome[outcome]).definition
                shown.append(
                    replace(
                        by_outcome[outcome], text=_SHOWN_AS[place], code=outcome, definition=meaning
                    )
                )
        return replace(self, choices=tuple(shown))
