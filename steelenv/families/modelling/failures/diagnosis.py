"""A diagnosis gives the faults of one solid against its piece. The simplest account of the solid wins."""

from dataclasses import dataclass
from typing import NamedTuple

import cadquery as cq
import numpy as np

from steelenv.families.modelling.failures import codes
from steelenv.families.modelling.failures.accounts import RIVAL_MARGIN, Account, confirmed, find_accounts
from steelenv.families.modelling.failures.attachments import fittings, formed
from steelenv.families.modelling.failures.faults import Fault, in_order
from steelenv.families.modelling.failures.hypotheses import edits_of, key_box, pieces_on_sheet, volume_of
from steelenv.families.modelling.failures.rounding import explained_by_rounding
from steelenv.families.modelling.failures.rounds import round_faults
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.oracle.edits import each_bevel, each_countersink, mirrored
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import Limits
from steelenv.verifier.geometry.topology import solids_in
from steelenv.verifier.grade import grade, inspect
from steelenv.verifier.results import PieceResult
from steelenv.verifier.solid.analysis import SolidAnalysis

_MOST_COST = 6.0
"""An account that costs more than this, which is about five faults, explains nothing."""
_MODE_OF_GATE = {"no_blind_holes": codes.BLIND_HOLE, "has_features": codes.NO_HOLES_SUBMITTED}

_UNITS = {"inches": INCH, "centimetres": 10.0, "feet": 304.8, "metres": 1000.0}
_SCALE_TOLERANCE = 0.15
"""The scale that the volume gives may be off by this share. No two units are nearly so close."""
# The bounding box's diagonal is a looser guide, since it grows when the solid is turned.
_LEAST_DIAGONAL_RATIO = 0.7
_MOST_DIAGONAL_RATIO = 1.8

_SAME_VOLUME = 0.1
"""Of several solids, the largest is the piece itself if its volume is within this share of the key's."""
_TOUCHING = 2
"""A loose solid that is within so many millimetres of the piece lies against it."""
_MOST_MEASURED = 8
"""Distances between solids are slow to find, so only the largest few are measured."""


@dataclass(frozen=True)
class Diagnosis:
    """A Diagnosis is a failed solid's faults, or the reason why none is named."""

    faults: tuple[Fault, ...] = ()
    """The primary fault comes first."""
    note: str = ""
    """Why there is no fault."""
    is_rounding: bool = False
    """Whether the solid follows the sheet, and fails only because the sheet's figures are rounded."""


class _WrongScale(NamedTuple):
    """A wrong scale is the evidence that a solid is in another unit, and the factor that corrects it."""

    evidence: str
    factor: float


def diagnose(shape: cq.Shape, piece: Piece, limits: Limits, shown: ShownPieces, is_drawn: bool) -> Diagnosis:
    """Return why a shape has failed. `is_drawn` says whether its task gave a drawing, and not tables."""
    if scale := _wrong_scale(shape, piece):
        return _diagnose_rescaled(shape, piece, limits, shown, scale)
    analysis = inspect(shape)
    if isinstance(analysis, PieceResult):
        return Diagnosis(faults=(_unsound_fault(shape, piece, analysis),))
    verdict = grade(analysis, piece, limits)
    if verdict.solved:
        return Diagnosis(note="today's verifier gives it 7/7")
    if is_drawn and not piece.barrel:
        evidence = explained_by_rounding(analysis, piece, verdict)
        if evidence:
            return Diagnosis(note=evidence, is_rounding=True)
    return _diagnose_sound(analysis, piece, limits, shown, verdict)


# A sound solid of the right scale


def _diagnose_sound(
    analysis: SolidAnalysis, piece: Piece, limits: Limits, shown: ShownPieces, verdict: PieceResult
) -> Diagnosis:
    if piece.barrel:
        return _diagnose_round(analysis, piece, limits, shown, verdict)
    # The accounts below know only flat pieces.
    round_ones = ShownPieces(current=tuple(other for other in shown.current if other.barrel))
    for other in pieces_on_sheet(piece, round_ones, analysis):
        if other.fault and grade(analysis, other.piece, limits).solved:
            return Diagnosis(faults=(confirmed(other.fault),))
    # If the solid has no holes at all, the gate has said so already.
    accounts = find_accounts(analysis, piece, limits, shown, with_holes=verdict.gate != "has_features")
    is_explained = bool(accounts) and accounts[0].cost <= _MOST_COST
    faults = accounts[0].faults(analysis, limits) if is_explained else []

    attachment = None
    if not (faults and faults[0].is_confirmed):
        attachment = formed(analysis, piece) or fittings(analysis, piece)
    if attachment or verdict.gate:
        faults = _with_gate_and_attachment(faults, verdict, attachment)
    elif len(faults) == 1:
        faults = faults + _alternatives(accounts, faults[0], analysis, limits)
    if faults:
        return Diagnosis(faults=tuple(faults))

    if is_explained:
        return _diagnose_between_sections(analysis, piece, limits, verdict)
    if accounts:
        modes = ", ".join(fault.mode for fault in accounts[0].remaining)
        return Diagnosis(note=f"too much is wrong: {modes}")
    return Diagnosis(note=f"it does not have the section of a {piece.kind}")


def _diagnose_round(
    analysis: SolidAnalysis, piece: Piece, limits: Limits, shown: ShownPieces, verdict: PieceResult
) -> Diagnosis:
    found = round_faults(analysis, piece, limits, shown)
    faults = found or []
    if verdict.gate:
        # Holes that are blind or absent would be counted as dropped as well.
        faults = [fault for fault in faults if fault.mode != codes.DENSE_GROUP_HOLES_DROPPED]
        faults = _with_gate_and_attachment(faults, verdict, attachment=None)
    if faults:
        return Diagnosis(faults=tuple(faults))
    if found is None:
        return Diagnosis(note=f"it does not have the section of a {piece.kind}")
    return Diagnosis(note=f"no mode explains it: {'; '.join(verdict.fault_lines[:2])}")


