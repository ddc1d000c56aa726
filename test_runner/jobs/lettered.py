"""Draws small shop sheets, lettered as detailing programs letter them, and writes their pieces."""

import io
import re
from dataclasses import replace

from reportlab.pdfgen.canvas import Canvas

from steelenv.nc1.writer import format_nc1
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.contour import Contour
from steelenv.steel.corners import COPE_RADIUS, Corner, rounded
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Hole, Piece

SIZE = 12


def stacked(page, x, top, bottom):
    """Smaller figures in a column. The text comes out as denominator, underscores for a bar, numerator."""
    page.setFont("Helvetica", 7.7)
    for text, rise in ((bottom, -3.5), ("_" * len(bottom), 4), (top, 4)):
        page.drawString(x, rise, text)
    return x + 4.3 * len(bottom)


def raised(page, x, top, bottom):
    """A raised numerator that touches the inches, so that the text of 9-1 3/16 comes out as 9-13/16."""
    page.setFont("Helvetica", 10)
    for text, rise in ((top, 2.5), ("/", 1), (bottom, -0.5)):
        page.drawString(x, rise, text)
        x += page.stringWidth(text)
    return x


def letter(page, words, x, y, degrees=0, fraction=stacked):
    page.saveState()
    page.translate(x, y)
    page.rotate(degrees)
    along = 0
    for index, part in enumerate(re.split(r"(?:(?<=\d) )?(\d+/\d+)", words)):
        if index % 2:
            along = fraction(page, along, *part.split("/"))
        else:
            page.setFont("Helvetica", SIZE)
            page.drawString(along, 0, part)
            along += page.stringWidth(part)
    page.restoreState()


def sheet(labels, *, fraction=stacked, has_steel=True, width=1224, turn=0):
    """Return a sheet of a beam under its overall dimension. A label is words, x, y and perhaps degrees."""
    page = Canvas(file := io.BytesIO(), (width, 1224), invariant=True)
    page.translate(612, 612)
    page.rotate(turn)
    page.translate(-612, -612)
    page.line(150, 520, 1050, 520)
    for x in (150, 1050):
        page.line(x, 455, x, 528)
    if has_steel:
        page.rect(150, 350, 900, 100)
    for label in labels:
        letter(page, *label, fraction=fraction)
    page.save()
    return file.getvalue()


BEAM = {
    "length": ("W12X26 x 9'-1 3/16", 550, 525),
    "mark": ("B1200", 400, 470),
    "web holes": ('2 ~ 15/16"Ø', 60, 320),
    "first station": ("1 3/4", 155, 300),
    "cope length": ("3 1/8", 1020, 480),
    "cope depth": ("1 1/4", 1075, 445, 90),
    "first row": ("3", 130, 430, 90),
    "second row": ("2 3/4", 130, 395, 90),
    "flange holes": ('2 ~ 15/16"Ø', 620, 310),
    "gauge": ("GA 3 1/2", 620, 296),
    "flange station": ("4'-6 1/2", 540, 280),
}
"""These are the labels of the piece that `coped_beam` writes."""

SIZES = {
    "length": 109 + 3 / 16,
    "web holes": 15 / 16,
    "first station": 1.75,
    "cope length": 3.125,
    "cope depth": 1.25,
    "first row": 3,
    "second row": 2.75,
    "flange holes": 15 / 16,
    "gauge": 3.5,
    "flange station": 54.5,
}


def coped_beam(changes=None, mark="B1200", section="W12X26"):
    """Return the NC1 text of a beam, with some of its sizes changed by so many inches."""
    size = {name: (inches + (changes or {}).get(name, 0)) * INCH for name, inches in SIZES.items()}
    shape = lookup_shape("W12X26")
    piece = Piece.stock(mark, replace(shape, name=section), size["length"])
    end, top, toe = size["length"], shape.depth, shape.width / 2
    x, q = end - size["cope length"], top - size["cope depth"]
    web = [(0, 0), (end, 0), (end, q), (x, q, COPE_RADIUS), (x, top), (0, top)]
    rows = (top - size["first row"], top - size["first row"] - size["second row"])
    piece = piece.edit(
        "web",
        outline=rounded([Corner(*corner) for corner in web]),
        holes=tuple(Hole(size["first station"], row, size["web holes"]) for row in rows),
    )
    piece = piece.edit("top flange", outline=Contour.rectangle(0, -toe, x, toe))
    pair = (Hole(size["flange station"], side * size["gauge"] / 2, size["flange holes"]) for side in (-1, 1))
    return format_nc1(piece.edit("bottom flange", holes=tuple(pair)))
