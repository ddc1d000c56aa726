"""These are the forms that mutants take on a pipe or a rod, and the mutants that only a pipe can have.

A function under `@round_form` takes its aim and its mode from the mutant of the same name.
"""

import re
from dataclasses import replace

from steelenv.oracle import round_edits as edits
from steelenv.oracle.amounts import MARGIN_OVER, PATCH, THIN_STEEL
from steelenv.oracle.figures import number
from steelenv.oracle.limits import BLIND_DEPTH, Limits
from steelenv.oracle.mutants.registry import mutant
from steelenv.oracle.recipe import EditedPieces, EditedScripts, any_shape, oracle_variant, round_form
from steelenv.oracle.snippets import cut, union
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.round_soundness import round_fault
from steelenv.steel.round_work import barrel_of, drilled, mirrored, turned
from steelenv.steel.section import Kind, Section

# Gates


@round_form
def sealed_cavity(piece: Piece, limits: Limits) -> EditedScripts:
    radius, wall = piece.section.depth / 2, piece.section.web_thickness
    for x, turn in edits.clear_spots(piece):
        yield oracle_variant(piece, cut(edits.patch(piece, x, turn, radius - wall / 2, radius - wall / 4)))


@round_form
def blind_holes(piece: Piece, limits: Limits) -> EditedScripts:
    """Every hole stops a little past the middle of a pipe's wall, or at the axis of a rod."""
    depth = 0.6 * piece.section.web_thickness
    floor = f".cut({edits.core(piece, piece.section.depth / 2 - depth)})" if piece.kind is Kind.PIPE else ""
    tools = [edits.radial(hole.x, hole.turn, edits.hole_sketch(hole)) for hole in barrel_of(piece).holes]
    if tools and depth > BLIND_DEPTH:
        yield oracle_variant(edits.each_hole(piece, lambda _: None), *(cut(tool + floor) for tool in tools))


