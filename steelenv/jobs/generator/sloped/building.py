"""Lays out a building whose roof slopes one way along Y, with a mezzanine in its western bays.

Girders run level along X. Floor beams and rafters run along Y between them.
"""

import math
from dataclasses import replace
from itertools import product

from steelenv.jobs.generator import connections
from steelenv.jobs.generator.beams import Bearing, frame_beam
from steelenv.jobs.generator.bracing import BRACE_ANGLES, BRACE_TEES, BRACE_TUBES, Bracing, brace_bay
from steelenv.jobs.generator.building import Building, GridPoint, adapted, infill_stations
from steelenv.jobs.generator.columns import ColumnStack
from steelenv.jobs.generator.connections import BOLTED_THROUGH, Connect
from steelenv.jobs.generator.parts import DraftPart, X, Y, Z, inch_shape
from steelenv.jobs.generator.sloped import ends
from steelenv.jobs.generator.sloped.columns import (
    add_pipe_post,
    add_roof_column,
    column_type_of,
    faces_web,
    half_width,
)
from steelenv.jobs.generator.sloped.deck_angles import add_edge_angle, add_opening_angles
from steelenv.jobs.generator.sloped.girts import add_girt
from steelenv.jobs.generator.sloped.miscellaneous import add_miscellaneous
from steelenv.jobs.generator.sloped.moment_ends import ROOT_OPENING, WeldPreparation
from steelenv.jobs.generator.sloped.rafters import Seat, frame_rafter
from steelenv.steel.assembly import Finish
from steelenv.steel.section import Kind

_COLUMNS = ("W10X33", "W10X49", "W12X40", "W12X53", "W12X65", "W14X61")
_TUBE_COLUMNS = ("HSS6X6X3/8", "HSS8X8X3/8", "HSS8X6X1/2", "HSS10X10X1/2")
_GIRDERS = ("W16X26", "W16X31", "W16X40", "W18X35", "W18X40", "W21X44", "W21X50", "W24X55", "W24X62")
_STRUTS = ("W12X19", "W12X26", "W14X22", "W14X30", "W16X26", "W16X31", "W18X35")
_RAFTERS = ("W10X12", "W10X22", "W12X14", "W12X19", "W12X26", "W14X22", "W14X30")
"""Each is shallow enough to pass above the bottom flange of any girder."""
_SKEWED_FOR_CHANNEL = "W12X26"

# A connection that is listed twice is twice as likely.
_COLUMN_CONNECTIONS = (
    *(ends.varied_tab, ends.varied_tab, ends.filled_tab, ends.filled_tab),
    *(connections.clips, connections.bolted_clips, connections.end_plate),
)
_INFILL_CONNECTIONS = (
    *(ends.flush_cut_tab, ends.flush_cut_tab, ends.flush_cut_tab, ends.flush_cut_tab),
    *(ends.varied_tab, ends.filled_tab, ends.filled_tab, connections.clips, connections.single_angle),
)

# These odds and proportions are chosen for variety.
_MEZZANINE_SHARE = 2 / 3
"""The mezzanine covers about this share of the roof's bays."""
_PLAN_ASPECT = 1.6
_MISCELLANEOUS_PER_BAY = 4
_TURNED_CHANCE = 0.5
_MOMENT_CHANCE = 0.6
_THROUGH_PLATE_CHANCE = 0.7
_CHANNEL_CHANCE = 0.35
_OPENING_ANGLES_CHANCE = 0.7
_PIPE_POST_CHANCE = 0.5
_GIRT_CHANCE = 0.75
_EDGE_ANGLE_CHANCE = 0.6
_TUBE_BRACE_CHANCE = 0.5
_DOUBLE_ANGLE_CHANCE = 0.5

# These are typical sizes, in inches.
_GIRDER_SPANS = (216, 360)
_BEAM_SPANS = (156, 312)
_MEZZANINE_HEIGHTS = (132, 156)
_HEADROOMS = (120, 144)
"""The eave is this far above the mezzanine."""
_ROOF_RISES = (1 / 2, 3 / 4, 1)
"""Each is in 12. A flatter roof would cut the narrowest column by only 1/8 inch."""
_GIRT_HEIGHTS = (72, 96)
_BASE_DEPTHS = (4, 16)
"""The top of the base plates is this far below the ground floor."""
_GROUND_ELEVATIONS = (0, 1200)
_COPE_STEP = 1 / 4
"""With a finer step, two copes could differ by only 1/8 inch."""
_END_DISTANCES = (1.5, 2)
"""With 1 3/4, the holes for a clip angle would be only 1/8 inch off those at the beam's other end."""
_ERECTION_BOLTS = 2


