"""A view is one orthographic projection of some steel, with its hidden lines, its breaks and its holes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import Geometry

from steelenv.drawings.collisions import AnnotatedFigure
from steelenv.drawings.figure import PaperPlacement, Pen
from steelenv.drawings.hidden_lines import Occluder, line_strings, project_prisms
from steelenv.drawings.paper import HORIZONTAL, VERTICAL, Box
from steelenv.drawings.prisms import PlacedBore, Prism
from steelenv.drawings.shortening import FAR_AWAY, Shortening
from steelenv.drawings.styles import Style
from steelenv.drawings.symbols import ZIGZAG_REACH, draw_zigzag
from steelenv.steel.assembly import Floats
from steelenv.steel.inches import INCH

Projection = Literal["elevation", "plan", "section"]
_PaperPoints = NDArray[np.complexfloating[Any, Any]]

_CAMERAS: dict[Projection, tuple[tuple[int, int, int], ...]] = {
    "elevation": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "plan": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "section": ((0, 1, 0), (0, 0, 1), (1, 0, 0)),
}
"""A camera's rows point right, up, and towards the reader. A plan looks down, and a section to the left."""

# These are on the paper, in points.
_SHORTEST_HIDDEN_LINE = 7
"""A shorter one shows no gap between dashes, so it would pass for a near edge and give the wrong hand."""
_BOLT_RING_GAP = 1.8
_CROSSHAIR_OVERHANG = 2.5
_AXIS_OVERHANG = 3

# These are on the steel, in millimetres.
_LARGEST_FILLED_HOLE = 1.4 * INCH
"""A larger hole is left white in every style, since it would make a heavy blot."""
_EDGE_ON_TOLERANCE = 1e-3
_IN_LINE_TOLERANCE = 2
"""A hole whose centre is this near to an open hole's can be seen through that one."""


