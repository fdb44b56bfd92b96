"""Glossary files: a lab's own terms, and the domain that each belongs to."""

import re

from crowdsift.algorithms.domains.subjects import GlossaryEntry
from crowdsift.algorithms.domains.words import term_key
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.problems import BadRows, check_length, listed, quoted
from crowdsift.app.files.tables import Row, Table
from crowdsift.app.limits import MAX_NAME_LENGTH

__all__ = ["read_glossary"]

MAX_ENTRIES = 200_000

_COLUMN_NAMES = {
    "term": ("term", "terms", "word", "words", "phrase", "keyword", "entity", "mention", "name"),
    "domain": (*names.DOMAIN, "domains", "domainname", "field", "area"),
    "concept": ("concept", "conceptid", "meaning", "sense"),
    "prior": ("prior", "priorprobability", "probability", "prob", "p", "weight"),
}
_REQUIRED = ("term", "domain")
_PRIOR = re.compile(r"\+?((?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(%?)")


def read_glossary(table: Table) -> list[GlossaryEntry]:
    """One entry for each row, or BadRows naming every row that is wrong."""
    places = {part: _place(table, part) for part in _COLUMN_NAMES}
    if not table.rows:
        raise UserError(f"{table.name} has a header but no terms under it.")
    if len(table.rows) > MAX_ENTRIES:
        raise UserError(f"{table.name} has more than the {MAX_ENTRIES:,} rows of a glossary.")
    in_percent = places["prior"] is not None and "%" in table.columns[places["prior"]]
    entries, problems = [], []
    first_priors: dict[tuple[str, ...], tuple[float, Row]] = {}
    for row in table.rows:
        try:
            entry = _entry(row, places, in_percent)
        except UserError as error:
            problems.append(f"{table.place(row)}: {error}")
            continue
        entries.append(entry)
        if entry.prior is not None:
            meaning = (term_key(entry.term), *entry.concept_key)
            prior, first = first_priors.setdefault(meaning, (entry.prior, row))
            if abs(prior - entry.prior) > 1e-9:
                problems.append(
                    f"{table.place(row)}: This meaning of {quoted(entry.term)} has another prior "
                    f"in {table.place(first).lower()}."
                )
    if problems:
        raise BadRows(table.name, problems)
    return entries


def _place(table: Table, part: str) -> int | None:
    if found := names.named(table.columns, _COLUMN_NAMES[part]):
        return table.index(found[0])
    if part in _REQUIRED:
        raise UserError(
            f"Cannot tell which column of {table.name} holds the {part}. "
            f"It has {listed(table.columns)}. Name that column “{part}”."
        )
    return None


def _entry(row: Row, places: dict[str, int | None], in_percent: bool) -> GlossaryEntry:
    if row.problem:
        raise UserError(row.problem)
    cells = {part: "" if at is None else row.cells[at].strip() for part, at in places.items()}
    for part, cell in cells.items():
        if not cell and part in _REQUIRED:
            raise UserError(f"The {part} cell is blank.")
        check_length(f"{part} cell", cell, MAX_NAME_LENGTH)
    if not term_key(cells["term"]):
        raise UserError(f"The term {quoted(cells['term'])} holds no word.")
    prior = _prior(cells["prior"], in_percent)
    return GlossaryEntry(cells["term"], cells["domain"], cells["concept"], prior)


def _prior(cell: str, in_percent: bool) -> float | None:
    if not cell:
        return None
    if match := _PRIOR.fullmatch(cell):
        prior = float(match[1].replace(",", ".")) / (100 if match[2] or in_percent else 1)
        if prior <= 1:
            return prior
    raise UserError(f"The prior {quoted(cell)} is not from 0 to 1, or 0% to 100%.")
