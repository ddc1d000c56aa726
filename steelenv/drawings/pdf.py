"""This module writes sheets as a vector PDF. The same sheets always give the same bytes."""

import io
from collections.abc import Sequence
from dataclasses import replace

from reportlab.pdfgen.canvas import Canvas
from reportlab.pdfgen.textobject import PDFTextObject

from steelenv.drawings.figure import PenSet, Stroke
from steelenv.drawings.lettering import FONT_LOCK, Text
from steelenv.drawings.sheets import DrawingSheet

_ROUND_JOIN = 1
"""This is the PDF format's code for a rounded corner between two segments."""
_FRACTION_BAR_WIDTH = 0.4
_MASK_INSET = 0.5
"""The white behind a text stops this far inside the top and the bottom of its box."""


def pdf(sheets: Sequence[DrawingSheet]) -> bytes:
    """Return a PDF with a page for each sheet."""
    file = io.BytesIO()
    with FONT_LOCK:
        # Starting with the sheets' own font keeps ReportLab's default font out of the file.
        canvas = new_canvas(file, sheets[0].usual_hole.font)
        for sheet in sheets:
            canvas.setPageSize(sheet.size)
            _draw_strokes(canvas, sheet.figure.strokes, sheet.pens)
            _draw_masks(canvas, sheet.figure.texts, sheet.mask_trim)
            _draw_texts(canvas, sheet.figure.texts)
            canvas.showPage()
        canvas.save()
    return file.getvalue()


def new_canvas(file: io.BytesIO, font: str | None = None) -> Canvas:
    """Return a canvas whose output does not depend on the time at which it is written."""
    canvas = Canvas(file, invariant=True, pageCompression=True, initialFontName=font)
    canvas.setCreator("steelenv")
    return canvas


def _draw_strokes(canvas: Canvas, strokes: Sequence[Stroke], pens: PenSet) -> None:
    canvas.setLineJoin(_ROUND_JOIN)
    for pen, (width, dashes) in pens.items():
        canvas.setLineWidth(width)
        canvas.setDash(list(dashes))
        for stroke in strokes:
            if stroke.pen is pen:
                canvas.addLiteral(_path(stroke.points, stroke.is_filled))


def _path(points: Sequence[complex], is_filled: bool = False) -> str:
    """Return the PDF operators that draw a polyline. This is several times quicker than ReportLab's paths."""
    first, *rest = (f"{point.real:.2f} {point.imag:.2f}" for point in points)
    paint = "B" if is_filled else "S"
    return f"{first} m {' l '.join(rest)} l {paint}"


def _draw_masks(canvas: Canvas, texts: Sequence[Text], trim: float) -> None:
    """Paint white behind each text, so that a line under it does not make it hard to read."""
    masks = []
    for text in texts:
        box = replace(text, height=text.height - 2 * trim).box if trim else text.box
        bottom, height = box.bottom + _MASK_INSET, box.height - 2 * _MASK_INSET
        masks.append(f"{box.left:.2f} {bottom:.2f} {box.width:.2f} {height:.2f} re f")
    white_fill, black_fill = "1 g", "0 g"
    pen_for_fraction_bars = f"[] 0 d {_FRACTION_BAR_WIDTH} w"
    canvas.addLiteral(f"{white_fill} {' '.join(masks)} {black_fill} {pen_for_fraction_bars}")


def _draw_texts(canvas: Canvas, texts: Sequence[Text]) -> None:
    text_object = canvas.beginText()
    for text in texts:
        direction = _reading_direction(text)
        for run in text.runs:
            start = text.centre + (run.start - text.width / 2) * direction
            if run.letters:
                text_object.setFont(text.font, run.size)
                _move_to(text_object, start, direction)
                text_object.textOut(run.letters)
            else:
                canvas.addLiteral(_path([start, start + run.width * direction]))
    canvas.drawText(text_object)


def _reading_direction(text: Text) -> complex:
    """Return rightwards or upwards, since a drawing is read from its bottom edge or its right edge."""
    if text.direction.real + text.direction.imag > 0:
        return text.direction
    return -text.direction


def _move_to(text_object: PDFTextObject, start: complex, direction: complex) -> None:
    cos, sin = direction.real, direction.imag
    text_object.setTextTransform(cos, sin, -sin, cos, round(start.real, 2), round(start.imag, 2))
