"""Matches PDFs to NC1 files by their stems."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from steelenv.errors import InputError, printable

_PDFIUM = threading.Lock()


def sheets_by_stem(pieces: list[Path], sheets: list[Path]) -> dict[Path, Path]:
    """Each NC1 file's PDF: the one beside it, or else the only one in the job. It never guesses."""
    matches = {}
    pieces_of, sheets_of = _by_stem(pieces), _by_stem(sheets)
    for stem, namesakes in pieces_of.items():
        for piece in namesakes:
            beside = [sheet for sheet in sheets_of[stem] if sheet.parent == piece.parent]
            found = beside or (sheets_of[stem] if len(namesakes) == 1 else [])
            if len(found) == 1:
                matches[piece] = found[0]
    return matches


def checked(sheet: Path) -> Path:
    """Its full path, if it opens."""
    import pypdfium2 as pdfium

    try:
        with _PDFIUM, pdfium.PdfDocument(sheet) as document:
            if not all(min(document.get_page_size(index)) > 0 for index in range(len(document))):
                raise pdfium.PdfiumError("a page has no area")
            return sheet.resolve()
    except (pdfium.PdfiumError, OSError) as error:
        raise InputError(printable(f"{sheet}: cannot be read as a PDF: {error}")) from None


def _by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in paths:
        found[path.stem.casefold()].append(path)
    return found
