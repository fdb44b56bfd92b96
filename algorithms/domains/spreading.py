"""Tie WordNet's concepts to any named domains, by spreading from the names along relations."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse

from crowdsift.algorithms.arrays import Floats
from crowdsift.algorithms.domains.linking import Words
from crowdsift.algorithms.domains.presets import PAPER_DOMAINS
from crowdsift.algorithms.domains.subjects import Subject
from crowdsift.algorithms.domains.wordnet import Relation, load_wordnet

_STRENGTH = {
    Relation.KIND_OF: 1.0,
    Relation.INSTANCE_OF: 1.0,
    Relation.PART_OF: 1.0,
    Relation.TOPIC: 2.0,
    Relation.SAME_ROOT: 2.0,
    Relation.SIMILAR: 0.5,
    Relation.DEFINED_BY: 1.0,
}
STEPS = 6
DECAY = 0.85
FLOOR = 1.0
POWER = 0.5


def affinities(subjects: Sequence[Subject]) -> Floats:
    """(concept, domain)"""
    walk, degree = _graph()
    here = np.zeros((len(degree), len(subjects)), np.float32)
    for domain, subject in enumerate(subjects):
        here[:, domain] = _seeds(subject)
    here /= degree[:, None]
    total = here.copy()
    for _ in range(STEPS):
        here = walk @ here
        here *= DECAY
        total += here
    total *= degree.sum() / np.maximum(degree @ total, 1e-9)
    return np.log1p(total / FLOOR)


def _seeds(subject: Subject) -> Floats:
    wordnet = load_wordnet()
    seeds = np.zeros(len(wordnet.is_noun))
    for phrase in (subject.name, *subject.keywords):
        keys = Words(phrase).keys
        for mention in wordnet.linker.mentions(keys, 0, len(keys)):
            concepts, priors = wordnet.senses(mention.terms)
            priors = priors * np.where(wordnet.is_noun[concepts], 1, 0.1)
            np.add.at(seeds, concepts, priors / priors.sum())
    return seeds


@cache
def _graph() -> tuple["sparse.csr_array[np.float32]", Floats]:
    wordnet = load_wordnet()
    strength = np.array([_STRENGTH[relation] for relation in Relation], np.float32)
    shape = (len(wordnet.is_noun),) * 2
    one_way = sparse.csr_array(
        (strength[wordnet.relation], (wordnet.source, wordnet.target)), shape=shape
    )
    graph = one_way + one_way.T
    degree = np.maximum(graph.sum(axis=1), 1)
    return sparse.csr_array(sparse.diags_array(1 / degree) @ graph), degree
