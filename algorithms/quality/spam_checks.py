"""How one worker answers: what they confuse, how they change, and signs of not trying.

A warning needs both a large effect and strong evidence, since it accuses a person.
"""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Name

FEWEST_ANSWERS = 15
FEWEST_IN_WINDOW = 5
UNLIKELY = 0.001

CONSTANT_SHARE = 0.95
# Of the tasks that call for another answer, the share on which a worker gives one. An honest
# worker falls well short of all, since in a lopsided campaign many are errors of the reference.
HONEST_VARIETY, CONSTANT_VARIETY = 0.3, 0.1

# Skill is agreement on a scale from guessing, 0, to always, 1.
GUESSING_SKILL, WEAK_SKILL = 0.15, 0.4
CARELESS_SKILL, CAREFUL_SKILL = 0.25, 0.7

QUICK_SHARE_OF_TYPICAL = 1 / 3
QUICK_SHARE_OF_ANSWERS = 1 / 3
TOO_SHORT_TO_READ = 1.0  # seconds

DRIFT_SPLITS = (0.25, 0.5, 0.75, 0.9)
SMALLEST_DROP = 0.2


class Judged(NamedTuple):
    label: Name
    reference: Name | None  # gold or the others' label
    choices: int
    seconds: float | None = None


class Warning(NamedTuple):
    kind: Literal["constant", "random", "fast", "drifting"]
    detail: str


def confusion(judged: Sequence[Judged]) -> dict[Name, dict[Name, int]]:
    """{reference: {label: count}} over the answers that have a reference."""
    table: dict[Name, dict[Name, int]] = {}
    for answer in _checkable(judged):
        row = table.setdefault(answer.reference, {})
        row[answer.label] = row.get(answer.label, 0) + 1
    return table


def drift(judged: Sequence[Judged], windows: int = 10) -> list[tuple[int, int, float]]:
    """(first index, last index, agreement) for up to `windows` equal runs of checkable answers.

    The indices count from 0 in `judged`, and both belong to the run.
    """
    if windows < 1:
        raise ValueError(f"There must be at least one window, not {windows}.")
    places = [at for at, answer in enumerate(judged) if answer.reference is not None]
    if not places:
        return []
    runs = np.array_split(places, max(1, min(windows, len(places) // FEWEST_IN_WINDOW)))
    return [
        (int(run[0]), int(run[-1]), _agreeing([judged[at] for at in run]) / len(run))
        for run in runs
    ]


def warnings(judged: Sequence[Judged], typical_seconds: float | None) -> list[Warning]:
    """What deserves a look in one worker's answers, given oldest first.

    `typical_seconds` is the campaign's median time for an answer.
    """
    if any(answer.choices < 1 for answer in judged):
        raise ValueError("Every answer needs the number of choices that its task offered.")
    checkable = _checkable(judged)
    # A constant worker is also no better than guessing, which would add nothing.
    careless = _constant(checkable) or _random(checkable)
    found = careless, _fast(judged, typical_seconds), _drifting(checkable)
    return [warning for warning in found if warning]


def _constant(checkable: Sequence[Judged]) -> Warning | None:
    if not (habit := _habit(checkable)):
        return None
    label, times = habit
    did = f"Answered “{label}” on {times:,} of {len(checkable):,} checked tasks"
    return Warning("constant", f"{did}, even where gold or the others chose differently.")


def _habit(checkable: Sequence[Judged]) -> tuple[Name, int] | None:
    """The commonest label and its count, if the worker keeps to it against the reference."""
    given = [answer.label for answer in checkable]
    if len(given) < FEWEST_ANSWERS:
        return None
    [(favourite, times)] = Counter(given).most_common(1)
    if times < CONSTANT_SHARE * len(given):
        return None
    kept = [answer for answer in checkable if answer.label == favourite]
    varied = len(given) - times
    occasions = varied + times - _agreeing(kept)
    honest = max(HONEST_VARIETY, occasions / len(given))
    stuck = (
        varied <= CONSTANT_VARIETY * occasions
        and scipy.special.bdtr(varied, occasions, honest) < UNLIKELY
    )
    return (favourite, times) if stuck else None


def _random(checkable: Sequence[Judged]) -> Warning | None:
    if not _falls_short(checkable, GUESSING_SKILL, WEAK_SKILL):
        return None
    return Warning(
        "random",
        f"Agrees with gold or the others on {_agreeing(checkable) / len(checkable):.0%} of "
        f"{len(checkable):,} checked tasks; guessing would give {_chance(checkable):.0%}.",
    )


def _fast(judged: Sequence[Judged], typical: float | None) -> Warning | None:
    limit = TOO_SHORT_TO_READ if typical is None else typical * QUICK_SHARE_OF_TYPICAL
    timed = [(answer.seconds, answer) for answer in judged if answer.seconds is not None]
    quick = [(seconds, answer) for seconds, answer in timed if seconds < limit]
    if len(quick) < max(FEWEST_ANSWERS, QUICK_SHARE_OF_ANSWERS * len(timed)):
        return None
    pace = median(seconds for seconds, _ in quick)
    checkable = _checkable([answer for _, answer in quick])
    if _falls_short(checkable, CARELESS_SKILL, CAREFUL_SKILL):
        share = _agreeing(checkable) / len(checkable)
        outcome = f"only {share:.0%} of them agree with gold or the others"
    elif len(checkable) < FEWEST_ANSWERS and pace < TOO_SHORT_TO_READ:
        outcome = "too few of them can be checked"
    else:
        return None
    usual = "" if typical is None else f", where {typical:.1f} is typical"
    return Warning(
        "fast", f"Gave {len(quick):,} answers in about {pace:.1f} seconds each{usual}; {outcome}."
    )


def _drifting(checkable: Sequence[Judged]) -> Warning | None:
    agrees = np.array([answer.label == answer.reference for answer in checkable])
    drops = []
    for share in DRIFT_SPLITS:
        early, late = np.split(agrees, [round(share * len(agrees))])
        if min(len(early), len(late)) < FEWEST_ANSWERS:
            continue
        drop = early.mean() - late.mean()
        if drop >= SMALLEST_DROP:
            # Yates's correction keeps the normal approximation cautious on short runs.
            scale = 1 / len(early) + 1 / len(late)
            z = (drop - scale / 2) / np.sqrt(agrees.var() * scale)
            drops.append((scipy.special.ndtr(-z), len(late), early.mean(), late.mean()))
    if not drops or min(drops)[0] >= UNLIKELY:
        return None
    _, recent, before, after = min(drops)
    return Warning(
        "drifting",
        f"Agreement with gold or the others fell from {before:.0%} to {after:.0%} "
        f"in the last {recent:,} checked tasks.",
    )


def _falls_short(checkable: Sequence[Judged], at_most: float, honest: float) -> bool:
    """Whether the skill shown is `at_most`, and a worker of `honest` skill would rarely show it."""
    if len(checkable) < FEWEST_ANSWERS:
        return False
    chance, agreeing = _chance(checkable), _agreeing(checkable)
    ceiling, expected = (chance + skill * (1 - chance) for skill in (at_most, honest))
    unlikely = scipy.special.bdtr(agreeing, len(checkable), expected) < UNLIKELY
    return agreeing <= ceiling * len(checkable) and bool(unlikely)


def _checkable(judged: Sequence[Judged]) -> list[Judged]:
    return [answer for answer in judged if answer.reference is not None]


def _agreeing(checkable: Sequence[Judged]) -> int:
    return sum(answer.label == answer.reference for answer in checkable)


def _chance(checkable: Sequence[Judged]) -> float:
    return fmean(1 / answer.choices for answer in checkable)
