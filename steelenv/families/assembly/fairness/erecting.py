"""Erects a frame from its finished PDF and its files, by the drawing's own notes.

Every distance is read from the letters, but for the sizes of rolled sections, which are the files'.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from steelenv.drawings.erection_sheets import ErectionSet
from steelenv.drawings.framing_views import BraceLabels, MemberLabels
from steelenv.drawings.prisms import prism_model
from steelenv.families.assembly.fairness.framing import AGREEMENT, Plan, View, elevation_in, match, station
from steelenv.families.modelling.fairness.paper import Paper, UnfairError, millimetres
from steelenv.steel.assembly import Floats, Pose, vector
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind

WAYS = {"EAST": (1, 0, 0), "WEST": (-1, 0, 0), "NORTH": (0, 1, 0), "SOUTH": (0, -1, 0)}

File = Sequence[tuple[Piece, Pose]]


class _Main(NamedTuple):
    """This is a file's main piece, with its pose and the corners of its box in the file."""

    piece: Piece
    pose: Pose
    low: Floats
    high: Floats


class _Column(NamedTuple):
    mark: str
    foot: Pose


class _Beam(NamedTuple):
    """A beam runs between two work points, each `x + yj`, from its marked end."""

    mark: str
    level: float
    start: complex
    end: complex
    setback: float
    is_from_grid: bool

    @property
    def way(self) -> complex:
        return (self.end - self.start) / abs(self.end - self.start)

    def passes(self, point: complex) -> bool:
        """Return whether the point is on its line, between its work points."""
        local = (point - self.start) / self.way
        return abs(local.imag) < AGREEMENT < local.real < abs(self.end - self.start) - AGREEMENT


def erect(document: bytes, drawn: ErectionSet, files: Mapping[str, File]) -> Iterator[tuple[str, Pose]]:
    """Each file's name and pose. `drawn` says which label is which, and `files` has each one's pieces."""
    papers = [Paper(document, page) for page in range(len(drawn.sheets))]
    plans = [Plan(papers[key.page], key) for key in drawn.plans]
    elevations = [View(papers[key.page], key) for key in drawn.elevations]
    site = _Site(files, _grid_of(plans))
    for view in elevations:
        site.columns += [site.read_column(view, labels) for labels in view.key.members]
    site.read_beams(plans)

    for column in site.columns:
        main = site.main(column.mark)
        yield column.mark, _with_point_at(column.foot, [main.low[0], *(main.low + main.high)[1:] / 2])
    for beam in site.beams:
        main = site.main(beam.mark)
        _, web, _ = main.pose.place((0, main.piece.section.slabs[0].middle, 0))
        end = site.marked_end(beam)
        line = Pose((end.real, end.imag, beam.level), (beam.way.real, beam.way.imag, 0))
        yield beam.mark, _with_point_at(line, [main.low[0], web, main.high[2]])
    for view in elevations:
        yield from (site.read_brace(view, labels) for labels in view.key.braces)


def _grid_of(plans: Sequence[Plan]) -> dict[str, float]:
    grid: dict[str, float] = {}
    for plan in plans:
        for name, position in plan.grid().items():
            if abs(grid.setdefault(name, position) - position) > AGREEMENT:
                raise UnfairError(f"two plans disagree on where line {name} is")
    return grid


def _with_point_at(pose: Pose, point: Sequence[float]) -> Pose:
    """Return the pose that turns a file as this one does, and puts a point of the file at its origin."""
    return Pose(vector(np.negative(point))).within(pose)


