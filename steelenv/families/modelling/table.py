"""The `table` agent writes CadQuery from the text of a prompt's tables, and from nothing else.

It shares no code with the prompts or the oracle, so its 7/7 shows that a prompt says enough. Its script
gathers solids in two lists, `steel` and `cuts`, and takes the second from the first.
"""

import cmath
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from steelenv.families.modelling.round_table import round_statements

Row = dict[str, str]
"""A row of a Markdown table has its cells under their columns' headings."""

_NUMBER = r"-?[\d.]+"
_ELEMENT_HEADING = re.compile(r"^## .*$", re.MULTILINE)
_TITLED_TABLE = re.compile(r"^(Outline|Opening|Holes).*:\n\n((?:\|.*\n)+)", re.MULTILINE)
_ROUND_TABLE = re.compile(r"^(Ends|Holes|End slots)\b.*:\n\n((?:\|.*\n)+)", re.MULTILINE)
_SURFACES = re.compile(rf"from (?P<normal>[yz]) = (?P<low>{_NUMBER}) to [yz] = (?P<high>{_NUMBER})\.")
_BEVEL = re.compile(rf"({_NUMBER}) in at . = ({_NUMBER}), ({_NUMBER}) deep")
_COUNTERSINK = re.compile(rf"diameter ({_NUMBER}) at . = ({_NUMBER}), ({_NUMBER}) deep")
_BLIND = re.compile(rf"({_NUMBER}) deep from . = ({_NUMBER})")


@dataclass(frozen=True)
class _Surfaces:
    """These are the levels of an element's two surfaces, along the axis that is normal to it."""

    normal: str
    low: float
    high: float

    @property
    def across(self) -> str:
        """The axis that lies in the element's plane, beside x."""
        return "y" if self.normal == "z" else "z"

    @property
    def sense(self) -> int:
        """The way along the normal, 1 or -1, about which a turn from x to `across` is anticlockwise."""
        return 1 if self.normal == "z" else -1

    def inward(self, surface: float) -> int:
        """Return the way, 1 or -1, that leads into the steel from a surface."""
        return 1 if surface == self.low else -1

    def point(self, place: complex, level: float) -> tuple[float, float, float]:
        """Return the x, y and z of a place in the element's plane, at a level along its normal."""
        return (place.real, place.imag, level) if self.normal == "z" else (place.real, level, place.imag)

    def prism(self, sketch: str, start: float, end: float) -> str:
        """Return source for a sketch that is extruded from one level to another."""
        plane = "XY" if self.normal == "z" else "XZ"
        workplane = f'cq.Workplane("{plane}").workplane({self.sense * start})'
        return f"{workplane}{sketch}.extrude({self.sense * (end - start)}).val()"


@dataclass(frozen=True)
class _TableEdge:
    """This is the line or arc from one row of a contour's table to the next."""

    start: complex
    end: complex
    radius: float
    """The radius is 0 for a line, and positive for an arc that turns anticlockwise."""
    bevels: str
    """The text of the row's cell for bevels."""

    @property
    def chord(self) -> complex:
        return self.end - self.start

    @property
    def middle(self) -> complex:
        """The point halfway along the edge."""
        half = self.chord / 2
        chord_to_centre = math.copysign(math.sqrt(max(self.radius**2 - abs(half) ** 2, 0)), self.radius)
        sagitta = self.radius - chord_to_centre
        leftward = 1j * half / abs(half)
        return self.start + half - leftward * sagitta

    @property
    def sweep(self) -> float:
        """The angle that it turns through, in radians."""
        return 2 * cmath.phase((self.end - self.middle) / (self.middle - self.start))


def source_from_tables(prompt: str) -> str | None:
    """Return a script for the piece that a prompt describes, or None if it has no requirement table."""
    head, *elements = _ELEMENT_HEADING.split(prompt)
    first_tables = _ROUND_TABLE.sub("", head)
    requirements = {row["requirement"]: row["value"] for row in _rows(first_tables) if "requirement" in row}
    if not requirements:
        return None
    lines = ["import cadquery as cq", "steel, cuts = [], []"]
    for text in elements:
        lines += _element_statements(text)
    if "outside diameter" in requirements:
        tables = {title: _rows(table) for title, table in _ROUND_TABLE.findall(head)}
        lines += round_statements(requirements, tables)
    elif not elements:
        lines += _plate_statements(requirements)
    lines.append("result = steel[0].fuse(*steel[1:]).clean() if steel[1:] else steel[0]")
    lines.append("result = result.cut(*cuts) if cuts else result")
    return "\n".join(lines) + "\n"


def _plate_statements(requirements: Row) -> Iterator[str]:
    """Yield the statements for a rectangular plate with a grid of holes."""

    def grid_lines(direction: str) -> list[float]:
        first = float(requirements[f"first hole from the edge, along the {direction}"])
        spacing = float(requirements.get(f"spacing along the {direction}", 0))
        count = int(requirements[f"holes along the {direction}"])
        return [first + index * spacing for index in range(count)]

    thickness = requirements["thickness"]
    yield f"steel.append(cq.Solid.makeBox({requirements['length']}, {requirements['width']}, {thickness}))"
    if int(requirements["holes"]):
        drill = f"cq.Solid.makeCylinder({requirements['hole diameter']} / 2, {thickness}, (x, y, 0))"
        yield f"cuts += [{drill} for x in {grid_lines('length')} for y in {grid_lines('width')}]"


def _element_statements(text: str) -> Iterator[str]:
    """Yield the statements for one element, from its part of the prompt."""
    found = _SURFACES.search(text)
    assert found
    surfaces = _Surfaces(normal=found["normal"], low=float(found["low"]), high=float(found["high"]))
    for title, table in _TITLED_TABLE.findall(text):
        if title == "Holes":
            for row in _rows(table):
                for solid in _hole_solids(row, surfaces):
                    yield f"cuts.append({solid})"
        else:
            yield from _contour_statements(_rows(table), surfaces, is_outline=title == "Outline")


