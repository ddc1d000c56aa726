"""Starts a job's process: warm from a fork server on Linux, and cold elsewhere, where fork is unsafe."""

import json
import os
import pickle
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from steelenv.errors import HarnessError, printable
from steelenv.sandbox.grants import PACKAGE, package_folders, package_paths, top_package
from steelenv.sandbox.request import INHERITED_VARIABLES, OUTPUT, USUAL_GRANTS, Grants

BROKER = "broker"
"""A server's broker listens on a socket of this name, in the server's folder."""
FIXED_VARIABLES = {
    "PYTHONHASHSEED": "0",
    # A confined child can start no thread, and make no folder for a cache.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMBA_DISABLE_JIT": "1",
    "MPLCONFIGDIR": ".",
}
HOME_VARIABLES = ("HOME", "USERPROFILE")
"""They name the process's own folder. CadQuery's import needs a home, and a user may have no passwd entry."""
_PYTHON_FLAGS = ("-s", "-S", "-P", "-u", "-Xutf8")
"""Python then adds no folder to its path, runs no .pth file, and prints UTF-8 without a buffer."""
_BOOTSTRAP = """\
import importlib, json, sys
package_folders, parents_by_package = json.loads(sys.argv[1])
standard = list(sys.path)
for package, parents in parents_by_package.items():
    sys.path[:] = standard + parents + package_folders
    importlib.import_module(package)
sys.path[:] = standard + package_folders
from steelenv.sandbox.server import main
main(*sys.argv[2:])
"""
"""steelenv and the program's own package may lie outside the folders that pip installs into.

The folder above each is on the path only while that package is imported, and never before Python's own.
"""
_START_SECONDS = 600
"""A server may take this long to import its program, as on a cold network disk."""
_CLOSE_SECONDS = 5
"""A server that has started gets this long to kill its children and exit."""
_LONGEST_QUOTED_LINE = 500
"""An error quotes only so many characters of what a process printed."""
_LONGEST_MESSAGE = 32
"""A server's message is one number, which fits in so many bytes."""


class ServerError(HarnessError):
    """A server did not start."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the sandbox's server did not start: {cause}")
        self.cause = cause


class Spawned(subprocess.Popen[bytes]):
    """A fresh interpreter that leads a process group of its own."""

    def kill(self) -> None:
        """Kill it with its children, which an unconfined process may have."""
        super().kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)


class Broker:
    """The client's end of the process that opens files for a server's jobs. `broker.py` is the other end."""

    def __init__(self, root: Path) -> None:
        command = [sys.executable, *_PYTHON_FLAGS, str(Path(__file__).with_name("broker.py")), BROKER]
        self._log = root / "broker-log"
        self._control, brokers_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_START_SECONDS)
        with brokers_end, self._log.open("wb") as log:
            self.process = _start(command, root, stdin=brokers_end, stdout=log)

    def await_start(self) -> None:
        """Wait until it listens, or raise `ServerError`."""
        _await_greeting(self._control, self._log)

    def is_running(self) -> bool:
        return self.process.poll() is None

    def close(self) -> None:
        self._control.close()
        if self.is_running():
            self.process.kill()
            self.process.wait()


class Forked:
    """A server's child, with as much of `Popen`'s interface as the client uses."""

    def __init__(self, status_socket: socket.socket, broker: Broker | None) -> None:
        self._status_socket = status_socket
        self._broker = broker
        self._status: int | None = None
        self.pid = self._receive_number(timeout=None)

    def wait(self, timeout: float | None = None) -> int:
        """Return its exit status, or raise `subprocess.TimeoutExpired`."""
        if self._status is None:
            self._status = self._receive_number(timeout)
            self._status_socket.close()
        if self._broker and not self._broker.is_running():  # The job may have failed for want of a file.
            raise HarnessError("the sandbox's broker ended in the middle of a job")
        return self._status

    def kill(self) -> None:
        """Have the server kill it. Only the server knows whether the pid is still this child's."""
        with suppress(OSError):
            self._status_socket.shutdown(socket.SHUT_WR)

    def _receive_number(self, timeout: float | None) -> int:
        try:
            self._status_socket.settimeout(timeout)
            return int(self._status_socket.recv(_LONGEST_MESSAGE))
        except TimeoutError:
            raise subprocess.TimeoutExpired("", timeout or 0) from None
        except (OSError, ValueError):
            self._status_socket.close()
            raise HarnessError("the sandbox's server ended in the middle of a job") from None


