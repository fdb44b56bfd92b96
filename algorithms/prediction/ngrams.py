"""Vectors of texts from their runs of characters, which needs no model and suits any script.

Latent semantic analysis: TF-IDF weights of character n-grams, projected on their main directions.
"""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from crowdsift.algorithms.core.arrays import Floats

# Runs start at one character, which is a word in Chinese and Japanese.
LONGEST_RUN = 5
MOST_CHARACTERS = 2_000  # of each text: half from its start and half from its end
# The weights and directions come from a sample of at most this size, which bounds the memory.
MOST_SAMPLED, MOST_SAMPLED_CHARACTERS = 10_000, 2_000_000
MOST_NGRAMS = 30_000
_BUCKETS = 2**20
_TEXTS_AT_ONCE = 500


def ngram_vectors(texts: Sequence[str], dimensions: int, dtype: DTypeLike = np.float32) -> Floats:
    """A row for each text, of length at most 1; zeros for a blank one."""
    from sklearn.utils.extmath import randomized_svd

    sample = _sample(texts) or [""]
    counts = sparse.vstack([_counts(part) for part in _in_parts(sample)], format="csr")
    holders = np.bincount(counts.indices, minlength=_BUCKETS)
    # Among many texts, an n-gram that only one has would teach nothing about the others.
    useful = np.count_nonzero(holders > (len(sample) > dimensions))
    kept = np.argsort(-holders, kind="stable")[: min(MOST_NGRAMS, useful)]
    if not len(kept):
        return np.zeros((len(texts), 1), dtype)
    rarity = (1 + np.log((1 + counts.shape[0]) / (1 + holders[kept]))).astype(np.float32)
    weights = _weighted(counts[:, kept], rarity)
    size = min(dimensions, *weights.shape)
    directions = randomized_svd(weights, size, n_iter=1, random_state=0)[2].T.copy()
    del counts, weights  # They would add to the peak.
    vectors = np.empty((len(texts), size), dtype)
    for number, part in enumerate(_in_parts(texts)):
        start = number * _TEXTS_AT_ONCE
        vectors[start : start + len(part)] = _weighted(_counts(part)[:, kept], rarity) @ directions
    return vectors


def _sample(texts: Sequence[str]) -> list[str]:
    """Distinct texts, chosen and ordered so that the order of the tasks plays no part."""
    distinct = sorted(set(texts))
    drawn = np.random.default_rng(0).permutation(len(distinct))[:MOST_SAMPLED].tolist()
    lengths = np.cumsum([min(len(distinct[i]), MOST_CHARACTERS) for i in drawn])
    return [distinct[i] for i in drawn[: np.count_nonzero(lengths <= MOST_SAMPLED_CHARACTERS)]]


def _in_parts(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE)]


def _counts(texts: Sequence[str]) -> sparse.csr_array:
    """How often each hashed n-gram occurs, by (text, bucket)."""
    plain = [_plain(text) for text in texts]
    codes = np.frombuffer("".join(plain).encode("utf-32-le", "replace"), np.uint32)
    owner = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in plain])
    hashes = np.zeros(len(codes), np.uint64)
    counts: Any = sparse.csr_array((len(texts), _BUCKETS), dtype=np.float32)
    for last in range(min(LONGEST_RUN, len(codes))):
        runs = len(codes) - last
        hashes = (hashes[:runs] + codes[last:]) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
        within = owner[:runs] == owner[last:]
        cells = owner[:runs][within], (hashes[within] % np.uint64(_BUCKETS)).astype(np.int32)
        counts += sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), counts.shape)
    return sparse.csr_array(counts)


def _plain(text: str) -> str:
    """One spelling of each letter, in lower case, and a space on each side of every word."""
    if len(text) > MOST_CHARACTERS:
        text = f"{text[: MOST_CHARACTERS // 2]} {text[-MOST_CHARACTERS // 2 :]}"
    words = unicodedata.normalize("NFKC", text).casefold().split()
    return f" {' '.join(words)} " if words else ""


def _weighted(counts: sparse.csr_array, rarity: Floats) -> sparse.csr_array:
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts
