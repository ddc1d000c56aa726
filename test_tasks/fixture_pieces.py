"""The pieces of job S1 are detailed here, to try every feature. Run this file to write their NC1 files."""

import cmath
import math
from dataclasses import replace

from steelenv import lookup_shape, write_nc1
from steelenv.families.modelling.folders import FIXTURES
from steelenv.steel.contour import Bevel, Contour, Side, Vertex, tidy
from steelenv.steel.piece import Bend, Blind, Countersink, Hole, Piece, Scribe, Stamp
from steelenv.steel.section import Kind, Section
from test_verifier.round_pieces import ROUND_PIECES

SMALL, BOLT, BIG, ANCHOR = 17.46, 20.64, 23.81, 33.34
"""These are usual holes, of 11/16, 13/16, 15/16 and 1 5/16 inches."""
PITCH, COPE = 76.2, 12.7
"""Bolts are usually 3 inches apart, and a cope's corner has a radius of 1/2 inch."""
LOW, HIGH = Side.LOW, Side.HIGH


def spaced(first, count=1, step=PITCH):
    """Return evenly spaced positions."""
    return [first + index * step for index in range(count)]


def grid(xs, qs, diameter=BOLT, **more):
    """Return a hole at each position along the piece and each position across it."""
    return tuple(Hole(tidy(x), tidy(q), diameter, **more) for x in xs for q in qs)


def ring(centre, radius, angles, diameter):
    """Return holes on a circle, at angles in degrees."""
    points = (centre + cmath.rect(radius, math.radians(angle)) for angle in angles)
    return tuple(Hole(round(point.real, 2), round(point.imag, 2), diameter) for point in points)


def circle(x, q, radius):
    return Contour.of([(x - radius, q, radius), (x + radius, q, radius)])


def rounded(x0, q0, x1, q1, r):
    """Return a rectangle whose corners have the radius `r`."""
    bottom = [(x0, q0 + r, r), (x0 + r, q0), (x1 - r, q0, r), (x1, q0 + r)]
    return Contour.of([*bottom, (x1, q1 - r, r), (x1 - r, q1), (x0 + r, q1, r), (x0, q1 - r)])


def bevelled(contour, start, *bevels):
    """Return the contour with bevels on the edge that starts at a point."""
    return Contour(tuple(replace(v, bevels=bevels) if (v.x, v.q) == start else v for v in contour.vertices))


def plate(mark, thickness, outline, holes=(), bends=(), **more):
    """Return a plate. Its outline is a contour, a list of points, or a tuple of length and width."""
    if isinstance(outline, tuple):
        outline = Contour.rectangle(0, 0, *outline)
    elif isinstance(outline, list):
        outline = Contour.of(outline)
    _, q0, _, q1 = outline.bounds
    section = Section.plate(f"PL{thickness:g}X{q1 - q0:g}", tidy(q1 - q0), thickness)
    piece = Piece.stock(mark, section, 1).edit("plate", outline=outline, holes=holes, **more)
    return replace(piece, bends=bends, order="S1", grade="A36")


def member(mark, name, length, **holes):
    """Return a rolled piece. Each keyword names an element, such as `top_flange`, and gives its holes."""
    piece = replace(Piece.stock(mark, lookup_shape(name), length), order="S1", grade="A992")
    names = {element.name.lower().replace(" ", "_"): element.name for element in piece.elements}
    for keyword, drilled in holes.items():
        piece = piece.edit(names[keyword], holes=drilled)
    return piece


def coped(piece, top=(None, None), bottom=(None, None), radius=COPE):
    """Return the piece with copes. `top` and `bottom` each give the (length, depth) at its two ends."""
    web, *flanges = piece.elements
    length, depth, half = piece.length, piece.section.depth, piece.section.width / 2
    corners = [(0, 0, bottom[0]), (length, 0, bottom[1]), (length, depth, top[1]), (0, depth, top[0])]
    points = []
    for index, (x, z, cope) in enumerate(corners):
        if not cope:
            points.append((x, z))
            continue
        sx, sz = (-1 if x else 1), (-1 if z else 1)
        xi, zi = x + sx * cope[0], z + sz * cope[1]
        path = [(x, zi), (xi - sx * radius, zi), (xi, zi - sz * radius), (xi, z)]
        a, b, c, d = path[::-1] if index % 2 else path
        points += [a, (*b, -radius), c, d]
    for flange, (start, end) in zip(flanges, (top, bottom), strict=True):
        x0, x1 = start[0] if start else 0, length - (end[0] if end else 0)
        piece = piece.edit(flange.name, outline=Contour.rectangle(x0, -half, x1, half))
    return piece.edit(web.name, outline=Contour.of(points))


