"""Turns that leave a key as it was. Placements that differ by one would measure the same."""

from collections.abc import Iterator

import numpy as np

from steelenv.steel.section import Kind
from steelenv.verifier.key import Key
from steelenv.verifier.mesh import Floats

_HALF_TURNS = np.array([(1.0, -1, -1), (-1, 1, -1), (-1, -1, 1)])

Mark = tuple[float, ...]


def half_turns(key: Key) -> list[Floats]:
    """Each as the signs that it gives the three axes. A key with any special cut is taken to have none."""
    is_special = any(
        part.reliefs or part.element.openings or any(h.blind or h.countersinks for h in part.element.holes)
        for part in key.parts
    )
    if is_special or key.section.kind is Kind.ANGLE:
        return []
    marks = np.array(list(_marks(key)))
    marks[:, :3] -= (marks[:, :3].min(axis=0) + marks[:, :3].max(axis=0)) / 2
    turned = np.concatenate([marks[None] for _ in range(4)])
    turned[1:, :, :3] *= _HALF_TURNS[:, None]
    own, *others = (sorted(rows) for rows in np.rint(turned * 1e3 + 0.137).tolist())
    return [signs for signs, rows in zip(_HALF_TURNS, others, strict=True) if rows == own]


def _marks(key: Key) -> Iterator[Mark]:
    """Points that fix it, each with its element's thickness and a number that says what it is."""
    for part in key.parts:
        slab = part.slab
        points = [(edge.start, 0.0) for edge in part.element.outline.edges]
        points += [(edge.at(0.5), -1.0) for edge in part.element.outline.edges]
        for hole in part.element.holes:
            points += [(hole.centre + way * hole.reach, hole.diameter) for way in (1, 0, -1)]
        for point, what in points:
            yield *slab.point(point.real, point.imag, slab.middle), slab.thickness, what
