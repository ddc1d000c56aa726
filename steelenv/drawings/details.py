"""A detail is the drawing of one piece or one assembly: its aligned views, its sections and its caption.

Views are drawn with the piece lying along the paper's x axis. An upright column's are then rotated as one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from steelenv.drawings import face_notes, symbols
from steelenv.drawings.annotator import NOTE_TEXT_SMALLER, Annotator
from steelenv.drawings.barrels import squared_up
from steelenv.drawings.bill import format_quantity, stock_description
from steelenv.drawings.column_ties import flag_elevations, flagged_levels, note_facing
from steelenv.drawings.end_view import draw_end_view
from steelenv.drawings.face_dimensions import FaceDimensioner
from steelenv.drawings.faces import DrawnFace, is_short
from steelenv.drawings.figure import Figure
from steelenv.drawings.fitting_groups import PlacedFitting
from steelenv.drawings.fittings import FittingDetailer
from steelenv.drawings.index import DetailIndex, DimensionSpan
from steelenv.drawings.lettering import typeset
from steelenv.drawings.orientation import add_top_mark
from steelenv.drawings.paper import DOWN, HORIZONTAL, LEFT, RIGHT, UP
from steelenv.drawings.prisms import FlatFace, PlacedBore, Prism, flat_faces, with_shop_bolts
from steelenv.drawings.scales import choose_scale, shorten_to_fit
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.shortening import Shortening
from steelenv.drawings.studs import detail_studs
from steelenv.drawings.styles import Style
from steelenv.drawings.views import DrawingView, Projection
from steelenv.steel.assembly import Assembly
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind

_BOTTOM_SECTION_HEIGHT = 0.2
"""The section that shows a beam's bottom flange is cut at this share of its depth."""
_BORE_TOLERANCE = 1
"""A plan of part of a piece also shows the bores that lie this many millimetres beyond its plane."""

# The rest are on the paper, in points.
_VIEW_GAP = 16
_LONGEST_VIEW = 520
_LONGEST_LYING_ASSEMBLY = 720
_TALL_DETAIL = 430
"""A detail that is taller than this has its sections beside it, and not below it."""
_SECTION_ROW_WIDTH = 800
_MAIN_MARK_INSET = 10
_CAPTION_CLEARANCE = 14
"""A caption keeps this much further from a section's title, so that they are not read as one."""

# These are added to the style's text size, or taken from it.
_SECTION_TITLE_LARGER = 1
_MAIN_MARK_LARGER = 1
_CAPTION_LARGER = 4
_SCALE_TEXT_SMALLER = 3
_SIZE_LINE_GAP = 10  # leaves room for a revision's cloud
_SCALE_LINE_GAP = 13
_NOTE_LINE_GAP = 4

_FIRST_NOTE_DROP = 18
_SUB_NOTE_INDENT = 14


@dataclass
class PieceDetail:
    figure: Figure
    index: DetailIndex
    fitting_spans: Sequence[DimensionSpan] = ()
    """The dimensions along the member that locate its fittings."""

    def add_notes(self, lines: Sequence[str], style: Style) -> None:
        """Write the lines under the caption. One that starts with a dash is indented."""
        box = self.figure.box
        texts = [typeset(line, style, style.text_size - NOTE_TEXT_SMALLER) for line in lines]
        left = (box.left + box.right - max(text.width for text in texts)) / 2
        for row, text in enumerate(texts):
            indent = _SUB_NOTE_INDENT if text.words.startswith("-") else 0
            y = box.bottom - _FIRST_NOTE_DROP - row * (style.text_size + _NOTE_LINE_GAP)
            self.index.notes.append(self.figure.write(text, complex(left + text.width / 2 + indent, y)))


def part_detail(piece: Piece, quantity: int, order: ShopOrder, letters: Iterator[str]) -> PieceDetail:
    """Return the detail of a loose part, which is drawn as an assembly with no mark, role or fittings."""
    return assembly_detail(
        Assembly(mark="", role="", main=squared_up(piece), quantity=quantity), order, letters
    )


