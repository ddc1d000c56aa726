"""Rebuilds a pipe or a rod from a finished PDF.

Its stations come from the dimensions. Where a feature lies around it comes from its note, or else from the
side of the centre line on which it is drawn.
"""

import math
import re

from steelenv.families.modelling.fairness.paper import NUMBER, UnfairError
from steelenv.families.modelling.fairness.read_back import Reader, Reading
from steelenv.families.modelling.fairness.round_legend import RoundLabels, RoundLegend, RoundPoint
from steelenv.steel.barrel import End
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import drilled, mitred, slotted
from steelenv.steel.section import Kind

_NEAR_TURNS = {"elevation": 180, "plan": 90}
"""A view looks at the side that lies at this turn. The top of that view is a quarter turn less."""
_WAYS = {"UP": 1j, "DOWN": -1j, "LEFT": -1, "RIGHT": 1}

# These are on the paper, in points.
_ON_CENTRE_LINE = 0.2
_ON_LINE = 0.3

_MITRE_SHARES = (0.2, 0.8)
"""A mitre's line is looked for this far along it, since a slot may have taken its middle or its ends."""


def read_round(reader: Reader, legend: RoundLegend) -> Reading:
    """Return the piece. `reader` has read its section and its dimensions."""
    return Reading(piece=_RoundReader(reader, legend).piece(), is_mirrored=False)


class _RoundReader:
    def __init__(self, reader: Reader, legend: RoundLegend) -> None:
        self._paper = reader.paper
        self._section = reader.section
        self._legend = legend
        if not self._section.kind.is_round:
            raise UnfairError(f"the sheet draws a round piece, and calls it {self._section.name}")
        stations = [*legend.ends, *(point.station for each in legend.features for point in each.points)]
        for station in stations:
            if station not in reader.values:
                raise UnfairError(f"no dimension reaches {station}")
        start = reader.values[legend.ends[0]]
        self._x = {station: reader.values[station] - start for station in stations}

    def piece(self) -> Piece:
        piece = Piece.stock("", self._section, self._x[self._legend.ends[1]])
        steps = {"mitre": self._with_mitre, "slot": self._with_slot, "holes": self._with_holes}
        for feature in self._legend.features:
            lines = [self._paper.words(label.box, label.direction) for label in feature.notes]
            piece = steps[feature.kind](piece, feature, lines)
        return piece

    def _with_mitre(self, piece: Piece, feature: RoundLabels, lines: list[str]) -> Piece:
        long, short = feature.points
        if not lines:
            along = [long.on_paper + share * (short.on_paper - long.on_paper) for share in _MITRE_SHARES]
            if not self._paper.on_lines(along, _ON_LINE).any():
                raise UnfairError(f"no mitre is drawn from {long.on_paper:.0f}")
        cut_back = abs(self._x[long.station] - self._x[short.station])
        angle = math.degrees(math.atan2(cut_back, self._section.depth))
        return mitred(piece, _end_of(feature), angle, self._turn(feature, lines))

    def _with_slot(self, piece: Piece, feature: RoundLabels, lines: list[str]) -> Piece:
        width = re.fullmatch(rf'SLOT ({NUMBER})"? x .+ LG', lines[0])
        if not width or not re.fullmatch("(ON )?CTR, (FULL R|SQ END)", lines[-1]):
            raise UnfairError(f"{' '.join(lines)!r} does not give a slot")
        root = self._x[feature.points[0].station]
        return slotted(
            piece,
            _end_of(feature),
            self._turn(feature, lines),
            width=self._paper.length(width[1]),
            depth=root if feature.is_at_start else piece.length - root,
            is_rounded=lines[-1].endswith("FULL R"),
            through=self._is_through(lines),
        )

    def _with_holes(self, piece: Piece, feature: RoundLabels, lines: list[str]) -> Piece:
        counted = re.fullmatch(r"\(?(\d+)(\D.*)", lines[0])
        sizes = re.findall(NUMBER, counted[2]) if counted else []
        if not counted or not sizes or int(counted[1]) != len(feature.points):
            raise UnfairError(f"{lines[0]!r} does not give the {len(feature.points)} holes that it points at")
        diameter, length = self._paper.length(sizes[0]), self._paper.length(sizes[-1])
        turn, is_through = self._turn(feature, lines), self._is_through(lines)
        for point in feature.points:
            self._require_hole(point)
            piece = drilled(piece, self._x[point.station], turn, diameter, length - diameter, is_through)
        return piece

    def _require_hole(self, point: RoundPoint) -> None:
        """Its crosshairs, or its axis, must pass through its centre."""
        if self._paper.is_masked(point.on_paper):
            raise UnfairError(f"a label hides the hole at {point.on_paper:.0f}")
        if not self._paper.on_lines([point.on_paper], _ON_LINE).all():
            raise UnfairError(f"no hole is drawn at {point.on_paper:.0f}")

    def _is_through(self, lines: list[str]) -> bool:
        if any(line.startswith("THRU") for line in lines):
            return True
        if self._section.kind is Kind.PIPE and any(line.endswith("WALL ONLY") for line in lines):
            return False
        raise UnfairError(f"{' '.join(lines)!r} does not say which walls are cut")

    def _turn(self, feature: RoundLabels, lines: list[str]) -> float:
        """Return the turn of the feature's first point."""
        near = _NEAR_TURNS[feature.look]
        for line in lines:
            if found := re.fullmatch(r"([\d.]+)° (UP|DOWN|LEFT|RIGHT) FROM NEAR SIDE", line):
                return near - (_WAYS[found[2]] / feature.right).imag * float(found[1])
        point = feature.points[0]
        rise = ((point.on_paper - point.on_axis) / feature.right).imag
        if abs(rise) > _ON_CENTRE_LINE:
            return near - math.copysign(90, rise)
        if "FAR WALL ONLY" in lines:
            return near + 180
        if "NEAR WALL ONLY" in lines or (feature.kind != "mitre" and self._is_through(lines)):
            return near
        raise UnfairError(f"nothing says whether what is at {point.on_paper:.0f} is on the near side")


def _end_of(feature: RoundLabels) -> End:
    return End.START if feature.is_at_start else End.FAR
