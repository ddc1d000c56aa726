"""The record of a table of text, and the ways in which figures are written in its cells."""

from collections.abc import Sequence
from dataclasses import dataclass

from steelenv.records import Record
from steelenv.report.notices import plural

DASH = "-"
"""A cell has this where its value is unknown or does not apply."""


@dataclass(frozen=True, kw_only=True)
class Column:
    heading: str
    is_words: bool
    """Words are set to the left, and numbers to the right."""


@dataclass(frozen=True, kw_only=True)
class TextTable:
    """A table whose cells are already text, but are not yet escaped."""

    name: str
    """It is the table's anchor in the HTML report."""
    title: str
    note: str = ""
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    is_printed: bool = False
    """Whether the terminal shows it. The files have every table."""

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]


def words(*headings: str) -> list[Column]:
    """Return columns of words."""
    return [Column(heading=heading, is_words=True) for heading in headings]


def numbers(*headings: str) -> list[Column]:
    """Return columns of numbers."""
    return [Column(heading=heading, is_words=False) for heading in headings]


def model_cell(entry: Record) -> str:
    """Return the name of a row of the leaderboard, with a remark if it lacks some of the tasks."""
    name: str = entry["name"]
    subset = entry["subset"]
    if subset and subset["by"] == "sample":
        name += f", sample of {subset['tasks']}"
    elif subset:
        name += f", {subset['tasks']} listed {plural('task', subset['tasks'])}"
    return f"{name}, partial" if entry["partial"] else name


def format_number(value: float | None, spec: str) -> str:
    return DASH if value is None else format(value, spec)


def format_percent(share: float | None) -> str:
    return DASH if share is None else f"{100 * share:.1f}"


def format_estimate(estimate: Record | None, spec: str = ".1f", scale: int = 100) -> str:
    """Return a value with its interval, in per cent unless another scale is given."""
    if estimate is None:
        return DASH
    value, low, high = (format(estimate[name] * scale, spec) for name in ("value", "low", "high"))
    return f"{value} ({low} to {high})"


def format_range(ends: Sequence[float] | None) -> str:
    """Return the least and the greatest value, or one of them if they look the same."""
    if ends is None:
        return DASH
    low, high = (f"{end:,.2f}" for end in ends)
    return low if low == high else f"{low} to {high}"
