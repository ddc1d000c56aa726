"""Lays out a view of a part. A long one is shown whole, and again in details without its plain stretches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps

from steelenv.render.names import VIEWS
from steelenv.render.raster import Floats, Indices, nearest

WIDTH, HEIGHT = 1280, 896
_MARGIN, _TITLE, _LABEL = 16, 92, 20
_FINE = 2
"""Drawn this many times larger, then reduced, to smooth the lines."""
STEEL, _CUT, _INK = np.array([200, 214, 232]), (244, 200, 150), (20, 24, 32)
_LIGHT = np.array([-0.25, -0.75, -0.61])
_AXES = {"X": (200, 30, 30), "Y": (20, 130, 40), "Z": (30, 70, 210)}

Span = tuple[float, float]
Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Scene:
    corners: Floats
    normals: Floats
    faces: Indices
    camera: Floats
    """Rows for right, down and away."""
    low: Floats
    high: Floats
    tints: Floats | None = None
    """Each triangle's colour, if they are not all steel's."""
    dots: Sequence[tuple[Floats, Colour]] = ()

    @classmethod
    def of(cls, corners: Floats, normals: Floats, faces: Indices, view: str) -> "Scene":
        """Triangles by their corners, each with its outward normal and the number of its face."""
        return cls(
            corners, normals, faces, camera_of(view), corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        )

    @property
    def axis(self) -> int:
        """The one along which the part is longest."""
        return int((self.high - self.low).argmax())

    @property
    def size(self) -> str:
        return " x ".join(f"{side:.1f}" for side in self.high - self.low)

    @property
    def whole(self) -> Span:
        return self.low[self.axis], self.high[self.axis]

    def box(self, span: Span) -> tuple[Floats, Floats]:
        """The top left corner and the size, on the paper, of that stretch of the part."""
        ranges = [span if axis == self.axis else (self.low[axis], self.high[axis]) for axis in range(3)]
        points = np.array(list(product(*ranges))) @ self.camera[:2].T
        return points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-6)


@dataclass(frozen=True)
class Panel:
    span: Span
    scale: float
    left: float
    top: float


def camera_of(view: str) -> Floats:
    away = -np.array(VIEWS[view].eye) / math.hypot(*VIEWS[view].eye)
    right = np.cross(away, VIEWS[view].up)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(away, right), away])


def render(corners: Floats, normals: Floats, faces: Indices, view: str) -> Image.Image:
    scene = Scene.of(corners, normals, faces, view)
    return picture(scene, f"{view}: {VIEWS[view].caption}. Overall {scene.size} mm.")


def picture(scene: Scene, title: str, in_detail: bool = True, size: int = 20) -> Image.Image:
    camera, (whole, *details) = scene.camera, lay_out(scene, in_detail)

    sheet = Image.new("RGB", (WIDTH, HEIGHT), "white")
    pen = ImageDraw.Draw(sheet)
    for panel in (whole, *details):
        sheet.paste(_draw(scene, panel), (round(panel.left) - 1, round(panel.top) - 1))
    for panel in details:
        start, end = panel.span[:: -1 if camera[0, scene.axis] < 0 else 1]
        label = f"{'xyz'[scene.axis]} {round(start)} to {round(end)}"
        pen.text(
            (panel.left, panel.top + scene.box(panel.span)[1][1] * panel.scale + 3), label, _INK, _font(13)
        )
    pen.text((110, 16), title, _INK, _font(size))
    if details:
        what, how = ("part", "cut or drilled") if scene.tints is None else ("length", "worked or fitted")
        note = f"The whole {what}, then details of each stretch that is {how}. Orange is a break."
        pen.text((110, 44), note, _INK, _font(16))
    _draw_axes(pen, camera)
    inked = ImageChops.invert(sheet).getbbox()
    return sheet.crop((0, 0, WIDTH, min(inked[3] + _MARGIN, HEIGHT))) if inked else sheet


def contact_sheet(pictures: list[Image.Image]) -> Image.Image:
    """Several views in a grid of one view's size, numbered from 1."""
    side = math.ceil(math.sqrt(len(pictures)))
    width, height = WIDTH // side, HEIGHT // side
    sheet = Image.new("RGB", (WIDTH, HEIGHT), "white")
    pen = ImageDraw.Draw(sheet)
    for index, picture in enumerate(pictures):
        left, top = index % side * width, index // side * height
        sheet.paste(ImageOps.contain(picture, (width, height), Image.Resampling.LANCZOS), (left, top))
        pen.rectangle((left, top, left + width, top + height), outline=_INK)
        pen.text((left + width - 6, top + 4), str(index + 1), _INK, ImageFont.load_default(20), anchor="ra")
    return sheet


