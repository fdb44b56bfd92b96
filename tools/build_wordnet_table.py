"""Build the knowledge base's table from WordNet 3.0, as Debian's wordnet-base installs it."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdsift.algorithms.domains import wordnet
from crowdsift.algorithms.domains.linking import EnglishLinker, Words
from crowdsift.algorithms.domains.wordnet import Relation
from crowdsift.algorithms.domains.words import term_key

PARTS = {"n": "noun", "v": "verb", "a": "adj"}
PART_IN_SENSE_KEY = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
POINTERS = {
    "@": Relation.KIND_OF,
    "@i": Relation.INSTANCE_OF,
    "#m": Relation.PART_OF,
    "#p": Relation.PART_OF,
    "#s": Relation.PART_OF,
    ";c": Relation.TOPIC,
    "+": Relation.SAME_ROOT,
    "\\": Relation.SAME_ROOT,
    "&": Relation.SIMILAR,
    "=": Relation.SIMILAR,
}
BOTH_WAYS = {Relation.SAME_ROOT, Relation.SIMILAR}
# How much likelier a sense of a word in a definition is for each neighbour that it shares.
SHARED_NEIGHBOUR = 3.0

Address = tuple[str, str]  # part of speech, offset in its data file
Link = tuple[int, int, Relation]


@dataclass(frozen=True)
class Synset:
    words: list[str]
    pointers: list[tuple[Relation, Address]]
    definition: str


class Sense(NamedTuple):
    concept: int
    uses: int
    rank: int
    is_name: bool


def records(path: Path) -> Iterator[str]:
    """The lines after the licence, which is indented."""
    return (line for line in path.read_text("utf-8").splitlines() if not line.startswith(" "))


def read_synsets(folder: Path) -> dict[Address, Synset]:
    synsets = {}
    for part, name in PARTS.items():
        for line in records(folder / f"data.{name}"):
            head, _, gloss = line.partition("|")
            fields = head.split()
            end = 4 + 2 * int(fields[3], 16)
            pointers = [
                (POINTERS[fields[at]], (fields[at + 2].replace("s", "a"), fields[at + 1]))
                for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)
                if fields[at] in POINTERS and fields[at + 2] != "r"
            ]
            words = [re.sub(r"\(\w+\)$", "", word) for word in fields[4:end:2]]
            synsets[part, fields[0]] = Synset(words, pointers, gloss.partition('"')[0])
    return synsets


def read_senses(folder: Path, synsets: dict[Address, Synset]) -> dict[str, list[Sense]]:
    uses = {}
    for key, number, count in map(str.split, records(folder / "cntlist.rev")):
        lemma, _, kind = key.partition("%")
        uses[lemma, PART_IN_SENSE_KEY[kind[0]], int(number) - 1] = int(count)
    concepts = {address: concept for concept, address in enumerate(synsets)}
    senses: dict[str, dict[int, Sense]] = defaultdict(dict)
    for part, name in PARTS.items():
        for lemma, _, count, *rest in map(str.split, records(folder / f"index.{name}")):
            for rank, offset in enumerate(rest[-int(count) :]):
                concept, is_name = concepts[part, offset], lemma not in synsets[part, offset].words
                sense = Sense(concept, uses.get((lemma, part, rank), 0), rank, is_name)
                senses[term_key(lemma)].setdefault(concept, sense)
    return {term: list(senses[term].values()) for term in sorted(senses)}


def read_irregular(folder: Path, senses: dict[str, list[Sense]]) -> dict[str, str]:
    forms: dict[str, str] = {}
    for name in ("noun", "verb"):
        for line in records(folder / f"{name}.exc"):
            form, base, *_ = map(term_key, line.split())
            if base in senses and base != form:
                forms.setdefault(form, base)
    return forms


def pointer_links(synsets: dict[Address, Synset]) -> set[Link]:
    concepts = {address: concept for concept, address in enumerate(synsets)}
    links = set()
    for source, synset in enumerate(synsets.values()):
        for relation, address in synset.pointers:
            ends = [source, concepts[address]]
            if relation in BOTH_WAYS:
                ends.sort()
            if ends[0] != ends[1]:
                links.add((ends[0], ends[1], relation))
    return links


def definition_links(
    synsets: Iterable[Synset],
    senses: dict[str, list[Sense]],
    linker: EnglishLinker,
    known: set[Link],
) -> set[Link]:
    """Link each concept to those that its definition names: Mozart to composer, bat to baseball.

    Of a word's senses the commonest is taken, unless another is closer to the concept.
    """
    near: dict[int, set[int]] = defaultdict(set)
    for source, target, _ in known:
        near[source] |= {source, target}
        near[target] |= {source, target}
    links = set()
    for source, synset in enumerate(synsets):
        words = Words(synset.definition)
        for start, stop, terms in linker.mentions(words.keys, 0, len(words.keys)):
            capital = words.written(start, stop)[0].isupper()
            _, target = max(
                (
                    (sense.uses + 1 / (1 + sense.rank))
                    * (1 if sense.is_name == capital else 0.01)
                    * (1 + SHARED_NEIGHBOUR * len(near[source] & near[sense.concept])) ** 2,
                    sense.concept,
                )
                for term in terms
                for sense in senses[term]
            )
            if target != source:
                links.add((source, target, Relation.DEFINED_BY))
    return links


def build(folder: Path) -> dict[str, NDArray[Any]]:
    synsets = read_synsets(folder)
    senses = read_senses(folder, synsets)
    irregular = read_irregular(folder, senses)
    links = pointer_links(synsets)
    links |= definition_links(synsets.values(), senses, EnglishLinker(senses, irregular), links)
    source, target, relation = np.array(sorted(links)).T
    concept, count, rank, is_name = np.array([s for term in senses.values() for s in term]).T
    return {
        "terms": as_bytes(senses),
        "irregular": as_bytes(word for pair in sorted(irregular.items()) for word in pair),
        "senses_per_term": np.array([len(term) for term in senses.values()], "u1"),
        "concept": concept.astype("<i4"),
        "count": count.astype("<u2"),
        "rank": rank.astype("u1"),
        "is_name": is_name.astype(bool),
        "is_noun": np.array([part == "n" for part, _ in synsets]),
        "relations_per_concept": np.bincount(source, minlength=len(synsets)).astype("<u2"),
        "target": target.astype("<i4"),
        "relation": relation.astype("u1"),
    }


def as_bytes(lines: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument(
        "--output", type=Path, default=Path(wordnet.__file__).with_name(wordnet.TABLE_NAME)
    )
    arguments = parser.parse_args()
    if not (arguments.wordnet / "data.noun").is_file():
        parser.error(f"{arguments.wordnet} holds no WordNet. Install wordnet-base.")
    np.savez_compressed(arguments.output, allow_pickle=False, **build(arguments.wordnet))


if __name__ == "__main__":
    main()
