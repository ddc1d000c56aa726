"""A beam between two supports, with the fittings and cuts that its two connections call for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steelenv.jobs.generator import cuts
from steelenv.jobs.generator.cuts import BOTTOM, TOP
from steelenv.jobs.generator.parts import Part, Shape, Z, box, shape
from steelenv.jobs.generator.site import BOLTS, Site, slot
from steelenv.steel.assembly import Floats
from steelenv.steel.corners import Corner
from steelenv.steel.inches import INCH, inches, up_to
from steelenv.steel.section import Kind

END_PLATE = 3 / 8


@dataclass(frozen=True)
class Bearing:
    """Where a beam's line meets its support's centre line, at the top of steel, and how they are joined."""

    support: Part
    point: Floats
    connect: "Connect"


@dataclass
class End:
    """One end of a beam. Its own axes run along the beam from the support's face, to its left, and up."""

    beam: Part
    index: int
    support: Part
    origin: Floats
    along: Floats
    gap: float
    slope: float
    """How far the support's face comes forward for each inch to the left."""
    is_in_web: bool

    @property
    def left(self) -> Floats:
        return np.cross(Z, self.along)

    def at(self, forward: float, left: float, down: float) -> Floats:
        return np.asarray(self.origin + forward * self.along + left * self.left - down * Z)

    def side(self, left: float) -> int:
        """The sign of the beam's own y on that side."""
        return 1 if (left > 0) != bool(self.index) else -1

    @property
    def is_on_beam(self) -> bool:
        return self.support.role != "COLUMN"


Connect = Callable[[Site, End], None]


def frame_beam(site: Site, section: Shape, start: Bearing, finish: Bearing) -> Part:
    span = float(np.linalg.norm(finish.point - start.point))
    along = (finish.point - start.point) / span
    seats = [_seat(site, section, bearing, way) for bearing, way in ((start, along), (finish, -along))]
    (first, *_), (last, *_) = seats
    offset = section.section.slabs[0].middle / INCH * np.cross(Z, along)  # a channel's web is off its centre
    origin = start.point + (first + seats[0][1]) * along - section.d * Z - offset
    beam = site.add(
        Part.bar(section, origin, along, Z, span - first - last - seats[0][1] - seats[1][1], "BEAM")
    )
    beam.taken += [(0, 14), (beam.length - 14, beam.length)]
    for index, (bearing, way) in enumerate(((start, along), (finish, -along))):
        face, gap, slope, is_in_web = seats[index]
        station = bearing.support.station(bearing.point)
        bearing.support.taken.append((station - 7, station + 7))
        end = End(beam, index, bearing.support, bearing.point + face * way, way, gap, slope, is_in_web)
        _clear(site, end, face)
        bearing.connect(site, end)
    return beam


def _seat(site: Site, section: Shape, bearing: Bearing, along: Floats) -> tuple[float, float, float, bool]:
    """How far off the support's face is, the gap before the beam, the face's slope, and if it is a web."""
    support = bearing.support
    _, y, z = support.pose.axes
    is_in_web = abs(y @ along) > abs(z @ along)
    normal = y if is_in_web else z
    half = (
        (support.shape.bf if support.kind is Kind.TUBE else support.shape.tw)
        if is_in_web
        else support.shape.d
    )
    cosine = float(normal @ along)
    slope = round(-float(normal @ np.cross(Z, along)) / cosine, 9)
    gap = END_PLATE if bearing.connect is end_plate else site.standards.gap + abs(slope) * section.tw / 2
    return half / 2 / abs(cosine), gap, slope, bool(is_in_web) and support.kind is not Kind.TUBE


def _clear(site: Site, end: End, face: float) -> None:
    """Cut the beam's flanges to miss the support's."""
    beam, own, other, step = end.beam, end.beam.shape, end.support.shape, site.standards.step
    if end.support.kind is Kind.TUBE and own.bf > min(other.d, other.bf) + 0.9:
        cuts.block(beam, end.index, 2, min(other.d, other.bf) / 2 - 0.25)  # to miss the beam on the next face
    if not end.is_in_web:
        return
    reach = face * other.bf / other.tw - face + abs(end.slope) * own.tw / 2
    length = up_to(reach - end.gap + 0.5, step)
    if not end.is_on_beam:
        if (room := other.d / 2 - other.tf - 0.5) < own.bf / 2:
            cuts.block(beam, end.index, length, min(-up_to(-room, 0.25), up_to(own.bf / 2, 0.25) - 1))
        return
    cuts.cope(beam, TOP, end.index, length, up_to(max(own.k, other.k, own.tf + 0.625), step))
    if own.d > other.d - other.k:
        cuts.cope(
            beam, BOTTOM, end.index, length, up_to(max(own.d - other.d + other.k, own.tf + 0.625), step)
        )
    for flange in (TOP, BOTTOM) if end.slope else ():
        cuts.skew(beam, flange, end.index, end.side(end.slope), abs(end.slope))