def parts_sheet(parts: Sequence[tuple[Scene, str]], title: str) -> Image.Image:
    """Each part as large as its cell allows, over its caption and its size."""
    columns = math.ceil(math.sqrt(len(parts)))
    cell = np.array([WIDTH // columns, (HEIGHT - _TITLE) // max(math.ceil(len(parts) / columns), 2)])
    sheet = Image.new("RGB", (WIDTH, HEIGHT), "white")
    pen = ImageDraw.Draw(sheet)
    for index, (scene, caption) in enumerate(parts):
        left, top = cell * (index % columns, index // columns) + (0, _TITLE)
        room, size = cell - (2 * _MARGIN, 2 * _LABEL + _MARGIN), scene.box(scene.whole)[1]
        x, y = (room - size * (scale := float((room / size).min()))) / 2 + (left + _MARGIN, top + _MARGIN / 2)
        sheet.paste(_draw(scene, Panel(scene.whole, scale, 0, 0)), (round(x), round(y)))
        pen.rectangle((left, top, left + cell[0], top + cell[1] - 1), outline=_INK)
        pen.text((left + 8, top + cell[1] - 2 * _LABEL - 2), caption, _INK, _font(17))
        pen.text((left + 8, top + cell[1] - _LABEL), f"{scene.size} mm", _INK, _font(14))
    pen.text((110, 16), title, _INK, _font(20))
    _draw_axes(pen, parts[0][0].camera)
    return sheet


def lay_out(scene: Scene, in_detail: bool = True) -> list[Panel]:
    """The whole part, then its details if they can be shown much larger."""
    size = scene.box(scene.whole)[1]
    room = np.array([WIDTH - 2 * _MARGIN, HEIGHT - _TITLE - _MARGIN])
    scale = float((room / size).min())
    alone = Panel(scene.whole, scale, *((room - size * scale) / 2 + (_MARGIN, _TITLE)))
    if scale > 0.8 or not in_detail:  # a bolt hole is then over ten pixels wide
        return [alone]
    small = float((np.array([room[0], 130]) / size).min())
    above = Panel(scene.whole, small, (WIDTH - size[0] * small) / 2, _TITLE)
    top = _TITLE + size[1] * small + 2 * _MARGIN
    stretches, across = _worked_stretches(scene), float(np.sort(scene.high - scene.low)[1])
    backwards = scene.camera[0, scene.axis] < 0
    for enlarged in np.geomspace(3, 1.3 * scale, 60):
        for longest in (math.inf, (room[0] - 1) / enlarged, 4 * across, 2 * across, across):
            if details := _flow(scene, _split(stretches, longest)[:: -1 if backwards else 1], enlarged, top):
                return [above, *details]
    return [alone]


def _worked_stretches(scene: Scene) -> list[Span]:
    """The stretches that have corners in them. Between two, the section is the same all along."""
    stations = np.unique(scene.corners[..., scene.axis])
    margin = max(0.2 * np.sort(scene.high - scene.low)[1], 30)
    groups = np.split(stations, np.flatnonzero(np.diff(stations) > 3 * margin) + 1)
    return [(max(group[0] - margin, stations[0]), min(group[-1] + margin, stations[-1])) for group in groups]


def _split(spans: list[Span], longest: float) -> list[Span]:
    def count(span: Span) -> int:
        return min(max(math.ceil((span[1] - span[0]) / max(longest, 1)), 1), 100)

    return [part for span in spans for part in pairwise(np.linspace(*span, count(span) + 1))]


def _flow(scene: Scene, spans: list[Span], scale: float, top: float) -> list[Panel]:
    """Set the details in rows, like words. Nothing, if they do not fit."""
    panels, left, bottom = [], float(_MARGIN), top
    for span in spans:
        width, height = scene.box(span)[1] * scale
        width = max(width, 112)  # its label's
        if left + width > WIDTH - _MARGIN:
            left, top = _MARGIN, bottom + _MARGIN / 2
        bottom = max(bottom, top + height + _LABEL)
        if left + width > WIDTH - _MARGIN or bottom > HEIGHT:
            return []
        panels.append(Panel(span, scale, left, top))
        left += width + _MARGIN
    return panels


def _draw(scene: Scene, panel: Panel) -> Image.Image:
    origin, size = scene.box(panel.span)
    scale = panel.scale * _FINE
    width, height = (np.ceil(size * panel.scale).astype(int) + 2) * _FINE
    corners = (scene.corners @ scene.camera.T - (*origin, 0)) * scale + (_FINE, _FINE, 0)
    normals = scene.normals @ scene.camera.T
    # The inside of a far face shows only through a break, and there stands for the cut steel.
    inside = normals[:, 2] > 1e-9
    corners[inside, :, 2] += 0.5
    box = np.array([scene.low, scene.high])
    box[:, scene.axis] = panel.span
    box += [[-1e-3], [1e-3]]
    cut = ((scene.corners < box[0]) | (scene.corners > box[1])).any(axis=(0, 1))
    shown = nearest(corners, scene.corners[..., cut], box[:, cut], (width, height))

    # Seen square on, a flange and the one behind it differ only in depth, so the far one is darker.
    depths = corners[:, 0, 2] - corners[..., 2].min()
    dimming = 1 - 0.45 * (normals[:, 2] < -0.999) * depths / max(depths.max(), 1e-9)
    light = (0.72 + 0.33 * (normals @ _LIGHT)) * dimming
    shades = np.minimum(light[:, None] * (STEEL if scene.tints is None else scene.tints), 255)
    colours = np.vstack([np.where(inside[:, None], _CUT, shades), (255, 255, 255)]).astype(np.uint8)
    faces = np.append(np.where(inside, -2, scene.faces), -1).astype(np.int32)[shown]
    image = colours[shown]
    for edge, one, other in (
        (faces[1:] != faces[:-1], image[1:], image[:-1]),
        (faces[:, 1:] != faces[:, :-1], image[:, 1:], image[:, :-1]),
    ):
        one[edge] = other[edge] = _INK
    _mark_breaks(scene, panel, image, shown >= 0)
    pen, radius = ImageDraw.Draw(drawn := Image.fromarray(image)), (6 if len(scene.dots) < 100 else 3) * _FINE
    for point, colour in (dot for dot in scene.dots if panel.span[0] <= dot[0][scene.axis] <= panel.span[1]):
        pen.circle(tuple((scene.camera[:2] @ point - origin) * scale + _FINE), radius, colour, "white", _FINE)
    return drawn.reduce(_FINE)


def _mark_breaks(scene: Scene, panel: Panel, image: NDArray[np.uint8], steel: NDArray[np.bool_]) -> None:
    """Seen square on, a break has no face to colour, so it gets a band."""
    for direction, pixels, mask in zip(
        scene.camera[:2, scene.axis], (image.swapaxes(0, 1), image), (steel.T, steel), strict=True
    ):
        for cut, end, sense in zip(panel.span, scene.whole, (1, -1), strict=True):
            if abs(direction) > 0.999 and abs(cut - end) > 1e-6:
                band = slice(8 * _FINE) if direction * sense > 0 else slice(-8 * _FINE, None)
                pixels[band][mask[band]] = _CUT


def _draw_axes(pen: ImageDraw.ImageDraw, camera: Floats) -> None:
    centre = np.array([52, 46])
    for (name, colour), direction in zip(_AXES.items(), camera[:2].T, strict=True):
        if (length := math.hypot(*direction)) > 0.1:
            pen.line([tuple(centre), tuple(centre + 26 * direction)], colour, 2)
            pen.text(tuple(centre + (26 + 9 / length) * direction), name, colour, _font(14), anchor="mm")


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
