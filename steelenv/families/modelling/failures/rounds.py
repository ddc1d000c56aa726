"""The faults of a sound solid against a pipe or a rod. It names a mode only where the verifier shows it."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from steelenv.families.modelling.failures import codes
from steelenv.families.modelling.failures.accounts import confirmed
from steelenv.families.modelling.failures.faults import Fault, in_order
from steelenv.families.modelling.failures.hypotheses import pieces_on_sheet
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.oracle import round_edits as edits
from steelenv.steel.barrel import SawnEnd, direction
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import barrel_of, mirrored
from steelenv.steel.section import Kind
from steelenv.steel.tiers import Limits
from steelenv.verifier.barrel.search import RoundFit, fit_round
from steelenv.verifier.barrel.skin import across
from steelenv.verifier.grade import grade
from steelenv.verifier.results import Measurement
from steelenv.verifier.solid.analysis import SolidAnalysis

_MOST_EDITS = 16
"""Each edit of the key that is tried costs a grade."""
_MOST_PLAY = 0.03
"""A solid is round if its skin strays from its radius by under this share, as a polygon of 13 sides does."""
_LEAST_ROUND_SHARE = 0.5
"""That much of its skin must also be at that radius, or within `_MOST_PLAY` of it."""
_FACES_AN_END = 0.1
"""A flat face is an end's if its normal has this much along the axis, and it covers most of the section."""


def round_faults(
    analysis: SolidAnalysis, piece: Piece, limits: Limits, shown: ShownPieces
) -> list[Fault] | None:
    """Return the faults, the gravest first, or None if the solid is not round at all."""
    from_sheet = [(other.piece, other.fault) for other in pieces_on_sheet(piece, shown, analysis)]
    edited = [(edit, fault) for edit, fault in _edits_of(piece) if edit != piece][:_MOST_EDITS]
    for other, fault in (*from_sheet, *edited):
        if fault and grade(analysis, other, limits).solved:
            return [confirmed(fault)]
    fit = fit_round(analysis, piece, limits)
    if not _is_round(fit):
        return None
    return in_order([*_size_faults(fit, piece, limits), *_cut_faults(fit, piece, limits), *_hole_faults(fit)])


def _edits_of(piece: Piece) -> Iterator[tuple[Piece, Fault]]:
    """Yield the key with each mistake that gives one exact piece."""
    yield mirrored(piece), Fault(codes.HAND_MIRRORED, "the key's mirror image")
    for edit in edits.without_each_cut(piece):
        yield edit, Fault(codes.FEATURE_NOT_SEEN, "the key without a mitre, or without the slots of one end")
    for edit in edits.at_each_mitre(piece, lambda sawn: replace(sawn, turn=sawn.turn + 180)):
        yield edit, Fault(codes.CUT_ON_WRONG_SIDE, "the key with a mitre sloping the other way")
    yield (
        edits.drilled_through(piece),
        Fault(codes.BOTH_FACES_DRILLED, "the key with every hole in both walls"),
    )
    edit = edits.each_hole(piece, lambda hole: replace(hole, travel=0))
    yield edit, Fault(codes.HOLE_SYMBOL_MISREAD, "the key with round holes for its slots")
    if all(hole.diameter > INCH / 8 for hole in piece.holes):
        edit = edits.each_hole(piece, lambda hole: replace(hole, diameter=hole.diameter - INCH / 16))
        yield edit, Fault(codes.BOLT_SIZE_FOR_HOLE, "the key with its holes 1/16 inch smaller")
    period = 180 if piece.kind is Kind.ROD else 360
    for edit in edits.at_each_station(piece, lambda hole: replace(hole, turn=(hole.turn + 90) % period)):
        yield edit, Fault(codes.WRONG_FACE, "the key with the holes of one station a quarter turn out")


def _is_round(fit: RoundFit) -> bool:
    stock = fit.stock
    is_upright = abs(stock.mesh.normals[:, 0]) < _FACES_AN_END
    radii = abs(across(stock.mesh.corners))
    is_on_skin = (abs(radii / stock.outer - 1) < _MOST_PLAY).all(axis=1)
    if stock.inner:
        is_on_skin |= (abs(radii / stock.inner - 1) < _MOST_PLAY).all(axis=1)
    on_skin, upright = (stock.mesh.areas[chosen].sum() for chosen in (is_on_skin & is_upright, is_upright))
    return bool(on_skin > _LEAST_ROUND_SHARE * upright)


