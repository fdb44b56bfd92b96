"""Reading a request's JSON."""

import json
from typing import Any

from flask import Request

from crowdsift.app.errors import UserError


class JsonRequest(Request):
    def get_json(self, *_arguments: Any, **_options: Any) -> Any:
        """The body's object, whatever its Content-Type, which curl and R get wrong by default."""
        try:
            sent = json.loads(self.get_data())
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, character {error.colno}"
            raise UserError(f"The request is not valid JSON at {place} ({error.msg}).") from None
        except UnicodeDecodeError:
            raise UserError("The request is not JSON in UTF-8.") from None
        except (ValueError, RecursionError):
            raise UserError("The request is nested too deeply, or has too long a number.") from None
        if not isinstance(sent, dict):
            raise UserError("The request must be one JSON object, between { and }.")
        return sent
