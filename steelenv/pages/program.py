"""Draws part of a PDF page, in the sandbox: PDFium is not safe in threads, and a PDF may crash it."""

import pypdfium2 as pdfium
from PIL import Image

from steelenv.contract.pictures import png, scale_to_fit
from steelenv.pages.tool import DrawnPage, Region

Image.preinit()  # The server does this once for all its jobs.


def page_sizes(pdf: bytes) -> list[tuple[float, float]]:
    """Return each page's width and height, in points."""
    document = pdfium.PdfDocument(pdf)
    return [document.get_page_size(index) for index in range(len(document))]


def draw_page(pdf: bytes | str, number: int, region: Region, megapixels: float) -> DrawnPage:
    """Draw a region of a page, as large as a picture may be. Pages count from 1, and a text names a file."""
    document = pdfium.PdfDocument(pdf)
    document.init_forms()  # A title block may be a filled form.
    if number > len(document):
        return DrawnPage(page_count=len(document), picture=None)
    page = document[number - 1]
    width, height = page.get_size()
    left, top, right, bottom = region
    scale = scale_to_fit(width * (right - left), height * (bottom - top), megapixels)
    margins = (width * left, height * (1 - bottom), width * (1 - right), height * top)
    picture = png(page.render(scale, crop=margins).to_pil())
    return DrawnPage(page_count=len(document), picture=picture)
