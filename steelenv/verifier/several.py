"""`verify_pieces`: several solids against several pieces, one to one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import cadquery as cq
import numpy as np
from scipy.optimize import linear_sum_assignment

from steelenv.errors import InputError, printable
from steelenv.steel.piece import Piece
from steelenv.verifier.gates import Submission
from steelenv.verifier.grade import grade, inspect
from steelenv.verifier.topology import solids_in
from steelenv.verifier.verdict import Verdict, limits_of


@dataclass(frozen=True)
class PiecesVerdict:
    """The grade of several solids."""

    verdicts: Mapping[str, Verdict]
    """By mark. A mark that comes again is numbered, as in `p1 (2)`."""
    submitted: int

    @property
    def reward(self) -> float:
        return sum(verdict.reward for verdict in self.verdicts.values()) / max(
            len(self.verdicts), self.submitted
        )

    @property
    def solved(self) -> bool:
        return self.submitted == len(self.verdicts) and all(
            verdict.solved for verdict in self.verdicts.values()
        )

    def __str__(self) -> str:
        head = f"reward {self.reward:.2f}: {self.submitted} solids for {len(self.verdicts)} pieces"
        rows = (
            f"{printable(mark)}: {verdict}".replace("\n", "\n  ") for mark, verdict in self.verdicts.items()
        )
        return "\n".join([head, *rows])


def verify_pieces(
    shapes: Iterable[Submission] | Submission, pieces: Iterable[Piece], tier: str = "L3"
) -> PiecesVerdict:
    """Pair solids and pieces for the best total.

    Each item of a list is one submission. A lone `Workplane`, `Shape` or `Assembly` gives all its solids.
    """
    limits, pieces = limits_of(tier), list(pieces)
    if not pieces:
        raise InputError("there are no pieces to grade against")
    if shapes is None or isinstance(shapes, cq.Workplane | cq.Shape | cq.Assembly):
        shapes = [cq.Shape.cast(solid) for solid in solids_in(shapes)]
    surveys = [inspect(shape) for shape in shapes]
    table = [[s if isinstance(s, Verdict) else grade(s, piece, limits) for s in surveys] for piece in pieces]
    # Among equal totals, solve as many pieces as possible.
    worth = [[verdict.reward + 1e-6 * verdict.solved for verdict in row] for row in table]
    partners = dict(zip(*linear_sum_assignment(np.array(worth), maximize=True), strict=True))
    verdicts: dict[str, Verdict] = {}
    for index, piece in enumerate(pieces):
        repeats = sum(other.mark == piece.mark for other in pieces[: index + 1])
        mark = piece.mark if repeats == 1 else f"{piece.mark} ({repeats})"
        absent = Verdict(gate="builds", reason="no solid was left for this piece")
        verdicts[mark] = table[index][partners[index]] if index in partners else absent
    return PiecesVerdict(verdicts, len(surveys))