def redrawn(piece, name, points):
    """Return the piece with a new outline for the element of that name."""
    return piece.edit(name, outline=Contour.of(points))


def mitred(piece, rise):
    """Return the piece with its far end cut on a slope, so that the top is shorter by `rise`."""
    length, depth, tf = piece.length, piece.section.depth, piece.section.flange_thickness
    bevel = Bevel(HIGH, tidy(math.degrees(math.atan(rise / depth))), tf)
    for slab in piece.section.slabs:
        if slab.normal == "y":
            piece = redrawn(piece, slab.name, [(0, 0), (length, 0), (length - rise, depth), (0, depth)])
        else:
            end = round(length - rise * slab.low / depth, 2)
            outline = Contour.rectangle(0, slab.span[0], end, slab.span[1])
            piece = piece.edit(slab.name, outline=bevelled(outline, (end, tidy(slab.span[0])), bevel))
    return piece


def plates():
    yield plate("p1", 6.35, (152.4, 101.6))
    yield plate("p2", 9.52, (228.6, 114.3), grid(spaced(38.1, 3), [76.2]))
    yield plate("p3", 19.05, (355.6, 355.6), grid(spaced(50.8, 2, 254), spaced(50.8, 2, 254), ANCHOR))
    yield plate("p4", 12.7, (609.6, 203.2), grid(spaced(38.1, 8), spaced(31.75, 2, 139.7), BIG))
    yield plate("p5", 6.35, (76.2, 76.2), grid([38.1], [38.1], 26.99))
    yield plate("p6", 38.1, (88.9, 31.75))
    yield plate("p7", 10, (300, 180), grid(spaced(40, 3, 70), spaced(35, 2, 90), 18))

    clipped = [(0, 0), (190.5, 0), (190.5, 139.7), (31.75, 139.7), (0, 107.95)]
    yield plate("p8", 7.94, clipped, grid([66.68], [84.14]) + grid([141.29], [71.44]))
    stiffener = [(19.05, 0), (269.88, 0), (288.93, 19.05), (288.93, 95.25), (0, 95.25), (0, 19.05)]
    yield plate("p9", 9.52, stiffener)
    gusset = [
        (25.4, 0), (330.2, 0), (330.2, 50.8, -COPE), (342.9, 63.5), (482.6, 63.5), (558.8, 139.7),
        (558.8, 241.3), (647.7, 330.2), (520.7, 457.2), (431.8, 368.3), (330.2, 368.3), (279.4, 419.1),
        (279.4, 508), (152.4, 508), (76.2, 431.8), (76.2, 355.6), (0, 355.6), (0, 25.4),
    ]  # fmt: skip
    brace_line = ring(complex(300, 110), 150, [45], BIG) + ring(complex(300, 110), 226.2, [45], BIG)
    yield plate("p10", 12.7, gusset, brace_line + grid([44.45], spaced(88.9, 3)))
    yield plate("p11", 9.52, (304.8, 127), grid(spaced(38.1, 4), [82.55], travel=4.76, angle=90))
    slots = grid([60], [50], 18, travel=24) + grid([170], [70], 18, travel=30, angle=30)
    yield plate("p12", 10, (260, 140), slots + grid([225], [35], 14))
    yield plate(
        "p13", 15.88, circle(130, 130, 130), ring(complex(130, 130), 90, [10, 85, 150, 200, 300], BIG)
    )
    flange_holes = ring(complex(200, 200), 160, range(0, 360, 60), 22) + ring(
        complex(200, 200), 150, [20], 12
    )
    yield plate("p14", 20, circle(200, 200, 200), flange_holes, openings=(circle(200, 200, 105),))
    lug = [(0, 0), (177.8, 0), (177.8, 38.1), (127, 114.3, 50.8), (25.4, 114.3), (0, 38.1)]
    yield plate("p15", 19.05, lug, grid([76.2], [114.3], 39.69))
    window = rounded(110, 60, 290, 160, 20)
    yield plate("p16", 8, (420, 240), grid([35, 385], [35, 205], 18), openings=(window,))
    u_notch = [
        (0, 0),
        (254, 0),
        (254, 152.4),
        (114.3, 152.4),
        (114.3, 88.9, -19.05),
        (76.2, 88.9),
        (76.2, 152.4),
        (0, 152.4),
    ]
    yield plate("p17", 6.35, u_notch, grid([203.2], spaced(38.1, 2)))

    yield plate("p18", 6.35, (1524, 304.8), bends=(Bend((0, 203.2), (1524, 203.2), 90, 9.52),))
    bend = Bend((0, 95.25), (914.4, 95.25), 90, 12.7)
    yield plate("p19", 7.94, (914.4, 279.4), grid(spaced(152.4, 3, 279.4), [215.9], SMALL), (bend,))
    both_legs = grid(spaced(44.45, 3), [44.45, 190.5])
    yield plate("p20", 9.52, (254, 234.95), both_legs, (Bend((0, 133.35), (254, 133.35), 60, 15.88),))

    weld_prep = bevelled(
        Contour.of([(0, 0), (280, 0), (280, 170), (60, 170), (0, 90)]), (0, 0), Bevel(HIGH, 37.5, 17)
    )
    yield plate("p21", 20, weld_prep, grid([190], [120], 22))
    k_bevel = bevelled(Contour.rectangle(0, 0, 330, 200), (330, 0), Bevel(LOW, 45, 11), Bevel(HIGH, 45, 11))
    yield plate("p22", 25, k_bevel, grid(spaced(50, 2, 80), [50, 150], 26))
    sunk = grid([50, 160, 330], [40], 13.5, countersinks=(Countersink(HIGH, 26, 90),))
    yield plate("p23", 10, (400, 110), sunk)
    blind = grid([45], [40], 16, blind=Blind(HIGH, 12)) + grid([150], [85], 12, blind=Blind(LOW, 18))
    yield plate("p24", 25, (200, 130), blind + grid([110], [40], 22))
    marks = {
        "stamps": (Stamp(HIGH, 12, 12, 0, 10, "p25"),),
        "scribes": (Scribe(HIGH, (Vertex(100, 0), Vertex(100, 127))), Scribe(HIGH, (Vertex(150, 30),))),
    }
    yield plate("p25", 9.52, (241.3, 127), grid([241.3], [50.8], 25.4) + grid([50.8], [76.2]), **marks)
    dense = grid(spaced(40, 8, 60), spaced(40, 5, 60), 18)
    flush = grid([493], [305], 10, countersinks=(Countersink(HIGH, 18, 90),))
    yield plate("p26", 12, (520, 330), dense[:13] + dense[14:] + flush)
    sawn = bevelled(Contour.rectangle(0, 0, 300, 50), (300, 0), Bevel(HIGH, 60, 40))
    shallow = grid([110], [20], 8, countersinks=(Countersink(LOW, 12, 90),))
    yield plate("p27", 40, bevelled(sawn, (0, 50), Bevel(HIGH, 60, 40)), shallow)


