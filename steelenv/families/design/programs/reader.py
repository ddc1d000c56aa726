"""Reads a workbook's cells or a PDF's text, or answers "!" and why not. It runs no formula."""

import io
import json
import warnings
import zipfile
from datetime import date, time
from itertools import zip_longest
from typing import Any

import openpyxl
import pypdfium2 as pdfium

from steelenv.families.design.cells import DATE, MOST_COLUMNS, MOST_ROWS

MOST_SHEETS = 50
_BOOK = "xl/workbook.xml"


def main(request: tuple[str, bytes]) -> bytes:
    kind, content = request
    warnings.simplefilter("ignore")
    try:
        return json.dumps(_pages(content) if kind == "pdf" else _sheets(content)).encode()
    except Exception as error:
        return f"!{error or type(error).__name__}"[:300].encode(errors="replace")


def _pages(content: bytes) -> list[str]:
    return [page.get_textpage().get_text_bounded().replace("\r", "") for page in pdfium.PdfDocument(content)]


def _sheets(content: bytes) -> dict[str, list[list[str]]]:
    """A formula stands for the value that was saved with it, if there is one."""
    sheets = _cells(content, data_only=False)
    if any(text.startswith("=") for rows in sheets.values() for row in rows for text in row):
        # XlsxWriter, which pandas uses, saves 0 for every formula and asks to have them all worked out.
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            is_stale = any(b'fullCalcOnLoad="1"' in book.read(n) for n in book.namelist() if n == _BOOK)
        unsaved = ("", "0") if is_stale else ("",)
        for name, rows in _cells(content, data_only=True).items():
            pairs = (zip_longest(*pair, fillvalue="") for pair in zip(rows, sheets[name], strict=True))
            sheets[name] = [[own if saved in unsaved else saved for saved, own in row] for row in pairs]
    return sheets


def _cells(content: bytes, data_only: bool) -> dict[str, list[list[str]]]:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
    if len(book.worksheets) > MOST_SHEETS:
        raise ValueError(f"it has more than {MOST_SHEETS} sheets")
    sheets = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers state them wrongly
        sheets[sheet.title] = rows = list[list[str]]()
        for number, row in enumerate(sheet.iter_rows()):
            if number < MOST_ROWS:
                rows.append([*map(_text, row[:MOST_COLUMNS])])
            elif any(cell.value is not None for cell in row):
                raise ValueError(f"its sheet {sheet.title} has more than {MOST_ROWS:,} rows")
        width = max(map(len, rows), default=0)
        rows[:] = [row + [""] * (width - len(row)) for row in rows]
    return sheets


def _text(cell: Any) -> str:
    """A formula that came to empty text is a space, since it does have a saved value."""
    if cell.value is None:
        return " " if cell.data_type == "str" else ""
    if isinstance(value := cell.value, date | time):
        return f"{DATE}{str(value).removesuffix(' 00:00:00')}"
    return str(getattr(value, "text", value))[:2000]
