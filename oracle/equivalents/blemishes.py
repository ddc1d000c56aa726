"""These equivalents have a deburr, a scratch or a nick that is within the limits, but easy to misread."""

from steelenv.oracle.amounts import (
    FLARE_WIDTH,
    LARGE_HOLE,
    LEAST_THICKNESS_TO_FLARE,
    MARGIN_UNDER,
    PATCH,
    PATCH_ROOM,
    SMALL_HOLE,
    THIN_STEEL,
)
from steelenv.oracle.equivalents.registry import equivalent
from steelenv.oracle.figures import number
from steelenv.oracle.limits import Limits
from steelenv.oracle.reading import Spot, is_negligible_volume, is_whole_at, lone_holes, midspan, spots
from steelenv.oracle.recipe import EditedScripts, oracle_variant
from steelenv.oracle.snippets import block, cut, cylinder, flare, vector
from steelenv.steel.contour import Side
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind


@equivalent
def deburred_hole(piece: Piece, limits: Limits) -> EditedScripts:
    """The hole has the largest deburr that is allowed, on both sides."""
    for slab, hole in lone_holes(piece, margin=1):
        if slab.thickness > THIN_STEEL:
            deburrs = [flare(slab, hole, side, width=limits.deburr, depth=limits.deburr) for side in Side]
            yield oracle_variant(piece, *map(cut, deburrs))


@equivalent
def square_deburr(piece: Piece, limits: Limits) -> EditedScripts:
    width, depth = 0.3, 0.4
    for slab, hole in lone_holes(piece, margin=1):
        if slab.thickness > THIN_STEEL:
            yield oracle_variant(
                piece, cut(cylinder(slab, hole.centre, Side.HIGH, hole.diameter / 2 + width, depth))
            )


@equivalent
def steep_deburr(piece: Piece, limits: Limits) -> EditedScripts:
    """Below its first half millimetre, the deburr is within 0.2 mm of the wall."""
    for slab, hole in lone_holes(piece, margin=1):
        if slab.thickness > LEAST_THICKNESS_TO_FLARE:
            yield oracle_variant(piece, cut(flare(slab, hole, Side.HIGH, width=0.3, depth=1)))


@equivalent
def shallow_flare(piece: Piece, limits: Limits) -> EditedScripts:
    """The flare is wider than a deburr, but no deeper."""
    for slab, hole in lone_holes(piece, margin=3):
        if slab.thickness > LEAST_THICKNESS_TO_FLARE and hole.diameter > SMALL_HOLE:
            yield oracle_variant(
                piece,
                cut(flare(slab, hole, Side.HIGH, width=FLARE_WIDTH, depth=limits.deburr - MARGIN_UNDER)),
            )


@equivalent
def recess_up_to_a_hole(piece: Piece, limits: Limits) -> EditedScripts:
    """The recess's side runs into the hole's wall at a tangent."""
    for slab, hole in lone_holes(piece, margin=PATCH_ROOM):
        fits = slab.thickness > LEAST_THICKNESS_TO_FLARE and PATCH < hole.diameter < LARGE_HOLE
        if fits and is_negligible_volume(piece, volume=hole.diameter**2):
            spot = Spot(slab=slab, x=hole.x - hole.diameter / 4, q=hole.q + PATCH / 2)
            yield oracle_variant(
                piece, cut(block(spot, Side.HIGH, depth=0.3, length=hole.diameter / 2, width=PATCH))
            )


@equivalent
def scratch_at_a_slant(piece: Piece, limits: Limits) -> EditedScripts:
    """One of the scratch's walls overhangs, and so faces the far surface."""
    degrees, least_thickness = 20, 1
    for spot in sorted(spots(piece, radius=4), key=lambda spot: spot.slab.thickness):
        slab = spot.slab
        if slab.thickness > least_thickness:
            scratch = block(spot, Side.HIGH, depth=0.4, length=4, width=0.1)
            start = vector(slab.point(spot.x, spot.q, slab.high))
            end = vector(slab.point(spot.x + 1, spot.q, slab.high))
            yield oracle_variant(piece, cut(f"{scratch}.rotate({start}, {end}, {degrees})"))


@equivalent
def groove_in_a_bevel(piece: Piece, limits: Limits) -> EditedScripts:
    """A fine groove runs down a bevel at a slant, so one of its walls faces the far surface."""
    least_length, least_depth = 30, 2  # so that the groove fits on the slope
    for slab, element in piece.placed():
        for edge in element.outline.edges:
            if len(edge.bevels) != 1 or edge.radius or abs(edge.end - edge.start) < least_length:
                continue
            bevel, along = edge.bevels[0], edge.heading(0)
            depth = min(bevel.depth, slab.thickness)
            if depth <= least_depth or bevel.setback <= 2 * limits.outline:
                continue
            inward = 1j * along  # the steel is to the left of an outline's edge
            top = edge.at(0.5) + inward * bevel.setback
            foot = edge.at(0.5) + inward * bevel.setback * (1 - depth / bevel.depth) + along * depth
            start = vector(slab.point(top.real, top.imag, slab.level(bevel.side)))
            end = vector(slab.point(foot.real, foot.imag, slab.level(bevel.side, depth)))
            yield oracle_variant(
                piece,
                f"run = cq.Vector{end} - cq.Vector{start}",
                f"plane = cq.Plane({start}, normal=run)",
                cut("cq.Workplane(plane).rect(0.5, 0.5).extrude(0.9 * run.Length)"),
            )


@equivalent
def nick_in_a_tube_corner(piece: Piece, limits: Limits) -> EditedScripts:
    """The nick is in optional steel, and its overhang faces the inside of the tube."""
    section, x = piece.section, midspan(piece)
    wall, least_wall = section.web_thickness, 3
    # With less room, a corner's radius could not be the three walls that make this steel optional.
    has_room = wall > least_wall and min(section.depth, section.width) > 6 * wall
    if piece.kind is Kind.TUBE and has_room and is_whole_at(piece, x):
        length, inset, degrees = 1.7 * wall, 0.3 * wall, 24
        centre = vector((x, section.width / 2 - inset, section.depth - wall))
        nick = f"cq.Workplane().box({number(length)}, 0.1, 1).rotate((0, 0, 0), (0, 0, 1), {degrees})"
        yield oracle_variant(piece, cut(f"{nick}.translate({centre})"))
