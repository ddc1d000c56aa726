"""Lays out the building: a grid of columns, girders along X, and beams along Y between them."""

import math
import random
from itertools import accumulate, pairwise, product

import numpy as np

from steelenv.jobs.generator import connections as joined
from steelenv.jobs.generator.bracing import brace_bay
from steelenv.jobs.generator.columns import Column, ColumnType, stand_column
from steelenv.jobs.generator.connections import BOLTED_THROUGH, TABS, Bearing, Connect, frame_beam
from steelenv.jobs.generator.extras import add_extras, slab_edge
from steelenv.jobs.generator.parts import Part, Shape, X, Y, Z, shape
from steelenv.jobs.generator.site import Site, Standards
from steelenv.steel.assembly import Floats
from steelenv.steel.section import Kind

_COLUMNS = ("W10X33", "W10X49", "W12X40", "W12X53", "W12X65", "W14X61", "W14X90")
_TUBES = ("HSS6X6X3/8", "HSS8X8X3/8", "HSS8X6X1/2", "HSS10X10X1/2")
_GIRDERS = ["W16X31", "W16X40", "W18X35", "W18X40", "W18X50"]
_GIRDERS += ["W21X44", "W21X50", "W21X62", "W24X55", "W24X68"]
_BEAMS = ["W10X12", "W10X22", "W12X14", "W12X19", "W12X26", "W12X40"]
_BEAMS += ["W14X22", "W14X30", "W14X43", "W16X26", "W16X31", "W18X35"]
_CHANNELS = ("C10X15.3", "C12X20.7", "C12X25", "MC10X22", "MC12X14.3", "C15X33.9")


