"""Markdown as sanitised HTML. Any HTML in the text is shown as it was typed.

Import it where it is used: its libraries take 2 MB, and many campaigns have no Markdown.
"""

from collections.abc import Mapping, Sequence

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    return parser.enable(["table", "strikethrough"])


def _image_in_words(
    _renderer: object, tokens: Sequence[Token], at: int, _options: object, env: Mapping[str, str]
) -> str:
    """Fetching an image would tell its server who reads the task, and when."""
    return str(escape(f"[{': '.join(filter(None, (env['image'], tokens[at].content)))}]"))


_PAGE, _REPORT, _TASK = _parser(), _parser().disable("image"), _parser()
_TASK.add_render_rule("image", _image_in_words)
_TASK_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"img"},
    url_schemes={"http", "https", "mailto"},
    # A link opens beside the card, so that nothing typed is lost. Long code scrolls by keys too.
    set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}},
)


def for_page(text: str) -> Markup:
    """The owner's words, such as instructions."""
    return Markup(nh3.clean(_PAGE.render(text)))


def for_report(text: str) -> Markup:
    """The owner's words with each image as a link, since a report fetches nothing."""
    return Markup(nh3.clean(_REPORT.render(text)))


def for_task(text: str, image: str) -> Markup:
    """A task's text, with the word `image` in place of each one."""
    return Markup(_TASK_CLEANER.clean(_TASK.render(text, {"image": image})))
