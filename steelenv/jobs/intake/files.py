"""Finds the files of a folder or a zip. A zip's are unpacked into the cache, under names of our own."""

import hashlib
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from steelenv.errors import HarnessError, InputError, printable
from steelenv.jobs.cache import cache_folder
from steelenv.jobs.intake.ledger import (
    IFC_SUFFIXES,
    NC1_SUFFIXES,
    PDF_SUFFIXES,
    STEP_SUFFIXES,
    TABLE_NAME,
    ZIP_SUFFIXES,
    JobFile,
    Ledger,
    progress,
)
from steelenv.jobs.intake.other_kinds import WHAT_IS_READ, describe_other_kind
from steelenv.jobs.manifest import MANIFEST
from steelenv.storage import PRIVATE, write_atomically

# These limits are far above any real job, and keep a zip bomb from filling the disk.
MOST_UNPACKED = 2_000_000_000
"""All of a job's zips together may unpack to this many bytes."""
MOST_ENTRIES = 100_000
MOST_NESTED = 3

_CHUNK_BYTES = 1 << 20
_HASH_LENGTH = 24
_ENCRYPTED_FLAG = 1
_UNIX_MODE_SHIFT = 16
"""A zip keeps an entry's Unix mode above this many bits of its external attributes."""
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_RUN_FILE, _RUN_TASKS = "run.json", "tasks"
"""A folder that has this file and this folder is a run's."""
_IS_HIDDEN = "passed over: it is hidden"
_IS_IN_A_RUN = "passed over: it is a run's, and holds copies of keys"


def find_files(root: Path, ledger: Ledger) -> list[JobFile]:
    """Return the files that steelenv reads, in a fixed order. The ledger says what became of the rest."""
    unpacker = _Unpacker(ledger)
    if root.is_dir():
        found = [file for file in _walk(root, ledger) if _is_wanted(file, ledger)]
    elif root.suffix.lower() in ZIP_SUFFIXES and root.is_file():
        found = unpacker.unpack(JobFile(name=PurePosixPath(), path=root.absolute(), display_name=str(root)))
    elif root.suffix.lower() in IFC_SUFFIXES + STEP_SUFFIXES and root.is_file():
        found = [JobFile(name=PurePosixPath(root.name), path=root.absolute(), display_name=str(root))]
    elif root.is_file() and (description := describe_other_kind(root)):
        raise InputError(printable(f"{root}: {description}"))
    else:
        raise InputError(printable(f"{root}: there is no such folder or zip"))

    for depth in range(MOST_NESTED + 1):
        archives = [file for file in found if file.has_suffix(ZIP_SUFFIXES)]
        found = [file for file in found if not file.has_suffix(ZIP_SUFFIXES)]
        for archive in archives:
            try:
                if depth == MOST_NESTED:
                    raise archive.error(f"zips are opened at most {MOST_NESTED} deep")
                found += unpacker.unpack(archive)
                ledger.note(archive, "unpacked")
            except InputError as error:
                ledger.refuse(archive, error)
    return sorted(found)


def _is_wanted(file: JobFile, ledger: Ledger) -> bool:
    """Return whether steelenv reads such a file. If it does not, note why."""
    if any(part.startswith(".") for part in file.name.parts):
        ledger.note(file, _IS_HIDDEN)
        return False
    if file.has_suffix(NC1_SUFFIXES + STEP_SUFFIXES + IFC_SUFFIXES + PDF_SUFFIXES + ZIP_SUFFIXES):
        return True
    if file.name.name == MANIFEST or file.name.name.lower() == TABLE_NAME:
        return True
    description = describe_other_kind(file.name)
    if description:
        ledger.unread[str(file)] = description
    ledger.note(file, f"passed over: {description or WHAT_IS_READ}")
    return False


def _walk(root: Path, ledger: Ledger) -> Iterator[JobFile]:
    """Yield every plain file under the root, following links."""

    def file_at(path: Path) -> JobFile:
        name = PurePosixPath(path.relative_to(root).as_posix())
        return JobFile(name=name, path=path.absolute(), display_name=str(path))

    def refuse_folder(error: OSError) -> None:
        folder = file_at(Path(error.filename))
        ledger.refuse(folder, folder.error(f"cannot be read: {error.strerror}"))

    visited: set[Path] = set()
    for parent, subfolders, names in os.walk(root, followlinks=True, onerror=refuse_folder):
        folder = Path(parent)
        if reason := _reason_to_skip(folder, subfolders, names, visited):
            ledger.note(file_at(folder), reason)
            subfolders.clear()  # `os.walk` goes on into those that are left in this list
            continue
        subfolders.sort()
        visited.add(folder.resolve())
        for name in sorted(names):
            file = file_at(folder / name)
            # A broken link is refused later, with its cause.
            if file.path.is_file() or not file.path.exists():
                yield file
            else:  # reading a pipe would never end
                ledger.note(file, "passed over: it is no plain file")


def _reason_to_skip(folder: Path, subfolders: list[str], names: list[str], visited: set[Path]) -> str | None:
    if not visited:
        return None  # the user named this folder, so it is read whatever it is
    if folder.resolve() in visited:
        return "passed over: it links to a folder that has been read"
    if folder.name.startswith("."):
        return _IS_HIDDEN
    if _RUN_FILE in names and _RUN_TASKS in subfolders:
        return _IS_IN_A_RUN
    return None


