"""What other trades ask of a beam: slab edges, nailer holes, hangers, stiffeners and room for pipes."""

from itertools import product

import numpy as np

from steelenv.jobs.generator.connections import stiffener_outline
from steelenv.jobs.generator.cuts import BOTTOM, TOP
from steelenv.jobs.generator.parts import Drill, Part, Z, box, shape
from steelenv.jobs.generator.site import Site, hole, slot
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import INCH, up_to
from steelenv.steel.section import Kind


def _spots(site: Site, beam: Part, half: float, count: int = 1) -> list[float]:
    """Up to so many free places along the beam, each with this much room either side."""
    found: list[float] = []
    for _ in range(8 * count):
        spot = site.between(0, beam.length, site.pick(1, 1, 0.5, 0.25))
        if len(found) < count and beam.is_free(spot - half, spot + half):
            beam.taken.append((spot - half, spot + half))
            found.append(spot)
    return found


def _at(beam: Part, x: float, y: float, z: float) -> Floats:
    return beam.pose.place((x, y, z))


def slab_edge(site: Site, beam: Part, out: Floats) -> None:
    """A bent plate or an angle on the top flange. It stops short of the end connections."""
    own, along = beam.shape, np.cross(out, Z)
    clear = up_to(max(high for low, high in beam.taken if low == 0) + 2, 3)
    length = min(-up_to(2 * clear - beam.length, 1), site.pick(120, 144, 192, 240))
    start = _at(beam, clear if along @ beam.pose.x > 0 else clear + length, 0, own.d)
    lap, is_bolted = own.gauge / 2 - 1.25, site.chance(0.6)
    if site.chance(0.3):
        section = shape(site.pick("L5X5X5/16", "L6X4X5/16", "L6X6X3/8", "L7X4X3/8", "L8X4X1/2"))
        heel = start + (lap + section.d) * out + length * along
        edge, upright, height = Part.bar(section, heel, -along, Z, length, "EDGE"), "leg B", section.bf - 1.5
    else:
        legs = site.between(6, 12, 0.25), site.between(4, 6.5, 0.25)
        edge = Part.bent(site.pick(3 / 16, 1 / 4, 1 / 4, 5 / 16, 3 / 8), legs, length, start + lap * out, out)
        upright, height = "plate", edge.shape.bf - site.pick(1.5, 2)
    site.add(edge, beam, welded=not is_bolted)
    if is_bolted:
        stations = _spaced(length, site.pick(36, 48, 60))
        points = [start + station * along + own.gauge / 2 * out for station in stations]
        bolt = site.pick(5 / 8, 3 / 4) if own.bf > 5 else 1 / 2
        site.bolt(
            [edge, beam], points, Z, bolt, site.pick(None, slot(bolt, along), slot(bolt, along, long=True))
        )
    if site.chance(0.5):  # for the wall's ties
        for station in _spaced(length - 6, site.pick(32, 48, 64)):
            edge.hole(upright, station + 3, height, hole(1 / 2))


def _spaced(length: float, spacing: float) -> list[float]:
    count = int((length - 6) / spacing) + 1
    first = -up_to(((count - 1) * spacing - length) / 2, 1)
    return [first + index * spacing for index in range(count)]


def nailer_holes(site: Site, beam: Part) -> None:
    """Staggered from side to side of the top flange."""
    side, drill = site.pick(-1, 1), hole(site.pick(1 / 2, 1 / 2, 5 / 8) if beam.shape.bf > 5 else 1 / 2)
    for station in _spaced(beam.length - 48, site.pick(48, 60, 72)):
        if beam.is_free(station + 22, station + 26):
            beam.hole(TOP, station + 24, side * beam.shape.gauge / 2, drill)
            beam.taken.append((station + 22, station + 26))
            side = -side


def hanger_holes(site: Site, beam: Part) -> None:
    bolt = site.pick(5 / 8, 3 / 4) if beam.shape.bf > 5 else 1 / 2
    drill = slot(bolt, np.array(beam.pose.x)) if site.chance(0.25) else hole(bolt)
    steps, sides = site.pick((0,), (0, 3), (0, 4), (0, 7.5)), site.pick((-1, 1), (-1, 1), (-1,), (1,))
    for spot in _spots(site, beam, 12, site.dice.randint(1, 3)):
        for step in steps:
            for side in sides:
                beam.hole(BOTTOM, spot + step, side * beam.shape.gauge / 2, drill)