@round_form
def no_holes(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.each_hole(piece, lambda _: None)


# Sizes


@round_form
def section_guessed(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.thickened(piece, 0.8)


@round_form
def nominal_depth_used(piece: Piece, limits: Limits) -> EditedPieces:
    """A 3 inch pipe is built 3 inches across, and not 3 1/2."""
    if nominal := re.match(r"PIPE(\d+)(STD|XX?S)", piece.section.name):
        yield edits.with_section(piece, wider=int(nominal[1]) * INCH - piece.section.depth)


@round_form
def length_misread(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.stretched(piece, 11.8)


@mutant("thickness", "outline_shape", "volume")
@any_shape
def bore_left_out(piece: Piece, limits: Limits) -> EditedScripts:
    """A pipe is built solid. It is tried where every cut goes through both walls, as it would in a rod."""
    if piece.kind is not Kind.PIPE or piece.section.bore < piece.section.depth / 2:
        return
    barrel, opposite = barrel_of(piece), barrel_of(turned(piece, 180))
    rod = replace(piece, section=Section.rod(piece.section.name, piece.section.depth))
    # Turning a rod leaves it one hole or slot for each pair.
    rod = turned(rod, 0)
    if (barrel.holes, barrel.end_slots) == (opposite.holes, opposite.end_slots) and not round_fault(rod):
        yield replace(oracle_variant(rod), piece=None)


@mutant("thickness")
@any_shape
def bore_off_centre(piece: Piece, limits: Limits) -> EditedScripts:
    if piece.kind is Kind.PIPE and piece.section.web_thickness > THIN_STEEL and any(edits.clear_spots(piece)):
        offset = number(limits.thickness + MARGIN_OVER)
        yield edits.from_other_stock(
            piece, f".circle(diameter / 2).moveTo(0, {offset}).circle(diameter / 2 - wall)"
        )


# Holes


@round_form
def swapped_diameters(piece: Piece, limits: Limits) -> EditedPieces:
    if sizes := sorted({hole.diameter for hole in piece.holes}):
        swap = {sizes[0]: sizes[-1], sizes[-1]: sizes[0]}
        yield edits.each_hole(
            piece, lambda hole: replace(hole, diameter=swap.get(hole.diameter, hole.diameter))
        )


@round_form
def hole_diameter_misread(piece: Piece, limits: Limits) -> EditedPieces:
    yield from edits.at_each_station(piece, lambda hole: replace(hole, diameter=hole.diameter + INCH / 8))


@round_form
def bolt_size_for_hole(piece: Piece, limits: Limits) -> EditedPieces:
    if all(hole.diameter > INCH / 8 for hole in piece.holes):
        yield edits.each_hole(piece, lambda hole: replace(hole, diameter=hole.diameter - INCH / 16))


@round_form
def slot_drilled_round(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.each_hole(piece, lambda hole: replace(hole, travel=0))


@round_form
def both_faces_drilled(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.drilled_through(piece)


@round_form
def dense_group_hole_dropped(piece: Piece, limits: Limits) -> EditedPieces:
    """A hole that should go right through a pipe stops after the first wall."""
    if piece.kind is Kind.PIPE and edits.drilled_through(piece) == piece:
        yield from edits.at_each_station(piece, lambda hole: hole if hole.turn < 180 else None)


@round_form
def extra_hole(piece: Piece, limits: Limits) -> EditedPieces:
    yield from (drilled(piece, x, turn, PATCH) for x, turn in edits.clear_spots(piece))


@round_form
def hole_dimension_misread(piece: Piece, limits: Limits) -> EditedPieces:
    yield from edits.at_each_station(piece, lambda hole: replace(hole, x=hole.x + INCH / 4))


@round_form
def holes_on_wrong_face(piece: Piece, limits: Limits) -> EditedPieces:
    """The holes at one station are a quarter turn out."""
    period = 180 if piece.kind is Kind.ROD else 360
    yield from edits.at_each_station(piece, lambda hole: replace(hole, turn=(hole.turn + 90) % period))


# Cuts


@round_form
def mirror_hand(piece: Piece, limits: Limits) -> EditedPieces:
    yield mirrored(piece)


@round_form
def cut_not_seen(piece: Piece, limits: Limits) -> EditedPieces:
    yield from edits.without_each_cut(piece)


@round_form
def skew_cut_misread(piece: Piece, limits: Limits) -> EditedPieces:
    """A mitre's rise and run are swapped, or failing that it is half as steep."""
    yield from edits.at_each_mitre(piece, lambda sawn: replace(sawn, angle=min(90 - sawn.angle, 60)))
    yield from edits.at_each_mitre(piece, lambda sawn: replace(sawn, angle=sawn.angle / 2))


@round_form
def cope_too_long(piece: Piece, limits: Limits) -> EditedPieces:
    """The end slots are half an inch too deep."""
    yield edits.each_slot(piece, lambda slot: replace(slot, root=slot.root - slot.end * INCH / 2))


@round_form
def cut_on_wrong_side(piece: Piece, limits: Limits) -> EditedPieces:
    """A mitre slopes the wrong way."""
    yield from edits.at_each_mitre(piece, lambda sawn: replace(sawn, turn=sawn.turn + 180))


# Surfaces


@round_form
def saw_slit(piece: Piece, limits: Limits) -> EditedScripts:
    """A hairline along the piece goes through a pipe's wall, or to a rod's axis."""
    for x, turn in edits.clear_spots(piece):
        yield oracle_variant(piece, cut(edits.radial(x, turn, f".rect({PATCH}, 0.1)")))


@round_form
def pocket_just_too_deep(piece: Piece, limits: Limits) -> EditedScripts:
    yield from edits.pocketed(piece, limits.outline + MARGIN_OVER)


@round_form
def boss_just_too_high(piece: Piece, limits: Limits) -> EditedScripts:
    """The boss is inside a pipe, where it changes no overall size."""
    inner, height = piece.section.bore / 2, limits.outline + MARGIN_OVER
    if inner > PATCH and edits.is_negligible(piece, edits.PATCH_VOLUME):
        for x, turn in edits.clear_spots(piece):
            root = inner + piece.section.web_thickness / 2
            yield oracle_variant(piece, union(edits.patch(piece, x, turn, inner - height, root)))


# Just past a limit


@round_form
def patch_just_too_thin(piece: Piece, limits: Limits) -> EditedScripts:
    yield from edits.pocketed(piece, limits.thickness + MARGIN_OVER)


@round_form
def thickness_just_over(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.thickened(piece, limits.thickness + MARGIN_OVER)


@round_form
def length_just_over(piece: Piece, limits: Limits) -> EditedPieces:
    yield edits.stretched(piece, limits.bbox + MARGIN_OVER)


@round_form
def outline_just_off(piece: Piece, limits: Limits) -> EditedScripts:
    yield from map(oracle_variant, edits.notched(piece, limits.outline + MARGIN_OVER))


@round_form
def hole_just_off(piece: Piece, limits: Limits) -> EditedPieces:
    yield from edits.at_each_station(
        piece, lambda hole: replace(hole, x=hole.x + limits.position + MARGIN_OVER)
    )


@round_form
def diameter_just_over(piece: Piece, limits: Limits) -> EditedPieces:
    extra = limits.diameter + MARGIN_OVER
    yield from edits.at_each_station(piece, lambda hole: replace(hole, diameter=hole.diameter + extra))


@round_form
def slot_just_too_long(piece: Piece, limits: Limits) -> EditedPieces:
    extra = limits.position + MARGIN_OVER
    yield edits.each_hole(
        piece, lambda hole: replace(hole, travel=hole.travel + extra) if hole.travel else hole
    )


@round_form
def volume_just_over(piece: Piece, limits: Limits) -> EditedPieces:
    """A pipe's wall is 4 % thicker, which on a thin one is inside the limit on thickness."""
    if piece.kind is Kind.PIPE:
        yield edits.thickened(piece, 0.04 * piece.section.web_thickness)
