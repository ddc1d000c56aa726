"""These mutants hide a fault by a root, a toe or an edge, where the verifier allows more than elsewhere."""

import math

import shapely

from steelenv.oracle.amounts import (
    MARGIN_OVER,
    MARGIN_UNDER,
    THIN_STEEL,
)
from steelenv.oracle.figures import number
from steelenv.oracle.limits import Limits
from steelenv.oracle.mutants.registry import mutant
from steelenv.oracle.reading import (
    Root,
    Spot,
    has_blind_holes,
    has_no_hole_near,
    is_negligible_volume,
    is_sawn_square,
    is_whole_at,
    midspan,
    root_radius,
    roots,
)
from steelenv.oracle.recipe import EditedScripts, oracle_variant
from steelenv.oracle.snippets import block, cut, union, vector
from steelenv.steel.contour import Side, tidy
from steelenv.steel.piece import Piece
from steelenv.steel.plan import blank
from steelenv.steel.section import Kind

_MARK_LENGTH = 4
"""How far along the piece a small boss or pocket runs. It is only a choice."""
_GAP_TO_HOLES = 9
"""How far along the piece a mark in a root keeps from any hole."""
_PAST_THE_RADIUS = 0.7
"""A patch 1 mm wide that is centred this far past the end of a radius is just clear of it."""


@mutant("thickness")
def groove_at_the_root(piece: Piece, limits: Limits) -> EditedScripts:
    """Where a fillet may add steel, none may be missing."""
    root = _first_root(piece)
    if not root:
        return
    height_above_root = 3
    least_thickness = 3
    slab = root.upright
    spot = Spot(slab=slab, x=midspan(piece), q=root.z + height_above_root * root.dz)
    half_room = 5
    room = shapely.box(spot.x - _GAP_TO_HOLES, spot.q - half_room, spot.x + _GAP_TO_HOLES, spot.q + half_room)
    is_clear = has_no_hole_near(piece, spot.x, _GAP_TO_HOLES) and blank(piece.element(slab.name)).contains(
        room
    )
    if is_clear and slab.thickness > least_thickness:
        # It is deeper than the thickness limit, and within the outline's.
        yield oracle_variant(piece, cut(block(spot, _side_towards(root.dy), depth=0.9, length=8, width=4)))


@mutant("thickness")
def boss_behind_a_root(piece: Piece, limits: Limits) -> EditedScripts:
    """The boss is on the outer face, where it adds to the overall size. No fillet belongs there."""
    root = _first_root(piece)
    if not root:
        return
    x, side = midspan(piece), _MARK_LENGTH
    if root.level.outer:
        spot = Spot(slab=root.level, x=x, q=root.y + side / 2 * root.dy)
    else:
        spot = Spot(slab=root.upright, x=x, q=root.z)
    room = shapely.Point(spot.x, spot.q).buffer(side + 1)
    is_clear = has_no_hole_near(piece, x, _GAP_TO_HOLES) and blank(piece.element(spot.slab.name)).contains(
        room
    )
    if is_clear and spot.slab.outer:
        height = limits.thickness + MARGIN_OVER
        boss = block(spot, spot.slab.outer, depth=-height, length=side, width=side)
        fails = ["thickness", "outline_bbox"] if height > limits.bbox else ["thickness"]
        yield oracle_variant(piece, union(boss), fails=fails)


@mutant("thickness")
def patch_by_an_edge(piece: Piece, limits: Limits) -> EditedScripts:
    """A rebate reaches only a little further in than the outline may be off."""
    slab, width = piece.section.slabs[0], limits.outline + 3 * MARGIN_OVER
    spot = Spot(slab=slab, x=midspan(piece), q=width / 2)
    if piece.kind is Kind.PLATE and slab.thickness > THIN_STEEL and is_whole_at(piece, spot.x):
        rebate = block(
            spot, Side.HIGH, depth=limits.thickness + MARGIN_OVER, length=_MARK_LENGTH, width=width
        )
        yield oracle_variant(piece, cut(rebate))


