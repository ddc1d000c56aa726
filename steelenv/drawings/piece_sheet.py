"""This module draws the sheet of any one piece that an NC1 file describes.

It leaves nothing to a shop's conventions: every hole is called out, every radius is printed, and a bent plate
is shown as its flat blank. It says nothing that the file does not, so it names no bolt, paint or customer.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from steelenv.drawings.annotator import Annotator
from steelenv.drawings.barrels import squared_up
from steelenv.drawings.bill import piece_row
from steelenv.drawings.cleaning import cleaned
from steelenv.drawings.details import Detailer, part_detail
from steelenv.drawings.face_dimensions import FaceDimensioner
from steelenv.drawings.faces import DrawnFace, is_short
from steelenv.drawings.figure import Pen
from steelenv.drawings.fittings import FittingDetailer
from steelenv.drawings.lettering import typeset
from steelenv.drawings.mitres import OPPOSITE_WALLS, twins_of
from steelenv.drawings.outlines import drawn_corners
from steelenv.drawings.paper import DOWN, LEFT, UP
from steelenv.drawings.prisms import FlatFace, has_only_end_bevels, prism_model
from steelenv.drawings.scales import DrawingScale, MetricScale, Scale, shorten_to_fit
from steelenv.drawings.sheets import DrawingSheet, detail_sheet, section_letters
from steelenv.drawings.shop_order import Revision, ShopOrder
from steelenv.drawings.shortening import Shortening
from steelenv.drawings.styles import METRIC_STYLE, Style
from steelenv.drawings.units import MILLIMETRES, Units
from steelenv.drawings.views import DrawingView, Projection
from steelenv.errors import InputError
from steelenv.steel.assembly import Assembly, Pose
from steelenv.steel.contour import Contour, tidy
from steelenv.steel.piece import Bend, Element, Piece
from steelenv.steel.section import Kind, Section

MOST_CORNERS = 200
MOST_HOLES = 500
"""No sheet could give more corners or more holes legibly, so such a piece is refused before it is drawn."""

_PAPERS = ((11, 8.5), (17, 11), (24, 18), (36, 24), (48, 36))
_METRIC_SCALES = tuple(MetricScale(ratio) for ratio in (2, 5, 10, 15))
# Views of these sizes, in points, leave room for their dimensions on A3 paper.
_LONGEST_VIEW = 760
_BROADEST_PLATE_VIEW = 400
_BROADEST_MEMBER_VIEW = 180
_FINE_STEP = 6
"""At 1:5, this many millimetres are little more than one on the paper."""
_LONGEST_SHEET_NUMBER = 12
"""The title block has room for so many letters of a mark. The caption and the bill have all of it."""

_METRIC = replace(
    METRIC_STYLE,
    name="steelenv",
    fabricator="DRAWN BY STEELENV FROM NC1",
    prints_cope_radius=True,
    zigzag_breaks=True,
)
_IMPERIAL = replace(
    _METRIC,
    is_metric=False,
    inch_marks=True,
    hole_call_out='{count}-HOLES Ø{size}"',
    slot_call_out='{count}-SLOTS {size}" x {length}"',
)


@dataclass(frozen=True)
class _BareOrder(ShopOrder):
    """This order knows nothing of the job but its units."""

    @property
    def defaults(self) -> dict[str, str]:
        units = "DIMENSIONS IN mm" if self.style.units is MILLIMETRES else "FEET AND INCHES"
        return {"HOLES": "THRU", "CORNERS": "SQUARE", "PROJECTION": "3RD ANGLE", "UNITS": units}


def piece_sheet(piece: Piece, units: Units) -> DrawingSheet:
    """Return a sheet that dimensions the piece fully. It raises `InputError` if no sheet could."""
    _require_drawable(piece)
    order = _order(piece, _METRIC if units is MILLIMETRES else _IMPERIAL)
    if piece.kind.is_round:
        drawn = squared_up(piece)
        detail = part_detail(drawn, piece.quantity, order, section_letters())
    else:
        drawn = cleaned(piece)
        if drawn.kind is Kind.PLATE:
            drawn = _on_its_own_stock(drawn, units)
        detail = _PieceDetailer(drawn, order).draw()
    rows = [piece_row(drawn, piece.quantity, units)]
    title = "FLAT BLANK" if piece.bends else "SINGLE PART"
    return detail_sheet(order, [detail], rows, title, piece.mark[:_LONGEST_SHEET_NUMBER], None, _PAPERS)


def _require_drawable(piece: Piece) -> None:
    corners = sum(len(contour.vertices) for element in piece.elements for contour in element.contours)
    for count, most, noun in ((corners, MOST_CORNERS, "corners"), (len(piece.holes), MOST_HOLES, "holes")):
        if count > most:
            raise InputError(f"it has {count:,} {noun}, and a sheet can give {most}")


def _order(piece: Piece, style: Style) -> ShopOrder:
    return _BareOrder(
        job="J",
        project=piece.order,
        place="",
        customer="",
        drawn_by="",
        checked_by="",
        bolt=0,
        style=style,
        revisions=(Revision(name="0", date="", reason="FROM NC1"),),
    )


def _on_its_own_stock(plate: Piece, units: Units) -> Piece:
    """Return a plate that starts at y = 0, on stock that is just as wide and is named for its sizes."""
    (element,) = plate.elements
    _, low, _, high = element.outline.bounds
    width, thickness = tidy(high - low), plate.section.depth

    def lowered(contour: Contour) -> Contour:
        return Contour(tuple(replace(vertex, q=tidy(vertex.q - low)) for vertex in contour.vertices))

    moved = Element(
        name=element.name,
        outline=lowered(element.outline),
        openings=tuple(map(lowered, element.openings)),
        holes=tuple(replace(hole, q=tidy(hole.q - low)) for hole in element.holes),
    )
    bends = tuple(
        replace(bend, start=(bend.start[0], bend.start[1] - low), end=(bend.end[0], bend.end[1] - low))
        for bend in plate.bends
    )
    section = Section.plate(units.plate_name(thickness, width), width, thickness)
    return replace(plate, section=section, elements=(moved,), bends=bends)


class _PieceDetailer(Detailer):
    """This detailer adds what no generated piece needs: bend lines, and a view of each wall that differs."""

    def __init__(self, piece: Piece, order: ShopOrder) -> None:
        self.bends = piece.bends
        assembly = Assembly(mark="", role="", main=replace(piece, bends=()), quantity=piece.quantity)
        letters = section_letters()
        super().__init__(assembly, FittingDetailer(assembly, letters), order, letters)
        self._enlarge()

    def _enlarge(self) -> None:
        """Take the largest scale at which the views stay handy, since the piece has its sheet to itself."""
        breadth = float(np.ptp(self.model.points[:, 1:], axis=0).max())
        broadest = _BROADEST_PLATE_VIEW if self.is_flat else _BROADEST_MEMBER_VIEW
        if _has_fine_steps(self.piece):
            broadest *= 2
        scales: Iterable[Scale] = _METRIC_SCALES if self.style.units is MILLIMETRES else DrawingScale
        for scale in scales:
            self.scale = scale
            self.shortening = self._choose_shortening()
            start, end = map(self.shortening.to_paper, self.piece.ends)
            if breadth * self.shortening.scale <= broadest and end - start <= _LONGEST_VIEW:
                return

    def _choose_shortening(self) -> Shortening:
        scale = self.scale.points_per_millimetre
        if is_short(self.piece) or (self.is_flat and self.piece.length * scale <= _LONGEST_VIEW):
            return Shortening(scale)
        # No break may go through a long slot, or hide the end of a bend line.
        stations = [x for prism in self.prisms for x in prism.caps[..., 0].ravel().round(2).tolist()]
        stations += [x for bend in self.bends for x, _ in (bend.start, bend.end)]
        for hole in self.piece.holes:
            reach = round(abs(hole.reach.real) + hole.diameter / 2)
            stations += [hole.x + offset for offset in range(-reach, reach + 1, max(round(hole.diameter), 1))]
        return shorten_to_fit(stations, scale, _LONGEST_VIEW, self.style)

    def _needs_plan(self, face: FlatFace) -> bool:
        outline = face.element.outline
        _, low, _, high = outline.bounds
        is_narrowed = (tidy(low), tidy(high)) != tuple(map(tidy, face.slab.span))
        shows_in_profile = has_only_end_bevels(outline) and face.slab.outer is not None
        is_bevelled = bool(outline.bevel_size) and not shows_in_profile
        return super()._needs_plan(face) or bool(face.element.openings) or is_narrowed or is_bevelled

    def _draw_plate(self) -> DrawingView:
        view = super()._draw_plate()
        face = DrawnFace(self.faces[0], Annotator(view, self.index), "")
        for bend in self.bends:
            _draw_bend(face, bend)
        return view

    def _draw_long_views(self) -> list[DrawingView]:
        views = super()._draw_long_views()
        differing = OPPOSITE_WALLS.keys() - twins_of(self.faces).keys()
        return views + [self._draw_hidden_wall(face) for face in self.faces if face.slab.name in differing]

    def _draw_hidden_wall(self, wall: FlatFace) -> DrawingView:
        """Draw a wall alone, seen from within the tube, so that it lies the same way as the one opposite."""
        projection: Projection = "elevation" if wall.slab.normal == "y" else "plan"
        bare = Piece.stock("", self.piece.section, self.piece.length).edit(
            wall.slab.name,
            outline=wall.element.outline,
            openings=wall.element.openings,
            holes=wall.element.holes,
        )
        model = prism_model(bare, Pose())
        openings, walls = model.prisms[: -len(self.faces)], model.prisms[-len(self.faces) :]
        annotator = self._start_long_view(projection, [*openings, walls[self.faces.index(wall)]], model.bores)
        face = DrawnFace(wall, annotator, "")
        FaceDimensioner(face).dimension(DOWN)
        self._add_face_notes(face)
        seen_from = "THE NEAR SIDE" if projection == "elevation" else "ABOVE"
        title = f"{wall.slab.name.upper()} ALONE, SEEN FROM {seen_from}"
        # The title goes above the view, since below the last one it would read as part of the caption.
        box = annotator.view.box
        centre = complex((box.left + box.right) / 2, box.top + self.style.text_size)
        annotator.view.write(typeset(title, self.style), centre)
        return annotator.view


def _has_fine_steps(piece: Piece) -> bool:
    """Return whether two corners of a face are so nearly level that their extension lines need more room."""
    for element in piece.elements:
        corners = [corner for contour in element.contours for corner in drawn_corners(contour)]
        for levels in ({corner.x for corner in corners}, {corner.q for corner in corners}):
            if any(1 <= after - before < _FINE_STEP for before, after in pairwise(sorted(levels))):
                return True
    return False


def _draw_bend(face: DrawnFace, bend: Bend) -> None:
    """Draw a bend's line on the blank, locate its ends, and say how it is bent. None of that is graded."""
    ends = (bend.start, bend.end)
    face.view.line(*(face.to_paper(x, q) for x, q in ends), pen=Pen.CENTRE)
    xs = {x: face.point(x, q) for x, q in ends if face.start + 1 < x < face.end - 1}
    qs = {q: face.point(x, q) for x, q in reversed(ends) if face.low + 1 < q < face.high - 1}
    origin = face.point(face.start, face.low)
    face.annotator.add_chain("x", {face.start: origin, **xs}, face.start, UP, is_indexed=False)
    face.annotator.add_chain("y", {face.low: origin, **qs}, face.low, LEFT, is_indexed=False)
    lines = [f"BEND {'UP' if bend.angle > 0 else 'DOWN'} {round(abs(bend.angle), 1):g}°", "SHOWN FLAT"]
    if bend.radius:
        units = face.view.style.units
        lines.insert(1, f"R{units.size(bend.radius)}{units.mark} INSIDE")
    face.annotator.add_note(lines, [face.point(x, q) for x, q in ends])
