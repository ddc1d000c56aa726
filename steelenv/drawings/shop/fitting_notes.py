"""This module marks and locates an assembly's fittings on a view along the main piece.

No fitting's outline is dimensioned there, but its holes are called out beside the main piece's own.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from steelenv.drawings.annotator import Stations
from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.fitting_groups import LONG_FITTING, PlacedFitting, X, Y, Z
from steelenv.drawings.paper import DOWN, HORIZONTAL, LEFT, RIGHT, UP, VERTICAL
from steelenv.drawings.prisms import PlacedBore
from steelenv.drawings.shop import signs
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop.notes import NoteLine, draw_lines
from steelenv.drawings.shop.work_lines import add_work_lines
from steelenv.steel.assembly import Finish, Floats, Vector, vector
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Hole

# These are on the steel, in millimetres.
FLUSH = 1
"""Two faces or holes that are nearer than this are level."""
_RIVALS = 1 * INCH
"""Fittings that stand nearer than this along the member have their figures tagged."""
_END_ZONE = 6 * INCH
_MARK_INSET = 10
_LONGEST_PLY_GAP = 2 * INCH

_STUD_HEAD = 1.65
"""A stud's head is about this many times as wide as its shank."""
_ALONG_AXIS = 0.99
"""A unit direction lies along an axis if it has this much in it."""

Twins = Sequence[PlacedFitting]
"""Twins are the fittings of one mark that a view shows one behind the other."""


def facing_bores(fittings: Sequence[PlacedFitting], line_of_sight: Floats) -> list[PlacedBore]:
    """Return the fittings' holes that a view shows as circles."""
    bores = [bore for fitting in fittings for bore in fitting.model.bores]
    return [bore for bore in bores if abs(bore.axis @ line_of_sight) > _ALONG_AXIS * bore.depth]


def covered_holes(draft: Draft) -> list[Hole]:
    """Return the main piece's holes that have a fitting's hole in line, and so need a qualifier."""
    others = [bore for fitting in draft.fittings for bore in fitting.model.bores]
    if not draft.style.calls_out_usual_holes:
        others = [bore for bore in others if bore.hole.travel]
    return [bore.hole for bore in draft.model.bores if any(_are_in_line(bore, other) for other in others)]


def fitting_block(
    draft: Draft, annotator: ShopAnnotator, lines: list[NoteLine], bores: list[PlacedBore]
) -> Figure:
    """Return a fitting's lines, with a call-out under them for each size of its holes."""
    style, size = draft.style, draft.style.units.size
    call_outs = []
    for (diameter, travel), count in Counter(
        (bore.hole.diameter, bore.hole.travel) for bore in bores
    ).items():
        if style.calls_out_usual_holes:
            pattern = style.slot_call_out if travel else style.hole_call_out
            words = pattern.format(count=count, size=size(diameter), length=size(diameter + travel))
            call_outs.append(NoteLine(words, "pointed" if travel else "pill"))
        elif travel:
            call_outs.append(NoteLine(f"SLOTS {size(diameter)}x{size(diameter + travel)}"))
        elif size(diameter) != size(draft.usual_hole):
            call_outs.append(NoteLine(f"HOLES {size(diameter)}Ø"))
    block = draw_lines([*lines, *call_outs], style)
    slot = next((bore for bore in bores if bore.hole.travel), None)
    if slot and style.frames_call_outs:
        rim = [annotator.view.to_paper(point) / annotator.horizontal for point in slot.rims[0]]
        is_level = np.ptp(np.real(rim)) > np.ptp(np.imag(rim))
        signs.draw_slot_arrow(block, HORIZONTAL if is_level else VERTICAL)
    return block


def mark_words(draft: Draft, mark: str) -> str:
    is_noted = draft.assembly.finish is Finish.GALVANIZED and not draft.habits.titles_views
    return f"{mark} GALV" if is_noted else mark


def mark_targets(fitting: PlacedFitting) -> list[Vector]:
    """Return points just inside the fitting's corners. A long one is marked near its left end."""
    points = fitting.model.points
    inset = points + np.clip(points.mean(axis=0) - points, -_MARK_INSET, _MARK_INSET)
    return [vector(point) for point in inset[inset[:, X] < fitting.low[X] + LONG_FITTING]]


