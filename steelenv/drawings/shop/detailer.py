"""The shop detailer chooses the views of one assembly or part, and says which of them gives what.

Each annotation avoids the earlier ones, so their order matters.
"""

from collections.abc import Iterator, Sequence
from itertools import count, groupby, pairwise
from typing import NamedTuple

import numpy as np

from steelenv.drawings import face_notes
from steelenv.drawings.end_view import draw_end_view
from steelenv.drawings.face_dimensions import FaceDimensioner
from steelenv.drawings.faces import DrawnFace, is_skewed
from steelenv.drawings.figure import Figure
from steelenv.drawings.fitting_groups import PlacedFitting, X
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP
from steelenv.drawings.prisms import FlatFace
from steelenv.drawings.shop import captions, lengths
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop.end_cuts import cut_ends, end_station, is_cut_only_at_ends, squared, vertices_at
from steelenv.drawings.shop.fitting_notes import FittingNotes, covered_holes, facing_bores
from steelenv.drawings.shop.masking import add_masked_patch
from steelenv.drawings.shop.part_views import (
    PartView,
    draw_part_view,
    flag_downward_section,
    flag_part_view,
    prisms_above,
    prisms_below,
    section_title,
    write_title,
)
from steelenv.drawings.shop.sections import ShopSections
from steelenv.drawings.shop.shortened import choose_shortening
from steelenv.drawings.shortening import Shortening
from steelenv.drawings.views import DrawingView, Projection
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind

_BOTTOM_SECTION_HEIGHT = 0.2
"""The section that shows a whole bottom flange is cut at this share of the depth."""
_VERTICES_OF_TWO_COPES = 8
"""A web's end with more than these is too intricate for the elevation, and gets an enlarged detail."""
_VERTICES_OF_A_MITRE = 2
"""So is a sloping end with more than these."""
_MASKING_REACH = 6 * INCH
"""An edge angle that comes this near to an end hides the cope there."""
_EDGE_OVERLAP = (0.5 * INCH, 4 * INCH)
"""The extension lines of an angle's width run so far along its outline."""
_STUBS_ABOVE_CHANCE = 0.25
_FROM_ABOVE = np.array([0, 0, 1.0])
_VIEW_GAP = (14, 30)


class DrawnDetail(NamedTuple):
    aligned: Figure
    """The views along the piece, which stand in projection."""
    others: list[Figure]
    """The sections, the part plans and the enlarged details, which may go anywhere."""


