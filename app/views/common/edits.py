"""The hidden inputs that say what a form showed, so that an old page erases nothing."""

from collections.abc import Callable

from flask import g, request

from crowdsift.app.errors import UserError
from crowdsift.app.services.common.edits import Conflict, digest
from crowdsift.app.services.tasks import conflicts
from crowdsift.app.services.tasks.known_forms import Fields
from crowdsift.app.views.common.pages import campaign, instance

PREFIX = "seen."


def posted_seen() -> dict[str, str]:
    posted = request.form.items()
    return {name.removeprefix(PREFIX): value for name, value in posted if name.startswith(PREFIX)}


def problem_of(error: UserError) -> str:
    """The message for a refused form. Once a conflict is shown, saving again overrules it."""
    if isinstance(error, Conflict):
        g.conflicts = error.fields
    return str(error)


def seen_digest(name: str, stored: object) -> str:
    """The digest that a form sends back for a field.

    A refused form comes back with its old values, so it must keep its old digests too.
    """
    if name in g.get("conflicts", ()):
        return digest(stored)
    return request.form.get(PREFIX + name) or digest(stored)


def decision_state(task_id: int) -> str:
    return conflicts.state_of(instance(), campaign(), task_id)


def decide_as_seen(
    task_id: int, choice_id: int | None, action: Callable[[], object], fields: Fields | None = None
) -> bool:
    """Runs the action unless the task has changed since the posted form showed it.

    With a codebook, the decision is in the `fields`, and not in a choice.
    """
    seen = request.form.get("shown"), request.form.get("decided")
    decision = conflicts.KnownAnswer(task_id, choice_id, *seen, fields or {})
    return conflicts.carry_out(instance(), campaign(), decision, action)
