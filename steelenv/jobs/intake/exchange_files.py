"""Looks over the text of a STEP or an IFC file, so that a damaged or huge one is refused with no kernel.

Both are written as ISO 10303-21 says. Each error's message is a cause, to follow the file's name.
"""

import re
from pathlib import Path

from steelenv.errors import InputError

MOST_STEP_BYTES = 200_000_000
MOST_PIECE_BYTES = 20_000_000
"""A STEP file of one piece may be this large. A larger one is no piece of steel, and is slow to load."""
MOST_IFC_BYTES = 100_000_000
MOST_MEMBERS = 5000
"""An IFC model may have so many members, each of which is built and graded."""

_END_BYTES = 4096
"""A comment may come before the first keyword or after the last, so each is sought this far in."""
_START, _END = b"ISO-10303-21", b"END-ISO-10303-21"
_SOLID = re.compile(
    rb"=\s*(?:MANIFOLD_SOLID_BREP|BREP_WITH_VOIDS|FACETED_BREP)\s*\(|=\s*\(\s*BREP_WITH_VOIDS"
)
_USE_OF_A_PART = re.compile(rb"NEXT_ASSEMBLY_USAGE_OCCURRENCE\s*\([^;]{0,1000}?#\d+\s*,\s*#(\d+)")
_COPY = re.compile(rb"=\s*MAPPED_ITEM\s*\(")


def count_solids(step: Path) -> int:
    """Return how many solids a STEP file holds at least. It is exact for none and for one."""
    _check_whole(step, "STEP", MOST_STEP_BYTES)
    text = step.read_bytes()
    solids = len(_SOLID.findall(text))
    if solids != 1:
        return solids
    # An assembly may place its one solid many times.
    parts_used = _USE_OF_A_PART.findall(text)
    return max(1 + len(parts_used) - len(set(parts_used)), len(_COPY.findall(text)))


def check_piece(step: Path) -> None:
    """Raise `InputError` if a STEP file is too large to be one piece."""
    if step.stat().st_size > MOST_PIECE_BYTES:
        raise InputError(f"it is larger than the limit of {MOST_PIECE_BYTES:,} bytes for one piece")


def check_ifc(ifc: Path) -> None:
    """Raise `InputError` unless an IFC file is whole, and within the limit of size."""
    _check_whole(ifc, "IFC", MOST_IFC_BYTES)


def _check_whole(path: Path, kind: str, most_bytes: int) -> None:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            start = file.read(_END_BYTES)
            file.seek(max(size - _END_BYTES, 0))
            end = file.read()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if _START not in start:
        raise InputError(f"it is no {kind} file, for it does not start with {_START.decode()}")
    if size > most_bytes:
        raise InputError(f"it is larger than the limit of {most_bytes:,} bytes; export it in parts")
    if _END not in end:
        raise InputError(f"it is cut short, for it does not end with {_END.decode()}")
