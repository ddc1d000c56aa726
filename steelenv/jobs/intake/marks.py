"""Keeps one piece for each mark, from NC1 files that may be copies or revisions of each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from steelenv.errors import NC1Error, printable
from steelenv.jobs.intake.ledger import JobFile, Ledger, list_briefly
from steelenv.jobs.intake.revisions import bare_stem, current_files, supersedes
from steelenv.nc1.reader import read_nc1
from steelenv.steel.piece import Piece

_LONGEST_NAME = 60
"""It keeps an id that is made of several names within a file system's limit."""


@dataclass(frozen=True, eq=False)
class JobPart:
    """A job part is a piece of a user's job, with the file that it came from."""

    label: str
    """This is its mark, made distinct and safe for an id."""
    file: JobFile
    piece: Piece


def read_piece(file: JobFile) -> Piece:
    """Read an NC1 file. An error names the file as the user knows it, and not its copy in the cache."""
    try:
        return read_nc1(file.path)
    except NC1Error as error:
        raise type(error)(error.cause, error.line, file.display_name) from None


def current_parts(
    pieces: Mapping[JobFile, Piece], chosen: Collection[JobFile], absent: Iterable[JobFile], ledger: Ledger
) -> list[JobPart]:
    """Return the pieces without their copies and older revisions.

    `chosen` files stand whatever their names say. `absent` ones give no task, but may supersede others.
    """
    absent_by_stem = defaultdict(list)
    for file in absent:
        absent_by_stem[bare_stem(file).casefold()].append(file)
    files_by_mark = defaultdict(list)
    for file, piece in pieces.items():
        files_by_mark[piece.mark or bare_stem(file)].append(file)

    kept: list[JobFile] = []
    for mark, files in files_by_mark.items():
        current = _without_old_revisions(mark, files, chosen, absent_by_stem, ledger)
        distinct = _without_copies(current, pieces, ledger)
        if len(distinct) > 1:
            clash = f"{len(distinct)} different pieces have the mark {mark}, and each is kept"
            ledger.clashes.append(printable(f"{clash}: {list_briefly(distinct)}"))
        kept += distinct
    return _labelled(sorted(kept), pieces)


def safe_name(text: str) -> str:
    """Return the text in a form that is fit for a test id, `-k` and a file name."""
    return re.sub(r"[^\w.+-]+", "_", text).strip("_.-")[:_LONGEST_NAME]


def _without_old_revisions(
    mark: str,
    files: list[JobFile],
    chosen: Collection[JobFile],
    absent_by_stem: Mapping[str, list[JobFile]],
    ledger: Ledger,
) -> list[JobFile]:
    latest = [file for file in files if file in chosen] or current_files(files)
    kept = []
    for file in files:
        if file not in latest:
            successors = latest
        elif file in chosen:
            successors = []
        else:
            namesakes = absent_by_stem.get(bare_stem(file).casefold(), [])
            successors = [namesake for namesake in namesakes if supersedes(namesake, file)]
        if successors:
            ledger.note(file, f"left out for {list_briefly(successors)}, the current revision of {mark}")
        else:
            kept.append(file)
    return kept


def _without_copies(files: list[JobFile], pieces: Mapping[JobFile, Piece], ledger: Ledger) -> list[JobFile]:
    first_by_shape: dict[object, JobFile] = {}
    for file in files:
        piece = pieces[file]
        elements = tuple((element.contours, element.holes) for element in piece.elements)
        shape = (piece.section, piece.bends, piece.barrel, elements)
        if shape in first_by_shape:
            ledger.note(file, f"left out: it is the same piece as {first_by_shape[shape]}")
        else:
            first_by_shape[shape] = file
    return list(first_by_shape.values())


def _labelled(files: list[JobFile], pieces: Mapping[JobFile, Piece]) -> list[JobPart]:
    labels = {file: safe_name(pieces[file].mark) or safe_name(file.name.stem) for file in files}
    uses = Counter(label.casefold() for label in labels.values())
    parts = []
    for file, label in labels.items():
        if not label or uses[label.casefold()] > 1:
            label = f"{label}_{file.tag}"
        parts.append(JobPart(label=label, file=file, piece=pieces[file]))
    return parts
