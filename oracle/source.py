"""The oracle writes a piece as a short CadQuery script that leaves its solid in `result`.

It reads the piece's numbers and leaves all geometry to the kernel, so that it shares none with the verifier.
"""

import cmath
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from steelenv.errors import printable
from steelenv.oracle.figures import number
from steelenv.oracle.frames import FRAMES, NamedCoordinate, SketchFrame, section_sizes
from steelenv.oracle.round_source import round_blocks, round_sizes
from steelenv.steel.contour import Bevel, Contour, Edge
from steelenv.steel.piece import Countersink, Element, Hole, Piece

_BEVEL = '''
def bevel(edge, setback, surface, land, run_out=None):
    """The wedge that a bevel takes off on the left of an edge, between two heights above its plane."""
    up, path = edge.plane.zDir, edge.val()
    along = path.tangentAt(0)
    if run_out:
        path = cq.Edge.makeLine(path.startPoint() - along * run_out[0], path.endPoint() + along * run_out[1])
    corners = [up * land, up * surface, up * surface + up.cross(along) * setback]
    return cq.Solid.sweep(cq.Wire.makePolygon(corners, close=True).translate(path.startPoint()), [], path)
'''
_TIGHT_BEVEL = '''
def tight_bevel(edge, setback, surface, land, degrees):
    """What a bevel takes off round a corner so tight that its slope comes to a point."""
    up, arc = edge.plane.zDir, edge.val()
    start, centre = arc.startPoint(), arc.arcCenter()
    point = land + (surface - land) * min(arc.radius() / abs(setback), 0.99)
    corners = [start + up * land, start + up * surface, centre + up * surface, centre + up * point]
    axis = (start - centre).cross(arc.tangentAt(0))
    return cq.Solid.revolve(cq.Wire.makePolygon(corners, close=True), [], degrees, centre, centre + axis)
'''
_DRAW = '''
def draw(workplane, strokes):
    """A long contour. Each stroke is the two ends of a line, or three points of an arc."""
    strokes = [[workplane.plane.toWorldCoords(point) for point in stroke] for stroke in strokes]
    edges = [cq.Edge.makeLine(*s) if len(s) == 2 else cq.Edge.makeThreePointArc(*s) for s in strokes]
    return workplane.newObject([cq.Wire.assembleEdges(edges)]).toPending()
'''
_FUNCTIONS = {"bevel": _BEVEL, "tight_bevel": _TIGHT_BEVEL, "draw": _DRAW}
"""The functions that a script defines if it calls them."""

_LONGEST_CHAIN = 200  # Python and CadQuery both go through a chain of calls by recursion
_LEAST_SETBACK = 0.2  # exporters write rounding noise as bevels, which would leave slivers
_SAME_LENGTH = 1e-4  # a piece's lengths lie on a grid of this step
_TIGHT_MARGIN = 0.1  # a bevel that stops this short of a corner's centre is taken to reach it
_OVERSHOOT = 1  # how far a bevel that runs out is carried past the steel, so that it leaves no sliver
_SAME_ANGLE = 1e-6  # in radians

_LINE_WIDTH = 110
_WIDEST_LIST = 76
_LIST_ROW_WIDTH = 88
_INDENT = 4
_LENGTH = NamedCoordinate("length")


def oracle_source(piece: Piece) -> str:
    """Return the script that builds a piece. Root fillets and toe radii are optional, and are left out."""
    if piece.barrel:
        imports = "import math\n\n" if any(sawn.angle for sawn in piece.barrel.ends) else ""
        return imports + _script(piece, round_sizes(piece), round_blocks(piece, piece.barrel))
    writer = ScriptWriter(piece)
    blanks = [writer.blank(element) for element in piece.elements]
    first, *others = (variable(element) for element in piece.elements)
    union = f"result = {first}" + "".join(f".union({name})" for name in others)
    cuts = ["\n".join(writer.cuts(element)) for element in piece.elements]
    functions = [source for name, source in _FUNCTIONS.items() if name in writer.functions_called]
    return _script(piece, writer.sizes, [*functions, *blanks, union, *cuts])


