"""A draft holds what all the views of one assembly share: the model, the scale, the index and the letters."""

import random
from collections.abc import Sequence

from steelenv.drawings.figure import Pen
from steelenv.drawings.fitting_groups import PlacedFitting
from steelenv.drawings.index import DetailIndex
from steelenv.drawings.paper import DOWN, HORIZONTAL
from steelenv.drawings.prisms import PlacedBore, Prism, flat_faces, with_shop_bolts
from steelenv.drawings.scales import DrawingScale, Scale, choose_scale
from steelenv.drawings.sheets import section_letters
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.ordinates import OrdinateAnnotator
from steelenv.drawings.shop.stubs import StubAnnotator
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.shortening import Shortening
from steelenv.drawings.views import DrawingView, Projection
from steelenv.steel.assembly import Assembly, Fitting
from steelenv.steel.inches import INCH
from steelenv.steel.section import Kind

_DEEPEST_AT_ONE_SCALE = 28 * INCH
_CENTRE_LINE_OVERHANG = 9


class ShopView(DrawingView):
    """Its centre lines stop at the steel that it shows, which may be only one end of the piece."""

    centre_pen: Pen | None = Pen.CENTRE
    """With none, the view has no centre lines."""

    def line(self, *points: complex, pen: Pen = Pen.THIN, is_filled: bool = False) -> None:
        if pen is Pen.CENTRE:
            if self.centre_pen is None:
                return
            box = self.steel_box.grown(_CENTRE_LINE_OVERHANG)
            points = tuple(complex(min(max(point.real, box.left), box.right), point.imag) for point in points)
            pen = self.centre_pen
        if is_filled:
            pen = Pen.THIN  # a heavy rim would swell a black hole
        super().line(*points, pen=pen, is_filled=is_filled)


class Draft:
    def __init__(self, assembly: Assembly, order: ShopOrder) -> None:
        assert order.style.habits, "only a style that has habits is drawn here"
        self.assembly = assembly
        self.piece = assembly.main
        self.style = order.style
        self.habits = order.style.habits
        self.usual_hole = order.usual_hole
        self.rng = random.Random(f"{order.job} {assembly.mark} {self.piece.mark}")
        """It makes the small choices that a detailer makes by eye, the same way every time."""
        self.index = DetailIndex(self.piece)
        self.letters = section_letters()

        self.faces = flat_faces(self.piece)
        self.model = with_shop_bolts(assembly)
        self.fittings = [PlacedFitting.of(fitting, self.piece) for fitting in assembly.fittings]
        self._sources = {(fitting.piece.mark, fitting.pose): fitting for fitting in assembly.fittings}
        models = [self.model, *(fitting.model for fitting in self.fittings)]
        self.prisms = [prism for model in models for prism in model.prisms]
        self.bores = [bore for model in models for bore in model.bores]

        self.is_column = assembly.role in ("COLUMN", "POST")
        self.horizontal = DOWN if self.is_column and self.style.upright_columns else HORIZONTAL
        """The direction in a view that will be horizontal on the sheet."""
        self.is_rolled = self.style.heel_up and self.piece.kind is Kind.ANGLE and not assembly.fittings
        self.scale = self._choose_scale().points_per_millimetre

    def source_of(self, fitting: PlacedFitting) -> Fitting:
        """Return the assembly's own record of a placed fitting."""
        return self._sources[fitting.mark, fitting.pose]

    def start_view(
        self,
        projection: Projection,
        shortening: Shortening,
        prisms: Sequence[Prism] = (),
        bores: Sequence[PlacedBore] = (),
        origin: float | None = None,
        horizontal: complex | None = None,
    ) -> ShopAnnotator:
        """Draw the steel in a new view, and return that view's annotator."""
        view = ShopView(projection, shortening, self.style, self.is_rolled)
        if self.habits.uses_stubs and self.piece.kind in (Kind.ANGLE, Kind.PLATE):
            # Their only centre lines are lines of holes, which this shop draws as extension lines.
            view.centre_pen = Pen.THIN
        if prisms:
            view.draw_steel(prisms, bores)
        self.index.views.append(view)
        manner = StubAnnotator if self.habits.uses_stubs else OrdinateAnnotator
        return manner(view, self.index, horizontal or self.horizontal, self.rng, origin)

    def _choose_scale(self) -> Scale:
        if not self.habits.keeps_one_scale or not self.assembly.role:
            return choose_scale(self.piece, self.model, self.is_column, self.style.units)
        if self.piece.kind is Kind.PLATE:
            return DrawingScale.INCH_AND_A_HALF
        is_deep = self.piece.section.depth > _DEEPEST_AT_ONE_SCALE
        return DrawingScale.THREE_QUARTER_INCH if is_deep else DrawingScale.ONE_INCH
