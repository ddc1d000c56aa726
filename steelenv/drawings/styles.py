"""A style is the set of drawing conventions that one shop follows. The shops' names are invented."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from steelenv.drawings.units import INCHES, MILLIMETRES, Units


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
    units: Units = INCHES
    is_fresh: bool = False
    """Whether the job is a fresh one, whose sheets follow two rules that would move a frozen sheet's lines.

    No label goes inside a large hole, and an extension line runs through a row of notches in a plate's end.
    """

    def format_length(self, steps: int | Fraction) -> str:
        """Return a length of so many of its units' steps, as this shop writes it."""
        words = self.units.length(steps)
        return words + self.units.mark if self.inch_marks else words

    def side_label(self, *, is_near: bool, is_far: bool) -> str:
        """Return the abbreviation for the near side, the far side or both."""
        near, far, both = self.sides
        if is_near and is_far:
            return both
        return near if is_near else far


_SANS = "LiberationSans-Regular"
_NARROW = "RobotoCondensed-Regular"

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
    units=MILLIMETRES,
    is_fresh=True,
)

STYLES = {style.name: style for style in (_HARBOR, _PRAIRIE, _SUMMIT, _DELTA)}
"""These are the styles of the frozen jobs. A seed picks among them, so a new one would change its pick."""

ALL_STYLES = {**STYLES, METRIC_STYLE.name: METRIC_STYLE}

EXT_STYLE = "delta"
"""This style is kept for the `ext` split, so that no model is trained on it."""
