"""How templates show values."""

from functools import lru_cache

from flask import Flask
from markupsafe import Markup

from crowdsift.app.files.problems import counted
from crowdsift.app.models.base import new_token
from crowdsift.app.services.common.addresses import is_this_machine_only
from crowdsift.app.views.common.direction import direction
from crowdsift.app.views.common.edits import decision_state, seen_digest
from crowdsift.app.views.common.pages import instance, public_url, renamed_choices
from crowdsift.app.views.common.task_markup import chat_turns, task_markdown

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def install(app: Flask) -> None:
    for function in (
        markdown,
        task_markdown,
        chat_turns,
        direction,
        counted,
        number,
        money,
        percent,
        about_percent,
        ago,
        duration,
    ):
        app.add_template_filter(function)
    for helper in (public_url, new_token, renamed_choices, seen_digest, decision_state):
        app.add_template_global(helper)
    app.add_template_global(lambda: instance().clock(), "now")
    app.add_template_test(is_this_machine_only, "this_machine_only")


@lru_cache(maxsize=32)
def markdown(text: str) -> Markup:
    from crowdsift.app.markdown import for_page

    return for_page(text)


def number(value: float) -> str:
    return f"{value:,.0f}"


def money(amount: float) -> str:
    return f"${amount:,.2f}" if amount < 100 else f"${amount:,.0f}"


def percent(share: float | None) -> str:
    if share is None:
        return "–"
    # Rounding up to 100% would claim a certainty that the model does not have.
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def about_percent(share: float | None) -> str:
    """An estimated share within a sentence: "about 87%", or "over 99%"."""
    return f"about {percent(share)}".replace("about >", "over ")


def ago(moment: float | None) -> str:
    if moment is None:
        return "never"
    seconds = instance().clock() - moment
    return f"{duration(seconds)} ago" if seconds >= 60 else "just now"


def duration(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= length:
            return counted(round(seconds / length), unit)
    return "under a minute"
