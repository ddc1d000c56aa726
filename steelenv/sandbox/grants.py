"""Works out what a child may read: Python, its packages and the system's libraries, but none of steelenv.

Landlock can only allow. So a folder that holds something hidden is granted entry by entry.
"""

import mimetypes
import os
import sys
import sysconfig
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from steelenv.errors import HarnessError
from steelenv.sandbox.request import Grants

PACKAGE = Path(__file__).resolve().parents[1]
FAMILIES_GROUP = "steelenv.families"
"""Families are installed as entry points of this group."""

_SITE_FOLDERS = ("site-packages", "dist-packages")
_PROMISED_LIBRARIES = ("cadquery", "ezdxf", "numpy", "openpyxl", "scipy")
"""Scripts are told that they may import these."""
_SYSTEM_PATHS = ("/etc/ld.so.cache", "/etc/fonts", "/usr/share/fonts", "/dev/urandom", *mimetypes.knownfiles)
"""Importing openpyxl reads whichever of the lists of media types exist."""


class _Access(Enum):
    """Each is a way to grant a path, and stands for one field of `Grants`."""

    FOLDER = auto()
    FILE = auto()
    LISTING = auto()


def package_folders() -> list[Path]:
    """Return the folders of `sys.path` that pip has installed into. The others may be the user's own."""
    folders = dict.fromkeys(Path(entry).resolve() for entry in sys.path if entry and Path(entry).is_dir())
    return [folder for folder in folders if folder.name in _SITE_FOLDERS or any(folder.glob("*.dist-info"))]


def top_package(program: str) -> str:
    """Return the first part of a module's dotted name."""
    return program.partition(".")[0]


@cache
def package_paths(program: str) -> tuple[Path, ...]:
    """Return the folders of the top-level package that holds a program, or its file if it is in none."""
    if program == "__main__":
        raise HarnessError("the sandbox cannot call a function of the main script; move it to a module")
    spec = find_spec(top_package(program))
    if spec and spec.submodule_search_locations:  # A namespace package may have several.
        return tuple(Path(folder).resolve() for folder in spec.submodule_search_locations)
    if spec and spec.has_location and spec.origin:
        return (Path(spec.origin).resolve(),)
    raise HarnessError(f"the sandbox cannot find the program {program}")


def code_paths(program: str) -> set[Path]:
    """Return the paths that hold the code of a program's package, whether as source or compiled."""
    paths = set(package_paths(program))
    return paths | {path.with_name("__pycache__") for path in paths if path.is_file()}


def family_paths() -> set[Path]:
    """Return the paths of every installed family's package, any of which may hold keys."""
    return {path for module in _family_modules() for path in code_paths(module)}


@cache
def _family_modules() -> list[str]:
    modules = [entry_point.module for entry_point in entry_points(group=FAMILIES_GROUP)]
    return [module for module in modules if find_spec(top_package(module))]


def sample_files() -> list[str]:
    """Return a file of Python's own, and one of each library that scripts may import."""
    files = [Path(sysconfig.get_path("stdlib"), "json", "__init__.py")]
    for folder in package_folders():
        files += [folder / name / "__init__.py" for name in _PROMISED_LIBRARIES]
    return [str(path) for path in files if os.access(path, os.R_OK)]


@lru_cache(maxsize=8)
def grants_without(hidden: frozenset[Path]) -> Grants:
    """Return the grants that leave out these paths and every copy of steelenv."""
    packages, standard, libraries = package_folders(), _standard_library_folders(), _shared_library_folders()
    hidden |= {PACKAGE}
    for folder in packages:
        hidden |= set(folder.glob("*teelenv*"))  # This finds either capital, and pip's leftover "~teelenv".
    excluded = hidden | _other_pythons_folders(standard, libraries)

    roots = {path.resolve() for path in (*packages, *standard, *libraries, *map(Path, _SYSTEM_PATHS))}
    granted: dict[_Access, list[str]] = {access: [] for access in _Access}
    for root in sorted(roots - hidden):
        if root.exists():
            for path, access in _grants_within(root, excluded):
                granted[access].append(str(path))
    return Grants(
        folders=tuple(granted[_Access.FOLDER]),
        files=tuple(granted[_Access.FILE]),
        listings=tuple(granted[_Access.LISTING]),
    )


def _standard_library_folders() -> list[Path]:
    extensions = [Path(entry) for entry in sys.path if entry.endswith("lib-dynload")]
    return [Path(sysconfig.get_path("stdlib")), *extensions]


def _shared_library_folders() -> list[Path]:
    folders = [Path("/usr/lib64"), Path("/lib64")]
    if triplet := sysconfig.get_config_var("MULTIARCH"):
        folders += [Path("/usr/lib", triplet), Path("/lib", triplet)]
    if sys.base_prefix != "/usr":
        folders.append(Path(sys.base_prefix, "lib"))
    return folders


def _other_pythons_folders(standard: list[Path], libraries: list[Path]) -> set[Path]:
    """Return the folders, within these, where another installation may have its own copy of steelenv."""
    found: set[Path] = set()
    for folder in standard:
        found.update(folder.resolve() / name for name in _SITE_FOLDERS if (folder / name).exists())
    for folder in libraries:
        found.update(folder.resolve().glob("python*"))
    return found


def _grants_within(path: Path, excluded: frozenset[Path]) -> Iterator[tuple[Path, _Access]]:
    """Yield the grants that cover a path, less whatever is excluded beneath it."""
    beneath = frozenset(other for other in excluded if path in other.parents)
    if not beneath:
        yield path, _Access.FOLDER if path.is_dir() else _Access.FILE
    elif os.access(path, os.R_OK):
        yield path, _Access.LISTING
        for entry in path.iterdir():
            # A link may lead anywhere, and what it rightly leads to has a grant of its own.
            if entry not in beneath and not entry.is_symlink():
                yield from _grants_within(entry, beneath)
