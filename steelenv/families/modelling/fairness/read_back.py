"""Rebuilds a piece from a finished PDF, `lookup_shape`, and the two conventions of the trade.

A cope's corner has a radius of 1/2 inch, and a bent plate is made as its flat blank. Directions come from the
paper: an elevation has z up, a plan looks down, and a section looks to the left.
"""

import cmath
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from steelenv.errors import InputError
from steelenv.families.modelling.fairness.contours import ContourReader, sawn_end
from steelenv.families.modelling.fairness.hand import hand_from_ink
from steelenv.families.modelling.fairness.legend import (
    Cut,
    Dimension,
    Face,
    FaceCorner,
    Frame,
    Holes,
    Label,
    Legend,
    Station,
    section_stations,
)
from steelenv.families.modelling.fairness.paper import INCH, NUMBER, Paper, UnfairError
from steelenv.families.modelling.fairness.remarks import RemarkReader
from steelenv.oracle.source import oracle_source
from steelenv.steel.catalogue import is_same_name, lookup_shape
from steelenv.steel.contour import Bevel
from steelenv.steel.corners import Corner, rounded
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.section import Kind, Section, Slab

AXES: dict[str, dict[str, complex]] = {
    "elevation": {"x": 1, "z": 1j},
    "plan": {"x": 1, "y": 1j},
    "section": {"y": 1, "z": 1j},
}
_ROUNDING = INCH / 16 + 0.01
"""Two chains of dimensions to one station may differ by this much, since each is rounded."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """A reading is a piece as a sheet gives it."""

    piece: Piece
    """It is in its section's own axes."""
    is_mirrored: bool
    """Whether the sheet shows the mirror image of `piece`."""

    def script(self) -> str:
        """Return the CadQuery script that builds what the sheet shows."""
        source = oracle_source(self.piece)
        if self.is_mirrored:
            source += '\nresult = result.mirror("XZ")\n'
        return source


class _Link(NamedTuple):
    """A dimension says that its end lies one step past its start."""

    start: Station
    end: Station
    step: float


def section_named(name: str, own_sections: Sequence[Section] = ()) -> Section:
    """Return the rolled section that a sheet names, as `lookup_shape` gives it: a job's own comes first."""
    for section in own_sections:
        if is_same_name(section.name, name):
            return section
    try:
        return lookup_shape(name)
    except InputError as error:
        raise UnfairError(str(error)) from None


