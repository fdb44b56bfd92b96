"""Reads a request whose rows may be many, without holding annotators up."""

from functools import partial
from typing import TypeVar

from flask import abort, request
from pydantic import BaseModel, ValidationError

from crowdsift.app.api.errors import misshapen
from crowdsift.app.files.tables.sent_rows import SentRows, set_rows_apart
from crowdsift.app.limits import MEGABYTE
from crowdsift.app.services.importing.big_files import parse_apart

# Decoding JSON holds the interpreter's lock. Past this size, that is worth another process.
BIG_BYTES = 16 * MEGABYTE

Shape = TypeVar("Shape", bound=BaseModel)


def with_rows_apart(shape: type[Shape], key: str = "rows") -> tuple[Shape, SentRows]:
    """The body without the rows under `key`, and those rows."""
    data = request.get_data()
    parse = partial(set_rows_apart, data, key)
    rest, rows = parse_apart(parse, lambda share: None) if len(data) > BIG_BYTES else parse()
    try:
        return shape.model_validate(rest, strict=True), rows or SentRows.of([])
    except ValidationError as error:
        abort(misshapen(error))
