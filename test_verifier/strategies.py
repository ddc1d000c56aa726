"""Hypothesis strategies for sound pieces of every kind, with every feature that the model has."""

from dataclasses import replace

from hypothesis import strategies as st

from steelenv.nc1.faces import nc1_faces
from steelenv.steel.contour import Bevel, Contour, Side, Vertex, tidy
from steelenv.steel.piece import Bend, Blind, Countersink, Element, Hole, Piece, Scribe, Stamp
from steelenv.steel.section import FLAT_KINDS, Kind, Section

BAY = 90
"""Each feature inside an element has this much of the length to itself."""


def sizes(low, high):
    return st.integers(round(low * 100), round(high * 100)).map(lambda hundredths: hundredths / 100)


labels = (
    st.text(st.characters(categories=("L", "N", "P", "S"), include_characters=" "), max_size=12)
    .map(str.strip)
    .filter(lambda text: "**" not in text)
)


@st.composite
def sections(draw):
    kind, name = draw(st.sampled_from(FLAT_KINDS)), "X" + draw(labels)
    depth, width = draw(sizes(260, 600)), draw(sizes(260, 420))
    web, flange = draw(sizes(4, 20)), draw(sizes(4, 20))
    if kind is Kind.PLATE:
        return Section.plate(name, width, web)
    return Section(kind, name, depth, width, web, flange, draw(sizes(0, 15)))


@st.composite
def corners(draw, x, q, free):
    """One corner of a rectangle, anticlockwise: square, or if it is free, clipped, rounded or coped."""
    at_start, at_bottom = x[1] > 0, q[1] > 0
    style = draw(st.sampled_from(["square", "clip", "round", "bite", "cope"])) if free else "square"
    a, b, r = draw(sizes(15, 60)), draw(sizes(15, 40)), draw(sizes(2, 13))
    path = {
        "square": [(0, 0, 0)],
        "clip": [(0, b, 0), (a, 0, 0)],
        "round": [(0, b, b), (b, 0, 0)],
        "bite": [(0, b, -a - b), (a, 0, 0)],
        "cope": [(0, b, 0), (a - r, b, -r), (a, b - r, 0), (a, 0, 0)],
    }[style]
    if at_start != at_bottom:
        path = [(u, v, radius) for (u, v, _), (*_, radius) in zip(path, path[-1:] + path[:-1], strict=True)][
            ::-1
        ]
    return [Vertex(tidy(x[0] + x[1] * u), tidy(q[0] + q[1] * v), tidy(radius)) for u, v, radius in path]


@st.composite
def bevels(draw, thickness):
    sides = draw(st.lists(st.sampled_from(Side), max_size=2, unique=True))
    return tuple(
        Bevel(side, draw(sizes(10, 45)), draw(sizes(1, thickness / len(sides) - 0.01))) for side in sides
    )


@st.composite
def elements(draw, section, slab, length):
    crossing = [other for other in section.slabs if other.normal != slab.normal]
    q0, q1 = slab.span
    free = [all(not other.low - 1 < q < other.high + 1 for other in crossing) for q in slab.span]
    ring = []
    for x, end in (((0, 1), 0), ((length, -1), 0), ((length, -1), 1), ((0, 1), 1)):
        ring += draw(corners(x, (slab.span[end], 1 - 2 * end), free[end]))
    ring[-1] = replace(ring[-1], bevels=draw(bevels(slab.thickness)))

    # The line of holes keeps clear of every crossing element.
    centred = any(q0 + 30 < other.middle < q1 - 30 for other in crossing)
    line = tidy(q0 + (q1 - q0) * (0.22 if centred else 0.5) + draw(sizes(-5, 5)))
    sides = st.sampled_from([face.near for face in nc1_faces(section).values() if face.slab == slab])
    holes, openings = [], []
    for bay in draw(st.lists(st.integers(1, int(length // BAY) - 2), max_size=4, unique=True)):
        x, diameter = tidy((bay + 0.5) * BAY + draw(sizes(-5, 5))), draw(sizes(8, 24))
        hole = Hole(x, line, diameter)
        match draw(st.sampled_from(["hole", "slot", "blind", "countersunk", "window", "disc"])):
            case "hole":
                holes.append(hole)
            case "slot":
                holes.append(replace(hole, travel=draw(sizes(2, 25)), angle=draw(sizes(0, 179.99))))
            case "blind":
                holes.append(replace(hole, blind=Blind(draw(sides), draw(sizes(1, slab.thickness - 0.5)))))
            case "countersunk":
                holes.append(replace(hole, countersinks=(Countersink(draw(sides), tidy(diameter + 6), 90),)))
            case "window":
                openings.append(Contour.rectangle(x - 25, line - diameter, x + diameter, line + 10))
            case "disc":
                openings.append(Contour.of([(x - diameter, line, diameter), (x + diameter, line, diameter)]))
    points = st.builds(Vertex, sizes(0, 200), sizes(0, 200), sizes(-50, 50))
    stamps = st.builds(Stamp, sides, sizes(0, 200), sizes(0, 200), sizes(0, 359), st.integers(5, 20), labels)
    scribes = st.builds(Scribe, sides, st.lists(points, min_size=1, max_size=3).map(tuple), st.booleans())
    marks = (tuple(draw(st.lists(marks, max_size=2))) for marks in (stamps, scribes))
    return Element(slab.name, Contour(tuple(ring)), tuple(openings), tuple(holes), *marks)


@st.composite
def pieces(draw):
    section, length = draw(sections()), draw(sizes(3 * BAY, 4000))
    point = st.tuples(sizes(0, 200), sizes(0, 200))
    bends = st.lists(st.builds(Bend, point, point, sizes(-120, 120), sizes(0, 30)), max_size=2)
    return Piece(
        draw(labels),
        section,
        tuple(draw(elements(section, slab, length)) for slab in section.slabs),
        tuple(draw(bends)) if section.kind is Kind.PLATE else (),
        *(draw(labels) for _ in range(4)),
        quantity=draw(st.integers(1, 999)),
        notes=tuple(draw(st.lists(labels.filter(bool), max_size=4))),
    )
