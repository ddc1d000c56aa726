"""The size of a picture, which is the same for every model unless a run sets another.

A score depends on the size, so the default stays as it is. It is the most that Claude 4.6 and earlier take
without shrinking it. Newer models take more, and some older ones shrink even this.
"""

import io
import math
from typing import TYPE_CHECKING

from steelenv.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

_PIXELS_IN_A_MEGAPIXEL = 1_000_000

MOST_PIXELS = 1_150_000
"""A picture of the default size has no more. Every task's own budget is worked out for that size."""
MEGAPIXELS = MOST_PIXELS / _PIXELS_IN_A_MEGAPIXEL
LEAST_MEGAPIXELS = 0.5
"""A picture of a solid has no regions to ask for. At this size its smallest lettering is 8 pixels high."""
MOST_MEGAPIXELS = 2.5
"""OpenAI's newer models shrink a picture that is much larger, at `detail: high`."""

LONGEST_SIDE = 1568
"""This is at the default size. It grows and shrinks with the picture."""
_LONGEST_SIDE_AT_ANY_SIZE = 2000
"""Anthropic refuses a longer one in a request of over 20 pictures."""
SHORTEST_SIDE = 64
MOST_BYTES = 450_000
"""A whole budget of pictures then fits in one request, at any size."""


def require_size(megapixels: object) -> None:
    """Raise unless a run's pictures may have this size."""
    if not (isinstance(megapixels, int | float) and LEAST_MEGAPIXELS <= megapixels <= MOST_MEGAPIXELS):
        raise InputError(
            f"a picture's size is from {LEAST_MEGAPIXELS} to {MOST_MEGAPIXELS} megapixels, not {megapixels!r}"
        )


def most_pixels(megapixels: float) -> int:
    return round(megapixels * _PIXELS_IN_A_MEGAPIXEL)


def enlargement(megapixels: float) -> float:
    """Return how many times as long a picture's sides are at this size as at the default."""
    return math.sqrt(megapixels / MEGAPIXELS)


def scale_to_fit(width: float, height: float, megapixels: float = MEGAPIXELS) -> float:
    """The most pixels to a unit at which a picture of that size keeps the limits, once rounded up."""
    pixels, side = most_pixels(megapixels), _longest_side(megapixels)
    scale = min(math.sqrt(pixels / (width * height)), side / max(width, height))
    while math.ceil(width * scale) * math.ceil(height * scale) > pixels or (
        math.ceil(max(width, height) * scale) > side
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
            return file.getvalue()
    # In four greys, even pure noise fits at the default size.
    return png(_resized(image, MEGAPIXELS))


def shrunk(picture: bytes, megapixels: float) -> bytes:
    """Return a PNG picture as it is if it keeps the limits of that size, and otherwise a copy that does."""
    from PIL import Image

    image = Image.open(io.BytesIO(picture), formats=["PNG"])
    if image.width * image.height <= most_pixels(megapixels) and max(image.size) <= _longest_side(megapixels):
        return picture
    return png(_resized(image.convert("RGB"), megapixels))


def _longest_side(megapixels: float) -> int:
    return min(round(LONGEST_SIDE * enlargement(megapixels)), _LONGEST_SIDE_AT_ANY_SIZE)


def _resized(image: "Image", megapixels: float) -> "Image":
    from PIL.Image import Resampling

    scale = scale_to_fit(image.width, image.height, megapixels)
    return image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)), Resampling.LANCZOS)


def _in_greys(image: "Image", count: int) -> "Image":
    """Evenly spaced ones. A palette chosen by frequency would spend itself on the paper, and lose the ink."""
    step = 255 / (count - 1)
    return image.convert("L").point(lambda grey: round(round(grey / step) * step)).quantize(count)
