"""Reading a request's JSON."""

from typing import Any

from flask import Request

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import check_size
from crowdsift.app.files.tables.sent_rows import json_object
from crowdsift.app.limits import MAX_FORM_BYTES


class JsonRequest(Request):
    def get_data(self, *arguments: Any, **options: Any) -> Any:
        if self.mimetype == "multipart/form-data":  # It may be too large to hold in memory.
            raise UserError("This route takes JSON. Send files to the campaign’s /files.")
        return super().get_data(*arguments, **options)

    def get_json(self, *_arguments: Any, **_options: Any) -> Any:
        """The body's object, whatever its Content-Type, which curl and R get wrong by default.

        It is parsed in the server's own process, so it must be small. Rows are read otherwise.
        """
        check_size("A request without rows", self.content_length or 0, MAX_FORM_BYTES)
        return json_object(self.get_data())
