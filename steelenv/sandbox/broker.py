"""The broker opens, renames and removes files for jobs whose own calls to do so are barred.

It takes Landlock's place in the `seccomp` sandbox. Each server has one, which is a process of its own so that
no job waits for a busy trainer's interpreter. It runs as a script, and imports only the standard library.

A job connects and sends its `Rights` before any submitted code runs, and can never connect again. Whatever
it sends after that may be hostile. Each request is a line of JSON. Each reply is one byte, which is an errno
or 0, with the descriptor of any file that was opened.
"""

# pathlib would tidy a path before it is judged.
# ruff: noqa: PTH104, PTH108, PTH118, PTH120

import errno
import json
import os
import resource
import select
import socket
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath

_LONGEST_REQUEST = 1 << 16
"""Two of Linux's longest paths fit in so many bytes, with each of their bytes escaped."""
_SEND_BUFFER = 1
"""The kernel rounds this up to a few replies. Unread descriptors count against a limit that jobs share."""
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | (os.O_TMPFILE & ~os.O_DIRECTORY)
_HEEDED_FLAGS = _WRITING_FLAGS | os.O_APPEND | os.O_DIRECTORY | os.O_EXCL | os.O_NONBLOCK
_PERMISSION_BITS = 0o777


class Rights:
    """What one job may do with files, and the acts themselves. `Grants` explains the fields.

    Each path is resolved before it is judged, and it is the resolved path that is used. It cannot change
    in between, since a job makes no links, and its requests are served one at a time.
    """

    def __init__(
        self, scratch: str, folders: Iterable[str], files: Iterable[str], listings: Iterable[str]
    ) -> None:
        self._scratch = scratch
        self._folders = frozenset(folders)
        self._single_paths = frozenset([*files, *listings])

    def open(self, path: str, flags: int, mode: int) -> int:
        """Return a descriptor of the file, or raise `OSError`."""
        try:
            resolved = self._resolve(path)
        except FileNotFoundError:
            if not flags & os.O_CREAT:
                raise
            resolved = self._scratch_entry(path)
        is_allowed = self._may_write(resolved) if flags & _WRITING_FLAGS else self._may_read(resolved)
        if not is_allowed:
            raise OSError(errno.EACCES, "it is not granted")
        return os.open(resolved, (flags & _HEEDED_FLAGS) | os.O_NOFOLLOW, mode & _PERMISSION_BITS)

    def remove(self, path: str) -> None:
        os.unlink(self._scratch_entry(path))

    def rename(self, old: str, new: str) -> None:
        os.rename(self._scratch_entry(old), self._scratch_entry(new))

    def _resolve(self, path: str) -> str:
        # Unless it is strict, `realpath` may give up and leave links in its result.
        return os.path.realpath(os.path.join(self._scratch, path), strict=True)

    def _scratch_entry(self, path: str) -> str:
        """Return the full path of a name in the scratch folder, which is not followed if it is a link."""
        folder, name = os.path.split(path)
        if self._resolve(folder) != self._scratch or name in ("", os.curdir, os.pardir):
            raise OSError(errno.EACCES, "it is not in the scratch folder")
        return os.path.join(self._scratch, name)

    def _may_write(self, resolved: str) -> bool:
        return resolved in (self._scratch, os.devnull) or os.path.dirname(resolved) == self._scratch

    def _may_read(self, resolved: str) -> bool:
        if self._may_write(resolved) or resolved in self._single_paths or resolved in self._folders:
            return True
        return any(str(folder) in self._folders for folder in PurePath(resolved).parents)


def main(address: str) -> None:
    """Serve jobs until the socket on standard input closes, however the client ended."""
    # A fault of the broker's must end it. The client then reports an error, and blames no script.
    threading.excepthook = lambda _: os._exit(1)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # The usual limit is enough for all but the largest machines.
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    with socket.socket(fileno=0) as control, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        control.send(b"1")
        while True:
            readable, _, _ = select.select([control, listener], [], [])
            if control in readable:
                return
            connection, _ = listener.accept()
            threading.Thread(target=_serve, args=[connection], daemon=True).start()


def _serve(connection: socket.socket) -> None:
    """Answer one job until it ends, or sends something that is no request."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
    with connection, connection.makefile("rb") as lines, suppress(OSError, ValueError, RecursionError):
        rights = Rights(**json.loads(lines.readline()))
        while line := lines.readline(_LONGEST_REQUEST):
            try:
                descriptor = _carry_out(json.loads(line), rights)
            except OSError as error:
                connection.send(bytes([error.errno or errno.EIO]))
            else:
                _report_success(connection, descriptor)


def _carry_out(request: object, rights: Rights) -> int | None:
    """Do what a request asks, and return the descriptor of any file that it opens."""
    match request:
        case ["open", str(path), int(flags), int(mode)]:
            return rights.open(path, flags, mode)
        case ["remove", str(path)]:
            rights.remove(path)
        case ["rename", str(old), str(new)]:
            rights.rename(old, new)
        case _:
            raise ValueError("it is no request")
    return None


def _report_success(connection: socket.socket, descriptor: int | None) -> None:
    if descriptor is None:
        connection.send(b"\0")
        return
    try:
        socket.send_fds(connection, [b"\0"], [descriptor])
    finally:
        os.close(descriptor)


if __name__ == "__main__":
    main(sys.argv[1])
