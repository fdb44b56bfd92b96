"""English sentences that remember their parts, so that a page can say them in another language."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any


class Phrase(str):
    """An English text, with the pattern and the values that it was made from."""

    pattern: str
    values: Mapping[str, str | int]

    def __str__(self) -> str:
        return self  # So that `str(error)` keeps the parts of an error's message.


def phrase(pattern: str, **values: str | int) -> Phrase:
    """Fills a pattern's `%(name)s` gaps. Each pattern has an entry in `app/translations/`."""
    made = Phrase(pattern % {k: f"{v:,}" if isinstance(v, int) else v for k, v in values.items()})
    made.pattern, made.values = pattern, values
    return made


def chained(parts: Iterable[str], between: str = " ") -> Phrase:
    """Joins texts, of which any may be a phrase."""
    values = {f"part{at}": part for at, part in enumerate(parts)}
    return phrase(between.join(f"%({name})s" for name in values), **values)


def either(parts: Sequence[str]) -> str:
    """Such as “a, b or c”."""
    if len(parts) < 2:
        return chained(parts)
    return phrase("%(some)s or %(last)s", some=chained(parts[:-1], ", "), last=parts[-1])


def reworded(text: str, reword: Callable[[str], str], numeral: Callable[[int], str]) -> str:
    """A phrase made again from other patterns. Any other text is someone's own, and stays."""
    if not isinstance(text, Phrase):
        return text
    return reword(text.pattern) % {
        name: numeral(value) if isinstance(value, int) else reworded(value, reword, numeral)
        for name, value in text.values.items()
    }


def as_json(text: str | int) -> Any:
    """A phrase in a form that can be stored."""
    if not isinstance(text, Phrase):
        return text
    return [text.pattern, {name: as_json(value) for name, value in text.values.items()}]


def from_json(stored: Any) -> Any:
    if not isinstance(stored, list):
        return stored
    pattern, values = stored
    return phrase(pattern, **{name: from_json(value) for name, value in values.items()})
