"""Holds a command, with Landlock, to everything but what is hidden.

Landlock can only allow. So a folder that holds something hidden is split: each of its other entries is
granted, and no new entry can be made in it. The sandbox's own rules are the reverse, a short list of what may
be read.
"""

import ctypes
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

TEMPORARY_PREFIX = "steelenv-"
"""Every temporary file and folder of steelenv's has a name that begins so."""

_DEVICES = Path("/dev")
"""It is always split, since root could read any file from its disk's device."""
_CAPABILITY_VERSION_3 = 0x20080522
_KEPT_CAPABILITIES = 0b1100_1011
"""Root keeps CHOWN, DAC_OVERRIDE, FOWNER, SETGID and SETUID, which installers need and Landlock overrules."""


@dataclass(frozen=True, kw_only=True)
class Confinement:
    """What a command may not read, and what it may not change. Every path is a real one, with no link."""

    hidden: frozenset[Path]
    temporary: frozenset[Path]
    """In these folders, every entry of steelenv's is hidden too, however lately it was made."""
    read_only: frozenset[Path]
    """These hold the Python that grades. They can be read even if they lie in a hidden folder."""
    places: frozenset[Path]
    """These are granted by name, since a folder above them may be one that the user cannot list."""

    def is_split(self, folder: Path) -> bool:
        """Return whether a command can make no new entry in the folder."""
        return folder in self._split(self.hidden | self.read_only)

    def enforce(self, own: list[Path]) -> None:
        """Confine this process and all that it starts, for good. `own` are the episode's own folders."""
        import py_landlock as landlock
        from py_landlock import AccessFs, Scope
        from py_landlock.abi import get_supported_fs, get_supported_scope
        from py_landlock.prctl import set_no_new_privs

        abi = landlock.get_abi_version()
        handled = get_supported_fs(abi) & ~AccessFs.IOCTL_DEV
        read = AccessFs.READ_FILE | AccessFs.EXECUTE
        everything = handled & ~(AccessFs.MAKE_BLOCK | AccessFs.MAKE_CHAR)
        for_a_file = read | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        signals = get_supported_scope(abi) & Scope.SIGNAL
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=handled, scoped=signals))

        roots = {Path("/"), *(place for place in self.places if self.hidden.isdisjoint(place.parents))}
        writable_roots = {root for root in roots if self.read_only.isdisjoint(root.parents)}
        for paths, access in (
            ([Path("/")], AccessFs.READ_DIR),  # Python's import lists a split folder, and so do many others.
            (self._parts(roots | self.read_only, self.hidden), read),
            (self._parts(writable_roots, self.hidden | self.read_only), everything),
            (own, everything),
        ):
            for path in paths:
                with suppress(FileNotFoundError, PermissionError):
                    target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
                    mode = os.fstat(target).st_mode
                    # What a link rightly leads to has a grant of its own.
                    if not (stat.S_ISLNK(mode) or stat.S_ISBLK(mode)):
                        allowed = access if stat.S_ISDIR(mode) else access & for_a_file
                        landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed, target))
                    os.close(target)
        _drop_capabilities()
        set_no_new_privs()
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)

    def require_enforced(self, barred: list[Path], needed: list[Path]) -> None:
        """Raise `OSError` unless the rules hold. Some runtimes accept them, and enforce nothing."""
        for path in (*barred, *filter(None, map(_a_file_of, self.hidden))):
            if _can_read(path):
                raise OSError(f"a confined command could still read {path}")
        # On some file systems a grant has no effect, and the agent would be blamed for that.
        for path in needed:
            if not _can_read(path):
                raise OSError(f"a confined command cannot read {path}")

    def _split(self, excluded: frozenset[Path]) -> set[Path]:
        split = {_DEVICES, *self.temporary}
        return split | {parent for path in excluded | split for parent in path.parents}

    def _parts(self, roots: set[Path], excluded: frozenset[Path]) -> Iterator[Path]:
        """Yield the paths that cover the roots, less whatever is excluded."""
        split = self._split(excluded)
        waiting, seen = list(roots), set(excluded)
        while waiting:
            path = waiting.pop()
            if path in seen:
                continue
            seen.add(path)
            if path in split:
                with suppress(OSError):
                    waiting += path.iterdir()
            elif not (path.parent in self.temporary and path.name.startswith(TEMPORARY_PREFIX)):
                yield path


def _a_file_of(path: Path) -> Path | None:
    """Return the path if it is a file, or else a file that lies directly in it, if there is one."""
    with suppress(OSError):
        candidates = path.iterdir() if path.is_dir() else [path]
        return next((each for each in candidates if each.is_file() and not each.is_symlink()), None)
    return None


def _can_read(path: Path) -> bool:
    try:
        path.open("rb").close()
    except OSError:
        return False
    return True


def _drop_capabilities() -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, sets)
    kept = sets[0] & _KEPT_CAPABILITIES
    if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")
