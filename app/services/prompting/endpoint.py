"""Where a language model is, and how hard it may be pressed."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from crowdsift.algorithms.core.rules import Range, problems_in
from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.limits import MAX_MONEY, MAX_TASKS
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.common.names import checked_name

KEY_VARIABLE = "CROWDSIFT_LLM_KEY"
LONGEST_MODEL_NAME = 200

RULES = {
    "limit": Range("The number of tasks", 1, MAX_TASKS, whole=True, optional=True),
    "concurrency": Range("The number of requests at once", 1, 32, whole=True),
    "timeout": Range("The seconds to wait", 0.1, 3600),
    "max_tokens": Range("The tokens in a reply", 1, 100_000, whole=True),
    "input_price": Range("A price", 0, MAX_MONEY, optional=True),
    "output_price": Range("A price", 0, MAX_MONEY, optional=True),
}


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str

    @property
    def fingerprint(self) -> str:
        return digest((self.url, self.model))


@dataclass(frozen=True)
class Pace:
    concurrency: int = 4
    timeout: float = 60.0
    max_tokens: int = 1000


def check_values(**values: float | None) -> None:
    if problems := problems_in(values, RULES):
        raise InvalidValues(problems)


def checked_endpoint(url: str, model: str) -> Endpoint:
    """The base address and model that were typed. A refusal never repeats the address."""
    url = checked_name(url, "the address", field="url").rstrip("/")
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not re.fullmatch(r"[!-~]+", url):
        raise InvalidValues({"url": "The address must look like http://localhost:11434/v1."})
    model = checked_name(model, "the model’s name", LONGEST_MODEL_NAME, "model")
    if "@" in parts.netloc or re.search("[?#]", url):
        raise InvalidValues(
            {
                "url": "The address is stored and shown in reports, so it can have no password, "
                f"“?” or “#”. A key goes in the environment variable {KEY_VARIABLE}."
            }
        )
    check_holds_no_key(url=url, model=model)
    return Endpoint(url.removesuffix("/chat/completions"), model)


def key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def check_key() -> None:
    if not re.fullmatch(r"[ -~]*", key()):
        raise UserError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")


def without_key(text: str) -> str:
    # Local servers are given words such as “none” or “ollama” as keys, and those are no secret.
    return text.replace(key(), "[key]") if len(key()) >= 8 else text


def check_holds_no_key(**typed: str) -> None:
    for field, text in typed.items():
        if without_key(text) != text:
            raise InvalidValues({field: f"This holds the key from {KEY_VARIABLE}. Leave it out."})
