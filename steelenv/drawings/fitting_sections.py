"""This module draws the sections through an assembly's fittings, with their dimensions, marks and welds."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from steelenv.drawings.annotator import Annotator, Stations
from steelenv.drawings.barrels import heights
from steelenv.drawings.figure import Pen
from steelenv.drawings.fitting_groups import (
    PlacedFitting,
    SectionCut,
    X,
    Y,
    Z,
    cut_each_cluster,
    merge_alike,
)
from steelenv.drawings.fitting_places import (
    EXACT,
    Datum,
    datum_level,
    facing_holes,
    is_centred,
    is_fitted,
    seat_of,
    web_centre,
)
from steelenv.drawings.leaders import FilletWeld, weld_options
from steelenv.drawings.orientation import add_landing_mark
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.prisms import PrismModel, cross_section
from steelenv.drawings.styles import Style
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Assembly, Floats, Vector, vector
from steelenv.steel.section import Kind

CENTRED = "CTR'D"
"""This word at a fitting's mark says that it is centred on the member, in a way that has no dimension."""
SQUARE_ENOUGH = 0.9
"""A face whose unit normal has more than this along an axis is seen on edge, or nearly, across that axis."""

_MOST_SECTIONS = 6
"""A detail has no more sections than this, so that it fits on its sheet."""
_CENTRE_LINE_OVERHANG = 6
"""A section's centre line runs so many points past the steel."""

# These are on the steel, in millimetres.
TOUCHING = 0.01
FLUSH = 1
"""Two faces that are nearer than this get no dimension between them."""
_OUTERMOST_BAND = 20
_IN_FRONT_OF_ALL = 1e5