def _script(piece: Piece, sizes: dict[str, float], body: list[str]) -> str:
    # The title holds the user's text, so it stays out of the two lines where Python looks for an encoding.
    title = printable(f"# {piece.kind.capitalize()} {piece.mark}, {piece.section.name}, in millimetres.")
    named_sizes = [f"{name} = {number(size)}" for name, size in sizes.items()]
    blocks = ["import cadquery as cq", "\n".join([title, *named_sizes]), *body]
    return "\n\n".join(block for block in blocks if block) + "\n"


def variable(element: Element) -> str:
    """Return the name that the script gives an element's solid. Its workplane's name adds `_plane`."""
    return element.name.lower().replace(" ", "_")


class ScriptWriter:
    """A ScriptWriter writes the statements for one piece, and gives the piece's sizes by name."""

    def __init__(self, piece: Piece) -> None:
        self.frames = FRAMES[piece.kind]
        self.functions_called: set[str] = set()
        edges = [edge for element in piece.elements for contour in element.contours for edge in contour.edges]
        radii = {abs(edge.radius) for edge in edges if edge.radius and not edge.is_half_circle}
        self.radius_names = _names("radius", radii)
        self.diameter_names = _names("hole_diameter", {hole.diameter for hole in piece.holes})
        self.sizes = {"length": round(piece.length, 4)} | section_sizes(piece.section)
        for names in (self.radius_names, self.diameter_names):
            self.sizes |= {name: size for size, name in names.items()}

    def blank(self, element: Element) -> str:
        """Return the statements that make an element's workplane, and its solid before any drilling."""
        frame, name = self.frames[element.name], variable(element)
        origin = f"(0, 0, {frame.origin})" if frame.plane == "XY" else f"(0, {frame.origin}, 0)"
        plane = f'{name}_plane = cq.Workplane("{frame.plane}", origin={origin})'
        calls = [*self.sketch(element, element.outline), f".extrude(-{frame.thickness})"]
        return "\n".join([plane, _assignment(name, f"{name}_plane", calls), *self._bevels(element)])

    def cuts(self, element: Element) -> Iterator[str]:
        """Yield the statements that cut an element's openings and holes out of `result`."""
        frame, name = self.frames[element.name], variable(element)
        start = f"result.copyWorkplane({name}_plane)"
        for opening in element.openings:
            calls = [*self.sketch(element, opening), f".cutBlind(-{frame.thickness})"]
            yield _assignment("result", start, calls)
        groups = _hole_groups(element.holes)
        for index, (hole, centres) in enumerate(groups, 1):
            points = f"{name}_slots" if hole.travel else f"{name}_holes"
            if len(groups) > 1:
                points += f"_{index}"
            pairs = [f"({number(centre.real)}, {number(centre.imag)})" for centre in centres]
            yield f"{points} = {_list_source(pairs, indent=0)}"
            yield _assignment("result", start, self._drill(hole, points, frame))
            for countersink in hole.countersinks:
                yield f"countersink = {self._cone(hole, countersink, frame)}"
                calls = [f".pushPoints({points})", ".cutEach(countersink.moved, True)"]
                yield _assignment("result", start, calls)

    def sketch(self, element: Element, contour: Contour) -> list[str]:
        """Return the calls that draw a contour."""
        edges = contour.edges
        if not any(edge.radius for edge in edges):
            corners = [self._point(element, edge.start) for edge in edges]
            return [f".polyline({_list_source(corners, indent=_INDENT)})", ".close()"]
        if len(edges) > _LONGEST_CHAIN:
            return [self._long_sketch(element, edges)]
        # `close` draws the last edge, if that is straight.
        drawn = edges if edges[-1].radius else edges[:-1]
        strokes = [self._stroke(element, edge) for edge in drawn]
        return [f".moveTo{self._point(element, edges[0].start)}", *strokes, ".close()"]

    def _long_sketch(self, element: Element, edges: tuple[Edge, ...]) -> str:
        """Return one call that draws all the edges."""
        strokes = []
        for edge in edges:
            points = [edge.start, edge.at(0.5), edge.end] if edge.radius else [edge.start, edge.end]
            strokes.append(f"[{', '.join(self._point(element, point) for point in points)}]")
        self.functions_called.add("draw")
        return f".invoke(lambda workplane: draw(workplane, {_list_source(strokes, indent=1)}))"

    def _stroke(self, element: Element, edge: Edge) -> str:
        """Return the call that draws one edge, from its start."""
        end = self._point(element, edge.end)
        if not edge.radius:
            return f".lineTo{end}"
        # CadQuery signs arcs the other way from the piece.
        sign = "-" if edge.radius > 0 else ""
        if edge.is_half_circle:
            return f".sagittaArc({end}, {sign}{number(abs(edge.end - edge.start) / 2)})"
        return f".radiusArc({end}, {sign}{self.radius_names[abs(edge.radius)]})"

    def _point(self, element: Element, point: complex) -> str:
        x = self._coordinate(point.real, (_LENGTH,))
        q = self._coordinate(point.imag, self.frames[element.name].edges)
        return f"({x}, {q})"

    def _coordinate(self, value: float, known: tuple[NamedCoordinate, ...]) -> str:
        """Return source for a coordinate: its name if it has one, and otherwise a number."""
        for coordinate in known:
            if abs(coordinate.value(self.sizes) - value) < _SAME_LENGTH:
                return coordinate.source
        return number(value)

    def _bevels(self, element: Element) -> Iterator[str]:
        """Yield the statements that cut an element's bevels."""
        name = variable(element)
        for contour in element.contours:
            is_outline = contour is element.outline
            for before, edge, after in contour.edges_with_neighbours():
                for bevel in edge.bevels:
                    if bevel.setback < _LEAST_SETBACK:
                        continue
                    path = [f".moveTo{self._point(element, edge.start)}", self._stroke(element, edge)]
                    yield _assignment("edge", f"cq.Workplane({name}_plane.plane)", path)
                    wedge = self._wedge(element, bevel, (before, edge, after), is_outline)
                    yield f"{name} = {name}.cut({wedge})"

    def _wedge(self, element: Element, bevel: Bevel, edges: tuple[Edge, Edge, Edge], is_outline: bool) -> str:
        """Return source for the solid that a bevel takes off the second of three edges in a row."""
        before, edge, after = edges
        # The steel is on the left of an outline, and on the right of an opening.
        setback = round(bevel.setback if is_outline else -bevel.setback, 4)
        arguments = f"setback={setback}, {self._bevel_levels(element, bevel)}"
        run_out = (
            _run_out(_turn(before, edge), edge, before, setback),
            _run_out(_turn(edge, after), edge, after, setback),
        )
        if any(run_out):
            arguments += f", run_out={run_out}"
        function = "bevel"
        if _is_tight(edge, bevel, is_outline):
            function = "tight_bevel"
            arguments += f", degrees={number(abs(math.degrees(edge.sweep)))}"
        self.functions_called.add(function)
        return f"{function}(edge, {arguments})"

    def _bevel_levels(self, element: Element, bevel: Bevel) -> str:
        """Return the arguments that say where a bevel starts and ends, above the element's plane."""
        frame = self.frames[element.name]
        is_full_depth = abs(bevel.depth - self.sizes[frame.thickness]) < _SAME_LENGTH
        depth = frame.thickness if is_full_depth else number(bevel.depth)
        if bevel.side is frame.front:
            return f"surface=0, land=-{depth}"
        land = "0" if is_full_depth else f"{depth} - {frame.thickness}"
        return f"surface=-{frame.thickness}, land={land}"

    def _drill(self, hole: Hole, points: str, frame: SketchFrame) -> list[str]:
        """Return the calls that make a hole like this one at each of the points."""
        diameter = self.diameter_names[hole.diameter]
        depth = number(hole.blind.depth) if hole.blind else frame.thickness
        calls = []
        if hole.blind and hole.blind.side is not frame.front:
            calls.append(f".transformed(offset=(0, 0, {depth} - {frame.thickness}))")
        calls.append(f".pushPoints({points})")
        if not hole.travel:
            return [*calls, f".hole({diameter}, {depth})"]
        length = number(hole.diameter + hole.travel)
        return [*calls, f".slot2D({length}, {diameter}, {number(hole.angle)})", f".cutBlind(-{depth})"]

    def _cone(self, hole: Hole, countersink: Countersink, frame: SketchFrame) -> str:
        """Return source for the cone that a countersink takes out, at the origin of the element's plane."""
        radii = f"{number(countersink.diameter)} / 2, {self.diameter_names[hole.diameter]} / 2"
        depth = round(countersink.cone_depth(hole.diameter), 4)
        where = "(0, 0, 0), (0, 0, -1)" if countersink.side is frame.front else f"(0, 0, -{frame.thickness})"
        return f"cq.Solid.makeCone({radii}, {depth}, {where})"


