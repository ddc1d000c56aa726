"""A setting-out sheet is an assembly's detail for the fitter, on which every fitting is located in full.

Each figure along the member is tagged with the marks that it is for. Sections give the rest.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from steelenv.drawings.annotator import NOTE_TEXT_SMALLER, Annotator, Stations
from steelenv.drawings.bill import assembly_rows
from steelenv.drawings.details import Detailer
from steelenv.drawings.figure import Pen
from steelenv.drawings.fitting_groups import PlacedFitting, SectionCut, X, Y, Z, cut_each_cluster, merge_alike
from steelenv.drawings.fitting_places import (
    EXACT,
    Datum,
    Feature,
    Measure,
    choose_measure,
    datum_level,
    feature_points,
    is_fitted,
    root_points,
    rounding,
    seat_of,
)
from steelenv.drawings.fitting_sections import CENTRED
from steelenv.drawings.fittings import FittingDetailer
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import DOWN, RIGHT, UP
from steelenv.drawings.sheets import DrawingSheet, detail_sheet, section_letters
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.symbols import slope_triangle_options, write_title
from steelenv.drawings.variants import SheetNotes
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Assembly, Vector, vector
from steelenv.steel.inches import sixteenths

OPPOSITE_FACE = "OPP. FACE"
TIGHT = {Feature.HIGH_FACE: "TIGHT TO TOP FLG", Feature.LOW_FACE: "TIGHT TO BOTT. FLG"}
"""These words say which face of a stiffener bears, since the gap at the other is too small to see."""
_NOTE = f"FITTINGS ARE DIMENSIONED TO THE NEARER FACE, UNLESS SHOWN OR NOTED {OPPOSITE_FACE}. DO NOT SCALE."

_LEAST_SKEW = 1e-6
"""A smaller slope than this is a rounding error in a square fitting's pose."""
_LEAST_REACH_IN_PLAN = 0.5
"""An axis whose x and y parts add up to less than this is nearly upright, so it shows no skew in plan."""
_TRIANGLE_ROOM = 24
"""A slope's triangle needs so many points along its line."""
_SLOPE_STEPS = 12 * 16
"""A skew is given as so many sixteenths in 12 inches."""


@dataclass(frozen=True)
class FittingDimension:
    """This is a dimension from a datum of the main piece to a face or a hole of a fitting."""

    text: Text
    view: DrawingView
    measure: Measure
    ends: tuple[Vector, Vector]
    """The points that its extension lines start from, with the datum's first."""


@dataclass
class FittingIndex:
    """This records which labels place one fitting. It is never printed, and the fairness check uses it."""

    dimensions: dict[int, FittingDimension] = field(default_factory=dict)
    """The dimension along each axis that has one. Along any other, the fitting bears or is centred."""
    section: DrawingView | None = None
    note: list[Text] = field(default_factory=list)
    """Its mark in that section, and any words under that."""
    is_past_middle: tuple[bool, ...] = ()
    """Along each axis, which half of the main piece it is drawn at. This tells twins' labels apart."""
    skew: list[Text] = field(default_factory=list)
    """The two figures on its slope's triangle, if it is skewed."""


def setting_out_sheet(order: ShopOrder, assembly: Assembly) -> tuple[DrawingSheet, list[FittingIndex]]:
    """Return the sheet, and an index for each of the assembly's fittings."""
    letters = section_letters()
    fittings = _SettingOutFittings(assembly, letters)
    detail = _SettingOutDetailer(assembly, fittings, order, letters).draw()
    notes = SheetNotes(lines=(_NOTE,))
    sheet = detail_sheet(order, [detail], assembly_rows(assembly), assembly.role, assembly.mark, notes)
    return sheet, list(fittings.indexes.values())


