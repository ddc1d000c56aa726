"""Makes a server cheap to fork, and its children quick to start.

A fork copies the page tables, and the child then takes a fault on each page that it touches. For a server
that holds the CAD kernel, these cost more than a small build. Nothing here changes what memory holds, and
each step does nothing on a kernel that lacks it.
"""

import ctypes
import mmap
import os
import re
import signal
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_MADV_POPULATE_READ = 22
_MADV_POPULATE_WRITE = 23
_MADV_COLLAPSE = 25
"""Linux has had this since 6.1, and the other two since 5.14."""

# /proc/PID/pagemap has an entry for each page, with its flags in the last byte.
_ENTRY_BYTES = 8
_OWN_PAGES = re.compile(rb"\x81+")
"""These pages are present, and in no other process. So a forked child has written to them."""
_FILE_PAGES = re.compile(rb"[\xa0\xa1]+")
"""These pages are present, and belong to a file, such as a library's code."""


@dataclass(frozen=True, kw_only=True)
class WorkingSet:
    """The addresses that a child has used, and that its siblings are likely to use too."""

    written: tuple[range, ...] = ()
    read: tuple[range, ...] = ()

    def fetch(self) -> None:
        """Take the faults on these pages now, so that a job need not wait for them."""
        _advise(self.written, _MADV_POPULATE_WRITE)
        _advise(self.read, _MADV_POPULATE_READ)


@dataclass(frozen=True, kw_only=True)
class _Mapping:
    addresses: range
    permissions: str
    has_file: bool


def use_huge_pages() -> None:
    """Move the heap into huge pages, so that a fork and an exit handle one table entry in place of 512."""
    heap = [each for each in _readable_mappings() if each.permissions == "rw-p" and not each.has_file]
    _advise(tuple(each.addresses for each in heap), _MADV_COLLAPSE)


def record_working_set(trial: Callable[[], object]) -> WorkingSet:
    """Return the memory that a child uses to run the trial, which ends by stopping its own process."""
    mappings = _readable_mappings()  # A page that we write to after the fork would count as the child's own.
    pid = os.fork()
    if pid == 0:
        try:
            trial()
        finally:
            os._exit(1)
    _, status = os.waitpid(pid, os.WUNTRACED)
    if not os.WIFSTOPPED(status):
        return WorkingSet()
    try:
        return _read_pagemap(pid, mappings)
    except OSError:
        return WorkingSet()
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _read_pagemap(pid: int, mappings: list[_Mapping]) -> WorkingSet:
    written: list[range] = []
    read: list[range] = []
    with Path(f"/proc/{pid}/pagemap").open("rb", buffering=0) as pagemap:
        for mapping in mappings:
            pages = mapping.addresses[:: mmap.PAGESIZE]
            pagemap.seek(pages.start // mmap.PAGESIZE * _ENTRY_BYTES)
            flags = pagemap.read(len(pages) * _ENTRY_BYTES)[_ENTRY_BYTES - 1 :: _ENTRY_BYTES]
            written += _runs(_OWN_PAGES, flags, pages)
            if "w" not in mapping.permissions:  # A fork has already mapped the others.
                read += _runs(_FILE_PAGES, flags, pages)
    return WorkingSet(written=tuple(written), read=tuple(read))


def _runs(pattern: re.Pattern[bytes], flags: bytes, pages: range) -> list[range]:
    """Return each run of the pages whose flags match."""
    return [pages[run.start() : run.end()] for run in pattern.finditer(flags)]


def _readable_mappings() -> list[_Mapping]:
    try:
        lines = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    except OSError:
        return []
    mappings = []
    for line in lines:
        span, permissions, _offset, _device, inode, *_name = line.split()
        start, stop = (int(address, 16) for address in span.split("-"))
        if permissions.startswith("r"):
            mappings.append(
                _Mapping(addresses=range(start, stop), permissions=permissions, has_file=inode != "0")
            )
    return mappings


def _advise(spans: tuple[range, ...], advice: int) -> None:
    madvise = _madvise()
    for span in spans:
        madvise(span.start, span.stop - span.start, advice)  # It is only advice, so a failure is no matter.


@cache
def _madvise() -> Callable[[int, int, int], int]:
    """Return the C library's function. It is found late, since every system imports this module."""
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = (ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)
    return madvise
