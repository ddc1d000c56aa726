"""Draws the issues of a drawing set, and clouds what each has changed."""

from collections.abc import Sequence
from dataclasses import replace

from steelenv.drawings.clouds import cloud_changes
from steelenv.drawings.sheets import DrawingSheet, assembly_sheet, part_sheet
from steelenv.drawings.shop_order import ShopOrder
from steelenv.drawings.variants import EqualStepsError, SheetNotes
from steelenv.jobs.generator.sets import DrawingSet
from steelenv.steel.assembly import Assembly


def issue_sheets(drawing_set: DrawingSet, orders: Sequence[ShopOrder]) -> list[DrawingSheet]:
    """Return a sheet for each issue, the oldest first. Each has its own order, with the revisions so far."""
    sheets: list[DrawingSheet] = []
    for issue, order in zip(drawing_set.issues, orders, strict=True):
        sheet = _issue_sheet(drawing_set, issue, order)
        if _is_clouded(order):
            earlier = sheets[-1] if sheets else _issue_sheet(drawing_set, drawing_set.withdrawn, order)
            cloud_changes(sheet, earlier, order.style)
        sheets.append(sheet)
    return sheets


def _issue_sheet(drawing_set: DrawingSet, issue: Assembly, order: ShopOrder) -> DrawingSheet:
    notes = drawing_set.notes(issue)
    try:
        return _noted_sheet(issue, notes, order)
    except EqualStepsError:
        return _noted_sheet(issue, notes, replace(order, style=replace(order.style, writes_multiples=False)))


def _noted_sheet(issue: Assembly, notes: SheetNotes, order: ShopOrder) -> DrawingSheet:
    if issue.role:
        return assembly_sheet(order, [issue], notes=notes)
    return part_sheet(order, [issue.main], notes=notes)


def _is_clouded(order: ShopOrder) -> bool:
    """Return whether the issue is later than revision 0, which was the first for fabrication."""
    revision = order.revisions[-1].name
    return revision.isdigit() and revision != "0"
