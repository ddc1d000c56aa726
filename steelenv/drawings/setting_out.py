"""An assembly's detail for the fitter: it also gives three dimensions to every fitting, and any skew."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from steelenv.drawings import dimensions
from steelenv.drawings.blocks import Order, assembly_rows
from steelenv.drawings.details import Detailer, underline
from steelenv.drawings.fittings import Cut, Fittings
from steelenv.drawings.lettering import Text, letter
from steelenv.drawings.ruler import Ruler, Stations
from steelenv.drawings.sheets import Notes, Sheet, compose, section_letters
from steelenv.drawings.views import View
from steelenv.steel.assembly import Assembly, Floats, Vector, vector
from steelenv.steel.inches import INCH, inches, thirty_seconds
from steelenv.steel.section import Kind

_NOTES = (
    "THREE RUNNING DIMENSIONS LOCATE THE BOX THAT HOLDS EACH FITTING:",
    "- FROM END, THE MAIN PIECE'S LEFT OR LOWER END, TO THE BOX'S SIDE THAT FACES THE SAME WAY.",
    "- FROM TOP, THE MAIN PIECE'S FACE SO NAMED IN THE SECTIONS, TO THE SIDE THAT FACES THE SAME WAY.",
    "- FROM CL, THE CENTRE OF ITS WEB OR TUBE, TO THE SIDE THAT FACES THE READER OF THE ELEVATION.",
    "OUT IS OUTSIDE THAT END OR TOP. NEAR IS TOWARDS THAT READER, AND FAR IS AWAY.",
    "RD ALSO RUNS FROM END. PLAIN STRETCHES OF THE MAIN PIECE ARE LEFT OUT, SO DO NOT SCALE ALONG IT.",
)


_WAYS = ((" OUT", ""), (" NEAR", " FAR"), ("", " OUT"))
"""Against each axis and with it. They are in words, since a step may be too small to see."""


@dataclass(frozen=True)
class Offset:
    """A dimension from a datum of the main piece to one side of a fitting."""

    text: Text
    view: View
    datum: Vector
    point: Vector


@dataclass
class Location:
    """Which labels place one fitting. It is never printed; the fairness check reads by it."""

    offsets: dict[int, Offset] = field(default_factory=dict)
    """By axis."""
    mark: Text | None = None
    skew: Text | None = None


def setting_out_sheet(order: Order, assembly: Assembly) -> tuple[Sheet, list[Location]]:
    detailer = _SettingOut(assembly, order.style, order.usual_hole, section_letters())
    detail, rows = detailer.detail(), assembly_rows(assembly)
    sheet = compose(order, [detail], rows, assembly.role, assembly.mark, Notes(_NOTES, {}), 1)
    assert isinstance(detailer.fittings, _Located)
    return sheet, [detailer.fittings.locations[n] for n in range(len(assembly.fittings))]


def centre_line(assembly: Assembly) -> float:
    """The y of the main piece's web, or of its middle if it has none."""
    section = assembly.main.section
    return section.slabs[0].middle if section.kind is not Kind.TUBE else 0.0


