"""References in RIS, as a header row followed by one row for each, without duplicates."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import rispy

from crowdsift.app.errors import UserError
from crowdsift.app.files.column_names import plain
from crowdsift.app.files.problems import SHOWN, BadRows, check_extent, counted, quoted
from crowdsift.app.files.tables.rows import Row

RIS_START = re.compile(r"\s*TY  - ")
TYPE_COLUMN = rispy.TAG_KEY_MAPPING["TY"]  # Every reference has one.
# A tag after a web page or a word processor changed its spaces or its dash. Prose may well
# start a line with “UK - ”, so one space is enough only after the tags that matter most.
_RETYPED_TAG = re.compile(r"^([A-Z][A-Z0-9](?=\s\s)|TY|TI|T1|AB|N2|DO|ER)\s+[-\u2013\u2014](\s|$)")
# ID and LB are renamed, or they would be taken for a task's id and gold answer.
_NAMES = rispy.TAG_KEY_MAPPING | {"ID": "record_number", "LB": "record_label"}
_LISTS = {_NAMES[tag] for tag in (*rispy.LIST_TYPE_TAGS, "AD", "SN", "L1", "L2")}
_OTHERWISE = {"title": "primary_title", "abstract": "notes_abstract"}
_DOI = re.compile(r"10\.\d+/\S+")
_SHOWN = re.compile(
    r"^(title|abstract|doi|year|publication_year|authors|first_authors):\n(.*)", re.MULTILINE
)

Reference = dict[str, str]


class Search(NamedTuple):
    """A RIS file as a whole. The digest is the same for the same works, however they were saved."""

    digest: str
    records: int  # With its duplicates.


class HeldWorks:
    """The references that tasks stand for. A task is given as its text and its unseen columns."""

    def __init__(self, tasks: Iterable[tuple[str, Mapping[str, str]]]) -> None:
        self._with_key: dict[tuple[str, str], list[Reference]] = defaultdict(list)
        for task in tasks:
            fields = _of_task(*task)
            for key in _keys(fields):
                self._with_key[key].append(fields)

    def duplicate_by(self, text: str, unseen: Mapping[str, str]) -> str | None:
        """What makes a task a duplicate, “DOI” or “title”, if it is one."""
        fields = _of_task(text, unseen)
        for key in _keys(fields):
            held = self._with_key.get(key, ())
            if any(key[0] == "DOI" or not _differ(fields, one) for one in held):
                return key[0]
        return None


def are_namesakes(text: str, unseen: Mapping[str, str], other: Mapping[str, str]) -> bool:
    """Whether two references that show the same text are different works that lack an abstract."""
    one, two = _of_task(text, unseen), _of_task(text, other)
    same_doi = _doi(one) and _doi(one) == _doi(two)
    return not (one.get("abstract") or same_doi) and _differ(one, two)


def title_of(text: str, unseen: Mapping[str, str]) -> str:
    return _of_task(text, unseen)["title"]


def ris_rows(text: str, name: str) -> tuple[list[Row], list[str], Search]:
    """The rows, notes on the duplicates, and their count. A row's line is where it starts."""
    lines = re.split(r"\r\n?|\n", text.replace("\ufeff", ""))
    check_extent(name, len(lines), 0)
    lines = [_RETYPED_TAG.sub(r"\1  - ", line) for line in lines]
    starts = list(_starts(lines, name))
    # Every tag is read as a list, since rispy otherwise drops a repeated one.
    entries = rispy.loads("\n".join(lines), mapping=_NAMES, list_tags=list(_NAMES))
    if not entries or len(entries) != len(starts):
        raise UserError(f"{name} is not RIS, where a reference runs from “TY  - ” to “ER  - ”.")
    found = dict(zip(starts, map(_flat, entries), strict=True))
    works = sorted((_keys(fields), _year(fields)) for fields in found.values())
    search = Search(hashlib.sha256(repr(works).encode()).hexdigest()[:24], len(found))
    kept, notes = _without_duplicates(found)
    columns = list(dict.fromkeys(key for fields in kept.values() for key in fields))
    check_extent(name, len(kept), len(columns))
    rows = [Row(line, [fields.get(key, "") for key in columns]) for line, fields in kept.items()]
    return [Row(0, columns), *rows], notes, search