def assembly_detail(assembly: Assembly, order: ShopOrder, letters: Iterator[str]) -> PieceDetail:
    """Return a detail that dimensions the main piece and locates its fittings. Sections take the letters."""
    return Detailer(assembly, FittingDetailer(assembly, letters), order, letters).draw()


class Detailer:
    """A detailer draws one detail. Each annotation avoids the earlier ones, so their order matters."""

    def __init__(
        self, assembly: Assembly, fittings: FittingDetailer, order: ShopOrder, letters: Iterator[str]
    ) -> None:
        self.assembly = assembly
        self.fittings = fittings
        self.style = order.style
        self.usual_hole = order.usual_hole
        self.letters = letters
        self.piece = assembly.main
        self.index = DetailIndex(self.piece)
        self.faces = flat_faces(self.piece)
        self.is_flat = len(self.faces) == 1

        self.model = with_shop_bolts(assembly)
        models = [self.model, *(fitting.model for fitting in fittings.fittings)]
        self.prisms = [prism for model in models for prism in model.prisms]
        self.bores = [bore for model in models for bore in model.bores]

        is_column = assembly.role == "COLUMN"
        self.horizontal = DOWN if is_column and self.style.upright_columns else HORIZONTAL
        """The direction in a view that will be horizontal on the sheet."""
        self.is_rolled = self.style.heel_up and self.piece.kind is Kind.ANGLE
        self.origin = fittings.left_face if self.style.measures_from_fittings else None
        self.overall_side = UP if self.style.overall_above else DOWN
        self.scale = choose_scale(self.piece, self.model, is_column, self.style.units)
        self.shortening = self._choose_shortening()
        self._has_titled_plan = False

    def draw(self) -> PieceDetail:
        views = [self._draw_plate()] if self.is_flat else self._draw_long_views()
        for upper, lower in pairwise(views):
            lower.move(UP * (upper.box.bottom - lower.box.top - _VIEW_GAP))
        figure = Figure()
        for view in views:
            figure.add(view)
        if not self.is_flat and not self.assembly.fittings and self.piece.kind is not Kind.BEAM:
            elevation = next(view for view in views if view.projection == "elevation")
            self._add_end_view(figure, elevation)
        self._turn_for_sheet(figure)
        self._add_caption(figure)
        self._add_sections(figure)
        return PieceDetail(figure=figure, index=self.index, fitting_spans=self.fittings.spans)

    def _choose_shortening(self) -> Shortening:
        scale = self.scale.points_per_millimetre
        if self.is_flat or is_short(self.piece):
            return Shortening(scale)
        stations = [x for prism in self.prisms for x in prism.caps[..., 0].ravel().round(2).tolist()]
        stations += [bore.station for bore in self.bores]
        stations += self.fittings.unbroken_stations
        if self.fittings.is_column:
            stations += flagged_levels(self.assembly)
        is_lying_assembly = self.assembly.role and self.horizontal == HORIZONTAL
        longest = _LONGEST_LYING_ASSEMBLY if is_lying_assembly else _LONGEST_VIEW
        return shorten_to_fit(stations, scale, longest, self.style)

    def _start_long_view(
        self, projection: Projection, prisms: Sequence[Prism], bores: Sequence[PlacedBore]
    ) -> Annotator:
        """Draw the steel in a new plan or elevation, and return that view's annotator."""
        view = DrawingView(projection, self.shortening, self.style, self.is_rolled)
        view.draw_steel(prisms, bores)
        self.index.views.append(view)
        return Annotator(view, self.index, self.horizontal, self.origin)

    def _start_section(self) -> Annotator:
        """Return the annotator of a new, empty view along the piece."""
        view = DrawingView("section", Shortening(self.shortening.scale), self.style, self.is_rolled)
        self.index.views.append(view)
        return Annotator(view, self.index, self.horizontal)

    def _start_top_plan(self) -> Annotator:
        """Start a plan. If the piece has a bottom flange or wall, the plan leaves out its lower half."""
        if len(self.faces) <= 2:
            return self._start_long_view("plan", self.prisms, self.bores)
        plane = self.piece.section.depth / 2
        prisms = [prism for prism in self.prisms if prism.caps[..., 2].max() >= plane]
        bores = [bore for bore in self.bores if bore.centre[2] - plane > -_BORE_TOLERANCE]
        return self._start_long_view("plan", prisms, bores)

    def _start_bottom_plan(self) -> Annotator:
        """Start a section that looks down on the bottom flange, from a plane through the web."""
        plane = self.piece.section.depth * _BOTTOM_SECTION_HEIGHT
        prisms = []
        for prism in self.prisms:
            heights = prism.caps[..., 2].min(axis=0)
            if heights.min() <= plane:
                prisms.append(replace(prism, corners=tuple(n for n in prism.corners if heights[n] < plane)))
        bores = [bore for bore in self.bores if bore.centre[2] - plane < _BORE_TOLERANCE]
        return self._start_long_view("plan", prisms, bores)

    def _draw_plate(self) -> DrawingView:
        annotator = self._start_long_view("plan", self.prisms, self.bores)
        face = DrawnFace(self.faces[0], annotator, self.assembly.role)
        FaceDimensioner(face).dimension(DOWN)
        detail_studs(face, self.fittings.fittings)
        self._add_overall_length(face)
        edges = {q: face.point(max(face.corner_xs_on(q)), q) for q in (face.low, face.high)}
        annotator.add_chain("y", edges, face.low, RIGHT, is_overall=True)
        self.fittings.flag_sections(annotator)
        self._add_face_notes(face)
        if self.assembly.role:
            self._mark_main_piece(face)
        return annotator.view

    def _draw_long_views(self) -> list[DrawingView]:
        """Return the views from the top of the sheet down: a plan, the elevation, and the bottom flange."""
        annotator = self._start_long_view("elevation", self.prisms, self.bores)
        upright_face = next(face for face in self.faces if face.slab.normal == "y")
        front = DrawnFace(upright_face, annotator, self.assembly.role)
        FaceDimensioner(front).dimension(DOWN)

        top_plans: list[DrawingView] = []
        bottom_plans: list[DrawingView] = []
        gauged_flanges = []
        for face in self.faces:
            # A tube's holes and cuts go through both walls, so its top wall stands for the bottom one.
            if face.slab.normal != "z" or face.slab.name == "bottom wall":
                continue
            side = DOWN if face.slab.name == "bottom flange" else UP
            flange = DrawnFace(face, annotator, self.assembly.role)
            if self._is_given_by_gauges(flange):
                stations = {hole.x: flange.point(hole.x, hole.q) for hole in face.element.holes}
                annotator.locate_along_member(stations, front.end_stations(side), side)
                gauged_flanges.append(flange)
            elif self._needs_plan(face):
                plans = top_plans if side == UP else bottom_plans
                plans.append(self._draw_plan(face, side, front))

        self.fittings.locate_on_elevation(annotator, front.end_stations(UP))
        self._add_overall_length(front)
        if self.fittings.is_column:
            self._tie_to_building(front)
        self.fittings.flag_sections(annotator)
        for plan in bottom_plans:
            self._title_bottom_plan(plan, front)
        if self.style.orientation_marks and self.assembly.role:
            self.fittings.mark_landings(annotator.view, self.model.bores)
            if self.piece.kind is Kind.BEAM and not self.fittings.is_column:
                add_top_mark(front)
        self._add_face_notes(front)
        for flange in gauged_flanges:
            face_notes.call_out_gauges(flange)
        self.fittings.mark_on_elevation(annotator)
        if self.assembly.role:
            self._mark_main_piece(front)
        return [*top_plans, annotator.view, *bottom_plans]

    def _is_given_by_gauges(self, flange: DrawnFace) -> bool:
        may_use_gauges = self.style.calls_out_gauges and self.piece.kind is Kind.BEAM
        return may_use_gauges and bool(face_notes.gauge_groups(flange))

    def _needs_plan(self, face: FlatFace) -> bool:
        is_worked = bool(face.element.holes) or not face.element.outline.is_rectangle
        return is_worked or self.piece.kind is Kind.ANGLE or bool(self.piece.bends)

    def _draw_plan(self, face: FlatFace, side: complex, front: DrawnFace) -> DrawingView:
        """Draw the plan that goes on that side of the elevation, whose own face is `front`."""
        annotator = self._start_top_plan() if side == UP else self._start_bottom_plan()
        drawn = DrawnFace(face, annotator, self.assembly.role)
        FaceDimensioner(drawn).dimension(side, given_elsewhere=front.cuts_through(face.slab))
        self._add_face_notes(drawn)
        return annotator.view

    def _add_face_notes(self, face: DrawnFace) -> None:
        behind_slots = [bore.hole for bore in self.model.bores if bore.is_behind_slot]
        face_notes.add_notes(face, self.usual_hole, behind_slots)

    def _title_bottom_plan(self, plan: DrawingView, front: DrawnFace) -> None:
        """Title the plan as a section. Only its two flags on the elevation say that it looks down."""
        name = next(self.letters)
        elevation = front.view
        y = front.to_paper(0, front.high * _BOTTOM_SECTION_HEIGHT).imag
        for x, side in ((elevation.steel_box.left, LEFT), (elevation.steel_box.right, RIGHT)):
            flags = symbols.downward_flag_options(name, complex(x, y), side, self.horizontal, self.style)
            elevation.add_clearest(flags)
        # The title stands at the plan's left end, since the detail's own caption comes under its middle.
        title = _write_title(plan, f"SECTION {name}-{name}", self.style, self.style.text_size)
        title.move(plan.steel_box.left - title.box.left)
        self._has_titled_plan = True

    def _tie_to_building(self, front: DrawnFace) -> None:
        """Give a column's length over its plates, its elevations, and the way that it faces."""
        ends = front.end_stations(self.overall_side)
        outermost = dict(ends)
        # A cap that follows a roof's slope bears on no square end.
        caps = [PlacedFitting.of(each, self.piece) for each in self.assembly.fittings if each.role == "CAP"]
        for plate in (*self.fittings.end_plates, *caps):
            _, _, z = plate.high if self.overall_side == UP else plate.low
            outermost |= {float(x): (float(x), 0, float(z)) for x, _, _ in (plate.low, plate.high)}
        overall = {x: outermost[x] for x in (min(outermost), max(outermost))}
        if overall.keys() != ends.keys():
            front.annotator.add_chain(
                "x",
                overall,
                min(overall),
                self.overall_side,
                is_overall=True,
                prefix="OVERALL ",
                is_indexed=False,
            )
        flag_elevations(front.annotator, self.assembly)
        note_facing(front.annotator, self.assembly, front.high)

    def _add_overall_length(self, face: DrawnFace) -> None:
        prefix = ""
        if self.style.hole_dimensions == "grouped" and self.assembly.role:
            prefix = f"{self.piece.section.name} x "
        ends = face.end_stations(self.overall_side)
        face.annotator.add_chain("x", ends, face.start, self.overall_side, is_overall=True, prefix=prefix)

    def _mark_main_piece(self, front: DrawnFace) -> None:
        """Point the main piece's mark at its top edge, just before the first break."""
        _, first_break = self.shortening.kept[0]
        x = min(first_break - _MAIN_MARK_INSET / self.shortening.scale, self.piece.length / 2)
        size = self.style.text_size + _MAIN_MARK_LARGER
        front.annotator.add_note(
            [self.piece.mark], [front.point(x, front.edge_on(UP))], frame="box", size=size
        )

    def _add_end_view(self, figure: Figure, elevation: DrawingView) -> None:
        """Add a view of the right end, in line with the elevation. It is what fixes the piece's hand."""
        annotator = self._start_section()
        draw_end_view(annotator, self.model, self.is_rolled)
        view = annotator.view
        figure.add(view.move(figure.box.right - view.box.left + _VIEW_GAP + elevation.placement.shift))

    def _turn_for_sheet(self, figure: Figure) -> None:
        figure.move(0, 1 / self.horizontal)

    def _add_caption(self, figure: Figure) -> None:
        """Write the quantity and the mark, then the stock's size, and then the scale."""
        style, assembly = self.style, self.assembly
        quantity = format_quantity(assembly.quantity)
        if not assembly.role:
            words = f"{quantity} ~ {self.piece.mark}"
        elif assembly.quantity > 1:
            words = f"{quantity} {assembly.role}S {assembly.mark}"
        else:
            words = f"{quantity} {assembly.role} {assembly.mark}"
        clearance = _CAPTION_CLEARANCE if self._has_titled_plan and self.horizontal == HORIZONTAL else 0
        title = _write_title(figure, words, style, style.text_size + _CAPTION_LARGER).move(DOWN * clearance)
        centre = title.texts[0].centre

        length = style.format_length(style.units.steps(self.piece.length))
        size = typeset(f"{stock_description(self.piece)} x {length}", style)
        self.index.size = figure.write(size, centre + DOWN * (style.text_size + _SIZE_LINE_GAP))
        scale = typeset(self.scale.label, style, style.text_size - _SCALE_TEXT_SMALLER)
        figure.write(scale, centre + DOWN * (2 * style.text_size + _SCALE_LINE_GAP))

    def _add_sections(self, figure: Figure) -> None:
        sections = []
        for name, cut in self.fittings.cuts.items():
            annotator = self._start_section()
            self.fittings.draw_section(annotator, cut, self.model)
            self._turn_for_sheet(annotator.view)
            size = self.style.text_size + _SECTION_TITLE_LARGER
            typical = f" (TYP. {len(cut.stations)} PLACES)" if len(cut.stations) > 1 else ""
            symbols.write_title(annotator.view, f"SECTION {name}-{name}{typical}", self.style, size)
            sections.append(annotator.view)
        if figure.box.height > _TALL_DETAIL:
            _add_in_columns_beside(figure, sections)
        else:
            _add_in_rows_below(figure, sections)