def angles():
    length = 2895.6
    ends = grid(spaced(44.45, 3), [63.5]) + grid(spaced(length - 44.45, 3, -PITCH), [63.5], BIG)
    yield member("a1", "L4X4X5/16", length, leg_b=ends)
    yield member(
        "a2",
        "L4X3-1/2X5/16",
        215.9,
        leg_a=grid(spaced(31.75, 3), [63.5]),
        leg_b=grid(spaced(31.75, 3), [57.15]),
    )
    yield member("a3", "L3X3X1/4", 1828.8)
    strut = member("a4", "L5X5X3/8", 1168.4, leg_b=grid([228.6, 304.8, 1041.4, 1117.6], [69.85]))
    yield redrawn(
        strut,
        "leg B",
        [(0, 0), (1168.4, 0), (1168.4, 127), (114.3, 127), (114.3, 82.55, -COPE), (101.6, 69.85), (0, 69.85)],
    )
    slotted = grid(spaced(38.1, 4), [107.95], travel=26.99, angle=90)
    yield member("a5", "L6X4X3/8", 304.8, leg_a=slotted, leg_b=grid([76.2, 228.6], [63.5]))
    kicker = member("a6", "L3X3X1/4", 965.2, leg_b=grid([38.1], [44.45], SMALL))
    yield redrawn(kicker, "leg A", [(0, 0), (965.2, 0), (965.2, 19.05), (908.05, 76.2), (0, 76.2)])
    yield member("a7", "L6X6X1/2", 76.2, leg_a=grid([38.1], [88.9], BIG))
    stagger = grid(spaced(50.8, 3, 101.6), [57.15]) + grid(spaced(101.6, 3, 101.6), [120.65])
    yield member("a8", "L6X4X1/2", 2133.6, leg_a=stagger)
    yield member("a9", "L100X100X10", 640, leg_a=grid([40, 600], [55], 18), leg_b=grid([200], [55], 22))
    yield member("a10", "L4X4X1/4", 1524, leg_b=grid([50.8, 1473.2], [57.15]))


