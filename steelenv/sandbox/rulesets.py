"""Holds a process to its grants with Landlock.

The grants name each installed package, so their rules take as long to make as a small build. A server
therefore makes them once, in a ruleset that lets a child write to any job's folder. Each child enforces that,
and then a short ruleset of its own, which lets it write only to its own folder and read whole libraries.
Landlock allows only what both allow, which is what the grants do.
"""

import fcntl
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs, RulesetFd
from py_landlock.abi import get_supported_fs

from steelenv.sandbox.request import Grants

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
# Scratch stays flat and free of links, so that it is quick to measure and safe to remove.
_SCRATCH = _READ | _WRITE | AccessFs.MAKE_REG | AccessFs.REMOVE_FILE

_LOWEST_DESCRIPTOR = 16
"""A shared ruleset leaves the numbers below this free, so that a child's own files get their usual ones."""


@dataclass(frozen=True, kw_only=True)
class SharedRuleset:
    """The rules that a server has made for all its children."""

    descriptor: RulesetFd
    grants: Grants
    whole_libraries: Grants
    """These few grants cover all of `grants`, and no job's folder."""
    listed_at: list[int | None]
    """This has the time of each listed folder's last change, when the rules were made."""

    def fits(self, grants: Grants) -> bool:
        """Return whether it has these grants' rules. A package that is installed again needs a new rule."""
        return grants == self.grants and _times_changed(grants) == self.listed_at


def share_ruleset(grants: Grants, jobs_folder: Path) -> SharedRuleset | None:
    """Return the ruleset for the jobs in a folder, or None if that folder lies among the libraries."""
    folders = _outermost({*grants.folders, *grants.listings})
    if any(jobs_folder.is_relative_to(folder) for folder in folders):
        return None
    files = tuple(file for file in grants.files if not _is_beneath_any(file, folders))
    listed_at = _times_changed(grants)
    ruleset = _make_ruleset(grants, str(jobs_folder))
    descriptor = fcntl.fcntl(ruleset, fcntl.F_DUPFD_CLOEXEC, _LOWEST_DESCRIPTOR)
    os.close(ruleset)
    return SharedRuleset(
        descriptor=RulesetFd(descriptor),
        grants=grants,
        whole_libraries=Grants(folders=folders, files=files),
        listed_at=listed_at,
    )


def restrict_files(grants: Grants, shared: SharedRuleset | None) -> None:
    """Shut this process into the grants and its working folder, and close the shared ruleset."""
    if shared:
        if shared.fits(grants):
            landlock.restrict_self(shared.descriptor, None)
            grants = shared.whole_libraries
        os.close(shared.descriptor)
    ruleset = _make_ruleset(grants, os.curdir)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


def _make_ruleset(grants: Grants, scratch: str) -> RulesetFd:
    """Return the descriptor of a new ruleset."""
    known = get_supported_fs(landlock.get_abi_version())
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=known))
    for paths, access in (
        (grants.folders, _READ),
        (grants.files, AccessFs.READ_FILE),
        (grants.listings, AccessFs.READ_DIR),
        ((os.devnull,), _WRITE),
        ((scratch,), _SCRATCH),
    ):
        allowed = access & known
        for path in paths:
            with suppress(FileNotFoundError):
                target = os.open(path, os.O_PATH)
                landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed, target))
                os.close(target)
    return ruleset


def _outermost(folders: set[str]) -> tuple[str, ...]:
    """Return the folders that lie in none of the others."""
    outermost: tuple[str, ...] = ()
    for folder in sorted(folders):  # A folder sorts before all that it holds.
        if not _is_beneath_any(folder, outermost):
            outermost += (folder,)
    return outermost


def _is_beneath_any(path: str, folders: tuple[str, ...]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def _times_changed(grants: Grants) -> list[int | None]:
    return [_time_changed(folder) for folder in grants.listings]


def _time_changed(folder: str) -> int | None:
    try:
        return os.stat(folder).st_ctime_ns  # noqa: PTH116
    except FileNotFoundError:
        return None
