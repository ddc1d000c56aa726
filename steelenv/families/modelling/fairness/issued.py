"""Reads a drawing set: which issue is the latest, and what its notes make of the piece that it draws."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from steelenv.drawings.variants import TABLE_CORNER
from steelenv.families.modelling.fairness.legend import Legend
from steelenv.families.modelling.fairness.paper import NUMBER, Paper, UnfairError, millimetres
from steelenv.families.modelling.fairness.read_back import Reader, Reading, section_named
from steelenv.steel.piece import Piece

_NAME = r"(?:[A-Z]\d+ \()?([a-z]\d+)\)?"


@dataclass(frozen=True, kw_only=True)
class Issue:
    """One sheet of a set gives one piece for a mark."""

    revision: str
    reading: Reading


def latest_first(issues: Sequence[Issue]) -> list[Reading]:
    """Return each issue's piece. Lettered revisions are for approval, and come before numbered ones."""
    if len({issue.revision for issue in issues}) < len(issues):
        raise UnfairError("two issues have one revision")
    ordered = sorted(issues, key=lambda issue: (issue.revision.isdigit(), issue.revision), reverse=True)
    return [issue.reading for issue in ordered]


class _TabulatedPaper(Paper):
    """This is a page as it reads for one row of its table of dimensions, with each name as its figure."""

    def __init__(self, paper: Paper, row: Mapping[str, str]) -> None:
        vars(self).update(vars(paper))
        self._row = row

    def words(self, box: Sequence[float], way: complex) -> str:
        section, times, figure = super().words(box, way).rpartition(" x ")
        return section + times + self._row.get(figure, figure)


def read_issue(paper: Paper, legend: Legend, lines: Sequence[str], mark: str) -> Reading:
    """Return the piece that one issue gives for the mark.

    `lines` are the words under its caption: the notes, and then the cells of any table of dimensions.
    """
    notes = list(takewhile(lambda words: words != TABLE_CORNER, lines))
    made: dict[str, tuple[str, str]] = {}
    exceptions = []
    for line in notes:
        if note := re.fullmatch(rf"{_NAME}: \d+ REQ'D, (OPP\. HAND TO|SAME AS) {_NAME}(?: EXCEPT)?", line):
            made[note[1]] = note[2], note[3]
        else:
            exceptions.append(line.removeprefix("- "))
    if mark not in {*made, *(base for _, base in made.values())}:
        raise UnfairError(f"the sheet never names {mark}")

    is_opposite = mark in made and made[mark][0] != "SAME AS"
    if is_opposite:
        _, mark = made[mark]
    drawn = Reader(_TabulatedPaper(paper, _row_of(lines[len(notes) :], mark)), legend).reading()
    piece = drawn.piece
    if mark in made:
        for words in exceptions:
            piece = _excepted(piece, words)
    return replace(drawn, piece=piece, is_mirrored=drawn.is_mirrored != is_opposite)


def _row_of(cells: Sequence[str], mark: str) -> dict[str, str]:
    """Return the figure that a table gives the mark for each named dimension. There may be no table."""
    if not cells:
        return {}
    if mark not in cells:
        raise UnfairError(f"the table of dimensions has no row for {mark}")
    names = list(takewhile(lambda words: re.fullmatch(r"D\d+", words), cells[1:]))
    return dict(zip(names, cells[cells.index(mark) + 1 :], strict=False))


def _excepted(piece: Piece, words: str) -> Piece:
    if found := re.fullmatch(r"CUT FROM (.*)", words):
        return replace(piece, section=section_named(found[1]))
    if found := re.fullmatch(rf'({NUMBER})" HOLES ARE ({NUMBER})"', words):
        old, new = map(millimetres, found.groups())
        return _redrilled(piece, old, new)
    if words == "DIMENSIONS AS TABULATED":
        return piece
    raise UnfairError(f"{words!r} is no exception that a shop would know")


def _redrilled(piece: Piece, old: float, new: float) -> Piece:
    for element in piece.elements:
        holes = tuple(replace(hole, diameter=new) if hole.diameter == old else hole for hole in element.holes)
        piece = piece.edit(element.name, holes=holes)
    return piece
