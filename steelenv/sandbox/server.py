"""Imports one program, then forks a child for each job. It never reads a job, so none can reach the next.

Its standard input is the control socket. Each message there brings two descriptors: the job's folder, and a
status socket, on which the server sends the child's pid and then its exit status. A status socket that closes
kills its child. When the control socket closes, however the client ended, the server kills all and exits.
"""

import gc
import os
import select
import shutil
import signal
import socket
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from steelenv.sandbox.child import run_job

_GREETING = 1
"""The server sends this on the control socket once it can take jobs."""
_MOST_WAKEUPS = 4096
"""So many bytes, one for each signal, are drained at once. Any more only wake the loop again."""


def main(program: str, isolation: str, root: str = "") -> None:
    """Serve jobs whose folders are in `root`. Without a root, run the one job in the working folder."""
    if isolation != "process":
        import_module("steelenv.sandbox.confine")
    module = import_module(program)
    if not root:
        run_job(module)
    gc.freeze()  # Otherwise a child's first collection would copy the whole heap.
    ForkServer(module, socket.socket(fileno=0)).serve()
    shutil.rmtree(root, ignore_errors=True)
    os._exit(0)


class ForkServer:
    """Forks a child for each request, and reports how each one ends."""

    def __init__(self, program: ModuleType, control: socket.socket) -> None:
        self._program = program
        self._control = control
        self._status_sockets: dict[int, socket.socket] = {}
        """Each child that has not been reaped has its socket here, by pid."""
        self._killed: set[int] = set()
        """These children are dying, so their sockets need no more watching."""

    def serve(self) -> None:
        """Serve until the client goes, and then kill every child."""
        # A child that ends writes to this pair through SIGCHLD, and so interrupts `select`.
        wakeup_reader, wakeup_writer = socket.socketpair()
        wakeup_writer.setblocking(False)
        signal.set_wakeup_fd(wakeup_writer.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        _send(self._control, _GREETING)
        while True:
            watched = {pid: each for pid, each in self._status_sockets.items() if pid not in self._killed}
            readable, _, _ = select.select([self._control, wakeup_reader, *watched.values()], [], [])
            for pid, status_socket in watched.items():
                if status_socket in readable:  # The client sends nothing there, so it has closed its end.
                    self._killed.add(pid)
                    _kill(pid)
            if wakeup_reader in readable:
                wakeup_reader.recv(_MOST_WAKEUPS)
            self._report_ended_children()
            if self._control in readable:
                descriptors = self._receive_descriptors()
                if not descriptors:
                    break
                self._fork(*descriptors)
        self._kill_all()

    def _report_ended_children(self) -> None:
        while self._status_sockets:
            pid, status = os.waitpid(-1, os.WNOHANG | os.WUNTRACED)
            if not pid:
                return
            _kill_group(pid)  # This ends a stopped child, and any children that it had while unconfined.
            if os.WIFSTOPPED(status):  # A child stops itself when it has succeeded.
                self._killed.add(pid)
                _send(self._status_sockets[pid], 0)
            else:
                self._killed.discard(pid)
                with self._status_sockets.pop(pid) as status_socket:
                    _send(status_socket, os.waitstatus_to_exitcode(status))

    def _receive_descriptors(self) -> list[int]:
        """Return the descriptors of a job's folder and status socket, or none if the client has gone."""
        try:
            _, descriptors, _, _ = socket.recv_fds(self._control, bufsize=1, maxfds=2)
        except ConnectionResetError:  # The client left the greeting unread.
            return []
        return descriptors

    def _fork(self, folder_descriptor: int, status_descriptor: int) -> None:
        pid = os.fork()
        if pid == 0:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.setsid()
            os.fchdir(folder_descriptor)
            run_job(self._program, is_forked=True)
        os.close(folder_descriptor)
        self._status_sockets[pid] = socket.socket(fileno=status_descriptor)
        _send(self._status_sockets[pid], pid)

    def _kill_all(self) -> None:
        for pid in self._status_sockets:
            _kill(pid)  # It may not have made its own group yet.
            _kill_group(pid)
            os.waitpid(pid, 0)


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _send(connection: socket.socket, number: int) -> None:
    with suppress(OSError):  # The client may have gone.
        connection.send(b"%d" % number)
