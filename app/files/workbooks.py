"""Spreadsheet workbooks: xlsx, xlsm, xlsb, xls and ods."""

import io
import zipfile
from dataclasses import dataclass

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import check_size, listed, quoted
from crowdsift.app.files.rows import Row, is_blank
from crowdsift.app.limits import MAX_TABLE_BYTES

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class SeveralSheets(UserError):
    def __init__(self, name: str, sheets: list[str]) -> None:
        self.sheets = sheets
        super().__init__(
            f"{name} has several sheets with data: {listed(sheets)}. "
            "Choose one, or save it as a file of its own."
        )


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    among: list[str]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_sheet(data: bytes, name: str, sheet: str | None) -> Sheet:
    try:
        if data.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(data)) as parts:
                unpacked = sum(part.file_size for part in parts.infolist())
            # The markup around a cell takes several times the room of its text.
            check_size(f"Unpacked, {name}", unpacked, 4 * MAX_TABLE_BYTES)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = _sheets_with_data(workbook)
        sheet = _choose(sheets, sheet, name)
        grid = workbook.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UserError(
            f"{name} cannot be opened as a workbook ({error}). If it has a password, remove it; "
            "otherwise save it again as xlsx or CSV."
        ) from None
    rows = (Row(line, list(map(_as_typed, cells))) for line, cells in enumerate(grid, start=1))
    return Sheet(sheet, [row for row in rows if not is_blank(row.cells)], sheets)


def _sheets_with_data(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and sheet.visible == SheetVisibleEnum.Visible
        and workbook.get_sheet_by_name(sheet.name).height
    ]


def _choose(sheets: list[str], wanted: str | None, name: str) -> str:
    if not sheets:
        raise UserError(f"{name} is empty.")
    if wanted and wanted not in sheets:
        raise UserError(f"{name} has no sheet {quoted(wanted)}. It has {listed(sheets)}.")
    if not wanted and len(sheets) > 1:
        raise SeveralSheets(name, sheets)
    return wanted or sheets[0]


def _as_typed(value: object) -> str:
    """A workbook stores 7 as 7.0; give what the spreadsheet would write to CSV."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    return str(value)
