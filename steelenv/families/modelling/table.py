"""The `table` agent: CadQuery from the text of an L0 or L1 prompt, and from nothing else.

It shares no code with the prompts or the oracle, so its 7/7 shows that a prompt says enough.
"""

import math
import re
from collections.abc import Iterator

Row = dict[str, str]
_NUMBER = r"-?[\d.]+"


def source_from_tables(prompt: str) -> str | None:
    """None if the prompt has no requirement table."""
    head, *elements = re.split(r"^## .*$", prompt, flags=re.MULTILINE)
    facts = {row["requirement"]: row["value"] for row in _rows(head) if "requirement" in row}
    if not facts:
        return None
    lines = ["steel, cuts = [], []", *(line for text in elements for line in _element(text))]
    if not elements:
        lines += _plate(facts)
    ending = ["result = steel[0].fuse(*steel[1:]).clean() if steel[1:] else steel[0]"]
    ending.append("result = result.cut(*cuts) if cuts else result")
    return "\n".join(["import cadquery as cq", *lines, *ending, ""])


def _plate(facts: Row) -> Iterator[str]:
    def line(axis: str) -> list[float]:
        first = float(facts[f"first hole from the edge, along the {axis}"])
        spacing = float(facts.get(f"spacing along the {axis}", 0))
        return [first + index * spacing for index in range(int(facts[f"holes along the {axis}"]))]

    yield f"steel.append(cq.Solid.makeBox({facts['length']}, {facts['width']}, {facts['thickness']}))"
    if int(facts["holes"]):
        drill = f"cq.Solid.makeCylinder({facts['hole diameter']} / 2, {facts['thickness']}, (x, y, 0))"
        yield f"cuts += [{drill} for x in {line('length')} for y in {line('width')}]"


def _element(text: str) -> Iterator[str]:
    levels = re.search(rf"from ([yz]) = ({_NUMBER}) to [yz] = ({_NUMBER})\.", text)
    assert levels
    normal, low, high = levels[1], float(levels[2]), float(levels[3])
    across = "y" if normal == "z" else "z"

    def solid(sketch: str, start: float = low, end: float = high) -> str:
        plane, sign = ("XY", 1) if normal == "z" else ("XZ", -1)
        return (
            f'cq.Workplane("{plane}").workplane({sign * start}){sketch}.extrude({sign * (end - start)}).val()'
        )

    for title, table in re.findall(r"^(Outline|Opening|Holes).*:\n\n((?:\|.*\n)+)", text, flags=re.MULTILINE):
        rows = _rows(table)
        if title != "Holes":
            yield f"{'steel' if title == 'Outline' else 'cuts'}.append({solid(_contour(rows, across))})"
            continue
        for row in rows:
            sketch = f".center({row['x']}, {row[across]}).circle({row['diameter']} / 2)"
            if length := row.get("slot length overall"):
                angle = row[f"slot angle from x towards {across}"]
                sketch = f".center({row['x']}, {row[across]}).slot2D({length}, {row['diameter']}, {angle})"
            ends = low, high
            if blind := re.fullmatch(rf"({_NUMBER}) deep from . = ({_NUMBER})", row.get("blind", "")):
                depth, surface = float(blind[1]), float(blind[2])
                ends = surface, surface + (depth if surface == low else -depth)
            yield f"cuts.append({solid(sketch, *ends)})"


def _contour(rows: list[Row], across: str) -> str:
    points = [complex(float(row["x"]), float(row[across])) for row in rows]
    strokes = [f".moveTo{_pair(points[0])}"]
    for row, start, end in zip(rows, points, [*points[1:], points[0]], strict=True):
        if radius := float(row.get("radius") or 0):
            half = (end - start) / 2
            rise = radius - math.copysign(math.sqrt(max(radius**2 - abs(half) ** 2, 0)), radius)
            strokes.append(
                f".threePointArc({_pair(start + half - 1j * half / abs(half) * rise)}, {_pair(end)})"
            )
        else:
            strokes.append(f".lineTo{_pair(end)}")
    return "".join([*strokes, ".close()"])


def _pair(point: complex) -> str:
    return f"({point.real}, {point.imag})"


def _rows(text: str) -> list[Row]:
    """The rows of the Markdown table in the text."""
    lines = [line[2:-2].split(" | ") for line in text.split("\n") if line.startswith("| ")]
    return [dict(zip(lines[0], cells, strict=True)) for cells in lines[2:]]
