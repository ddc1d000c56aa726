"""Finds what shows that a sheet is no drawing of a piece, whatever its name says."""

import re

from steelenv.jobs.intake.ledger import list_briefly
from steelenv.jobs.intake.pages import PdfPages
from steelenv.jobs.intake.sheet_text import SheetText, spellings_in_text
from steelenv.steel.piece import Piece

_GRADE_OR_BOLT = re.compile(
    r"(?i)A(?:36|53|307|325|490|500|529|563|572|588|913|992)|F436|[SE]\d[357][05]|E70|M\d\d"
)
"""These look like marks, and are on sheets of every piece."""


def objection(sheet: PdfPages, text: SheetText, piece: Piece) -> str | None:
    """Return why a sheet, which has this text, cannot be the piece's. It follows the sheet's name."""
    if any(page.ink.is_cut_off for page in sheet.pages):
        return "is cut off by the edge of its page"
    if not text.is_readable or any(page.ink.is_scan for page in sheet.pages):
        return None
    if not text.has_section(piece.section):
        if text.section_names:
            return f"names {list_briefly(text.section_names)}, and not {piece.section.name}"
        return "names no section"
    if all(page.ink.lacks_steel for page in sheet.pages):
        return "has no member drawn on it"
    return None


def marks_like(text: SheetText, mark: str) -> list[str]:
    """Return the words that differ from a mark only in their figures, as the marks of its fellows would."""
    if mark.isdecimal() or not any(map(str.isdecimal, mark)):
        return []
    forms = {_form(spelling) for spelling in (mark, *spellings_in_text(mark))}
    alike = (word for word in text.possible_marks if _form(word) in forms)
    return sorted(
        word for word in alike if not _GRADE_OR_BOLT.fullmatch(word) and word not in text.section_names
    )


def _form(word: str) -> str:
    return re.sub(r"\d", "0", word)
