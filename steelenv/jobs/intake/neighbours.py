"""Finds the labels that stand next to a label, and so may say what it is about."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from steelenv.jobs.intake.labels import Label


class Neighbours:
    """Indexes the labels of one page by their places."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self._labels = labels

    def of(self, label: Label, along: float, across: float) -> list[Label]:
        """Return the other labels that read the same way, and lie within so many of its letters' sizes."""
        import shapely

        if not label.size:  # its place was not read
            return []
        found = (self._labels[index] for index in self._tree.query(shapely.box(*label.bounds(along, across))))
        return [other for other in found if other is not label and other.degrees == label.degrees]

    @cached_property
    def _tree(self) -> Any:
        import shapely

        return shapely.STRtree(shapely.box(*zip(*(label.bounds() for label in self._labels), strict=True)))
