"""Writes and reads the files of a modelling task: an NC1 key for each piece, and its notes."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import TypeVar

from steelenv.contract.tasks import Files, Task
from steelenv.errors import InputError, NC1Error, printable
from steelenv.jobs.documents import Shown
from steelenv.nc1.reader import parse_nc1
from steelenv.nc1.writer import format_nc1
from steelenv.records import checked, fields_of, line, parse, require_format
from steelenv.steel.piece import Piece
from steelenv.steel.section import Section

FAMILY = "modelling"
VERSION = 2

OWN_SHEET = "own-sheet"
"""This is the kind of a user's task whose sheet steelenv drew."""

KEYS = "key-*.nc1"
SHOWN = "shown.json"
CONTEXT = "context.json"
LEGEND = "legend.json"
NOTES_FORMAT = 1

Note = TypeVar("Note")


@dataclass(frozen=True, kw_only=True)
class Context:
    """A context says what sets a task apart from one of the benchmark's own."""

    is_metric: bool = False
    """Whether its drawing is in millimetres."""
    sections: tuple[Section, ...] = ()
    """These are the sections of a user's job, which `lookup_shape` gives before the catalogue's."""
    limits: str | None = None
    """It names the tier whose limits apply, if that is not the task's."""


def key_files(texts: Iterable[bytes]) -> Files:
    """Return NC1 texts under the names that a task gives them."""
    return {_key_name(number): text for number, text in enumerate(texts, 1)}


def key_of_pieces(pieces: Iterable[Piece]) -> Files:
    """Return the key of a task that asks for these pieces."""
    return key_files(format_nc1(piece).encode() for piece in pieces)


def read_pieces(task: Task) -> tuple[Piece, ...]:
    """Return the pieces of a task's key, in order."""
    key = task.key
    pieces = []
    for number in range(1, len(key) + 1):
        name = _key_name(number)
        if name not in key:
            raise InputError(printable(f"{task.id}: a key is missing"))
        try:
            pieces.append(parse_key(key[name]))
        except NC1Error as error:
            raise type(error)(error.cause, error.line, task.place_of(name)) from None
    return tuple(pieces)


def context_note(context: Context) -> Files:
    """Return the note that holds the context, which the benchmark's own tasks do without."""
    if context == Context():
        return {}
    return {CONTEXT: line({"format": NOTES_FORMAT, **fields_of(context)})}


def read_context(task: Task) -> Context:
    return _read_note(task, CONTEXT, Context)


def shown_note(shown: Shown) -> Files:
    """Return the note of all that a drawing shows, unless that is only the task's own piece."""
    if len(shown.current) <= 1 and not shown.superseded:
        return {}
    return {SHOWN: json.dumps({"format": NOTES_FORMAT, **asdict(shown)}, indent=1).encode()}


def read_shown(task: Task) -> Shown:
    return _read_note(task, SHOWN, Shown)


def _read_note(task: Task, name: str, kind: type[Note]) -> Note:
    """Return one of the task's notes as a record. A note that is absent has the record's defaults."""
    notes = task.notes
    if name not in notes:
        return kind()
    place = task.place_of(name)
    record = parse(notes[name], place)
    require_format(record, NOTES_FORMAT, place)
    return checked(kind, record, place)


def _key_name(number: int) -> str:
    return f"key-{number}.nc1"


parse_key = lru_cache(maxsize=256)(parse_nc1)
"""An episode reads its key for its prompt, its tools and its grade, and a batch for each of its samples."""
