"""`Sandbox.call` hands a job to a child process, and watches that process from outside.

The job goes in as a pickle. Only bytes and JSON come back, since the child may have run a stranger's code.
"""

import atexit
import os
import pickle
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from steelenv.errors import HarnessError, InputError, printable
from steelenv.sandbox import probe
from steelenv.sandbox.grants import code_paths, family_paths, grants_without, sample_files
from steelenv.sandbox.isolation import ISOLATIONS, PYTHON_OPTION, ConfinementError, chosen_by, weaker_than
from steelenv.sandbox.jobs import JobError, Outcome, SandboxJob
from steelenv.sandbox.launch import BROKER, Server, ServerError, Spawned, last_line, spawn
from steelenv.sandbox.outcomes import read_outcome
from steelenv.sandbox.request import MB, OUTPUT, REQUEST, SCRATCH, Caps, Grants, Request
from steelenv.sandbox.watch import watch

CAPS = Caps()
CAN_FORK = sys.platform == "linux"
_LEAST_FREE = 32 * MB
"""With less room on the disk, a right script might fail for want of it."""
_LEAST_SLOTS = 4
"""So many jobs may run at once on any machine, so that one that sleeps does not hold up the rest."""
_KILLED = -9
"""This is the status after SIGKILL, which a confined job cannot send itself."""

R = TypeVar("R")


