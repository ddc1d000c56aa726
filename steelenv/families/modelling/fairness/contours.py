"""Rebuilds a contour from its corners, and from the notes that give its radii and its bevels."""

import cmath
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from steelenv.families.modelling.fairness.legend import ArcLabel, EdgeLabels, Face, FaceCorner, Label
from steelenv.families.modelling.fairness.paper import INCH, NUMBER, Paper, UnfairError
from steelenv.families.modelling.fairness.remarks import RemarkReader
from steelenv.steel.contour import Bevel, Contour, Side, Vertex, tidy
from steelenv.steel.section import Slab

_CHORD_SAG = 0.005
"""An arc is drawn as chords, which stray from it by up to this share of its radius."""
_PDF_ROUNDING = 0.05


def sawn_end(slab: Slab, start: complex, end: complex, is_far_end: bool) -> tuple[float, Bevel]:
    """Return the x of a face's long point, and its bevel, where a crossing face's sloping edge cuts it."""
    run = end - start
    xs = {side: start.real + (slab.level(side) - start.imag) * run.real / run.imag for side in Side}
    short_side, long_side = sorted(Side, key=xs.__getitem__, reverse=not is_far_end)
    angle = math.degrees(math.atan(abs(run.real / run.imag)))
    return xs[long_side], Bevel(short_side, angle, slab.thickness)


@dataclass(frozen=True)
class ContourReader:
    """Reads the contours of one face."""

    paper: Paper
    face: Face
    remarks: RemarkReader
    q_sign: int
    """Whether the face's q runs up its view (1), or down it (-1)."""

    def read(
        self, corners: Sequence[FaceCorner], points: Sequence[complex], sawn: Mapping[int, Bevel]
    ) -> Contour:
        """Return the contour through the corners, which lie at the points. `sawn` has its mitres' bevels."""
        vertices = []
        number = 0
        while number < len(corners):
            first = corners[number]
            # The two halves of a round end make one arc.
            last = number + 1 if first.kind == "full" else number
            start = points[last]
            if first.kind != "sharp":
                radius = self._corner_radius(first, abs(points[last] - points[number]))
                arc_start, _, turn = _tangent_points(points, number, radius)
                _, start, _ = _tangent_points(points, last, radius)
                vertices.append(_vertex(arc_start, math.copysign(radius, turn), self._bevels(first.arc)))
            leaving = corners[last].leaving
            bevels = (sawn[last],) if last in sawn else self._bevels(leaving)
            # Rounding may leave nothing of a very short edge.
            if start != points[(last + 1) % len(points)]:
                vertices.append(_vertex(start, self._signed_radius(leaving), bevels))
            number = last + 1
        if len(vertices) < 2:
            raise UnfairError(f"a cut in the {self.face.name} is too small to dimension")
        return Contour(tuple(vertices))

    def _corner_radius(self, corner: FaceCorner, to_other_half: float) -> float:
        if corner.kind == "cope":
            return INCH / 2
        if corner.kind == "fillet":
            return self._printed_radius(self._arc_label(corner.arc))
        if not self.face.full_radius or "FULL R" not in self._read(self.face.full_radius):
            raise UnfairError(f"no radius is given for a notch in the {self.face.name}")
        return to_other_half / 2

    def _arc_label(self, edge: EdgeLabels | None) -> ArcLabel:
        if edge is None or edge.arc is None:
            raise UnfairError(f"no radius is given for an arc of the {self.face.name}")
        return edge.arc

    def _printed_radius(self, arc: ArcLabel) -> float:
        words = self._read(arc.radius)
        found = re.fullmatch(rf'([RØ])((?:{NUMBER})"?)(?: \(.*\))?', words)
        if not found:
            raise UnfairError(f"{words!r} is no radius")
        size = self.paper.length(found[2])
        return size if found[1] == "R" else size / 2

    def _signed_radius(self, edge: EdgeLabels | None) -> float:
        """Return 0 for a straight edge. An arc turns the way that it is drawn."""
        if edge is None or not edge.is_curved:
            return 0.0
        arc = self._arc_label(edge)
        radius = self._printed_radius(arc)
        start, middle, end = arc.on_paper
        if not self.paper.on_lines([middle], _CHORD_SAG * radius * arc.frame.scale + _PDF_ROUNDING).all():
            raise UnfairError(f"no arc is drawn at {middle:.0f}")
        turn = ((end - middle) / (middle - start)).imag
        return math.copysign(radius, turn * self.q_sign)

    def _bevels(self, edge: EdgeLabels | None) -> tuple[Bevel, ...]:
        bevels = []
        for label in edge.bevels if edge else ():
            lines = [self._read(line) for line in label.lines]
            if not self.paper.has_ink(label.tip):
                raise UnfairError(f"the note {lines[0]} points at no edge")
            bevels.append(self.remarks.bevel(lines))
        return tuple(bevels)

    def _read(self, label: Label) -> str:
        return self.paper.words(label.box, label.direction)


def _tangent_points(points: Sequence[complex], number: int, radius: float) -> tuple[complex, complex, float]:
    """Return where an arc that rounds one of the points starts and ends, and the angle by which it turns."""
    here = points[number]
    to_previous, to_next = points[number - 1] - here, points[(number + 1) % len(points)] - here
    if not (to_previous and to_next):
        raise UnfairError("an edge beside a rounded corner is too short to dimension")
    turn = cmath.phase(to_next / -to_previous)
    tangent_length = radius * math.tan(abs(turn) / 2)
    start = here + to_previous / abs(to_previous) * tangent_length
    return start, here + to_next / abs(to_next) * tangent_length, turn


def _vertex(point: complex, radius: float, bevels: tuple[Bevel, ...]) -> Vertex:
    return Vertex(tidy(point.real), tidy(point.imag), tidy(radius), bevels)