def _contour_statements(rows: list[Row], surfaces: _Surfaces, is_outline: bool) -> Iterator[str]:
    """Yield the statements for an outline or an opening, and for its bevels."""
    edges = _edges(rows, surfaces.across)
    solid = surfaces.prism(_sketch(edges), surfaces.low, surfaces.high)
    yield f"steel.append({solid})" if is_outline else f"cuts.append({solid})"
    for wedge in _bevel_solids(edges, surfaces, is_outline):
        yield f"steel[-1] = steel[-1].cut({wedge})"


def _hole_solids(row: Row, surfaces: _Surfaces) -> Iterator[str]:
    """Yield source for the solids that one row of a table of holes takes away."""
    centre = complex(float(row["x"]), float(row[surfaces.across]))
    if slot_length := row.get("slot length overall"):
        angle = row[f"slot angle from x towards {surfaces.across}"]
        sketch = f".center{_pair(centre)}.slot2D({slot_length}, {row['diameter']}, {angle})"
    else:
        sketch = f".center{_pair(centre)}.circle({row['diameter']} / 2)"

    if blind := _BLIND.fullmatch(row.get("blind", "")):
        depth, surface = map(float, blind.groups())
        yield surfaces.prism(sketch, surface, surface + depth * surfaces.inward(surface))
    else:
        yield surfaces.prism(sketch, surfaces.low, surfaces.high)

    for countersink in _COUNTERSINK.finditer(row.get("countersink", "")):
        diameter, surface, depth = map(float, countersink.groups())
        base, axis = surfaces.point(centre, surface), surfaces.point(0j, surfaces.inward(surface))
        yield f"cq.Solid.makeCone({diameter} / 2, {row['diameter']} / 2, {depth}, {base}, {axis})"


def _edges(rows: list[Row], across: str) -> list[_TableEdge]:
    starts = [complex(float(row["x"]), float(row[across])) for row in rows]
    ends = [*starts[1:], starts[0]]
    return [
        _TableEdge(
            start=start,
            end=end,
            radius=float(row.get("radius") or 0),
            bevels=row.get("bevel on the edge to the next point", ""),
        )
        for row, start, end in zip(rows, starts, ends, strict=True)
    ]


def _sketch(edges: list[_TableEdge]) -> str:
    """Return the calls that draw a closed contour."""
    calls = [f".moveTo{_pair(edges[0].start)}"]
    for edge in edges:
        if edge.radius:
            calls.append(f".threePointArc({_pair(edge.middle)}, {_pair(edge.end)})")
        else:
            calls.append(f".lineTo{_pair(edge.end)}")
    return "".join([*calls, ".close()"])


def _bevel_solids(edges: list[_TableEdge], surfaces: _Surfaces, is_outline: bool) -> Iterator[str]:
    """Yield source for the wedge that each bevel takes away."""
    # Tables run anticlockwise, so the steel is on the left of an outline and on the right of an opening.
    turn_to_steel = 1j if is_outline else -1j
    for index, edge in enumerate(edges):
        before, after = edges[index - 1], edges[(index + 1) % len(edges)]
        heading = edge.chord / abs(edge.chord) * cmath.rect(1, -edge.sweep / 2)  # at the edge's start
        for bevel in _BEVEL.finditer(edge.bevels):
            setback, surface, depth = map(float, bevel.groups())
            start, end = edge.start, edge.end
            if is_outline and not edge.radius:
                start -= heading * _run_out(before, cmath.phase(edge.chord / before.chord), setback)
                end += heading * _run_out(after, cmath.phase(after.chord / edge.chord), setback)
            corners = [
                surfaces.point(start, surface),
                surfaces.point(start + heading * turn_to_steel * setback, surface),
                surfaces.point(start, surface + depth * surfaces.inward(surface)),
            ]
            triangle = f"cq.Wire.makePolygon({corners}, close=True)"
            if edge.radius:
                yield _revolved(triangle, edge, surfaces)
            else:
                yield f"cq.Solid.extrudeLinear({triangle}, [], {surfaces.point(end - start, 0)})"


def _run_out(neighbour: _TableEdge, turn: float, setback: float) -> float:
    """Return how far past a corner a bevel is still in the steel beside the neighbouring edge."""
    if neighbour.radius or not 0 < turn < math.pi / 2:
        return 0
    return round(min(setback / math.tan(turn), abs(neighbour.chord) * math.cos(turn)), 4)


def _revolved(wire: str, arc: _TableEdge, surfaces: _Surfaces) -> str:
    """Return source for the solid that a wire sweeps out along an arc."""
    centre = (arc.start + arc.end) / 2 + 0.5j * arc.chord / math.tan(arc.sweep / 2)
    up = math.copysign(1, arc.sweep) * surfaces.sense
    axis = f"{surfaces.point(centre, 0)}, {surfaces.point(centre, up)}"
    return f"cq.Solid.revolve({wire}, [], {abs(math.degrees(arc.sweep))}, {axis})"


def _pair(point: complex) -> str:
    return f"({point.real}, {point.imag})"


def _rows(text: str) -> list[Row]:
    """Return the rows of the Markdown table in some text, or none if it has no table."""
    lines = [line for line in text.split("\n") if line.startswith("| ")]
    if not lines:
        return []
    headings = _cells(lines[0])
    # The second line is the rule under the headings.
    return [dict(zip(headings, _cells(line), strict=True)) for line in lines[2:]]


def _cells(line: str) -> list[str]:
    return line.removeprefix("| ").removesuffix(" |").split(" | ")
