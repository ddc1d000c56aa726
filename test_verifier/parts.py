"""Sample pieces, each written twice by different means: as NC1 text and as a CadQuery solid.

Solids are in the frames of docs/nc1.md. Keyword arguments introduce one fault each.
"""

import math

import cadquery as cq

BOLT, BIG = 20.64, 23.81
FAR = 400  # longer than any section is wide


def nc1(mark, profile, code, sizes, outlines=(), holes=()):
    """sizes: length, height, flange width, tf, tw, radius. Points: (x, q) or (x, q, radius)."""
    lines = ["ST", *(f"  {v}" for v in ("J1", mark, 1, mark, "A36", 1, profile, code))]
    lines += [f"  {v:9.2f}" for v in (*sizes, 0, 0, 0, 0, 0, 0)] + [""] * 4
    for face, points in dict(outlines).items():
        lines.append("AK")
        for x, q, radius in ((*p, 0)[:3] for p in (*points, points[0][:2])):
            lines.append(f"  {face} {x:10.2f}u {q:9.2f} {radius:9.2f}")
    for face, x, q, diameter, *slot in holes:
        tail = " 0.00l {:.2f} 0.00 {:.2f}".format(*slot) if slot else ""
        lines += ["BO", f"  {face} {x:10.2f}s {q:9.2f} {diameter:9.2f}{tail}"]
    return "\n".join([*lines, "EN", ""])


def rectangle(x0, x1, width):
    return [(x0, 0), (x1, 0), (x1, width), (x0, width)]


def bore(diameter, start, direction, length):
    return cq.Solid.makeCylinder(diameter / 2, length, cq.Vector(*start), cq.Vector(*direction))


def box(x0, x1, y0, y1, z0, z1):
    return cq.Solid.makeBox(x1 - x0, y1 - y0, z1 - z0, (x0, y0, z0))


def cut(body, tools):
    tools = list(tools)
    return body.cut(*tools).clean() if tools else body


def posed(shape):
    return shape.rotate((0, 0, 0), (1, 2, 3), 71).translate(cq.Vector(-900, 4321, 77))


def cope(x_end, x_in, z_edge, z_in, corner="round", radius=12.7):
    """A cutter along Y that removes the corner (x_end, z_edge) as far as (x_in, z_in)."""
    sx, sz = math.copysign(1, x_in - x_end), math.copysign(1, z_in - z_edge)
    a, b = (x_in, z_in - sz * radius), (x_in - sx * radius, z_in)
    path = cq.Workplane("XZ").moveTo(x_end - sx, z_edge - sz).lineTo(x_in, z_edge - sz).lineTo(*a)
    inset = {"round": radius * (1 - math.sqrt(0.5)), "reversed": radius * math.sqrt(0.5)}
    if corner == "square":
        path = path.lineTo(x_in, z_in).lineTo(*b)
    else:
        path = path.threePointArc((x_in - sx * inset[corner], z_in - sz * inset[corner]), b)
    return path.lineTo(x_end - sx, z_in).close().extrude(FAR, both=True).val()


def rolled(points, length, roots, fillet):
    body = cq.Workplane("YZ").polyline(points).close().extrude(length)
    for y, z in roots if fillet else ():
        body = body.edges("|X").edges(cq.NearestToPointSelector((length / 2, y, z))).fillet(fillet)
    return body.val()


def angle_stock(length, a, b, t, fillet=0):
    return rolled([(0, 0), (a, 0), (a, t), (t, t), (t, b), (0, b)], length, [(t, t)], fillet)


def beam_stock(length, d, bf, tf, tw, fillet=0):
    half = [(bf / 2, 0), (bf / 2, tf), (tw / 2, tf), (tw / 2, d - tf), (bf / 2, d - tf), (bf / 2, d)]
    roots = [(s * tw / 2, z) for s in (1, -1) for z in (tf, d - tf)]
    return rolled(half + [(-y, z) for y, z in reversed(half)], length, roots, fillet)


def across(holes):
    """Bores along Y, through a web or an angle's leg B, from (x, z, diameter)."""
    return [bore(d, (x, -30, z), (0, 1, 0), 60) for x, z, d in holes]


# A plate with a clipped corner.
CLIPPED = [(0, 0), (203.2, 0), (203.2, 152.4), (34.92, 152.4), (0, 117.47)]
PLATE_HOLES = [(69.53, 87.27, BOLT), (145.15, 77.9, BOLT)]
PLATE = nc1(
    "p1",
    "PL1/4X6",
    "B",
    (203.2, 152.4, 6.35, 6.35, 6.35, 0),
    {"v": CLIPPED},
    [("v", *h) for h in PLATE_HOLES],
)


