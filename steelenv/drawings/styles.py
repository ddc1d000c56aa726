"""A style is the set of drawing conventions that one shop follows. The shops' names are invented."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from steelenv.drawings.units import INCHES, MILLIMETRES, Units


@dataclass(frozen=True)
class ShopHabits:
    """These are the further conventions of a shop that draws one assembly to a sheet."""

    uses_stubs: bool
    """Whether each running dimension rides on a stub of its own. If not, they stand upright on one line."""
    break_gap: float
    """A break is this many points wide, and has no symbol."""
    keeps_one_scale: bool
    """Whether even a small piece is drawn at the scale of a beam."""
    gives_setbacks: bool
    """Whether a level beam has its length between work points, and a setback from each."""
    titles_views: bool
    """Whether an assembly has a title, and a column's faces have letters."""
    details_masked_cuts: bool
    """Whether a cope behind an edge angle is dimensioned only in an enlarged detail."""
    flags_similar: bool
    """Whether one section serves the places that differ only in their fittings' marks."""
    has_even_pens: bool
    """Whether every line but an outline has one weight."""


@dataclass(frozen=True)
class Style:
    name: str
    fabricator: str
    font: str
    text_size: float
    """The size of a dimension's lettering, in points. Other lettering on a view is sized from it."""
    stacks_fractions: bool
    inch_marks: bool
    ticks: Literal["none", "arrow", "slash", "dot"]
    """The mark at each end of a dimension."""
    hole_dimensions: Literal["grouped", "chained", "running"]
    """How holes are located along a member. Grouped is running to a group, and chained within it."""
    measures_from_fittings: bool
    """Whether running dimensions start at the outer face of a clip, an end plate or a base plate."""
    writes_multiples: bool
    """Whether equal steps are written as 4@3=1'-0."""
    overall_above: bool
    """Whether the overall length goes above the view, and not below it."""
    fills_holes: bool
    hole_call_out: str
    slot_call_out: str
    frames_call_outs: bool
    calls_out_usual_holes: bool
    """Whether every hole has a call-out. If not, a hole without one has the size in the sheet's notes."""
    calls_out_gauges: bool
    """Whether simple flange holes get a gauge in their call-out, and no view of their own."""
    sides: tuple[str, str, str]
    """The abbreviations for the near side, the far side and both sides."""
    zigzag_breaks: bool
    upright_columns: bool
    heel_up: bool
    """Whether an angle is drawn with its outstanding leg at the top."""
    orientation_marks: bool
    title_block: Literal["corner", "strip"]
    bill_columns: tuple[str, ...]
    is_metric: bool = False
    fractions: Literal["mixed", "stacked", "raised"] = "mixed"
    """The one form of every fraction. If they are mixed, only a dimension's may be stacked."""
    foot_marks: bool = True
    extension_overhang: float = 3
    """An extension line runs this many points past its dimension line."""
    habits: ShopHabits | None = None
    """A style that has these is drawn by `drawings.shop`."""
    is_fresh: bool = False
    """Whether the job is a fresh one, whose sheets follow two rules that would move a frozen sheet's lines.

    No label goes inside a large hole, and an extension line runs through a row of notches in a plate's end.
    """
    prints_cope_radius: bool = False
    """Whether a corner of 1/2 inch has its radius printed. Any other radius always has."""

    @property
    def units(self) -> Units:
        return MILLIMETRES if self.is_metric else INCHES

    def format_length(self, steps: int | Fraction) -> str:
        """Return a length of so many of its units' steps, as this shop writes it."""
        words = self.units.length(steps)
        if not self.foot_marks:
            words = words.replace("'", "")
        return words + self.units.mark if self.inch_marks else words

    def side_label(self, *, is_near: bool, is_far: bool) -> str:
        """Return the abbreviation for the near side, the far side or both."""
        near, far, both = self.sides
        if is_near and is_far:
            return both
        return near if is_near else far


_SANS = "LiberationSans-Regular"
_NARROW = "RobotoCondensed-Regular"
_SWISS = "ShopSans-Regular"

_HARBOR = Style(
    name="harbor",
    fabricator="HARBOR LINE STEEL",
    font=_SANS,
    text_size=11.5,
    stacks_fractions=True,
    inch_marks=False,
    ticks="none",
    hole_dimensions="grouped",
    measures_from_fittings=False,
    writes_multiples=False,
    overall_above=True,
    fills_holes=True,
    hole_call_out='{count} ~ {size}"Ø',
    slot_call_out='{count} ~ ({size}"x{length}") SLOTS',
    frames_call_outs=True,
    calls_out_usual_holes=True,
    calls_out_gauges=True,
    sides=("(N/S)", "(F/S)", "(B/S)"),
    zigzag_breaks=False,
    upright_columns=True,
    heel_up=False,
    orientation_marks=True,
    title_block="corner",
    bill_columns=("QTY", "MARK", "DESCRIPTION", "LENGTH", "GRADE", "WEIGHT"),
)

