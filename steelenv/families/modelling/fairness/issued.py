"""Reads a drawing set: which issue is the latest, and what its notes make of the piece that it draws."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from steelenv.families.modelling.fairness.legend import Legend
from steelenv.families.modelling.fairness.paper import NUMBER, Paper, UnfairError, millimetres
from steelenv.families.modelling.fairness.read_back import Reader, Reading, section_named
from steelenv.steel.contour import Contour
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


def read_issue(paper: Paper, legend: Legend, lines: Sequence[str], mark: str) -> Reading:
    """Return the piece that one issue gives for the mark. `lines` are the words under its caption."""
    return as_noted(Reader(paper, legend).reading(), lines, mark)


def as_noted(drawn: Reading, lines: Sequence[str], mark: str) -> Reading:
    """Return the piece that the notes' lines make of the drawn one, for that mark."""
    made: dict[str, tuple[str, str]] = {}
    exceptions = []
    for line in lines:
        if note := re.fullmatch(rf"{_NAME}: \d+ REQ'D, (OPP\. HAND TO|SAME AS) {_NAME}(?: EXCEPT)?", line):
            made[note[1]] = note[2], note[3]
        else:
            exceptions.append(line.removeprefix("- "))
    if mark not in {*made, *(base for _, base in made.values())}:
        raise UnfairError(f"the sheet never names {mark}")
    piece, is_mirrored = drawn.piece, drawn.is_mirrored
    while mark in made:
        how, mark = made[mark]
        if how == "SAME AS":
            for words in exceptions:
                piece = _excepted(piece, words)
        else:
            is_mirrored = not is_mirrored
    return Reading(piece=piece, is_mirrored=is_mirrored)


def _excepted(piece: Piece, words: str) -> Piece:
    if found := re.fullmatch(r"CUT FROM (.*)", words):
        return replace(piece, section=section_named(found[1]))
    if found := re.fullmatch(rf'({NUMBER})" HOLES ARE ({NUMBER})"', words):
        old, new = map(millimetres, found.groups())
        return _edited(piece, lambda x: x, lambda diameter: new if diameter == old else diameter)
    if found := re.fullmatch(
        rf'({NUMBER})" (LONGER|SHORTER)\. .* WITHIN (\S+) OF RIGHT END MOVE WITH IT', words
    ):
        extra = millimetres(found[1]) * (1 if found[2] == "LONGER" else -1)
        station = piece.ends[1] - millimetres(found[3])
        return _edited(piece, lambda x: x + extra if x > station else x, lambda diameter: diameter)
    raise UnfairError(f"{words!r} is no exception that a shop would know")


def _edited(piece: Piece, move: Callable[[float], float], resize: Callable[[float], float]) -> Piece:
    for element in piece.elements:
        outline = Contour.of((move(v.x), v.q, v.radius) for v in element.outline.vertices)
        holes = tuple(replace(h, x=move(h.x), diameter=resize(h.diameter)) for h in element.holes)
        piece = piece.edit(element.name, outline=outline, holes=holes)
    return piece
