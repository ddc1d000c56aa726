"""Passes a job's barred file calls on to the broker, so that Python and C libraries work unchanged.

The filter does not run such a call, but raises SIGSYS. The handler here reads the call's arguments from the
saved registers, asks the broker, and leaves the result where the kernel would have. None of this is trusted:
a script that tampers with it can only lose its own files.
"""

import ctypes
import errno
import gc
import json
import os
import platform
import signal
import socket
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyseccomp as seccomp

from steelenv.sandbox.request import Grants

TRAPPED_CALLS = ("openat", "rename", "renameat", "renameat2", "unlink", "unlinkat")

_AT_FDCWD = -100
_PATH_MAX = 4096
_SA_SIGINFO = 4
_SA_NODEFER = 0x40000000
_SYSCALL_OFFSET = 24
"""`siginfo_t` has the call's number this many bytes in."""
_DESCRIPTOR_BYTES = ctypes.sizeof(ctypes.c_int)


@dataclass(frozen=True, kw_only=True)
class _Registers:
    """Where `ucontext_t` keeps a call's registers on one kind of processor."""

    offset: int
    """The array of registers starts this many bytes in. The other fields are places in that array."""
    arguments: tuple[int, ...]
    result: int


_REGISTERS = {
    "x86_64": _Registers(offset=40, arguments=(8, 9, 12, 2, 0), result=13),  # rdi, rsi, rdx, r10, r8; rax
    "aarch64": _Registers(offset=184, arguments=(0, 1, 2, 3, 4), result=0),
}
_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
_CALL_NAMES = {seccomp.resolve_syscall(seccomp.Arch.NATIVE, name): name for name in TRAPPED_CALLS}
_libc = ctypes.CDLL(None, use_errno=True)


class _SignalAction(ctypes.Structure):
    """The C library's `struct sigaction`."""

    _fields_ = (
        ("handler", _Handler),
        ("mask", ctypes.c_uint64 * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


class Traps:
    """This process's connection to its broker, and its handler of SIGSYS. Keep it while the job runs."""

    def __init__(self, address: str, grants: Grants) -> None:
        if platform.machine() not in _REGISTERS:
            raise OSError(f"the seccomp sandbox needs {' or '.join(_REGISTERS)}, not {platform.machine()}")
        self._registers = _REGISTERS[platform.machine()]
        self._broker = socket.socket(socket.AF_UNIX)
        self._broker.connect(os.path.relpath(address))  # An address has room for only 108 bytes.
        rights = {"folders": grants.folders, "files": grants.files, "listings": grants.listings}
        self._send(rights | {"scratch": str(Path.cwd())})

        # Python's own handlers run too late, and are not given the registers.
        self._action = _SignalAction(handler=_Handler(self._handle), flags=_SA_SIGINFO | _SA_NODEFER)
        if _libc.sigaction(signal.SIGSYS, ctypes.byref(self._action), None):
            raise OSError(ctypes.get_errno(), "cannot handle SIGSYS")
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGSYS])

    def _handle(self, _signal: int, information: int, context: int) -> None:
        # A finalizer might remove a file, and so take the reply that is meant for this call.
        was_collecting = gc.isenabled()
        gc.disable()
        saved = ctypes.cast(context + self._registers.offset, ctypes.POINTER(ctypes.c_int64))
        result = -errno.EIO
        try:
            call = _CALL_NAMES[ctypes.c_int.from_address(information + _SYSCALL_OFFSET).value]
            result = self._ask(_request(call, [saved[place] for place in self._registers.arguments]))
        except OSError as error:
            result = -(error.errno or errno.EIO)
        finally:
            saved[self._registers.result] = result
            if was_collecting:
                gc.enable()

    def _ask(self, request: list[Any]) -> int:
        """Return what the kernel would: a descriptor, 0, or an errno with a minus sign."""
        self._send(request)
        reply, attachments, _, _ = self._broker.recvmsg(1, socket.CMSG_LEN(_DESCRIPTOR_BYTES))
        if not reply:
            return -errno.EIO
        for _, _, descriptor in attachments:
            if descriptor:
                return int.from_bytes(descriptor, sys.byteorder)
        if request[0] == "open" and not reply[0]:  # The kernel drops a descriptor that has no room here.
            return -errno.EMFILE
        return -reply[0]

    def _send(self, message: object) -> None:
        unsent = f"{json.dumps(message)}\n".encode()
        while unsent:
            unsent = unsent[os.write(self._broker.fileno(), unsent) :]


def _request(call: str, arguments: Sequence[int]) -> list[Any]:
    """Return the broker's form of a system call."""
    if call == "openat":
        folder, path, flags, mode = arguments[:4]
        return ["open", _path(path, folder), _as_int(flags), _as_int(mode)]
    if call == "unlink":
        return ["remove", _path(arguments[0])]
    if call == "rename":
        return ["rename", _path(arguments[0]), _path(arguments[1])]
    if call == "unlinkat":
        folder, path, flags = arguments[:3]
        if not _as_int(flags):
            return ["remove", _path(path, folder)]
    if call in ("renameat", "renameat2"):
        old_folder, old, new_folder, new, flags = arguments
        if call == "renameat" or not _as_int(flags):  # Only renameat2 has flags.
            return ["rename", _path(old, old_folder), _path(new, new_folder)]
    raise OSError(errno.EACCES, "the broker neither removes folders nor swaps files")


def _path(address: int, folder: int = _AT_FDCWD) -> str:
    """Return the path at an address in memory. A relative one starts from the folder's descriptor."""
    if not address:
        raise OSError(errno.EFAULT, "there is no path")
    path = ctypes.string_at(address)
    if not path:
        raise OSError(errno.ENOENT, "the path is empty")
    if len(path) >= _PATH_MAX:
        raise OSError(errno.ENAMETOOLONG, "the path is too long")
    if _as_int(folder) == _AT_FDCWD or path.startswith(b"/"):
        return os.fsdecode(path)
    start = Path(f"/proc/self/fd/{_as_int(folder)}").readlink()
    return f"{start}/{os.fsdecode(path)}"


def _as_int(register: int) -> int:
    """Return a C `int`, whose register may hold anything in its upper half."""
    return ctypes.c_int(register).value
