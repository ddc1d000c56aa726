"""Chained and running dimensions. `along` is 1 for a level one and 1j for an upright one."""

from collections.abc import Sequence

from steelenv.drawings.figure import Figure, box_of
from steelenv.drawings.lettering import Text
from steelenv.drawings.styles import Style


def chain(
    anchors: Sequence[complex],
    labels: Sequence[tuple[int, int, Text]],
    along: complex,
    level: float,
    style: Style,
    backwards: bool = False,
) -> Figure:
    """Each label lies between two anchors, by index. One that does not fit goes past an end or aside."""
    figure = Figure()
    points = [anchor / along for anchor in anchors]
    away = 1 if level > sum(point.imag for point in points) / len(points) else -1
    first, last = min(p.real for p in points), max(p.real for p in points)
    for point in points:
        reach = 1 if level > point.imag else -1
        if abs(level - point.imag) > 3:
            figure.line((point + 2j * reach) * along, complex(point.real, level + 3 * reach) * along)
    low, high, raised = first, last, [-1e9, -1e9, -1e9]
    for start, end, text in labels:
        a, b = sorted((points[start].real, points[end].real))
        middle, height, half = (a + b) / 2, level + 1.2 + text.height / 2, text.width / 2
        if text.width + 3 > b - a:
            if b == last and (a != first or not backwards):
                middle, high = last + half + 5, last + 2 * half + 5
            elif a == first:
                middle, low = first - half - 5, first - 2 * half - 5
            else:
                tier = min(range(3), key=lambda n: (raised[n] > middle - half - 2, n))
                stem = level + away * (tier + (1.15 if away > 0 else 0.4)) * (1.36 * style.size + 3)
                figure.line(complex(middle, level) * along, complex(middle, stem) * along)
                middle = max(middle, raised[tier] + half + 2)
                height, raised[tier] = stem + away * text.height / 2, middle + half
        figure.write(text, complex(middle, height) * along, along)
    figure.line(complex(low, level) * along, complex(high, level) * along)
    for a, b in ((points[start].real, points[end].real) for start, end, _ in labels):
        for tip, tail in ((a, b), (b, a)):
            _tick(figure, complex(tip, level) * along, (tail - tip) * along, style)
    figure.claims.append(box_of(complex(first + 1, level - 2) * along, complex(last - 1, level + 1) * along))
    return figure


def running(
    anchors: Sequence[complex], labels: Sequence[Text], along: complex, level: float, style: Style
) -> Figure:
    """The first anchor is the origin. Each value rides its own stub, which bends aside where they crowd."""
    figure = Figure()
    points = [anchor / along for anchor in anchors]
    away = 1 if level > sum(point.imag for point in points) / len(points) else -1
    order = sorted(range(len(points)), key=lambda n: points[n].real)
    spots = dict(zip(order, _spread([points[n].real for n in order], 1.36 * style.size + 4), strict=True))
    bend = max(10, 0.6 * max(abs(spots[n] - point.real) for n, point in enumerate(points)))
    way, side = (1j, -1) if along == 1 else (1, 1)
    for index, (point, text) in enumerate(zip(points, labels, strict=True)):
        spot = spots[index]
        knee = level + away * (3 if abs(spot - point.real) < 0.1 else bend)
        stub = [
            complex(point.real, level + away * 2),
            complex(spot, knee),
            complex(spot, knee + away * (text.width + 5)),
        ]
        figure.line(*(p * along for p in (point + 2j * away, *stub)))
        centre = complex(spot + side * (text.height / 2 + 1.2), knee + away * (text.width / 2 + 3))
        figure.write(text, centre * along, way)
        if index:
            _tick(figure, complex(point.real, level) * along, (points[0].real - point.real) * along, style)
    origin, far = (complex(points[n].real, level) * along for n in (0, order[0] or order[-1]))
    figure.line(origin, far)
    figure.circle(origin, 2)
    if far != origin:
        figure.arrow(origin + (far - origin) / abs(far - origin) * min(16, abs(far - origin)), origin)
    figure.claims.append(box_of(origin - 2j * along, far + 2j * along))
    return figure


def _spread(places: list[float], gap: float) -> list[float]:
    """The nearest places that are a gap apart, in the same order."""
    groups: list[list[float]] = []
    for place in places:
        groups.append([place])
        while len(groups) > 1 and _start(groups[-2], gap) + gap * len(groups[-2]) > _start(groups[-1], gap):
            groups[-2:] = [groups[-2] + groups[-1]]
    return [_start(group, gap) + gap * n for group in groups for n in range(len(group))]


def _start(group: list[float], gap: float) -> float:
    return sum(group) / len(group) - gap * (len(group) - 1) / 2


def _tick(figure: Figure, point: complex, inward: complex, style: Style) -> None:
    if style.ticks == "arrow" and abs(inward) > 13:
        figure.arrow(point, point + inward, 5.5)
    elif style.ticks == "slash":
        figure.line(point - (2.2 + 2.2j), point + (2.2 + 2.2j))
    elif style.ticks != "none":
        figure.circle(point, 1, is_filled=True)