Process = Forked | Spawned


class Server:
    """The client's end of one program's fork server. `server.py` is the other end, and has the protocol."""

    def __init__(self, program: str, isolation: str, usual_grants: Grants | None) -> None:
        command = _command(program, isolation)
        self.root = Path(tempfile.mkdtemp(prefix="steelenv-")).resolve()
        """This folder holds the server's log, and a folder for each job."""
        (self.root / USUAL_GRANTS).write_bytes(pickle.dumps(usual_grants))
        self._log = self.root / "log"
        self._control, servers_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_START_SECONDS)
        with servers_end, self._log.open("wb") as log:
            self.process = _start([*command, str(self.root)], self.root, stdin=servers_end, stdout=log)
        self.broker = Broker(self.root) if isolation == "seccomp" else None

    def is_running(self) -> bool:
        """Return whether it is starting or serving, and any broker too."""
        if self.broker and not self.broker.is_running():
            return False
        return self.process.poll() is None

    def await_start(self) -> None:
        """Wait until the server has imported its program, or raise `ServerError`."""
        _await_greeting(self._control, self._log)
        if self.broker:
            self.broker.await_start()

    def fork(self, folder: Path) -> Forked:
        """Have the server start a child for the job in the folder."""
        self.await_start()
        status_socket, servers_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        folder_descriptor = os.open(folder, os.O_RDONLY)
        with servers_end, suppress(OSError):  # If the server has gone, `Forked` finds its socket closed.
            socket.send_fds(self._control, [b"1"], [folder_descriptor, servers_end.fileno()])
        os.close(folder_descriptor)
        return Forked(status_socket, self.broker)

    def close(self) -> None:
        """End the server and its children, and remove its folder."""
        # One that is still importing would not notice the socket close, and has no children to kill.
        has_started = self._control.fileno() >= 0 and _is_readable(self._control)
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        if has_started:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_CLOSE_SECONDS)
        if self.process.poll() is None:
            self.process.kill()
            self.process.wait()
        if self.broker:
            self.broker.close()
        shutil.rmtree(self.root, ignore_errors=True)


def spawn(program: str, isolation: str, folder: Path) -> Spawned:
    """Start a fresh interpreter for the job in the folder."""
    with (folder / OUTPUT).open("ab") as output:
        return _start(_command(program, isolation), folder, stdin=subprocess.DEVNULL, stdout=output)


def last_line(output: str) -> str:
    """Return the last line that a process printed, in a form that is fit for a message."""
    line = output.strip().rpartition("\n")[2]
    return printable(line[:_LONGEST_QUOTED_LINE]) or "it printed nothing"


def _command(program: str, isolation: str) -> list[str]:
    """Return the command that runs `server.main`."""
    parents_by_package = {
        "steelenv": [str(PACKAGE.parent)],
        top_package(program): [str(path.parent) for path in package_paths(program)],
    }
    paths = json.dumps([list(map(str, package_folders())), parents_by_package])
    return [sys.executable, *_PYTHON_FLAGS, "-c", _BOOTSTRAP, paths, program, isolation]


def _start(command: list[str], folder: Path, **streams: Any) -> Spawned:
    """Start a process in the folder, with neither the user's environment nor their home."""
    inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    return Spawned(
        command,
        cwd=folder,
        env=inherited | FIXED_VARIABLES | dict.fromkeys(HOME_VARIABLES, str(folder)),
        stderr=subprocess.STDOUT,
        start_new_session=True,  # Ctrl-C is for the client, which then ends this process.
        **streams,
    )


def _await_greeting(control: socket.socket, log: Path) -> None:
    """Wait until a process says that it has started, or raise `ServerError` with the end of its log."""
    with suppress(OSError):
        # The greeting stays unread, so that any thread can wait for it.
        if control.recv(1, socket.MSG_PEEK):
            return
    try:
        cause = last_line(log.read_text("utf-8", "replace"))
    except OSError:
        cause = "it was stopped"
    raise ServerError(cause)


def _is_readable(connection: socket.socket) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        return bool(selector.select(0))