def _names(stem: str, sizes: set[float]) -> dict[float, str]:
    """Return a name for each size. If there are several, they are numbered from the smallest."""
    if len(sizes) == 1:
        return dict.fromkeys(sizes, stem)
    return {size: f"{stem}_{index}" for index, size in enumerate(sorted(sizes), 1)}


def _hole_groups(holes: tuple[Hole, ...]) -> list[tuple[Hole, list[complex]]]:
    """Return each group of like holes, as one of them moved to the origin and the centres of them all."""
    groups: dict[tuple[Hole, int], list[complex]] = defaultdict(list)
    for hole in holes:
        pattern = replace(hole, x=0, q=0)
        # One sketch cannot hold two slots that touch, so such a slot goes in a later batch.
        batch = 0
        while hole.travel and any(_may_touch(hole, centre) for centre in groups[pattern, batch]):
            batch += 1
        groups[pattern, batch].append(hole.centre)
    return [(pattern, centres) for (pattern, _), centres in groups.items()]


def _may_touch(slot: Hole, centre: complex) -> bool:
    """Return whether a slot may touch a copy of itself at another centre."""
    offset = (centre - slot.centre) / cmath.rect(1, math.radians(slot.angle))
    return abs(offset.real) <= slot.travel + slot.diameter and abs(offset.imag) <= slot.diameter


