"""The fittings on an assembly's detail: where each is, its mark, and its weld in a section through it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steelenv.drawings import symbols
from steelenv.drawings.bodies import Body, body_of, cross_section
from steelenv.drawings.figure import Pen
from steelenv.drawings.lettering import letter
from steelenv.drawings.ruler import Ruler, Stations
from steelenv.steel.assembly import Assembly, Floats, Vector, vector
from steelenv.steel.inches import INCH, sixteenths
from steelenv.steel.section import Kind

_LONG = 40 * INCH
_MOST_SECTIONS = 6


@dataclass(frozen=True)
class Cut:
    """A section through some fittings, by index, and every place where it holds."""

    members: tuple[int, ...]
    stations: tuple[float, ...]
    low: float


class Fittings:
    def __init__(self, assembly: Assembly, letters: Iterator[str]) -> None:
        self.main, self.fittings = assembly.main, assembly.fittings
        self.bodies = [body_of(fitting.piece, fitting.pose) for fitting in self.fittings]
        self.lows, self.highs = (
            [pick(body.points, axis=0) for body in self.bodies] for pick in (np.min, np.max)
        )
        self.cuts = {next(letters): cut for cut in self._cuts()}

    def _clusters(self) -> list[list[int]]:
        """Those that overlap along the member. A long one stands alone."""
        found: list[list[int]] = []
        order = sorted(range(len(self.fittings)), key=lambda n: self.lows[n][0])
        for n in (n for n in order if not self._is_long(n)):
            if not found or self.lows[n][0] > max(self.highs[m][0] for m in found[-1]) + 2 * INCH:
                found.append([])
            found[-1].append(n)
        return found + [[n] for n in order if self._is_long(n)]

    def _is_long(self, n: int) -> bool:
        """An edge plate or angle. A gusset may be as long, but is drawn whole and welded all along."""
        piece = self.fittings[n].piece
        return piece.length > _LONG and (piece.kind is Kind.ANGLE or bool(piece.bends))

    def _planes(self) -> Iterator[tuple[list[int], float, float]]:
        """Each cluster, where it starts, and where to cut so as to look back at it."""
        for members in self._clusters():
            low, high = min(self.lows[n][0] for n in members), max(self.highs[n][0] for n in members)
            yield (
                members,
                float(low),
                float(low + 2 * INCH if self._is_long(members[0]) else high + 1.5 * INCH),
            )

    def _cuts(self) -> list[Cut]:
        alike: dict[object, list[tuple[list[int], float, float]]] = defaultdict(list)
        for members, low, station in self._planes():
            key = tuple(
                sorted((self.fittings[n].piece.mark, *np.rint(self.lows[n][1:]).tolist()) for n in members)
            )
            alike[key].append((members, low, station))
        cuts = [Cut(tuple(each[0][0]), tuple(x for *_, x in each), each[0][1]) for each in alike.values()]
        return sorted(cuts, key=lambda cut: cut.stations)[:_MOST_SECTIONS]

    @property
    def left_face(self) -> float | None:
        """Of the fitting that stands furthest out past the main piece's left end, if one does."""
        return min(
            (round(float(low[0]), 4) for low in self.lows if low[0] < self.main.ends[0] - 1), default=None
        )

    @property
    def unbroken(self) -> list[float]:
        """Stations all along each short fitting, so that no break goes through one."""
        short = (n for n in range(len(self.fittings)) if not self._is_long(n))
        return [x for n in short for x in np.arange(self.lows[n][0], self.highs[n][0], 4 * INCH).tolist()]

    def locate(self, ruler: Ruler, ends: Stations) -> None:
        """Each by its left face, or by how far it stands out past an end."""
        start, end = sorted(ends)
        faces: dict[float, Vector] = {}
        beyond: dict[float, dict[float, Vector]] = {start: {}, end: {}}
        for low, high in zip(self.lows, self.highs, strict=True):
            if (face := round(float(low[0]), 4)) == self.left_face:
                beyond[start] = {face: (face, 0, high[2])}
            elif high[0] > end + 1:
                beyond[end] = {round(float(high[0]), 1): (high[0], 0, high[2])}
            elif face > start and all(abs(face - other) > 1 for other in (*faces, start)):
                faces[face] = (face, 0, high[2])
        for x, stations in beyond.items():
            ruler.chain("x", {x: ends[x], **stations}, x, 1j, known=ruler.origin in stations)
        ruler.along_member(faces, ends, 1j, known=False)

    def flag_sections(self, ruler: Ruler) -> None:
        view = ruler.view
        _, bottom, _, top = view.steel
        for name, cut in self.cuts.items():
            text = letter(name, ruler.style, ruler.style.size + 2)
            for x in cut.stations:
                for height, up in ((top, 1), (bottom, -1)):
                    view.choose(
                        symbols.cutting_plane(
                            text, complex(view.paper((x, 0, 0)).real, height), up, ruler.level
                        )
                    )

    def mark(self, ruler: Ruler) -> None:
        """On the elevation, with the side of the web that each is on."""
        web = self.main.section.slabs[0].middle if self.main.kind is not Kind.TUBE else 0
        for members in self._clusters():
            same: dict[tuple[str, int, int], list[int]] = defaultdict(list)
            for n in members:
                same[
                    self.fittings[n].piece.mark, round(self.lows[n][0] / 5), round(self.lows[n][2] / 5)
                ].append(n)
            for (mark, *_), twins in same.items():
                is_near = any(self.highs[n][1] < web + 0.01 for n in twins)
                is_far = any(self.lows[n][1] > web - 0.01 for n in twins)
                side = f" {ruler.style.sides[is_near + 2 * is_far - 1]}" * (is_near or is_far)
                points = self.bodies[twins[0]].points
                # Just inside its outer corners, where no hole is. A long one is marked near its left end.
                inset = points + np.clip(points.mean(axis=0) - points, -8, 8)
                targets = self._outermost(inset[inset[:, 0] < self.lows[twins[0]][0] + _LONG] * (1, 0, 1))
                ruler.note([mark + side], targets, pen=Pen.HIDDEN if is_far and not is_near else Pen.THIN)

    def _outermost(self, points: Floats) -> list[Vector]:
        """From the main piece's axis, so that a leader to one need not cross the steel."""
        reach = np.hypot(points[:, 1], points[:, 2] - self.main.section.depth / 2)
        return [vector(point) for point in points[reach > reach.max() - 20]]

    def draw_section(self, ruler: Ruler, cut: Cut, main: Body) -> None:
        view, x = ruler.view, cut.stations[0]
        bodies = [self.bodies[n] for n in cut.members]
        bores = [b for body in (main, *bodies) for b in body.bores if cut.low - 1 < b.rims[..., 0].mean() < x]
        cut_face = cross_section(self.main.section, 1e5 if x < self.main.length else self.main.length - 1)
        view.project([*cut_face, *(prism for body in bodies for prism in body.prisms)], bores)
        self._locate_in_section(ruler, cut)
        self._name_in_section(ruler, cut)

    def _one_of_each(self, cut: Cut) -> list[int]:
        marks = [self.fittings[n].piece.mark for n in cut.members]
        return [cut.members[marks.index(mark)] for mark in dict.fromkeys(marks)]

    def _name_in_section(self, ruler: Ruler, cut: Cut) -> None:
        for n in self._one_of_each(cut):
            ruler.note([self.fittings[n].piece.mark], self._outermost(self.bodies[n].points))
            if self.fittings[n].weld:
                self._weld(ruler, n)

    def _locate_in_section(self, ruler: Ruler, cut: Cut) -> None:
        for n in self._one_of_each(cut):
            self._locate_one(ruler, n)

    def _locate_one(self, ruler: Ruler, n: int) -> None:
        """Down from the top and out from the centre: to its holes, if they face the reader."""
        section, low, high = self.main.section, self.lows[n], self.highs[n]
        top, side = section.depth, 1 if high[1] > -low[1] else -1
        outer = high[1] if side > 0 else low[1]
        facing = [b.rims.mean(axis=(0, 1)) for b in self.bodies[n].bores if abs(np.ptp(b.rims[:, 0, 0])) > 1]
        heights = {
            round(float(point[2]), 1): vector(point) for point in sorted(facing, key=lambda p: side * p[1])
        }
        is_flush = min(abs(high[2] - top + section.flange_thickness), abs(low[2] - top), abs(high[2])) < 1
        if not heights and not is_flush and abs(high[2] - top) > 1:
            heights = {float(high[2]): (0, outer, high[2])}
        ruler.chain("z", {**heights, top: (0, side * section.width / 2, top)}, top, side, known=False)
        lines = {round(float(point[1]), 1): vector(point) for point in sorted(facing, key=lambda p: -p[2])}
        if lines and self.main.kind is not Kind.CHANNEL:
            ruler.chain("y", {0: (0, 0, 0), **lines}, 0, -1j, known=False)
        elif self._is_long(n):
            ruler.chain("y", {0: (0, 0, top), float(outer): (0, outer, high[2])}, 0, 1j, known=False)

    def _weld(self, ruler: Ruler, n: int) -> None:
        fitting, low, high = self.fittings[n], self.lows[n], self.highs[n]
        section = self.main.section
        is_end = high[0] < 0.01 or low[0] > self.main.length - 0.01
        is_inside = low[2] > 0 and high[2] < section.depth
        how = "both"
        if self._is_long(n):
            how = "2-12"
        elif is_end and not is_inside:
            how = "round"
        elif fitting.piece.kind is Kind.ANGLE:
            how = "3 SIDES"
        middle = (low + high) / 2
        web = section.slabs[0].middle
        y = web if is_end else np.clip(web, low[1], high[1])
        z = section.depth / 2 if is_end else np.clip(middle[2], 0, section.depth)
        if self._is_long(n) or (not is_end and high[1] > section.width / 2 and high[2] < 1):
            y = math.copysign(section.width / 2, round(middle[1]))
        target = ruler.view.paper((0, y, z))
        ruler.view.choose(symbols.welds(sixteenths(fitting.weld), how, [target], ruler.level, ruler.style))