def plate(outline=CLIPPED, holes=PLATE_HOLES, t=6.35, depth=FAR):
    body = cq.Workplane().polyline(outline).close().extrude(t).val()
    return cut(body, (bore(d, (x, y, 0), (0, 0, 1), depth) for x, y, d in holes))


# An equal-leg brace: four small holes at one end, four large ones placed alike at the other.
STATIONS = (50.8, 127, 203.2, 279.4)


def brace_holes(near=BOLT, far=BIG, length=3146.7):
    return [(x, 50.8, near) for x in STATIONS] + [(length - x, 50.8, far) for x in STATIONS]


BRACE = nc1(
    "a1", "L4X4X1/4", "L", (3146.7, 101.6, 101.6, 6.35, 6.35, 9.52), holes=[("u", *h) for h in brace_holes()]
)


def brace(near=BOLT, far=BIG, length=3146.7, fillet=0):
    stock = angle_stock(length, 101.6, 101.6, 6.35, fillet)
    return cut(stock, across(brace_holes(near, far, length)))


# An angle whose only handed feature is a cope in leg B.
STRUT_HOLES = [(x, 63.5, BOLT) for x in (200, 276.2, 745.3, 821.5)]
STRUT = nc1(
    "a2",
    "L5X5X3/8",
    "L",
    (1021.5, 127, 127, 9.52, 9.52, 12.7),
    {
        "v": rectangle(0, 1021.5, 127),
        "u": [
            (0, 0),
            (1021.5, 0),
            (1021.5, 127),
            (101.6, 127),
            (101.6, 88.9, -12.7),
            (88.9, 76.2),
            (0, 76.2),
        ],
    },
    [("u", *h) for h in STRUT_HOLES],
)


def strut(corner="round", fillet=0):
    stock = angle_stock(1021.5, 127, 127, 9.52, fillet)
    return cut(stock, [cope(0, 101.6, 127, 76.2, corner), *across(STRUT_HOLES)])


# A W21X44 coped top and bottom at both ends.
W21 = (11168.1, 525.78, 165.1, 11.43, 8.89)
COPED_HOLES = [(x, 449.58 - 76.2 * i, BOLT) for x in (50.8, 11117.3) for i in range(5)]
COPED = nc1(
    "B1",
    "W21X44",
    "I",
    (*W21, 12.7),
    {
        "v": [
            (114.3, 0),
            (11053.8, 0),
            (11053.8, 25.4, -12.7),
            (11066.5, 38.1),
            (11168.1, 38.1),
            (11168.1, 487.68),
            (11066.5, 487.68, -12.7),
            (11053.8, 500.38),
            (11053.8, 525.78),
            (114.3, 525.78),
            (114.3, 500.38, -12.7),
            (101.6, 487.68),
            (0, 487.68),
            (0, 38.1),
            (101.6, 38.1, -12.7),
            (114.3, 25.4),
        ],
        "o": rectangle(114.3, 11053.8, 165.1),
        "u": rectangle(114.3, 11053.8, 165.1),
    },
    [("v", *h) for h in COPED_HOLES],
)


def coped(corner="round", holes=COPED_HOLES, fillet=0, radius=12.7):
    copes = [
        cope(*xs, *zs, corner, radius)
        for xs in ((0, 114.3), (11168.1, 11053.8))
        for zs in ((0, 38.1), (525.78, 487.68))
    ]
    return cut(beam_stock(*W21, fillet), copes + across(holes))


# A W12X14 with holes and a notch on one side of its top flange: it has a hand.
W12 = (1571.62, 302.26, 100.84, 5.71, 5.08)
LIGHT_HOLES = [(x, 226.06 - 76.2 * i, BIG) for x in (50.8, 1520.82) for i in range(3)]
LIGHT = nc1(
    "B2",
    "W12X14",
    "I",
    (*W12, 7.62),
    {
        "v": rectangle(0, 1571.62, 302.26),
        "u": rectangle(0, 1571.62, 100.84),
        "o": [
            (0, 0),
            (0, 100.84),
            (1571.62, 100.84),
            (1571.62, 0),
            (950, 0),
            (950, 25.4),
            (900, 25.4),
            (900, 0),
        ],
    },
    [("v", *h) for h in LIGHT_HOLES] + [("o", x, 21.85, BOLT) for x in (400, 476.2)],
)


def light(tf=5.71, tw=5.08, fillet=0, notch=True, drill=20, gauge=28.57):
    tools = across(LIGHT_HOLES) + [bore(BOLT, (x, gauge, 303), (0, 0, -1), drill) for x in (400, 476.2)]
    tools += [box(900, 950, 25.02, 60, 280, 310)] if notch else []
    return cut(beam_stock(*W12[:3], tf, tw, fillet), tools)
