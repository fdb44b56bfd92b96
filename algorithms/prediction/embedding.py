"""Turn the tasks' texts into vectors to learn from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from crowdsift.algorithms.core.arrays import Floats
from crowdsift.algorithms.domains.meaning import Embed
from crowdsift.algorithms.prediction.ngrams import MOST_CHARACTERS, ngram_vectors

# Alone, n-grams get more dimensions than beside a sentence model.
NGRAMS_ALONE, NGRAMS_BESIDE = 512, 256
# About that of the n-grams' part, so that the two have an equal say.
MEANING_LENGTH = 0.8
_TEXTS_AT_ONCE = 1_000


def text_vectors(
    texts: Sequence[str], sentence_model: Embed | None = None, dtype: DTypeLike = np.float32
) -> Floats:
    """A row for each text; zeros for a blank one.

    The n-grams stay beside a sentence model, which reads only some languages.
    """
    if sentence_model is None:
        return ngram_vectors(texts, NGRAMS_ALONE, dtype)
    vectors = ngrams = ngram_vectors(texts, NGRAMS_BESIDE, dtype)
    written = [at for at, text in enumerate(texts) if text.strip()]
    for start in range(0, len(written), _TEXTS_AT_ONCE):
        part = written[start : start + _TEXTS_AT_ONCE]
        meanings = sentence_model([texts[at][:MOST_CHARACTERS] for at in part])
        if not start:
            vectors = np.pad(ngrams, ((0, 0), (0, meanings.shape[1])))
        lengths = np.maximum(np.linalg.norm(meanings, axis=1, keepdims=True), 1e-9)
        vectors[part, ngrams.shape[1] :] = MEANING_LENGTH * meanings / lengths
    return vectors
