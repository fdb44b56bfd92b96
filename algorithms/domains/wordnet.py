"""The table derived from WordNet 3.0: terms, their concepts, and how concepts are related.

`tools/build_wordnet_table.py` writes it. Its licence is in WORDNET-LICENSE.txt.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files

import numpy as np

from crowdsift.algorithms.arrays import Flags, Floats, Ints
from crowdsift.algorithms.domains.linking import EnglishLinker

TABLE_NAME = "wordnet.npz"
MAX_SENSES = 20
# How much less likely a sense is when its capital letter disagrees with the text's.
_NAME_IN_LOWER_CASE, _WORD_IN_CAPITALS = 0.1, 0.3


class Relation(IntEnum):
    """From a concept to another. Each pair is stored in one direction."""

    KIND_OF = 0
    INSTANCE_OF = 1
    PART_OF = 2
    TOPIC = 3
    SAME_ROOT = 4
    SIMILAR = 5
    DEFINED_BY = 6


@dataclass(frozen=True)
class WordNet:
    terms: dict[str, int]
    linker: EnglishLinker
    first_sense: Ints  # (term + 1,): where each term's senses start
    concept: Ints  # (sense,)
    frequency: Floats  # (sense,): in proportion to the prior
    is_name: Flags  # (sense,): written with a capital
    is_noun: Flags  # (concept,)
    source: Ints  # (relation,)
    target: Ints  # (relation,)
    relation: Ints  # (relation,)

    def senses(self, terms: Sequence[str], capital: bool | None = None) -> tuple[Ints, Floats]:
        """The likeliest concepts of the terms, and their priors."""
        rows = [self.terms[term] for term in terms]
        at = np.concatenate([np.arange(*self.first_sense[row : row + 2]) for row in rows])
        weight = self.frequency[at]
        if capital is not None:
            mismatch = _WORD_IN_CAPITALS if capital else _NAME_IN_LOWER_CASE
            weight = weight * np.where(self.is_name[at] == capital, 1, mismatch)
        kept = np.argsort(-weight, kind="stable")[:MAX_SENSES]
        return self.concept[at[kept]], weight[kept] / weight[kept].sum()


def frequency(count: Floats, rank: Floats) -> Floats:
    """Most senses were never counted. WordNet's order, commonest first, then decides."""
    return count + 1 / (1 + rank)


@cache
def load_wordnet() -> WordNet:
    with (files(__package__) / TABLE_NAME).open("rb") as file, np.load(file) as stored:
        table = dict(stored)
    terms = {term: row for row, term in enumerate(table["terms"].tobytes().decode().split("\n"))}
    forms = table["irregular"].tobytes().decode().split("\n")
    relations = table["relations_per_concept"]
    return WordNet(
        terms=terms,
        linker=EnglishLinker(terms, dict(zip(forms[::2], forms[1::2], strict=True))),
        first_sense=np.append(0, np.cumsum(table["senses_per_term"], dtype=np.int32)),
        concept=table["concept"],
        frequency=frequency(table["count"], table["rank"].astype(float)),
        is_name=table["is_name"],
        is_noun=table["is_noun"],
        source=np.repeat(np.arange(len(relations), dtype=np.int32), relations),
        target=table["target"],
        relation=table["relation"],
    )