def service_holes(site: Site, beam: Part) -> None:
    """In the web, for a pipe or for bolts of another trade's."""
    depth = beam.shape.d
    for spot in _spots(site, beam, 9, site.dice.randint(1, 2)):
        if site.chance(0.4):
            beam.hole("web", spot, depth - round(depth / 2), Drill(site.between(1.5, min(depth / 4, 4), 0.5)))
            continue
        drill, first = hole(site.pick(1 / 2, 5 / 8, 3 / 4)), site.between(3, depth / 2 - 1.5, 0.5)
        for step in site.pick((0,), (0, 3), (0, 4.5), (0, 3, 6)):
            for row in range((site.standards.edge > 1.3 and depth > 15 and 3) or 2):
                beam.hole("web", spot + step, depth - first - 3 * row, drill)


def bolt_field(site: Site, beam: Part) -> None:
    """Staggered rows in the web, for a bracket that another trade bolts on."""
    drill, first, step = hole(site.pick(5 / 8, 3 / 4)), site.between(3, 4, 0.25), site.pick(1.5, 2, 2.25)
    rows, columns = min(int((beam.shape.d - first - 2.5) / 2.25) + 1, 5), site.dice.randint(5, 8)
    for spot in _spots(site, beam, 15) if rows > 2 else ():
        for row, column in product(range(rows), range(columns)):
            if (row + column) % 2 == 0:
                beam.hole("web", spot + (column - 3) * step, beam.shape.d - first - 2.25 * row, drill)


def rod_notches(site: Site, beam: Part) -> None:
    """Round-ended, in a flange's edge, where rods or conduits pass."""
    own = beam.shape
    width, side, flange = site.pick(1, 1.25, 1.5, 2), site.pick(-1, 1), site.pick(TOP, TOP, BOTTOM)
    depth = width / 2 + site.pick(0.25, 0.5)
    if depth < (own.bf - own.tw) / 2 - 1:
        for spot in _spots(site, beam, 6, site.dice.randint(1, 4)):
            beam.u_notch(flange, complex(spot, side * own.bf / 2), -1j * side, width, depth)


def stiffeners(site: Site, beam: Part) -> None:
    """A pair under a post, whose holes are in the top flange."""
    own, thickness = beam.shape, site.pick(1 / 4, 3 / 8, 1 / 2)
    outline = stiffener_outline(own, -up_to((own.tw - own.bf) / 2, 0.25), up_to(own.k - own.tf, 0.25))
    for spot in _spots(site, beam, 9):
        for side in (-1, 1):
            out = side * beam.pose.axes[1]
            normal = np.cross(out, Z)
            origin = _at(beam, spot, side * own.tw / 2, own.d) - normal * thickness / 2
            site.add(Part.plate(thickness, outline, origin, out, normal), beam)
            for step in (-3, 3) if own.bf > 5 and thickness > 0.3 else ():
                beam.hole(TOP, spot + step, side * own.gauge / 2, hole(3 / 4))


def hanger_plate(site: Site, beam: Part) -> None:
    """Under the bottom flange, in line with the web."""
    half, drop, thickness = (
        site.between(2.5, 5, 0.25),
        site.between(4, 7, 0.25),
        site.pick(3 / 8, 1 / 2, 5 / 8),
    )
    taper = site.between(0.75, half - 1.5, 0.25)
    corners = [Corner(-half, 0), Corner(-half, -1), Corner(taper - half, -drop), Corner(half - taper, -drop)]
    corners += [Corner(half, -1), Corner(half, 0)]
    along, drill = np.array(beam.pose.x), hole(site.pick(5 / 8, 3 / 4, 7 / 8))
    normal = np.cross(along, Z)
    for spot in _spots(site, beam, 9, site.dice.randint(1, 2)):
        point = _at(beam, spot, 0, 0)
        plate = site.add(Part.plate(thickness, corners, point - normal * thickness / 2, along, normal), beam)
        for offset in (-1.5, 1.5) if half - taper > 2.6 else (0,):
            plate.drill(point + offset * along - (drop - 1.5) * Z, normal, drill)


