"""Lays out the building: a grid of columns, girders along X, and beams along Y between them."""

import math
import random
from itertools import accumulate, pairwise, product

import numpy as np

from steelenv.jobs.generator import connections
from steelenv.jobs.generator.beams import Bearing, frame_beam
from steelenv.jobs.generator.bracing import brace_bay
from steelenv.jobs.generator.columns import ColumnStack, ColumnType, add_column
from steelenv.jobs.generator.connections import BOLTED_THROUGH, TABS, Connect
from steelenv.jobs.generator.extras import add_extras
from steelenv.jobs.generator.parts import DraftPart, InchShape, X, Y, Z, inch_shape
from steelenv.jobs.generator.slab_edges import add_slab_edge
from steelenv.jobs.generator.structure import ShopStandards, Structure
from steelenv.steel.section import Kind

GridPoint = tuple[int, int]
"""It is the index of a column line along X, and of one along Y. A bay or a span goes by its lowest."""

_COLUMNS = ("W10X33", "W10X49", "W12X40", "W12X53", "W12X65", "W14X61", "W14X90")
_TUBE_COLUMNS = ("HSS6X6X3/8", "HSS8X8X3/8", "HSS8X6X1/2", "HSS10X10X1/2")
_GIRDERS = (
    *("W16X31", "W16X40", "W18X35", "W18X40", "W18X50"),
    *("W21X44", "W21X50", "W21X62", "W24X55", "W24X68"),
)
_LIGHT_BEAMS = ("W10X12", "W10X22", "W12X14", "W12X19")
_HEAVY_BEAMS = ("W12X26", "W12X40", "W14X22", "W14X30", "W14X43", "W16X26", "W16X31", "W18X35")
_STRUTS = (*_HEAVY_BEAMS, "W21X62")
"""A strut is a beam along Y between two columns."""
_CHANNELS = ("C10X15.3", "C12X20.7", "C12X25", "MC10X22", "MC12X14.3", "C15X33.9")
_SKEWED_FOR_CHANNEL = "W12X26"
"""A channel is never skewed, and this section takes its place."""

# A connection that is listed twice is twice as likely.
_BRACED_GIRDER_CONNECTIONS = (*TABS, *BOLTED_THROUGH, connections.double_tab)
_GIRDER_CONNECTIONS = (
    *_BRACED_GIRDER_CONNECTIONS,
    connections.moment,
    connections.moment,
    connections.seated,
)
"""Moment plates and seats would be in a gusset's way, so only an unbraced girder may have them."""
_INFILL_CONNECTIONS = (
    *TABS,
    *BOLTED_THROUGH,
    connections.stiffener_tab,
    connections.stiffener_tab,
    connections.single_angle,
    connections.double_tab,
)
_HEADER_CONNECTIONS = (*TABS, connections.clips, connections.bolted_clips, connections.single_angle)
_NOT_ON_TUBES = (*BOLTED_THROUGH, connections.seated, connections.moment)
"""A tube takes none of these. Above all, no bolt can be tightened inside one."""

# These odds and proportions are chosen for variety.
_PLAN_ASPECT = 1.6
"""A floor has about this many times as many bays along X as along Y."""
_BAYS_PER_BRACE = 3
_CHEVRON_CHANCE = 0.6
_SLAB_EDGE_CHANCE = 0.6
_SKEW_CHANCE = 0.4
_OPENING_CHANCE = 0.5
_INFILL_CHANNEL_CHANCE = 0.35
_HEADER_CHANNEL_CHANCE = 1.0

# These are typical sizes, in inches.
_GIRDER_SPANS = (216, 360)
_BEAM_SPANS = (156, 312)
_STOREY_HEIGHTS = (132, 180)
_WIDE_BAY = 290
"""A bay at least this wide has three infill beams, and a narrower one has two."""
_SKEW_OFFSETS = (30, 54)
_OPENING_LENGTHS = (30, 54)
_LEAST_HEADER_STATION = 30
_HEADER_BEFORE_MIDSPAN = 12
"""An opening's first header is at least this far short of the middle of the span."""
_LEAST_TRIMMER_DEPTH = 11
"""Only a beam that is deeper than this carries headers."""
_DEPTH_TOLERANCE = 0.1
"""A beam may be this much deeper than what carries it."""


