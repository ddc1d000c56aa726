"""Labels a failed submission: one piece, or a list with each of its failed pieces."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import cadquery as cq
import numpy as np
from scipy.optimize import linear_sum_assignment

from steelenv.contract.labels import Label
from steelenv.families.modelling.failures import codes
from steelenv.families.modelling.failures.diagnosis import Diagnosis, diagnose
from steelenv.families.modelling.failures.faces import body_of, lay_out
from steelenv.families.modelling.failures.faults import Fault
from steelenv.families.modelling.failures.hypotheses import unlikeness
from steelenv.families.modelling.failures.sheet import ShownPieces
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import Limits, PieceTier
from steelenv.verifier.geometry.topology import solids_in
from steelenv.verifier.grade import inspect
from steelenv.verifier.placement.orientations import Orientation
from steelenv.verifier.results import PieceResult, numbered_marks
from steelenv.verifier.search import best_placement
from steelenv.verifier.several import pair
from steelenv.verifier.solid.analysis import SolidAnalysis

MOST_LANDMARKS = 400
"""A solid with more corners and holes than this gets no landmarks, which would swell its label."""
_MOST_PIECES_NAMED = 3
_WRONG_UNIT_COST = 0.2
"""A solid that matches a piece only in inches is taken as this much less like it."""
_VERIFIERS_PAIR_CREDIT = 0.3
"""The pair that the verifier chose is favoured by this much, times the square of its reward."""

# A landmark's size is scaled so that a difference of 1 in it is a real one, as it is in x, y and z.
# The signs and the offset keep the kinds of landmark apart.
_SIZE_PER_DIAMETER = 8
_SIZE_PER_THICKNESS = -3
_SIZE_OF_MIDDLE = -1000


def label_piece(shape: cq.Shape, piece: Piece, tier: PieceTier, shown: ShownPieces) -> Label:
    """Return the label of a solid that fails one piece."""
    label = _label_of(diagnose(shape, piece, tier.limits, shown, is_drawn=tier.is_drawn))
    label.shape = _landmarks(inspect(shape), piece, tier.limits)
    return label


def label_list(shape: cq.Shape, pieces: Sequence[Piece], tier: PieceTier, shown: ShownPieces) -> Label:
    """Return the label of a list, which takes the mode that most of its failed pieces have."""
    solids = [cq.Shape.cast(solid) for solid in solids_in(shape)]
    marks = numbered_marks([piece.mark for piece in pieces])
    counts = f"the list has {len(solids)} solids for {len(pieces)} pieces"
    labels = {}
    for index, solid_index in _failed_pairs(
        [inspect(solid) for solid in solids], pieces, tier.limits
    ).items():
        if solid_index is None:
            labels[marks[index]] = Label(mode=codes.PIECE_MISSING, evidence=counts)
        else:
            labels[marks[index]] = label_piece(solids[solid_index], pieces[index], tier, shown)

    faults = [Fault(label.mode, f"{mark}: {label.evidence}") for mark, label in labels.items() if label.mode]
    if len(solids) > len(pieces):
        faults.append(Fault(codes.EXTRA_PIECE, counts))
    frequency = Counter(fault.mode for fault in faults)
    faults.sort(key=lambda fault: (-frequency[fault.mode], fault.rank))
    notes = [f"{mark}: {label.evidence}" for mark, label in labels.items()]
    diagnosis = Diagnosis(
        faults=tuple(faults),
        note="; ".join(notes[:_MOST_PIECES_NAMED]) or "today's verifier solves it",
        is_rounding=not faults and bool(labels) and all(label.rounding for label in labels.values()),
    )
    label = _label_of(diagnosis)
    label.pieces = labels
    return label


def _label_of(diagnosis: Diagnosis) -> Label:
    """The first fault gives the mode, and the first of another mode gives the alternative."""
    if not diagnosis.faults:
        return Label(evidence=diagnosis.note, rounding=diagnosis.is_rounding)
    first = diagnosis.faults[0]
    label = Label(mode=first.mode, evidence=first.evidence, rounding=diagnosis.is_rounding)
    others = [fault for fault in diagnosis.faults if fault.mode != first.mode]
    if others:
        label.alternative, label.alternative_evidence = others[0].mode, others[0].evidence
    return label


def _failed_pairs(
    analyses: list[SolidAnalysis | PieceResult], pieces: Sequence[Piece], limits: Limits
) -> dict[int, int | None]:
    """Return the index of each failed piece's solid, if it gets one, by the piece's index.

    The verifier pairs for reward, which says little between two bad fits, so they are paired by likeness.
    """
    graded = pair(analyses, list(pieces), limits)
    solved = {piece: solid for piece, (solid, result) in graded.items() if result.solved}
    failed_pieces = [piece for piece in range(len(pieces)) if piece not in solved]
    spare_solids = [solid for solid in range(len(analyses)) if solid not in solved.values()]
    costs = np.zeros((len(failed_pieces), len(spare_solids)))
    for row, piece in enumerate(failed_pieces):
        verifiers_solid, result = graded.get(piece, (None, PieceResult()))
        for column, solid in enumerate(spare_solids):
            costs[row, column] = _unlikeness_in_any_unit(pieces[piece], analyses[solid]) ** 2
            if solid == verifiers_solid:
                costs[row, column] -= _VERIFIERS_PAIR_CREDIT * result.reward**2
    rows, columns = linear_sum_assignment(costs)
    chosen = {failed_pieces[row]: spare_solids[column] for row, column in zip(rows, columns, strict=True)}
    return {piece: chosen.get(piece) for piece in failed_pieces}


def _unlikeness_in_any_unit(piece: Piece, analysis: SolidAnalysis | PieceResult) -> float:
    if isinstance(analysis, PieceResult):
        return 1.0
    return min(unlikeness(piece, analysis, 1), unlikeness(piece, analysis, INCH) + _WRONG_UNIT_COST)


def _landmarks(analysis: SolidAnalysis | PieceResult, piece: Piece, limits: Limits) -> str | None:
    """Return the solid's box, corners and holes about its own middle, to tell whether two solids are one.

    Each is x, y, z and a size. The middle's size stands for arcs, and for what lies between the sections.
    A solid gets none against a round piece, on which it has no one turn.
    """
    if isinstance(analysis, PieceResult) or piece.barrel:
        return None
    body = body_of(piece)
    best = best_placement(analysis, body, limits)
    assert best.placement
    rotation, shift = best.placement
    built = lay_out(analysis, Orientation(rotation, analysis.extents(rotation)), shift, body, limits)
    middle = built.box.mean(axis=0)

    rows = [(*corner, 0.0) for corner in product(*built.box.T)]
    rows.append((*middle, _SIZE_OF_MIDDLE - best.checks["outline_shape"].measured))
    for face in built.faces:
        sized = [(corner, _SIZE_PER_THICKNESS * face.slab.thickness) for corner in face.corners.tolist()]
        for hole in face.holes:
            for end in (hole.centre + hole.reach, hole.centre - hole.reach):
                sized.append((end, _SIZE_PER_DIAMETER * hole.diameter))
        rows += [(*face.slab.point(at.real, at.imag, face.slab.middle), size) for at, size in sized]
    rounded = np.round(np.array(rows) - (*middle, 0), 1) + 0.0  # Adding 0 turns -0.0 into 0.0.
    points = np.unique(rounded, axis=0)
    if len(points) > MOST_LANDMARKS:
        return None
    return " ".join(f"{value:g}" for value in points.ravel())
