"""Inspects, draws or grades the solids of steel pieces."""

from collections.abc import Sequence
from functools import cache

from steelenv.cad.programs.kernel import cq  # isort: split

from PIL.Image import Image

from steelenv.cad.pieces import MOST_SOLIDS, ListFaults
from steelenv.cad.programs.breps import load_brep, refusing_odd_solids
from steelenv.cad.programs.findings import findings, findings_in_brief, findings_of_each
from steelenv.cad.programs.results import Inspection
from steelenv.cad.programs.sample import sample_brep, sample_piece
from steelenv.contract.pictures import png
from steelenv.contract.verdicts import Verdict
from steelenv.render.pictures import contact_sheet, draw_part
from steelenv.sandbox.jobs import RefusedError
from steelenv.steel.catalogue import find_shape
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import L1
from steelenv.verifier.geometry.topology import solids_in
from steelenv.verifier.grade import verify
from steelenv.verifier.key.piece_key import key_of
from steelenv.verifier.several import measure_pieces, verify_pieces
from steelenv.verifier.solid.kernel_mesh import triangulate

find_shape("W12X14")  # The grader needs the catalogue, so the server reads it once for all its jobs.
_sample_brep = cache(sample_brep)
"""No job builds a solid here, so only the first warm-up does."""


def warm_up() -> None:
    """Inspect and grade a plate of our own, so that no job pays for the first use of anything."""
    inspect(_sample_brep(), is_list=False)
    grade(_sample_brep(), sample_piece(), L1.name)
    key_of.cache_clear()  # A job has to work its key out, so the next warm-up does too.


def inspect(brep: bytes, is_list: bool) -> str:
    """Return what an agent is told of its solids."""
    if is_list:
        solids = _load_list(brep)
        with refusing_odd_solids():
            return findings_of_each(solids)
    shape = load_brep(brep)
    with refusing_odd_solids():
        return findings(shape)


def inspect_each(breps: Sequence[bytes]) -> list[Inspection]:
    shapes = [load_brep(brep) for brep in breps]
    with refusing_odd_solids():
        return [findings_in_brief(shape) for shape in shapes]


def draw(brep: bytes, view: str, is_list: bool) -> bytes:
    """Return a PNG picture of the solid, or of each solid in a list."""
    if is_list:
        solids = _load_list(brep)
        with refusing_odd_solids():
            return png(contact_sheet([_picture(solid, view) for solid in solids]))
    shape = load_brep(brep)
    with refusing_odd_solids():
        return png(_picture(shape, view))


def grade(brep: bytes, piece: Piece, tier: str) -> Verdict:
    return verify(load_brep(brep), piece, tier)


def grade_each(pairs: Sequence[tuple[bytes, Piece]], tier: str) -> list[Verdict]:
    """Grade each solid against its own piece."""
    try:
        return [grade(brep, piece, tier) for brep, piece in pairs]
    except MemoryError:
        raise RefusedError("it takes too much memory") from None


def grade_list(brep: bytes, pieces: Sequence[Piece], tier: str) -> Verdict:
    return verify_pieces(_load_list(brep), pieces, tier)


def list_faults(brep: bytes, pieces: Sequence[Piece], tier: str) -> ListFaults:
    measured = measure_pieces(_load_list(brep), pieces, tier)
    by_mark = {mark: piece.fault_lines[0] for mark, piece in measured.by_mark.items() if not piece.solved}
    return ListFaults(submitted=measured.submitted, by_mark=by_mark)


def _load_list(brep: bytes) -> list[cq.Shape]:
    solids = solids_in(load_brep(brep))
    if len(solids) > MOST_SOLIDS:
        raise RefusedError(f"it holds {len(solids)} solids, and the limit is {MOST_SOLIDS}")
    return [cq.Shape.cast(solid) for solid in solids]


def _picture(shape: cq.Shape, view: str) -> Image:
    box = shape.BoundingBox()
    mesh = triangulate(shape.wrapped, box.DiagonalLength, shape.Volume(), rough=True)
    return draw_part(mesh.corners, mesh.normals, mesh.faces, view)
