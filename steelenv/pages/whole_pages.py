"""Draws every page of a drawing whole, for a model that answers in one turn and can ask for no region."""

import io
import math
from functools import lru_cache

from steelenv.contract.pictures import MEGAPIXELS, enlargement, require_size
from steelenv.drawings.paper import POINTS_PER_INCH
from steelenv.drawings.scan import PDFIUM_LOCK
from steelenv.errors import InputError, printable
from steelenv.pages.looks import LEGIBLE_PIXELS_PER_POINT

DPI = 100
"""The smallest print on a sheet can still be read at this resolution."""
_DRAWINGS_KEPT = 50
"""The tasks of one job may share drawings, and no job gives more tasks than this."""


def whole_pages(pdf: bytes, dpi: float = DPI, *, megapixels: float = MEGAPIXELS) -> list[bytes]:
    """Return a grey PNG picture of each page.

    A large sheet could not be read whole in so many `megapixels`. So they scale the resolution, by as much
    as they would that of a tool's picture, and the default leaves it at `dpi`.
    """
    require_legible(megapixels)
    return _pages(pdf, dpi * enlargement(megapixels))


def page_count(pdf: bytes, place: str) -> int:
    """Return the number of pages. `place` is what an error calls the PDF."""
    import pypdfium2 as pdfium

    try:
        with PDFIUM_LOCK, pdfium.PdfDocument(pdf) as document:
            return len(document)
    except pdfium.PdfiumError as error:
        raise InputError(printable(f"{place}: it cannot be opened: {error}")) from None


def require_legible(megapixels: float) -> None:
    """Raise unless whole pages can be read at this size."""
    require_size(megapixels)
    exact = MEGAPIXELS * (LEGIBLE_PIXELS_PER_POINT * POINTS_PER_INCH / DPI) ** 2
    least = math.ceil(exact * 100) / 100
    if megapixels < least:
        raise InputError(
            f"at a picture size of {megapixels:g} a whole page cannot be read, and a single turn can ask "
            f"for no region; it takes {least:g} megapixels or more"
        )


@lru_cache(maxsize=_DRAWINGS_KEPT)
def _pages(pdf: bytes, dpi: float) -> list[bytes]:
    import pypdfium2 as pdfium

    pictures = []
    with PDFIUM_LOCK, pdfium.PdfDocument(pdf) as document:
        document.init_forms()  # A title block may be a filled form.
        for page in document:
            file = io.BytesIO()
            page.render(dpi / POINTS_PER_INCH, grayscale=True).to_pil().save(file, "PNG")
            pictures.append(file.getvalue())
    return pictures
