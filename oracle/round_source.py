"""The oracle's script for a pipe or a rod is a cylinder, sawn by planes and then drilled and slotted."""

from collections.abc import Iterator

from steelenv.oracle.figures import number
from steelenv.steel.barrel import Barrel, End, EndSlot, SawnEnd
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind

_TURNED = '''
def turned(tool, turn):
    """A tool that was made at +Y, turned about the X axis towards +Z."""
    return tool.rotate((0, 0, 0), (1, 0, 0), turn)
'''
_OFFCUT = '''
def offcut(tip, outward, angle):
    """What the saw takes off an end whose long point is at +Y."""
    rise = math.tan(math.radians(angle)) * diameter
    corners = [(tip + outward * rise / 2, diameter), (tip - outward * rise * 3 / 2, -diameter)]
    corners += [(tip + outward * (rise + 1), -diameter), (tip + outward * (rise + 1), diameter)]
    return cq.Workplane("XY").polyline(corners).close().extrude(diameter, both=True)
'''
_TOOL = '''
def tool(x, length, width, is_rounded=True):
    """What a hole or a slot at +Y takes out. It is centred on x, and its length is overall."""
    plane = cq.Workplane("XZ").center(x, 0)
    if not is_rounded:
        sketch = plane.rect(length, width)
    else:
        sketch = plane.slot2D(length, width) if length > width else plane.circle(width / 2)
    return sketch.extrude({reach})
'''


def round_sizes(piece: Piece) -> dict[str, float]:
    """Return a round piece's sizes, under the names that the script gives them."""
    wall = {"wall": piece.section.web_thickness} if piece.kind is Kind.PIPE else {}
    return {"length": round(piece.length, 4), "diameter": piece.section.depth} | wall


def round_blocks(piece: Piece, barrel: Barrel) -> list[str]:
    """Return the paragraphs of the script that follow its sizes."""
    mitres = [_mitre(sawn) for sawn in barrel.ends if sawn.angle]
    cuts = list(_cuts(barrel))
    functions = []
    if mitres or cuts:
        functions.append(_TURNED)
    if mitres:
        functions.append(_OFFCUT)
    if cuts:
        # A pipe's tool starts at the axis, so that it cuts one wall.
        functions.append(
            _TOOL.format(reach="-diameter" if piece.kind is Kind.PIPE else "diameter, both=True")
        )
    plane = f'cq.Workplane("YZ", origin=({number(barrel.start.tip)}, 0, 0))'
    stock = f"result = {plane}{stock_sketch(piece)}.extrude(length)"
    return ["".join(f"{source}\n" for source in functions)[:-1], "\n".join([stock, *mitres, *cuts])]


def stock_sketch(piece: Piece) -> str:
    """Return the calls that draw the cross-section."""
    bore = ".circle(diameter / 2 - wall)" if piece.kind is Kind.PIPE else ""
    return f".circle(diameter / 2){bore}"


def _mitre(sawn: SawnEnd) -> str:
    offcut = f"offcut({number(sawn.tip)}, outward={int(sawn.end)}, angle={number(sawn.angle)})"
    return _cut(offcut, sawn.turn)


def _cuts(barrel: Barrel) -> Iterator[str]:
    for hole in barrel.holes:
        length = number(hole.diameter + hole.travel)
        yield _cut(f"tool({number(hole.x)}, length={length}, width={number(hole.diameter)})", hole.turn)
    for slot in barrel.end_slots:
        yield _cut(_end_slot(slot, barrel.sawn(slot.end).tip), slot.turn)


def _end_slot(slot: EndSlot, tip: float) -> str:
    # The tool runs a width past the tip, so that its other end is clear of the steel.
    mouth = tip - slot.width if slot.end is End.START else tip + slot.width
    sizes = f"length={number(abs(mouth - slot.root))}, width={number(slot.width)}"
    return f"tool({number((mouth + slot.root) / 2)}, {sizes}, is_rounded={slot.is_rounded})"


def _cut(tool: str, turn: float) -> str:
    return f"result = result.cut(turned({tool}, {number(turn)}))"
