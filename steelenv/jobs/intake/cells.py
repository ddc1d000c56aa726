"""Tells the cells of a sheet's bill and title block from the labels of its views."""

import re
from collections.abc import Sequence

from steelenv.jobs.intake.labels import Label
from steelenv.jobs.intake.neighbours import Neighbours
from steelenv.jobs.intake.section_names import SECTION_NAME

_BILL_HEADING = re.compile(r"(?i)(?:QTY|QUANTITY|LENGTH|GRADE|WEIGHT|MASS)\b.{0,6}")
_CELL_HEADING = re.compile(r"(?i)(?:(?:OPEN )?HOLES|BOLTS|WELDS|REV|SHEET|JOB NO)\.?:?")

# These say how far a cell may be from a label, along it and across it, in multiples of the label's letters.
_SAME_ROW = (25, -0.3)
_NEXT_ROW = (0, 1.5)


def is_billed(labels: Sequence[Label]) -> bool:
    """Return whether a page has the heading of one of a bill's columns."""
    return any(_BILL_HEADING.fullmatch(label.text) for label in labels)


def table_cells(labels: Sequence[Label], neighbours: Neighbours) -> set[Label]:
    """Return the labels in a bill's row, which is known by its section, and those under a cell's heading."""
    has_bill = is_billed(labels)
    cells: set[Label] = set()
    for label in labels:
        if has_bill and SECTION_NAME.fullmatch(label.text.removeprefix("BENT ")):
            cells.update(row_of(label, neighbours))
        elif _CELL_HEADING.fullmatch(label.text):
            cells.update(neighbours.of(label, *_NEXT_ROW))
    return cells


def row_of(label: Label, neighbours: Neighbours) -> list[Label]:
    """Return a label, and those that would share its row if it were in a table."""
    return [label, *neighbours.of(label, *_SAME_ROW)]