def _rows(site: Site, end: End, less: float = 0.0) -> list[float]:
    """Down from the top of steel: as many as the web has room for, or one fewer."""
    own, rules = end.beam.shape, site.standards
    tip = end.beam.length * end.index
    floor = min(corner.q for corner in end.beam.corners("web") if abs(corner.x - tip) < 1e-6)
    room = own.d - max(own.k, floor) - rules.top - rules.edge - less
    count = max(int(room / rules.pitch + 1e-6) + 1, 2)
    count -= count > 3 and (round(own.d) + round(rules.end * 4)) % 2
    return [rules.top + row * rules.pitch for row in range(count)]


def _thickness(site: Site, end: End) -> float:
    return min(
        max(up_to(end.beam.shape.tw + 0.04, 1 / 16), 1 / 4 if site.standards.bolt < 0.8 else 5 / 16), 0.5
    )


def _web_side(end: End) -> int:
    """Left or right. A channel is bolted by its back; other beams keep to one side of the building."""
    if end.beam.kind is Kind.CHANNEL:
        return 1 if end.side(1) > 0 else -1
    return (-1 if end.slope > 0 else 1) if end.slope else (1 if end.left @ (1, 1, 0) > 0 else -1)


def _web_plate(site: Site, end: End, corners: list[Corner], thickness: float) -> Part:
    """Beside the web, and welded to the support. Its corners are forward and up from the top of steel."""
    side, half = _web_side(end), end.beam.shape.tw / 2
    faces = sorted((side * half, side * (half + thickness)))
    origin = end.at(max(end.slope * face for face in faces), faces[1], 0)
    return site.add(Part.plate(thickness, corners, origin, end.along, -end.left), end.support)


def tab(site: Site, end: End, lines: int = 1, slotted: bool = False, clipped: float = 0.0) -> None:
    rules, rows = site.standards, _rows(site, end)
    columns = [end.gap + rules.end + line * rules.pitch for line in range(lines)]
    width = up_to(columns[-1] + abs(end.slope) * end.beam.shape.tw / 2 + 1.5 + 0.25 * slotted, 0.5)
    top, bottom = rules.edge - rows[0], -rows[-1] - rules.edge
    corners = box(0, bottom, width, top)
    if clipped:
        corners[1:2] = [Corner(width - clipped, bottom), Corner(width, bottom + clipped)]
    plate = _web_plate(site, end, corners, _thickness(site, end))
    points = [end.at(column, 0, row) for column in columns for row in rows]
    site.bolt(
        [plate, end.beam], points, end.left, first=slot(rules.bolt, end.along) if slotted else None, snap=True
    )


def slotted_tab(site: Site, end: End) -> None:
    tab(site, end, slotted=True)


def clipped_tab(site: Site, end: End) -> None:
    tab(site, end, slotted=site.standards.edge > 1.3, clipped=0.75)


def double_tab(site: Site, end: End) -> None:
    tab(site, end, lines=2)


def stiffener_outline(section: Shape, width: float, clip: float) -> list[Corner]:
    """Between the flanges, out from the web and up from the top of steel. The clips miss the fillets."""
    top = -section.tf
    bottom = top + up_to(2 * section.tf - section.d + 1 / 32, 1 / 16)
    lower = [Corner(0, bottom + clip), Corner(clip, bottom), Corner(width, bottom)]
    return [*lower, Corner(width, top), Corner(clip, top), Corner(0, top - clip)]


def stiffener_tab(site: Site, end: End) -> None:
    """A tab of the girder's full depth. The beam's bottom flange is cut and chipped to pass it."""
    rules, rows, girder, beam = site.standards, _rows(site, end), end.support.shape, end.beam
    line = end.gap + rules.end
    width = up_to(max(line + 1.5, (girder.bf - girder.tw) / 2 - 0.25), 0.25)
    if girder.tf < beam.shape.tf or cuts.flange_end(beam, BOTTOM, end.index) or beam.kind is Kind.CHANNEL:
        tab(site, end)
        return
    outline = stiffener_outline(girder, width, up_to(girder.k - girder.tf, 0.25))
    plate = _web_plate(site, end, outline, _thickness(site, end))
    length = up_to(width - end.gap + 0.5, rules.step)
    cuts.trim(beam, BOTTOM, end.index, end.side(_web_side(end)), length, beam.shape.tw / 2)
    site.bolt(
        [plate, beam], [end.at(line, 0, row) for row in rows], end.left, first=slot(rules.bolt, end.along)
    )


def _clip(site: Site, end: End, side: int, top: float, bottom: float) -> Part:
    """An angle with its heel in the corner between the beam's web and the support, and leg A outstanding."""
    legs = "4X4" if site.standards.gauge > 5 and site.standards.end > 1.6 else "4X3-1/2"
    section = shape(f"L{legs}X{inches(min(round(_thickness(site, end) * 16), 6))}")
    out = side * end.left
    x = np.cross(out, end.along)
    origin = end.at(0, side * end.beam.shape.tw / 2, top if x[2] < 0 else bottom)
    return Part.bar(section, origin, x, end.along, bottom - top, "CLIP")


