"""Turns rows and values, as a notebook holds them, into plain JSON."""

import csv
import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from os import PathLike
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

import numpy as np

Row = dict[str, Any]
Rows = Iterable[Any]  # Dicts, or a data frame of pandas or Polars.

_EXACT_UP_TO = 2**53  # Beyond this, a float's digits are not those of the number it came from.


def plain_rows(rows: Rows, columns: Sequence[str] = ()) -> list[Row]:
    """The rows as dicts of JSON values. `columns` name the cells of rows that are tuples."""
    if isinstance(rows, str | bytes | PurePath | Mapping):
        raise TypeError(
            f"Rows must be a list of dicts or a data frame, not a {type(rows).__name__}. "
            "Put a single row in a list. Read a file first, or send tasks with add_files."
        )
    plain = []
    for number, row in enumerate(_records(rows), start=1):
        try:
            plain.append(plain_value(_named(row, columns)))
        except TypeError as error:
            raise TypeError(f"Record {number}: {error}") from None
    return plain


def codebook_rows(codebook: Rows | str | PathLike[str]) -> list[Row]:
    """A codebook's rows, given as rows or as the path of a CSV file."""
    if not isinstance(codebook, str | PathLike):
        return plain_rows(codebook)
    path = Path(codebook).expanduser()
    unreadable = ValueError(
        f"{path.name} is not a CSV file in UTF-8. Save it as one, or pass it as a data frame."
    )
    if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise unreadable
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
    except UnicodeDecodeError:
        raise unreadable from None
    delimiter = max(",;\t", key=next(filter(str.strip, lines), "").count)
    table = [row for row in csv.reader(lines, delimiter=delimiter) if "".join(row).strip()]
    for number, row in enumerate(table[1:], start=1):
        if "".join(row[len(table[0]) :]).strip():
            raise ValueError(
                f"Record {number} of {path.name} has more cells than the header. "
                f"Put quotes around a cell that holds “{delimiter}”."
            )
    return [dict(zip(table[0], row, strict=False)) for row in table[1:]]


def plain_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """A request's fields. Those that list names get the text that a cell would hold."""
    plain: dict[str, Any] = plain_value(options)
    for field in ("choices", "show", "team", "names"):
        if isinstance(names := plain.get(field), list):
            plain[field] = [n if isinstance(n, str | None) else json.dumps(n) for n in names]
    return plain


def plain_value(value: Any) -> Any:
    """A value that JSON can hold. Whatever stands for a missing value becomes None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain_value(inner) for key, inner in value.items()}
    if isinstance(value, float | np.floating):
        return _plain_number(float(str(value)))  # By its digits, or a float32's 0.1 would grow.
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        return plain_value(value.item())
    if isinstance(value, Enum):
        return plain_value(value.value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal) and value.is_nan():
        return None
    if isinstance(value, str | Decimal | PurePath | UUID | timedelta):
        return str(value)
    if isinstance(value, set | frozenset):
        return sorted(map(plain_value, value), key=str)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return [plain_value(inner) for inner in value]
    raise TypeError(
        f"A value of type {type(value).__name__} cannot be sent. Turn it into text or a number."
    )


def _plain_number(number: float) -> float | str | None:
    if math.isnan(number):
        return None
    if math.isinf(number):
        return str(number)
    # One blank turns a frame's column of whole numbers into floats, and task 7.0 is not task 7.
    return int(number) if number.is_integer() and abs(number) <= _EXACT_UP_TO else number


def _records(rows: Any) -> Iterator[Any]:
    if hasattr(rows, "iter_rows"):
        yield from rows.iter_rows(named=True)
    elif hasattr(rows, "itertuples"):
        yield from _pandas_records(rows)
    else:
        yield from rows


def _pandas_records(rows: Any) -> Iterator[Row]:
    if levels := [name for name in rows.index.names if name is not None and name not in rows]:
        rows = rows.reset_index(levels)
    names = [str(name) for name in rows.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"The data frame has two columns called “{repeated[0]}”. Rename one.")
    return (dict(zip(names, row, strict=True)) for row in rows.itertuples(index=False, name=None))


def _named(row: Any, columns: Sequence[str]) -> Mapping[Any, Any]:
    if isinstance(row, Mapping):
        return row
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    cells = row if isinstance(row, tuple | list | np.ndarray) else [row]
    if columns and len(cells) == len(columns):
        return dict(zip(columns, cells, strict=True))
    other = f", or ({', '.join(columns)})" if len(columns) > 1 else ""
    raise TypeError(f"Each row must be a dict of its columns{other}.")
