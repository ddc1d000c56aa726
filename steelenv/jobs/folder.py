"""A folder of NC1 files as a job. One bad file never stops the rest."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from steelenv.errors import InputError, NC1Error, printable
from steelenv.nc1.reader import read_nc1
from steelenv.steel.piece import Piece

SUFFIXES = (".nc1", ".nc")


@dataclass(frozen=True)
class Job:
    name: str
    pieces: dict[str, Piece]
    """By a label that is the mark, made safe for an id and distinct."""
    refused: dict[str, NC1Error]
    """By path within the folder."""


def nc1_files(folder: str | os.PathLike[str]) -> list[Path]:
    """Every NC1 file in the folder and below it, in a fixed order. Hidden ones are passed over."""
    root = Path(folder)
    if not root.is_dir():
        raise InputError(printable(f"{root}: there is no such folder"))
    files, seen = [], set()
    for parent, folders, names in os.walk(root, followlinks=True):
        # A link may lead back to a folder that has been read.
        first_visit = (real := Path(parent).resolve()) not in seen
        seen.add(real)
        folders[:] = sorted(name for name in folders if first_visit and not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if first_visit and not name.startswith("."))
        files += [path for path in paths if path.suffix.lower() in SUFFIXES]
    if not files:
        raise InputError(printable(f"{root}: the folder holds no .nc1 or .nc file"))
    return files


def read_job(folder: str | os.PathLike[str]) -> Job:
    pieces, refused = {}, {}
    for path in nc1_files(folder):
        name = path.relative_to(folder).as_posix()
        try:
            pieces[name] = read_nc1(path)
        except NC1Error as error:
            refused[name] = error
    labels = {name: _safe(piece.mark) or _safe(Path(name).stem) for name, piece in pieces.items()}
    uses = Counter(label.casefold() for label in labels.values())
    for name, label in labels.items():
        if uses[label.casefold()] > 1 or not label:
            # From the path, so that the label stays when other files come and go.
            labels[name] = f"{label}_{hashlib.sha256(os.fsencode(name)).hexdigest()[:6]}"
    job = _safe(Path(folder).resolve().name) or "job"
    return Job(job, {labels[name]: piece for name, piece in pieces.items()}, refused)


def _safe(text: str) -> str:
    """Fit for a test id, `-k` and a file name."""
    return re.sub(r"[^\w.+-]+", "_", text).strip("_.-")[:60]
