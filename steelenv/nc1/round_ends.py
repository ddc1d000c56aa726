"""Reads the ends of a round piece from its unrolled outline: a plane at each, and any slots in it."""

import cmath
import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from steelenv.errors import NC1Error, UnsupportedNC1Error
from steelenv.nc1.faces import FaceRow
from steelenv.nc1.notches import vertex_rows
from steelenv.nc1.unrolling import Unrolling, roundest, turn_at
from steelenv.steel.barrel import End, EndSlot, SawnEnd, direction
from steelenv.steel.contour import Edge, tidy
from steelenv.steel.plan import trace

ON_THE_CUT = 0.25
"""A point of an outline may lie this far from the plane or the slot that it is taken to trace."""
_CHORD_SHARE = 0.04
"""An edge may stray by this share of a mitre's half rise more. Twelve chords stray by 0.034."""
_ALONG_X = 0.05
"""An edge whose ends differ by less than this in q runs along the piece."""
_WIDEST_ARC = 2
"""No slot's end has a radius over this many of the piece's, and tracing a larger arc would be slow."""

_NO_PLANE = (
    "ends of a round piece that are not a plane with straight slots, such as saddle cuts, are not supported"
)


def read_unrolled_ends(
    rows: list[FaceRow], unrolling: Unrolling, radius: float
) -> tuple[list[SawnEnd], list[EndSlot]]:
    """Return the start and the far end that an outline traces, and the slots in them."""
    line = rows[0].row.line.number
    chains = _chains(_ring(rows, radius), unrolling.girth)
    if len(chains) != 2:
        raise UnsupportedNC1Error(_NO_PLANE, line)
    chains.sort(key=lambda chain: sum(point.real for point in chain) / len(chain))
    ends, slots = [], []
    for end, chain in zip(End, chains, strict=True):
        stretches, roots = _stretches_and_roots(chain, end, unrolling.girth, line)
        ends.append(_plane(stretches, end, unrolling, radius, line))
        slots += [_slot(root, end, unrolling, line) for root in roots]
    return ends, slots


def _ring(rows: list[FaceRow], radius: float) -> list[complex]:
    """Return the outline's points as x + qj, with chords for its arcs, and its first point again."""
    corners = [row for _, row in vertex_rows(rows)]
    points = [complex(*row.point) for row in corners]
    if len(points) < 4 or abs(points[0] - points[-1]) > _ALONG_X:
        raise NC1Error("the outline on face v is not closed", rows[-1].row.line.number)
    ring = []
    for row, (start, end) in zip(corners, pairwise(points), strict=False):
        if any(row.numbers[3:]):
            raise UnsupportedNC1Error("bevels on a round piece are not supported", row.line.number)
        if abs(row.radius) > _WIDEST_ARC * radius:
            raise UnsupportedNC1Error(_NO_PLANE, row.line.number)
        if row.radius and abs(row.radius) < abs(end - start) / 2 - ON_THE_CUT:
            raise row.line.error("an arc's radius is too small to join its two points")
        if abs(end - start) > _ALONG_X:
            ring += trace(Edge(start, end, row.radius))
    return [*ring, *ring[:1]]


def _chains(ring: list[complex], girth: float) -> list[list[complex]]:
    """Return the runs of points that lead from one side of the seam to the other, each from q = 0."""

    def side(point: complex) -> int:
        return -1 if point.imag < ON_THE_CUT else int(point.imag > girth - ON_THE_CUT)

    on_seam = [index for index, point in enumerate(ring[:-1]) if side(point)]
    twice_round = ring[:-1] * 2
    chains = []
    for first, last in pairwise([*on_seam, *(index + len(ring) - 1 for index in on_seam[:1])]):
        chain = twice_round[first : last + 1]
        if side(chain[0]) != side(chain[-1]):
            chains.append(chain if side(chain[0]) < 0 else chain[::-1])
        elif len(chain) > 2:
            return []  # something is cut out of the seam
    return chains