def _starts(lines: list[str], name: str) -> Iterator[int]:
    """The line of each TY. rispy passes over a reference that lacks an end or a start."""
    opened = 0
    for number, line in enumerate(lines, start=1):
        if line.startswith("TY  -"):
            if opened:
                break
            yield (opened := number)
        elif line.startswith("ER  -"):
            opened = 0
        elif opened and number == opened + 1 and line.strip() and line[2:5] != "  -":
            raise BadRows(name, [f"Line {number}: A tag such as “TI  - ” should start this line."])
        elif not opened and line.startswith(("TI  -", "T1  -")):
            raise BadRows(name, [f"Line {number}: This reference has no “TY  - ” line before it."])
    if opened:
        problem = f"Line {opened}: This reference has no “ER  - ” line. Is the file cut short?"
        raise BadRows(name, [problem])


def _flat(entry: dict[str, Any]) -> Reference:
    unknown = entry.pop(_NAMES["UK"], {})
    entry |= unknown if isinstance(unknown, dict) else {"UK": unknown}
    fields = {
        key: value if isinstance(value, str) else _joined(key, value)
        for key, value in entry.items()
        if key
    }
    shown = {key: fields.pop(key, "") or fields.pop(other, "") for key, other in _OTHERWISE.items()}
    return shown | fields


def _joined(key: str, values: list[str]) -> str:
    return ("; " if key in _LISTS else " ").join(filter(None, values))


def _without_duplicates(found: dict[int, Reference]) -> tuple[dict[int, Reference], list[str]]:
    """The first of each work, with its blanks filled in from its duplicates."""
    kept: dict[int, Reference] = {}
    first_with: dict[tuple[str, str], int] = {}
    left_out, namesakes = [], []
    for line, fields in found.items():
        keys = _keys(fields)
        first = line
        if same := next((key for key in keys if key in first_with), None):
            earlier = first_with[same]
            said = f"line {line}, {quoted(fields['title'])}, has the {same[0]} of line {earlier}"
            if same[0] == "title" and _differ(fields, kept[earlier]):
                namesakes.append(said)
            else:
                left_out.append(said)
                first = earlier
        merged = kept.setdefault(first, fields)
        merged |= {key: value for key, value in fields.items() if not merged.get(key)}
        for key in keys:
            first_with.setdefault(key, first)
    notes = []
    if left_out:
        notes.append(f"Left out {counted(len(left_out), 'duplicate')}: {_some(left_out)}.")
    if namesakes:
        possible = counted(len(namesakes), "possible duplicate")
        notes.append(f"Kept {possible} with another DOI, year or authors: {_some(namesakes)}.")
    return kept, notes


def _of_task(text: str, unseen: Mapping[str, str]) -> Reference:
    return {"title": text, **dict(reversed(_SHOWN.findall(text))), **unseen}


def _keys(fields: Reference) -> list[tuple[str, str]]:
    return [key for key in (("DOI", _doi(fields)), ("title", plain(fields["title"]))) if key[1]]


def _doi(fields: Reference) -> str:
    match = _DOI.search(fields.get("doi", ""))
    return match[0].casefold() if match else ""


def _year(fields: Reference) -> str:
    return (fields.get("year") or fields.get("publication_year", ""))[:4]


def _differ(one: Reference, other: Reference) -> bool:
    """Whether two references with one title, such as “Editorial”, may be different works."""
    if any(part(one) and part(other) and part(one) != part(other) for part in (_doi, _year)):
        return True
    first, second = _author_words(one), _author_words(other)
    return bool(first and second and first.isdisjoint(second))


def _author_words(fields: Reference) -> set[str]:
    """The authors' names without initials or accents, since databases write them differently."""
    names = unicodedata.normalize("NFKD", fields.get("authors") or fields.get("first_authors", ""))
    unaccented = "".join(letter for letter in names if not unicodedata.combining(letter))
    return set(re.findall(r"[^\W\d_]{2,}", unaccented.casefold()))


def _some(cases: list[str]) -> str:
    rest = f"; and {len(cases) - SHOWN:,} more" if len(cases) > SHOWN else ""
    return "; ".join(cases[:SHOWN]) + rest