class _Site:
    """A site holds what has been read so far, since each member is set from those that carry it."""

    def __init__(self, files: Mapping[str, File], grid: Mapping[str, float]) -> None:
        self._mains = {mark: _main_of(file) for mark, file in files.items()}
        self._grid = grid
        self.columns: list[_Column] = []
        self.beams: list[_Beam] = []

    def main(self, mark: str) -> _Main:
        if mark not in self._mains:
            raise UnfairError(f"there is no file for {mark}")
        return self._mains[mark]

    def read_column(self, view: View, labels: MemberLabels) -> _Column:
        mark = match(r"(\w+) .*", view.read(labels.mark))[1]
        facing = _facing(view.read(labels.remark))
        foot, _ = view.dot_first(labels.one_end, labels.other_end)
        levels, xs = _levels(view), self._numbered_lines(view)
        if station(foot.imag) not in levels:
            raise UnfairError(f"no level is given for the foot of {mark}")
        if station(foot.real) not in xs:
            raise UnfairError(f"{mark} stands on no grid line")
        origin = xs[station(foot.real)], self._lettered_line(view), levels[station(foot.imag)]
        return _Column(mark, Pose(origin, (0, 0, 1), facing))

    def read_beams(self, plans: Sequence[Plan]) -> None:
        """Read the beams that the grid locates, and then the headers, which are located from those."""
        headers = []
        for plan in plans:
            for labels in plan.key.members:
                if plan.reaches(labels.one_end):
                    self.beams.append(_read_beam(plan, labels))
                else:
                    headers.append((plan, labels))
        for plan in plans:
            for dimension in plan.header_dimensions():
                plan.locate_header(dimension, self._south_end_at(dimension.corner, plan.level))
        self.beams += [_read_beam(plan, labels) for plan, labels in headers]

    def marked_end(self, beam: _Beam) -> complex:
        to_face = 0 if beam.is_from_grid else self._to_face(beam)
        return beam.start + (to_face + beam.setback) * beam.way

    def read_brace(self, view: View, labels: BraceLabels) -> tuple[str, Pose]:
        name, facing, to_hole, *gusset = map(view.read, labels.lines)
        mark, top = match(r"(\w+) .*", name)[1], _facing(facing)
        line = view.noted_dot_first(labels)
        start, end = (self._work_point(view, point, sum(line) / 2) for point in line)
        pose = Pose(vector(start), vector((end - start) / np.linalg.norm(end - start)), top)

        main = self.main(mark)
        holes = np.array([bore.centre for bore in prism_model(main.piece, main.pose).bores])
        x = holes[:, 0].min() - millimetres(match(r"W\.P\. TO 1ST HOLE (.*)", to_hole)[1])
        _, y, z = (main.low + main.high) / 2
        if main.piece.kind is Kind.ANGLE:
            y = min(holes[:, 1], key=lambda gauge: abs(gauge - main.pose.origin[1]))
        for words in gusset:
            side, thickness = match(r"(NS|FS) OF (.*) GUSSET", words).groups()
            is_top_away_from_gusset = (side == "FS") == (top == WAYS["NORTH"])
            half = millimetres(thickness) / 2
            z = main.low[2] - half if is_top_away_from_gusset else main.high[2] + half
        return mark, _with_point_at(pose, [x, y, z])

    def _to_face(self, beam: _Beam) -> float:
        """Return the distance from the work point at a beam's marked end to the face that carries it."""
        for mark, foot in self.columns:
            piece = self.main(mark).piece
            x, y, z = foot.origin
            if abs(complex(x, y) - beam.start) < AGREEMENT and z < beam.level < z + piece.length + AGREEMENT:
                if abs((beam.way / complex(*foot.z[:2])).imag) < abs((beam.way / complex(*foot.z[:2])).real):
                    return piece.section.depth / 2
                return (piece.section.width if piece.kind is Kind.TUBE else piece.section.web_thickness) / 2
        support = self._beam_through(beam.start, beam.level)
        return self.main(support.mark).piece.section.web_thickness / 2 / abs((beam.way / support.way).imag)

    def _beam_through(self, point: complex, level: float) -> _Beam:
        for beam in self.beams:
            if beam.level == level and beam.passes(point):
                return beam
        raise UnfairError(f"no beam passes through {point:.0f}")

    def _south_end_at(self, corner: complex, level: float) -> float:
        """Return the y of the south end of the beam that runs north from a work point."""
        beam = self._beam_through(corner + 2j * AGREEMENT, level)
        marked = self.marked_end(beam)
        return min(marked.imag, (marked + self.main(beam.mark).piece.length * beam.way).imag)

    def _work_point(self, view: View, point: complex, brace_middle: complex) -> Floats:
        """Return a brace's work point: on a grid line or midway between two, and in a beam or at the base."""
        lines = sorted(self._numbered_lines(view).items())
        midways = [((a + b) / 2, (west + east) / 2) for (a, west), (b, east) in pairwise(lines)]
        _, x = min([*lines, *midways], key=lambda line: abs(line[0] - point.real))
        _, bay_middle = min(midways, key=lambda line: abs(line[0] - brace_middle.real))
        y = self._lettered_line(view)
        levels = _levels(view)
        z = levels[min(levels, key=lambda height: abs(height - point.imag))]
        if z > min(levels.values()):
            z -= self.main(self._beam_through(complex(bay_middle, y), z).mark).piece.section.depth / 2
        return np.array([x, y, z])

    def _numbered_lines(self, view: View) -> dict[float, float]:
        """Return the x of each of an elevation's grid lines, by its station on the paper."""
        return {station(at.real): self._line(view.read(text)) for at, text in view.key.grid_names}

    def _lettered_line(self, view: View) -> float:
        return self._line(match(r".*?LINE (\w).*", view.read(view.key.title))[1])

    def _line(self, name: str) -> float:
        if name not in self._grid:
            raise UnfairError(f"no plan locates line {name}")
        return self._grid[name]


def _read_beam(plan: Plan, labels: MemberLabels) -> _Beam:
    mark, setback, from_grid = match(r"(\w+)(?: \(-(.*?)( FROM GRID)?\))?", plan.read(labels.mark)).groups()
    start, end = map(plan.place, plan.dot_first(labels.one_end, labels.other_end))
    return _Beam(
        mark=mark,
        level=plan.level,
        start=start,
        end=end,
        setback=millimetres(setback) if setback else plan.usual_setback,
        is_from_grid=bool(from_grid),
    )


def _levels(view: View) -> dict[float, float]:
    """Return each of an elevation's levels, by its station on the paper."""
    return {station(at.imag): elevation_in(view.read(text)) for at, text in view.key.levels}


def _facing(words: str) -> tuple[int, int, int]:
    return WAYS[match(rf"FACE A ({'|'.join(WAYS)})", words)[1]]


def _main_of(file: File) -> _Main:
    piece, pose = max(file, key=lambda each: np.ptp(prism_model(*each).points[:, 0]))
    points = prism_model(piece, pose).points
    return _Main(piece=piece, pose=pose, low=points.min(axis=0), high=points.max(axis=0))