@mutant("thickness")
def patch_by_a_fillet(piece: Piece, limits: Limits) -> EditedScripts:
    """A flat boss stands where the largest fillet has run out, and a larger one would not have."""
    root, x = _first_root(piece), midspan(piece)
    if not root or not is_whole_at(piece, x):
        return
    from_root = max(root_radius(piece.section), limits.outline) + _PAST_THE_RADIUS
    if piece.section.width > 2 * (from_root + root.level.thickness + root.upright.thickness):
        spot = Spot(slab=root.level, x=x, q=root.y + root.dy * from_root)
        height = limits.thickness + MARGIN_OVER
        boss = block(spot, _side_towards(root.dz), depth=-height, length=_MARK_LENGTH, width=1)
        yield oracle_variant(piece, union(boss))


@mutant("outline_shape")
def notch_in_a_root(piece: Piece, limits: Limits) -> EditedScripts:
    """The notch goes less than the limit into either element, and further than that into the corner."""
    root, x = _first_root(piece), midspan(piece)
    if not root or piece.kind is Kind.TUBE or not is_whole_at(piece, x):
        return
    depth = (limits.outline + 2 * MARGIN_OVER) / math.sqrt(2)
    overhang = 0.2  # how far the cutter stands out of the steel, so that the notch is open
    if min(root.upright.thickness, root.level.thickness) > 3 * depth:
        offset, side = (overhang - depth) / 2, number(depth + overhang)
        centre = vector((x, root.y + root.dy * offset, root.z + root.dz * offset))
        yield oracle_variant(
            piece, cut(f"cq.Workplane().box({_MARK_LENGTH}, {side}, {side}).translate({centre})")
        )


@mutant("thickness")
def patch_by_a_tube_corner(piece: Piece, limits: Limits) -> EditedScripts:
    """A flat pocket lies where the largest corner radius has run out."""
    root, x = _first_root(piece), midspan(piece)
    if not root or piece.kind is not Kind.TUBE or not is_whole_at(piece, x):
        return
    radius, wall = root_radius(piece.section), piece.section.web_thickness
    room_for_pocket = 2
    if wall > THIN_STEEL and piece.section.width > 2 * (radius + wall + room_for_pocket):
        spot = Spot(slab=root.level, x=x, q=root.y + root.dy * (radius + _PAST_THE_RADIUS))
        pocket = block(
            spot, spot.inner.other, depth=limits.thickness + MARGIN_OVER, length=_MARK_LENGTH, width=1
        )
        yield oracle_variant(piece, cut(pocket))


@mutant("thickness")
def heel_tapered(piece: Piece, limits: Limits) -> EditedScripts:
    """A narrow slope runs under an angle's heel. Laid flat on that, the solid would seem to have no fault."""
    if piece.kind is not Kind.ANGLE or not is_sawn_square(piece):
        return
    width, depth = 10, limits.thickness + 4 * MARGIN_OVER
    most_mean_area = 4  # the wedge's mean section is half its width times its depth
    is_clear = all(hole.q > hole.diameter + hole.travel + width for hole in piece.holes)
    if is_clear and is_negligible_volume(piece, most_mean_area * piece.length):
        start, end = map(number, piece.ends)
        triangle = f'cq.Workplane("XZ").polyline([({start}, 0), ({end}, 0), ({start}, {depth:g})]).close()'
        yield oracle_variant(piece, cut(f"{triangle}.extrude({width}, both=True)"))


@mutant("thickness")
def leg_tapered_to_its_toe(piece: Piece, limits: Limits) -> EditedScripts:
    """Laid on the taper, the solid has its thinnest steel just where a toe's radius could begin."""
    if piece.kind is not Kind.ANGLE or not is_sawn_square(piece) or has_blind_holes(piece):
        return
    leg = piece.section.slabs[1]
    toe = leg.span[1]
    start = toe / 4
    # The taper is just past the limit at one thickness from the toe, and so a little deeper at the toe.
    depth = (limits.thickness + 2 * MARGIN_OVER) * (toe - start) / (toe - leg.thickness - start)
    if is_negligible_volume(piece, (toe - start) * depth * piece.length / 2):
        plane = f'cq.Workplane("YZ", origin=({number(piece.ends[0])}, 0, 0))'
        triangle = f"[(0, {number(start)}), ({number(depth)}, {number(toe)}), (0, {number(toe)})]"
        yield oracle_variant(
            piece, cut(f"{plane}.polyline({triangle}).close().extrude({number(piece.length)})")
        )


