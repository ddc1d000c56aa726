"""Describes a job's files, and records what became of each."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TypeVar

from steelenv.errors import InputError, printable
from steelenv.jobs.cache import checksum

IFC_SUFFIXES = (".ifc",)
NC1_SUFFIXES = (".nc1", ".nc")
PDF_SUFFIXES = (".pdf",)
STEP_SUFFIXES = (".step", ".stp")
ZIP_SUFFIXES = (".zip", ".ifczip")
TABLE_NAME = "steelenv-matches.csv"

_TAG_LENGTH = 6
_DIGEST_LENGTH = 24
_PROGRESS_DELAY = 2
"""A load that takes fewer seconds than this shows no progress bar."""

T = TypeVar("T")


@dataclass(frozen=True, order=True)
class JobFile:
    """A job file is one file of a folder, or one entry of a zip. Its name alone identifies it."""

    name: PurePosixPath
    """This is its path within the job, through any zip."""
    path: Path = field(compare=False)
    """Its bytes lie here, which is in the cache for an entry of a zip."""
    display_name: str = field(compare=False)
    """A message calls it this."""
    restore: Callable[[], None] | None = field(default=None, compare=False, repr=False)
    """For a file in the cache, such as a zip's entry, this makes it again if it is lost or damaged."""

    def __str__(self) -> str:
        return str(self.name)

    def checked_path(self) -> Path:
        """Return the path for a late read, by when a copy in the cache may have been damaged."""
        if self.restore:
            self.restore()
        return self.path.resolve()

    def has_suffix(self, suffixes: tuple[str, ...]) -> bool:
        return self.name.suffix.lower() in suffixes

    def error(self, cause: object) -> InputError:
        """Return an error that names this file."""
        return InputError(printable(f"{self.display_name}: {cause}"))

    @property
    def tag(self) -> str:
        """Return a suffix that makes a label distinct. It stays the same when other files come and go."""
        return hashlib.sha256(name_bytes(str(self))).hexdigest()[:_TAG_LENGTH]

    @cached_property
    def digest(self) -> str:
        """Return a hash of the file's content."""
        return checksum(self.checked_path())[:_DIGEST_LENGTH]


@dataclass
class Ledger:
    """A ledger records what became of each file, by its name within the job."""

    outcomes: dict[str, str] = field(default_factory=dict)
    refused: dict[str, InputError] = field(default_factory=dict)
    clashes: list[str] = field(default_factory=list)
    """There is a warning here for each mark that different pieces have, and each key that may lack a cut."""
    unread: dict[str, str] = field(default_factory=dict)
    """It has each file of a shop's kind that steelenv does not read, with what to send instead."""

    def note(self, file: JobFile, outcome: str) -> None:
        """Record what became of a file, in place of any earlier outcome."""
        self.outcomes[str(file)] = printable(outcome)

    def refuse(self, file: JobFile, error: InputError) -> None:
        self.refused[str(file)] = error
        # An outcome is shown beside its file's name, so it need not repeat the name.
        cause = str(error).removeprefix(printable(f"{file.display_name}: "))
        self.note(file, f"refused: {cause}")

    def read_each(
        self, files: Collection[JobFile], read: Callable[[JobFile], T], unit: str
    ) -> dict[JobFile, T]:
        """Return what `read` gives for each file. A bad file is refused, and never stops the rest."""
        results = {}
        for file in progress(files, unit):
            try:
                results[file] = read(file)
            except InputError as error:
                self.refuse(file, error)
        return results


def name_bytes(name: str) -> bytes:
    """Return a file's name as bytes, under any locale."""
    try:
        return os.fsencode(name)
    except UnicodeEncodeError:  # A zip's names are Unicode, even where the file system's are ASCII.
        return name.encode("utf-8", "surrogateescape")


def progress(items: Collection[T], unit: str) -> Iterable[T]:
    """Pass on the items, with a progress bar on standard error once they have taken a while."""
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(
        items, desc="Reading", unit=f" {unit}", delay=_PROGRESS_DELAY, mininterval=1, leave=False
    )
    return bar


def list_briefly(things: Iterable[object], most: int = 3) -> str:
    """Return the first few things joined by commas, and how many more there are."""
    names = [str(thing) for thing in things]
    text = ", ".join(names[:most])
    if len(names) > most:
        text += f" and {len(names) - most} more"
    return text
