"""Matches PDFs to NC1 files by their stems."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from steelenv.drawings.scan import PDFIUM
from steelenv.errors import InputError, printable

MOST_BYTES = 200_000_000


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
        if sheet.stat().st_size > MOST_BYTES:
            raise OSError(f"it is larger than the limit of {MOST_BYTES:,} bytes")
        with PDFIUM, pdfium.PdfDocument(sheet) as document:
            if not all(min(document.get_page_size(index)) > 0 for index in range(len(document))):
                raise pdfium.PdfiumError("a page has no area")
            return sheet.resolve()
    except (pdfium.PdfiumError, OSError) as error:
        is_locked = getattr(error, "err_code", None) in (
            pdfium.raw.FPDF_ERR_PASSWORD,
            pdfium.raw.FPDF_ERR_SECURITY,
        )
        cause = "it is encrypted; save a copy that needs no password" if is_locked else error
        raise InputError(printable(f"{sheet}: cannot be read as a PDF: {cause}")) from None


def _by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in paths:
        found[path.stem.casefold()].append(path)
    return found
