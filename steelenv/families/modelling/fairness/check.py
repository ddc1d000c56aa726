"""Each piece that is read back from a finished PDF must score 7/7."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from steelenv.cad import pieces as cad
from steelenv.cad.builds import BuildError, build_solids
from steelenv.contract.verdicts import Verdict
from steelenv.drawings.sheets import DrawingSheet
from steelenv.families.modelling.fairness.details import Detail, details_of
from steelenv.families.modelling.fairness.issued import Issue, latest_first, read_issue
from steelenv.families.modelling.fairness.paper import Paper, UnfairError
from steelenv.families.modelling.fairness.read_back import Reader, Reading
from steelenv.families.modelling.fairness.round_reading import read_round
from steelenv.sandbox.client import Sandbox
from steelenv.steel.piece import Piece
from steelenv.steel.section import Section
from steelenv.steel.tiers import L3

_NOISE = 0.01
"""An NC1 file gives lengths to this many millimetres."""


def require_fair(
    document: bytes, sheets: Sequence[DrawingSheet], pieces: Sequence[Piece], sandbox: Sandbox
) -> None:
    """Raise `UnfairError` unless the PDF gives each of the pieces.

    `sheets` are what the PDF was made from. They serve only to say which label is which.
    """
    marks = [piece.mark for piece in pieces]
    for reading, piece in zip(read_pieces_back(document, sheets, marks), pieces, strict=True):
        require_same(reading, piece, sandbox)


def require_same(reading: Reading, piece: Piece, sandbox: Sandbox) -> None:
    """Raise `UnfairError` unless what was read scores 7/7 against the piece."""
    if _is_the_key(reading, piece):
        return
    verdict = grade_reading(reading, piece, sandbox)
    if not verdict.solved:
        raise UnfairError(f"{piece.mark}, as its sheet gives it, scores {verdict}")


def grade_reading(reading: Reading, piece: Piece, sandbox: Sandbox) -> Verdict:
    """Build what was read, and grade it under a drawing's limits."""
    try:
        brep = build_solids(sandbox, reading.script().encode()).value
    except BuildError as error:
        raise UnfairError(f"{piece.mark}, as its sheet gives it, cannot be built: {error.summary}") from None
    return cad.grade(sandbox, brep, [piece], L3, is_list=False)


def read_pieces_back(document: bytes, sheets: Sequence[DrawingSheet], marks: Sequence[str]) -> list[Reading]:
    """Return each mark's piece as a set's latest issue gives it, or else the first sheet that has it."""
    reader = DrawingReader(document, details_of(sheets, marks))
    return [reader.read(mark) for mark in marks]


def issues(document: bytes, sheets: Sequence[DrawingSheet], mark: str) -> list[Reading]:
    """Return the piece that each issue of a set gives for the mark, with the latest first."""
    return DrawingReader(document, details_of(sheets, [mark])).issues(mark)


class DrawingReader:
    """Reads pieces from a PDF by their marks."""

    def __init__(
        self, document: bytes, details: Sequence[Detail], own_sections: Sequence[Section] = ()
    ) -> None:
        self._own_sections = own_sections
        self._issues = [detail for detail in details if detail.notes]
        self._by_mark = {detail.mark: detail for detail in details}
        self._paper = cache(partial(Paper, document))

    def read(self, mark: str) -> Reading:
        if self._issues:
            return self.issues(mark)[0]
        if mark not in self._by_mark:
            raise UnfairError(f"no sheet details {mark}")
        detail = self._by_mark[mark]
        reader = Reader(self._paper(detail.page), detail.legend, self._own_sections)
        return read_round(reader, detail.round_legend) if detail.round_legend else reader.reading()

    def issues(self, mark: str) -> list[Reading]:
        """Return the piece that each issue of a set gives for the mark, with the latest first."""
        found = []
        for detail in self._issues:
            paper = self._paper(detail.page)
            lines = [paper.words(label.box, label.direction) for label in detail.notes]
            revision = paper.words(detail.revision.box, detail.revision.direction)
            found.append(Issue(revision=revision, reading=read_issue(paper, detail.legend, lines, mark)))
        return latest_first(found)


def _is_the_key(reading: Reading, piece: Piece) -> bool:
    """Return whether every number that was read is the key's own, so that its solid is the oracle's."""
    if (
        reading.is_mirrored
        or reading.piece.kind is not piece.kind
        or not (_is_plain(piece) and _is_plain(reading.piece))
    ):
        return False
    read, wanted = _numbers(reading.piece), _numbers(piece)
    if [len(row) for row in read] != [len(row) for row in wanted]:
        return False
    return all(np.allclose(one, other, rtol=0, atol=_NOISE) for one, other in zip(read, wanted, strict=True))


def _is_plain(piece: Piece) -> bool:
    """Return whether the piece has nothing but square-edged outlines and through holes."""
    if piece.barrel or any(element.openings or element.outline.bevel_size for element in piece.elements):
        return False
    return not any(hole.blind or hole.countersinks for hole in piece.holes)


def _numbers(piece: Piece) -> list[list[float]]:
    """Return a row for each slab, each vertex and each hole of a plain piece."""
    rows = []
    for slab, element in piece.placed():
        rows.append([slab.low, slab.high, *slab.span])
        rows += [[vertex.x, vertex.q, vertex.radius] for vertex in element.outline.vertices]
        holes = sorted(element.holes, key=lambda hole: (round(hole.x, 1), round(hole.q, 1)))
        rows += [[hole.x, hole.q, hole.diameter, hole.reach.real, hole.reach.imag] for hole in holes]
    return rows
