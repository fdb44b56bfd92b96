"""Reads a conversation from a cell: a list of messages, or lines that start with who speaks."""

import ast
import json
import re
import warnings
from typing import Any, NamedTuple

from crowdsift.app.files.tables.json_records import json_value

_ROLES = {
    **dict.fromkeys(("user", "human", "prompter", "customer"), "User"),
    **dict.fromkeys(("assistant", "gpt", "ai", "bot", "chatbot", "model", "agent"), "Assistant"),
    "system": "System",
}
_SPEAKER = re.compile(rf"^({'|'.join(_ROLES)}) ?:[ \t]*", re.IGNORECASE)
_LIST_KEYS = ("messages", "conversations", "conversation")
_ROLE_KEYS = ("role", "from", "speaker")
_TEXT_KEYS = ("content", "value", "text")


class Turn(NamedTuple):
    speaker: str
    text: str

    @property
    def is_user(self) -> bool:
        return _ROLES.get(self.speaker.casefold()) == "User"


def read_turns(cell: str) -> list[Turn] | None:
    """The turns of a conversation, or None if the cell holds none."""
    cell = cell.strip()
    return _from_list(_decoded(cell)) if cell.startswith(("[", "{")) else _from_lines(cell)


def _decoded(cell: str) -> object:
    if (value := json_value(cell)) is not None:
        return value
    # pandas writes a list to CSV as Python does.
    try:
        with warnings.catch_warnings(action="ignore"):
            return json_value(json.dumps(ast.literal_eval(cell)))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def _from_list(value: object) -> list[Turn] | None:
    messages = _first(value, _LIST_KEYS) if isinstance(value, dict) else value
    if not isinstance(messages, list) or not messages:
        return None
    turns = []
    for message in messages:
        role = _first(message, _ROLE_KEYS) if isinstance(message, dict) else None
        if not isinstance(role, str) or message.keys().isdisjoint((*_TEXT_KEYS, "tool_calls")):
            return None
        parts = (_first(message, _TEXT_KEYS), message.get("tool_calls"))
        text = "\n\n".join(_as_text(part) for part in parts if part)
        turns.append(Turn(_ROLES.get(role.casefold(), role), text))
    return turns


def _as_text(content: Any) -> str:
    """A message's content. What is not text, such as a call of a tool, is written as code."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n\n".join(map(_as_text, content))
    if isinstance(content, dict) and isinstance(content.get("text"), str):
        return str(content["text"])
    return f"```\n{json.dumps(content, indent=2, ensure_ascii=False)}\n```"


def _first(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if key in record), None)


def _from_lines(cell: str) -> list[Turn] | None:
    turns: list[tuple[str, list[str]]] = []
    in_code = False
    for line in cell.splitlines():
        if not in_code and (match := _SPEAKER.match(line)):
            line = line[match.end() :]
            turns.append((match[1], []))
        if not turns:
            return None
        turns[-1][1].append(line)
        in_code ^= line.count("```") % 2 == 1
    return [Turn(speaker, "\n".join(lines).strip()) for speaker, lines in turns] or None
