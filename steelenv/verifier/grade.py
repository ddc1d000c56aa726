"""`verify` applies the gates, and then the seven checks in the placement that suits the solid best."""

import math
from collections.abc import Iterator

from steelenv.contract.verdicts import Verdict
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind
from steelenv.steel.tiers import Limits
from steelenv.verifier import gates
from steelenv.verifier.barrel.search import round_grading
from steelenv.verifier.checks.volume import check_volume
from steelenv.verifier.gates import GateError, Submission
from steelenv.verifier.geometry.rounds import DEBURR
from steelenv.verifier.key.body import KeyBody
from steelenv.verifier.key.piece_key import key_of
from steelenv.verifier.placement.holes import is_surely_blind
from steelenv.verifier.results import CHECKS, DEFAULT_TIER, EPSILON, PieceResult, limits_of
from steelenv.verifier.search import PlacementSearch
from steelenv.verifier.solid.analysis import SolidAnalysis, analyse_solid


def verify(shape: Submission, piece: Piece, tier: str = DEFAULT_TIER) -> Verdict:
    """Grade a CadQuery `Workplane`, `Shape` or `Assembly`, in any pose, against a piece."""
    limits = limits_of(tier)
    analysis = inspect(shape)
    result = analysis if isinstance(analysis, PieceResult) else grade(analysis, piece, limits)
    return result.verdict()


def inspect(shape: Submission) -> SolidAnalysis | PieceResult:
    """Return the solid's analysis, or its result if it fails a gate that needs no key."""
    try:
        return analyse_solid(gates.admit(shape))
    except GateError as error:
        return PieceResult(gate=error.gate, reason=error.reason, at=error.at)
    except Exception as error:
        # The kernel's exceptions share no base class in Python.
        if not type(error).__module__.startswith("OCP"):
            raise
        reason = f"the kernel cannot work on the solid ({type(error).__name__})"
        return PieceResult(gate="valid_solid", reason=reason)


def grade(analysis: SolidAnalysis, piece: Piece, limits: Limits) -> PieceResult:
    """Grade a solid that has been inspected against a piece."""
    return next(step for step in grading(analysis, piece, limits) if isinstance(step, PieceResult))


def grading(analysis: SolidAnalysis, piece: Piece, limits: Limits) -> Iterator[float | PieceResult]:
    """Grade step by step. Yield ceilings on the solid's reward as more is measured, and last its result."""
    try:
        yield from (round_grading if piece.barrel else _flat_grading)(analysis, piece, limits)
    except GateError as error:
        yield PieceResult(gate=error.gate, reason=error.reason, at=error.at)


def _flat_grading(analysis: SolidAnalysis, piece: Piece, limits: Limits) -> Iterator[float | PieceResult]:
    key = key_of(piece)
    body = KeyBody(key, piece.section.slabs)
    # A solid with a pocket has a feature, so the two gates cannot both fail.
    if key.holes and not _has_features(analysis, piece):
        gates.stop("has_features", f"the solid has no opening, and the piece has {len(key.holes)} holes")
    if not key.has_blind_holes and any(is_surely_blind(bore, key) for bore in analysis.bores):
        yield 0  # it will stop at a gate, but only a placement can say where
    volume = check_volume(analysis.solid.volume, body, limits)
    volume_failures = 0 if volume.passed else 1
    search = PlacementSearch(analysis, body, limits)
    for failures in search.run():
        yield (len(CHECKS) - failures - volume_failures) / len(CHECKS)
    pockets = search.leader.pockets
    if pockets and not key.has_blind_holes:
        gates.stop("no_blind_holes", str(pockets), at=pockets.first)
    checks = search.leader.checks | {"volume": volume}
    yield PieceResult(checks={name: checks[name] for name in CHECKS})


def _has_features(analysis: SolidAnalysis, piece: Piece) -> bool:
    """Return whether the solid has an opening, or a bore that is more than a dimple."""
    if any(math.dist(*bore.ends) > DEBURR + EPSILON for bore in analysis.bores):
        return True
    stock_openings = 1 if piece.kind is Kind.TUBE else 0  # a tube's own bore is no feature
    return gates.count_openings(analysis.solid) > stock_openings
