"""What the pages share on which the owner answers a codebook's questions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from crowdsift.app.services.tasks.conflicts import Outdated
from crowdsift.app.services.tasks.known_forms import BadFields, Fields
from crowdsift.app.views.common.edits import decide_as_seen
from crowdsift.app.views.common.pages import posted_responses


@dataclass(frozen=True)
class Attempt:
    """How a posted decision went."""

    decided: int | None = None  # The task, if the decision was carried out.
    outdated: str | None = None
    to_correct: int | None = None  # The task, if its form must come back with `sent`.
    sent: Fields = field(default_factory=dict)
    problems: Mapping[int, str] = field(default_factory=dict)


def attempt(
    task_id: int, choice_id: int | None, action: Callable[[], object], fields: Fields | None = None
) -> Attempt:
    """Runs `decide_as_seen`, and keeps a refusal for the card that comes next."""
    try:
        return Attempt(task_id if decide_as_seen(task_id, choice_id, action, fields) else None)
    except Outdated as error:
        return Attempt(outdated=str(error))
    except BadFields as error:
        return Attempt(to_correct=task_id, sent=posted_responses(), problems=error.problems)
