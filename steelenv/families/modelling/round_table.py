"""The part of the `table` agent that builds a pipe or a rod. It too shares no code with the oracle."""

import math
from collections.abc import Iterator, Mapping

_Row = Mapping[str, str]
_OUTWARD = {"start": -1, "far end": 1}


def round_statements(requirements: _Row, tables: Mapping[str, list[dict[str, str]]]) -> Iterator[str]:
    """Yield the statements that fill the lists `steel` and `cuts`, from the tables under their titles."""
    diameter, length = float(requirements["outside diameter"]), float(requirements["length"])
    tips = {row["end"]: float(row["x"]) for row in tables["Ends"]}
    # The stock is left long and then sawn, so that no saw cut only touches its end.
    base = f"({tips['start'] - 1}, 0, 0), (1, 0, 0)"
    yield f"steel.append(cq.Solid.makeCylinder({diameter / 2}, {length + 2}, {base}))"
    is_pipe = "wall thickness" in requirements
    if is_pipe:
        inner_radius = diameter / 2 - float(requirements["wall thickness"])
        yield f"steel[0] = steel[0].cut(cq.Solid.makeCylinder({inner_radius}, {length + 2}, {base}))"
    for row in tables["Ends"]:
        yield f"steel[0] = steel[0].cut({_offcut(row, diameter)})"

    reach = f".extrude({diameter}, both={not is_pipe}).val()"
    for row in tables.get("Holes", []):
        slot_length = row.get("slot length overall")
        sketch = (
            f".slot2D({slot_length}, {row['diameter']})" if slot_length else f".circle({row['diameter']} / 2)"
        )
        yield f"cuts.append({_facing(float(row['x']), row['turn'])}{sketch}{reach})"
    for row in tables.get("End slots", []):
        # The sketch is centred past the tip, and reaches back to the deepest point.
        centre = tips[row["open at"]] + _OUTWARD[row["open at"]] * float(row["width"])
        overall = 2 * abs(centre - float(row["x of the deepest point"]))
        shape = "rect" if row["closed end"] == "square" else "slot2D"
        yield f"cuts.append({_facing(centre, row['turn'])}.{shape}({overall}, {row['width']}){reach})"


def _facing(x: float, turn: str) -> str:
    """Return source for a workplane on the axis, whose normal points to a turn."""
    radians = math.radians(float(turn))
    return f"cq.Workplane(cq.Plane(({x}, 0, 0), (1, 0, 0), (0, {math.cos(radians)}, {math.sin(radians)})))"


def _offcut(row: _Row, diameter: float) -> str:
    """Return source for a block that stands on an end's plane."""
    angle = math.radians(float(row["degrees from square"]))
    turn = math.radians(float(row.get("turn of the long point") or 0))
    y, z = math.cos(turn), math.sin(turn)
    tip = (float(row["x"]), diameter / 2 * y, diameter / 2 * z)
    normal = (_OUTWARD[row["end"]] * math.cos(angle), -math.sin(angle) * y, -math.sin(angle) * z)
    size = 2 * diameter / math.cos(angle) + 2
    return (
        f"cq.Workplane(cq.Plane({tip}, normal={normal})).rect({2 * size}, {2 * size}).extrude({size}).val()"
    )