_PRAIRIE = Style(
    name="prairie",
    fabricator="PRAIRIE IRON WORKS",
    font=_NARROW,
    text_size=11,
    stacks_fractions=False,
    inch_marks=True,
    ticks="arrow",
    hole_dimensions="chained",
    measures_from_fittings=False,
    writes_multiples=True,
    overall_above=False,
    fills_holes=False,
    hole_call_out='({count}) {size}" DIA. HOLES',
    slot_call_out='({count}) {size}" x {length}" SLOTS',
    frames_call_outs=False,
    calls_out_usual_holes=False,
    calls_out_gauges=False,
    sides=("NS", "FS", "NS & FS"),
    zigzag_breaks=True,
    upright_columns=False,
    heel_up=True,
    orientation_marks=False,
    title_block="strip",
    bill_columns=("MARK", "QTY", "DESCRIPTION", "LENGTH", "WEIGHT", "GRADE", "REMARKS"),
)

_SUMMIT = Style(
    name="summit",
    fabricator="SUMMIT RIDGE FABRICATORS",
    font=_NARROW,
    text_size=12,
    stacks_fractions=True,
    inch_marks=False,
    ticks="slash",
    hole_dimensions="running",
    measures_from_fittings=True,
    writes_multiples=True,
    overall_above=True,
    fills_holes=True,
    hole_call_out="{count}-HOLES {size}Ø",
    slot_call_out="{count}-SLOTS {size}x{length}",
    frames_call_outs=False,
    calls_out_usual_holes=False,
    calls_out_gauges=True,
    sides=("NS", "FS", "BS"),
    zigzag_breaks=True,
    upright_columns=False,
    heel_up=True,
    orientation_marks=True,
    title_block="corner",
    bill_columns=("MARK", "QTY", "DESCRIPTION", "LENGTH", "GRADE", "REMARKS"),
)

_DELTA = Style(
    name="delta",
    fabricator="DELTA BEND STRUCTURAL",
    font=_SANS,
    text_size=10.5,
    stacks_fractions=False,
    inch_marks=True,
    ticks="dot",
    hole_dimensions="running",
    measures_from_fittings=True,
    writes_multiples=False,
    overall_above=False,
    fills_holes=False,
    hole_call_out='{count}X Ø{size}"',
    slot_call_out='{count}X SLOT {size}" x {length}"',
    frames_call_outs=True,
    calls_out_usual_holes=True,
    calls_out_gauges=False,
    sides=("N.S.", "F.S.", "E.S."),
    zigzag_breaks=False,
    upright_columns=True,
    heel_up=False,
    orientation_marks=True,
    title_block="strip",
    bill_columns=("QTY", "DESCRIPTION", "LENGTH", "MARK", "GRADE", "WEIGHT"),
)

METRIC_STYLE = replace(
    _PRAIRIE,
    name="maple",
    fabricator="MAPLE REACH STEEL",
    font=_SANS,
    text_size=10.5,
    inch_marks=False,
    ticks="slash",
    hole_dimensions="grouped",
    overall_above=True,
    hole_call_out="{count}-HOLES Ø{size}",
    slot_call_out="{count}-SLOTS {size}x{length}",
    calls_out_usual_holes=True,
    sides=("NS", "FS", "BS"),
    zigzag_breaks=False,
    heel_up=False,
    title_block="corner",
    bill_columns=("MARK", "QTY", "DESCRIPTION", "LENGTH", "GRADE", "WEIGHT"),
    is_metric=True,
    is_fresh=True,
)

_JUNIPER = replace(
    _HARBOR,
    name="juniper",
    fabricator="JUNIPER FLAT STEEL",
    font=_SWISS,
    text_size=12,
    hole_call_out='{count} ~ {size} "Ø',
    bill_columns=("QTY", "MARK", "DESCRIPTION", "LENGTH", "GRADE", "WEIGHT", "REMARKS"),
    fractions="stacked",
    extension_overhang=7.5,
    habits=ShopHabits(
        uses_stubs=True,
        break_gap=0.55,
        keeps_one_scale=True,
        gives_setbacks=False,
        titles_views=False,
        details_masked_cuts=False,
        flags_similar=False,
        has_even_pens=True,
    ),
    is_fresh=True,
)

_GRANITE = replace(
    _SUMMIT,
    name="granite",
    fabricator="GRANITE FALLS IRON",
    text_size=11,
    stacks_fractions=False,
    ticks="arrow",
    hole_call_out="{count}-HOLES {size}Ø",
    zigzag_breaks=False,
    title_block="strip",
    bill_columns=("MARK", "QTY", "DESCRIPTION", "LENGTH", "WEIGHT", "GRADE", "REMARKS"),
    fractions="raised",
    foot_marks=False,
    habits=ShopHabits(
        uses_stubs=False,
        break_gap=0,
        keeps_one_scale=False,
        gives_setbacks=True,
        titles_views=True,
        details_masked_cuts=True,
        flags_similar=True,
        has_even_pens=False,
    ),
    is_fresh=True,
)

STYLES = {style.name: style for style in (_HARBOR, _PRAIRIE, _SUMMIT, _DELTA)}
"""These are the styles of the frozen jobs. A seed picks among them, so a new one would change its pick."""

SHOP_STYLES = {style.name: style for style in (_JUNIPER, _GRANITE)}
"""These have one assembly to a sheet, and follow the habits of real shops."""

ALL_STYLES = {**STYLES, **SHOP_STYLES, METRIC_STYLE.name: METRIC_STYLE}

EXT_STYLE = "delta"
"""This style is kept for the `ext` split, so that no model is trained on it."""