def _stretches_and_roots(
    chain: list[complex], end: End, girth: float, line: int
) -> tuple[list[list[complex]], list[list[complex]]]:
    """Split an end at the sides of its slots, into the stretches of the end itself and the slots' roots."""
    runs, goes_in = [[chain[0]]], []
    # The last step crosses the seam, where a slot may have its side.
    for before, point in pairwise([*chain, chain[0] + 1j * girth]):
        step = point - before
        if step.imag < -_ALONG_X:
            raise UnsupportedNC1Error(_NO_PLANE, line)
        if abs(step.imag) < _ALONG_X and abs(step.real) > 4 * ON_THE_CUT:
            runs.append([])
            goes_in.append(step.real * end < 0)
        runs[-1].append(point)
    if not goes_in:
        return runs, []
    runs[-1] += [point + 1j * girth for point in runs.pop(0)]
    if any(one == other for one, other in pairwise([*goes_in, goes_in[0]])):
        raise UnsupportedNC1Error(_NO_PLANE, line)
    stretches = [run for run, is_root in zip(runs, goes_in, strict=True) if not is_root]
    return stretches, [run for run, is_root in zip(runs, goes_in, strict=True) if is_root]


def _plane(
    stretches: list[list[complex]], end: End, unrolling: Unrolling, radius: float, line: int
) -> SawnEnd:
    """Return the plane that the stretches follow. Unrolled, that is a sine wave."""

    def terms(points: list[complex]) -> np.ndarray:
        across = [radius * direction(turn_at(point.imag, unrolling.radius)) for point in points]
        return np.array([(1, each.real, each.imag) for each in across]).reshape(-1, 3)

    points = [point for stretch in stretches for point in stretch]
    xs = np.array([point.real for point in points])
    if np.ptp(xs) <= 2 * unrolling.rounding:
        return SawnEnd(end, end * max(end * xs))
    fit = np.linalg.lstsq(terms(points), xs)[0]
    slope = complex(*fit[1:]) * end
    half_rise = abs(slope) * radius
    between = list(_along_edges(stretches))
    chord_errors = terms(between) @ fit - [point.real for point in between]
    is_plane = abs(terms(points) @ fit - xs).max() <= ON_THE_CUT
    if not is_plane or abs(chord_errors).max(initial=0) > ON_THE_CUT + _CHORD_SHARE * half_rise:
        raise UnsupportedNC1Error(_NO_PLANE, line)
    if half_rise <= unrolling.rounding:
        return SawnEnd(end, end * max(end * xs))
    return SawnEnd(
        end,
        tip=roundest(fit[0] + end * half_rise, unrolling.rounding),
        angle=roundest(
            math.degrees(math.atan(abs(slope))),
            math.degrees(unrolling.rounding / radius) / (1 + abs(slope) ** 2),
        ),
        turn=roundest(math.degrees(cmath.phase(slope)), math.degrees(unrolling.rounding / half_rise)),
    )


def _along_edges(stretches: list[list[complex]]) -> Iterator[complex]:
    for stretch in stretches:
        for start, end in pairwise(stretch):
            yield from (start + (end - start) * share for share in (0.25, 0.5, 0.75))


def _slot(root: list[complex], end: End, unrolling: Unrolling, line: int) -> EndSlot:
    """Return the slot whose closed end runs through these points, from one side to the other."""
    arc = root[-1].imag - root[0].imag
    if not ON_THE_CUT < arc < unrolling.girth / 2:
        raise UnsupportedNC1Error(_NO_PLANE, line)
    width = roundest(2 * unrolling.radius * math.sin(arc / 2 / unrolling.radius), unrolling.rounding)
    centre = (root[0] + root[-1]) / 2
    turn = unrolling.turn(centre.imag)
    depths = [(centre.real - point.real) * end for point in root]
    if max(map(abs, depths)) <= ON_THE_CUT:
        return EndSlot(end, turn, width, tidy(centre.real))
    # A half circle may be drawn on the flat or unrolled, which differ by as much as the arc and the width do.
    play = ON_THE_CUT + (arc - width) / 2
    points = [*root, *_along_edges([root])]
    is_round = all(abs(abs(point - centre) - arc / 2) <= play + _CHORD_SHARE * arc for point in points)
    if not is_round or min(depths) < -ON_THE_CUT:
        raise UnsupportedNC1Error(_NO_PLANE, line)
    return EndSlot(end, turn, width, tidy(centre.real - end * width / 2), is_rounded=True)
