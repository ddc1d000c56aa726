"""This module details an assembly's fittings on its elevation: where each is, its mark, and its section."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from steelenv.drawings.annotator import Annotator, Stations
from steelenv.drawings.figure import Pen
from steelenv.drawings.fitting_groups import (
    LONG_FITTING,
    PlacedFitting,
    X,
    Y,
    Z,
    cut_each_cluster,
)
from steelenv.drawings.fitting_sections import FLUSH, SQUARE_ENOUGH, TOUCHING, SectionDetailer
from steelenv.drawings.index import DetailIndex, DimensionSpan
from steelenv.drawings.orientation import CROSS_REACH, add_landing_mark
from steelenv.drawings.paper import UP
from steelenv.drawings.prisms import PlacedBore
from steelenv.drawings.styles import Style
from steelenv.drawings.symbols import section_flag_options
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Assembly, Landing, Vector
from steelenv.steel.inches import INCH

# These are on the steel, in millimetres.
_UNBROKEN_STEP = 4 * INCH
"""A break needs a longer plain stretch than this, so none falls between stations that are this close."""
_TWIN_GRID = 5
"""Fittings of one mark are twins, one behind the other, if their corners round alike on this grid."""
_MARK_INSET = 8
"""A mark's leader points this far inside a fitting's corner, where there is no hole."""


class FittingDetailer(SectionDetailer):
    """A fitting detailer adds an assembly's fittings to the elevation, besides drawing their sections."""

    def __init__(self, assembly: Assembly, letters: Iterator[str]) -> None:
        super().__init__(assembly, letters)
        self._index = DetailIndex(self.main)

    @property
    def spans(self) -> list[DimensionSpan]:
        """Return the dimensions along the member that locate fittings, and say nothing of the main piece."""
        return self._index.spans

    @property
    def end_plates(self) -> list[PlacedFitting]:
        """Return the fittings that bear on the main piece's ends, such as a base plate and a cap."""
        return [fitting for fitting in self.fittings if self._is_on_an_end(fitting)]

    @property
    def left_face(self) -> float | None:
        """Return the x of the face that stands furthest out past the main piece's left end, if any does."""
        start, _ = self.main.ends
        faces = [_left_face_of(fitting) for fitting in self.fittings if fitting.low[X] < start - FLUSH]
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
        """Locate each fitting by its left face or its landing, or by how far it stands out past an end."""
        start, end = sorted(ends)
        faces: dict[float, Vector] = {}
        overhangs: dict[float, Stations] = {start: {}, end: {}}
        for fitting in self.fittings:
            left, right, top = _left_face_of(fitting), fitting.high[X], fitting.high[Z]
            if left == self.left_face:
                overhangs[start] = {left: (left, 0, top)}
            elif right > end + FLUSH:
                overhangs[end] = {round(float(right), 1): (right, 0, top)}
            else:
                landing = self._landing_along(fitting) if annotator.style.orientation_marks else None
                x = round(landing.point[X], 4) if landing else left
                if x > start and all(abs(x - other) > FLUSH for other in (*faces, start)):
                    faces[x] = fitting.foot or (x, 0, top)
        for x, overhang in overhangs.items():
            # If running dimensions start at the fitting's face, a reader needs this one to place the holes.
            indexing = annotator if annotator.origin in overhang else self._own(annotator)
            indexing.add_chain("x", {x: ends[x], **overhang}, x, UP)
        self._own(annotator).locate_along_member(faces, ends, UP)

    def mark_landings(self, view: DrawingView, bores: Sequence[PlacedBore]) -> None:
        """Point a circled X at each face on the elevation that a beam lands on. Twins share one."""
        marked: list[complex] = []
        for fitting in self.fittings:
            if landing := self._landing_along(fitting):
                cross = view.to_paper(landing.point).real + math.copysign(CROSS_REACH, landing.normal[X])
                if all(abs(cross - other) > CROSS_REACH / 2 for other in marked):
                    marked.append(cross)
                    add_landing_mark(view, landing, [bore.centre for bore in bores])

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
        self._mark_all(annotator, self.fittings)

    def _own(self, annotator: Annotator) -> Annotator:
        """Return an annotator of the same view, which records its dimensions in `spans`."""
        own = copy(annotator)
        own.index = self._index
        return own

    def _landing_along(self, fitting: PlacedFitting) -> Landing | None:
        """Return the landing of a tab or an angle that stands across a beam."""
        landing = fitting.landing
        is_across = landing is not None and abs(landing.normal[X]) > SQUARE_ENOUGH
        return landing if is_across and not self.is_column else None

    def _mark_all(self, annotator: Annotator, fittings: Sequence[PlacedFitting]) -> None:
        for cut in cut_each_cluster(fittings):
            twins = defaultdict(list)
            for fitting in cut.fittings:
                place = round(fitting.low[X] / _TWIN_GRID), round(fitting.low[Z] / _TWIN_GRID)
                twins[fitting.mark, place].append(fitting)
            for alike in twins.values():
                self._mark_twins(annotator, alike)

    def _sides_of(self, twins: Sequence[PlacedFitting]) -> tuple[bool, bool]:
        """Return whether any of them is on the near side of the web, and whether any is on the far side."""
        is_near = any(fitting.high[Y] < self.centre_y + TOUCHING for fitting in twins)
        is_far = any(fitting.low[Y] > self.centre_y - TOUCHING for fitting in twins)
        return is_near, is_far

    def _mark_and_side(self, twins: Sequence[PlacedFitting], style: Style) -> str:
        is_near, is_far = self._sides_of(twins)
        if is_near or is_far:
            return f"{twins[0].mark} {style.side_label(is_near=is_near, is_far=is_far)}"
        return twins[0].mark

    def _mark_twins(self, annotator: Annotator, twins: list[PlacedFitting]) -> None:
        first = twins[0]
        is_near, is_far = self._sides_of(twins)
        words = self._mark_and_side(twins, annotator.style)
        points = first.model.points
        inset = points + np.clip(points.mean(axis=0) - points, -_MARK_INSET, _MARK_INSET)
        # A long fitting is marked near its left end.
        candidates = inset[inset[:, X] < first.low[X] + LONG_FITTING]
        candidates[:, Y] = 0
        pen = Pen.HIDDEN if is_far and not is_near else Pen.THIN
        annotator.add_note([words], self._outermost(candidates), pen=pen)


def _left_face_of(fitting: PlacedFitting) -> float:
    """Return the x of its left face, or of a stud's axis."""
    return fitting.foot[X] if fitting.foot else round(float(fitting.low[X]), 4)
