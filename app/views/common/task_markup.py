"""Turns the Markdown and the conversations in tasks into what a page may show."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from crowdsift.app.files.tasks.chat import Turn, read_turns

# Several annotators see the same task within minutes, and parsing is most of a card's time.
REMEMBERED = 256


def _image_in_words(
    _renderer: object, tokens: Sequence[Token], at: int, _options: object, env: Mapping[str, str]
) -> str:
    """Fetching an image would tell its server who reads the task, and when."""
    return str(escape(f"[{': '.join(filter(None, (env['image'], tokens[at].content)))}]"))


_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True})
_PARSER.enable(["table", "strikethrough"]).add_render_rule("image", _image_in_words)
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img"},
    url_schemes={"http", "https", "mailto"},
    # A link opens beside the card, so that nothing typed is lost. Long code scrolls by keys too.
    set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}},
)


@lru_cache(maxsize=REMEMBERED)
def task_markdown(text: str, image: str = "image") -> Markup:
    """Sanitised HTML. Any HTML in the text is shown as it was typed, and `image` for one."""
    return Markup(_CLEANER.clean(_PARSER.render(text, {"image": str(image)})))


@lru_cache(maxsize=REMEMBERED)
def chat_turns(text: str) -> Sequence[Turn]:
    return read_turns(text) or ()
