"""Turning text into vectors and learning from them, both in another process.

The vectors pass from the one to the other in a file, so the server never holds them.
"""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, Name
from crowdsift.algorithms.engine.guidance import Guidance, Lesson, learn_here
from crowdsift.algorithms.inference.methods import method_named
from crowdsift.algorithms.prediction.embedding import text_vectors
from crowdsift.app.runtime.sentence_model import load_embedder
from crowdsift.simulator.trials import Progress

SENTENCE_MODEL, NGRAMS = "sentence model", "character n-grams"


def write_vectors(path: Path, texts: dict[int, str], digest: str, _progress: Progress) -> None:
    """Stores a vector for each task's text, in place of those in the file."""
    model, _ = load_embedder()
    vectors = text_vectors(list(texts.values()), model, np.float16)
    kind = SENTENCE_MODEL if model else NGRAMS
    path.parent.mkdir(exist_ok=True)
    partial = path.with_suffix(f".{secrets.token_hex(8)}.npz")
    try:
        np.savez(partial, tasks=list(texts), vectors=vectors, digest=digest, kind=kind)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def learn_with_vectors(
    path: Path, lessons: Sequence[Lesson], method_name: str, _progress: Progress
) -> list[Guidance]:
    """Learns each prior from the stored vectors together with its own predictions."""
    features, method = _vectors_of(path, lessons[0].tasks.names), method_named(method_name)
    found = []
    for lesson in lessons:
        with_text = replace(lesson, clues=replace(lesson.clues, features=features))
        [guidance] = learn_here([with_text], method)
        if lesson.clues.predicted is not None:
            alone = learn_here([lesson], method)[0].helpfulness.agreement
            helpfulness = replace(guidance.helpfulness, without_text=alone)
            guidance = replace(guidance, helpfulness=helpfulness)
        found.append(guidance)
    return found


def _vectors_of(path: Path, tasks: Sequence[Name]) -> Floats:
    """The tasks' vectors in their order. A task that is newer than the file gets zeros."""
    with np.load(path) as stored:
        row_of = {task: row for row, task in enumerate(stored["tasks"].tolist())}
        vectors = stored["vectors"]
    rows = np.array([row_of.get(task, -1) for task in tasks], int)
    features: Floats = vectors[rows]
    features[rows < 0] = 0
    return features