class _SettingOutFittings(FittingDetailer):
    """This fitting detailer leaves no cluster without a section, and no fitting's place to custom."""

    def __init__(self, assembly: Assembly, letters: Iterator[str]) -> None:
        super().__init__(assembly, letters)
        self.indexes = {each: FittingIndex(is_past_middle=self._halves_of(each)) for each in self.fittings}
        self.skewed = [fitting for fitting in self.fittings if _skew_of(fitting) > _LEAST_SKEW]
        self._station_errors = dict.fromkeys(self.fittings, 0.0)
        """What rounding adds to each fitting's x."""

    @property
    def left_face(self) -> None:
        """Return None, since every running dimension starts at the main piece's end."""

    def locate_on_elevation(self, annotator: Annotator, ends: Stations) -> None:
        """Give how far each fitting stands out past an end, or else its running dimension."""
        start, end = sorted(ends)
        standing = [fitting for fitting in self.fittings if not seat_of(fitting, self.main, X)]
        before = [fitting for fitting in standing if fitting.low[X] < start - EXACT]
        beyond = [fitting for fitting in standing if fitting.high[X] > end + EXACT]
        self._add_overhangs(annotator, before, Measure(Datum.LOW, Feature.LOW_FACE), ends[start])
        self._add_overhangs(annotator, beyond, Measure(Datum.HIGH, Feature.HIGH_FACE), ends[end])
        if within := [fitting for fitting in standing if fitting not in (*before, *beyond)]:
            self._add_stations(annotator, within, ends[start])

    def mark_on_elevation(self, annotator: Annotator) -> None:
        """Mark the fittings on the ends. A running dimension's tag names each of the others."""
        start, end = self.main.ends
        self._mark_all(annotator, [each for each in self.fittings if each.low[X] < start - EXACT])
        self._mark_all(annotator, [each for each in self.fittings if each.high[X] > end + EXACT])

    def show_skews(self, annotator: Annotator) -> None:
        """Mark each skewed fitting on a plan, and give its skew by a triangle."""
        view = annotator.view
        for fitting in self.skewed:
            root = root_points(fitting.model, self.centre_y).mean(axis=0)
            run = fitting.model.points.mean(axis=0) - root
            rise = math.copysign(self._rounded_skew(fitting, run[X]), run[X] * run[Y])
            # The triangle stands by the plate's line, which is produced past all the steel.
            way = math.copysign(1, run[Y]) * complex(rise, 1)
            start = view.to_paper(root) + way * view.steel_box.height
            end = start + way * _TRIANGLE_ROOM
            view.line(view.to_paper(root), end, pen=Pen.CENTRE)
            triangle = view.add_clearest(slope_triangle_options(start, end, view.style))
            self.indexes[fitting].skew = triangle.texts
            annotator.add_note([fitting.mark], self._outermost(fitting.model.points))

    def _rounded_skew(self, fitting: PlacedFitting, lean: float) -> float:
        """Round a skew up or down, so that its error and the station's do not add up at the toe."""
        skew = _skew_of(fitting)
        reach = math.copysign(fitting.high[Y] - fitting.low[Y], lean)
        choices = [way(skew * _SLOPE_STEPS) / _SLOPE_STEPS for way in (math.floor, math.ceil)]
        return float(
            min(choices, key=lambda near: abs(self._station_errors[fitting] + (near - skew) * reach))
        )

    def _halves_of(self, fitting: PlacedFitting) -> tuple[bool, ...]:
        middle = (fitting.low + fitting.high) / 2
        return tuple(bool(middle[axis] > datum_level(self.main, axis, Datum.CENTRE)) for axis in (X, Y, Z))

    def _choose_cuts(self) -> list[SectionCut]:
        return sorted(merge_alike(cut_each_cluster(self.fittings)), key=lambda cut: cut.stations)

    def _add_overhangs(
        self, annotator: Annotator, fittings: Sequence[PlacedFitting], measure: Measure, end: Vector
    ) -> None:
        """Dimension from an end to each fitting's outer face. If those differ, each figure is tagged."""
        by_face = defaultdict(list)
        for fitting in fittings:
            by_face[round(feature_points(fitting.model, X, measure.feature)[0, X], 1)].append(fitting)
        for level in by_face.values():
            marks = ", ".join(dict.fromkeys(fitting.mark for fitting in level))
            point = max(feature_points(level[0].model, X, measure.feature), key=lambda point: point[Z])
            prefix = f"({marks}) " if len(by_face) > 1 else ""
            dimension = self._add_dimension(annotator, X, measure, (end, vector(point)), UP, prefix)
            for fitting in level:
                self.indexes[fitting].dimensions[X] = dimension
                self._station_errors[fitting] = rounding(point[X] - end[X])

    def _add_stations(self, annotator: Annotator, fittings: Sequence[PlacedFitting], origin: Vector) -> None:
        """Add running dimensions. Each names its fittings, since two may be a hair apart."""
        style = annotator.style
        anchors = {(0, Feature.LOW_FACE): origin}
        tagged = defaultdict(list)
        for fitting in fittings:
            feature, point = self._station_face(fitting, style.orientation_marks)
            self._station_errors[fitting] = rounding(point[X] - origin[X])
            key = sixteenths(point[X] - origin[X]), feature
            anchors.setdefault(key, point)
            tagged[key].append(fitting)

        labels = []
        for steps, feature in anchors:
            words = [
                style.format_length(steps) if steps else "RD",
                *self._tags(tagged[steps, feature], annotator),
            ]
            if any(fitting in self.skewed for fitting in tagged[steps, feature]):
                words.append("AT WEB")
            if feature is Feature.HIGH_FACE:
                words.append(OPPOSITE_FACE)
            labels.append(typeset("  ".join(words), style, style.text_size - NOTE_TEXT_SMALLER, stack=True))
        texts = annotator.add_running_labels("x", list(anchors.values()), labels, UP)
        for (key, point), text in zip(anchors.items(), texts, strict=True):
            dimension = FittingDimension(text, annotator.view, Measure(Datum.LOW, key[1]), (origin, point))
            for fitting in tagged[key]:
                self.indexes[fitting].dimensions[X] = dimension

    def _station_face(self, fitting: PlacedFitting, marks_landings: bool) -> tuple[Feature, Vector]:
        """Return the face that a running dimension goes to, and its top. A skewed one's is at the web."""
        landing = self._landing_along(fitting) if marks_landings else None
        sign = 1 if landing and landing.normal[X] > 0 else -1
        points = root_points(fitting.model, self.centre_y) if fitting in self.skewed else fitting.model.points
        point = max(points, key=lambda point: (round(sign * point[X], 2), point[Z]))
        return Feature.HIGH_FACE if sign > 0 else Feature.LOW_FACE, vector(point)

    def _tags(self, fittings: Sequence[PlacedFitting], annotator: Annotator) -> list[str]:
        by_mark = defaultdict(list)
        for fitting in fittings:
            by_mark[fitting.mark].append(fitting)
        return [self._mark_and_side(twins, annotator.style) for twins in by_mark.values()]

    def _locate_in_section(self, annotator: Annotator, cut: SectionCut) -> None:
        """Dimension each fitting along each axis on which it neither bears nor is centred."""
        for alike in cut.alike:
            fitting = alike[0]
            error = max(abs(self._station_errors[each]) for each in alike)
            for axis in (Z, Y):
                if not seat_of(fitting, self.main, axis) and not self._is_centred_on(fitting, axis):
                    measure, own_error = choose_measure(fitting, self.main, axis, self.is_column, error)
                    error = math.hypot(error, own_error)
                    dimension = self._dimension_across(annotator, fitting, axis, measure)
                    for each in alike:
                        self.indexes[each].dimensions[axis] = dimension
        # This gauge is as built, and not nominal, since a fitter might set the clips by it.
        if gauge := self._gauge_of(cut):
            annotator.add_chain("y", gauge, self.centre_y, DOWN, is_indexed=False)
        self._draw_centre_lines(annotator.view)

    def _dimension_across(
        self, annotator: Annotator, fitting: PlacedFitting, axis: int, measure: Measure
    ) -> FittingDimension:
        """Put the dimension on the side of the section on which the fitting mostly is."""
        other = Y + Z - axis
        centre = datum_level(self.main, other, Datum.CENTRE)
        sign = 1 if fitting.low[other] + fitting.high[other] > 2 * centre + EXACT else -1
        side = sign * (RIGHT if axis == Z else UP)
        point = max(
            feature_points(fitting.model, axis, measure.feature), key=lambda point: sign * point[other]
        )
        start = np.zeros(3)
        start[axis] = datum_level(self.main, axis, measure.datum)
        start[other] = datum_level(self.main, other, Datum.HIGH if sign > 0 else Datum.LOW)
        return self._add_dimension(annotator, axis, measure, (vector(start), vector(point)), side)

    def _add_dimension(
        self,
        annotator: Annotator,
        axis: int,
        measure: Measure,
        ends: tuple[Vector, Vector],
        side: complex,
        prefix: str = "",
    ) -> FittingDimension:
        stations = {point[axis]: point for point in ends}
        self._own(annotator).add_chain("xyz"[axis], stations, ends[0][axis], side, prefix=prefix)
        return FittingDimension(text=self.spans[-1].text, view=annotator.view, measure=measure, ends=ends)

    def _mark_in_section(self, annotator: Annotator, cut: SectionCut) -> None:
        for alike in cut.alike:
            fitting = alike[0]
            note = annotator.add_note(
                self._note_of(fitting, annotator), self._outermost(fitting.model.points)
            )
            for each in alike:
                self.indexes[each].section, self.indexes[each].note = annotator.view, note
        for fitting in cut.one_of_each_mark:
            self._add_weld_symbol(annotator, fitting)

    def _note_of(self, fitting: PlacedFitting, annotator: Annotator) -> list[str]:
        lines = [self._mark_and_side([fitting], annotator.style)]
        if any(self._is_centred_on(fitting, axis) for axis in (Y, Z)):
            lines.append(CENTRED)
        seat = seat_of(fitting, self.main, Z)
        if seat and is_fitted(fitting, self.main.section):
            lines.append(TIGHT[seat.feature])
        return lines


class _SettingOutDetailer(Detailer):
    """This detailer adds a plan of the skewed fittings, if there are any, above the other views."""

    fittings: _SettingOutFittings

    def _draw_long_views(self) -> list[DrawingView]:
        views = super()._draw_long_views()
        if not self.fittings.skewed:
            return views
        annotator = self._start_long_view("plan", self.prisms, self.bores)
        self.fittings.show_skews(annotator)
        write_title(annotator.view, "TOP VIEW", self.style, self.style.text_size)
        return [annotator.view, *views]


def _skew_of(fitting: PlacedFitting) -> float:
    """Return the slope by which the fitting is out of square with the main piece, seen in plan."""
    axes_in_plan: list[list[float]] = abs(fitting.pose.axes[:, [X, Y]]).tolist()
    return max(min(x, y) / max(x, y) for x, y in axes_in_plan if x + y > _LEAST_REACH_IN_PLAN)