@mutant("outline_shape")
def tube_slit_open(piece: Piece, limits: Limits) -> EditedScripts:
    """A slit goes through one corner, where the least steel that a tube may have is thin."""
    section, x = piece.section, midspan(piece)
    if piece.kind is Kind.TUBE and is_whole_at(piece, x):
        width, half_length = 0.4, 10
        reach = 6 * section.web_thickness  # enough to go right through the corner
        corner = f'cq.Workplane("YZ", origin=({number(x)}, {number(section.width / 2)}, {section.depth}))'
        sketch = f"{corner}.transformed(rotate=(0, 0, 45)).rect({number(reach)}, {width})"
        yield oracle_variant(piece, cut(f"{sketch}.extrude({half_length}, both=True)"))


@mutant("outline_shape")
def tube_slit_to_a_point(piece: Piece, limits: Limits) -> EditedScripts:
    """A hairline along a wall's inner face opens a corner, so that the inside meets the outside."""
    section, x = piece.section, midspan(piece)
    width, half_length, spare = 0.4, 40, 5
    if piece.kind is Kind.TUBE and is_whole_at(piece, x, reach=half_length + spare):
        y = section.width / 2 - section.web_thickness
        triangle = [(x - half_length, y), (x - half_length, y + width), (x + half_length, y)]
        height = number(2 * section.flange_thickness)
        yield oracle_variant(piece, cut(f"cq.Workplane().polyline({triangle}).close().extrude({height})"))


@mutant("outline_shape")
def tube_slit_by_a_tapered_wall(piece: Piece, limits: Limits) -> EditedScripts:
    """A wall's inner face leans out through the corner, so the solid can also be laid askew, on that face."""
    section = piece.section
    is_plain = all(len(element.outline.vertices) == 4 and not element.openings for element in piece.elements)
    if piece.kind is Kind.TUBE and is_plain:
        # The wall stays within the thickness limit, and most of its inner face leans.
        y, gap = section.web_thickness - section.width / 2, limits.thickness - MARGIN_UNDER
        triangle = [(tidy(y), 0), (tidy(y - gap), 0), (tidy(y), tidy(0.7 * section.depth))]
        wedge = f'cq.Workplane("YZ").polyline({triangle}).close().extrude({number(piece.length)})'
        yield oracle_variant(piece, cut(wedge))


@mutant("thickness")
def slanted_slit_in_a_toe(piece: Piece, limits: Limits) -> EditedScripts:
    """The slit runs through the flange at a slant, so there is steel both above and below it."""
    x = midspan(piece)
    if piece.kind is not Kind.BEAM or not is_whole_at(piece, x, reach=40):
        return
    flange = roots(piece.section)[0].level
    width, degrees, depth = 0.06, 53, limits.outline + MARGIN_OVER
    thinnest, thickest = 3, 11  # a chosen range of light flanges
    if thinnest < flange.thickness < thickest:
        centre = vector((x, flange.span[1], flange.middle))
        blade = f"cq.Workplane().box({width}, {number(2 * depth)}, {number(3 * flange.thickness)})"
        slit = f"{blade}.rotate((0, 0, 0), (0, 1, 0), {degrees}).translate({centre})"
        yield oracle_variant(piece, f"slit = {slit}", cut("slit"))


def _first_root(piece: Piece) -> Root | None:
    """Return one inside corner of the section, or None for a plate."""
    return next(iter(roots(piece.section)), None)


def _side_towards(sign: int) -> Side:
    return Side.HIGH if sign > 0 else Side.LOW