class FittingNotes:
    """It puts some of the fittings on the view that shows one face of the main piece."""

    def __init__(
        self, draft: Draft, face: DrawnFace, annotator: ShopAnnotator, fittings: Sequence[PlacedFitting]
    ) -> None:
        self.draft = draft
        self.face = face
        self.annotator = annotator
        self.view = annotator.view
        self.line_of_sight = self.view.camera[2]
        self.across = Z if face.slab.across == "z" else Y
        twins = defaultdict(list)
        for fitting in sorted(fittings, key=lambda fitting: fitting.low[X]):
            twins[fitting.mark, round(fitting.low[X]), round(fitting.low[self.across])].append(fitting)
        self.groups: list[Twins] = [group for group in twins.values() if not self._is_facing_stud(group[0])]
        self.studs = [fitting for fitting in fittings if self._is_facing_stud(fitting)]

    def draw_landings(self) -> None:
        """Point a circled X at each face that is seen edge on and takes the next member."""
        drawn = set()
        for fitting in (fitting for twins in self.groups for fitting in twins):
            landing = self.draft.source_of(fitting).placed_landing
            if landing and abs(landing.normal[X]) > _ALONG_AXIS:
                at = self.view.to_paper(landing.point)
                if (place := (round(at.real), round(at.imag), landing.normal[X] > 0)) not in drawn:
                    drawn.add(place)
                    signs.draw_landing_mark(self.view, at, RIGHT if landing.normal[X] > 0 else LEFT)

    def locate(self) -> None:
        """Give each fitting's station, or its offset from the end that it is near."""
        self._locate_studs()
        placed = [(self._station_of(twins), twins) for twins in self.groups]
        given: list[float] = []
        for x, twins in placed:
            has_rival = any(FLUSH < abs(x - other) < _RIVALS for other, _ in placed)
            has_work_point = self.draft.source_of(twins[0]).work_point
            if self._own_holes(twins) and (has_work_point or self._is_within_length(twins[0])):
                self._locate_by_holes(twins)
            elif all(abs(x - other) > FLUSH for other in given):
                given.append(x)
                self._locate_by_face(x, twins, has_rival)

    def mark(self) -> None:
        self._mark_studs()
        for twins in self.groups:
            first = twins[0]
            source = self.draft.source_of(first)
            lines = [NoteLine(self._name(twins))]
            if source.is_loose:
                lines.append(NoteLine("(WIRE TIE)" if self.draft.habits.uses_stubs else "LOOSE"))
            elif not source.weld:
                lines.append(NoteLine("(FINGER TIGHT)" if self.draft.habits.uses_stubs else "SHOP BOLT"))
            elif self._is_centred_on_end(first) and not first.model.bores:
                lines.append(NoteLine("(CTRD)"))
            block = fitting_block(self.draft, self.annotator, lines, facing_bores(twins, self.line_of_sight))
            is_near, is_far = self._sides(twins)
            is_behind = is_far and not is_near
            outwards = first.low[X] + first.high[X] - sum(self.draft.piece.ends)
            way = complex(outwards, -1 if is_behind else 1)
            self.annotator.add_block(
                block, mark_targets(first), way, pen=Pen.HIDDEN if is_behind else Pen.THIN
            )

    def _is_facing_stud(self, fitting: PlacedFitting) -> bool:
        is_stud = self.draft.source_of(fitting).role == "STUD"
        return is_stud and bool(abs(fitting.pose.x @ self.line_of_sight) > _ALONG_AXIS)

    def _locate_studs(self) -> None:
        """Draw each stud's head around its shank, and dimension the studs as if they were holes."""
        feet = [stud.foot for stud in self.studs if stud.foot]
        if not feet:
            return
        for stud, foot in zip(self.studs, feet, strict=True):
            radius = _STUD_HEAD * stud.piece.section.depth / 2 * self.draft.scale
            self.view.circle(self.view.to_paper(foot), radius, Pen.OUTLINE)
        face = self.face
        stations = {round(foot[X], 1): foot for foot in sorted(feet, key=lambda foot: -foot[self.across])}
        start = face.end_stations(UP)[face.start]
        self.annotator.add_chain("x", {face.start: start, **stations}, face.start, UP, is_indexed=False)
        lines = {round(foot[self.across], 1): foot for foot in sorted(feet)}
        lines[face.high] = face.point(face.start, face.high)
        self.annotator.add_chain(face.slab.across, lines, face.high, LEFT, is_indexed=False)

    def _mark_studs(self) -> None:
        for mark, count in Counter(stud.mark for stud in self.studs).items():
            studs = [stud for stud in self.studs if stud.mark == mark]
            size = self.draft.style.units.size(studs[0].piece.section.depth)
            lines = [f"{mark} STUD {size} DIA", f"({count} REQ'D)"]
            self.annotator.add_note(lines, [stud.foot for stud in studs if stud.foot])

    def _name(self, twins: Twins) -> str:
        words = mark_words(self.draft, twins[0].mark)
        is_near, is_far = self._sides(twins)
        if is_near or is_far:
            words += f" {self.draft.style.side_label(is_near=is_near, is_far=is_far)}"
        return words

    def _sides(self, twins: Twins) -> tuple[bool, bool]:
        """Return whether any is wholly on the reader's side of the main piece's middle, and any beyond it."""
        slabs = [slab for slab, _ in self.draft.faces if slab.normal == self.face.slab.normal]
        middle = np.mean([slab.point(0, 0, slab.middle) for slab in slabs], axis=0) @ self.line_of_sight
        depths = [fitting.model.points @ self.line_of_sight - middle for fitting in twins]
        return any(depth.min() > 0 for depth in depths), any(depth.max() < 0 for depth in depths)

    def _station_of(self, twins: Twins) -> float:
        """Return the x of the face on which the next member lands, or else of the left face."""
        landing = self.draft.source_of(twins[0]).placed_landing
        if landing and abs(landing.normal[X]) > _ALONG_AXIS:
            return landing.point[X]
        return twins[0].foot[X] if twins[0].foot else float(twins[0].low[X])

    def _is_within_length(self, fitting: PlacedFitting) -> bool:
        return bool(self.face.start - FLUSH < fitting.low[X] and fitting.high[X] < self.face.end + FLUSH)

    def _is_centred_on_end(self, fitting: PlacedFitting) -> bool:
        points = self.draft.model.points
        off_centre = (fitting.low + fitting.high - points.min(axis=0) - points.max(axis=0)) / 2
        return not self._is_within_length(fitting) and bool(abs(off_centre[1:]).max() < FLUSH)

    def _own_holes(self, twins: Twins) -> list[PlacedBore]:
        """Return the fitting's holes that face the reader, if none is in line with one of the main piece."""
        bores = facing_bores(twins[:1], self.line_of_sight)
        if any(_are_in_line(own, bore) for own in self.draft.model.bores for bore in bores):
            return []
        return bores

    def _locate_by_face(self, x: float, twins: Twins, has_rival: bool) -> None:
        first = twins[0]
        is_near, is_far = self._sides(twins)
        side = DOWN if is_far and not is_near else UP
        ends = self.face.end_stations(side)
        level = max(first.low, first.high, key=lambda corner: self.view.to_paper(corner).imag * side.imag)
        is_flat_on_face = bool(facing_bores(twins, self.line_of_sight))
        for end, outer in ((self.face.start, float(first.low[X])), (self.face.end, float(first.high[X]))):
            sticks_out = not self.face.start - FLUSH < outer < self.face.end + FLUSH
            if sticks_out or abs(outer - end) < (_END_ZONE if is_flat_on_face else FLUSH):
                if abs(outer - end) > FLUSH:
                    self._offset_from_end(end, outer, ends, level, side, first)
                return
        point = (x, float(level[Y]), float(level[Z]))
        self.annotator.locate_fitting(point, ends, side, self._name(twins), has_rival)

    def _offset_from_end(
        self, end: float, x: float, ends: Stations, level: Floats, side: complex, fitting: PlacedFitting
    ) -> None:
        if self.draft.is_column and is_end_fitting(self.draft, fitting):
            return  # it is in the column's chain of lengths
        stations = {end: ends[end], x: (x, float(level[Y]), float(level[Z]))}
        self.annotator.add_chain("x", stations, end, side, is_indexed=False)

    def _locate_by_holes(self, twins: Twins) -> None:
        centres = [bore.centre for bore in self._own_holes(twins)]
        source = self.draft.source_of(twins[0])
        middle = self.view.to_paper(np.mean(centres, axis=0))
        side = UP if middle.imag > self.face.to_paper(0, (self.face.low + self.face.high) / 2).imag else DOWN
        ends = self.face.end_stations(side)
        if source.work_point:
            work_point = vector(source.pose.place(source.work_point))
            if abs(work_point[X] - self.face.start) > FLUSH:
                self.annotator.locate_fitting(work_point, ends, side, "W.P", has_rival=False)
            add_work_lines(self.annotator, work_point, centres, self.across)
            return
        stations = {round(float(centre[X]), 1): vector(centre) for centre in centres}
        self.annotator.locate_fitting_holes(stations, ends, side, self._name(twins))

        first_x = min(stations)
        lines = {round(float(centre[self.across]), 1): vector(centre) for centre in centres}
        beside = list(lines.values())
        lines[self.face.datum] = self.face.point(first_x, self.face.datum)
        self.annotator.add_chain(
            self.face.slab.across, lines, self.face.datum, LEFT, beside=beside, is_indexed=False
        )


def is_end_fitting(draft: Draft, fitting: PlacedFitting) -> bool:
    """Return whether it is a clip, a cap or a base plate, whose outer face ends the assembly."""
    start, end = draft.piece.ends
    overhang = max(start - fitting.low[X], fitting.high[X] - end)
    is_flat_splice = not draft.source_of(fitting).weld and len(fitting.model.prisms) == 1
    is_beside = fitting.is_long or draft.source_of(fitting).role == "GUSSET"
    return bool(FLUSH < overhang < _END_ZONE / 2 and not (is_flat_splice or is_beside))


def _are_in_line(bore: PlacedBore, other: PlacedBore) -> bool:
    offset = other.centre - bore.centre
    if abs(offset[X]) > _LONGEST_PLY_GAP or np.linalg.norm(offset) > _LONGEST_PLY_GAP:
        return False
    return bool(np.linalg.norm(np.cross(offset, bore.axis)) < FLUSH * bore.depth)
