"""The tables that stand for a drawing in the first two tiers. They give every graded number."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from steelenv.errors import printable
from steelenv.steel.barrel import Barrel, End, RadialHole
from steelenv.steel.contour import Bevel, Contour, Side, Vertex, tidy
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.section import Kind, Slab

_BEVELS = (
    "Cut every bevel; a mitre that slopes through a thickness is given as one. A bevel takes a wedge off the "
    "steel of its own element, all along its edge. The wedge reaches so far in from the edge on the surface "
    "named, and so deep down the edge from that surface. Its angle is from the element's normal, and the "
    "root face is the part of the edge that stays square. A bevel stops square to its edge, but past a blunt "
    "outside corner between two straight edges of an outline it runs on until it leaves the steel."
)
_COUNTERSINKS = (
    "Cut every countersink. It is a cone with its diameter on the surface named, which narrows to the hole "
    "at its depth. Its angle is the cone's full angle."
)
_TURNS = "A turn is an angle about the X axis, in degrees from +Y towards +Z."
_SAWN_ENDS = (
    "Each end is one plane. A mitred end is so many degrees from square, and its long point is on the "
    "outside surface, at the x and the turn given."
)
_AIMED = "Each hole and slot has parallel sides, and is aimed at the axis from its turn. Slots run along x."
_REACHES = {
    Kind.PIPE: "Each row goes through only the one wall that is at its turn.",
    Kind.ROD: "Each row goes right through the rod.",
}
_END_NAMES = {End.START: "start", End.FAR: "far end"}
_ROOTS = {True: "half circle", False: "square"}
_LEAST_SETBACK = 0.2
"""Exporters write rounding noise as bevels. One that is narrower than this is far inside every limit."""


def is_plain_plate(piece: Piece) -> bool:
    """Return whether it is a rectangular plate with at most one even grid of plain round holes."""
    if piece.kind is not Kind.PLATE or piece.bends:
        return False
    (plate,) = piece.elements
    if plate.openings or plate.outline != Contour.rectangle(0, 0, piece.length, piece.section.width):
        return False
    xs, ys = _hole_lines(plate)
    full_grid = {Hole(x, y, plate.holes[0].diameter) for x in xs for y in ys}
    return full_grid == set(plate.holes) and _is_evenly_spaced(xs) and _is_evenly_spaced(ys)


def plate_table(piece: Piece) -> str:
    """Return the one table that describes a plain plate."""
    return markdown_table(("requirement", "value"), [*_stock_facts(piece), *_plate_facts(piece)])


def element_tables(piece: Piece) -> Iterator[str]:
    """Yield the paragraphs and tables that describe any piece, element by element."""
    if piece.barrel:
        yield from _round_tables(piece, piece.barrel)
        return
    yield markdown_table(("requirement", "value"), _stock_facts(piece))
    yield from _legend(piece)
    for slab, element in piece.placed():
        yield f"## {slab.name[0].upper()}{slab.name[1:]}"
        low, high = _surface(slab, Side.LOW), _surface(slab, Side.HIGH)
        yield f"Thickness {_mm(slab.thickness)}, from {low} to {high}."
        yield f"Outline:\n\n{_contour_table(slab, element.outline)}"
        for number, contour in enumerate(element.openings, 1):
            yield f"Opening {number}:\n\n{_contour_table(slab, contour)}"
        if element.holes:
            yield f"Holes, by their middles:\n\n{_hole_table(slab, element.holes)}"


def markdown_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table without the columns that are empty."""
    columns = [(head, "---", *cells) for head, *cells in zip(heads, *rows, strict=True) if any(cells)]
    lines = []
    for cells in zip(*columns, strict=True):
        escaped = [printable(cell).replace("|", "\\|") for cell in cells]
        lines.append(f"| {' | '.join(escaped)} |")
    return "\n".join(lines)


def _hole_lines(plate: Element) -> tuple[list[float], list[float]]:
    """Return where the holes lie along the plate, and where across it."""
    return sorted({hole.x for hole in plate.holes}), sorted({hole.q for hole in plate.holes})


def _is_evenly_spaced(positions: Sequence[float]) -> bool:
    spacings = {tidy(after - before) for before, after in pairwise(positions)}
    return len(spacings) <= 1


def _stock_facts(piece: Piece) -> list[tuple[str, str]]:
    return [("mark", piece.mark), ("section", piece.section.name), ("length", _mm(piece.length))]


def _plate_facts(piece: Piece) -> Iterator[tuple[str, str]]:
    yield "width", _mm(piece.section.width)
    yield "thickness", _mm(piece.section.depth)
    yield "holes", str(len(piece.holes))
    if not piece.holes:
        return
    yield "hole diameter", _mm(piece.holes[0].diameter)
    for axis, positions in zip(("length", "width"), _hole_lines(piece.elements[0]), strict=True):
        yield f"holes along the {axis}", str(len(positions))
        yield f"first hole from the edge, along the {axis}", _mm(positions[0])
        if len(positions) > 1:
            yield f"spacing along the {axis}", _mm(positions[1] - positions[0])


