"""Vectors of texts from their runs of characters, which needs no model and suits any script."""

from collections.abc import Sequence

import numpy as np

from crowdsift.algorithms.core.arrays import Floats

DIMENSIONS = 256


def ngram_vectors(texts: Sequence[str]) -> Floats:
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), n_features=DIMENSIONS)
    vectors: Floats = hasher.transform(texts).astype(np.float32).toarray()
    return vectors
