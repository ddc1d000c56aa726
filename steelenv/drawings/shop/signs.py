"""This module draws the signs of a shop's sheet: stubs, flags, welds, work points and erection marks."""

import cmath
import math
from collections.abc import Iterator

from steelenv.drawings.dimensions import TEXT_LIFT, draw_extension_line
from steelenv.drawings.figure import Figure, Pen, arc_points
from steelenv.drawings.leaders import FilletWeld
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import LEFT, Box
from steelenv.drawings.shop.notes import Leader, NoteLine, draw_lines, leader_paths
from steelenv.drawings.styles import Style

_STUB_TEXT_INSET = 5
_STUB_SPARE = 13
"""A stub that runs back towards the origin is this much longer than its figure needs."""
_STUB_BAND = 2
_ORIGIN_BARB = 4 + 1.9j
_TAG_DROP = 4

# A flag is a stem, and an arrow from its outer end, which is its knee. These are measured from the knee.
_FLAG_STEM = 27
_FLAG_SHAFT = 27
_FLAG_HEAD = (-27, -18 + 4.5j, -18 - 4.5j, -27)
_FLAG_LETTER = complex(-9, 11.5)
_FLAG_TEXT_LARGER = 3
_FLAG_REMARK_GAP = 3
_FLAG_STEP = 9
_FLAG_TRIES = 60

_WELD_SIZE_SPACE = 8
_WELD_TRIANGLE = 12.5
_WELD_GAP = 2.5
_WELD_RING = 4.5
_WELD_ARROW = 9

_CROSS_RADIUS = 6
_CROSS_REACH = 14
_CROSS_BARB = 5.7 + 5.7j
_TOP_MARK_RADIUS = 2.3
_WORK_POINT_RADIUS = 4

_SLOT_ARROW = (-7.5 + 2.3j, -11, 11, 8.5 - 2.3j)
_SLOT_ARROW_DROP = 15

_BREAK_OVERHANG = 9
_BREAK_KINKS = (-2.5j, 8, -8 + 0.5j, 2.5j)

_TITLE_UNDERLINE_GAP = 0.6


def draw_stub(
    anchor: complex, label: Text, along: complex, level: float, style: Style, way: int = LEFT, tag: str = ""
) -> Figure:
    """Return a figure on a short line that leaves an extension line, with the tag's words under it."""
    figure = Figure()
    point = anchor / along
    foot = complex(point.real, level)
    is_above = level > point.imag
    overhang = max(style.extension_overhang, label.height * is_above)
    draw_extension_line(figure, point, along, level, overhang)
    tip = foot + way * (_STUB_TEXT_INSET + label.width + _STUB_SPARE * (way == LEFT))
    figure.line(foot * along, tip * along)
    figure.reserved.append(Box.around((foot + way - 1j * _STUB_BAND) * along, (tip + 1j) * along))
    centre = complex(way * (_STUB_TEXT_INSET + label.width / 2), TEXT_LIFT + label.height / 2)
    figure.write(label, (foot + centre) * along, along)
    if tag:
        text = typeset(tag, style)
        centre = complex(way * (_STUB_TEXT_INSET + text.width / 2), -_TAG_DROP - text.height / 2)
        figure.write(text, (foot + centre) * along, along)
    return figure


def draw_origin(anchor: complex, along: complex, level: float, style: Style) -> Figure:
    """Return the arrow, labelled RD, from which running dimensions are measured."""
    figure = draw_stub(anchor, typeset("RD", style), along, level, style, way=-LEFT)
    foot = complex((anchor / along).real, level)
    figure.line(*((foot + barb) * along for barb in (_ORIGIN_BARB, 0, _ORIGIN_BARB.conjugate())))
    return figure


def flag_options(
    name: str,
    foot: complex,
    outwards: complex,
    look: complex,
    horizontal: complex,
    style: Style,
    remark: str = "",
) -> Iterator[Figure]:
    """Yield one flag of a section, whose stem runs outwards from near `foot`. It points the way it looks."""
    letter = typeset(name, style, style.text_size + _FLAG_TEXT_LARGER)
    for step in range(_FLAG_TRIES):
        knee = foot + outwards * (_FLAG_STEM + _FLAG_STEP * step)

        def place(point: complex, knee: complex = knee) -> complex:
            return knee - point.real * look - point.imag * outwards

        figure = Figure(avoids_lines=True)
        figure.line(place(1j * _FLAG_STEM), knee, place(-_FLAG_SHAFT))
        figure.line(*map(place, _FLAG_HEAD), is_filled=style.ticks == "arrow")
        figure.write(letter, place(_FLAG_LETTER), horizontal)
        figure.reserved.append(Box.around(place(complex(-_FLAG_SHAFT, _FLAG_HEAD[2].imag)), place(1j)))
        if remark:
            text = typeset(remark, style)
            half = (text.width if (look / horizontal).real else text.height) / 2
            figure.write(text, place(complex(_FLAG_REMARK_GAP + half, _FLAG_LETTER.imag)), horizontal)
        yield figure