class ShopDetailer:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.piece = draft.piece
        self.main_face = self._choose_main_face()
        # A tube's holes and cuts go through both walls, so its top wall stands for the bottom one.
        self.crossing = [
            face
            for face in draft.faces
            if face.slab.normal == "z" and face is not self.main_face and face.slab.name != "bottom wall"
        ]
        # Letters run from left to right along the piece.
        numbers = map(str, count(1))
        self.parts = self._part_views(LEFT, numbers)
        self.sections = ShopSections(draft, is_cut_on_plan=self.main_face.slab.normal == "z")
        self.parts += self._part_views(RIGHT, numbers)
        self.left_faces = {face.slab.name: self._left_to_whole_view(face) for face in draft.faces}
        """Each face without the cuts that part views give, by its name."""
        self.shortening = choose_shortening(draft, self.sections.unbroken_stations)
        self.covered = covered_holes(draft)

    def draw(self) -> DrawnDetail:
        draft = self.draft
        projection: Projection = "elevation" if self.main_face.slab.normal == "y" else "plan"
        outer_face, _ = lengths.outer_faces(draft)
        origin = outer_face if outer_face < self.piece.ends[0] else None
        annotator = draft.start_view(projection, self.shortening, draft.prisms, draft.bores, origin)
        front = self._drawn(self.main_face, annotator)
        whole = DrawnFace(self.main_face, annotator, draft.assembly.role)
        views = self._draw_aligned_views(front, whole, annotator)

        parts = {
            part: draw_part_view(draft, part, whole.cuts_through(part.face.slab) if part.is_plan else ())
            for part in self.parts
        }
        others = [figure for part, figure in parts.items() if part.end == LEFT]
        others += self.sections.draw_all()
        others += [figure for part, figure in parts.items() if part.end == RIGHT]
        return DrawnDetail(self._stacked(views, annotator.view), others)

    def _choose_main_face(self) -> FlatFace:
        """Return the web, or the one leg of an angle that has the work in it."""
        upright = next((face for face in self.draft.faces if face.slab.normal == "y"), None)
        if upright is None or (self.piece.kind is Kind.ANGLE and not _is_worked(upright)):
            return self.draft.faces[0]
        return upright

    def _part_views(self, end: int, numbers: Iterator[str]) -> list[PartView]:
        if self.piece.kind is not Kind.BEAM or self.draft.is_column:
            return []
        parts = []
        for face in (self.main_face, *self.crossing):
            if not is_cut_only_at_ends(face, self.piece) or end not in cut_ends(face, self.piece):
                continue
            if face is not self.main_face:
                parts.append(PartView(face, end, next(self.draft.letters)))
            elif self._needs_enlarging(end):
                parts.append(PartView(face, end, next(numbers)))
        return parts

    def _needs_enlarging(self, end: int) -> bool:
        if not all(is_cut_only_at_ends(face, self.piece) for face in self.crossing):
            return False
        vertices = vertices_at(self.main_face, self.piece, end)
        edges = [edge for edge in self.main_face.element.outline.edges if not edge.radius]
        is_sloped = any(
            is_skewed(edge) for edge in edges for v in vertices if edge.start == complex(v.x, v.q)
        )
        if len(vertices) > _VERTICES_OF_TWO_COPES or (is_sloped and len(vertices) > _VERTICES_OF_A_MITRE):
            return True
        x = end_station(self.piece, end)
        edge_angles = [fitting for fitting in self.draft.fittings if fitting.is_long]
        is_masked = any(
            each.low[X] - _MASKING_REACH < x < each.high[X] + _MASKING_REACH for each in edge_angles
        )
        return is_masked and self.draft.habits.details_masked_cuts

    def _left_to_whole_view(self, face: FlatFace) -> FlatFace:
        """Square each end that has its own plan, or an enlarged detail, which gives the flanges' ends too."""
        ends = {part.end for part in self.parts if part.face is face or not part.is_plan}
        return squared(face, self.piece, *sorted(ends))

    def _drawn(self, face: FlatFace, annotator: ShopAnnotator) -> DrawnFace:
        faces = list(self.left_faces.values())
        return DrawnFace(self.left_faces[face.slab.name], annotator, self.draft.assembly.role, faces)

    def _draw_aligned_views(
        self, front: DrawnFace, whole: DrawnFace, annotator: ShopAnnotator
    ) -> list[DrawingView]:
        """Return the views from the top of the sheet down: a plan, the main view, and the bottom flange."""
        draft = self.draft
        in_plan = self._fittings_for_plan()
        fittings = FittingNotes(
            draft, whole, annotator, [each for each in draft.fittings if each not in in_plan]
        )
        fittings.draw_landings()
        FaceDimensioner(front).dimension(self._hole_side())
        self._add_width(whole)
        _join_holes(front)

        plans: dict[complex, list[DrawingView]] = {UP: [], DOWN: []}
        gauged = []
        for face in self.crossing:
            side = DOWN if face.slab.name == "bottom flange" else UP
            flange = self._drawn(face, annotator)
            has_fittings = bool(in_plan) and side == UP
            if self.piece.kind is Kind.BEAM and not has_fittings and face_notes.gauge_groups(flange):
                stations = {hole.x: flange.point(hole.x, hole.q) for hole in face.element.holes}
                annotator.locate_along_member(stations, whole.end_stations(side), side)
                gauged.append(flange)
            elif _is_worked(self.left_faces[face.slab.name]) or has_fittings:
                plans[side].append(self._draw_plan(face, side, whole, in_plan if has_fittings else []))

        fittings.locate()
        annotator.finish_stations()
        self._tie_to_building(whole, annotator)
        face_notes.add_notes(front, draft.usual_hole, self.covered)
        for flange in gauged:
            face_notes.call_out_gauges(flange)
        add_masked_patch(draft, whole, annotator)
        captions.mark_main_piece(draft, whole, annotator)
        fittings.mark()
        self.sections.flag(annotator.view)
        for part in self.parts:
            flag_part_view(draft, part, whole)
        for plan in plans[DOWN]:
            self._title_bottom_plan(plan, whole)
        if draft.is_column:
            lengths.add_column_chain(draft, whole, annotator)
        lengths.add_overall_length(draft, whole, annotator)
        lengths.add_work_point_length(draft, annotator)
        captions.letter_faces(draft, plans[UP], annotator.view)
        return [*plans[UP], annotator.view, *plans[DOWN]]

    def _hole_side(self) -> complex:
        """Return where the holes' stations go. Stubs go above a shallow piece, and above some beams."""
        if not self.draft.habits.uses_stubs:
            return DOWN
        is_deep = self.piece.kind in (Kind.BEAM, Kind.CHANNEL)
        return DOWN if is_deep and self.draft.rng.random() > _STUBS_ABOVE_CHANCE else UP

    def _fittings_for_plan(self) -> list[PlacedFitting]:
        """Return a column's fittings whose holes can be seen only from another side."""
        if not self.draft.is_column or not self.crossing:
            return []
        return [each for each in self.draft.fittings if each.weld and facing_bores([each], _FROM_ABOVE)]

    def _add_width(self, face: DrawnFace) -> None:
        """Dimension the side in view, where the section's name does not say which side that is."""
        if self.piece.kind in (Kind.ANGLE, Kind.TUBE, Kind.PLATE) and not (
            self.piece.bends or self.draft.is_column
        ):
            edges = {
                q: face.point(min(face.corner_xs_on(q) or [face.start]), q) for q in (face.low, face.high)
            }
            if self.draft.habits.uses_stubs and self.piece.kind is Kind.ANGLE:
                overlap = min(self.draft.rng.uniform(*_EDGE_OVERLAP), self.piece.length / 4)
                edges = {q: (x + overlap, y, z) for q, (x, y, z) in edges.items()}
            face.annotator.add_chain(face.slab.across, edges, face.low, LEFT, is_overall=True)

    def _draw_plan(
        self, face: FlatFace, side: complex, front: DrawnFace, fittings: Sequence[PlacedFitting]
    ) -> DrawingView:
        draft = self.draft
        prisms, bores = draft.prisms, draft.bores
        if side == DOWN:
            plane = self.piece.section.depth * _BOTTOM_SECTION_HEIGHT
            prisms, bores = prisms_below(prisms, plane), [bore for bore in bores if bore.centre[2] < plane]
        elif len(draft.faces) > 2:
            plane = (front.low + front.high) / 2 - 1
            prisms, bores = prisms_above(prisms, plane), [bore for bore in bores if bore.centre[2] > plane]
        # A fitting that is marked here is drawn, even if it lies beyond the plane.
        shown = {id(each) for each in (*prisms, *bores)}
        prisms = [*prisms, *(each for one in fittings for each in one.model.prisms if id(each) not in shown)]
        bores = [*bores, *(each for one in fittings for each in one.model.bores if id(each) not in shown)]
        # Of prisms that reach equally high, the thinnest is the wall that hides the others.
        prisms.sort(key=lambda prism: float(np.ptp(prism.caps[..., 2])))
        annotator = draft.start_view("plan", self.shortening, prisms, bores)
        drawn = self._drawn(face, annotator)
        FaceDimensioner(drawn).dimension(side, given_elsewhere=front.cuts_through(face.slab))
        _join_holes(drawn)
        notes = FittingNotes(draft, drawn, annotator, fittings)
        notes.locate()
        annotator.finish_stations()
        face_notes.add_notes(drawn, draft.usual_hole, self.covered)
        notes.mark()
        return annotator.view

    def _title_bottom_plan(self, plan: DrawingView, front: DrawnFace) -> None:
        """Title the plan as a section. Only its two flags on the elevation say that it looks down."""
        name = next(self.draft.letters)
        y = front.to_paper(0, front.high * _BOTTOM_SECTION_HEIGHT).imag
        steel = front.view.steel_box
        flag_downward_section(self.draft, name, front, complex(steel.left, y), complex(steel.right, y))
        write_title(self.draft, plan, (steel.left + steel.right) / 2, section_title(name, self.draft))

    def _tie_to_building(self, front: DrawnFace, annotator: ShopAnnotator) -> None:
        site = self.draft.assembly.site
        if site and self.draft.is_column:
            lengths.add_column_elevations(self.draft, site, front, annotator)
        elif site:
            lengths.add_work_points(self.draft, site, front, annotator)

    def _stacked(self, views: list[DrawingView], main_view: DrawingView) -> Figure:
        draft = self.draft
        for upper, lower in pairwise(views):
            lower.move(UP * (upper.box.bottom - lower.box.top - draft.rng.uniform(*_VIEW_GAP)))
        figure = Figure()
        for view in views:
            figure.add(view)
        if self.piece.bends:
            # No name gives a bent plate's legs, so it has the end view that the shop gives nothing else.
            annotator = draft.start_view("section", Shortening(draft.scale))
            draw_end_view(annotator, draft.model, draft.is_rolled)
            view = annotator.view
            figure.add(view.move(figure.box.right - view.box.left + _VIEW_GAP[1] + main_view.placement.shift))
        figure.move(0, 1 / draft.horizontal)
        captions.write_caption(draft, figure, main_view)
        return figure


def _join_holes(face: DrawnFace) -> None:
    """Carry each station's extension line on through all of the holes at that station."""
    for x, holes in groupby(sorted(face.element.holes, key=lambda hole: hole.x), key=lambda hole: hole.x):
        lines = [hole.q for hole in holes]
        if len(lines) > 1:
            face.view.line(face.to_paper(x, min(lines)), face.to_paper(x, max(lines)))


def _is_worked(face: FlatFace) -> bool:
    element = face.element
    return bool(element.holes or element.openings) or not element.outline.is_rectangle