class Reader:
    """Reads one detail. It raises `UnfairError` as soon as it misses something."""

    def __init__(self, paper: Paper, legend: Legend, own_sections: Sequence[Section] = ()) -> None:
        self.paper, self.legend = paper, legend
        self.section = self._section(own_sections)
        self.slabs = {slab.name: slab for slab in self.section.slabs}
        self.signs = self._signs()
        self.values: dict[Station, float] = {("x", "start"): 0, **section_stations(self.section)}
        self._solve()
        for cut in legend.cuts:
            self._require_dimension(cut)

    def reading(self) -> Reading:
        return Reading(piece=self._piece(), is_mirrored=self.signs["y"] != self.signs["z"])

    def _piece(self) -> Piece:
        elements = [self._element(face) for face in self.legend.faces]
        if self.legend.legs:
            first, second = elements
            blank, toe = self.section.width, self._value(self.legend.legs[1])
            holes = [replace(hole, q=blank - (toe - hole.q)) for hole in second.holes]
            outline = rounded([Corner(v.x, blank * bool(v.q)) for v in first.outline.vertices])
            elements = [Element("plate", outline, holes=(*first.holes, *holes))]
        return Piece("", self.section, tuple(elements))

    def _read(self, label: Label) -> str:
        return self.paper.words(label.box, label.direction)

    def _section(self, own_sections: Sequence[Section]) -> Section:
        name = self._read(self.legend.size).removeprefix("BENT ").rpartition(" x ")[0]
        if plate := re.fullmatch(rf"PL({NUMBER})X({NUMBER})", name):
            return Section.plate(name, self.paper.length(plate[2]), self.paper.length(plate[1]))
        return section_named(name, own_sections)

    def _signs(self) -> dict[str, int]:
        """Return whether the section's own y and z run with the sheet's or against them."""
        signs = {"x": 1}
        for axis, frame, low, high in self.legend.edges:
            sign = 1 if ((high - low) / (frame.right * AXES[frame.look][axis])).real > 0 else -1
            if signs.setdefault(axis, sign) != sign:
                raise UnfairError(f"two views disagree on which way {axis} runs")
        if len(signs) < 3 and self.section.kind in (Kind.ANGLE, Kind.CHANNEL, Kind.TEE):
            signs |= hand_from_ink(self.paper, self.legend, self.section)
        return {"y": 1, "z": 1} | signs

    def _solve(self) -> None:
        links = [link for dimension in self.legend.dimensions for link in self._links(dimension)]
        while link := next(
            (link for link in links if link.start in self.values or link.end in self.values), None
        ):
            links.remove(link)
            if link.start not in self.values:
                link = _Link(start=link.end, end=link.start, step=-link.step)
            value = self.values[link.start] + link.step
            if abs(self.values.setdefault(link.end, value) - value) > _ROUNDING:
                raise UnfairError(f"two dimensions of {link.end} disagree")

    def _require_dimension(self, cut: Cut) -> None:
        """It must be in a view that shows the cut, and one of its extension lines must run to the cut."""
        self._value(cut.station)
        for frame, point in cut.points:
            for dimension in self.legend.dimensions:
                if dimension.frame == frame and cut.station in dimension.stations:
                    along = frame.right * AXES[frame.look][dimension.axis]
                    if self.paper.has_extension_line(point, along):
                        return
        size = "length" if cut.station[0] == "x" else "depth"
        raise UnfairError(f"a cut in the {cut.face} has no dimension for its {size}")

    def _links(self, dimension: Dimension) -> Iterator[_Link]:
        words = self._read(dimension.label).rpartition(" x ")[2].removesuffix(" WIDE").removeprefix("Ø")
        stations = dimension.stations
        along = dimension.frame.right * AXES[dimension.frame.look][dimension.axis]
        label_corner, _ = dimension.label.box.corners
        if not all(self.paper.has_line(end, along, label_corner) for end in dimension.ends):
            raise UnfairError(f"the dimension {words} has no extension line")
        found = re.fullmatch(r"(?:(\d+)@ ?)?([^=]+)(?:=.*)?", words)
        if not found:
            raise UnfairError(f"{words!r} is no dimension")
        count, spacing = found.groups()
        if int(count or 1) != len(stations) - 1:
            raise UnfairError(f"{words} does not span {len(stations) - 1} steps")
        forwards = ((dimension.ends[1] - dimension.ends[0]) / along).real > 0
        step = self.paper.length(spacing.strip()) * self.signs[dimension.axis] * (1 if forwards else -1)
        if dimension.centre:
            yield _Link(start=stations[0], end=dimension.centre, step=step / 2)
        yield from (_Link(start=a, end=b, step=step) for a, b in pairwise(stations))

    def _value(self, station: Station) -> float:
        if station not in self.values:
            raise UnfairError(f"no dimension reaches {station}")
        return self.values[station]

    def _element(self, face: Face) -> Element:
        # A bent plate's legs are no slabs of its section, and have nothing that needs one.
        slab = self.slabs.get(face.name, self.section.slabs[0])
        q_sign = self.signs[slab.across]
        remarks = RemarkReader(self.paper, slab, self.section.kind, self.signs[slab.normal])
        contours = ContourReader(self.paper, face, remarks, q_sign)
        points, sawn = self._sawn_outline(face, slab)
        outline = contours.read(face.corners, points, sawn)
        openings = tuple(contours.read(corners, self._points(corners), {}) for corners in face.openings)
        holes = [hole for group in face.holes for hole in self._holes(group, remarks, q_sign)]
        return Element(face.name, outline, openings=openings, holes=tuple(holes))

    def _points(self, corners: Sequence[FaceCorner]) -> list[complex]:
        return [complex(self._value(corner.x), self._value(corner.q)) for corner in corners]

    def _sawn_outline(self, face: Face, slab: Slab) -> tuple[list[complex], dict[int, Bevel]]:
        """Return the outline's points, and the bevel of each mitre by the corner that its edge leaves."""
        qs = [self._value(corner.q) for corner in face.corners]
        xs, bevels = {}, {}
        for mitre in face.mitres:
            guide = next(other.corners for other in self.legend.faces if other.name == mitre.guide)
            start, end = self._points(
                [guide[mitre.guide_corner], guide[(mitre.guide_corner + 1) % len(guide)]]
            )
            following = (mitre.corner + 1) % len(qs)
            x, bevels[mitre.corner] = sawn_end(slab, start, end, is_far_end=qs[following] > qs[mitre.corner])
            xs[mitre.corner] = xs[following] = x
        points = [
            complex(xs[number] if number in xs else self._value(corner.x), q)
            for number, (corner, q) in enumerate(zip(face.corners, qs, strict=True))
        ]
        return points, bevels

    def _holes(self, group: Holes, remarks: RemarkReader, q_sign: int) -> Iterator[Hole]:
        words = self._read(group.size)
        numbers = re.findall(NUMBER, re.sub(r"^\(?(\d+)(?:\)| ~|-|X)", r"\1,", words))
        count, *sizes = numbers if len(numbers) > 1 else [str(len(group.places)), *numbers]
        if int(count) != len(group.places):
            raise UnfairError(f"{words} counts other holes than the {len(group.places)} that it points at")
        diameter, length = self.paper.length(sizes[0]), self.paper.length(sizes[-1])
        lines = self._gauge_lines(group, group.gauge) if group.gauge else {}
        said = [self._read(label) for label in group.remarks]
        if said and group.serves_two_walls != ("THRU BOTH WALLS" in said or "THRU" in said):
            raise UnfairError(f"{words} does not say which walls are drilled")
        like = remarks.hole(Hole(0, 0, diameter, length - diameter), said)
        for x, q, at in group.places:
            if self.paper.is_masked(at):
                raise UnfairError(f"a label hides the hole at {at:.0f}")
            angle = 0 if group.gauge else self._drawn_angle(like, at, group.frame, q_sign)
            if angle is None:
                raise UnfairError(f"no hole like {words} is drawn at {at:.0f}")
            yield replace(like, x=self._value(x), q=lines[q] if lines else self._value(q), angle=angle)

    def _drawn_angle(self, hole: Hole, at: complex, frame: Frame, q_sign: int) -> float | None:
        """Return the angle, of the two that its call-out allows, at which both ends of a hole are drawn."""
        half_length = (hole.diameter + hole.travel) / 2 * frame.scale
        for angle in (hole.angle, 180 - hole.angle) if hole.angle else (0, 90):
            along = cmath.rect(half_length, math.radians(angle))
            reach = complex(along.real, along.imag * q_sign) * frame.right
            if self.paper.has_ink(at + reach) and self.paper.has_ink(at - reach):
                return angle
        return None

    def _gauge_lines(self, group: Holes, gauge: Label) -> dict[Station, float]:
        words = self._read(gauge)
        found = re.fullmatch(rf"GA ({NUMBER}) ?(.*)", words)
        if not found:
            raise UnfairError(f"{words!r} is no gauge")
        stations, half = list(dict.fromkeys(q for _, q, _ in group.places)), self.paper.length(found[1]) / 2
        side = re.sub(r"\W", "", found[2])
        if len(stations) == 1 and side not in ("NS", "FS"):
            raise UnfairError("one line of flange holes has no side, so nothing fixes the hand")
        levels = {"NS": [-half], "FS": [half], "": [-half, half]}[side]
        if len(levels) != len(stations):
            raise UnfairError(f"{words} does not give {len(stations)} lines of holes")
        return {q: level * self.signs["y"] for q, level in zip(stations, levels, strict=True)}
