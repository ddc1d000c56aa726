"""A generated job's own file. It says what each PDF holds, and how the frame goes together."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from steelenv.errors import InputError, first_fault, printable
from steelenv.jobs.documents import Document, Shown
from steelenv.jobs.frame import Frame, Joint
from steelenv.steel.assembly import Pose
from steelenv.steel.piece import Piece

MANIFEST = "steelenv-job.json"
FORMAT = 1


@dataclass(frozen=True)
class Position:
    """A `Placed`, with its piece by its mark."""

    mark: str
    pose: Pose
    main: int
    assembly: str


@dataclass(frozen=True)
class Manifest:
    format: int
    name: str
    pieces: dict[str, str]
    """By mark, a hash that shows whether its NC1 file still holds what the sheets show."""
    documents: tuple[Document, ...]
    grid: tuple[tuple[float, ...], ...]
    placed: tuple[Position, ...]
    joints: tuple[Joint, ...]
    sets: dict[str, Shown] = field(default_factory=dict)
    """By document. A set shows marks and issues that have no NC1 file."""


def piece_hash(piece: Piece) -> str:
    """Of its sizes and not of its file, so that saving the file again changes nothing."""
    section = piece.section
    sizes = [section.depth, section.width, section.web_thickness, section.flange_thickness]
    for element in piece.elements:
        sizes += [
            size for contour in element.contours for v in contour.vertices for size in (v.x, v.q, v.radius)
        ]
        sizes += [size for h in element.holes for size in (h.x, h.q, h.diameter, h.travel, h.angle)]
    return hashlib.sha256(str([round(size * 10) for size in sizes]).encode()).hexdigest()[:12]


def format_manifest(frame: Frame, documents: tuple[Document, ...], sets: dict[str, Shown]) -> str:
    placed = tuple(Position(p.piece.mark, p.pose, p.main, p.assembly) for p in frame.placed)
    pieces = {piece.mark: piece_hash(piece) for piece in frame.pieces}
    manifest = Manifest(FORMAT, frame.name, pieces, documents, frame.grid, placed, frame.joints, sets)
    fields = json.loads(json.dumps(asdict(manifest)), parse_float=lambda text: round(float(text), 7) + 0.0)
    return json_by_rows(fields)


def json_by_rows(fields: dict[str, object]) -> str:
    """With a line for each item of a list, so that a diff can be read."""

    def spelled(value: object) -> str:
        if isinstance(value, list):
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f' "{name}": {spelled(value)}' for name, value in fields.items()) + "\n}\n"


def read_manifest(path: Path) -> Manifest:
    from pydantic import TypeAdapter, ValidationError

    try:
        fields = json.loads(path.read_bytes())
        if isinstance(fields, dict) and fields.get("format") != FORMAT:
            raise ValueError(f"its format is {fields.get('format')!r:.20}, and this steelenv reads {FORMAT}")
        return TypeAdapter(Manifest).validate_python(fields)
    except ValidationError as error:
        cause = first_fault(error)
    except (OSError, ValueError, RecursionError) as error:
        cause = str(error)
    raise InputError(printable(f"{path}: cannot be read as a generated job's manifest: {cause}"))