def clips(site: Site, end: End, bolted: bool = False, staggered: bool = False) -> None:
    rules = site.standards
    stagger = rules.pitch / 2 * (staggered and len(_rows(site, end, rules.pitch / 2)) > 2)
    rows = _rows(site, end, stagger)
    pair = [_clip(site, end, side, rows[0] - rules.edge, rows[-1] + stagger + rules.edge) for side in (1, -1)]
    for side, clip in zip((1, -1), pair, strict=True):
        site.add(clip, end.beam, welded=not bolted)
        points = [end.at(0, side * rules.gauge / 2, row) for row in rows]
        site.bolt([clip, end.support], points, end.along, snap=True)
    if bolted:
        line = min(end.gap + rules.end, pair[0].shape.bf - 1.25)
        site.bolt([*pair, end.beam], [end.at(line, 0, row + stagger) for row in rows], end.left)


def bolted_clips(site: Site, end: End) -> None:
    clips(site, end, bolted=True)


def staggered_clips(site: Site, end: End) -> None:
    clips(site, end, bolted=True, staggered=True)


def single_angle(site: Site, end: End) -> None:
    rules, rows = site.standards, _rows(site, end)
    clip = site.add(
        _clip(site, end, _web_side(end), rows[0] - rules.edge, rows[-1] + rules.edge), end.support
    )
    points = [end.at(min(end.gap + rules.end, clip.shape.bf - 1.375), 0, row) for row in rows]
    site.bolt([clip, end.beam], points, end.left, first=slot(rules.bolt, end.along))


def end_plate(site: Site, end: End) -> None:
    rules, rows = site.standards, _rows(site, end)
    half = rules.gauge / 2 + 1.25
    corners = box(-half, -rows[-1] - rules.edge, half, rules.edge - rows[0])
    plate = site.add(Part.plate(END_PLATE, corners, end.origin, end.left, end.along), end.beam)
    points = [end.at(0, side * rules.gauge / 2, row) for side in (-1, 1) for row in rows]
    site.bolt([plate, end.support], points, end.along)


def moment(site: Site, end: End) -> None:
    """A tab for the shear, and a plate bolted to each flange if that is wide enough."""
    tab(site, end, slotted=True)
    rules, own = site.standards, end.beam.shape
    if (own.bf - own.gauge) / 2 < BOLTS[rules.bolt][3]:
        return
    count = 3 + round(own.d) // 8
    lines = [end.gap + 2 + row * rules.pitch for row in range(count)]
    length, root, tip = (
        up_to(lines[-1] + 1.5, 0.25),
        up_to(end.support.shape.bf - 1.5, 1) / 2,
        own.gauge / 2 + 1.5,
    )
    corners = box(0, -tip, length, tip)
    if root > tip + 0.4:
        half = [Corner(0, -root), Corner(3, -root), Corner(length, -tip)]
        corners = [*half, *(Corner(c.x, -c.q) for c in half[::-1])]
    thickness = up_to(own.tf + 1 / 8, 1 / 8)
    for down, level in ((0, 0), (own.d + thickness, own.d)):
        plate = site.add(Part.plate(thickness, corners, end.at(0, 0, down), end.along, Z), end.support)
        points = [end.at(line, side * own.gauge / 2, level) for line in lines for side in (-1, 1)]
        site.bolt([plate, end.beam], points, Z)
    end.beam.taken.append((end.beam.length - length - 3, end.beam.length) if end.index else (0, length + 3))


def seated(site: Site, end: End) -> None:
    """A tab, and an angle under the beam for it to land on."""
    tab(site, end)
    own, rules = end.beam.shape, site.standards
    length = up_to(max(own.gauge, rules.gauge) + 2.5, 1)
    section = shape(("L6X4X3/8", "L6X4X1/2", "L5X3-1/2X3/8")[round(own.d) % 3])
    x = np.cross(-Z, end.along)
    seat = Part.bar(section, end.at(0, 0, own.d) - x * length / 2, x, end.along, length, "SEAT")
    site.add(seat, end.support, welded=False)
    rows = (2.25, 4.75) if section.d > 5.5 else (3,)
    points = [end.at(0, side * rules.gauge / 2, own.d + row) for side in (-1, 1) for row in rows]
    site.bolt([seat, end.support], points, end.along)
    points = [end.at(2.25, side * own.gauge / 2, own.d) for side in (-1, 1)]
    site.bolt([seat, end.beam], points, Z, bolt=5 / 8, first=slot(5 / 8, end.along))


TABS = (tab, slotted_tab, clipped_tab)
BOLTED_THROUGH = (clips, bolted_clips, staggered_clips, end_plate)
