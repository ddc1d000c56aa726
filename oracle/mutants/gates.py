"""These mutants are stopped at a gate."""

from dataclasses import replace

from steelenv.oracle.amounts import MARGIN_OVER
from steelenv.oracle.edits import each_hole, one_hole
from steelenv.oracle.limits import BLIND_DEPTH, Limits
from steelenv.oracle.mutants.registry import mutant
from steelenv.oracle.reading import has_blind_holes, holes_of, spots
from steelenv.oracle.recipe import EditedPieces, EditedScripts, any_shape, oracle_variant
from steelenv.oracle.snippets import cut, cylinder, vector
from steelenv.steel.contour import Side
from steelenv.steel.piece import Blind, Hole, Piece
from steelenv.steel.section import Kind, Slab

_LARGEST_SOLID = 100_000
"""A solid that is more millimetres across than this fails `valid_solid`."""


@mutant("builds", mode="E4")
@any_shape
def build_error(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(piece, "result = result.faces('>Z').drill(20)")


@mutant("builds", mode="E4")
@any_shape
def piece_missing(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(piece, "result = None")


@mutant("builds", mode="E4")
@any_shape
def surfaces_only(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(piece, "result = result.faces()")


@mutant("single_solid", mode="E2")
@any_shape
def stray_block(piece: Piece, limits: Limits) -> EditedScripts:
    """A cube is left lying past the far end."""
    gap = 20
    corner = vector((piece.ends[1] + gap, 0, 0))
    yield oracle_variant(piece, f"result = result.add(cq.Solid.makeBox(10, 10, 10, {corner}))")


@mutant("valid_solid", mode="E5")
@any_shape
def inside_out(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(piece, "result = cq.Solid(result.solids().val().wrapped.Reversed())")


@mutant("valid_solid", mode="E5")
@any_shape
def open_shell(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(piece, "result = result.solids().val()", "result = result.remove(result.Faces()[0])")


@mutant("valid_solid", mode="E5")
def sealed_cavity(piece: Piece, limits: Limits) -> EditedScripts:
    for spot in spots(piece, radius=2):
        middle = vector(spot.slab.point(spot.x, spot.q, spot.slab.middle))
        side = spot.slab.thickness / 4
        yield oracle_variant(piece, cut(f"cq.Workplane(origin={middle}).box(*[{side:g}] * 3)"))


@mutant("valid_solid", mode="R4")
@any_shape
def microns_for_millimetres(piece: Piece, limits: Limits) -> EditedScripts:
    scale = 1000
    if piece.length > _LARGEST_SOLID / scale + 1:  # with a millimetre to spare
        yield oracle_variant(piece, f"result = result.val().scale({scale})")


@mutant("no_blind_holes", mode="E1", always=True)
def blind_holes(piece: Piece, limits: Limits) -> EditedPieces:
    """Every through hole stops a little past halfway."""
    through = [(slab, hole) for slab, hole in holes_of(piece) if not hole.blind]
    share_drilled = 0.6
    extra_depth = 0.3  # so that even in thin sheet the hole is deep enough to count as blind

    def stop_short(slab: Slab, hole: Hole) -> Hole:
        if (slab, hole) not in through:
            return hole
        depth = round(extra_depth + share_drilled * slab.thickness, 2)
        # A countersink from the far side could open it again.
        return replace(hole, blind=Blind(side=slab.outer or Side.HIGH, depth=depth), countersinks=())

    yield each_hole(piece, stop_short)


@mutant("no_blind_holes", mode="E1")
def flange_hole_over_web(piece: Piece, limits: Limits) -> EditedPieces:
    for slab, hole in holes_of(piece):
        if piece.kind is Kind.BEAM and slab.name != "web":
            yield one_hole(piece, slab, hole, replace(hole, q=0))


@mutant("no_blind_holes")
def dimple_just_blind(piece: Piece, limits: Limits) -> EditedScripts:
    if has_blind_holes(piece):
        return
    radius = 4
    for spot in spots(piece, radius):
        if spot.slab.thickness > 2 * BLIND_DEPTH:
            dimple = cylinder(
                spot.slab, complex(spot.x, spot.q), spot.inner, radius, depth=BLIND_DEPTH + MARGIN_OVER
            )
            yield oracle_variant(piece, cut(dimple))


@mutant("has_features", mode="E3")
def no_holes(piece: Piece, limits: Limits) -> EditedPieces:
    elements = tuple(replace(element, holes=(), openings=()) for element in piece.elements)
    yield replace(piece, elements=elements)