def _size_faults(fit: RoundFit, piece: Piece, limits: Limits) -> Iterator[Fault]:
    stock, section = fit.stock, piece.section
    box = fit.checks["outline_bbox"]
    if box.axis == "x" and not box.passed:
        yield Fault(codes.DIMENSION_MISREAD, box.where)
    diameter, wall = 2 * stock.outer, stock.outer - stock.inner
    nominal = re.match(r"PIPE(\d+)(STD|XX?S)", section.name)
    if abs(diameter - section.depth) > (limits.thickness if piece.kind is Kind.ROD else limits.bbox):
        is_nominal = nominal and abs(diameter - int(nominal[1]) * INCH) <= limits.bbox
        mode = codes.NOMINAL_DEPTH_USED if is_nominal else codes.SECTION_GUESSED
        yield Fault(mode, f"its diameter is {diameter:.2f} for {section.depth:.2f}")
    elif bool(stock.inner) != bool(section.bore):
        yield Fault(codes.SECTION_GUESSED, "it has a bore" if stock.inner else "it has no bore")
    elif section.bore and abs(wall - section.web_thickness) > limits.thickness:
        yield Fault(codes.SECTION_GUESSED, f"its wall is {wall:.2f} for {section.web_thickness:.2f}")


def _cut_faults(fit: RoundFit, piece: Piece, limits: Limits) -> Iterator[Fault]:
    """Yield a wrong slope at either end, or else a wrong slot if the outline is furthest off at one."""
    outline, barrel, radius = fit.checks["outline_shape"], barrel_of(piece), piece.section.depth / 2
    if outline.passed or outline.at is None:
        return
    slopes = [(sawn, _slope(fit, sawn)) for sawn in barrel.ends]
    wrong = [
        (sawn, own)
        for sawn, own in slopes
        if own is not None and abs(own - sawn.slope) * 2 * radius > limits.outline
    ]
    for sawn, own in wrong:
        angle = math.degrees(math.atan(abs(own)))
        evidence = f"an end is {angle:.1f} degrees from square for {sawn.angle:.1f}"
        if not sawn.angle:
            yield Fault(codes.PHANTOM_FEATURE, evidence)
        elif abs(own) * 2 * radius <= limits.outline:
            yield Fault(codes.FEATURE_NOT_SEEN, evidence)
        else:
            is_only_turned = abs(abs(own) - abs(sawn.slope)) * 2 * radius <= limits.outline
            yield Fault(
                codes.SKEW_CUT_MISREAD, "a mitre is at the wrong turn" if is_only_turned else evidence
            )
    if not wrong and fit.checks["outline_bbox"].passed and _is_at_a_slot(outline, piece):
        yield Fault(codes.CUT_GEOMETRY_WRONG, f"an end slot differs: {outline}")


def _slope(fit: RoundFit, sawn: SawnEnd) -> complex | None:
    """Return the slope of the solid's largest flat face towards an end, or None if it has no such face."""
    mesh = fit.stock.mesh.moved(fit.rotation @ fit.stock.rotation.T, np.zeros(3))
    faces_end = ~mesh.curved & (sawn.end * mesh.normals[:, 0] > _FACES_AN_END)
    if not faces_end.any():
        return None
    largest = np.bincount(mesh.faces[faces_end], mesh.areas[faces_end]).argmax()
    normal = mesh.normals[mesh.faces == largest][0]
    return complex(-across(normal) / normal[0])


def _is_at_a_slot(outline: Measurement, piece: Piece) -> bool:
    assert outline.at
    x, y, z = outline.at
    for slot in barrel_of(piece).end_slots:
        beside = abs((complex(y, z) / direction(slot.turn)).imag) - slot.width / 2
        if max(beside, slot.end * (slot.root - x)) <= outline.measured + 1 < piece.length / 2:
            return True
    return False


def _hole_faults(fit: RoundFit) -> Iterator[Fault]:
    count, diameters, positions = (fit.checks[f"hole_{name}"] for name in ("count", "diameters", "positions"))
    if not count.passed:
        assert count.found is not None
        assert count.expected is not None
        if count.found > count.expected:
            yield Fault(codes.EXTRA_HOLES, count.where)
        elif count.found and fit.checks["outline_shape"].passed:  # or else it may be there, but misshapen
            yield Fault(codes.DENSE_GROUP_HOLES_DROPPED, count.where)
        return
    if not positions.passed:
        yield Fault(codes.HOLE_DIMENSION_MISREAD, str(positions))
    if not diameters.passed:
        yield Fault(codes.HOLE_DIAMETER_MISREAD, str(diameters))