def _write_title(figure: Figure, words: str, style: Style, size: float) -> Figure:
    """Write a title below the figure. Return it with its underline, which can then be moved together."""
    strokes_before = len(figure.strokes)
    text = symbols.write_title(figure, words, style, size)
    return Figure(strokes=figure.strokes[strokes_before:], texts=[text])


def _add_in_columns_beside(figure: Figure, sections: Sequence[Figure]) -> None:
    detail = figure.box
    x, y = detail.right + 2 * _VIEW_GAP, detail.top
    column_width = 0.0
    for section in sections:
        box = section.box
        if y < detail.top and y - box.height < detail.bottom:
            x, y = x + column_width + _VIEW_GAP, detail.top
            column_width = 0.0
        figure.add(section.move(complex(x - box.left, y - box.top)))
        y -= box.height + _VIEW_GAP
        column_width = max(column_width, box.width)


def _add_in_rows_below(figure: Figure, sections: Sequence[Figure]) -> None:
    detail = figure.box
    row_end = max(detail.right, detail.left + _SECTION_ROW_WIDTH)
    x, y = detail.left, detail.bottom - _VIEW_GAP
    row_height = 0.0
    for section in sections:
        box = section.box
        if x > detail.left and x + box.width > row_end:
            x, y = detail.left, y - row_height - _VIEW_GAP
            row_height = 0.0
        figure.add(section.move(complex(x - box.left, y - box.top)))
        x += box.width + 2 * _VIEW_GAP
        row_height = max(row_height, box.height)
