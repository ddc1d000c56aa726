"""Reads a workbook's cells or a PDF's text, or answers "!" and why not. It runs no formula."""

import io
import json
import warnings
from datetime import date, time
from itertools import zip_longest
from typing import Any

import openpyxl
import pypdfium2 as pdfium

from steelenv.families.design.cells import DATE, MOST_COLUMNS, MOST_ROWS

MOST_SHEETS = 50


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
        for name, rows in _cells(content, data_only=True).items():
            pairs = zip(rows, sheets[name], strict=True)
            sheets[name] = [[a or b for a, b in zip_longest(*pair, fillvalue="")] for pair in pairs]
    return sheets


def _cells(content: bytes, data_only: bool) -> dict[str, list[list[str]]]:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
    if len(book.worksheets) > MOST_SHEETS:
        raise ValueError(f"it has more than {MOST_SHEETS} sheets")
    sheets = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers state them wrongly
        sheets[sheet.title] = rows = list[list[str]]()
        for number, row in enumerate(sheet.iter_rows(values_only=True)):
            if number < MOST_ROWS:
                rows.append([*map(_text, row[:MOST_COLUMNS])])
            elif any(value is not None for value in row):
                raise ValueError(f"its sheet {sheet.title} has more than {MOST_ROWS:,} rows")
        width = max(map(len, rows), default=0)
        rows[:] = [row + [""] * (width - len(row)) for row in rows]
    return sheets


def _text(value: Any) -> str:
    if isinstance(value, date | time):
        return f"{DATE}{str(value).removesuffix(' 00:00:00')}"
    return "" if value is None else str(getattr(value, "text", value))[:2000]
