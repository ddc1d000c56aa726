"""A key's solids: the STEP files that the agent gets, and the reference. They are made once, and cached."""

import hashlib
import json
import os
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from steelenv.cad.builds import our_fault
from steelenv.contract.tasks import Files
from steelenv.errors import InputError, printable
from steelenv.families.assembly.contacts.verdict import Rules
from steelenv.families.assembly.keys import AssemblyKey, Placing, placings_of
from steelenv.jobs.cache import cache_folder, cached_files, code_digest
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import Program, RaisedError, RefusedError, SandboxJob, StoppedError
from steelenv.sandbox.request import MB, Caps
from steelenv.versions import versions_of

if TYPE_CHECKING:
    from steelenv.families.assembly.programs import assemblies as program
else:
    program = Program("steelenv.families.assembly.programs.assemblies")

PLACED = "placed.json"
REFERENCE_BREP = "reference.brep"
FILES_BREP = "files.brep"
"""This has the STEP files' solids in the order of their names, and is quicker to load than they are."""
OUR_CAPS = Caps(seconds=1800, memory=8192 * MB, written=1024 * MB, files=12_000, answer=1024 * MB)
"""These are enough for our own programs on the largest assembly."""

_MAKER = "steelenv.families.assembly.programs.files"
_LIBRARIES = ("cadquery", "cadquery-ocp", "efficalc", "steel-sections")
_CHECKSUMS = "files.sha256"
_FRESH_FOLDER = "fresh-assemblies"
_SECONDS_KEPT = 6 * 3600
"""A fresh task's solids go when they have lain unused so long, which is far past the time of any one job."""
_LOCKS: "WeakValueDictionary[str, threading.Lock]" = WeakValueDictionary()
_FINDING_A_LOCK = threading.Lock()


@dataclass(frozen=True)
class CachedSolids:
    """The folder in the cache that has one key's solids."""

    folder: Path

    @cached_property
    def placed(self) -> list[Placing]:
        return placings_of(json.loads((self.folder / PLACED).read_bytes()))

    @cached_property
    def files(self) -> dict[str, Path]:
        """The agent's files by name, in the parts sheet's order."""
        names = sorted({placing.name for placing in self.placed}, key=_natural_order)
        return {f"{name}.step": self.folder / f"{name}.step" for name in names}

    def mount(self, name: str) -> dict[str, Path]:
        """Return the mount that gives a job one of the folder's files."""
        return {name: self.folder / name}


def cached_solids(key: AssemblyKey, sandbox: Sandbox) -> CachedSolids:
    """Return the key's solids. They are checked at each call, and made again if any is lost or damaged."""
    is_fresh = key.terms is not None
    # Of the rules, only the distance at which pieces touch bears on the solids.
    key = replace(key, rules=Rules(touch=key.rules.touch), terms=None)
    code = f"{code_digest(_MAKER)} {versions_of(*_LIBRARIES)}"
    name = hashlib.sha256(code.encode() + key.text() + (key.reference or b"")).hexdigest()[:24]
    folder = _fresh_folder(name) if is_fresh else cache_folder("assemblies", name)
    with _FINDING_A_LOCK:
        lock = _LOCKS.setdefault(name, threading.Lock())
    with lock:
        # A user's own solids are kept from the other users of a shared cache.
        cached_files(folder / _CHECKSUMS, lambda: _make(key, sandbox), is_private=key.reference is not None)
    return CachedSolids(folder)


def _fresh_folder(name: str) -> Path:
    """Return a fresh task's folder, marked as used. A new one clears old ones, since training has no end."""
    parent = cache_folder(_FRESH_FOLDER)
    if not (parent / name).exists():
        for other in parent.glob("*"):
            with suppress(OSError):  # Another process may be clearing it too.
                if other.stat().st_mtime < time.time() - _SECONDS_KEPT:
                    shutil.rmtree(other)
    folder = cache_folder(_FRESH_FOLDER, name)
    with suppress(OSError):  # It may be another user's.
        os.utime(folder)
    return folder


def _make(key: AssemblyKey, sandbox: Sandbox) -> Files:
    with our_fault("the maker of the task's files"):
        try:
            return sandbox.call(SandboxJob.of(program.make_files, key), dict[str, bytes], caps=OUR_CAPS).value
        except (RefusedError, StoppedError) as error:
            if key.reference is None or isinstance(error, RaisedError):
                raise
            cause = str(error) if isinstance(error, RefusedError) else f"the reader {error}"
            raise InputError(printable(f"{key.reference_place}: {cause}")) from None


def _natural_order(name: str) -> tuple[str, int, str]:
    """Put p2 before p10."""
    return name.rstrip("0123456789"), len(name), name
