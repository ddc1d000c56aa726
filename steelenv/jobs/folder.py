"""A folder of NC1 files, and of their drawings, as a job. One bad file never stops the rest."""

import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from steelenv.errors import InputError, NC1Error, printable
from steelenv.jobs.sheets import checked, sheets_by_stem
from steelenv.nc1.reader import read_nc1
from steelenv.steel.piece import Piece

SUFFIXES = (".nc1", ".nc")


@dataclass(frozen=True)
class Job:
    name: str
    pieces: dict[str, Piece]
    """By a label that is the mark, made safe for an id and distinct."""
    drawings: dict[str, Path]
    """By the label of each piece that has one."""
    refused: dict[str, InputError]
    """By path within the folder."""


def nc1_files(folder: str | os.PathLike[str]) -> list[Path]:
    files = _files(Path(folder), SUFFIXES)
    if not files:
        raise InputError(printable(f"{folder}: the folder holds no .nc1 or .nc file"))
    return files


def read_job(folder: str | os.PathLike[str]) -> Job:
    root, paths = Path(folder), nc1_files(folder)
    pieces: dict[str, Piece] = {}
    drawings: dict[str, Path] = {}
    refused: dict[str, InputError] = {}
    sheets = sheets_by_stem(paths, _files(root, (".pdf",)))
    for path in paths:
        name = path.relative_to(root).as_posix()
        try:
            pieces[name] = read_nc1(path)
        except NC1Error as error:
            refused[name] = error
            continue
        if sheet := sheets.get(path):
            try:
                drawings[name] = checked(sheet)
            except InputError as error:
                refused[sheet.relative_to(root).as_posix()] = error
    labels = {name: _safe(piece.mark) or _safe(Path(name).stem) for name, piece in pieces.items()}
    uses = Counter(label.casefold() for label in labels.values())
    for name, label in labels.items():
        if uses[label.casefold()] > 1 or not label:
            # From the path, so that the label stays when other files come and go.
            labels[name] = f"{label}_{hashlib.sha256(os.fsencode(name)).hexdigest()[:6]}"
    return Job(
        _safe(root.resolve().name) or "job",
        {labels[name]: piece for name, piece in pieces.items()},
        {labels[name]: sheet for name, sheet in drawings.items()},
        refused,
    )


def _files(root: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Every such file in the folder and below it, in a fixed order. Hidden ones are passed over."""
    if not root.is_dir():
        raise InputError(printable(f"{root}: there is no such folder"))
    files: list[Path] = []
    seen: set[Path] = set()
    for parent, folders, names in os.walk(root, followlinks=True):
        # A link may lead back to a folder that has been read. A run's folder holds copies of keys.
        is_new = (real := Path(parent).resolve()) not in seen and (
            not seen or not _holds_a_run(names, folders)
        )
        seen.add(real)
        folders[:] = sorted(name for name in folders if is_new and not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if is_new and not name.startswith("."))
        files += [path for path in paths if path.suffix.lower() in suffixes]
    return files


def _holds_a_run(files: list[str], folders: list[str]) -> bool:
    return "run.json" in files and "tasks" in folders


def _safe(text: str) -> str:
    """Fit for a test id, `-k` and a file name."""
    return re.sub(r"[^\w.+-]+", "_", text).strip("_.-")[:60]