class Building:
    def __init__(self, seed: int, bays: int, hollow: bool) -> None:
        dice = random.Random(seed if seed >= 0 else str(seed))  # or the sign would be dropped
        site = self.site = Site(dice, Standards.draw(dice), hollow)
        storeys = min(site.pick(1, 2, 2, 3), max(bays // 2, 1))
        across = max(round(math.sqrt(bays / storeys / 1.6)), 1)
        along = max(round(bays / storeys / across), 1)
        self.xs = list(accumulate([0, *(site.between(216, 360, site.pick(12, 6, 1)) for _ in range(along))]))
        self.ys = list(accumulate([0, *(site.between(156, 312, site.pick(12, 4, 1)) for _ in range(across))]))
        self.levels = list(accumulate(site.between(132, 180, 2) for _ in range(storeys)))
        self.braced = {
            (i, j): site.chance(0.6)
            for j in (0, across)
            for i in dice.sample(range(along), max(along // 3, 1))
        }
        """Whether each braced bay is a chevron."""
        self.columns = self._columns()
        below: dict[tuple[int, int], Part] = {}
        for level in self.levels:
            below = self._floor(level, below)

    def _columns(self) -> dict[tuple[int, int], Column]:
        site = self.site
        names = site.dice.sample(_COLUMNS, 2) + site.dice.sample(_TUBES if site.hollow else _COLUMNS, 2)
        schedule = [ColumnType.draw(site, shape(name)) for name in names]
        return {
            (i, j): stand_column(site, site.pick(*schedule), x * X + y * Y, self.levels)
            for (i, x), (j, y) in product(enumerate(self.xs), enumerate(self.ys))
        }

    def _floor(self, level: float, below: dict[tuple[int, int], Part]) -> dict[tuple[int, int], Part]:
        """Gives its girders."""
        site, first = self.site, len(self.site.parts)
        last_x, last_y = len(self.xs) - 1, len(self.ys) - 1
        in_web = {place: site.pick(*BOLTED_THROUGH) for place in self.columns}
        girders = {}
        for i, j in product(range(last_x), range(last_y + 1)):
            plain = (*TABS, *BOLTED_THROUGH, joined.double_tab)
            connect = site.pick(
                *plain, *[joined.moment, joined.moment, joined.seated] * ((i, j) not in self.braced)
            )
            ends = (self._on_column((i + n, j), level, connect) for n in (0, 1))
            girders[i, j] = frame_beam(site, shape(site.pick(*_GIRDERS)), *ends)
        struts = {}
        for i, j in product(range(last_x + 1), range(last_y)):
            ends = (self._on_column((i, j + n), level, in_web[i, j + n]) for n in (0, 1))
            struts[i, j] = frame_beam(site, shape(site.pick(*_BEAMS[4:], "W21X62")), *ends)
        for (i, j), is_chevron in self.braced.items():
            brace_bay(
                site,
                (self.columns[i, j], self.columns[i + 1, j]),
                below.get((i, j)),
                girders[i, j],
                is_chevron,
            )
        for i in range(last_x):
            self._strip(i, level, [girders[i, j] for j in range(last_y + 1)])

        edges = [(girders[i, j], out) for j, out in ((0, -Y), (last_y, Y)) for i in range(last_x)]
        edges += [(struts[i, j], out) for i, out in ((0, -X), (last_x, X)) for j in range(last_y)]
        covered = [girders[place] for place in self.braced]
        for beam, out in edges:
            if beam not in covered and site.chance(0.6):
                slab_edge(site, beam, out)
                covered.append(beam)
        for beam in [part for part in site.parts[first:] if part.role == "BEAM"]:
            add_extras(site, beam, beam in covered)
        return girders

    def _on_column(self, place: tuple[int, int], level: float, connect: Connect) -> Bearing:
        column = self.columns[place]
        lift = column.at(level)
        if lift.kind is Kind.TUBE and connect in (*BOLTED_THROUGH, joined.seated, joined.moment):
            connect = joined.slotted_tab  # no bolt can be tightened inside a tube
        return Bearing(lift, column.foot + level * Z, connect)

    def _strip(self, i: int, level: float, girders: list[Part]) -> None:
        """The infill beams of one row of bays. Those on the two sides of a girder share its connection."""
        site, (left, right) = self.site, self.xs[i : i + 2]
        count = 2 if right - left < 290 else 3
        stations = [left + round((right - left) * n / (count + 1) * 2) / 2 for n in range(1, count + 1)]
        ways = (
            *TABS,
            *BOLTED_THROUGH,
            joined.stiffener_tab,
            joined.stiffener_tab,
            joined.single_angle,
            joined.double_tab,
        )
        connects = [site.pick(*ways) for _ in girders]
        for j, pair in enumerate(pairwise(girders)):
            section = self._beam(min(girder.shape.d for girder in pair), 0.2)
            shift = site.pick(-1, 1) * site.between(30, 54) * site.chance(0.4)
            beams = []
            for station in stations:
                is_skewed = bool(shift) and station == (stations[0] if shift < 0 else stations[-1])
                points = [
                    (station + n * shift * is_skewed) * X + self.ys[j + n] * Y + level * Z for n in (0, 1)
                ]
                ends = (
                    Bearing(
                        pair[n], points[n], joined.tab if is_skewed else _suited(connects[j + n], section)
                    )
                    for n in (0, 1)
                )
                own = shape("W12X26") if is_skewed and section.section.kind is Kind.CHANNEL else section
                beam = frame_beam(site, own, *ends)
                beams += [beam] * (not is_skewed)
            if len(beams) > 1 and section.section.kind is Kind.BEAM and section.d > 11 and site.chance(0.5):
                self._opening(beams[0], beams[1])

    def _opening(self, one: Part, other: Part) -> None:
        """Two headers between neighbouring beams."""
        site = self.site
        first = site.between(30, one.length / 2 - 12)
        for station in (first, first + site.between(30, 54)):
            section = self._beam(one.shape.d, 0.9)
            connect = _suited(
                site.pick(*TABS, joined.clips, joined.bolted_clips, joined.single_angle), section
            )
            near = one.pose.place((station, 0, one.shape.d))
            far: Floats = np.array([other.pose.origin[0], *near[1:]])
            frame_beam(site, section, Bearing(one, near, connect), Bearing(other, far, connect))

    def _beam(self, deepest: float, channels: float) -> Shape:
        names = _CHANNELS if self.site.hollow and self.site.chance(channels + 0.15) else _BEAMS
        return self.site.pick(*(section for section in map(shape, names) if section.d <= deepest + 0.1))


def _suited(connect: Connect, section: Shape) -> Connect:
    """A channel has room for a fitting only on its back."""
    return (
        joined.single_angle if section.section.kind is Kind.CHANNEL and connect in BOLTED_THROUGH else connect
    )