def tee_hanger(site: Site, beam: Part) -> None:
    """A short tee under the bottom flange, with holes in its stem for rods."""
    section, length = shape(site.pick("WT4X12", "WT5X15", "WT6X17.5", "WT7X19")), site.between(6, 12, 0.5)
    along, drill, is_bolted = np.array(beam.pose.x), hole(site.pick(5 / 8, 3 / 4)), site.chance(0.5)
    across = np.cross(along, Z)
    for spot in _spots(site, beam, length / 2 + 4):
        start = _at(beam, spot - length / 2, 0, 0)
        tee = Part.bar(
            section, start - section.d / 2 * Z - section.bf / 2 * across, along, across, length, "HANGER"
        )
        site.add(tee, beam, welded=not (is_bolted := is_bolted and beam.shape.gauge == 3.5))
        for station in site.pick((length / 2,), (1.5, length - 1.5), (1.5, 4.5)):
            tee.drill(start + station * along - up_to(section.d - 1.75, 0.25) * Z, across, drill)
        if is_bolted:
            points = [
                start + x * along + side * 1.75 * across for x in (1.5, length - 1.5) for side in (-1, 1)
            ]
            site.bolt([tee, beam], points, Z, 5 / 8)


def tube_post(site: Site, beam: Part) -> None:
    """A stub on the top flange for a screen or a rail, with a drain at its foot."""
    section, height = (
        shape(site.pick("HSS3X3X1/4", "HSS4X3X1/4", "HSS4X4X1/4", "HSS5X3X5/16")),
        site.between(12, 36, 0.5),
    )
    along, across, drill = np.array(beam.pose.x), beam.pose.axes[1], hole(site.pick(1 / 2, 5 / 8))
    for spot in _spots(site, beam, 8):
        foot = _at(beam, spot, 0, beam.shape.d)
        post = site.add(Part.bar(section, foot - section.d / 2 * along, Z, along, height, "POST"), beam)
        post.drill(foot + 1.5 * Z, along, hole(1 / 2))
        for down in site.pick((2,), (2, 5), (1.5, 5.5), (2, 5, 8)):
            post.drill(foot + (height - down) * Z, across, drill)


def bracket(site: Site, beam: Part) -> None:
    """A short angle on the web, to carry a grating or a duct."""
    own, length = beam.shape, site.between(6, 16, 0.5)
    section = shape(site.pick("L3X3X1/4", "L4X3X1/4", "L4X4X1/4", "L5X3X1/4", "L5X3-1/2X5/16", "L6X4X5/16"))
    side = 1 if beam.kind is Kind.CHANNEL else site.pick(-1, 1)
    web = own.section.slabs[0].middle / INCH + side * own.tw / 2
    out, is_bolted = side * beam.pose.axes[1], site.chance(0.5)
    x, level = np.cross(out, -Z), own.d - site.between(2.5, 4, 0.5)
    for spot in (
        _spots(site, beam, length / 2 + 4, site.dice.randint(1, 2)) if level > section.bf + own.k else ()
    ):
        heel = _at(beam, spot, web, level) - x * length / 2
        angle = site.add(Part.bar(section, heel, x, -Z, length, "BRACKET"), beam, welded=not is_bolted)
        if is_bolted:
            gauge = section.bf - 1.25
            site.bolt([angle, beam], [heel + s * x - gauge * Z for s in (1.5, length - 1.5)], out, 3 / 4)
        if length > 9:
            angle.hole("leg A", 2, section.d - 1.5, slot(5 / 8, x), 90.0 * (length > 12))
            angle.hole("leg A", 2 + length // 2, section.d - 1.5, slot(5 / 8, x), 90.0 * (length > 12))
        if round(length * 2) % 3 == 0:
            angle.notch(
                "leg A", (length, section.d), [Corner(length, section.d - 1), Corner(length - 1, section.d)]
            )


def shim(site: Site, beam: Part) -> None:
    """A plain bearing plate under the beam."""
    a, b, thickness = site.between(3, 7, 0.5), up_to(beam.shape.bf + 1, 1) / 2, site.between(0.375, 1, 0.125)
    for spot in _spots(site, beam, a + 4):
        origin = _at(beam, spot, 0, -thickness)
        site.add(Part.plate(thickness, box(-a, -b, a, b), origin, np.array(beam.pose.x), Z), beam)


def add_extras(site: Site, beam: Part, is_covered: bool) -> None:
    """`is_covered` says that something lies on the top flange."""
    options = [service_holes, bolt_field, bracket]
    if beam.kind is Kind.BEAM:
        options += [
            hanger_holes,
            hanger_plate,
            shim,
            *[tee_hanger] * site.hollow,
            *[tube_post] * (site.hollow and not is_covered),
            *[rod_notches, stiffeners, nailer_holes] * (not is_covered),
        ]
    for extra in site.dice.sample(options, min(site.pick(0, 0, 1, 1, 2, 5), len(options))):
        extra(site, beam)
