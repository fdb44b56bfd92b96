"""Turn the tasks' texts into vectors to learn from."""

from collections.abc import Sequence

from crowdsift.algorithms.core.arrays import Floats
from crowdsift.algorithms.domains.meaning import Embed
from crowdsift.algorithms.prediction.ngrams import ngram_vectors


def text_vectors(texts: Sequence[str], sentence_model: Embed | None = None) -> Floats:
    return ngram_vectors(texts)
