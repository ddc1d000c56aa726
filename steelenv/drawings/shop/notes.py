"""A note is some lines of words on a leader. Unlike a plain note, each of its lines has its own frame."""

from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.leaders import NoteFrame, frame_outline
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import Box
from steelenv.drawings.styles import Style

_LINE_GAP = 0.9
_FRAME_GAP = 3
_FRAME_PADDINGS = {"none": 0, "box": 2, "pill": 8, "pointed": 8}
_PILL_TEXT_SHIFT = -1
"""A call-out's words sit a little left of the middle of their frame."""
_SUFFIX_GAP = 2.5
_SUFFIX_DROP = 1.8
_SHOULDER = 5.5
_SHOULDER_GAP = 1.5
_ARROW_LENGTH = 5

# A leader's knee is tried at these offsets from its target, in all four quadrants.
_NEAR_KNEES = (13 + 19j, 20 + 24j, 30 + 17j, 22 + 38j, 36 + 34j, 52 + 22j, 32 + 56j, 54 + 52j, 76 + 30j)
_FURTHER_KNEES = (44 + 78j, 80 + 66j, 110 + 40j, 60 + 104j, 110 + 96j, 70 + 134j)
_LAST_RESORTS = tuple(complex(60, y) for y in range(165, 900, 22))
# These count as so many more points of leader.
_ON_STEEL_COST = 60
_OTHER_WAY_COST = 9


class NoteLine(NamedTuple):
    words: str
    frame: NoteFrame = "none"
    """Neighbouring lines with the same frame share it."""
    suffix: str = ""
    """These words follow, outside the frame."""


class Leader(NamedTuple):
    """This says what a note points at, and how it would like to lie."""

    targets: Sequence[complex]
    horizontal: complex
    """This direction in the view will be horizontal on the sheet."""
    steel: Box
    """The note would rather be outside this box."""
    way: complex = 1 + 1j
    """It would rather lie in this quadrant from its target."""
    stretch: complex = 1
    """This lengthens and turns every offset, since no detailer makes all leaders alike."""


def draw_lines(lines: Sequence[NoteLine], style: Style) -> Figure:
    """Return the lines, flush left, with the first one's left end at the origin. Suffixes come last."""
    figure = Figure()
    suffixes = Figure()
    top = None
    for frame, group in groupby(lines, key=lambda line: line.frame):
        members = list(group)
        texts = [typeset(line.words, style) for line in members]
        height = sum(text.height + _LINE_GAP for text in texts) - _LINE_GAP
        padding = _FRAME_PADDINGS[frame] * len(texts)
        shift = _PILL_TEXT_SHIFT if frame == "pill" else 0
        width = max(text.width for text in texts) + 2 * padding
        top = texts[0].height / 2 if top is None else top - _FRAME_GAP
        if frame != "none":
            centre = complex(width / 2, top - height / 2)
            figure.line(*(centre + point for point in frame_outline(frame, width / 2, height / 2)))
        for line, text in zip(members, texts, strict=True):
            y = top - text.height / 2
            figure.write(text, complex(padding + shift + text.width / 2, y))
            if line.suffix:
                suffix = typeset(line.suffix, style)
                suffixes.write(suffix, complex(width + _SUFFIX_GAP + suffix.width / 2, y - _SUFFIX_DROP))
            top -= text.height + _LINE_GAP
    figure.add(suffixes)
    return figure


def _flush_right(block: Figure) -> Figure:
    """Return a copy whose lines all end at the right, where a leader from that side meets them."""
    figure = block.copy()
    rows = [Figure(strokes=[stroke]) for stroke in figure.strokes]
    for text in figure.texts:
        # A text moves with the frame that it is in, or that it follows.
        frame = next((row for row in rows if row.box.bottom < text.centre.imag < row.box.top), None)
        if frame:
            frame.texts.append(text)
        else:
            rows.append(Figure(texts=[text]))
    right = block.box.right
    for row in rows:
        if row.texts:
            row.move(right - row.box.right)
    return figure


def leader_paths(leader: Leader, width: float) -> Iterator[tuple[complex, complex, int]]:
    """Yield a target, a knee, and the side on which something that wide runs from the knee, best first."""
    paths = []
    for knee, across, up in product((*_NEAR_KNEES, *_FURTHER_KNEES, *_LAST_RESORTS), (1, -1), (1, -1)):
        turned = knee * (leader.stretch if abs(knee) < abs(_LAST_RESORTS[0]) else 1)
        offset = complex(turned.real * across, turned.imag * up) * leader.horizontal
        target = max(leader.targets, key=lambda point: (point.conjugate() * offset).real)
        shelf = Box.around(target + offset, target + offset + across * width * leader.horizontal)
        cost = abs(knee) + _ON_STEEL_COST * shelf.grown(_SHOULDER).overlaps(leader.steel)
        cost += _ON_STEEL_COST / 2 * leader.steel.contains(Box.around(target + offset / 2))
        cost += _OTHER_WAY_COST * ((across * leader.way.real < 0) + (up * leader.way.imag < 0))
        paths.append((cost, target, target + offset, across))
    paths.sort(key=lambda path: path[0])
    return (path[1:] for path in paths)


def note_options(
    block: Figure,
    leader: Leader,
    style: Style,
    standoff: float = 0,
    pen: Pen = Pen.THIN,
    left_shift: complex = 0j,
) -> Iterator[Figure]:
    """Yield ways to point a block of lines at a target. The leader stops `standoff` short of it.

    A block that lies to the left of its leader is moved by `left_shift`.
    """
    box = block.box
    on_left = _flush_right(block)
    for target, knee, side in leader_paths(leader, box.width):
        figure = (block if side > 0 else on_left).copy()
        figure.avoids_lines = True
        figure.reserved.append(box)
        reach = _SHOULDER + _SHOULDER_GAP
        figure.move(reach if side > 0 else left_shift - reach - box.width).move(knee, leader.horizontal)
        tip = target + (knee - target) / abs(knee - target) * standoff
        figure.line(knee + side * _SHOULDER * leader.horizontal, knee, tip, pen=pen)
        if style.ticks == "arrow":
            figure.arrowhead(tip, knee, _ARROW_LENGTH)
        yield figure
