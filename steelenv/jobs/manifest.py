"""Writes and reads a generated job's manifest, which says what each PDF holds and how the frame is joined."""

import hashlib
import json
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path

from steelenv.errors import InputError, first_fault
from steelenv.jobs.documents import Document, Shown
from steelenv.jobs.frame import Frame, Joint
from steelenv.records import json_by_rows
from steelenv.steel.assembly import Pose
from steelenv.steel.contour import Side
from steelenv.steel.piece import Piece

MANIFEST = "steelenv-job.json"
FORMAT = 1

_DECIMALS = 7
"""Numbers are stored to this many places, so that the last bits of a float do not show in the file."""
_HASH_LENGTH = 12


@dataclass(frozen=True)
class Position:
    """A position is a `Placed` as it is stored, with a mark in place of the piece."""

    mark: str
    pose: Pose
    main: int
    assembly: str


@dataclass(frozen=True)
class Manifest:
    """Its fields are those of the file."""

    format: int
    name: str
    pieces: dict[str, str]
    """It maps each mark to a hash, which shows whether the NC1 file still holds what the sheets show."""
    documents: tuple[Document, ...]
    grid: tuple[tuple[float, ...], ...]
    placed: tuple[Position, ...]
    joints: tuple[Joint, ...]
    sets: dict[str, Shown] = field(default_factory=dict)
    """It holds what each drawing set shows, since some of those marks and issues have no NC1 file."""


def piece_hash(piece: Piece) -> str:
    """Return a hash of a piece's sizes. Unlike a hash of its file, it survives saving the file again."""
    section = piece.section
    sizes = [section.depth, section.width, section.web_thickness, section.flange_thickness]
    for element in piece.elements:
        for contour in element.contours:
            for vertex in contour.vertices:
                sizes += [vertex.x, vertex.q, vertex.radius]
                for bevel in vertex.bevels:
                    sizes += [bevel.side is Side.HIGH, bevel.angle, bevel.depth]
        for hole in element.holes:
            sizes += [hole.x, hole.q, hole.diameter, hole.travel, hole.angle]
    if barrel := piece.barrel:
        start, far, holes, end_slots = astuple(barrel)
        for feature in (start, far, *holes, *end_slots):
            sizes += feature
    tenths = [round(size * 10) for size in sizes]
    return hashlib.sha256(str(tenths).encode()).hexdigest()[:_HASH_LENGTH]


def format_manifest(frame: Frame, documents: tuple[Document, ...], sets: dict[str, Shown]) -> str:
    """Return the text of a job's manifest."""
    positions = tuple(
        Position(mark=placed.piece.mark, pose=placed.pose, main=placed.main, assembly=placed.assembly)
        for placed in frame.placed
    )
    manifest = Manifest(
        format=FORMAT,
        name=frame.name,
        pieces={piece.mark: piece_hash(piece) for piece in frame.pieces},
        documents=documents,
        grid=frame.grid,
        placed=positions,
        joints=frame.joints,
        sets=sets,
    )
    # A trip through JSON reaches every float, however deep it lies.
    fields = json.loads(json.dumps(asdict(manifest)), parse_float=_rounded_float)
    return json_by_rows(fields)


def read_manifest(path: Path) -> Manifest:
    """Return the manifest in a file, or raise an `InputError` for the caller to put the file's name to."""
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
    raise InputError(f"cannot be read as a generated job's manifest: {cause}")


def _rounded_float(text: str) -> float:
    return round(float(text), _DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0
