"""Workbooks made in memory."""

import io

import xlsxwriter


def workbook(**sheets):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return output.getvalue()