class _Located(Fittings):
    def __init__(self, assembly: Assembly, letters: Iterator[str]) -> None:
        super().__init__(assembly, letters)
        self.web = centre_line(assembly)
        self.locations: dict[int, Location] = defaultdict(Location)

    @property
    def left_face(self) -> None:
        """Every running dimension starts at the main piece's end."""

    def mark(self, ruler: Ruler) -> None:
        """Its dimensions name each fitting, and a second mark beside one would be read as part of it."""

    def _cuts(self) -> list[Cut]:
        return sorted(
            (Cut(tuple(each), (x,), low) for each, low, x in self._planes()), key=lambda c: c.stations
        )

    def locate(self, ruler: Ruler, ends: Stations) -> None:
        tops = {n: self._corner(n, 0, -1, 2, 1) for n in range(len(self.fittings))}
        self._run(ruler, 0, "END", ends[min(ends)], tops, 1j)

    def _locate_in_section(self, ruler: Ruler, cut: Cut) -> None:
        """Down or up to each one's top, and across from the centre line to its near side."""
        section, members = self.main.section, cut.members
        middle = np.mean([self.lows[n][1] + self.highs[n][1] for n in members]) / 2
        side = 1 if middle > self.web else -1
        tops = {n: self._corner(n, 2, 1, 1, side) for n in members}
        top = (0, side * section.width / 2, section.depth)
        self._run(ruler, 2, "TOP", top, tops, side)
        sides = {n: self._corner(n, 1, -1, 2, -1) for n in members}
        self._run(ruler, 1, "CL", (0, self.web, section.depth / 2), sides, -1j)

    def _name_in_section(self, ruler: Ruler, cut: Cut) -> None:
        for n in cut.members:
            targets = self._outermost(self.bodies[n].points)
            (self.locations[n].mark,) = ruler.note([self.fittings[n].piece.mark], targets)
        for n in (n for n in self._one_of_each(cut) if self.fittings[n].weld):
            self._weld(ruler, n)

    def skews(self) -> dict[int, float]:
        """How far each fitting that is out of square runs along the main piece, to one across it."""
        runs = {n: abs(fitting.pose.axes[:, :2]).tolist() for n, fitting in enumerate(self.fittings)}
        slopes = {n: max(min(x, y) / max(x, y) for x, y in rows if x + y > 0.5) for n, rows in runs.items()}
        return {n: slope for n, slope in slopes.items() if slope > 1e-6}

    def note_skews(self, ruler: Ruler) -> None:
        for n, slope in self.skews().items():
            rise = inches(thirty_seconds(12 * INCH * slope))
            xs, ys = self.bodies[n].points.T[:2]
            toe = "RIGHT" if np.cov(xs, abs(ys - self.web))[0, 1] > 0 else "LEFT"
            lines = [self.fittings[n].piece.mark, f"SKEW {rise} IN 12, TOE TO {toe}"]
            self.locations[n].skew = ruler.note(lines, self._outermost(self.bodies[n].points))[1]

    def _corner(self, n: int, axis: int, way: int, then: int, towards: int) -> Vector:
        """A fitting's furthest point one way along an axis, and of those the furthest along another."""
        points: Floats = self.bodies[n].points
        return vector(max(points, key=lambda point: (round(way * point[axis], 2), towards * point[then])))

    def _run(
        self, ruler: Ruler, axis: int, name: str, datum: Vector, points: dict[int, Vector], side: complex
    ) -> None:
        """Running dimensions. Each names its fittings, since two may be a hair apart."""
        view, style, along = ruler.view, ruler.style, ruler.along("xyz"[axis])

        def count(point: Vector) -> Fraction:
            step = point[axis] - datum[axis]
            return thirty_seconds(abs(step)) * int(math.copysign(1, step))

        stations = {Fraction(0): datum}
        for point in sorted(points.values(), key=lambda point: (view.paper(point) / side).real):
            stations.setdefault(count(point), point)
        labels = []
        for each in stations:
            marks = dict.fromkeys(self.fittings[n].piece.mark for n in points if count(points[n]) == each)
            way = _WAYS[axis][each > 0]
            words = "  ".join([style.length(abs(each)) + way if each else name, *marks])
            labels.append(letter(words, style, style.size - 1, stack=True))
        anchors = [view.paper(point) for point in stations.values()]
        options = (dimensions.running(anchors, labels, along, at, style) for at in ruler.levels(along, side))
        texts = dict(zip(stations, view.choose(options).texts, strict=True))
        for n, point in points.items():
            anchor = stations[count(point)]
            self.locations[n].offsets[axis] = Offset(texts[count(point)], view, datum, anchor)


class _SettingOut(Detailer):
    locator = _Located

    def _long_views(self) -> list[View]:
        views = super()._long_views()
        assert isinstance(self.fittings, _Located)
        if not self.fittings.skews():
            return views
        self.fittings.note_skews(ruler := self._view("plan"))
        underline(ruler.view, "PLAN OF SKEWS", self.style, self.style.size)
        return [ruler.view, *views]