class _Unpacker:
    """Unpacks all of one job's zips, within one limit on their size."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._bytes_left = MOST_UNPACKED

    def unpack(self, archive: JobFile) -> list[JobFile]:
        """Return a zip's wanted entries. A bad entry is refused, and a bad zip raises."""
        try:
            with zipfile.ZipFile(archive.path) as opened:
                entries = [entry for entry in opened.infolist() if not entry.filename.endswith(("/", "\\"))]
                if len(entries) > MOST_ENTRIES:
                    raise ValueError(f"it has more than the limit of {MOST_ENTRIES:,} entries")
                # The smallest go first, so that the limit costs as few files as it can.
                wanted = sorted(self._wanted_entries(archive, entries), key=lambda pair: pair[1].file_size)
                unpacked = []
                for file, entry in progress(wanted, "entries"):
                    try:
                        self._extract(opened, entry, file.path)
                        unpacked.append(file)
                    except _ZIP_FAULTS as error:
                        self._ledger.refuse(file, file.error(f"cannot be unpacked: {error}"))
                return unpacked
        except _ZIP_FAULTS as error:
            raise archive.error(f"cannot be read as a zip: {error}") from None

    def _wanted_entries(
        self, archive: JobFile, entries: list[zipfile.ZipInfo]
    ) -> Iterator[tuple[JobFile, zipfile.ZipInfo]]:
        folder = _cache_folder_for(archive, entries)
        names = [PurePosixPath(entry.filename.replace("\\", "/")) for entry in entries]
        run_folders = {name.parent / _RUN_TASKS for name in names if name.name == _RUN_FILE}
        seen = set()
        for index, (entry, name) in enumerate(zip(entries, names, strict=True)):
            copy = folder / f"{index}{name.suffix.lower()}"
            file = JobFile(
                name=archive.name / str(name).lstrip("/"),
                path=copy,
                display_name=f"{archive.display_name}/{name}",
                restore=partial(_restore, archive, entry, copy),
            )
            if _leads_out(name):
                self._ledger.refuse(file, file.error("this entry's path leads out of its zip"))
            elif name in seen:
                duplicate = replace(file, name=PurePosixPath(f"{file} (entry {index + 1})"))
                self._ledger.refuse(duplicate, file.error("an earlier entry of the zip has this name"))
            elif stat.S_ISLNK(entry.external_attr >> _UNIX_MODE_SHIFT):
                self._ledger.note(file, "passed over: it is a link")
            elif not run_folders.isdisjoint(name.parents):
                self._ledger.note(file, _IS_IN_A_RUN)
            elif _is_wanted(file, self._ledger):
                yield file, entry
            seen.add(name)

    def _extract(self, opened: zipfile.ZipFile, entry: zipfile.ZipInfo, copy: Path) -> None:
        if entry.file_size > self._bytes_left:
            raise ValueError(f"a job's zips may unpack to at most {MOST_UNPACKED:,} bytes")
        if entry.flag_bits & _ENCRYPTED_FLAG:
            raise ValueError("it is encrypted; unzip it yourself")
        # Only these two stop at the size that an entry states.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed with deflate; unzip it yourself")
        self._bytes_left -= entry.file_size
        if not _is_intact(copy, entry):
            _write_copy(opened, entry, copy)


def _cache_folder_for(archive: JobFile, entries: list[zipfile.ZipInfo]) -> Path:
    """Return a folder whose name changes whenever the zip's content does."""
    listing = [(entry.filename, entry.CRC, entry.file_size) for entry in entries]
    cache_key = repr([archive.path.resolve(), *listing])
    return cache_folder("zips", hashlib.sha256(cache_key.encode()).hexdigest()[:_HASH_LENGTH])


def _leads_out(name: PurePosixPath) -> bool:
    has_drive = re.match("[A-Za-z]:/", str(name)) is not None
    return name.is_absolute() or has_drive or ".." in name.parts


def _restore(archive: JobFile, entry: zipfile.ZipInfo, copy: Path) -> None:
    """Unpack an entry again if its copy is damaged. A zip that has changed since it was read is an error."""
    if _is_intact(copy, entry):
        return
    try:
        with zipfile.ZipFile(archive.checked_path()) as opened:
            _write_copy(opened, entry, copy)
    except _ZIP_FAULTS as error:
        cause = f"{entry.filename} is damaged in the cache, and cannot be unpacked again: {error}"
        raise HarnessError(printable(f"{archive.display_name}: {cause}")) from None


def _is_intact(copy: Path, entry: zipfile.ZipInfo) -> bool:
    """Return whether the copy has the size and the checksum that the zip states."""
    crc = 0
    try:
        with copy.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                crc = zlib.crc32(chunk, crc)
            return file.tell() == entry.file_size and crc == entry.CRC
    except OSError:
        return False


def _write_copy(opened: zipfile.ZipFile, entry: zipfile.ZipInfo, copy: Path) -> None:
    with opened.open(entry) as source:
        chunks = iter(partial(source.read, _CHUNK_BYTES), b"")
        write_atomically(copy, chunks, PRIVATE, is_durable=False)