def beams():
    def bolts(length, depth, count, diameter=BOLT):
        return grid([44.45, length - 44.45], spaced(depth - PITCH, count, -PITCH), diameter)

    four = member("b1", "W18X35", 7315.2, web=bolts(7315.2, 449.58, 4))
    yield coped(four, top=((101.6, 38.1), (127, 44.45)), bottom=((101.6, 38.1), (127, 44.45)))

    notched = member("b2", "W12X26", 4267.2, web=bolts(4267.2, 309.88, 3))
    half = notched.section.width / 2
    notch = [(-19.05, 0, 0), (-19.05, 25.4, -19.05), (19.05, 25.4, 0), (19.05, 0, 0)]
    notches = [(x + dx, dy - half, radius) for x in spaced(533.4, 6, 609.6) for dx, dy, radius in notch]
    yield redrawn(notched, "top flange", [(0, -half), *notches, (4267.2, -half), (4267.2, half), (0, half)])

    gauge = [-69.85, 69.85]
    top, bottom = grid(spaced(2438.4, 4, 3048), gauge), grid([152.4, 228.6, 7620], gauge, BIG)
    yield member("b3", "W24X68", 15000, web=bolts(15000, 601.98, 6), top_flange=top, bottom_flange=bottom)
    yield member("b4", "W8X18", 2438.4)
    yield coped(member("b5", "W12X14", 3048, web=bolts(3048, 302.26, 3)), top=((95.25, 31.75), None))
    yield coped(member("b6", "W16X26", 6096, web=bolts(6096, 398.78, 4, BIG)), top=((114.3, 31.75),) * 2)

    one_sided = member("b7", "W10X33", 2743.2, web=bolts(2743.2, 247.142, 2))
    half = one_sided.section.width / 2
    block = [
        (0, -half),
        (2743.2, -half),
        (2743.2, half),
        (139.7, half),
        (139.7, 34.93, -COPE),
        (127, 22.23),
        (0, 22.23),
    ]
    yield redrawn(one_sided, "bottom flange", block)
    yield mitred(member("b8", "W14X22", 3352.8, web=grid([50.8], spaced(100, 3))), 115.9)

    skewed = member("b9", "W10X22", 1981.2, web=grid([114.3, 1930.4], spaced(90, 2)))
    half, depth = skewed.section.width / 2, skewed.section.depth
    for flange in ("top flange", "bottom flange"):
        skewed = redrawn(skewed, flange, [(0, -half), (1981.2, -half), (1981.2, half), (84.32, half)])
    yield redrawn(skewed, "web", [(40.4, 0), (1981.2, 0), (1981.2, depth), (40.4, depth)])

    ducts = (rounded(1200, 170, 1650, 370, 25.4), circle(3400, 270, 101.6))
    yield member("b10", "W21X44", 5486.4, web=bolts(5486.4, 525.78, 5)).edit("web", openings=ducts)
    splice = grid(spaced(3581.4, 3), [-69.85, 69.85], BIG)
    yield member(
        "b11", "W10X49", 3810, web=grid([2743.2], [88.9, 165.1]), top_flange=splice, bottom_flange=splice
    )
    yield member(
        "b12",
        "IPE240",
        3200,
        web=grid([50, 3150], [85, 155], 18, travel=22),
        top_flange=grid([900], [34], 14),
    )
    yield coped(
        member("b13", "HEA200", 1850, web=grid([35], [60, 120], 18)), top=((100, 30), None), radius=10
    )
    yield member("b14", "HEB120", 420, bottom_flange=grid([50, 130], [-35, 35], 14))
    grazing = grid([300, 376.2], [-22, 22], SMALL)
    yield member("b15", "W12X16", 1219.2, top_flange=grazing, web=grid([900], [150]))
    yield coped(member("b16", "W8X10", 1066.8), bottom=(None, (88.9, 28.58)), radius=3)

    # Shorter than it is wide, with one end a tenth of a degree out of square, as exporters leave some.
    stub = mitred(member("b17", "HEA220", 170), 70)
    for element in stub.elements:
        corners = element.outline.vertices
        skewed = [0.002 * (110 - (0 if element.name == "web" else corner.q)) for corner in corners]
        moved = (v if v.x else replace(v, x=tidy(x)) for v, x in zip(corners, skewed, strict=True))
        stub = stub.edit(element.name, outline=Contour(tuple(moved)))
    yield stub


