"""The library's `embed`, which is here because it may load the sentence model from files."""

from collections.abc import Mapping

from crowdsift.algorithms.core.arrays import Floats, Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.core.known import is_blank, warn
from crowdsift.algorithms.prediction.embedding import text_vectors
from crowdsift.app.runtime.sentence_model import NOT_INSTALLED, load_embedder


def embed(texts: Mapping[Name, str], *, sentence_model: bool = True) -> dict[Name, Floats]:
    """Turn {task: text} into {task: vector}, the `features` of `aggregate` and `Labelling`.

    Character n-grams serve any language, with no download. Where the extra `semantic` is
    installed, a sentence model's vector is added, unless `sentence_model` is false. Embed all the
    tasks in one call: vectors from different calls cannot be compared.
    """
    require_mapping(texts, "the texts", "{task: text}")
    written = {task: "" if is_blank(text) else str(text) for task, text in texts.items()}
    model, why_not = load_embedder() if sentence_model and written else (None, "")
    if why_not not in ("", NOT_INSTALLED):
        warn(f"{why_not} The vectors are made of character n-grams alone.")
    return dict(zip(written, text_vectors(list(written.values()), model), strict=True))
