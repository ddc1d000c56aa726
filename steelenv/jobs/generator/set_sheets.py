"""Draws the issues of a drawing set, and clouds what each has changed."""

from collections.abc import Sequence

from steelenv.drawings.clouds import cloud_changes
from steelenv.drawings.sheets import DrawingSheet, assembly_sheet, part_sheet
from steelenv.drawings.shop_order import ShopOrder
from steelenv.jobs.generator.sets import DrawingSet


def issue_sheets(drawing_set: DrawingSet, orders: Sequence[ShopOrder]) -> list[DrawingSheet]:
    """Return a sheet for each issue, the oldest first. Each has its own order, with the revisions so far."""
    sheets: list[DrawingSheet] = []
    for issue, order in zip(drawing_set.issues, orders, strict=True):
        if issue.role:
            sheet = assembly_sheet(order, [issue], notes=drawing_set.notes)
        else:
            sheet = part_sheet(order, [issue.main], notes=drawing_set.notes)
        if sheets and _is_clouded(order):
            cloud_changes(sheet, sheets[-1], order.style)
        sheets.append(sheet)
    return sheets


def _is_clouded(order: ShopOrder) -> bool:
    """Return whether the issue is later than revision 0, which was the first for fabrication."""
    revision = order.revisions[-1].name
    return revision.isdigit() and revision != "0"