class Sandbox:
    """Runs jobs in processes of their own. It starts none until it is used, and threads may share it."""

    def __init__(self, isolation: str = "full", hidden: Iterable[Path] = ()) -> None:
        """`hidden` names folders that must stay unread even if they lie among Python's own."""
        if isolation not in ISOLATIONS:
            raise InputError(f"there is no sandbox {isolation!r}; choose from {', '.join(ISOLATIONS)}")
        self.isolation = isolation
        self.hidden = frozenset(path.resolve() for path in hidden)
        self.is_closed = False
        self._is_checked = False
        self._start_afresh()

    def check(self, option: str = PYTHON_OPTION) -> None:
        """Raise `HarnessError` unless this machine can confine a job. Only the first call tries one.

        The error tells the user to choose another sandbox with `option`, such as `Reward(sandbox="{}")`.
        """
        self._follow_fork()
        with self._checking, chosen_by(option):
            if self.isolation != "process" and not self._is_checked:
                self._probe()
                self._is_checked = True

    def warm(self, programs: Iterable[str]) -> None:
        """Start the servers of these programs side by side, without waiting for them."""
        self.check()
        if CAN_FORK:
            for program in programs:
                self._server(program)

    def await_servers(self) -> None:
        """Wait for the servers that are starting, and raise if one cannot."""
        for server in list(self._servers.values()):
            server.await_start()

    def call(
        self,
        job: SandboxJob[R],
        returns: type[R],
        mounts: Mapping[str, Path] | None = None,
        caps: Caps | None = None,
    ) -> Outcome[R]:
        """Run a job, and check that its value is of the type `returns`. It raises `JobError` if it has none.

        `mounts` names files that the job finds, read-only, in its working folder.
        """
        self.check()
        return self._call(job, returns, mounts or {}, caps or CAPS)

    def close(self) -> None:
        """End every process at once. Jobs under way raise `HarnessError`."""
        if self._owner != os.getpid():
            return
        with self._lock:
            self.is_closed = True
        for process in list(self._spawned):
            process.kill()
        for server in list(self._servers.values()):
            server.close()

    def _start_afresh(self) -> None:
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._checking = threading.Lock()
        self._slots = threading.Semaphore(max(_LEAST_SLOTS, cores()))
        self._servers: dict[str, Server] = {}
        self._spawned: set[Spawned] = set()

    def _follow_fork(self) -> None:
        """Give a forked worker servers and locks of its own, since its parent's may be held."""
        if self._owner != os.getpid():
            self._start_afresh()

    def _probe(self) -> None:
        self._require_open()
        if sys.platform != "linux":
            raise _cannot_confine("that needs Linux", weaker=("process",))
        weaker = weaker_than(self.isolation)
        try:
            unread = self._call(SandboxJob.of(probe.unreadable, sample_files()), list[str], {}, CAPS).value
        except JobError as error:
            raise _cannot_confine(f"a trial process {error}: {last_line(error.output)}", weaker) from None
        except ServerError as error:
            raise _cannot_confine(error.cause, weaker) from None
        except HarnessError as error:
            raise _cannot_confine(str(error), weaker) from None
        finally:
            if server := self._servers.pop(probe.__name__, None):
                server.close()
        if unread:
            raise ConfinementError(
                f"confined code cannot read {printable(unread[0])}, so a right script might fail. "
                "Install Python's packages as copies, not as symbolic links, and on a disk of Linux's own, "
                "not on /mnt/c or a folder that Docker Desktop shares.",
                weaker,
            )

    def _call(
        self, job: SandboxJob[R], returns: type[R], mounts: Mapping[str, Path], caps: Caps
    ) -> Outcome[R]:
        resolved = {name: path.resolve() for name, path in mounts.items()}
        try:
            outcome = self._run_once(job, returns, resolved, caps)
            if outcome is None:
                outcome = self._run_once(job, returns, resolved, caps)
        except OSError as error:
            raise HarnessError(f"the sandbox cannot run a job: {error}") from None
        if outcome is None:
            raise HarnessError("a job was killed from outside twice, as when the machine runs out of memory")
        return outcome

    def _run_once(
        self, job: SandboxJob[R], returns: type[R], mounts: dict[str, Path], caps: Caps
    ) -> Outcome[R] | None:
        """Run the job once. Return None if something else killed it while it was within its caps."""
        server = self._server(job.program) if CAN_FORK else None
        root = server.root if server else None
        # A broker may still make the last file that a job asked for, after the job has ended.
        with self._slots, tempfile.TemporaryDirectory(dir=root, ignore_cleanup_errors=True) as name:
            folder = Path(name)
            if shutil.disk_usage(folder).free < _LEAST_FREE:
                raise HarnessError(f"the disk that holds {tempfile.gettempdir()} is full")
            self._write_request(folder, job, mounts, caps)
            process = server.fork(folder) if server else self._spawn(job.program, folder)
            try:
                exceeded = watch(process, folder, caps, may_fork=self.isolation == "process")
            finally:
                process.kill()
                self._spawned.discard(process)
            status = process.wait()
            self._require_open()
            if status == _KILLED and not exceeded:
                return None
            return read_outcome(folder, status, exceeded, caps, returns)

    def _require_open(self) -> None:
        if self.is_closed:
            raise HarnessError("the sandbox is closed")

    def _server(self, program: str) -> Server:
        with self._lock:
            self._require_open()
            server = self._servers.get(program)
            if server and server.is_running():
                return server
            if server:
                server.close()
            grants = self._grants(program) if self.isolation == "full" else None
            self._servers[program] = Server(program, self.isolation, grants)
            return self._servers[program]

    def _spawn(self, program: str, folder: Path) -> Spawned:
        with self._lock:
            self._require_open()
            process = spawn(program, self.isolation, folder)
            self._spawned.add(process)
            return process

    def _grants(self, program: str) -> Grants:
        packages = code_paths(program) | family_paths()
        other_jobs = Path(tempfile.gettempdir()).resolve()
        return grants_without(self.hidden | packages | {Path.cwd(), other_jobs})

    def _write_request(self, folder: Path, job: SandboxJob[Any], mounts: dict[str, Path], caps: Caps) -> None:
        (folder / OUTPUT).touch()
        (folder / SCRATCH).mkdir()
        grants = None
        if self.isolation != "process":
            grants = self._grants(job.program)
            grants = replace(grants, files=(*grants.files, *map(str, mounts.values())))
            if self.isolation == "seccomp":
                grants = replace(grants, broker=str(folder.parent / BROKER))
        for name, path in mounts.items():
            if grants:
                (folder / SCRATCH / name).symlink_to(path)
            else:
                shutil.copyfile(path, folder / SCRATCH / name)
        (folder / REQUEST).write_bytes(pickle.dumps(Request(job=job, caps=caps, grants=grants)))


def _cannot_confine(cause: str, weaker: tuple[str, ...]) -> ConfinementError:
    message = f"this kernel cannot confine submitted code ({cause})."
    if "libseccomp" in cause:
        advice = "Install libseccomp (libseccomp2 on Debian and Ubuntu)."
        return ConfinementError(f"{message} {advice}", weaker=("process",))
    return ConfinementError(message, weaker)


_SHARING = threading.Lock()
_SHARED: dict[str, Sandbox] = {}


def shared_sandbox(isolation: str) -> Sandbox:
    """Return the process's one sandbox of that kind, so that all who use it share its warm servers."""
    with _SHARING:
        if isolation not in _SHARED or _SHARED[isolation].is_closed:
            _SHARED[isolation] = Sandbox(isolation)
            atexit.register(_SHARED[isolation].close)
        return _SHARED[isolation]


def cores() -> int:
    """Return how many cores this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