class SectionDetailer:
    """A section detailer places an assembly's fittings, and chooses and draws the sections through them."""

    def __init__(self, assembly: Assembly, letters: Iterator[str]) -> None:
        """Place the fittings. Each section takes the next of the sheet's letters."""
        self.main = assembly.main
        self.is_column = assembly.role == "COLUMN"
        self.centre_y = web_centre(self.main.section)
        """The y of the middle of the main piece's web, or of a tube's axis."""
        self.bottom, self.top = heights(self.main.section)
        self.fittings = [PlacedFitting.of(fitting, self.main) for fitting in assembly.fittings]
        self.cuts = {next(letters): cut for cut in self._choose_cuts()}

    def draw_section(self, annotator: Annotator, cut: SectionCut, main: PrismModel) -> None:
        station = cut.stations[0]
        models = [fitting.model for fitting in cut.fittings]
        # Where the plane cuts the main piece, its cut face is the nearest thing to the reader.
        slice_x = _IN_FRONT_OF_ALL if station < self.main.length else self.main.length - 1
        prisms = cross_section(self.main.section, slice_x)
        prisms += [prism for model in models for prism in model.prisms]
        bores = [bore for model in (main, *models) for bore in model.bores]
        bores_in_cluster = [bore for bore in bores if cut.start - FLUSH < bore.station < station]
        annotator.view.draw_steel(prisms, bores_in_cluster)
        if self.is_column and annotator.style.orientation_marks:
            self._mark_landings_in_section(annotator.view, cut)
        self._locate_in_section(annotator, cut)
        self._mark_in_section(annotator, cut)

    def _choose_cuts(self) -> list[SectionCut]:
        cuts = merge_alike(cut_each_cluster(self.fittings))
        return sorted(cuts, key=lambda cut: cut.stations)[:_MOST_SECTIONS]

    def _mark_landings_in_section(self, view: DrawingView, cut: SectionCut) -> None:
        """Mark the tabs of a column, which only a section sees on edge."""
        for fitting in cut.fittings:
            landing = fitting.landing
            if landing and max(abs(landing.normal[Y]), abs(landing.normal[Z])) > SQUARE_ENOUGH:
                add_landing_mark(view, landing, holes=())

    def _outermost(self, points: Floats) -> list[Vector]:
        """Return the points furthest from the main piece's axis, so that a leader need not cross steel."""
        distances = np.hypot(points[:, Y], points[:, Z] - (self.bottom + self.top) / 2)
        return [vector(point) for point in points[distances > distances.max() - _OUTERMOST_BAND]]

    def _locate_in_section(self, annotator: Annotator, cut: SectionCut) -> None:
        """Locate fittings down from the top and out from the centre: by their holes, if those are seen."""
        for fitting in cut.one_of_each_mark:
            if fitting.foot and self.main.kind is Kind.PLATE:
                continue  # The plan locates a plate's studs.
            holes = [np.array(fitting.foot)] if fitting.foot else list(facing_holes(fitting.model))
            if not self._is_centred_on(fitting, Z) or holes:
                self._locate_from_top(annotator, fitting, holes)
            is_on_gauge = bool(holes) and _lines_of(holes).keys() <= self._gauge_of(cut).keys()
            if not is_on_gauge:
                self._locate_from_centre(annotator, fitting, holes)
        self._add_gauge(annotator, cut)
        self._draw_centre_lines(annotator.view)

    def _is_centred_on(self, fitting: PlacedFitting, axis: int) -> bool:
        """Return whether a word places it along y or z. A beam's fittings are dimensioned from its top."""
        return (axis == Y or self.is_column) and is_centred(fitting, self.main, axis)

    def _gauge_of(self, cut: SectionCut) -> Stations:
        """Return two lines of holes that straddle the web evenly, as in a pair of clips or an end plate."""
        holes = [
            hole for each in cut.fittings if self._reaches_an_end(each) for hole in facing_holes(each.model)
        ]
        lines = _lines_of(holes)
        return lines if len(lines) == 2 and abs(sum(lines) / 2 - self.centre_y) < FLUSH else {}

    def _add_gauge(self, annotator: Annotator, cut: SectionCut) -> None:
        """Give the gauge of the holes that these match. A clip's own are set to a sixteenth from its heel."""
        units = annotator.style.units
        gauge = {
            math.copysign(units.steps(abs(y - self.centre_y)) * units.step, y - self.centre_y): hole
            for y, hole in self._gauge_of(cut).items()
        }
        if gauge:
            annotator.add_chain("y", gauge, 0, DOWN, is_indexed=False)

    def _draw_centre_lines(self, view: DrawingView) -> None:
        box = view.steel_box.grown(_CENTRE_LINE_OVERHANG)
        centre = view.to_paper((0, self.centre_y, datum_level(self.main, Z, Datum.CENTRE)))
        view.line(complex(centre.real, box.bottom), complex(centre.real, box.top), pen=Pen.CENTRE)
        if self.is_column:
            view.line(complex(box.left, centre.imag), complex(box.right, centre.imag), pen=Pen.CENTRE)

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
        is_under_top_flange = abs(top - self.top + section.flange_thickness) < FLUSH
        is_on_top = abs(bottom - self.top) < FLUSH
        is_underneath = abs(top - self.bottom) < FLUSH
        is_level_with_top = abs(top - self.top) <= FLUSH
        return bool(is_under_top_flange or is_on_top or is_underneath or is_level_with_top)

    def _locate_from_centre(self, annotator: Annotator, fitting: PlacedFitting, holes: list[Floats]) -> None:
        lines = _lines_of(holes)
        if lines and self.main.kind is not Kind.CHANNEL:
            annotator.add_chain("y", {0: (0, 0, 0), **lines}, 0, DOWN, is_indexed=False)
        elif fitting.is_long:
            _, outer_y = _outer_side(fitting)
            stations: Stations = {0: (0, 0, self.top), outer_y: (0, outer_y, fitting.high[Z])}
            annotator.add_chain("y", stations, 0, UP, is_indexed=False)
        elif not seat_of(fitting, self.main, Y) and not is_centred(fitting, self.main, Y):
            # Such a fitting, as a tab on a column's flange, is set by its face that is nearer to the centre.
            y = float(min(fitting.low[Y], fitting.high[Y], key=abs))
            side, z = (UP, fitting.high[Z]) if fitting.high[Z] > self.bottom else (DOWN, fitting.low[Z])
            if abs(y) > FLUSH:
                annotator.add_chain("y", {0: (0, 0, z), y: (0, y, z)}, 0, side, is_indexed=False)

    def _mark_in_section(self, annotator: Annotator, cut: SectionCut) -> None:
        for fitting in cut.one_of_each_mark:
            is_set_by_holes = len(facing_holes(fitting.model)) > 0
            is_said = not is_set_by_holes and any(self._is_centred_on(fitting, axis) for axis in (Y, Z))
            lines = [fitting.mark, CENTRED] if is_said else [fitting.mark]
            annotator.add_note(lines, self._outermost(fitting.model.points))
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
        if is_fitted(fitting, self.main.section):
            return FilletWeld(size=size, is_on_both_sides=True, tail="3 SIDES")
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
                fitting.high[Y] > section.width / 2 and fitting.high[Z] < self.bottom + FLUSH
            )
            is_at_flange_tip = fitting.is_long or juts_out_underneath
        if is_at_flange_tip:
            y = math.copysign(section.width / 2, round(centre[Y]))
        return 0, y, z

    def _reaches_an_end(self, fitting: PlacedFitting) -> bool:
        start, end = self.main.ends
        return bool(fitting.low[X] < start - EXACT or fitting.high[X] > end + EXACT)

    def _is_on_an_end(self, fitting: PlacedFitting) -> bool:
        return bool(fitting.high[X] < TOUCHING or fitting.low[X] > self.main.length - TOUCHING)


def _lines_of(holes: Sequence[Floats]) -> dict[float, Vector]:
    """Return the y of each upright line of holes, with its lowest hole."""
    lowest_last = sorted(holes, key=lambda centre: -centre[Z])
    return {round(float(centre[Y]), 1): vector(centre) for centre in lowest_last}


def _outer_side(fitting: PlacedFitting) -> tuple[int, float]:
    """Return the side of a section on which the fitting reaches further out, and the y that it reaches."""
    if fitting.high[Y] > -fitting.low[Y]:
        return RIGHT, float(fitting.high[Y])
    return LEFT, float(fitting.low[Y])