def _with_gate_and_attachment(
    faults: list[Fault], verdict: PieceResult, attachment: Fault | None
) -> list[Fault]:
    """Return the faults with those of a failed gate and of attached steel, less any that these explain."""
    # Steel past the piece's own extents makes every other measure meaningless.
    if attachment and (verdict.gate or "outline_bbox" in verdict.failed):
        faults = []
    # A hole that stops in the web notches it.
    if verdict.gate == "no_blind_holes":
        faults = [fault for fault in faults if fault.mode != codes.PHANTOM_FEATURE]
    added = [attachment] if attachment else []
    if verdict.gate:
        added.append(Fault(mode=_MODE_OF_GATE[verdict.gate], evidence=verdict.reason))
    return in_order([*added, *faults])


def _alternatives(
    accounts: list[Account], primary: Fault, analysis: SolidAnalysis, limits: Limits
) -> list[Fault]:
    """Return the gravest fault of each account that is nearly as simple as the best, if its mode differs."""
    best, *others = accounts
    alternatives = []
    for account in others:
        if account.cost < best.cost + RIVAL_MARGIN:
            faults = account.faults(analysis, limits)
            if faults and faults[0].mode != primary.mode:
                alternatives.append(faults[0])
    return alternatives


def _diagnose_between_sections(
    analysis: SolidAnalysis, piece: Piece, limits: Limits, verdict: PieceResult
) -> Diagnosis:
    """Return the diagnosis of a solid that fails, though it is right at each element's mid-thickness."""
    # A bevel or a blind hole may be all that gives a piece its hand, or tells one flange from the other.
    if grade(analysis, mirrored(piece), limits).solved:
        fault = Fault(mode=codes.HAND_MIRRORED, evidence="the key's mirror image")
        return Diagnosis(faults=(confirmed(fault),))
    for edited, fault in edits_of(piece):
        if edited != piece and grade(analysis, edited, limits).solved:
            return Diagnosis(faults=(confirmed(fault),))
    square = each_countersink(each_bevel(piece, lambda _: None), lambda _: None)
    if square != piece and grade(analysis, square, limits).solved:
        fault = Fault(mode=codes.FEATURE_NOT_SEEN, evidence="the key without its bevels and countersinks")
        return Diagnosis(faults=(confirmed(fault),))
    failed = [str(check) for check in verdict.checks.values() if not check.passed]
    return Diagnosis(note=f"its sections show no fault: {'; '.join(failed[:2])}")


# A solid in the wrong unit


def _wrong_scale(shape: cq.Shape, piece: Piece) -> _WrongScale | None:
    """Return how a shape is out of scale, if its volume and its diagonal both point to one unit."""
    scale_by_volume = (abs(shape.Volume()) / volume_of(piece)) ** (1 / 3)
    key_diagonal = np.linalg.norm(np.ptp(key_box(piece), axis=0))
    scale_by_diagonal = shape.BoundingBox().DiagonalLength / key_diagonal
    for unit, size in _UNITS.items():
        too_small = _WrongScale(evidence=f"it is {size:g} times too small, as if in {unit}", factor=size)
        too_large = _WrongScale(evidence=f"it is {size:g} times too large", factor=1 / size)
        for scale in (too_small, too_large):
            fits_volume = abs(scale_by_volume * scale.factor - 1) < _SCALE_TOLERANCE
            if (
                fits_volume
                and _LEAST_DIAGONAL_RATIO < scale_by_diagonal * scale.factor < _MOST_DIAGONAL_RATIO
            ):
                return scale
    return None


def _diagnose_rescaled(
    shape: cq.Shape, piece: Piece, limits: Limits, shown: ShownPieces, scale: _WrongScale
) -> Diagnosis:
    """Return the fault of the wrong unit, and after it any that the shape still has at the right scale."""
    fault = Fault(mode=codes.UNIT_CONVERSION, evidence=scale.evidence)
    analysis = inspect(shape.scale(scale.factor))
    if isinstance(analysis, PieceResult):
        return Diagnosis(faults=(fault,))
    verdict = grade(analysis, piece, limits)
    if verdict.solved:
        evidence = f"{scale.evidence}, and scores 7/7 once it is scaled"
        return Diagnosis(faults=(Fault(mode=codes.UNIT_CONVERSION, evidence=evidence),))
    return Diagnosis(faults=(fault, *_diagnose_sound(analysis, piece, limits, shown, verdict).faults))


# An unsound solid, or several


def _unsound_fault(shape: cq.Shape, piece: Piece, verdict: PieceResult) -> Fault:
    """Return the fault of a shape that is not one valid solid. Loose solids may be the piece's fittings."""
    if verdict.gate != "single_solid":
        return Fault(mode=codes.INVALID_SOLID, evidence=verdict.reason)
    *others, largest = sorted(map(cq.Shape.cast, solids_in(shape)), key=lambda solid: solid.Volume())
    is_the_piece = abs(largest.Volume() / volume_of(piece) - 1) < _SAME_VOLUME
    if is_the_piece and all(largest.distance(other) < _TOUCHING for other in others[-_MOST_MEASURED:]):
        evidence = f"one solid has the piece's volume, and {len(others)} more lie against it"
        return Fault(mode=codes.FITTINGS_INCLUDED, evidence=evidence)
    analysis = inspect(largest)
    fused_fittings = None if isinstance(analysis, PieceResult) or piece.barrel else fittings(analysis, piece)
    return fused_fittings or Fault(mode=codes.LOOSE_SOLIDS, evidence=verdict.reason)