class DrawingView(AnnotatedFigure):
    def __init__(
        self, projection: Projection, shortening: Shortening, style: Style, is_rolled: bool = False
    ) -> None:
        """Start an empty view. In a rolled view, the piece is turned half a turn about its length."""
        super().__init__()
        self.projection = projection
        self.shortening = shortening
        self.style = style
        self.camera = np.array(_CAMERAS[projection], float)
        if is_rolled:
            self.camera *= (1, -1, -1)
        self.placement = PaperPlacement()
        self.placements.append(self.placement)
        self.steel_box = Box(0, 0, 0, 0)
        """The box around the steel's outline, without any annotation."""

    def to_paper(self, point: ArrayLike) -> complex:
        """Return where a point of the steel is drawn, before the view is moved."""
        right, up, _ = (self.camera @ np.asarray(point, float)).tolist()
        return complex(self.shortening.to_paper(right), up * self.shortening.scale)

    def on_sheet(self, point: ArrayLike) -> complex:
        """Return where a point of the steel is drawn, after the view has been moved."""
        return self.to_paper(point) * self.placement.turn + self.placement.shift

    def direction_of(self, axis: str) -> complex:
        """Return whether the piece's axis `x`, `y` or `z` is horizontal or vertical in this view."""
        rightwards = self.camera[0]
        return HORIZONTAL if rightwards["xyz".index(axis)] else VERTICAL

    def draw_steel(self, prisms: Sequence[Prism], bores: Sequence[PlacedBore]) -> None:
        lines = project_prisms([replace(prism, caps=prism.caps @ self.camera.T) for prism in prisms])
        scale = self.shortening.scale
        long_hidden = [line for line in lines.hidden if line.length * scale > _SHORTEST_HIDDEN_LINE]
        self._draw_kept_stretches(lines.visible, Pen.OUTLINE)
        self._draw_kept_stretches(shapely.MultiLineString(long_hidden), Pen.HIDDEN)
        self.steel_box = self.box
        if self.style.zigzag_breaks:
            self._draw_zigzags(lines.silhouette)
        self._draw_bores(bores, lines.occluders)

    def _draw_kept_stretches(self, lines: Geometry, pen: Pen) -> None:
        if lines.is_empty:
            return
        scale = self.shortening.scale
        for (start, end), shift in zip(self.shortening.kept, self.shortening.shifts, strict=True):
            for line in line_strings(shapely.clip_by_rect(lines, start, -FAR_AWAY, end, FAR_AWAY)):
                self.line(*(complex(x * scale + shift, y * scale) for x, y in line.coords), pen=pen)

    def _draw_zigzags(self, silhouette: Geometry) -> None:
        """Draw a zigzag across the steel on each side of every break."""
        scale = self.shortening.scale
        for _, end in self.shortening.kept[:-1]:
            across = shapely.LineString([(end, -FAR_AWAY), (end, FAR_AWAY)])
            _, low, _, high = silhouette.intersection(across).bounds
            bottom, top = low * scale, high * scale
            left = self.shortening.to_paper(end)
            right = left + self.shortening.gap
            draw_zigzag(self, left, bottom, top)
            draw_zigzag(self, right, bottom, top)
            self.reserved.append(Box(left - ZIGZAG_REACH, bottom, right + ZIGZAG_REACH, top))

    def _draw_bores(self, bores: Sequence[PlacedBore], occluders: list[Occluder]) -> None:
        """Draw the bores from the nearest back, leaving out any that lies exactly behind another."""
        towards_reader = self.camera[2]
        drawn_extents = set()
        open_centres = set()
        for bore in sorted(bores, key=lambda bore: -round(bore.centre @ towards_reader, 1)):
            if bore.grip and abs(bore.axis @ towards_reader) > _EDGE_ON_TOLERANCE:
                radius = bore.hole.diameter * self.shortening.scale / 2
                self.circle(self.to_paper(bore.centre), radius + _BOLT_RING_GAP)

            rims = bore.rims @ self.camera.T
            flat = rims[..., :2].reshape(-1, 2)
            extent = tuple(np.rint([*flat.min(axis=0), *flat.max(axis=0)]))
            if extent in drawn_extents:
                continue
            drawn_extents.add(extent)

            x, y, z = self.camera @ bore.centre
            if not any(occluder.hides(x, y, z) for occluder in occluders):
                open_centres.add(complex(x, y))
            is_covered = all(abs(complex(x, y) - centre) > _IN_LINE_TOLERANCE for centre in open_centres)
            is_hidden = is_covered or bore.is_closed_towards(towards_reader)
            is_filled = self.style.fills_holes and bore.hole.diameter < _LARGEST_FILLED_HOLE
            if np.ptp(rims[:, 0, 2]) > _EDGE_ON_TOLERANCE:
                on_paper = self._rims_on_paper(rims)
                self._draw_facing_bore(on_paper, is_filled, is_hidden)
                if self.style.is_fresh and bore.hole.diameter >= _LARGEST_FILLED_HOLE:
                    # A label would fit inside it, where it crosses no outline, and hide its centre.
                    self.reserved.append(Box.around(*map(complex, on_paper[0])))
            else:
                self._draw_edge_on_bore(self._rims_on_paper(rims), is_filled)

    def _rims_on_paper(self, rims: Floats) -> _PaperPoints:
        """Return a bore's rims, from the camera's frame, on the paper. No break goes through a bore."""
        scale = self.shortening.scale
        x = rims[0, 0, 0]
        shift = self.shortening.to_paper(x) - x * scale
        return np.asarray((rims[..., 0] + 1j * rims[..., 1]) * scale + shift)

    def _draw_facing_bore(self, rims: _PaperPoints, is_filled: bool, is_hidden: bool) -> None:
        """Draw the bore's outline and its crosshairs."""
        rim = rims.mean(axis=0)
        outline = [complex(point) for point in (*rim, rim[0])]
        if is_hidden:
            self.line(*outline, pen=Pen.HIDDEN)
        else:
            self.line(*outline, pen=Pen.OUTLINE, is_filled=is_filled)
        centre = complex(rims.mean())
        horizontal_arm = np.ptp(rim.real) / 2 + _CROSSHAIR_OVERHANG
        vertical_arm = 1j * (np.ptp(rim.imag) / 2 + _CROSSHAIR_OVERHANG)
        for arm in (horizontal_arm, vertical_arm):
            self.line(centre - arm, centre + arm)

    def _draw_edge_on_bore(self, rims: _PaperPoints, is_filled: bool) -> None:
        """Draw the bore's two walls, or a black rectangle, and its axis."""
        centre = complex(rims.mean())
        axis = complex(rims[1, 0] - rims[0, 0])
        rim_centre = complex(rims[0].mean())
        radius = max((complex(point) - rim_centre for point in rims[0]), key=abs)
        start, end = centre - axis / 2, centre + axis / 2
        if is_filled:
            corners = [start - radius, start + radius, end + radius, end - radius]
            self.line(*corners, corners[0], is_filled=True)
        else:
            self.line(start + radius, end + radius)
            self.line(start - radius, end - radius)
        overhang = axis / abs(axis) * _AXIS_OVERHANG
        self.line(start - overhang, end + overhang)
