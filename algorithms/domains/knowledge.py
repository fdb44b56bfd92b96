"""Link tasks' terms to a lab's glossary and to WordNet, and so to the lab's domains."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from crowdsift.algorithms.arrays import Flags, Floats, softmax
from crowdsift.algorithms.domains.linking import Linker, Words
from crowdsift.algorithms.domains.spreading import affinities
from crowdsift.algorithms.domains.subjects import GlossaryEntry, Subject, name_key
from crowdsift.algorithms.domains.vectors import Entity, domain_vector
from crowdsift.algorithms.domains.wordnet import load_wordnet
from crowdsift.algorithms.domains.words import term_key

MAX_CHARACTERS = 2_000
MAX_ENTITIES = 20
TERMS_SHOWN = 5

# A concept belongs to the domains whose affinity stands this far above its usual one, and comes
# near its highest.
_LEAST_AFFINITY, _NEAR_HIGHEST = 1.0, 0.8
# One glossary term outweighs several of WordNet's clearest.
_GLOSSARY_AFFINITY = 25.0
_TEMPERATURE = 1.0
_PROGRESS_EVERY = 500


@dataclass(frozen=True)
class Linked:
    """Rows of `vectors` and `scores` sum to 1, or are all zeros where there is no evidence."""

    vectors: Floats  # (task, domain): Algorithm 1, given that the linking has some domain
    scores: Floats  # (task, domain): from graded affinities, which are right more often
    from_glossary: Flags  # (task,): a glossary term was linked
    terms: list[list[tuple[str, int]]]  # (term as written, domain), most telling first


@dataclass(frozen=True, slots=True, eq=False)
class _Meaning:
    """What one term says about the domains."""

    entity: Entity
    evidence: Floats  # (domain,)
    domain: int
    strength: float
    from_glossary: bool

    @classmethod
    def of(
        cls, priors: Floats, indicators: Flags, affinity: Floats, from_glossary: bool = False
    ) -> "_Meaning | None":
        evidence = priors @ affinity
        domain = int(evidence.argmax())
        if evidence[domain] <= 0:
            return None
        strength = float(evidence[domain] - evidence.mean())
        return cls(Entity.of(priors, indicators), evidence, domain, strength, from_glossary)


def link_tasks(
    texts: Sequence[str],
    subjects: Sequence[Subject],
    glossary: Sequence[GlossaryEntry] = (),
    progress: Callable[[float], None] | None = None,
) -> Linked:
    """`progress` is called now and then with the share that is done."""
    if not subjects:
        raise ValueError("There are no domains to link the tasks to.")
    reader = _Reader(subjects, glossary)
    vectors, scores = np.zeros((2, len(texts), len(subjects)), np.float32)
    from_glossary = np.zeros(len(texts), bool)
    terms = []
    for task, text in enumerate(texts):
        if progress and task % _PROGRESS_EVERY == 0:
            progress(task / len(texts))
        found = dict(reader.read(text))
        telling = sorted(found, key=lambda m: (not m.from_glossary, -m.strength))[:MAX_ENTITIES]
        vector = domain_vector([meaning.entity for meaning in telling], len(subjects))
        if (linked := vector.sum()) > 0:
            vectors[task] = vector / linked
            evidence = np.sum([meaning.evidence for meaning in telling], axis=0)
            scores[task] = softmax(evidence / _TEMPERATURE)
            from_glossary[task] = telling[0].from_glossary
        shown = [meaning for meaning in telling if meaning.entity.sizes[1:].any()]
        terms.append([(found[meaning], meaning.domain) for meaning in shown[:TERMS_SHOWN]])
    if progress:
        progress(1.0)
    return Linked(vectors, scores, from_glossary, terms)


class _Reader:
    def __init__(self, subjects: Sequence[Subject], glossary: Sequence[GlossaryEntry]) -> None:
        self.wordnet = load_wordnet()
        self.affinity = affinities(subjects)
        self.domain_count = len(subjects)
        self.domains = {name_key(subject.name): at for at, subject in enumerate(subjects)}
        self.entries: dict[str, list[GlossaryEntry]] = defaultdict(list)
        for entry in glossary:
            if name_key(entry.domain) in self.domains:
                self.entries[term_key(entry.term)].append(entry)
        self.glossary = Linker(self.entries)
        self.in_wordnet = lru_cache(maxsize=50_000)(self._in_wordnet)
        self.in_glossary = lru_cache(maxsize=50_000)(self._in_glossary)

    def read(self, text: str) -> Iterator[tuple[_Meaning, str]]:
        """Glossary terms are found first. WordNet gets the words between them."""
        words = Words(text[:MAX_CHARACTERS])
        done = 0
        if self.entries:
            for start, stop, (term,) in self.glossary.mentions(words.keys, 0, len(words.keys)):
                yield from self._between(words, done, start)
                if meaning := self.in_glossary(term):
                    yield meaning, words.written(start, stop)
                done = stop
        yield from self._between(words, done, len(words.keys))

    def _between(self, words: Words, first: int, last: int) -> Iterator[tuple[_Meaning, str]]:
        for start, stop, terms in self.wordnet.linker.mentions(words.keys, first, last):
            written = words.written(start, stop)
            if meaning := self.in_wordnet(terms, written[0].isupper() if start else None):
                yield meaning, written

    def _in_wordnet(self, terms: tuple[str, ...], capital: bool | None) -> _Meaning | None:
        concepts, priors = self.wordnet.senses(terms, capital)
        affinity = self.affinity[concepts]
        lead = affinity - affinity.mean(axis=1, keepdims=True)
        least = np.maximum(_NEAR_HIGHEST * lead.max(axis=1, keepdims=True), _LEAST_AFFINITY)
        return _Meaning.of(priors, lead >= least, affinity)

    def _in_glossary(self, term: str) -> _Meaning | None:
        concepts: dict[tuple[str, str], list[GlossaryEntry]] = defaultdict(list)
        for entry in self.entries[term]:
            concepts[entry.concept_key].append(entry)
        # The last row is a concept of no domain, which takes the probability that is left over.
        indicators = np.zeros((len(concepts) + 1, self.domain_count), bool)
        given = []
        for row, entries in enumerate(concepts.values()):
            indicators[row, [self.domains[name_key(entry.domain)] for entry in entries]] = True
            given.append(next((e.prior for e in entries if e.prior is not None), None))
        priors = _completed(given)
        return _Meaning.of(priors, indicators, _GLOSSARY_AFFINITY * indicators, from_glossary=True)


def _completed(given: list[float | None]) -> Floats:
    """Concepts without a prior share what the others leave. If there are none, it comes last."""
    left = max(0.0, 1 - sum(prior or 0 for prior in given))
    missing = given.count(None)
    priors = np.array([left / missing if p is None else p for p in given] + [0 if missing else left])
    return priors / float(priors.sum())
