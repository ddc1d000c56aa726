"""The bill of material lists a sheet's pieces and shop bolts, with their quantities and weights."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from steelenv.drawings.figure import Figure
from steelenv.drawings.prisms import with_shop_bolts
from steelenv.drawings.styles import Style
from steelenv.drawings.tables import draw_table
from steelenv.drawings.units import INCHES, MILLIMETRES, Units
from steelenv.steel.assembly import Assembly
from steelenv.steel.catalogue import find_shape
from steelenv.steel.designations import parse_designation
from steelenv.steel.inches import INCH, inches, round_up, sixteenths
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import round_area
from steelenv.steel.section import Kind, Section

_POUNDS_PER_CUBIC_MM = 0.2836 / INCH**3
_KILOGRAMS_PER_POUND = 0.45359237
_SERIES_NAMED_BY_WEIGHT = ("W", "M", "S", "HP", "C", "MC", "WT", "MT", "ST")
"""Their names give a depth and a weight: inches and lb/ft in W12X26, or mm and kg/m in W310X39."""
_ROOT_FILLETS = {Kind.BEAM: 4, Kind.CHANNEL: 2, Kind.TEE: 2}
"""An angle's one fillet is left out, since its rounded toes nearly make up for it."""

_METRIC_BOLTS = (6, 8, 10, 12, 16, 20, 22, 24, 27, 30, 36)
_METRIC_BOLT_LENGTH_STEP = 5

# These lengths are in sixteenths of an inch.
_FOOT = 12 * 16
_HOLE_CLEARANCE = 1
_BOLT_LENGTH_STEP = 4
_WASHER_AND_THREAD = 6
"""A bolt needs this much beyond its grip and its nut. The nut is about as thick as the bolt is wide."""

BillRow = dict[str, str]
"""A row holds its cells by their columns' headings. A column that it lacks is left blank."""


class _Bolt(NamedTuple):
    diameter: float
    length: float
    name: str
    grade: str


def draw_bill(rows: Sequence[BillRow], style: Style) -> Figure:
    cells = ([row.get(column, "") for column in style.bill_columns] for row in rows)
    weight = "MASS kg" if style.units is MILLIMETRES else "WEIGHT"
    headings = [weight if column == "WEIGHT" else column for column in style.bill_columns]
    return draw_table("BILL OF MATERIAL", headings, cells, style).figure


def format_quantity(count: int) -> str:
    return "ONE" if count == 1 else str(count)


def stock_description(piece: Piece) -> str:
    """Return the name of the piece's section, and say if it is bent."""
    return f"BENT {piece.section.name}" if piece.bends else piece.section.name


def piece_row(piece: Piece, count: int, units: Units = INCHES) -> BillRow:
    weight = count * _stock_pounds(piece)
    if units is MILLIMETRES:
        weight *= _KILOGRAMS_PER_POUND
    return {
        "QTY": str(count),
        "MARK": piece.mark,
        "DESCRIPTION": stock_description(piece),
        "LENGTH": _length_cell(piece.length, units),
        "GRADE": piece.grade,
        "WEIGHT": str(max(round(weight), 1)),
    }


def assembly_rows(assembly: Assembly, units: Units = INCHES) -> list[BillRow]:
    """Return rows for the assembly, its pieces and its bolts. Quantities cover all assemblies of its mark."""
    piece_rows = [
        piece_row(piece, assembly.quantity * assembly.count(piece), units) for piece in assembly.pieces
    ]
    assembly_row = {
        "QTY": format_quantity(assembly.quantity),
        "MARK": assembly.mark,
        "DESCRIPTION": assembly.role,
        "WEIGHT": str(sum(int(row["WEIGHT"]) for row in piece_rows)),
    }
    return [assembly_row, *piece_rows, *_bolt_rows(assembly, units)]


def _length_cell(millimetres: float, units: Units) -> str:
    steps = units.steps(millimetres)
    if units is INCHES and steps < _FOOT:
        return f"0'-{units.length(steps)}"
    return units.length(steps)


def _stock_pounds(piece: Piece) -> float:
    """Return the weight before any cut or hole: a plate's bounding rectangle, or a bar's full length."""
    section = piece.section
    series, sizes = parse_designation(section.name)
    if section.kind in _ROOT_FILLETS and series in _SERIES_NAMED_BY_WEIGHT and len(sizes) == 2:
        depth, weight = sizes
        if depth < section.depth / 2:
            return weight * piece.length / INCH / 12
        if find_shape(section.name):  # A user's C200X75 is no such name: it gives a width.
            return weight * piece.length / 1000 / _KILOGRAMS_PER_POUND
    area = round_area(piece) if piece.barrel else _flat_area(section)
    return area * piece.length * _POUNDS_PER_CUBIC_MM


def _flat_area(section: Section) -> float:
    slabs = section.slabs
    strips = sum(slab.thickness * (slab.span[1] - slab.span[0]) for slab in slabs)
    # Each corner lies in two slabs, one of either direction.
    corners = sum(a.thickness * b.thickness for a in slabs for b in slabs if a.normal < b.normal)
    fillets = _ROOT_FILLETS.get(section.kind, 0) * (1 - math.pi / 4) * section.radius**2
    return strips - corners + fillets


def _bolt_rows(assembly: Assembly, units: Units) -> list[BillRow]:
    bolt_for = _metric_bolt if units is MILLIMETRES else _inch_bolt
    counts: Counter[_Bolt] = Counter()
    for bore in with_shop_bolts(assembly).bores:
        if bore.grip:
            counts[bolt_for(bore.hole.diameter, bore.grip)] += assembly.quantity
    return [
        {
            "QTY": str(count),
            "DESCRIPTION": f"{bolt.name} BOLT",
            "LENGTH": _length_cell(bolt.length, units),
            "GRADE": bolt.grade,
            "REMARKS": "SHOP",
        }
        for bolt, count in sorted(counts.items())
    ]


def _inch_bolt(hole: float, grip: float) -> _Bolt:
    diameter = sixteenths(hole) - _HOLE_CLEARANCE
    length = round_up(sixteenths(grip) + diameter + _WASHER_AND_THREAD, _BOLT_LENGTH_STEP)
    return _Bolt(diameter * INCHES.step, length * INCHES.step, name=inches(diameter), grade="A325N")


def _metric_bolt(hole: float, grip: float) -> _Bolt:
    diameter = min(_METRIC_BOLTS, key=lambda bolt: abs(MILLIMETRES.standard_hole(bolt) - hole))
    length = round_up(grip + diameter + _WASHER_AND_THREAD * INCHES.step, _METRIC_BOLT_LENGTH_STEP)
    return _Bolt(diameter, length, name=f"M{diameter}", grade="8.8")