def weld_options(weld: FilletWeld, leader: Leader, style: Style) -> Iterator[Figure]:
    """Yield ways to point a fillet weld's symbol at the leader's target."""
    symbols = {side: _weld_symbol(weld, side, style) for side in (1, -1)}
    for target, knee, side in leader_paths(leader, symbols[1].box.width):
        figure = symbols[side].copy()
        figure.avoids_lines = True
        figure.reserved.append(figure.box)
        figure.move(knee, leader.horizontal)
        figure.line(target, knee)
        figure.arrowhead(target, knee, _WELD_ARROW)
        yield figure


def _weld_symbol(weld: FilletWeld, side: int, style: Style) -> Figure:
    """Return the symbol without its leader. A weld of one size on both sides gives that size once."""
    size, stitch = typeset(style.units.size(weld.size), style), typeset(weld.stitch, style)
    length = _WELD_SIZE_SPACE + size.width + _WELD_TRIANGLE + 2 * _WELD_GAP + stitch.width
    upright = min(side * length, 0) + _WELD_SIZE_SPACE + size.width
    toe = upright + _WELD_TRIANGLE

    figure = Figure()
    figure.line(0j, complex(side * length))
    for sign in (-1, 1) if weld.is_on_both_sides else (-1,):
        figure.line(complex(upright), complex(upright, sign * _WELD_TRIANGLE), complex(toe))
    y = -TEXT_LIFT - size.height / 2
    figure.write(size, complex(upright - _WELD_GAP - size.width / 2, y))
    if weld.stitch:
        figure.write(stitch, complex(toe + _WELD_GAP + stitch.width / 2, y))
    if weld.is_all_around:
        figure.circle(0j, _WELD_RING)
    if weld.tail:
        fork = complex(side * (length + _WELD_TRIANGLE), _WELD_TRIANGLE)
        figure.line(fork, complex(side * length), fork.conjugate())
        words = draw_lines([NoteLine(line) for line in weld.tail.splitlines()], style)
        box = words.box
        figure.add(words.move(complex(fork.real - box.width * (side < 0), -(box.top + box.bottom) / 2)))
    return figure


def draw_landing_mark(figure: Figure, face: complex, normal: complex) -> None:
    """Draw a circled X whose arrow points at the face on which the next member lands."""
    centre = face + _CROSS_REACH * normal
    figure.circle(centre, _CROSS_RADIUS, Pen.OUTLINE)
    for angle in (math.pi / 4, -math.pi / 4):
        arm = cmath.rect(_CROSS_RADIUS, angle)
        figure.line(centre - arm, centre + arm, pen=Pen.OUTLINE)
    figure.line(face, centre - _CROSS_RADIUS * normal, pen=Pen.OUTLINE)
    figure.line(face + _CROSS_BARB * normal, face, face + _CROSS_BARB.conjugate() * normal, pen=Pen.OUTLINE)
    figure.reserved.append(Box.around(centre).grown(_CROSS_RADIUS))


def draw_top_mark(figure: Figure, on_flange: complex, pen: Pen) -> None:
    """Draw the tiny circled triangle that rests on a beam's top flange."""
    centre = on_flange + 1j * _TOP_MARK_RADIUS
    figure.circle(centre, _TOP_MARK_RADIUS, pen)
    corners = (centre + cmath.rect(_TOP_MARK_RADIUS, math.radians(angle)) for angle in (30, 150, 270, 30))
    figure.line(*corners, pen=pen)
    figure.reserved.append(Box.around(centre).grown(_TOP_MARK_RADIUS))


def draw_work_point(figure: Figure, centre: complex) -> None:
    """Draw a circle with two black quarters. It is larger than a bolt's hole, and cannot pass for one."""
    figure.circle(centre, _WORK_POINT_RADIUS)
    for start in (90, 270):
        figure.line(
            centre, *arc_points(centre, _WORK_POINT_RADIUS, start, start + 90), centre, is_filled=True
        )
    figure.reserved.append(Box.around(centre).grown(_WORK_POINT_RADIUS))


def draw_break_line(figure: Figure, x: float, steel: Box, way: int) -> None:
    """Draw the line at which a part view is broken off, with a spike that starts out that way."""
    middle = complex(x, (steel.bottom + steel.top) / 2)
    kinks = (middle + complex(way * kink.real, kink.imag) for kink in _BREAK_KINKS)
    figure.line(complex(x, steel.bottom - _BREAK_OVERHANG), *kinks, complex(x, steel.top + _BREAK_OVERHANG))


def draw_slot_arrow(block: Figure, direction: complex) -> None:
    """Draw the direction of some slots under their call-out."""
    box = block.box
    centre = complex((box.left + box.right) / 2, box.bottom - _SLOT_ARROW_DROP)
    block.line(*(centre + point * direction for point in _SLOT_ARROW))


def write_under(figure: Figure, x: float, gap: float, text: Text, is_underlined: bool = True) -> None:
    """Write a title below the figure, centred on x."""
    box = figure.write(text, complex(x, figure.box.bottom - gap - text.height / 2)).box
    if is_underlined:
        y = box.bottom - _TITLE_UNDERLINE_GAP
        figure.line(complex(box.left, y), complex(box.right, y))
