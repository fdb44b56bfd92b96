"""Turns the Markdown and the conversations in tasks into what a page may show."""

from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup

from crowdsift.app.files.tasks.chat import Turn, read_turns

# Several annotators see the same task within minutes, and parsing is most of a card's time.
REMEMBERED = 256


@lru_cache(maxsize=REMEMBERED)
def task_markdown(text: str, image: str = "image") -> Markup:
    """Sanitised HTML. Any HTML in the text is shown as it was typed, and `image` for one."""
    from crowdsift.app.markdown import for_task

    return for_task(text, str(image))


@lru_cache(maxsize=REMEMBERED)
def chat_turns(text: str) -> Sequence[Turn]:
    return read_turns(text) or ()