def _is_tight(edge: Edge, bevel: Bevel, is_outline: bool) -> bool:
    """Return whether a bevel reaches the centre of its corner, where the kernel cannot sweep it."""
    convex_radius = edge.radius if is_outline else -edge.radius
    return 0 < convex_radius <= bevel.setback + _TIGHT_MARGIN


def _turn(first: Edge, second: Edge) -> float:
    """Return the angle from one edge's chord to the next one's, anticlockwise and in radians."""
    return cmath.phase((second.end - second.start) / (first.end - first.start))


def _run_out(turn: float, edge: Edge, neighbour: Edge, setback: float) -> float:
    """Return how far a bevel runs on past an obtuse corner of straight edges, until it leaves the steel."""
    is_obtuse = _SAME_ANGLE < turn < math.pi / 2 - _SAME_ANGLE
    if edge.radius or neighbour.radius or setback < 0 or not is_obtuse:
        return 0
    to_leave_steel = setback / math.tan(turn) + _OVERSHOOT
    to_neighbours_end = abs(neighbour.end - neighbour.start) * math.cos(turn)
    return round(min(to_leave_steel, to_neighbours_end), 2)


def _list_source(items: list[str], indent: int) -> str:
    """Return source for a list: on one line if it fits, and otherwise wrapped between its items."""
    line = f"[{', '.join(items)}]"
    if len(line) <= _WIDEST_LIST:
        return line
    # A tilde stands in for each space within an item, so that no item is broken.
    unbreakable = ", ".join(item.replace(" ", "~") for item in items) + ","
    rows = textwrap.fill(unbreakable, _LIST_ROW_WIDTH).replace("~", " ")
    return f"[\n{textwrap.indent(rows, ' ' * (indent + _INDENT))}\n{' ' * indent}]"


def _assignment(name: str, start: str, calls: list[str]) -> str:
    """Return the assignment of a chain of calls: on one line if it fits, and otherwise a call a line."""
    line = f"{name} = {start}{''.join(calls)}"
    if len(line) <= _LINE_WIDTH and "\n" not in line:
        return line
    return f"{name} = (\n    " + "\n    ".join([start, *calls]) + "\n)"
