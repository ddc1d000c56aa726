"""Draws part of a PDF page, in the sandbox: PDFium is not safe in threads, and a PDF may crash it."""

import pypdfium2 as pdfium
from PIL import Image

from steelenv.runner.pictures import png, scale_to_fit

Image.preinit()  # once, for every child


def main(request: tuple[int, tuple[float, ...]]) -> bytes:
    """The number of pages, a space, and the picture if there is such a page."""
    number, (x0, y0, x1, y1) = request
    document = pdfium.PdfDocument("drawing.pdf")
    document.init_forms()  # a title block may be a filled form
    picture = b""
    if number <= len(document):
        page = document[number - 1]
        width, height = page.get_size()
        scale = scale_to_fit(width * (x1 - x0), height * (y1 - y0))
        margins = (width * x0, height * (1 - y1), width * (1 - x1), height * y0)
        picture = png(page.render(scale, crop=margins).to_pil())
    return b"%d %s" % (len(document), picture)
