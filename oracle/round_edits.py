"""These functions change a pipe or a rod, or write source for a change that no NC1 file could describe."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from steelenv.oracle.amounts import PATCH, THIN_STEEL
from steelenv.oracle.figures import number
from steelenv.oracle.recipe import EditedScripts, Variant, oracle_variant
from steelenv.oracle.round_source import stock_sketch
from steelenv.oracle.snippets import cut
from steelenv.steel.barrel import End, EndSlot, RadialHole, SawnEnd
from steelenv.steel.piece import Piece
from steelenv.steel.round_soundness import round_fault
from steelenv.steel.round_work import barrel_of, drilled, round_area, slotted
from steelenv.steel.section import Kind, Section

PATCH_VOLUME = PATCH**2
"""This is more than any patch here takes or adds."""
_CLEARANCE = 4
"""A patch keeps this far from any cut, which is over twice the widest limit."""
_NEGLIGIBLE_SHARE = 0.02
"""A change of under this share of the volume is well inside that limit."""


def with_section(piece: Piece, wider: float = 0, thicker: float = 0) -> Piece:
    """Return the piece with a larger diameter, or a pipe with a thicker wall."""
    name, diameter = piece.section.name, piece.section.depth + wider
    if piece.kind is Kind.ROD:
        return replace(piece, section=Section.rod(name, diameter))
    return replace(piece, section=Section.pipe(name, diameter, piece.section.web_thickness + thicker))


def thickened(piece: Piece, extra: float) -> Piece:
    """Return the piece with more of what `thickness` measures: a pipe's wall, or a rod's diameter."""
    return with_section(piece, wider=extra) if piece.kind is Kind.ROD else with_section(piece, thicker=extra)


def stretched(piece: Piece, extra: float) -> Piece:
    """Return the piece with its far end, and the slots in it, moved out."""
    barrel = barrel_of(piece)
    slots = [
        replace(slot, root=slot.root + extra) if slot.end is End.FAR else slot for slot in barrel.end_slots
    ]
    far = replace(barrel.far, tip=barrel.far.tip + extra)
    return replace(piece, barrel=replace(barrel, far=far, end_slots=tuple(slots)))


def each_hole(piece: Piece, change: Callable[[RadialHole], RadialHole | None]) -> Piece:
    """Return the piece with each hole changed, or left out where the change gives None."""
    barrel = barrel_of(piece)
    return replace(piece, barrel=replace(barrel, holes=tuple(filter(None, map(change, barrel.holes)))))


def at_each_station(piece: Piece, change: Callable[[RadialHole], RadialHole | None]) -> Iterator[Piece]:
    """Yield the piece with the holes at one x changed, for each x in turn."""

    def changed_at(x: float) -> Piece:
        return each_hole(piece, lambda hole: change(hole) if hole.x == x else hole)

    return map(changed_at, sorted({hole.x for hole in piece.holes}))


def each_slot(piece: Piece, change: Callable[[EndSlot], EndSlot | None]) -> Piece:
    """Return the piece with each end slot changed, or left out where the change gives None."""
    barrel = barrel_of(piece)
    return replace(
        piece, barrel=replace(barrel, end_slots=tuple(filter(None, map(change, barrel.end_slots))))
    )


def at_each_mitre(piece: Piece, change: Callable[[SawnEnd], SawnEnd]) -> Iterator[Piece]:
    """Yield the piece with one mitre changed, for each in turn."""
    barrel = barrel_of(piece)
    if barrel.start.angle:
        yield replace(piece, barrel=replace(barrel, start=change(barrel.start)))
    if barrel.far.angle:
        yield replace(piece, barrel=replace(barrel, far=change(barrel.far)))


def without_each_cut(piece: Piece) -> Iterator[Piece]:
    """Yield the piece without one mitre, or without the slots of one end, for each in turn."""

    def unslotted(end: End) -> Piece:
        return each_slot(piece, lambda slot: None if slot.end is end else slot)

    yield from at_each_mitre(piece, lambda sawn: replace(sawn, angle=0))
    yield from (edited for edited in map(unslotted, End) if edited != piece)


def drilled_through(piece: Piece) -> Piece:
    """Return the piece with every hole in both walls."""
    for hole in barrel_of(piece).holes:
        piece = drilled(piece, hole.x, hole.turn, hole.diameter, hole.travel)
    return piece


def notched(piece: Piece, depth: float) -> Iterator[Piece]:
    """Yield the piece with a shallow notch in an end that is square and has no slot."""
    barrel = barrel_of(piece)
    width = min(PATCH, (piece.section.bore or piece.section.depth) / 2)
    for sawn in barrel.ends:
        is_plain = not sawn.angle and all(slot.end is not sawn.end for slot in barrel.end_slots)
        edited = slotted(piece, sawn.end, 90, width, depth)
        is_slight = is_negligible(piece, width * depth * piece.section.depth)
        if is_plain and is_slight and width > 3 * depth and not round_fault(edited):
            yield edited


def is_negligible(piece: Piece, volume: float) -> bool:
    """Return whether so much steel is too little to fail the volume, even if cuts take half of the stock."""
    return volume < _NEGLIGIBLE_SHARE * round_area(piece) * piece.length / 2


def clear_spots(piece: Piece) -> Iterator[tuple[float, float]]:
    """Yield the x and the turn of places that have room for a patch."""
    room = min(PATCH + _CLEARANCE, 0.8 * (piece.section.bore or piece.section.depth))
    if room < PATCH:
        return
    for share, turn in ((0.45, 65), (0.3, 155), (0.7, 20), (0.55, 110)):
        x = round(piece.ends[0] + share * piece.length, 1)
        if not round_fault(drilled(piece, x, turn, room, travel=PATCH + 2 * _CLEARANCE)):
            yield x, turn


def core(piece: Piece, radius: float) -> str:
    """Return source for a cylinder about the axis, which is longer than the piece."""
    base = f"({number(piece.ends[0] - 1)}, 0, 0)"
    return f"cq.Solid.makeCylinder({number(radius)}, {number(piece.length + 2)}, {base}, (1, 0, 0))"


def radial(x: float, turn: float, sketch: str) -> str:
    """Return source for a sketch that is extruded from the axis, out through the steel at a turn."""
    solid = f'cq.Workplane("XZ").center({number(x)}, 0){sketch}.extrude(-diameter).val()'
    return f"{solid}.rotate((0, 0, 0), (1, 0, 0), {number(turn)})"


def hole_sketch(hole: RadialHole) -> str:
    """Return the call that draws a hole or a slot."""
    if hole.travel:
        return f".slot2D({number(hole.diameter + hole.travel)}, {number(hole.diameter)})"
    return f".circle({number(hole.diameter / 2)})"


def patch(piece: Piece, x: float, turn: float, inner: float, outer: float) -> str:
    """Return source for a small square of the shell between two radii."""
    square = radial(x, turn, f".rect({PATCH / 2}, {PATCH / 2})")
    return f"{square}.intersect({core(piece, outer)}).cut({core(piece, inner)})"


def pocketed(piece: Piece, depth: float) -> EditedScripts:
    """Yield the piece with a square pocket of even depth in its outside, which stops short of mid-wall."""
    radius = piece.section.depth / 2
    if piece.section.web_thickness > 2 * depth + THIN_STEEL and is_negligible(piece, PATCH_VOLUME):
        for x, turn in clear_spots(piece):
            yield oracle_variant(piece, cut(patch(piece, x, turn, radius - depth, radius + 1)))


def from_other_stock(piece: Piece, sketch: str) -> Variant:
    """Return the variant whose stock is extruded from another sketch, and then cut as the oracle cuts it."""
    variant = oracle_variant(piece)
    return Variant(script=variant.script.replace(stock_sketch(piece), sketch))
