"""Random responses of each type of question: any at all, a right one, and a mistaken one."""

import math
from collections.abc import Collection
from itertools import accumulate
from random import Random

from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.number import Number

ANOTHER_TICK = 0.3  # The chance of one more, after each.
NO_TICK = 0.2  # Where a multi-select is optional.
USUAL_RANGE = 100.0  # Of a number that lacks a bound.
NUMBER_SLIP = 0.2  # The deviation of a mistaken number, as a share of the range.
COMMENTS = ("Hard to tell.", "A clear case.", "It could be read two ways.", "Context is missing.")


class ChoiceValues:
    """Responses that are one choice, all equally common. The other types vary its methods."""

    def __init__(self, question: Question) -> None:
        self.question, self.ids = question, [choice.id for choice in question.offered]

    def any(self, random: Random) -> Value:
        return random.choice(self.ids)

    def holding(self, choice: int) -> Value:
        return choice

    def right(self, truth: Value, random: Random) -> Value:
        """The response of someone who sees the truth, even if that is no longer on offer."""
        return truth if truth in self.ids else self.any(random)

    def mistaken(self, truth: Value, random: Random) -> Value:
        return random.choice([choice for choice in self.ids if choice != truth] or self.ids)


class ScaleValues(ChoiceValues):
    """Each further step from the truth is half as likely."""

    def mistaken(self, truth: Value, random: Random) -> Value:
        if truth not in self.ids or len(self.ids) == 1:
            return self.any(random)
        at = self.ids.index(truth)
        weights = [(to != at) * 0.5 ** abs(to - at) for to in range(len(self.ids))]
        return random.choices(self.ids, weights)[0]


class TickValues(ChoiceValues):
    """A few ticks, the nth choice 1/n as common as the first. A mistake misses or adds one."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self._common = list(accumulate(1 / n for n in range(1, len(self.ids) + 1)))

    def any(self, random: Random) -> Value:
        if not self.question.required and random.random() < NO_TICK:
            return ()
        ticks = self._with((), self._pick(random))
        while random.random() < ANOTHER_TICK:
            ticks = self._with(ticks, self._pick(random))
        return ticks

    def holding(self, choice: int) -> Value:
        return (choice,)

    def right(self, truth: Value, random: Random) -> Value:
        ticks = tuple(choice for choice in truth if choice in self.ids)
        return self.any(random) if self.question.breach(ticks or None) else ticks

    def mistaken(self, truth: Value, random: Random) -> Value:
        ticks = list(self.right(truth, random))
        unticked = [choice for choice in self.ids if choice not in ticks]
        if ticks and (not unticked or random.random() < 0.5):
            missed = ticks.pop(random.randrange(len(ticks)))
            if ticks or not self.question.required:
                return tuple(ticks)
            unticked = unticked or [missed]
        return self._with(ticks, random.choice(unticked))

    def _pick(self, random: Random) -> int:
        return random.choices(self.ids, cum_weights=self._common)[0]

    def _with(self, ticks: Collection[int], choice: int) -> Value:
        """The ticks after one more, which as on the form unticks any that it cannot stand with."""
        if self.question.choice[choice].exclusive:
            return (choice,)
        kept = (one for one in ticks if not self.question.choice[one].exclusive)
        return tuple(sorted({choice, *kept}))


class NumberValues(ChoiceValues):
    """Numbers within the bounds, to about a hundredth of the range."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        least, most = question.least, question.most
        self._least = least if least is not None else 0.0 if most is None else most - USUAL_RANGE
        self._most = most if most is not None else self._least + USUAL_RANGE
        self._range = self._most - self._least
        self._digits = 2 - math.floor(math.log10(self._range or 1))
        self._margin = question.margin if isinstance(question, Number) else 0.0

    def any(self, random: Random) -> Value:
        return self._typed(random.uniform(self._least, self._most))

    def right(self, truth: Value, random: Random) -> Value:
        near = self._typed(truth + random.triangular(-1, 1) * self._margin)
        return near if self.question.is_right(near, truth) else self._bounded(truth)

    def mistaken(self, truth: Value, random: Random) -> Value:
        off = self._margin + abs(random.gauss(0, NUMBER_SLIP * self._range))
        sides = [self._typed(truth + sign * off) for sign in random.sample((-1, 1), 2)]
        return min(sides, key=lambda side: self.question.is_right(side, truth))

    def _typed(self, number: float) -> float:
        return self._bounded(round(number, self._digits))

    def _bounded(self, number: float) -> float:
        least, most = self.question.least, self.question.most
        number = number if least is None else max(number, least)
        return (number if most is None else min(number, most)) + 0.0


class TextValues(ChoiceValues):
    def any(self, random: Random) -> Value:
        return random.choice(COMMENTS)

    def right(self, truth: Value, random: Random) -> Value:
        return self.any(random)

    mistaken = right


_BY_TYPE = {"scale": ScaleValues, "multi": TickValues, "number": NumberValues, "text": TextValues}


def values_of(question: Question) -> ChoiceValues:
    return _BY_TYPE.get(question.type, ChoiceValues)(question)