def _round_tables(piece: Piece, barrel: Barrel) -> Iterator[str]:
    sizes = [("outside diameter", _mm(piece.section.depth))]
    if piece.kind is Kind.PIPE:
        sizes.append(("wall thickness", _mm(piece.section.web_thickness)))
    yield markdown_table(("requirement", "value"), [*_stock_facts(piece), *sizes])
    legend = [_TURNS, _SAWN_ENDS]
    if barrel.holes or barrel.end_slots:
        legend += [_AIMED, _REACHES[piece.kind]]
    yield " ".join(legend)

    ends = [
        (_END_NAMES[sawn.end], _mm(sawn.tip), _mm(sawn.angle), _mm(sawn.turn) if sawn.angle else "")
        for sawn in barrel.ends
    ]
    yield f"Ends:\n\n{markdown_table(('end', 'x', 'degrees from square', 'turn of the long point'), ends)}"
    if barrel.holes:
        holes = [
            (_mm(hole.x), _mm(hole.turn), _mm(hole.diameter), _slot_length(hole)) for hole in barrel.holes
        ]
        heads = ("x", "turn", "diameter", "slot length overall")
        yield f"Holes, by their middles:\n\n{markdown_table(heads, holes)}"
    if barrel.end_slots:
        slots = [
            (_END_NAMES[slot.end], _mm(slot.turn), _mm(slot.width), _mm(slot.root), _ROOTS[slot.is_rounded])
            for slot in barrel.end_slots
        ]
        slot_heads = ("open at", "turn", "width", "x of the deepest point", "closed end")
        yield f"End slots:\n\n{markdown_table(slot_heads, slots)}"


def _slot_length(hole: RadialHole) -> str:
    return _mm(hole.diameter + hole.travel) if hole.travel else ""


def _legend(piece: Piece) -> Iterator[str]:
    """Yield the paragraphs that say how to read the tables, for only the features that the piece has."""
    if len(piece.elements) > 1:
        yield "The piece is the union of the elements below, less their openings and holes."
    contours = [contour for element in piece.elements for contour in element.contours]
    vertices = [vertex for contour in contours for vertex in contour.vertices]
    outlines = "Each outline is closed, and is taken through its element's thickness."
    if any(vertex.radius for vertex in vertices):
        outlines += (
            " A radius makes the edge to the next point an arc of at most 180 degrees."
            " A positive radius turns anticlockwise, with the table's first axis to the right"
            " and its second up."
        )
    yield outlines
    if any(_real_bevels(vertex) for vertex in vertices):
        yield _BEVELS
    if any(hole.countersinks for hole in piece.holes):
        yield _COUNTERSINKS


def _contour_table(slab: Slab, contour: Contour) -> str:
    rows = []
    for vertex in contour.vertices:
        radius = _mm(vertex.radius) if vertex.radius else ""
        bevels = _real_bevels(vertex)
        wedges = "; ".join(_wedge(slab, bevel) for bevel in bevels)
        root_face = ""
        if bevels:
            root_face = _mm(max(slab.thickness - sum(bevel.depth for bevel in bevels), 0))
        rows.append((_mm(vertex.x), _mm(vertex.q), radius, wedges, root_face))
    heads = ("x", slab.across, "radius", "bevel on the edge to the next point", "root face")
    return markdown_table(heads, rows)


def _real_bevels(vertex: Vertex) -> list[Bevel]:
    return [bevel for bevel in vertex.bevels if bevel.setback >= _LEAST_SETBACK]


def _wedge(slab: Slab, bevel: Bevel) -> str:
    surface = _surface(slab, bevel.side)
    return f"{_mm(bevel.setback)} in at {surface}, {_mm(bevel.depth)} deep, {_mm(bevel.angle)} degrees"


def _hole_table(slab: Slab, holes: Sequence[Hole]) -> str:
    rows = []
    for hole in holes:
        slot_length = slot_angle = blind = ""
        if hole.travel:
            slot_length, slot_angle = _mm(hole.diameter + hole.travel), _mm(hole.angle)
        if hole.blind:
            blind = f"{_mm(hole.blind.depth)} deep from {_surface(slab, hole.blind.side)}"
        countersinks = "; ".join(
            f"diameter {_mm(sink.diameter)} at {_surface(slab, sink.side)}, "
            f"{_mm(sink.cone_depth(hole.diameter))} deep, {_mm(sink.angle)} degrees"
            for sink in hole.countersinks
        )
        rows.append(
            (_mm(hole.x), _mm(hole.q), _mm(hole.diameter), slot_length, slot_angle, blind, countersinks)
        )
    slot_heads = ("slot length overall", f"slot angle from x towards {slab.across}")
    return markdown_table(("x", slab.across, "diameter", *slot_heads, "blind", "countersink"), rows)


def _surface(slab: Slab, side: Side) -> str:
    return f"{slab.normal} = {_mm(slab.level(side))}"


def _mm(value: float) -> str:
    return f"{tidy(value):.4f}".rstrip("0").rstrip(".")
