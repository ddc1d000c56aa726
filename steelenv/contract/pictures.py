"""One size for every picture and every model, below the point where any provider shrinks or refuses it."""

import io
import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 1_150_000
MEGAPIXELS = MOST_PIXELS / 1e6
LONGEST_SIDE = 1568
SHORTEST_SIDE = 64
MOST_BYTES = 450_000
"""A whole budget of pictures then fits in one request."""


def scale_to_fit(width: float, height: float) -> float:
    """The most pixels to a unit at which a picture of that size keeps the limit, once rounded up."""
    scale = min(math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / max(width, height))
    while math.ceil(width * scale) * math.ceil(height * scale) > MOST_PIXELS or (
        math.ceil(max(width, height) * scale) > LONGEST_SIDE
    ):
        scale *= 0.9999
    return scale


def png(image: "Image") -> bytes:
    """The picture, padded if it is a sliver, and in a few greys if it is as noisy as a scan."""
    from PIL import ImageOps

    width, height = (max(SHORTEST_SIDE - side, 0) for side in image.size)
    image = ImageOps.expand(image.convert("RGB"), (0, 0, width, height), "white")
    for greys in (None, 16, 8, 4):
        file = io.BytesIO()
        (_in_greys(image, greys) if greys else image).save(file, "PNG")
        if file.tell() <= MOST_BYTES:
            break
    return file.getvalue()


def _in_greys(image: "Image", count: int) -> "Image":
    """Evenly spaced ones. A palette chosen by frequency would spend itself on the paper, and lose the ink."""
    step = 255 / (count - 1)
    return image.convert("L").point(lambda grey: round(round(grey / step) * step)).quantize(count)
