"""Leaders, weld symbols, bevel triangles and the other small signs. `level` is the way that will be level."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal

from steelenv.drawings.figure import Figure, Pen, arc, box_of
from steelenv.drawings.lettering import Text, letter
from steelenv.drawings.styles import Style
from steelenv.steel.inches import inches

Frame = Literal["none", "pill", "pointed", "box"]

_REACHES = sorted(
    (
        complex(x * across, y * up)
        for x in (16, 38, 70, 115)
        for y in (14, 30, 50, 75, 105, 140)
        for across in (1, -1)
        for up in (1, -1)
    ),
    key=lambda reach: abs(reach) + 12 * (abs(reach.real) < 20 and abs(reach.imag) > 60),
) + [complex(30 * across, up * y) for y in range(170, 900, 22) for across in (1, -1) for up in (1, -1)]


def _knees(targets: Sequence[complex], level: complex) -> Iterator[tuple[complex, complex, int]]:
    """A target, the knee of a leader to it, and which way the note runs from there."""
    for reach in _REACHES:
        target = max(targets, key=lambda point: ((point / level).conjugate() * reach).real)
        yield target, target + reach * level, 1 if reach.real > 0 else -1


def leaders(
    lines: Sequence[Text],
    targets: Sequence[complex],
    level: complex,
    frame: Frame = "none",
    clear: float = 0,
    pen: Pen = Pen.THIN,
) -> Iterator[Figure]:
    """Ways to point a note at the nearest of the targets, stopping `clear` short of it."""
    width, height = max(text.width for text in lines), sum(text.height + 1 for text in lines)
    radius = height / 2 + 1.5
    pad = {"none": 2, "box": 4}.get(frame, radius * 0.8)
    for target, knee, side in _knees(targets, level):
        figure = Figure(is_shy=True)
        start = knee + 6 * side * level
        middle, top = start + side * (width / 2 + pad) * level, height / 2
        for text in lines:
            figure.write(text, middle + 1j * (top - text.height / 2) * level, level)
            top -= text.height + 1
        tip = target + (knee - target) / abs(knee - target) * clear
        figure.line(tip, knee, start, pen=pen)
        figure.arrow(tip, knee, 5)
        if frame != "none":
            figure.line(*(middle + point * level for point in _frame(frame, width / 2 + pad, radius)))
            figure.claims.append(
                box_of(*(middle + sign * complex(width / 2 + pad, radius) * level for sign in (-1, 1)))
            )
        yield figure


def _frame(frame: Frame, half: float, radius: float) -> list[complex]:
    if frame == "pill":
        right = arc(complex(half - radius), radius, -90, 90)
    elif frame == "pointed":
        right = [complex(half - radius * 0.7, -radius), complex(half), complex(half - radius * 0.7, radius)]
    else:
        right = [complex(half, -radius), complex(half, radius)]
    return [*right, *(-point for point in right), right[0]]


def welds(size: int, how: str, targets: Sequence[complex], level: complex, style: Style) -> Iterator[Figure]:
    """A fillet in sixteenths: on `both` sides, all `round`, stitched as in `2-12`, or with words."""
    leg = letter(inches(size), style, style.size - 2)
    tail = letter(how, style, style.size - 3) if how.isupper() else None
    stitch = letter(how, style, style.size - 2) if how[0].isdigit() and not tail else None
    length = leg.width + 26 + (stitch.width if stitch else 0)
    for target, knee, side in _knees(targets, level):
        figure = Figure(is_shy=True)
        left = min(side * length, 0)
        for up in (-1, 1) if how == "both" else (-1,):
            upright = left + leg.width + 10
            figure.line(complex(upright), complex(upright, 8 * up), complex(upright + 8))
            figure.write(leg, complex(upright - leg.width / 2 - 2, up * (leg.height / 2 + 1.7)))
        figure.line(0j, complex(side * length))
        if stitch:
            figure.write(stitch, complex(upright + 10 + stitch.width / 2, -stitch.height / 2 - 1.7))
        if how == "round":
            figure.circle(0j, 3.2)
        if tail:
            figure.line(
                complex(side * (length + 6), 6), complex(side * length), complex(side * (length + 6), -6)
            )
            figure.write(tail, complex(side * (length + 7 + tail.width / 2)))
        figure.claims.append((left, -9, left + length, 9 if how == "both" else 2))
        figure.move(knee, level).line(target, knee)
        figure.arrow(target, knee, 5)
        yield figure


def bevels(start: complex, end: complex, style: Style) -> Iterator[Figure]:
    """A small right triangle along a sloping edge, outside it. Its long leg is 12."""
    run, slope = end - start, (end - start) / abs(end - start)
    is_steep = abs(run.imag) > abs(run.real)
    rise = round(12 * 16 * min(abs(run.real), abs(run.imag)) / max(abs(run.real), abs(run.imag)))
    legs = [letter(inches(count), style, style.size - 2.5, stack=True) for count in (12 * 16, rise)]
    level, upright = legs[::-1] if is_steep else legs
    for distance in range(5, 400, 9):
        for share in (0.5, 0.25, 0.75):
            figure = Figure(is_shy=True)
            middle, out = start + share * run - 1j * slope * distance, -1j * slope
            a, b = middle - 11 * slope, middle + 11 * slope
            corner = max((complex(a.real, b.imag), complex(b.real, a.imag)), key=lambda p: (p / out).real)
            figure.line(a, corner, b, a)
            figure.claims.append(box_of(a, b))
            up, right = (1 if corner.imag > middle.imag else -1), (1 if corner.real > middle.real else -1)
            x = corner.real + right * (upright.width / 2 + 2)
            figure.write(upright, complex(x, middle.imag))
            inward = max(level.width / 2 + 1 - abs(middle.real - corner.real), 0)
            figure.write(
                level, complex(middle.real - right * inward, corner.imag + up * (level.height / 2 + 1))
            )
            yield figure


def cutting_plane(name: Text, foot: complex, up: int, level: complex) -> Iterator[Figure]:
    """One of its two flags. The section looks to the left."""
    for distance in range(6, 600, 10):
        figure = Figure(is_shy=True)
        knee = foot + 1j * up * (distance + 12)
        figure.line(foot + 1j * up * distance, knee, knee - 9, pen=Pen.OUTLINE)
        figure.line(knee - 17, knee - 9 + 3j, knee - 9 - 3j, knee - 17, pen=Pen.OUTLINE)
        figure.write(name, knee - 12 + 1j * up * (5 + name.height / 2), level)
        figure.claims.append(box_of(knee - 18 - 4j * up, knee + 4j * up))
        yield figure


def level_plane(name: Text, foot: complex, right: int, level: complex) -> Iterator[Figure]:
    """One of the two flags of a cutting plane along the member. The section looks down."""
    for figure in cutting_plane(name, 0j, -right, level / 1j):
        yield figure.move(foot, 1j)


def connecting_side(centres: Sequence[complex]) -> Iterator[Figure]:
    """A circled X with an arrow. It tells the erector which way the piece faces, and is no hole."""
    for centre in centres:
        figure = Figure(is_shy=True)
        figure.circle(centre, 3.6)
        for diagonal in (2.5 + 2.5j, 2.5 - 2.5j):
            figure.line(centre - diagonal, centre + diagonal)
        figure.line(centre - 3.6, centre - 13)
        figure.arrow(centre - 14, centre, 4)
        figure.claims.append(box_of(centre - 15 - 5j, centre + 5 + 5j))
        yield figure


def top_mark(centres: Sequence[complex]) -> Iterator[Figure]:
    """A tiny circled triangle that marks the top flange. It is no hole either."""
    for centre in centres:
        figure = Figure()
        figure.circle(centre, 2.8)
        figure.line(centre + 2.2j, centre - 1.9 - 1.1j, centre + 1.9 - 1.1j, centre + 2.2j, is_filled=True)
        figure.claims.append(box_of(centre - 4 - 4j, centre + 4 + 4j))
        yield figure


def slot_arrows(centres: Sequence[complex], way: complex, radius: float) -> Iterator[Figure]:
    """A double arrow beside one of the slots."""
    for distance, centre, side in product((5, 9, 14), centres, (1j, -1j)):
        figure, middle = Figure(is_shy=True), centre + side * way * (radius + distance)
        a, b = middle - 7 * way, middle + 7 * way
        figure.line(a, b)
        figure.arrow(a, b, 3.5)
        figure.arrow(b, a, 3.5)
        figure.claims.append(box_of(a - 2j * way, b + 2j * way))
        yield figure


def zigzag(figure: Figure, x: float, low: float, high: float) -> None:
    middle = complex(x, (low + high) / 2)
    figure.line(
        complex(x, low - 4),
        middle - 3j,
        middle - 3 - 1.5j,
        middle + 3 + 1.5j,
        middle + 3j,
        complex(x, high + 4),
    )
