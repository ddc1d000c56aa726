"""The supervisor is a small process that starts one command, and outlives every process that this starts.

It reads an `Order` from standard input. Any further input tells it to stop the command. Once no process is
left, it writes an `Ending` to standard output. When its input closes, as it does however the run's process
ends, it stops the command if need be, removes the episode's temporary folder, and exits. Standard error is
the command's log.
"""

import ctypes
import json
import os
import pickle
import select
import shutil
import signal
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NoReturn

import psutil

from steelenv.runner.agents.command.confinement import Confinement

GRACE_SECONDS = 3
"""A process has this long after SIGTERM to save its work, and is then killed."""
LENGTH_BYTES = 8
"""An order is a pickle, after its length in so many bytes."""
_POLL_SECONDS = 0.05
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_STOPPING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
"""A cluster's scheduler sends one of these to every process of a job."""


@dataclass(frozen=True, kw_only=True)
class Order:
    """What to run, and where."""

    arguments: list[str] = field(repr=False)
    environment: dict[str, str] = field(repr=False)
    working_folder: Path
    temporary_folder: Path
    """It holds all the episode's folders, and is removed at the end."""
    own_folders: list[Path]
    confinement: Confinement | None
    needed_files: list[Path]
    """The command must be able to read these."""
    run_pid: int


@dataclass(frozen=True, kw_only=True)
class Ending:
    """How a command ended."""

    status: int | None = None
    """It is the exit status, or a signal's number below 0. It is None if the command was stopped."""
    fault: str = ""
    """It says what went wrong, if that was not the command's doing."""
    is_unconfined: bool = False
    """Whether the fault is that it could not be confined, and so was not run."""


class _Supervisor:
    def __init__(self, order: Order) -> None:
        self.order = order
        self.signal_name = ""
        self.shell_pid = 0
        self.status: int | None = None

    def run(self) -> Ending:
        """Run the command until it exits or is to be stopped, and end all that it has left."""
        for number in _STOPPING_SIGNALS:
            signal.signal(number, self._note_signal)
        # An orphan then becomes our child, even one that has left its session.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        try:
            if fault := self._start():
                return Ending(fault=fault, is_unconfined=self.order.confinement is not None)
            while self.status is None and not self._is_told_to_stop():
                self._reap()
            if self.signal_name:
                return Ending(fault=f"the command's supervisor got {self.signal_name}")
            return Ending(status=self.status)
        finally:
            self._end_every_process()

    def await_dismissal(self) -> None:
        """Wait until the run has read what the command left, or has gone."""
        while os.getppid() == self.order.run_pid:
            if _has_input() and not os.read(sys.stdin.fileno(), 1):
                return

    def _note_signal(self, number: int, _frame: object) -> None:
        self.signal_name = signal.Signals(number).name

    def _is_told_to_stop(self) -> bool:
        # A fork of the run's process may hold our input open after that has died.
        return _has_input() or bool(self.signal_name) or os.getppid() != self.order.run_pid

    def _start(self) -> str:
        """Start the command, and return why that failed, or an empty text."""
        reading, writing = os.pipe()  # It closes as the shell starts.
        self.shell_pid = os.fork()
        if not self.shell_pid:
            _become_command(self.order, writing)
        os.close(writing)
        with os.fdopen(reading, "rb") as faults:
            return faults.read().decode(errors="replace")

    def _reap(self) -> bool:
        """Collect the children that have ended, and return whether any is left."""
        with suppress(ChildProcessError):
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if not pid:
                    return True
                if pid == self.shell_pid and self.status is None:
                    self.status = os.waitstatus_to_exitcode(status)
        return False

    def _end_every_process(self) -> None:
        if sys.platform != "linux" and self.shell_pid:  # There, an orphan is known only by its group.
            with suppress(OSError):
                os.killpg(self.shell_pid, signal.SIGKILL)
        if self._reap():
            _signal_descendants(signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        while self._reap():
            if time.monotonic() > deadline:
                _signal_descendants(signal.SIGKILL)
            time.sleep(_POLL_SECONDS)


def main() -> None:
    order: Order = pickle.loads(_read(int.from_bytes(_read(LENGTH_BYTES))))
    supervisor = _Supervisor(order)
    try:
        ending = supervisor.run()
        with suppress(BrokenPipeError):
            os.write(sys.stdout.fileno(), json.dumps(asdict(ending)).encode() + b"\n")
        supervisor.await_dismissal()
    finally:
        remove_folder(order.temporary_folder)


def remove_folder(folder: Path) -> None:
    """Remove a folder, even if a command has made parts of it read-only. No link is followed."""
    with suppress(RecursionError):
        for parent, names, _ in os.walk(folder):
            for name in names:
                with suppress(OSError):
                    if not Path(parent, name).is_symlink():
                        Path(parent, name).chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def _become_command(order: Order, faults: int) -> NoReturn:
    """Turn this child into the command's shell, or write why it cannot be, and exit."""
    try:
        os.setsid()
        os.chdir(order.working_folder)
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and would pass that on.
            signal.signal(number, signal.SIG_DFL)
        if order.confinement:
            order.confinement.enforce(order.own_folders)
            barred = [Path(__file__), Path(f"/proc/{order.run_pid}/mem")]
            order.confinement.require_enforced(barred, order.needed_files)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.execve(order.arguments[0], order.arguments, order.environment)
    except BaseException as error:
        os.write(faults, (str(error) or type(error).__name__).encode(errors="replace"))
    finally:
        os._exit(1)


def _read(count: int) -> bytes:
    """Read so many bytes of standard input and no more, since `select` cannot see into a buffer."""
    content = b""
    while len(content) < count and (chunk := os.read(sys.stdin.fileno(), count - len(content))):
        content += chunk
    return content


def _has_input() -> bool:
    """Wait a moment, and return whether standard input has a byte or has closed."""
    return bool(select.select([sys.stdin], [], [], _POLL_SECONDS)[0])


def _signal_descendants(number: int) -> None:
    """Signal each descendant and its group, which catches one that forks faster than they are listed."""
    groups = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(ProcessLookupError):
            groups.add(os.getpgid(process.pid))
    for group in groups - {os.getpgrp()}:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux" and ctypes.CDLL(None, use_errno=True).prctl(option, value, 0, 0, 0):
        raise OSError(ctypes.get_errno(), f"prctl refused option {option}")
