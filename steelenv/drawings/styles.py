"""How each shop draws."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from steelenv.steel.inches import feet_and_inches


@dataclass(frozen=True)
class Style:
    name: str
    fabricator: str
    font: str
    size: float
    """Of a dimension's lettering."""
    stacks_fractions: bool
    inch_marks: bool
    ticks: Literal["none", "arrow", "slash", "dot"]
    along: Literal["grouped", "chained", "running"]
    """How holes are located along a member. Grouped is running to a group, and chained within it."""
    measures_from_fittings: bool
    """Whether running dimensions start at the outer face of a clip, an end plate or a base plate."""
    multiples: bool
    """Whether equal steps are written as 4@3=1'-0."""
    overall_above: bool
    fills_holes: bool
    call_out: str
    slot_call_out: str
    frames_call_outs: bool
    calls_out_usual_holes: bool
    """If not, a hole with no call-out has the size in the sheet's notes."""
    gauges: bool
    """Whether simple flange holes get a gauge in their call-out, and no view of their own."""
    sides: tuple[str, str, str]
    zigzag_breaks: bool
    upright_columns: bool
    heel_up: bool
    """Whether an angle is drawn with its outstanding leg at the top."""
    orientation_marks: bool
    title: Literal["corner", "strip"]
    bill: tuple[str, ...]

    def length(self, sixteenths: int | Fraction) -> str:
        return feet_and_inches(sixteenths) + '"' * self.inch_marks


_SANS, _NARROW = "LiberationSans-Regular", "RobotoCondensed-Regular"

STYLES = {
    style.name: style
    for style in (
        Style(
            "harbor", "HARBOR LINE STEEL", _SANS, 11.5, stacks_fractions=True, inch_marks=False, ticks="none",
            along="grouped", measures_from_fittings=False,
            multiples=False, overall_above=True, fills_holes=True,
            call_out='{count} ~ {size}"Ø', slot_call_out='{count} ~ ({size}"x{length}") SLOTS',
            frames_call_outs=True, calls_out_usual_holes=True, gauges=True, sides=("(N/S)", "(F/S)", "(B/S)"),
            zigzag_breaks=False, upright_columns=True, heel_up=False, orientation_marks=True, title="corner",
            bill=("QTY", "MARK", "DESCRIPTION", "LENGTH", "GRADE", "WEIGHT"),
        ),
        Style(
            "prairie", "PRAIRIE IRON WORKS", _NARROW, 11, stacks_fractions=False, inch_marks=True,
            ticks="arrow", along="chained", measures_from_fittings=False,
            multiples=True, overall_above=False, fills_holes=False,
            call_out='({count}) {size}" DIA. HOLES', slot_call_out='({count}) {size}" x {length}" SLOTS',
            frames_call_outs=False, calls_out_usual_holes=False, gauges=False, sides=("NS", "FS", "NS & FS"),
            zigzag_breaks=True, upright_columns=False, heel_up=True, orientation_marks=False, title="strip",
            bill=("MARK", "QTY", "DESCRIPTION", "LENGTH", "WEIGHT", "GRADE", "REMARKS"),
        ),
        Style(
            "summit", "SUMMIT RIDGE FABRICATORS", _NARROW, 12, stacks_fractions=True, inch_marks=False,
            ticks="slash", along="running", measures_from_fittings=True,
            multiples=True, overall_above=True, fills_holes=True,
            call_out="{count}-HOLES {size}Ø", slot_call_out="{count}-SLOTS {size}x{length}",
            frames_call_outs=False, calls_out_usual_holes=False, gauges=True, sides=("NS", "FS", "BS"),
            zigzag_breaks=True, upright_columns=False, heel_up=True, orientation_marks=True, title="corner",
            bill=("MARK", "QTY", "DESCRIPTION", "LENGTH", "GRADE", "REMARKS"),
        ),
        Style(
            "delta", "DELTA BEND STRUCTURAL", _SANS, 10.5, stacks_fractions=False, inch_marks=True,
            ticks="dot", along="running", measures_from_fittings=True,
            multiples=False, overall_above=False, fills_holes=False,
            call_out='{count}X Ø{size}"', slot_call_out='{count}X SLOT {size}" x {length}"',
            frames_call_outs=True, calls_out_usual_holes=True, gauges=False, sides=("N.S.", "F.S.", "E.S."),
            zigzag_breaks=False, upright_columns=True, heel_up=False, orientation_marks=True, title="strip",
            bill=("QTY", "DESCRIPTION", "LENGTH", "MARK", "GRADE", "WEIGHT"),
        ),
    )
}  # fmt: skip
"""The shops' names are invented."""

EXT_STYLE = "delta"
"""Kept for the `ext` split, so that no model is trained on it."""
