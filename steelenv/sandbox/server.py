"""Imports one program, then forks a child for each job. It never reads a job, so none can reach the next.

Its standard input is the control socket. Each message there brings two descriptors: the job's folder, and a
status socket, on which the server sends the child's pid and then its exit status. A status socket that closes
kills its child. When the control socket closes, however the client ended, the server kills all and exits.

The server keeps one spare child, which has been forked and has no job yet, so that a job need not wait for a
fork. Making a spare slows the jobs that run meanwhile, so it waits for a lull, unless jobs keep coming.
A child runs only one job.
"""

import gc
import os
import pickle
import select
import shutil
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from steelenv.sandbox.child import run_job
from steelenv.sandbox.jobs import SandboxJob
from steelenv.sandbox.memory import WorkingSet, record_working_set, use_huge_pages
from steelenv.sandbox.own_modules import OwnModules
from steelenv.sandbox.request import OUTPUT, RAISED, REQUEST, SCRATCH, USUAL_GRANTS, Caps, Grants, Request

if TYPE_CHECKING:
    from steelenv.sandbox.rulesets import SharedRuleset

_GREETING = 1
"""The server sends this on the control socket once it can take jobs."""
_MOST_WAKEUPS = 4096
"""So many bytes, one for each signal, are drained at once. Any more only wake the loop again."""
_LULL_SECONDS = 0.03
"""After so long, the next job of the same tool call, on another server, has most likely ended too."""
_WARM_UP = "warm_up"
"""A program may have a function of this name, which does a typical job on data of its own."""
_WARM_UPS = 8
"""Python specialises a function's code once it has been called so many times."""


def main(program: str, isolation: str, root: str = "") -> None:
    """Serve jobs whose folders are in `root`. Without a root, run the one job in the working folder."""
    if isolation != "process":
        import_module("steelenv.sandbox.confine")
    module = import_module(program)
    if not root:
        run_job(module, OwnModules(program))
    if warm_up := getattr(module, _WARM_UP, None):
        for _ in range(_WARM_UPS):
            warm_up()
    grants = pickle.loads(Path(root, USUAL_GRANTS).read_bytes())
    run = partial(run_job, module, OwnModules(program), _shared_ruleset(grants, Path(root)), is_forked=True)
    gc.freeze()  # Otherwise a child's first collection would copy the whole heap.
    use_huge_pages()
    working_set = _try_a_job(run, program, grants, Path(root, "trial")) if warm_up else WorkingSet()
    ForkServer(run, working_set, socket.socket(fileno=0)).serve()
    shutil.rmtree(root, ignore_errors=True)
    os._exit(0)


def _shared_ruleset(grants: Grants | None, root: Path) -> "SharedRuleset | None":
    if grants is None:
        return None
    from steelenv.sandbox.rulesets import share_ruleset

    return share_ruleset(grants, root)


def _try_a_job(run: Callable[[], NoReturn], program: str, grants: Grants | None, folder: Path) -> WorkingSet:
    """Run the warm-up as a job, and return what memory it used. A real job's would tell the next about it."""
    (folder / SCRATCH).mkdir(parents=True)
    (folder / OUTPUT).touch()
    job: SandboxJob[None] = SandboxJob(program=program, function=_WARM_UP, arguments=(), keywords={})
    (folder / REQUEST).write_bytes(pickle.dumps(Request(job=job, caps=Caps(), grants=grants)))

    def trial() -> None:
        os.chdir(folder)
        run()

    working_set = record_working_set(trial)
    shutil.rmtree(folder)
    return working_set


@dataclass(frozen=True, kw_only=True)
class _Spare:
    """A child that waits for its job."""

    pid: int
    inbox: socket.socket
    """The descriptor of the job's folder is sent here. If this closes first, the child exits."""


class ForkServer:
    """Gives each request a child of its own, and reports how each one ends."""

    def __init__(self, run: Callable[[], NoReturn], working_set: WorkingSet, control: socket.socket) -> None:
        """`run` runs the job in the working folder, and exits."""
        self._run = run
        self._working_set = working_set
        self._control = control
        self._spare: _Spare | None = None
        self._is_busy = False
        """Whether there has been no lull since the last job came."""
        self._status_sockets: dict[int, socket.socket] = {}
        """Each child that has a job and has not been reaped has its socket here, by pid."""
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
            timeout = _LULL_SECONDS if self._is_busy else None
            readable, _, _ = select.select([self._control, wakeup_reader, *watched.values()], [], [], timeout)
            if not readable:
                self._is_busy = False
                self._make_spare()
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
                self._start_job(*descriptors)
        self._kill_all()

    def _report_ended_children(self) -> None:
        while self._status_sockets or self._spare:
            pid, status = os.waitpid(-1, os.WNOHANG | os.WUNTRACED)
            if not pid:
                return
            _kill_group(pid)  # This ends a stopped child, and any children that it had while unconfined.
            if self._spare and pid == self._spare.pid:  # Something else has killed or stopped it.
                self._drop_spare(self._spare, is_reaped=not os.WIFSTOPPED(status))
            elif os.WIFSTOPPED(status):  # A child stops itself when it has succeeded.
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

    def _start_job(self, folder_descriptor: int, status_descriptor: int) -> None:
        child = self._spare or self._fork()
        self._spare = None
        with child.inbox, suppress(OSError):  # If it has just been killed, its status will say so.
            socket.send_fds(child.inbox, [b"1"], [folder_descriptor])
        os.close(folder_descriptor)
        self._status_sockets[child.pid] = socket.socket(fileno=status_descriptor)
        _send(self._status_sockets[child.pid], child.pid)
        if self._is_busy:
            self._make_spare()
        self._is_busy = True

    def _make_spare(self) -> None:
        if not self._spare:
            with suppress(OSError):  # At a limit on processes, the jobs that have started matter more.
                self._spare = self._fork()

    def _fork(self) -> _Spare:
        inbox, childs_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with childs_end:
            pid = os.fork()
            if pid == 0:
                inbox.close()
                self._await_job(childs_end)
        return _Spare(pid=pid, inbox=inbox)

    def _await_job(self, inbox: socket.socket) -> NoReturn:
        """Wait, in a new child, for a job's folder, and run the job."""
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.setsid()
            self._working_set.fetch()
            _, descriptors, _, _ = socket.recv_fds(inbox, bufsize=1, maxfds=1)
            if descriptors:
                os.fchdir(descriptors[0])
                self._run()
        finally:
            os._exit(RAISED)

    def _drop_spare(self, spare: _Spare, is_reaped: bool) -> None:
        spare.inbox.close()
        if not is_reaped:
            _kill(spare.pid)
            os.waitpid(spare.pid, 0)
        self._spare = None

    def _kill_all(self) -> None:
        if self._spare:
            self._drop_spare(self._spare, is_reaped=False)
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
