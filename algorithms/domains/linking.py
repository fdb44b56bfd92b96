"""Find the terms of a vocabulary in a text, longest first."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from crowdsift.algorithms.domains.words import (
    STOP_WORDS,
    WORD,
    fold,
    infinitives,
    singulars,
)


class Words:
    def __init__(self, text: str) -> None:
        self.text = text
        self.matches = list(WORD.finditer(text))
        self.keys = [fold(match[0]) for match in self.matches]

    def written(self, start: int, stop: int) -> str:
        return self.text[self.matches[start].start() : self.matches[stop - 1].end()]


class Mention(NamedTuple):
    start: int
    stop: int
    terms: tuple[str, ...]  # what the words may be a form of: "leaves" is "leaf" or "leave"


class Linker:
    """Matches terms exactly, or in the plural."""

    def __init__(self, terms: Collection[str]) -> None:
        self.terms = terms
        self.beginnings: set[str] = set()
        for term in terms:
            while (term := term.rpartition(" ")[0]) and term not in self.beginnings:
                self.beginnings.add(term)

    def terms_of(self, key: str) -> tuple[str, ...]:
        if key in self.terms:
            return (key,)
        return tuple(term for term in singulars(key) if term in self.terms)[:1]

    def mentions(self, keys: Sequence[str], start: int, stop: int) -> list[Mention]:
        """Mentions among `keys[start:stop]`, from left to right, none overlapping."""
        found = []
        while start < stop:
            phrases = [keys[start]]
            while phrases[-1] in self.beginnings and start + len(phrases) < stop:
                phrases.append(f"{phrases[-1]} {keys[start + len(phrases)]}")
            while phrases and not (terms := self.terms_of(phrases[-1])):
                phrases.pop()
            if phrases:
                found.append(Mention(start, start + len(phrases), terms))
            start += len(phrases) or 1
        return found


class EnglishLinker(Linker):
    """Also knows tenses and irregular forms, and passes over words that carry no subject."""

    def __init__(self, terms: Collection[str], irregular: Mapping[str, str]) -> None:
        super().__init__(terms)
        self.irregular = irregular

    def terms_of(self, key: str) -> tuple[str, ...]:
        if len(key) < 2 or key in STOP_WORDS or key.isdigit():
            return ()
        if " " in key and STOP_WORDS.issuperset(key.split()):
            return ()
        bases = [self.irregular[key]] if key in self.irregular else []
        if key.endswith(("s", "men", "ed", "ing")):
            bases += singulars(key) + infinitives(key)
        base = [term for term in bases if term in self.terms][:1]
        return (key, *base) if key in self.terms else tuple(base)
