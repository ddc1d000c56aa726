"""Turns each page of a PDF into one picture, so that a program can read neither its words nor its lines."""

import io
import math
from typing import TYPE_CHECKING

from steelenv.drawings.paper import POINTS_PER_INCH
from steelenv.drawings.scan import PDFIUM_LOCK
from steelenv.errors import InputError, printable
from steelenv.pages.binding import Excerpt, bind

if TYPE_CHECKING:
    import pypdfium2 as pdfium

DPI = 200
"""This is twice the resolution at which a sheet's smallest print can be read."""
_MOST_PIXELS = 80_000_000
"""A sheet of 48 by 36 inches has fewer. Pillow takes a picture of many more for an attack."""
_COLOUR_CHECK_SCALE = 0.25
"""A page is first drawn at this share of its size, to see whether it has any colour."""


def flattened(pdf: bytes, place: str) -> bytes:
    """Return a PDF whose pages look the same, at the same sizes. `place` is what an error calls it."""
    import pypdfium2 as pdfium

    try:
        with PDFIUM_LOCK, pdfium.PdfDocument(pdf) as document:
            document.init_forms()  # A title block may be a filled form.
            # PDFium compresses a picture only as it saves it, so each page is saved alone.
            pages = [
                Excerpt(pdf, [number]) if _is_scan(page) else Excerpt(_as_picture(page))
                for number, page in enumerate(document, 1)
            ]
    except pdfium.PdfiumError as error:
        raise InputError(printable(f"{place}: it cannot be drawn: {error}")) from None
    return bind(pages)


def _is_scan(page: "pdfium.PdfPage") -> bool:
    """Return whether the page has nothing but pictures. Drawn again, it would be blurred and large."""
    import pypdfium2 as pdfium

    has_annotations = pdfium.raw.FPDFPage_GetAnnotCount(page) > 0
    return not has_annotations and all(isinstance(each, pdfium.PdfImage) for each in page.get_objects())


def _as_picture(page: "pdfium.PdfPage") -> bytes:
    """Return a PDF that has only a picture of the page."""
    import pypdfium2 as pdfium

    width, height = page.get_size()
    scale = min(DPI / POINTS_PER_INCH, math.sqrt(_MOST_PIXELS / (width * height)))
    is_grey = _is_grey(page, scale * _COLOUR_CHECK_SCALE)
    file = io.BytesIO()
    with pdfium.PdfDocument.new() as document:
        picture = pdfium.PdfImage.new(document)
        picture.set_bitmap(page.render(scale, grayscale=is_grey))
        picture.set_matrix(pdfium.PdfMatrix().scale(width, height))
        flat_page = document.new_page(width, height)
        flat_page.insert_obj(picture)
        flat_page.gen_content()
        document.save(file)
    return file.getvalue()


def _is_grey(page: "pdfium.PdfPage", scale: float) -> bool:
    channels = page.render(scale).to_pil().convert("RGB").split()
    return len({channel.tobytes() for channel in channels}) == 1
