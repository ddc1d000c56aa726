"""A depth buffer in NumPy. A triangle, and a cut across it, are half-planes that bound each row of pixels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

_ROWS_AT_ONCE = 100_000
_PIXELS_AT_ONCE = 500_000
_EMPTY = np.iinfo(np.int64).max


def nearest(corners: Floats, places: Floats, box: Floats, size: tuple[int, int]) -> Indices:
    """The triangle that each pixel shows, or -1.

    `corners` are column, row and depth. A triangle counts only where `places`, which are given at its
    corners, lie between the two rows of `box`.
    """
    width, height = size
    flat = np.concatenate([corners[..., :2], np.ones((len(corners), 3, 1))], axis=2)
    is_within = ((places.max(axis=1) >= box[0]) & (places.min(axis=1) <= box[1])).all(axis=1)
    kept = np.flatnonzero((abs(np.linalg.det(flat)) > 1e-6) & is_within)
    # Each column of the inverse is one corner's weight, as a function of (column, row, 1).
    weights = np.linalg.inv(flat[kept]).transpose(0, 2, 1)
    depths = corners[kept, :, 2] - corners[..., 2].min()
    depth = np.einsum("tc,tck->tk", depths / max(depths.max(initial=0), 1e-9) * 2**30, weights)
    position, (low, high) = np.einsum("tca,tck->tak", places[kept], weights), box[..., None] * (0, 0, 1)
    bounds = np.concatenate([weights, position - low, high - position], axis=1)

    first = np.ceil(corners[kept, :, 1].min(axis=1)).clip(0, height).astype(int)
    rows = np.floor(corners[kept, :, 1].max(axis=1)).clip(-1, height - 1).astype(int) + 1 - first
    buffer = np.full(width * height, _EMPTY)
    for triangle, row in _unrolled(first, rows, _ROWS_AT_ONCE):
        start, columns = _run(bounds[triangle], row, width)
        for run, column in _unrolled(start, columns, _PIXELS_AT_ONCE):
            slope, offset = depth[triangle, 0], depth[triangle, 1] * row + depth[triangle, 2]
            level = (slope[run] * column + offset[run]).clip(0, 2**30).astype(np.int64)
            np.minimum.at(buffer, row[run] * width + column, level << 32 | kept[triangle][run])
    return np.where(buffer == _EMPTY, -1, buffer & 0xFFFFFFFF).reshape(height, width)


def _run(bounds: Floats, rows: Indices, width: int) -> tuple[Indices, Indices]:
    """The first column, and how many, at which every bound is positive."""
    slopes, offsets = bounds[..., 0], bounds[..., 1] * rows[:, None] + bounds[..., 2] + 1e-9
    slopes = np.where(abs(slopes) < 1e-14, 1e-14, slopes)
    crossings = -offsets / slopes
    start = np.ceil(np.where(slopes > 0, crossings, 0).max(axis=1).clip(0, width)).astype(int)
    end = np.floor(np.where(slopes < 0, crossings, width).min(axis=1).clip(-1, width - 1)).astype(int)
    return start, end + 1 - start


def _unrolled(starts: Indices, counts: Indices, most: int) -> Iterator[tuple[Indices, Indices]]:
    """Every number of every range, with the range that it is from, in batches that bound the memory."""
    counts = counts.clip(0)
    batches = np.flatnonzero(np.diff(np.cumsum(counts) // most)) + 1
    for batch in np.split(np.arange(len(counts)), batches):
        owners = np.repeat(batch, counts[batch])
        before = np.repeat(np.cumsum(counts[batch]) - counts[batch], counts[batch])
        yield owners, starts[owners] + np.arange(len(owners)) - before
