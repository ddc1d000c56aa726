"""Reads a drawing set: which issue is the latest, and what its notes make of the piece that it draws."""

import re
from dataclasses import replace

from steelenv import lookup_shape
from steelenv.steel.contour import Contour
from test_tasks.fairness.paper import NUMBER, UnfairError, millimetres

_NAME = r"(?:[A-Z]\d+ \()?([a-z]\d+)\)?"


def latest_first(pages):
    """From pairs of a solid and its revision. Letters are for approval, and come before numbers."""
    if len({name for _, name in pages}) < len(pages):
        raise UnfairError("two issues have one revision")
    return [solid for solid, _ in sorted(pages, key=lambda page: (page[1].isdigit(), page[1]), reverse=True)]


def as_noted(reader, lines, mark):
    """The piece of that mark, and whether it is the opposite hand."""
    made, exceptions = {}, []
    for line in lines:
        if note := re.fullmatch(rf"{_NAME}: \d+ REQ'D, (OPP\. HAND TO|SAME AS) {_NAME}(?: EXCEPT)?", line):
            made[note[1]] = note[2], note[3]
        else:
            exceptions.append(line.removeprefix("- "))
    if mark not in {*made, *(base for _, base in made.values())}:
        raise UnfairError(f"the sheet never names {mark}")
    piece, is_opposite = reader.piece(), False
    while mark in made:
        how, mark = made[mark]
        is_opposite ^= how != "SAME AS"
        for words in exceptions if how == "SAME AS" else ():
            piece = _excepted(piece, words)
    return piece, is_opposite


def _excepted(piece, words):
    if found := re.fullmatch(r"CUT FROM (.*)", words):
        return replace(piece, section=lookup_shape(found[1]))
    if found := re.fullmatch(rf'({NUMBER})" HOLES ARE ({NUMBER})"', words):
        old, new = map(millimetres, found.groups())
        return _edited(piece, lambda x: x, lambda diameter: new if diameter == old else diameter)
    if found := re.fullmatch(
        rf'({NUMBER})" (LONGER|SHORTER)\. .* WITHIN (\S+) OF RIGHT END MOVE WITH IT', words
    ):
        extra = millimetres(found[1]) * (1 if found[2] == "LONGER" else -1)
        station = piece.ends[1] - millimetres(found[3])
        return _edited(piece, lambda x: x + extra * (x > station), lambda diameter: diameter)
    raise UnfairError(f"{words!r} is no exception that a shop would know")


def _edited(piece, move, resize):
    for element in piece.elements:
        outline = Contour.of((move(v.x), v.q, v.radius) for v in element.outline.vertices)
        holes = tuple(replace(h, x=move(h.x), diameter=resize(h.diameter)) for h in element.holes)
        piece = piece.edit(element.name, outline=outline, holes=holes)
    return piece
