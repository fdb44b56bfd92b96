"""Makes one answer of two that a worker gave to the same task."""

from crowdsift.app.files.answers.coded.results import NOTHING_TICKED, Given
from crowdsift.app.files.answers.extraction import is_earlier


def combined(first: Given, second: Given) -> tuple[Given, bool]:
    """The answer that counts, and whether one replaced the other.

    Two that respond to the same question are a repeat, and the later counts for all that its
    file asks. Otherwise they are parts of one answer.
    """
    earlier, later = (second, first) if is_earlier(second.timing, first.timing) else (first, second)
    said = {id: value for id, value in earlier.responses.items() if value != NOTHING_TICKED}
    again = any(later.responses.get(id, NOTHING_TICKED) != NOTHING_TICKED for id in said)
    if again or (earlier.asked == later.asked and len(later.asked) == 1):
        kept = {id: value for id, value in earlier.responses.items() if id not in later.asked}
        responses, replaced = kept | later.responses, True
    else:
        responses, replaced = earlier.responses | later.responses | said, False
    asked = later.asked if later.asked >= earlier.asked else later.asked | earlier.asked
    swapped = earlier.swapped if later.swapped is None and not replaced else later.swapped
    return later._replace(responses=responses, asked=asked, swapped=swapped), replaced
