"""A section shows one cluster of fittings from the right, with their holes and their welds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steelenv.drawings.figure import Figure
from steelenv.drawings.fitting_groups import PlacedFitting, SectionCut, Y, Z
from steelenv.drawings.fittings import FittingDetailer
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.prisms import cross_section
from steelenv.drawings.shop import signs
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop.fitting_notes import (
    FLUSH,
    facing_bores,
    fitting_block,
    is_end_fitting,
    mark_targets,
    mark_words,
)
from steelenv.drawings.shop.notes import NoteLine
from steelenv.drawings.shop.part_views import section_title, write_title
from steelenv.drawings.shortening import Shortening
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Floats, Vector, vector
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind

_ALONG_X = np.array([1.0, 0, 0])
_IN_FRONT_OF_ALL = 1e5
_LEAST_GAUGE = 2 * INCH
_FLAG_CLEARANCE = (10, 30)
"""A flag's stem starts so many points from the steel."""
_FLAG_OFFSET = (8, 34)
"""A flag stands so many points past its fittings, where the next ones leave room."""


class ShopSections(FittingDetailer):
    """It takes its cuts and its welds from the other styles' detailer, and draws them in a shop's way."""

    def __init__(self, draft: Draft, is_cut_on_plan: bool) -> None:
        self.draft = draft
        self.horizontal = DOWN if is_cut_on_plan else draft.horizontal
        """A section that is flagged on a plan is turned, so that it has the same side up as the plan."""
        self._similar: set[float] = set()
        """The stations at which a section holds but for a fitting's mark."""
        super().__init__(draft.assembly, draft.letters)
        points = draft.model.points
        self._low, self._high = points.min(axis=0), points.max(axis=0)

    def flag(self, view: DrawingView) -> None:
        """Flag each section. One that serves several places is flagged as typical."""
        draft = self.draft
        starts = [view.to_paper(fitting.low).real for fitting in self.fittings]
        for name, cut in self.cuts.items():
            for station in cut.stations if draft.habits.flags_similar else cut.stations[:1]:
                x = view.to_paper((station, 0, 0)).real
                room = min((start - x for start in starts if start > x), default=np.inf)
                x += min(draft.rng.uniform(*_FLAG_OFFSET), room / 2) * (not cut.fittings[0].is_long)
                remark = "(TYP)" if len(cut.stations) > 1 else ""
                if station in self._similar:
                    remark = "(SIM)"
                for y, outwards in ((view.steel_box.top, UP), (view.steel_box.bottom, DOWN)):
                    foot = complex(x, y) + outwards * draft.rng.uniform(*_FLAG_CLEARANCE)
                    words = remark if outwards == DOWN else ""
                    view.add_clearest(
                        signs.flag_options(name, foot, outwards, LEFT, draft.horizontal, draft.style, words)
                    )

    def draw_all(self) -> list[Figure]:
        return [self._draw(name, cut) for name, cut in self.cuts.items()]

    def _choose_cuts(self) -> list[SectionCut]:
        """Leave out a cluster that has no weld and no hole to show, such as a pair of fill plates."""
        cuts = [
            cut
            for cut in super()._choose_cuts()
            if any(fitting.weld for fitting in cut.fittings) or facing_bores(cut.fittings, _ALONG_X)
        ]
        if not self.draft.habits.flags_similar:
            return cuts
        alike = defaultdict(list)
        for cut in cuts:
            holes = [bore.centre for bore in facing_bores(cut.fittings, _ALONG_X)]
            places = [*holes, *(fitting.low for fitting in cut.fittings)]
            welds = frozenset(fitting.weld for fitting in cut.fittings)
            alike[welds, frozenset(tuple(np.rint(place[1:])) for place in places)].append(cut)
        self._similar = {x for _, *others in alike.values() for cut in others for x in cut.stations}
        return [replace(same[0], stations=sum((cut.stations for cut in same), ())) for same in alike.values()]

    def _draw(self, name: str, cut: SectionCut) -> Figure:
        draft = self.draft
        section = draft.piece.section
        if section.kind is not Kind.TUBE:
            section = replace(section, radius=0)
        station = cut.stations[0]
        # Where the plane cuts the main piece, its cut face is the nearest thing to the reader.
        _, end = draft.piece.ends
        prisms = cross_section(section, _IN_FRONT_OF_ALL if station < end else min(end, cut.start) - 2)
        prisms += [prism for fitting in cut.fittings for prism in fitting.model.prisms]
        bores = facing_bores(cut.fittings, _ALONG_X)
        annotator = draft.start_view(
            "section", Shortening(draft.scale), prisms, bores, horizontal=self.horizontal
        )

        self._locate(annotator, cut)
        for fitting in cut.one_of_each_mark:
            if fitting.weld:
                self._add_weld(annotator, fitting, cut)
        self._mark(annotator, cut)
        if any(is_end_fitting(draft, fitting) for fitting in cut.fittings):
            self._name_a_face(annotator)
        view = annotator.view
        middle = sum(view.steel_box.corners) / 2 / self.horizontal
        view.move(0, 1 / self.horizontal)
        write_title(draft, view, middle.real, section_title(name, draft))
        return view

    def _locate(self, annotator: ShopAnnotator, cut: SectionCut) -> None:
        """Locate holes out from the centre line, and down from the top or, on a column, from its middle."""
        centres = [bore.centre for bore in facing_bores(cut.fittings, _ALONG_X)]
        middle = (self._low + self._high) / 2
        datum = float(middle[Z] if self.draft.is_column else self._high[Z])
        is_one_plate = len(cut.fittings) == 1
        for side in (LEFT, RIGHT):
            on_side = [centre for centre in centres if (centre[Y] - self.centre_y) * side > 0]
            if on_side and not (is_one_plate and side == RIGHT and len(on_side) < len(centres)):
                y = (
                    self.centre_y
                    if self.draft.is_column
                    else float(middle[Y] + side * (self._high - middle)[Y])
                )
                stations = {**_stations(on_side, Z, by=-side), datum: (0, y, datum)}
                annotator.add_chain("z", stations, datum, side, is_indexed=False)
        if centres:
            stations = {**_stations(_plumb_lines(centres), Y, by=1), self.centre_y: (0, self.centre_y, datum)}
            annotator.add_chain("y", stations, self.centre_y, UP, is_indexed=False)
        for fitting in cut.one_of_each_mark:
            if not fitting.model.bores and not is_end_fitting(self.draft, fitting):
                self._locate_from_top(annotator, fitting, [])
                self._locate_from_centre(annotator, fitting, [])

    def _add_weld(self, annotator: ShopAnnotator, fitting: PlacedFitting, cut: SectionCut) -> None:
        weld = self._weld_of(fitting, self.draft.style)
        if sum(other.mark == fitting.mark for other in cut.fittings) > 1:
            weld = replace(weld, tail=f"{weld.tail}\n(TYP)".strip())
        way = complex(self.draft.rng.choice((LEFT, RIGHT)), self.draft.rng.choice((1, -1)))
        leader = annotator.leader([self._weld_point(fitting)], way)
        annotator.view.add_clearest(signs.weld_options(weld, leader, self.draft.style))

    def _mark(self, annotator: ShopAnnotator, cut: SectionCut) -> None:
        """Mark each fitting on its own side, unless it is hidden behind another of its mark."""
        seen = {(fitting.mark, *np.rint(fitting.low[1:])): fitting for fitting in cut.fittings}
        marked = set()
        for fitting in seen.values():
            side = RIGHT if fitting.low[Y] + fitting.high[Y] > 2 * self.centre_y + FLUSH else LEFT
            if (fitting.mark, side) in marked:
                continue
            marked.add((fitting.mark, side))
            bores = facing_bores([fitting], _ALONG_X)
            lines = [NoteLine(mark_words(self.draft, fitting.mark))]
            if fitting.piece.kind is Kind.ANGLE and not self.draft.style.calls_out_usual_holes:
                lines[0] = NoteLine(
                    f"{fitting.mark} OSL" if any(b.hole.travel for b in bores) else fitting.mark
                )
            block = fitting_block(self.draft, annotator, lines, bores)
            annotator.add_block(block, mark_targets(fitting), complex(side, -1 if bores else 1))

    def _name_a_face(self, annotator: ShopAnnotator) -> None:
        site = self.draft.assembly.site
        if self.draft.is_column and site and not self.draft.habits.titles_views:
            top: Vector = (0, float(self._low[Y] + self._high[Y]) / 2, float(self._high[Z]))
            annotator.add_note([site.facing((0, 0, 1)).title()], [top])


def _plumb_lines(centres: Sequence[Floats]) -> list[Floats]:
    """Return the holes that are located across. Of a leaning row, that is only the top one."""
    kept: list[Floats] = []
    for centre in sorted(centres, key=lambda centre: -centre[Z]):
        if not any(FLUSH < abs(centre[Y] - other[Y]) < _LEAST_GAUGE for other in kept):
            kept.append(centre)
    return kept


def _stations(centres: Sequence[Floats], axis: int, by: int) -> dict[float, Vector]:
    """Return each line of holes, anchored so that its extension line runs through all of them."""
    other = Y if axis == Z else Z
    furthest_last = sorted(centres, key=lambda centre: centre[other] * (by if axis == Z else -by))
    return {round(float(centre[axis]), 1): vector(centre) for centre in furthest_last}
