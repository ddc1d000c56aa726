"""One orthographic view, with its hidden lines, and with the plain stretches of a long piece taken out."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike

from steelenv.drawings.bodies import Bore, Prism
from steelenv.drawings.figure import Crowd, Pen, Placement
from steelenv.drawings.lettering import Box
from steelenv.drawings.styles import Style
from steelenv.drawings.symbols import zigzag
from steelenv.steel.assembly import Floats
from steelenv.steel.inches import INCH

Look = Literal["elevation", "plan", "section"]
Stretch = tuple[float, float]

CAMERAS: dict[Look, tuple[tuple[int, int, int], ...]] = {
    "elevation": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "plan": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "section": ((0, 1, 0), (0, 0, 1), (1, 0, 0)),
}
"""Right, up, and towards the reader. A plan always looks down, and a section to the left."""
_SHORTEST_HIDDEN = 7


@dataclass(frozen=True)
class Shortening:
    """The stretches of a length that are drawn, and the gap on paper between each two."""

    scale: float
    """Points to a millimetre."""
    kept: tuple[Stretch, ...] = ((-1e6, 1e6),)
    gap: float = 0.0

    @classmethod
    def round(cls, stations: Iterable[float], scale: float, margin: float, gap: float) -> "Shortening":
        stretches = groups(stations, 2 * margin + 4 * INCH)
        return cls(scale, tuple((group[0] - margin, group[-1] + margin) for group in stretches), gap)

    @property
    def shifts(self) -> list[float]:
        lost = ((b[0] - a[1]) * self.scale - self.gap for a, b in zip(self.kept, self.kept[1:], strict=False))
        return [0, *(-total for total in accumulate(lost))]

    def paper(self, x: float) -> float:
        return x * self.scale + self.shifts[max(bisect_right(self.kept, (x, np.inf)) - 1, 0)]


def groups(values: Iterable[float], gap: float) -> list[list[float]]:
    """The distinct values in order, split wherever two are further apart than the gap."""
    found: list[list[float]] = []
    for value in sorted(set(values)):
        if not found or value - found[-1][-1] > gap:
            found.append([])
        found[-1].append(value)
    return found


class View(Crowd):
    def __init__(self, look: Look, shortening: Shortening, style: Style, is_turned: bool = False) -> None:
        """A turned view has the piece rolled half round its length."""
        super().__init__()
        self.look, self.shortening, self.style = look, shortening, style
        self.camera = np.array(CAMERAS[look], float) * ((1, -1, -1) if is_turned else 1)
        self.placements.append(Placement())
        self.steel: Box = (0, 0, 0, 0)

    def paper(self, point: ArrayLike) -> complex:
        """Before the view is moved."""
        right, up, _ = (self.camera @ np.asarray(point, float)).tolist()
        return complex(self.shortening.paper(right), up * self.shortening.scale)

    def on_sheet(self, point: ArrayLike) -> complex:
        return self.paper(point) * self.placements[0].turn + self.placements[0].shift

    def project(self, prisms: Sequence[Prism], bores: Sequence[Bore]) -> None:
        """Nearer prisms hide further ones. They do not run into each other, so whole prisms can be sorted."""
        seen = [(prism.caps @ self.camera.T, prism.sharp) for prism in prisms]
        seen.sort(key=lambda each: (-round(each[0][..., 2].max(), 1), not _is_face_on(each[0])))
        cover = inside = shapely.Polygon()
        solid, dashed, screens = [], [], []
        for caps, sharp in seen:
            silhouette, lines, hidden = _outline(caps, sharp)
            solid.append(lines.difference(inside))
            dashed += [lines.intersection(inside), hidden]
            screens.append((silhouette, caps[..., 2].min()))
            cover = cover.union(silhouette)
            inside = cover.buffer(-0.1, join_style="mitre")
        shown = shapely.MultiLineString([line.coords for each in solid for line in _lines(each)])
        hidden = shapely.union_all([line for each in dashed for line in _lines(each)], grid_size=0.01)
        self._draw(shown, Pen.OUTLINE)
        if not hidden.is_empty:
            beside = shapely.buffer(shown, 0.2, cap_style="flat", join_style="bevel")
            # One that is too short to show a gap would pass for a near edge, and give the wrong hand.
            lines = _lines(shapely.line_merge(hidden.difference(beside)))
            long = [line for line in lines if line.length * self.shortening.scale > _SHORTEST_HIDDEN]
            self._draw(shapely.MultiLineString(long), Pen.HIDDEN)
        self.steel = self.box
        self._breaks(cover)
        self._holes(bores, screens)

    def _holes(self, bores: Sequence[Bore], screens: list[tuple[Any, float]]) -> None:
        """Nearest first. A screen is a prism's silhouette and the depth of its back."""
        drawn, open_to_view = set(), set()
        for bore in sorted(bores, key=lambda bore: -round(bore.centre @ self.camera[2], 1)):
            rims, (x, y, depth) = bore.rims @ self.camera.T, self.camera @ bore.centre
            if bore.grip and abs(bore.axis @ self.camera[2]) > 1e-3:
                self.circle(self.paper(bore.centre), bore.hole.diameter * self.shortening.scale / 2 + 1.8)
            if (key := tuple(np.rint([*rims.min(axis=(0, 1))[:2], *rims.max(axis=(0, 1))[:2]]))) in drawn:
                continue
            drawn.add(key)
            if not any(back > depth and shapely.contains_xy(screen, x, y) for screen, back in screens):
                open_to_view.add(complex(x, y))
            self._hole(rims, bore, all(abs(complex(x, y) - other) > 2 for other in open_to_view))

    def _draw(self, lines: Any, pen: Pen) -> None:
        scale = self.shortening.scale
        for (low, high), shift in zip(self.shortening.kept, self.shortening.shifts, strict=True):
            for line in _lines(
                shapely.clip_by_rect(lines, low, -1e6, high, 1e6) if not lines.is_empty else lines
            ):
                self.line(*(complex(x * scale + shift, y * scale) for x, y in line.coords), pen=pen)

    def _breaks(self, cover: Any) -> None:
        scale = self.shortening.scale
        for _, end in self.shortening.kept[:-1] if self.style.zigzag_breaks else ():
            _, low, _, high = cover.intersection(shapely.LineString([(end, -1e6), (end, 1e6)])).bounds
            x = self.shortening.paper(end)
            for side in (0, self.shortening.gap):
                zigzag(self, x + side, low * scale, high * scale)
            self.claims.append((x - 3, low * scale, x + self.shortening.gap + 3, high * scale))

    def _hole(self, rims: Floats, bore: Bore, is_hidden: bool) -> None:
        scale, shift = (
            self.shortening.scale,
            self.shortening.paper(x := rims[0, 0, 0]) - x * self.shortening.scale,
        )
        points = (rims[..., 0] + 1j * rims[..., 1]) * scale + shift
        centre, axis = complex(points.mean()), complex(points[1, 0] - points[0, 0])
        is_filled = self.style.fills_holes and bore.hole.diameter < 1.4 * INCH
        if np.ptp(rims[:, 0, 2]) > 1e-3:
            rim = points.mean(axis=0)
            self.line(
                *map(complex, rim),
                complex(rim[0]),
                pen=Pen.HIDDEN if is_hidden else Pen.OUTLINE,
                is_filled=is_filled and not is_hidden,
            )
            for arm in (np.ptp(rim.real) / 2 + 2.5, 1j * (np.ptp(rim.imag) / 2 + 2.5)):
                self.line(centre - arm, centre + arm)
            return
        half = max((complex(point) - complex(points[0].mean()) for point in points[0]), key=abs)
        near, far = centre - axis / 2, centre + axis / 2
        if is_filled:
            self.line(near - half, near + half, far + half, far - half, near - half, is_filled=True)
        else:
            for side in (half, -half):
                self.line(near + side, far + side)
        self.line(near - axis / abs(axis) * 3, far + axis / abs(axis) * 3)


