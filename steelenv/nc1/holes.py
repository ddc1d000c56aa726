"""The BO block: holes, slots, blind holes, countersinks and centre marks."""

import cmath
import math
from dataclasses import dataclass, field, replace

from steelenv.errors import UnsupportedNC1Error
from steelenv.nc1.faces import Face
from steelenv.nc1.lines import MAX_NUMBER, Row
from steelenv.steel.contour import Contour, Vertex, tidy
from steelenv.steel.piece import Blind, Countersink, Hole, Scribe
from steelenv.steel.section import Section


@dataclass
class Drilling:
    """What the BO rows put on one element. Holes and openings map to the lines that gave them."""

    holes: dict[Hole, int] = field(default_factory=dict)
    openings: dict[Contour, int] = field(default_factory=dict)
    marks: list[Scribe] = field(default_factory=list)


def read_drilling(rows: list[tuple[Face, Row]], section: Section) -> Drilling:
    drilling = Drilling()
    for face, row in sorted(rows, key=lambda entry: entry[1].letters[1] == "s"):
        x, q, diameter, depth, width, height, angle = row.numbers + [0.0] * (7 - len(row.numbers))
        kind, is_slot = row.letters[1], "l" in row.letters[2:4]
        if is_slot and row.letters[2] == "l":
            depth, width, height, angle = 0.0, depth, width, height
        if kind in ("g", "l"):
            raise UnsupportedNC1Error("threaded holes are not supported", row.line.number)
        if kind not in ("", "m", "s") or "".join(row.letters[2:]) not in ("", "l"):
            raise row.line.error(f"the letters '{''.join(row.letters[1:])}' have no meaning in a hole")
        if min(diameter, depth) < 0 or max(map(abs, row.numbers)) > MAX_NUMBER:
            raise row.line.error(f"a hole's diameter and depth must be from 0 to {MAX_NUMBER:,}")
        if not is_slot and (width or height):
            raise row.line.error("a slot's sizes are given without the letter l that marks a slot")
        blind = Blind(face.near, tidy(depth)) if 0 < depth < face.slab.thickness - 0.005 else None

        if kind == "s":
            sink = Countersink(face.near, tidy(diameter), tidy(angle), tidy(depth))
            _countersink(drilling, face, row, sink, is_slot)
        elif is_slot and width and height:
            if blind:
                raise UnsupportedNC1Error("blind rectangular pockets are not supported", row.line.number)
            opening = _rounded_rectangle(face, complex(x, q), diameter / 2, complex(width, height), angle)
            drilling.openings.setdefault(opening, row.line.number)
        elif kind == "m" or not tidy(diameter):
            drilling.marks.append(Scribe(face.near, (Vertex(*face.place(x, q)),)))
        else:
            travel = complex(width, height) * cmath.rect(1, math.radians(angle))
            middle = complex(x, q) + travel / 2  # the file gives the centre of a slot's first end
            heading = tidy(tidy(face.sense * math.degrees(cmath.phase(travel))) % 180) if travel else 0.0
            hole = Hole(
                *face.place(middle.real, middle.imag), tidy(diameter), tidy(abs(travel)), heading, blind
            )
            if _goes_on(hole, depth, face, section):
                cause = f"holes drilled on past the {face.slab.name} into more steel are not supported"
                raise UnsupportedNC1Error(cause, row.line.number)
            drilling.holes.setdefault(hole, row.line.number)
    return drilling


def _goes_on(hole: Hole, depth: float, face: Face, section: Section) -> bool:
    slab, half = face.slab, hole.diameter / 2 + abs(hole.reach.imag)
    start, tip = sorted((slab.level(face.near.other), slab.level(face.near, depth - 0.5)))
    for other in section.slabs if depth - 0.5 > slab.thickness else ():
        parallel = other.normal == slab.normal
        low, high = (other.low, other.high) if parallel else other.span
        in_line = parallel or abs(hole.q - other.middle) < half + other.thickness / 2
        if other != slab and in_line and low < tip and start < high:
            return True
    return False


def _countersink(drilling: Drilling, face: Face, row: Row, sink: Countersink, is_slot: bool) -> None:
    if is_slot or not 0 < sink.angle < 180:
        raise UnsupportedNC1Error("counterbores are not supported", row.line.number)
    centre = complex(*face.place(*row.numbers[:2]))
    hole = next((h for h in drilling.holes if abs(h.centre - centre) < 0.05 and not h.travel), None)
    if hole is None or hole.diameter >= sink.diameter:
        raise row.line.error("a countersink needs a smaller round hole at the same place")
    sinks = tuple(sorted({*hole.countersinks, sink}))
    if hole.blind or sum(s.cone_depth(hole.diameter) for s in sinks) > face.slab.thickness - 0.05:
        cause = "countersinks on a blind hole, or through the whole thickness, are not supported"
        raise UnsupportedNC1Error(cause, row.line.number)
    sunk = replace(hole, countersinks=sinks)
    drilling.holes = {sunk if h is hole else h: line for h, line in drilling.holes.items()}


def _rounded_rectangle(face: Face, first: complex, radius: float, size: complex, angle: float) -> Contour:
    """A slot that travels both ways: the corner circles' centres are `size` apart, turned by the angle."""
    x0, x1 = sorted((0, size.real))
    q0, q1 = sorted((0, size.imag))
    corners = {complex(x1, q0): -1j, complex(x1, q1): 1, complex(x0, q1): 1j, complex(x0, q0): -1}
    points = []
    for centre, outward in corners.items():
        points.append((centre + radius * outward, radius))
        if radius:
            points.append((centre + radius * outward * 1j, 0))
    turned = ((first + point * cmath.rect(1, math.radians(angle)), r) for point, r in points)
    return Contour.of((*face.place(p.real, p.imag), face.sense * r) for p, r in turned)