def others():
    yield member("c1", "C10X15.3", 2590.8, web=grid([44.45, 2546.35], spaced(88.9, 2)))
    yield coped(member("c2", "C12X20.7", 1905, web=grid([44.45], spaced(76.2, 3))), top=((101.6, 38.1), None))
    yield mitred(member("c3", "MC12X10.6", 3657.6, web=grid(spaced(304.8, 4, 279.4), [200], 14.29)), 193.96)
    sunk = grid([100, 400], [80], 9, countersinks=(Countersink(HIGH, 16, 90),))
    yield member("c4", "UPN160", 1100, web=sunk, top_flange=grid([60, 1040], [-5], 14))
    yield member("t1", "WT6X13", 1371.6, flange=grid(spaced(38.1, 2), [38.1, 126.75]))
    hanger = member(
        "t2",
        "WT7X21.5",
        355.6,
        stem=grid(spaced(63.5, 3), [-41.28]),
        flange=grid([76.2, 279.4], [31.75, 171.45], BIG),
    )
    half = hanger.section.depth / 2
    yield redrawn(hanger, "stem", [(0, -half), (279.4, -half), (355.6, 20), (355.6, half), (0, half)])
    yield member("t3", "WT5X11", 762)
    through = grid([76.2, 2362.2], [76.2])
    yield member("h1", "HSS6X4X1/4", 2438.4, near_wall=through, far_wall=through)
    yield mitred(member("h2", "HSS4X4X1/4", 1117.6, top_wall=grid([152.4], [0], 14.29)), 101.6)
    brace = member("h3", "HSS5X5X3/8", 3352.8, near_wall=grid([609.6], [63.5], 26.99))
    knife = [
        (0, -63.5),
        (3352.8, -63.5),
        (3352.8, 63.5),
        (0, 63.5),
        (0, 7.94),
        (203.2, 7.94, -7.94),
        (203.2, -7.94),
        (0, -7.94),
    ]
    yield redrawn(redrawn(brace, "top wall", knife), "bottom wall", knife)
    yield member("h4", "RHS100X50X4", 900)
    # Their walls are thinner than twice the limit on an outline.
    for mark, depth, width, wall in (("h5", 80, 80, 3), ("h6", 60, 30, 2.5)):
        section = Section(Kind.TUBE, f"RHS{depth}X{width}X{wall}", depth, width, wall, wall)
        yield replace(Piece.stock(mark, section, 700), order="S1", grade="S275")


PIECES = {piece.mark: piece for group in (plates, angles, beams, others) for piece in group()} | ROUND_PIECES

if __name__ == "__main__":
    FIXTURES.mkdir(parents=True, exist_ok=True)
    for mark, piece in PIECES.items():
        write_nc1(piece, FIXTURES / f"{mark}.nc1")
