"""The cuts at the end of a flanged member. An end is 0 for the start and 1 for the finish."""

from steelenv.jobs.generator.parts import COPE, Part
from steelenv.steel.corners import Corner

TOP, BOTTOM = "top flange", "bottom flange"


def _inward(part: Part, end: int, distance: float) -> float:
    return part.length - distance if end else distance


def flange_end(part: Part, flange: str, end: int) -> float:
    """How far a cope has already taken the flange back."""
    xs = [corner.x for corner in part.corners(flange)]
    return part.length - max(xs) if end else min(xs)


def cope(part: Part, flange: str, end: int, length: float, depth: float) -> None:
    face, floor = (part.shape.d, part.shape.d - depth) if flange == TOP else (0, depth)
    tip, back = _inward(part, end, 0), _inward(part, end, length)
    part.notch("web", (tip, face), [Corner(tip, floor), Corner(back, floor, COPE), Corner(back, face)])
    part.outlines[flange] = [c._replace(x=back) if abs(c.x - tip) < 1e-6 else c for c in part.corners(flange)]


def trim(part: Part, flange: str, end: int, side: int, length: float, left: float) -> None:
    """Take one side of a flange back, leaving this much of it from the centre line."""
    tip, back, edge = _inward(part, end, 0), _inward(part, end, length), side * part.shape.bf / 2
    part.notch(
        flange, (tip, edge), [Corner(tip, side * left), Corner(back, side * left, COPE), Corner(back, edge)]
    )


def block(part: Part, end: int, length: float, left: float) -> None:
    """Narrow both flanges, from both sides."""
    for flange in (TOP, BOTTOM):
        for side in (-1, 1):
            trim(part, flange, end, side, length, left)


def skew(part: Part, flange: str, end: int, side: int, slope: float) -> None:
    """Cut one side of a flange on a slope, from the face of the web."""
    start, half, face = flange_end(part, flange, end), part.shape.bf / 2, part.shape.tw / 2
    run = max(round((half - face) * slope * 16) / 16, 0.5)
    tip, back = _inward(part, end, start), _inward(part, end, start + run)
    part.notch(flange, (tip, side * half), [Corner(tip, side * face), Corner(back, side * half)])
