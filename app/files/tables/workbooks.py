"""Spreadsheet workbooks: xlsx, xlsm, xlsb, xls and ods."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import check_extent, check_size, listed, quoted
from crowdsift.app.files.tables.rows import Row, is_blank
from crowdsift.app.limits import MAX_TABLE_BYTES

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

ZIP_START, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, NotImplementedError, ValueError)


class SeveralSheets(UserError):
    def __init__(self, name: str, sheets: list[str]) -> None:
        self.sheets = sheets
        super().__init__(
            f"{name} has several sheets with data: {listed(sheets)}. "
            "Hide or delete the others, or save the one you need as a file of its own."
        )


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    among: list[str]


def is_workbook(data: bytes) -> bool:
    if not data.startswith(ZIP_START):
        return data.startswith(_OLD_EXCEL)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as parts:
            return not {"[Content_Types].xml", "content.xml"}.isdisjoint(parts.namelist())
    except _DAMAGE:
        return True  # Reading it will say what is wrong.


def read_sheet(data: bytes, name: str, sheet: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(ZIP_START):
            with zipfile.ZipFile(io.BytesIO(data)) as parts:
                unpacked = sum(part.file_size for part in parts.infolist())
            # The markup around a cell takes several times the room of its text.
            check_size(f"Unpacked, {name}", unpacked, 4 * MAX_TABLE_BYTES)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = _sheets_with_data(workbook)
        sheet = _choose(sheets, sheet, name)
        return Sheet(sheet, list(_rows(workbook.get_sheet_by_name(sheet), name)), sheets)
    except (CalamineError, *_DAMAGE) as error:
        if "Cell limit" in str(error):
            raise UserError(f"{name} has a cell far outside its table. Delete it.") from None
        raise UserError(
            f"{name} cannot be opened as a workbook ({error}). If it has a password, remove it; "
            "otherwise save it again as xlsx or CSV."
        ) from None


def _sheets_with_data(workbook: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and sheet.visible == SheetVisibleEnum.Visible
        and workbook.get_sheet_by_name(sheet.name).height
    ]


def _rows(sheet: "CalamineSheet", name: str) -> Iterator[Row]:
    check_extent(name, sheet.height, sheet.width)
    # The empty area above and to the left is not asked for: it can be billions of cells.
    top, left = sheet.start or (0, 0)
    grid = sheet.to_python()
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        # A cell merged downwards, such as a domain, belongs to each of its rows.
        if 0 <= first - top < len(grid) and 0 <= column - left < sheet.width:
            for cells in grid[first - top + 1 : last - top + 1]:
                cells[column - left] = grid[first - top][column - left]
    for line, values in enumerate(grid, start=top + 1):
        if values.count("") < len(values) and not is_blank(typed := list(map(_as_typed, values))):
            has_null = "\0" in "".join(typed)
            yield Row(line, typed, "A cell holds a null character." if has_null else None)


def _choose(sheets: list[str], wanted: str | None, name: str) -> str:
    if not sheets:
        raise UserError(f"{name} is empty, or its data is on a hidden sheet.")
    if wanted and wanted not in sheets:
        raise UserError(f"{name} has no sheet {quoted(wanted)}. It has {listed(sheets)}.")
    if not wanted and len(sheets) > 1:
        raise SeveralSheets(name, sheets)
    return wanted or sheets[0]


def _as_typed(value: object) -> str:
    """A cell as text. A workbook stores 7 as 7.0; give what the spreadsheet would write to CSV."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    return str(value)