class SlopedBuilding(Building):
    """Its `levels` are the top of steel of the mezzanine and of the low eave."""

    first_numbers = (1000,)

    def _detail(self, bays: int) -> None:
        structure = self.structure
        structure.standards = replace(
            structure.standards, cope_step=_COPE_STEP, end_distance=structure.pick(*_END_DISTANCES)
        )
        self._weld_preparation = WeldPreparation.at_random(structure)
        self._lay_out(bays)
        self._columns = self._add_roof_columns()

        floor_girders = self._add_girder_lines(self._mezzanine_bays, [self.levels[0]] * len(self.ys))
        self._add_mezzanine(floor_girders)
        roof_girders = self._add_girder_lines(self._bays_in_x, [self._roof_at(y) for y in self.ys])
        self._add_roof(roof_girders)
        for bay, is_chevron in self._braced_bays.items():
            i, j = bay
            columns = self._columns[i, j], self._columns[i + 1, j]
            floor = floor_girders.get(bay)
            if floor:
                brace_bay(structure, columns, None, floor, is_chevron, self._choose_bracing())
            brace_bay(structure, columns, floor, roof_girders[bay], is_chevron, self._choose_bracing())
        self._add_girts()

        # Steel that is to be fireproofed is left bare.
        finish = structure.pick(Finish.PAINTED, Finish.PAINTED, Finish.BARE)
        for part in structure.parts:
            part.finish = finish
        add_miscellaneous(structure, _MISCELLANEOUS_PER_BAY * bays)

    def _lay_out(self, bays: int) -> None:
        structure = self.structure
        roof_bays = bays / (1 + _MEZZANINE_SHARE)
        self._bays_in_y = max(round(math.sqrt(roof_bays / _PLAN_ASPECT)), 1)
        self._bays_in_x = max(round(roof_bays / self._bays_in_y), 2)
        self._mezzanine_bays = round(self._bays_in_x * _MEZZANINE_SHARE)
        self.xs = self._choose_grid_lines(self._bays_in_x, _GIRDER_SPANS, steps=(12, 6, 1))
        # Whole half feet keep the roof's height at each line on a sixteenth.
        self.ys = self._choose_grid_lines(self._bays_in_y, _BEAM_SPANS, steps=(12, 6))
        mezzanine = structure.between(*_MEZZANINE_HEIGHTS, step=0.5)
        self.levels = [mezzanine, mezzanine + structure.between(*_HEADROOMS, step=0.5)]
        self._slope = structure.pick(-1, 1) * structure.pick(*_ROOF_RISES) / 12
        self.datum = structure.pick(*_GROUND_ELEVATIONS) - structure.between(*_BASE_DEPTHS, step=0.25)
        self._braced_bays = self._choose_braced_bays()

    def _roof_at(self, y: float) -> float:
        eave_line = self.ys[0] if self._slope > 0 else self.ys[-1]
        return self.levels[-1] + self._slope * (y - eave_line)

    def _column(self, i: int, j: int) -> DraftPart:
        return self._columns[i, j].lifts[0]

    def _add_roof_columns(self) -> dict[GridPoint, ColumnStack]:
        structure = self.structure
        names = structure.rng.sample(_COLUMNS, 3) + structure.rng.sample(_TUBE_COLUMNS, 2)
        schedule = [column_type_of(structure, inch_shape(name)) for name in names]
        columns = {}
        for (i, x), (j, y) in product(enumerate(self.xs), enumerate(self.ys)):
            # A gusset needs a flange to stand on.
            is_braced = (i, j) in self._braced_bays or (i - 1, j) in self._braced_bays
            facing = Y if not is_braced and structure.chance(_TURNED_CHANCE) else X
            column_type = structure.pick(*schedule)
            columns[i, j] = add_roof_column(
                structure, column_type, x * X + y * Y, facing, self._roof_at(y), self._slope
            )
        return columns

    def _add_girder_lines(self, bay_count: int, levels: list[float]) -> dict[GridPoint, DraftPart]:
        """Add the girders of the first so many bays, at a level for each line."""
        structure = self.structure
        girders = {}
        for i, (j, level) in product(range(bay_count), enumerate(levels)):
            shape = inch_shape(structure.pick(*_GIRDERS))
            has_moment_ends = (i, j) not in self._braced_bays and structure.chance(_MOMENT_CHANCE)
            bearings = []
            for line in (i, i + 1):
                column = self._column(line, j)
                bearing = self._bearing_on(column, level)
                if column.kind is Kind.TUBE:
                    # A through plate would run into the girder on the column's other side.
                    if line in (0, bay_count) and structure.chance(_THROUGH_PLATE_CHANCE):
                        bearing = replace(bearing, connect=ends.through_plate)
                elif has_moment_ends and not faces_web(column, X):
                    bearing = replace(bearing, connect=self._weld_preparation.connect, setback=ROOT_OPENING)
                bearings.append(bearing)
            girders[i, j] = frame_beam(structure, shape, *bearings)
        return girders

    def _bearing_on(self, column: DraftPart, level: float) -> Bearing:
        connect: Connect = self.structure.pick(*_COLUMN_CONNECTIONS)
        if column.kind is Kind.TUBE and connect in BOLTED_THROUGH:
            connect = ends.varied_tab
        return Bearing(support=column, point=column.centre_at(level), connect=connect)

    def _add_mezzanine(self, girders: dict[GridPoint, DraftPart]) -> None:
        structure, level = self.structure, self.levels[0]
        edges = {0: -X, self._mezzanine_bays: X}
        for i, j in product(range(self._mezzanine_bays + 1), range(self._bays_in_y)):
            columns = self._column(i, j), self._column(i, j + 1)
            start, finish = (self._bearing_on(column, level) for column in columns)
            strut = frame_beam(structure, inch_shape(structure.pick(*_STRUTS)), start, finish)
            if i in edges and structure.chance(_EDGE_ANGLE_CHANCE):
                south = strut.station(start.point) + half_width(columns[0], Y)
                north = strut.station(finish.point) - half_width(columns[1], Y)
                add_edge_angle(structure, strut, edges[i], (max(south, 0), min(north, strut.length)))
        for i, j in product(range(self._mezzanine_bays), range(self._bays_in_y)):
            self._add_floor_beams(i, j, (girders[i, j], girders[i, j + 1]))

    def _add_floor_beams(self, i: int, j: int, girders: tuple[DraftPart, DraftPart]) -> None:
        structure = self.structure
        stations = infill_stations(self.xs[i], self.xs[i + 1])
        square_beams = []
        for station, skew in zip(stations, self._choose_skews(len(stations)), strict=True):
            shape = self._choose_beam(min(girder.shape.d for girder in girders), _CHANNEL_CHANCE)
            if skew and shape.kind is Kind.CHANNEL:
                shape = inch_shape(_SKEWED_FOR_CHANNEL)
            bearings = []
            for girder, x, y in zip(girders, (station, station + skew), self.ys[j : j + 2], strict=True):
                connect = ends.varied_tab if skew else adapted(structure.pick(*_INFILL_CONNECTIONS), shape)
                if shape.kind is Kind.CHANNEL and connect is ends.filled_tab:
                    connect = ends.varied_tab
                bearings.append(
                    Bearing(support=girder, point=x * X + y * Y + self.levels[0] * Z, connect=connect)
                )
            beam = frame_beam(structure, shape, *bearings)
            if not skew:
                square_beams.append(beam)
        if len(square_beams) > 1 and all(beam.kind is Kind.BEAM for beam in square_beams):
            if structure.chance(_OPENING_ANGLES_CHANCE):
                add_opening_angles(structure, square_beams[0], square_beams[1])
            if structure.chance(_PIPE_POST_CHANCE):
                add_pipe_post(structure, square_beams[-1])

    def _add_roof(self, girders: dict[GridPoint, DraftPart]) -> None:
        structure = self.structure
        for i, j in product(range(self._bays_in_x + 1), range(self._bays_in_y)):
            self._add_rafter(self.xs[i], j, (self._column(i, j), self._column(i, j + 1)))
        for i, j in product(range(self._bays_in_x), range(self._bays_in_y)):
            supports = girders[i, j], girders[i, j + 1]
            rafters = [self._add_rafter(x, j, supports) for x in infill_stations(self.xs[i], self.xs[i + 1])]
            if structure.chance(_OPENING_ANGLES_CHANCE):
                add_opening_angles(structure, rafters[0], rafters[1])
            if i >= self._mezzanine_bays and structure.chance(_PIPE_POST_CHANCE):
                add_pipe_post(structure, rafters[-1])

    def _add_rafter(self, x: float, j: int, supports: tuple[DraftPart, DraftPart]) -> DraftPart:
        seats = [
            Seat(support=support, point=x * X + y * Y + self._roof_at(y) * Z)
            for support, y in zip(supports, self.ys[j : j + 2], strict=True)
        ]
        low, high = seats if self._slope > 0 else seats[::-1]
        return frame_rafter(self.structure, inch_shape(self.structure.pick(*_RAFTERS)), low, high)

    def _choose_bracing(self) -> Bracing:
        structure = self.structure
        if structure.chance(_TUBE_BRACE_CHANCE):
            shape = inch_shape(structure.pick(*BRACE_TUBES, *(BRACE_TEES if structure.hollow else ())))
        else:
            shape = inch_shape(structure.pick(*BRACE_ANGLES))
        return Bracing(
            shape=shape,
            is_double=shape.kind is Kind.ANGLE and structure.chance(_DOUBLE_ANGLE_CHANCE),
            gusset_thickness=structure.between(3 / 8, 5 / 8, 1 / 8),
            mitre=0,
            erection_bolts=_ERECTION_BOLTS,
            has_stitch_fills=True,
        )

    def _add_girts(self) -> None:
        """Add girts to the outer walls, but for their braced bays."""
        spans = []
        for j in (0, self._bays_in_y):
            spans += [((i, j), (i + 1, j)) for i in range(self._bays_in_x) if (i, j) not in self._braced_bays]
        for i in (0, self._bays_in_x):
            spans += [((i, j), (i, j + 1)) for j in range(self._bays_in_y)]
        height = self.structure.between(*_GIRT_HEIGHTS, step=0.5)
        for start, finish in spans:
            if self.structure.chance(_GIRT_CHANCE):
                add_girt(self.structure, (self._column(*start), self._column(*finish)), height)