def _is_face_on(caps: Floats) -> bool:
    return bool(abs(caps[0, 0, :2] - caps[1, 0, :2]).max() < 1e-6)


def _outline(caps: Floats, sharp: tuple[int, ...]) -> tuple[Any, Any, Any]:
    """A prism's silhouette, the lines that it shows, and those that it hides itself."""
    near = caps[caps[:, 0, 2].argmax()]
    if _is_face_on(caps):
        return (face := shapely.Polygon(near[:, :2])), face.exterior, shapely.LineString()
    hull = shapely.MultiPoint(caps[..., :2].reshape(-1, 2)).convex_hull
    if abs(caps[0, 0, 2] - caps[1, 0, 2]) > 1e-6:
        return hull, hull.exterior.union(shapely.LinearRing(near[:, :2])), shapely.LineString()
    # Edge on. A corner shows unless the prism's own outline lies between it and the reader.
    across = (caps[1, 0, :2] - caps[0, 0, :2])[::-1] * (1, -1)
    flat = np.column_stack([near[:, :2] @ across / np.linalg.norm(across), near[:, 2]])
    profile, (low, high) = shapely.Polygon(flat).buffer(-0.05), (flat[:, 0].min(), flat[:, 0].max())
    shown = [hull.exterior]
    hidden: list[Any] = []
    for index in (index for index in sharp if low + 0.1 < flat[index, 0] < high - 0.1):
        is_hidden = profile.intersects(shapely.LineString([flat[index], (flat[index, 0], 1e6)]))
        (hidden if is_hidden else shown).append(shapely.LineString(caps[:, index, :2]))
    return hull, shapely.MultiLineString([line.coords for line in shown]), shapely.MultiLineString(hidden)


def _lines(geometry: Any) -> Iterator[Any]:
    for part in shapely.get_parts(geometry):
        if part.geom_type in ("LineString", "LinearRing") and part.length > 0.3:
            yield part
        elif part.geom_type in ("MultiLineString", "GeometryCollection"):
            yield from _lines(part)
