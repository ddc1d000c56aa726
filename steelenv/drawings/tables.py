"""This module draws a ruled table, and the two small ones that every sheet has: revisions and shop notes."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.shop_order import Revision, ShopOrder
from steelenv.drawings.styles import Style
from steelenv.steel.corners import COPE_RADIUS

_TITLE_SIZE = 9
_HEADING_SIZE = 7
_CELL_SIZE = 9
_TITLE_HEIGHT = 15.0
_ROW_HEIGHT = 13
_CELL_INDENT = 4
_COLUMN_PADDING = 9
"""A column is this much wider than its widest text."""


class DrawnTable(NamedTuple):
    figure: Figure
    rows: list[list[Text]]
    """The texts that are written in each row below the headings. An empty cell has none."""


def draw_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], style: Style
) -> DrawnTable:
    """Return a table with its upper left corner at the origin. An empty title takes no room."""
    lines = [[typeset(heading, style, _HEADING_SIZE) for heading in headings]]
    lines += [[typeset(cell, style, _CELL_SIZE) for cell in row] for row in rows]
    widths = [max(text.width for text in column) + _COLUMN_PADDING for column in zip(*lines, strict=True)]
    *lefts, right = accumulate(widths, initial=0.0)

    figure = Figure()
    top = 0.0
    if title:
        figure.write(typeset(title, style, _TITLE_SIZE), complex(right / 2, -_TITLE_HEIGHT / 2))
        top = -_TITLE_HEIGHT
    written = []
    for number, line in enumerate(lines):
        y = top - _ROW_HEIGHT * number
        figure.line(complex(0, y), complex(right, y))
        written.append(_write_row(figure, line, lefts, y - _ROW_HEIGHT / 2))
    bottom = top - _ROW_HEIGHT * len(lines)
    for x in lefts[1:]:
        figure.line(complex(x, top), complex(x, bottom))
    figure.rectangle(complex(0, bottom), complex(right, 0), Pen.OUTLINE)
    return DrawnTable(figure=figure, rows=written[1:])


def _write_row(figure: Figure, texts: list[Text], lefts: list[float], y: float) -> list[Text]:
    return [
        figure.write(text, complex(left + _CELL_INDENT + text.width / 2, y))
        for text, left in zip(texts, lefts, strict=True)
        if text.words
    ]


def draw_revision_table(revisions: Sequence[Revision], style: Style) -> Figure:
    rows = ([revision.name, revision.date, revision.reason] for revision in revisions)
    return draw_table("", ("REV", "DATE", "DESCRIPTION"), rows, style).figure


def draw_shop_notes(order: ShopOrder) -> tuple[Figure, Text]:
    """Return the table of the shop's defaults, and the label in it that gives the usual hole."""
    defaults = order.defaults
    # A shop that leaves its usual hole to the notes does the same with a cope's corner. A metric one must,
    # since no reader would assume half an inch.
    style = order.style
    if not style.calls_out_usual_holes or (style.is_metric and not style.prints_cope_radius):
        radius = order.style.units.size(COPE_RADIUS)
        defaults["COPE RADIUS"] = radius + order.style.units.mark
    table = draw_table("UNLESS NOTED", list(defaults), [list(defaults.values())], order.style)
    return table.figure, table.rows[0][0]
