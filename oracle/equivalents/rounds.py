"""These are the forms that equivalents take on a pipe or a rod, and those that only it can have."""

import math
from dataclasses import replace

from steelenv.oracle import round_edits as edits
from steelenv.oracle.amounts import MARGIN_UNDER, SMALL_HOLE, THIN_STEEL
from steelenv.oracle.equivalents.registry import equivalent
from steelenv.oracle.figures import number
from steelenv.oracle.limits import Limits
from steelenv.oracle.recipe import EditedPieces, EditedScripts, any_shape, oracle_variant, round_form
from steelenv.oracle.snippets import cut
from steelenv.steel.barrel import RadialHole
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of, mirrored, turned
from steelenv.steel.section import Kind

_FACET_SAG = 0.15
"""A facet lies this far inside the true circle, or less where a mitre would magnify that along the piece."""
_FEWEST_FACETS = 24
"""Fewer would lose much of the 3 % that the volume may."""
_MOST_FACETS = 96
"""More are slow to build, and show nothing new."""


@equivalent
@any_shape
def faceted_stock(piece: Piece, limits: Limits) -> EditedScripts:
    """The stock is a fine polygon, as it is in many IFC models."""
    if not piece.barrel:
        return
    sag = _FACET_SAG / max(1, *(abs(sawn.slope) for sawn in piece.barrel.ends))
    count = max(math.ceil(math.pi * math.sqrt(piece.section.depth / 4 / sag)), _FEWEST_FACETS)
    bore = f".polygon({count}, diameter - 2 * wall)" if piece.kind is Kind.PIPE else ""
    if count <= _MOST_FACETS and piece.section.web_thickness > THIN_STEEL:
        yield edits.from_other_stock(piece, f".polygon({count}, diameter){bore}")


@equivalent
@any_shape
def turned_about_its_axis(piece: Piece, limits: Limits) -> EditedScripts:
    """Every feature is at another turn, so the kernel's seam runs through other faces."""
    if piece.barrel and turned(piece, 1) != piece:
        yield oracle_variant(turned(piece, 107.3))


@round_form
def mirrored_without_a_hand(piece: Piece, limits: Limits) -> EditedPieces:
    yield mirrored(piece)


@round_form
def polygon_hole(piece: Piece, limits: Limits) -> EditedScripts:
    largest = 60  # a larger polygon of as many sides strays too far from its circle
    for hole in barrel_of(piece).holes:
        if not hole.travel and hole.diameter < largest:
            turns = (hole.turn, hole.turn + 180) if piece.kind is Kind.ROD else (hole.turn,)
            tools = [edits.radial(hole.x, turn, f".polygon(48, {number(hole.diameter)})") for turn in turns]
            yield oracle_variant(_without(piece, hole), *map(cut, tools))


@round_form
def square_deburr(piece: Piece, limits: Limits) -> EditedScripts:
    """A step of even depth follows the hole's mouth round the curve of the skin."""
    size, section = limits.deburr - MARGIN_UNDER, piece.section
    for hole in barrel_of(piece).holes:
        if section.web_thickness > THIN_STEEL and SMALL_HOLE < hole.diameter < section.depth / 2:
            tool = edits.radial(
                hole.x, hole.turn, edits.hole_sketch(replace(hole, diameter=hole.diameter + 2 * size))
            )
            yield oracle_variant(piece, cut(f"{tool}.cut({edits.core(piece, section.depth / 2 - size)})"))


@round_form
def thickness_just_under(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.thickened(piece, limits.thickness - MARGIN_UNDER)


@round_form
def patch_just_thick_enough(piece: Piece, limits: Limits) -> EditedScripts:
    yield from edits.pocketed(piece, limits.thickness - MARGIN_UNDER)


@round_form
def length_just_under(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.stretched(piece, limits.bbox - MARGIN_UNDER)


@round_form
def outline_just_within(piece: Piece, limits: Limits) -> EditedScripts:
    yield from map(oracle_variant, edits.notched(piece, limits.outline - MARGIN_UNDER))


@round_form
def hole_just_within(piece: Piece, limits: Limits) -> EditedPieces:
    """The holes at one station are larger, and both moved along the piece and turned."""
    step = (limits.position - MARGIN_UNDER) / math.sqrt(2)
    turn, wider = math.degrees(step / (piece.section.depth / 2)), limits.diameter - MARGIN_UNDER
    yield from edits.at_each_station(
        piece,
        lambda hole: replace(hole, x=hole.x + step, turn=hole.turn + turn, diameter=hole.diameter + wider),
    )


@round_form
def volume_just_under(piece: Piece, limits: Limits) -> EditedPieces:
    if piece.kind is Kind.PIPE:
        yield edits.thickened(piece, 0.025 * piece.section.web_thickness)


def _without(piece: Piece, unwanted: RadialHole) -> Piece:
    return edits.each_hole(piece, lambda hole: None if hole == unwanted else hole)
