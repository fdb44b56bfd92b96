"""Each task's mix of domains, from the knowledge base, a sentence model and given examples."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from crowdsift.algorithms.arrays import Flags, Floats, softmax
from crowdsift.algorithms.domains.knowledge import MAX_CHARACTERS, link_tasks
from crowdsift.algorithms.domains.subjects import GlossaryEntry, Subject

Embed: TypeAlias = Callable[[Sequence[str]], Floats]

MOST_KEPT, LEAST_WEIGHT = 3, 0.05
_WORD = re.compile("[A-Za-z]{2}")


@dataclass(frozen=True)
class Detected:
    vectors: Floats  # (task, domain): rows sum to 1
    has_evidence: Flags  # (task,): the others have the average mix
    terms: list[list[tuple[str, int]]]  # (term as written, domain), most telling first

    def sparse(self, task: int) -> dict[int, float]:
        """The task's few weighty domains, heaviest first, adding up to 1."""
        vector = self.vectors[task]
        first, *others = np.argsort(-vector, kind="stable")[:MOST_KEPT].tolist()
        kept = [first, *(domain for domain in others if vector[domain] >= LEAST_WEIGHT)]
        total = sum(float(vector[domain]) for domain in kept)
        return {domain: float(vector[domain]) / total for domain in kept}


def detect(
    texts: Sequence[str],
    subjects: Sequence[Subject],
    *,
    given: Mapping[int, int] = {},
    glossary: Sequence[GlossaryEntry] = (),
    embed: Embed | None = None,
    progress: Callable[[float], None] | None = None,
) -> Detected:
    linked = link_tasks(texts, subjects, glossary, progress)
    vectors = linked.scores.astype(float)
    if embed and (read := [at for at, text in enumerate(texts) if _WORD.search(text)]):
        points = embed([texts[at][:MAX_CHARACTERS] for at in read])
        anchors = embed([f"This is about {subject.name}." for subject in subjects])
        points, anchors = (a / np.linalg.norm(a, axis=1, keepdims=True) for a in (points, anchors))
        vectors[read] = softmax((points @ anchors.T + 0.1 * linked.vectors[read]) / 0.07, axis=1)
    vectors[linked.from_glossary] = linked.scores[linked.from_glossary]
    vectors[list(given)] = np.eye(len(subjects))[list(given.values())]
    has_evidence = vectors.any(axis=1)
    vectors[~has_evidence] = vectors[has_evidence].mean(0) if has_evidence.any() else 1
    return Detected(vectors / vectors.sum(axis=1, keepdims=True), has_evidence, linked.terms)
