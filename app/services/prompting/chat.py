"""One request to a chat endpoint, and what came of it."""

import json
import random
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from crowdsift.app.services.common.addresses import is_this_machine_only
from crowdsift.app.services.prompting import endpoint
from crowdsift.app.services.prompting.endpoint import KEY_VARIABLE, Endpoint, Pace

if TYPE_CHECKING:
    from openai import APIStatusError

RETRIES = 3
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 60.0
# These say that the request was not carried out. After a timeout, it may have been, and billed.
_TURNED_AWAY = {429, 500, 502, 503, 529}
LONGEST_QUOTE = 300
_HEADERS_SENT = {"host", "accept", "content-type", "content-length", "user-agent"}
_RAW_RESPONSE = {"x-stainless-raw-response"}  # The SDK reads this one back.

Content = str | list[dict[str, Any]]


@dataclass(frozen=True)
class Result:
    """The JSON object that a model gave, or else a problem."""

    said: dict[str, Any] | None = None
    problem: str = ""
    stops: bool = False  # No other task would fare better.
    input_tokens: int | None = None
    output_tokens: int | None = None

    def refused(self, problem: str) -> "Result":
        return replace(self, said=None, problem=problem)


class Chat:
    """A connection to one model, which threads may share."""

    def __init__(self, where: Endpoint, pace: Pace) -> None:
        import openai

        endpoint.check_key()
        self._where, self._pace = where, pace
        self._settings: dict[str, Any] = {"temperature": 0, "max_tokens": pace.max_tokens}
        self._client = openai.OpenAI(
            base_url=where.url,
            api_key="unused",
            timeout=pace.timeout,
            max_retries=0,  # The SDK would also repeat what may have been billed.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,  # The owner agreed to this address alone.
                trust_env=not is_this_machine_only(where.url),  # A proxy is another machine.
                event_hooks={"request": [_set_headers]},
            ),
        )

    def close(self) -> None:
        self._client.close()

    def ask(self, prompt: str, content: Content, properties: dict[str, Any]) -> Result:
        """Asks for an object with these properties, each given as a JSON schema."""
        return self._ask(prompt, content, properties, retried=0)

    def _ask(
        self, prompt: str, content: Content, properties: dict[str, Any], retried: int
    ) -> Result:
        import openai

        schema = {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
        messages: Any = [
            {"role": "system", "content": prompt},
            {"role": "user", "content": content},
        ]
        settings = self._settings
        try:
            reply = self._client.chat.completions.with_raw_response.create(
                model=self._where.model,
                messages=messages,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "labels", "strict": True, "schema": schema},
                },
                **settings,
            )
        except openai.APIStatusError as error:
            if error.status_code == 400 and (other := _without_refused(settings, error)):
                self._settings = other
                return self._ask(prompt, content, properties, retried)
            refusal = _refusal(error)
            if refusal.stops or error.status_code not in _TURNED_AWAY or retried == RETRIES:
                return refusal
            time.sleep(_pause(error, retried))
            return self._ask(prompt, content, properties, retried + 1)
        except openai.APITimeoutError:
            return Result(problem=f"No reply came within {self._pace.timeout:g} seconds.")
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ != "ConnectError":
                return Result(problem="The connection broke before the reply was complete.")
            why = _quoted(error.__cause__)
            return Result(problem=f"Could not connect to {self._where.url}: {why}", stops=True)
        return _read(reply.text)


def _set_headers(request: Any) -> None:
    """Gives a request our key, and none of what the SDK takes from OPENAI_* variables."""
    for name in set(request.headers) - _HEADERS_SENT - _RAW_RESPONSE:
        del request.headers[name]
    if key := endpoint.key():
        request.headers["Authorization"] = f"Bearer {key}"


def _without_refused(settings: dict[str, Any], error: "APIStatusError") -> dict[str, Any] | None:
    """The settings that a reasoning model wants in place of these, if it refused one."""
    other = dict(settings)
    if "max_tokens" in other and "max_completion_tokens" in error.message:
        other["max_completion_tokens"] = other.pop("max_tokens")
    elif "temperature" in other and error.param == "temperature":
        del other["temperature"]
    return None if other == settings else other


def _pause(error: "APIStatusError", retried: int) -> float:
    """The seconds that the service asks us to wait, or else twice as many each time."""
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if (asked := float(error.response.headers[header]) * unit) > 0:
                return min(asked, LONGEST_PAUSE_SECONDS)
    return FIRST_PAUSE_SECONDS * 2.0**retried * random.uniform(0.75, 1)


def _refusal(error: "APIStatusError") -> Result:
    status = error.status_code
    if status == 401:  # Its message is left out, as it may quote a part of the key.
        wrong = f"refused the key in {KEY_VARIABLE}" if endpoint.key() else "wants a key"
        return Result(
            problem=f"The service {wrong} (401). Set {KEY_VARIABLE} where crowdsift is started.",
            stops=True,
        )
    if status < 400:
        moved = f"The address leads on to another ({status}). Give the final address."
        return Result(problem=moved, stops=True)
    body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    said = f"The service answered {status}: {_quoted(body or 'no reason given')}"
    if status in (404, 405):
        hint = "Check the model’s name and the address, which usually ends in /v1."
        return Result(problem=f"{said} {hint}", stops=True)
    if status == 402 or "insufficient_quota" in (error.code, error.type):
        return Result(problem=f"The account has no credit left. {said}", stops=True)
    return Result(problem=said)


def _read(body: str) -> Result:
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        message, usage = dict(choice["message"]), dict(completion.get("usage") or {})
    except (ValueError, LookupError, TypeError, RecursionError):
        return Result(problem="What came back is no chat reply. Check the address.")
    tokens = (usage.get(name) for name in ("prompt_tokens", "completion_tokens"))
    sent, written = (n if isinstance(n, int) and 0 <= n < 2**31 else None for n in tokens)
    paid = Result(input_tokens=sent, output_tokens=written)
    if choice.get("finish_reason") == "length":
        return paid.refused("The reply was cut off. Allow more tokens for it.")
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        return paid.refused(f"The model declined: {_quoted(message.get('refusal') or 'filtered')}")
    text = _clean(message.get("content") or "").strip()
    try:
        # A server that ignores the schema lets a model wrap its JSON in a code block.
        said = json.loads(text.removeprefix("```json").strip("`"))
        json.dumps(said, ensure_ascii=False).encode()  # Half a character could not be stored.
    except (ValueError, RecursionError):
        said = None
    if not isinstance(said, dict):
        return paid.refused(f"The reply is no JSON object: {_quoted(text)}")
    return replace(paid, said=said)


def _clean(text: object) -> str:
    return endpoint.without_key(str(text)).encode(errors="replace").decode()


def _quoted(text: object) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in _clean(text)).split())
    return f"“{words[:LONGEST_QUOTE]}{'…' if len(words) > LONGEST_QUOTE else ''}”"
