"""These equivalents give the same shape in another pose, by another construction or with other surfaces."""

from dataclasses import replace

from steelenv.oracle import edits
from steelenv.oracle.amounts import LARGE_HOLE
from steelenv.oracle.edits import one_hole
from steelenv.oracle.equivalents.registry import equivalent
from steelenv.oracle.forecast import forecast
from steelenv.oracle.frames import FRAMES
from steelenv.oracle.limits import Limits
from steelenv.oracle.reading import holes_of, lone_holes, midspan, root_gap
from steelenv.oracle.recipe import EditedScripts, any_shape, oracle_variant
from steelenv.oracle.snippets import sawn
from steelenv.oracle.source import variable
from steelenv.steel.piece import Piece


@equivalent
@any_shape
def any_pose(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(
        piece, "result = result.rotate((0, 0, 0), (3, -1, 2), 137).translate((-2500, 640, 9100))"
    )


@equivalent
@any_shape
def in_an_assembly(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(
        piece, "result = cq.Assembly().add(result, loc=cq.Location((50, 60, 70), (1, 1, 0), 25))"
    )


@equivalent
def mirrored_without_a_hand(piece: Piece, limits: Limits) -> EditedScripts:
    # This leaves room to spare, since a slight bevel on the wrong edge is all the hand that some pieces have.
    stricter = replace(limits, outline=limits.outline / 2)
    expected = forecast(edits.mirrored(piece), piece, stricter)
    if expected and not expected.fails:
        yield oracle_variant(piece, "result = result.mirror('YZ')")


@equivalent
@any_shape
def step_round_trip(piece: Piece, limits: Limits) -> EditedScripts:
    yield oracle_variant(
        piece,
        "import tempfile",
        "with tempfile.TemporaryDirectory() as folder:",
        "    result.val().exportStep(f'{folder}/piece.step')",
        "    result = cq.importers.importStep(f'{folder}/piece.step')",
    )


@equivalent
@any_shape
def already_meshed(piece: Piece, limits: Limits) -> EditedScripts:
    """The solid carries a coarse mesh, which the verifier must not reuse."""
    yield oracle_variant(piece, "result.val().mesh(5, 1)")


@equivalent
@any_shape
def split_faces(piece: Piece, limits: Limits) -> EditedScripts:
    """The solid is sawn through a hole and joined again."""
    off_centre = 0.7
    x = next((hole.x for hole in piece.holes), midspan(piece)) + off_centre
    yield oracle_variant(piece, f"first, *rest = {sawn('YZ', (x, 0, 0))}", "result = first.fuse(*rest)")


@equivalent
@any_shape
def spline_surfaces(piece: Piece, limits: Limits) -> EditedScripts:
    most_holes = 12  # splines are slow to mesh
    if len(piece.holes) <= most_holes:
        yield oracle_variant(piece, "result = result.val().toNURBS()")


@equivalent
def spline_hole(piece: Piece, limits: Limits) -> EditedScripts:
    points = "[(r * math.cos(i * math.tau / 16), r * math.sin(i * math.tau / 16)) for i in range(16)]"
    yield from _redrilled(piece, f".spline({points}, periodic=True, makeWire=True)")


@equivalent
def polygon_hole(piece: Piece, limits: Limits) -> EditedScripts:
    yield from _redrilled(piece, ".polygon(48, 2 * r)")


def _redrilled(piece: Piece, sketch: str) -> EditedScripts:
    """Yield the piece with one hole cut from another sketch, in which the hole's radius is `r`."""
    for slab, hole in lone_holes(piece, margin=1):
        if hole.diameter < LARGE_HOLE:
            name, thickness = variable(piece.element(slab.name)), FRAMES[piece.kind][slab.name].thickness
            start = f"result.copyWorkplane({name}_plane).center({hole.x}, {hole.q})"
            yield oracle_variant(
                one_hole(piece, slab, hole, None),
                "import math",
                f"r = {hole.diameter} / 2",
                f"result = {start}{sketch}.cutBlind(-{thickness})",
            )


@equivalent
def slot_from_two_drills_and_a_box(piece: Piece, limits: Limits) -> EditedScripts:
    """The box is a hair wider than the drills, as when one is in inches and the other rounded."""
    hair = 0.01
    least_travel = 2  # so that it is plainly a slot
    for slab, hole in holes_of(piece):
        if hole.travel > least_travel and not hole.blind and root_gap(piece.section, slab, hole) > 0:
            name, thickness = variable(piece.element(slab.name)), FRAMES[piece.kind][slab.name].thickness
            rotation, centre = (0, 0, hole.angle), (hole.x, hole.q, 0)
            start = f"result.copyWorkplane({name}_plane.transformed({rotation}, {centre}))"
            yield oracle_variant(
                one_hole(piece, slab, hole, None),
                f"result = {start}.rarray({hole.travel}, 1, 2, 1).hole({hole.diameter}, {thickness})",
                f"result = {start}.rect({hole.travel}, {hole.diameter + hair}).cutBlind(-{thickness})",
            )