class Building:
    """Making a building details all of it, into `structure`."""

    datum = 1200.0
    """The top of the base plates has this elevation. Drawings often call the ground floor 100 feet."""
    first_numbers: tuple[int, ...] = (1, 100, 1000)
    """Shops start their marks at different numbers, and a job takes one of these."""

    def __init__(self, seed: int, bays: int, hollow: bool) -> None:
        # `Random` drops the sign of an integer, and a seed must not give the same building as its negative.
        rng = random.Random(seed if seed >= 0 else str(seed))
        self.structure = Structure(rng=rng, standards=ShopStandards.at_random(rng), hollow=hollow)
        self.xs: list[float] = []
        self.ys: list[float] = []
        self.levels: list[float] = []
        self._detail(bays)

    def _detail(self, bays: int) -> None:
        """Choose the grid, and add every part. A building of another form has its own way to."""
        structure = self.structure
        storeys = min(structure.pick(1, 2, 2, 3), max(bays // 2, 1))
        self._bays_in_y = max(round(math.sqrt(bays / storeys / _PLAN_ASPECT)), 1)
        self._bays_in_x = max(round(bays / storeys / self._bays_in_y), 1)
        self.xs = self._choose_grid_lines(self._bays_in_x, _GIRDER_SPANS, steps=(12, 6, 1))
        self.ys = self._choose_grid_lines(self._bays_in_y, _BEAM_SPANS, steps=(12, 4, 1))
        self.levels = list(accumulate(structure.between(*_STOREY_HEIGHTS, step=2) for _ in range(storeys)))
        self._braced_bays = self._choose_braced_bays()

        self._columns = self._add_columns()
        girders_below: dict[GridPoint, DraftPart] = {}
        for level in self.levels:
            girders_below = self._add_floor(level, girders_below)

    def _choose_grid_lines(self, bays: int, spans: tuple[int, int], steps: tuple[int, ...]) -> list[float]:
        lines: list[float] = [0]
        for _ in range(bays):
            step = self.structure.pick(*steps)
            lines.append(lines[-1] + self.structure.between(*spans, step))
        return lines

    def _choose_braced_bays(self) -> dict[GridPoint, bool]:
        """Return some bays of the two outer walls along X, each with whether it is a chevron."""
        count = max(self._bays_in_x // _BAYS_PER_BRACE, 1)
        braced = {}
        for j in (0, self._bays_in_y):
            for i in self.structure.rng.sample(range(self._bays_in_x), count):
                braced[i, j] = self.structure.chance(_CHEVRON_CHANCE)
        return braced

    def _add_columns(self) -> dict[GridPoint, ColumnStack]:
        structure = self.structure
        names = structure.rng.sample(_COLUMNS, 2)
        names += structure.rng.sample(_TUBE_COLUMNS if structure.hollow else _COLUMNS, 2)
        schedule = [ColumnType.at_random(structure, inch_shape(name)) for name in names]
        columns = {}
        for (i, x), (j, y) in product(enumerate(self.xs), enumerate(self.ys)):
            columns[i, j] = add_column(structure, structure.pick(*schedule), x * X + y * Y, self.levels)
        return columns

    def _add_floor(
        self, level: float, girders_below: dict[GridPoint, DraftPart]
    ) -> dict[GridPoint, DraftPart]:
        """Add one floor, with the bracing under it, and return its girders."""
        structure = self.structure
        first_part = len(structure.parts)
        # The two struts at a column share bolts through its web, so they must have one kind of connection.
        strut_connections = {point: structure.pick(*BOLTED_THROUGH) for point in self._columns}
        girders = self._add_girders(level)
        struts = self._add_struts(level, strut_connections)
        for (i, j), is_chevron in self._braced_bays.items():
            columns = self._columns[i, j], self._columns[i + 1, j]
            brace_bay(structure, columns, girders_below.get((i, j)), girders[i, j], is_chevron)
        for i in range(self._bays_in_x):
            self._add_infill(i, level, [girders[i, j] for j in range(self._bays_in_y + 1)])

        covered = self._add_slab_edges(girders, struts)
        beams = [part for part in structure.parts[first_part:] if part.role == "BEAM"]
        for beam in beams:
            add_extras(structure, beam, is_covered=beam in covered)
        return girders

    def _add_girders(self, level: float) -> dict[GridPoint, DraftPart]:
        structure = self.structure
        girders = {}
        for i, j in product(range(self._bays_in_x), range(self._bays_in_y + 1)):
            if (i, j) in self._braced_bays:
                connect = structure.pick(*_BRACED_GIRDER_CONNECTIONS)
            else:
                connect = structure.pick(*_GIRDER_CONNECTIONS)
            start = self._column_bearing((i, j), level, connect)
            finish = self._column_bearing((i + 1, j), level, connect)
            girders[i, j] = frame_beam(structure, inch_shape(structure.pick(*_GIRDERS)), start, finish)
        return girders

    def _add_struts(self, level: float, connect_at: dict[GridPoint, Connect]) -> dict[GridPoint, DraftPart]:
        structure = self.structure
        struts = {}
        for i, j in product(range(self._bays_in_x + 1), range(self._bays_in_y)):
            start = self._column_bearing((i, j), level, connect_at[i, j])
            finish = self._column_bearing((i, j + 1), level, connect_at[i, j + 1])
            struts[i, j] = frame_beam(structure, inch_shape(structure.pick(*_STRUTS)), start, finish)
        return struts

    def _column_bearing(self, point: GridPoint, level: float, connect: Connect) -> Bearing:
        column = self._columns[point]
        lift = column.lift_at(level)
        if lift.kind is Kind.TUBE and connect in _NOT_ON_TUBES:
            connect = connections.slotted_tab
        return Bearing(support=lift, point=column.foot + level * Z, connect=connect)

    def _add_slab_edges(
        self, girders: dict[GridPoint, DraftPart], struts: dict[GridPoint, DraftPart]
    ) -> list[DraftPart]:
        """Add edges round the floor, and return the beams whose top flanges now take nothing more."""
        perimeter = []
        for j, outward in ((0, -Y), (self._bays_in_y, Y)):
            perimeter += [(girders[i, j], outward) for i in range(self._bays_in_x)]
        for i, outward in ((0, -X), (self._bays_in_x, X)):
            perimeter += [(struts[i, j], outward) for j in range(self._bays_in_y)]
        covered = [girders[bay] for bay in self._braced_bays]  # the next storey's gussets stand on these
        for beam, outward in perimeter:
            if beam not in covered and self.structure.chance(_SLAB_EDGE_CHANCE):
                add_slab_edge(self.structure, beam, outward)
                covered.append(beam)
        return covered

    def _add_infill(self, i: int, level: float, girders: list[DraftPart]) -> None:
        """Add the beams of one row of bays along Y. Those on a girder's two sides share its connection."""
        structure = self.structure
        stations = infill_stations(self.xs[i], self.xs[i + 1])
        connects = [structure.pick(*_INFILL_CONNECTIONS) for _ in girders]
        for j, (south, north) in enumerate(pairwise(girders)):
            shape = self._choose_beam(min(south.shape.d, north.shape.d), _INFILL_CHANNEL_CHANCE)
            skews = self._choose_skews(len(stations))
            square_beams = []
            for station, skew in zip(stations, skews, strict=True):
                start_point = station * X + self.ys[j] * Y + level * Z
                finish_point = (station + skew) * X + self.ys[j + 1] * Y + level * Z
                if skew:
                    start = Bearing(support=south, point=start_point, connect=connections.tab)
                    finish = Bearing(support=north, point=finish_point, connect=connections.tab)
                    skewed = inch_shape(_SKEWED_FOR_CHANNEL) if shape.kind is Kind.CHANNEL else shape
                    frame_beam(structure, skewed, start, finish)
                else:
                    start = Bearing(support=south, point=start_point, connect=adapted(connects[j], shape))
                    finish = Bearing(
                        support=north, point=finish_point, connect=adapted(connects[j + 1], shape)
                    )
                    square_beams.append(frame_beam(structure, shape, start, finish))
            can_carry_headers = shape.kind is Kind.BEAM and shape.d > _LEAST_TRIMMER_DEPTH
            if len(square_beams) > 1 and can_carry_headers and structure.chance(_OPENING_CHANCE):
                self._add_opening(square_beams[0], square_beams[1])

    def _choose_skews(self, beam_count: int) -> list[float]:
        """Return how far each beam's far end is moved along X. Only an outer one moves, and outwards."""
        direction = self.structure.pick(-1, 1)
        offset = self.structure.between(*_SKEW_OFFSETS)
        skews = [0.0] * beam_count
        if self.structure.chance(_SKEW_CHANCE):
            outer = 0 if direction < 0 else -1
            skews[outer] = direction * offset
        return skews

    def _add_opening(self, one: DraftPart, other: DraftPart) -> None:
        """Add two headers between neighbouring beams."""
        structure = self.structure
        first = structure.between(_LEAST_HEADER_STATION, one.length / 2 - _HEADER_BEFORE_MIDSPAN)
        second = first + structure.between(*_OPENING_LENGTHS)
        for station in (first, second):
            shape = self._choose_beam(one.shape.d, _HEADER_CHANNEL_CHANCE)
            connect = adapted(structure.pick(*_HEADER_CONNECTIONS), shape)
            near = one.pose.place((station, 0, one.shape.d))
            far = np.array([other.pose.origin[0], near[1], near[2]])
            start = Bearing(support=one, point=near, connect=connect)
            finish = Bearing(support=other, point=far, connect=connect)
            frame_beam(structure, shape, start, finish)

    def _choose_beam(self, most_depth: float, channel_chance: float) -> InchShape:
        is_channel = self.structure.hollow and self.structure.chance(channel_chance)
        names = _CHANNELS if is_channel else _LIGHT_BEAMS + _HEAVY_BEAMS
        shapes = [shape for shape in map(inch_shape, names) if shape.d <= most_depth + _DEPTH_TOLERANCE]
        return self.structure.pick(*shapes)


def infill_stations(west: float, east: float) -> list[float]:
    """Return the x of each infill beam of a bay, evenly spaced to the nearest half inch."""
    width = east - west
    count = 2 if width < _WIDE_BAY else 3
    return [west + round(width * index / (count + 1) * 2) / 2 for index in range(1, count + 1)]


def adapted(connect: Connect, shape: InchShape) -> Connect:
    """Return a connection that suits the section. A channel has room for a fitting only on its back."""
    if shape.kind is Kind.CHANNEL and connect in BOLTED_THROUGH:
        return connections.single_angle
    return connect
