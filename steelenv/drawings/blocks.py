"""A sheet's tables: the title block, the revisions, the shop's notes and the bill of material."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from steelenv.drawings.bodies import with_shop_bolts
from steelenv.drawings.details import so_many
from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.lettering import Text, letter
from steelenv.drawings.styles import Style
from steelenv.steel.assembly import Assembly
from steelenv.steel.inches import INCH, feet_and_inches, inches, sixteenths
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind

_POUNDS = 0.2836 / INCH**3
"""In a cubic millimetre."""

Row = dict[str, str]


@dataclass(frozen=True)
class Revision:
    name: str
    date: str
    reason: str


@dataclass(frozen=True)
class Order:
    """What every sheet of a job says."""

    job: str
    project: str
    place: str
    customer: str
    drawn_by: str
    checked_by: str
    bolt: float
    style: Style
    revisions: tuple[Revision, ...]

    @property
    def usual_hole(self) -> float:
        return self.bolt + INCH / 16


def pounds(piece: Piece) -> float:
    """Of its stock: a plate's bounding rectangle, or a bar's full length."""
    slabs = piece.section.slabs
    overlaps = sum(a.thickness * b.thickness for a in slabs for b in slabs if a.normal < b.normal)
    area = sum(slab.thickness * (slab.span[1] - slab.span[0]) for slab in slabs) - overlaps
    if piece.kind in (Kind.BEAM, Kind.CHANNEL, Kind.TEE):  # their names give their weight a foot
        return float(piece.section.name.rpartition("X")[2]) * piece.length / INCH / 12
    return area * piece.length * _POUNDS


def piece_row(piece: Piece, count: int) -> Row:
    length = sixteenths(piece.length)
    return {
        "QTY": str(count),
        "MARK": piece.mark,
        "DESCRIPTION": "BENT " * bool(piece.bends) + piece.section.name,
        "LENGTH": feet_and_inches(length) if length >= 192 else f"0'-{inches(length)}",
        "GRADE": piece.grade,
        "WEIGHT": str(max(round(count * pounds(piece)), 1)),
    }


def assembly_rows(assembly: Assembly) -> list[Row]:
    """Quantities are for all of the assemblies of this mark."""
    rows = [piece_row(piece, assembly.quantity * assembly.count(piece)) for piece in assembly.pieces]
    weight = str(sum(int(row["WEIGHT"]) for row in rows))
    head = {
        "QTY": so_many(assembly.quantity),
        "MARK": assembly.mark,
        "DESCRIPTION": assembly.role,
        "WEIGHT": weight,
    }
    return [head, *rows, *_bolt_rows(assembly)]


def _bolt_rows(assembly: Assembly) -> list[Row]:
    """A bolt is a sixteenth thinner than its hole, and long enough for its grip, a washer and a nut."""
    bolts: Counter[tuple[int, int]] = Counter()
    for bore in (bore for bore in with_shop_bolts(assembly).bores if bore.grip):
        size = sixteenths(bore.hole.diameter) - 1
        bolts[size, -(-(sixteenths(bore.grip) + size + 6) // 4) * 4] += assembly.quantity
    return [
        {
            "QTY": str(count),
            "DESCRIPTION": f"{inches(size)} BOLT",
            "LENGTH": f"0'-{inches(length)}",
            "GRADE": "A325N",
            "REMARKS": "SHOP",
        }
        for (size, length), count in sorted(bolts.items())
    ]


def bill(rows: Sequence[Row], style: Style) -> Figure:
    return table(
        "BILL OF MATERIAL", style.bill, ([row.get(name, "") for name in style.bill] for row in rows), style
    )[0]


def revision_table(revisions: Sequence[Revision], style: Style) -> Figure:
    rows = ([revision.name, revision.date, revision.reason] for revision in revisions)
    return table("", ("REV", "DATE", "DESCRIPTION"), rows, style)[0]


def shop_notes(order: Order) -> tuple[Figure, Text]:
    """And the label that gives the usual hole."""
    hole, bolt = (inches(sixteenths(size)) for size in (order.usual_hole, order.bolt))
    heads = ("HOLES", "BOLTS", "ELECTRODE", "CLEANING", "PAINT")
    figure, cells = table(
        "UNLESS NOTED", heads, [(f'{hole}"', f'{bolt}" A325N', "E70XX", "SSPC-SP2", "1 S/C")], order.style
    )
    return figure, cells[len(heads)]


def title_block(order: Order, title: str, sheet: str, width: float) -> tuple[Figure, Text]:
    """With its lower right corner at the origin, and its revision's label. A strip fills `width`."""
    style, first = order.style, order.revisions[0]
    names = [("", style.fabricator, 14), ("PROJECT", order.project, 10), ("LOCATION", order.place, 9)]
    names += [("CUSTOMER", order.customer, 9), ("DESCRIPTION", title, 10)]
    small = [
        ("DRAWN", f"{order.drawn_by} {first.date}", 8),
        ("CHECKED", order.checked_by, 8),
        ("JOB NO.", order.job[1:], 11),
    ]
    last = [("SHEET", sheet, 17), ("REV", order.revisions[-1].name, 17)]
    if style.title == "corner":
        rows, width = [names[:1], names[1:3], names[3:], small + last], 400
    elif width > 1000:
        rows = [names + small + last]
    else:
        rows = [names[:4], names[4:] + small + last]
    figure, written = Figure(), {}
    for level, cells in enumerate(reversed(rows)):
        texts = [(letter(head, style, 6), letter(words, style, size)) for head, words, size in cells]
        needs = [max(head.width, words.width) + 8 for head, words in texts]
        edges = list(accumulate([-width, *(need + (width - sum(needs)) / len(needs) for need in needs)]))
        for (head, words), left, right in zip(texts, edges, edges[1:], strict=False):
            figure.rectangle(complex(left, 30 * level), complex(right, 30 * level + 30), Pen.OUTLINE)
            middle = complex((left + right) / 2, 30 * level + (11.5 if head.words else 15))
            written[head.words] = figure.write(words, middle)
            if head.words:
                figure.write(head, complex(left + 3 + head.width / 2, 30 * level + 25))
    return figure, written["REV"]


def table(
    title: str, heads: Sequence[str], rows: Iterable[Sequence[str]], style: Style
) -> tuple[Figure, list[Text]]:
    """With its upper left corner at the origin."""
    lines = [
        [letter(head, style, 7) for head in heads],
        *([letter(cell, style, 9) for cell in row] for row in rows),
    ]
    edges = list(
        accumulate([0, *(max(text.width for text in column) + 9 for column in zip(*lines, strict=True))])
    )
    figure, top, cells = Figure(), -15.0 * bool(title), []
    if title:
        figure.write(letter(title, style, 9), complex(edges[-1] / 2, -7.5))
    for n, line in enumerate(lines):
        figure.line(complex(0, top - 13 * n), complex(edges[-1], top - 13 * n))
        for text, left in zip(line, edges, strict=False):
            if text.words:
                cells.append(figure.write(text, complex(left + 4 + text.width / 2, top - 13 * n - 6.5)))
    bottom = top - 13 * len(lines)
    for edge in edges[1:-1]:
        figure.line(complex(edge, top), complex(edge, bottom))
    figure.rectangle(complex(0, bottom), complex(edges[-1], 0), Pen.OUTLINE)
    return figure, cells
