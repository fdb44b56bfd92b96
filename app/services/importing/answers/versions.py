"""Which version of a codebook an imported answer counts as given to."""

from collections.abc import Collection

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook


def version_of(
    codebook: Codebook, responses: Responses, asked: Collection[int], stored: int | None = None
) -> int:
    """The present version, or the one before the later questions that the answer lacks.

    Such an answer is incomplete, so those questions are still asked of people. `asked` has the
    questions in its file, and `stored` is its version if this adds to a stored answer.
    """
    newest = codebook.newest_asked(None)
    seen = max((codebook.by_id[id].added_in for id in responses), default=0)
    seen = max(seen, stored or min(question.added_in for question in codebook.questions))
    lacking = [
        question.added_in
        for question in (codebook.shown(responses) if seen < newest else ())
        if question.added_in > seen
        and not question.retired
        and (question.required or question.id not in asked)
    ]
    if stored is None:
        return min(lacking) - 1 if lacking else codebook.version
    # No later than it must be, or choices added since would count as turned down.
    return max(seen, min(lacking) - 1 if lacking else newest)
