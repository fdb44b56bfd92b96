"""Reading a request's JSON."""

from typing import Any

from flask import Request

from crowdsift.app.files.tables.sent_rows import json_object


class JsonRequest(Request):
    def get_json(self, *_arguments: Any, **_options: Any) -> Any:
        """The body's object, whatever its Content-Type, which curl and R get wrong by default."""
        return json_object(self.get_data())
