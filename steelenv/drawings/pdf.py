"""Sheets as a vector PDF. The same sheets give the same bytes."""

import io
from collections.abc import Sequence

from reportlab.pdfgen.canvas import Canvas

from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.lettering import FONT_LOCK, Text
from steelenv.drawings.sheets import Sheet


def pdf(sheets: Sequence[Sheet]) -> bytes:
    file = io.BytesIO()
    with FONT_LOCK:
        canvas = new_canvas(file, sheets[0].usual_hole.font)
        for sheet in sheets:
            canvas.setPageSize(sheet.size)
            _strokes(canvas, sheet.figure)
            _texts(canvas, sheet.figure.texts)
            canvas.showPage()
        canvas.save()
    return file.getvalue()


def new_canvas(file: io.BytesIO, font: str | None = None) -> Canvas:
    canvas = Canvas(file, invariant=True, pageCompression=True, initialFontName=font)
    canvas.setCreator("steelenv")
    return canvas


def _strokes(canvas: Canvas, figure: Figure) -> None:
    """Written out directly, which is several times quicker than ReportLab's paths."""
    canvas.setLineJoin(1)
    for pen in Pen:
        width, dashes = pen.value
        canvas.setLineWidth(width)
        canvas.setDash(list(dashes))
        for stroke in (stroke for stroke in figure.strokes if stroke.pen is pen):
            first, *rest = (f"{point.real:.2f} {point.imag:.2f}" for point in stroke.points)
            canvas.addLiteral(f"{first} m {' l '.join(rest)} l {'B' if stroke.is_filled else 'S'}")


def _texts(canvas: Canvas, texts: Sequence[Text]) -> None:
    """Each on white, so that no line that passes under it makes it hard to read."""
    masks = (
        f"{a:.2f} {b + 0.5:.2f} {c - a:.2f} {d - b - 1:.2f} re f"
        for a, b, c, d in (text.box for text in texts)
    )
    canvas.addLiteral(f"1 g {' '.join(masks)} 0 g [] 0 d 0.4 w")
    letters = canvas.beginText()
    for text in texts:
        way = (
            text.way if text.way.real + text.way.imag > 0 else -text.way
        )  # read from below or from the right
        for run in text.runs:
            start = text.centre + (run.start - text.width / 2) * way
            if run.letters:
                letters.setFont(text.font, run.size)
                letters.setTextTransform(
                    way.real, way.imag, -way.imag, way.real, round(start.real, 2), round(start.imag, 2)
                )
                letters.textOut(run.letters)
            else:
                end = start + run.width * way
                canvas.addLiteral(f"{start.real:.2f} {start.imag:.2f} m {end.real:.2f} {end.imag:.2f} l S")
    canvas.drawText(letters)
