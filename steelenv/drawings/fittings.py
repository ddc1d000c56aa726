"""This module details an assembly's fittings: where each is, its mark, and its weld in a section."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from steelenv.drawings.annotator import Annotator, Stations
from steelenv.drawings.barrels import heights
from steelenv.drawings.figure import Pen
from steelenv.drawings.fitting_groups import (
    LONG_FITTING,
    PlacedFitting,
    SectionCut,
    X,
    Y,
    Z,
    cut_each_cluster,
    merge_alike,
)
from steelenv.drawings.leaders import FilletWeld, weld_options
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.prisms import PrismModel, cross_section
from steelenv.drawings.styles import Style
from steelenv.drawings.symbols import section_flag_options
from steelenv.steel.assembly import Assembly, Floats, Vector, vector
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind

_MOST_SECTIONS = 6
"""A detail has no more sections than this, so that it fits on its sheet."""
_UNBROKEN_STEP = 4 * INCH
"""A break needs a longer plain stretch than this, so none falls between stations that are this close."""

# These are on the steel, in millimetres.
_TOUCHING = 0.01
_FLUSH = 1
"""Two faces that are nearer than this get no dimension between them."""
_TWIN_GRID = 5
"""Fittings of one mark are twins, one behind the other, if their corners round alike on this grid."""
_MARK_INSET = 8
"""A mark's leader points this far inside a fitting's corner, where there is no hole."""
_OUTERMOST_BAND = 20
_IN_FRONT_OF_ALL = 1e5


class FittingDetailer:
    """A fitting detailer adds an assembly's fittings to the elevation, and draws their sections."""

    def __init__(self, assembly: Assembly, letters: Iterator[str]) -> None:
        """Place the fittings. Each section takes the next of the sheet's letters."""
        self.main = assembly.main
        section = self.main.section
        self.centre_y = 0.0 if section.kind is Kind.TUBE or section.kind.is_round else section.slabs[0].middle
        """The y of the middle of the main piece's web, or of a tube's axis."""
        self.bottom, self.top = heights(section)
        self.fittings = [PlacedFitting.of(fitting, self.main) for fitting in assembly.fittings]
        self.cuts = {next(letters): cut for cut in self._choose_cuts()}

    @property
    def left_face(self) -> float | None:
        """Return the x of the face that stands furthest out past the main piece's left end, if any does."""
        start, _ = self.main.ends
        faces = [_left_face_of(fitting) for fitting in self.fittings if fitting.low[X] < start - _FLUSH]
        return min(faces, default=None)

    @property
    def unbroken_stations(self) -> list[float]:
        """Return stations all along each short fitting, so that no break goes through one."""
        stations = []
        for fitting in self.fittings:
            if not fitting.is_long:
                stations += np.arange(fitting.low[X], fitting.high[X], _UNBROKEN_STEP).tolist()
        return stations

    def locate_on_elevation(self, annotator: Annotator, ends: Stations) -> None:
        """Locate each fitting by its left face, or by how far it stands out past an end."""
        start, end = sorted(ends)
        left_faces: dict[float, Vector] = {}
        overhangs: dict[float, Stations] = {start: {}, end: {}}
        for fitting in self.fittings:
            left, right, top = _left_face_of(fitting), fitting.high[X], fitting.high[Z]
            if left == self.left_face:
                overhangs[start] = {left: (left, 0, top)}
            elif right > end + _FLUSH:
                overhangs[end] = {round(float(right), 1): (right, 0, top)}
            elif left > start and all(abs(left - other) > _FLUSH for other in (*left_faces, start)):
                left_faces[left] = fitting.foot or (left, 0, top)
        for x, overhang in overhangs.items():
            # If running dimensions start at the fitting's face, a reader needs this one to place the holes.
            is_indexed = annotator.origin in overhang
            annotator.add_chain("x", {x: ends[x], **overhang}, x, UP, is_indexed=is_indexed)
        annotator.locate_along_member(left_faces, ends, UP, is_indexed=False)

    def flag_sections(self, annotator: Annotator) -> None:
        """Put a flag above the elevation and one below it at each place where a section holds."""
        view = annotator.view
        for name, cut in self.cuts.items():
            for station in cut.stations:
                x = view.to_paper((station, 0, 0)).real
                for y, sign in ((view.steel_box.top, 1), (view.steel_box.bottom, -1)):
                    foot = complex(x, y)
                    view.add_clearest(
                        section_flag_options(name, foot, sign, annotator.horizontal, view.style)
                    )

    def mark_on_elevation(self, annotator: Annotator) -> None:
        """Write each fitting's mark, with the side of the web that it is on. Twins share one note."""
        for cut in cut_each_cluster(self.fittings):
            twins = defaultdict(list)
            for fitting in cut.fittings:
                place = round(fitting.low[X] / _TWIN_GRID), round(fitting.low[Z] / _TWIN_GRID)
                twins[fitting.mark, place].append(fitting)
            for fittings in twins.values():
                self._mark_twins(annotator, fittings)

    def draw_section(self, annotator: Annotator, cut: SectionCut, main: PrismModel) -> None:
        station = cut.stations[0]
        models = [fitting.model for fitting in cut.fittings]
        # Where the plane cuts the main piece, its cut face is the nearest thing to the reader.
        slice_x = _IN_FRONT_OF_ALL if station < self.main.length else self.main.length - 1
        prisms = cross_section(self.main.section, slice_x)
        prisms += [prism for model in models for prism in model.prisms]
        bores = [bore for model in (main, *models) for bore in model.bores]
        bores_in_cluster = [bore for bore in bores if cut.start - _FLUSH < bore.station < station]
        annotator.view.draw_steel(prisms, bores_in_cluster)
        self._locate_in_section(annotator, cut)
        self._mark_in_section(annotator, cut)

    def _choose_cuts(self) -> list[SectionCut]:
        cuts = merge_alike(cut_each_cluster(self.fittings))
        return sorted(cuts, key=lambda cut: cut.stations)[:_MOST_SECTIONS]

    def _mark_twins(self, annotator: Annotator, twins: list[PlacedFitting]) -> None:
        first = twins[0]
        is_near = any(fitting.high[Y] < self.centre_y + _TOUCHING for fitting in twins)
        is_far = any(fitting.low[Y] > self.centre_y - _TOUCHING for fitting in twins)
        words = first.mark
        if is_near or is_far:
            words += f" {annotator.style.side_label(is_near=is_near, is_far=is_far)}"
        points = first.model.points
        inset = points + np.clip(points.mean(axis=0) - points, -_MARK_INSET, _MARK_INSET)
        # A long fitting is marked near its left end.
        candidates = inset[inset[:, X] < first.low[X] + LONG_FITTING]
        candidates[:, Y] = 0
        pen = Pen.HIDDEN if is_far and not is_near else Pen.THIN
        annotator.add_note([words], self._outermost(candidates), pen=pen)

    def _outermost(self, points: Floats) -> list[Vector]:
        """Return the points furthest from the main piece's axis, so that a leader need not cross steel."""
        distances = np.hypot(points[:, Y], points[:, Z] - (self.bottom + self.top) / 2)
        return [vector(point) for point in points[distances > distances.max() - _OUTERMOST_BAND]]

    def _locate_in_section(self, annotator: Annotator, cut: SectionCut) -> None:
        """Locate fittings down from the top and out from the centre: by their holes, if those are seen."""
        for fitting in cut.one_of_each_mark:
            facing_holes = [bore.centre for bore in fitting.model.bores if abs(bore.axis[X]) > _FLUSH]
            if fitting.foot and self.main.kind is Kind.PLATE:
                continue  # The plan locates a plate's studs.
            if fitting.foot:
                facing_holes = [np.array(fitting.foot)]
            self._locate_from_top(annotator, fitting, facing_holes)
            self._locate_from_centre(annotator, fitting, facing_holes)

    def _locate_from_top(self, annotator: Annotator, fitting: PlacedFitting, holes: list[Floats]) -> None:
        section = self.main.section
        side, outer_y = _outer_side(fitting)
        outermost_last = sorted(holes, key=lambda centre: side * centre[Y])
        stations = {round(float(centre[Z]), 1): vector(centre) for centre in outermost_last}
        if not stations and not self._is_set_by_a_flange(fitting):
            stations[float(fitting.high[Z])] = (0, outer_y, fitting.high[Z])
        datum = 0.0 if section.kind.is_round else self.top  # A pipe is set out from its axis.
        stations[datum] = (0, side * section.width / 2, datum)
        annotator.add_chain("z", stations, datum, side, is_indexed=False)

    def _is_set_by_a_flange(self, fitting: PlacedFitting) -> bool:
        """Return whether the fitting lies against a flange or is level with the top, so needs no height."""
        section = self.main.section
        bottom, top = fitting.low[Z], fitting.high[Z]
        is_under_top_flange = abs(top - self.top + section.flange_thickness) < _FLUSH
        is_on_top = abs(bottom - self.top) < _FLUSH
        is_underneath = abs(top - self.bottom) < _FLUSH
        is_level_with_top = abs(top - self.top) <= _FLUSH
        return bool(is_under_top_flange or is_on_top or is_underneath or is_level_with_top)

    def _locate_from_centre(self, annotator: Annotator, fitting: PlacedFitting, holes: list[Floats]) -> None:
        lowest_last = sorted(holes, key=lambda centre: -centre[Z])
        lines = {round(float(centre[Y]), 1): vector(centre) for centre in lowest_last}
        if lines and self.main.kind is not Kind.CHANNEL:
            annotator.add_chain("y", {0: (0, 0, 0), **lines}, 0, DOWN, is_indexed=False)
        elif fitting.is_long:
            _, outer_y = _outer_side(fitting)
            stations: Stations = {0: (0, 0, self.top), outer_y: (0, outer_y, fitting.high[Z])}
            annotator.add_chain("y", stations, 0, UP, is_indexed=False)

    def _mark_in_section(self, annotator: Annotator, cut: SectionCut) -> None:
        for fitting in cut.one_of_each_mark:
            annotator.add_note([fitting.mark], self._outermost(fitting.model.points))
            if fitting.weld:
                self._add_weld_symbol(annotator, fitting)

    def _add_weld_symbol(self, annotator: Annotator, fitting: PlacedFitting) -> None:
        view = annotator.view
        target = view.to_paper(self._weld_point(fitting))
        weld = self._weld_of(fitting, view.style)
        view.add_clearest(weld_options(weld, target, annotator.horizontal, view.style))

    def _weld_of(self, fitting: PlacedFitting, style: Style) -> FilletWeld:
        size = fitting.weld
        is_within_depth = fitting.low[Z] > self.bottom and fitting.high[Z] < self.top
        if fitting.is_long:
            return FilletWeld(size=size, stitch=style.units.stitch)
        if fitting.foot or (self._is_on_an_end(fitting) and not is_within_depth):
            return FilletWeld(size=size, is_all_around=True)
        if fitting.piece.kind is Kind.ANGLE:
            return FilletWeld(size=size, tail="3 SIDES")
        return FilletWeld(size=size, is_on_both_sides=True)

    def _weld_point(self, fitting: PlacedFitting) -> Vector:
        """Return a point of the section at which the fitting meets the main piece."""
        if fitting.foot:
            return fitting.foot
        section = self.main.section
        web_y = section.slabs[0].middle if section.slabs else -section.width / 2
        centre = (fitting.low + fitting.high) / 2
        if self._is_on_an_end(fitting):
            y, z = web_y, (self.bottom + self.top) / 2
            is_at_flange_tip = fitting.is_long
        else:
            y = float(np.clip(web_y, fitting.low[Y], fitting.high[Y]))
            z = float(np.clip(centre[Z], self.bottom, self.top))
            juts_out_underneath = (
                fitting.high[Y] > section.width / 2 and fitting.high[Z] < self.bottom + _FLUSH
            )
            is_at_flange_tip = fitting.is_long or juts_out_underneath
        if is_at_flange_tip:
            y = math.copysign(section.width / 2, round(centre[Y]))
        return 0, y, z

    def _is_on_an_end(self, fitting: PlacedFitting) -> bool:
        return bool(fitting.high[X] < _TOUCHING or fitting.low[X] > self.main.length - _TOUCHING)


def _left_face_of(fitting: PlacedFitting) -> float:
    """Return the x of its left face, or of a stud's axis."""
    return fitting.foot[X] if fitting.foot else round(float(fitting.low[X]), 4)


def _outer_side(fitting: PlacedFitting) -> tuple[int, float]:
    """Return the side of a section on which the fitting reaches further out, and the y that it reaches."""
    if fitting.high[Y] > -fitting.low[Y]:
        return RIGHT, float(fitting.high[Y])
    return LEFT, float(fitting.low[Y])
