"""A pool runs jobs on the workers of other machines, and runs a job again when its worker is lost.

A worker keeps nothing from one job to the next. So a job can be run twice, and its caller takes one result.
Nothing here knows of Ray.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, Self, TypeVar

from steelenv.contract.discovery import families
from steelenv.errors import HarnessError, InputError, printable
from steelenv.sandbox.client import shared_sandbox
from steelenv.versions import versions_of

TRIES = 3
"""Two tries outlast a node's death. The third has a worker to itself, in case another job is the killer."""
_LOOK_SECONDS = 2.0
"""While there is work, the cluster is asked this often for its nodes."""
_REST_SECONDS = 30.0
"""A place where a worker could not start is left alone for so long, since each start takes seconds."""

R = TypeVar("R")
_log = logging.getLogger("steelenv")


class WorkerLostError(HarnessError):
    """A worker has died, or no longer answers."""


@dataclass(frozen=True, kw_only=True)
class Place:
    """A place is where one worker runs: a node, or a share of a large one."""

    node: str
    address: str
    share: int = 0
    slots: int
    """Its worker runs so many jobs at once."""

    def __str__(self) -> str:
        return f"node {self.node:.8} at {self.address}"


class Worker(Protocol):
    def run(self, job: Callable[[], R]) -> R:
        """Return the value of a job that raises nothing. It must not hang.

        It raises `WorkerLostError`, or a plain `HarnessError` if the worker lives but cannot load the job.
        """


class Cluster(Protocol):
    def places(self) -> Collection[Place]:
        """Return the places on the nodes that are alive."""

    def start(self, place: Place) -> Worker:
        """Return a worker there, or raise `HarnessError`. It ends when nothing refers to it."""


@dataclass(eq=False)
class _Member:
    place: Place
    worker: Worker
    slots_taken: int = 0


class Pool:
    """It keeps a worker in each of a cluster's places. Threads may share it."""

    def __init__(self, cluster: Cluster, *, sandbox: str, option: str, wait_seconds: float) -> None:
        """`option` is what a user writes to choose another sandbox, with `{}` in place of its name."""
        shared_sandbox(sandbox)  # This checks the name, and starts nothing.
        if not isinstance(wait_seconds, int | float) or not 0 <= wait_seconds < math.inf:
            raise InputError(f"wait_seconds must be a number, 0 or more, and not {wait_seconds!r}")
        self.sandbox = sandbox
        self.most_slots = 0
        """The most jobs that its cluster has had room for at once."""
        self._cluster = cluster
        self._option = option
        self._wait_seconds = wait_seconds
        self._changed = threading.Condition()
        self._starting: set[Place] = set()
        self._failed_at: dict[Place, float] = {}
        self._next_look = 0.0
        self._last_loss = 0.0
        self._is_closed = False
        self._members: dict[Place, _Member] = {}
        self._start_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let the workers go. Each ends once its jobs have."""
        with self._changed:
            self._is_closed = True
            self._members.clear()
            self._changed.notify_all()

    def run(self, job: Callable[[], R]) -> R:
        """Return the value of a job that can be pickled. It raises only `InputError` or `HarnessError`.

        A job that raises `HarnessError` is tried elsewhere too, since a dying node may still report one.
        """
        tried_nodes: set[str] = set()
        faults: list[HarnessError] = []
        while len(faults) < TRIES:
            is_last = len(faults) == TRIES - 1
            is_alone = is_last and any(isinstance(fault, WorkerLostError) for fault in faults)
            with self._turn(tried_nodes, is_alone) as member:
                # Many nodes may have gone at once, and to find each of them dead must not cost a try.
                if faults and not self._is_alive(member):
                    continue
                tried_nodes.add(member.place.node)
                result = self._result(member, job)
            if isinstance(result, InputError):
                raise result
            if not isinstance(result, HarnessError):
                return result
            faults.append(result)
        raise HarnessError(f"it was tried {TRIES} times, and last on {member.place}: {faults[-1]}")

    def _start_all(self) -> None:
        """Raise for a node that is unfit. One that has just died may still be listed, and is passed over."""
        places = self._places()
        if not places:
            raise HarnessError("the cluster has no node with a CPU that the pool may use")
        with ThreadPoolExecutor(len(places)) as threads:
            starts = {place: threads.submit(self._start, place) for place in places}
        for place, start in starts.items():
            try:
                self._members[place] = start.result()
            except WorkerLostError as error:
                self._failed_at[place] = time.monotonic()
                if len(self._failed_at) == len(places):
                    raise
                _log.warning("steelenv goes on, though %s", str(error))

    def _result(self, member: _Member, job: Callable[[], R]) -> R | InputError | HarnessError:
        try:
            return member.worker.run(partial(_value_or_error, job))
        except WorkerLostError as error:
            with self._changed:
                self._drop(member, str(error))
            return WorkerLostError(str(error))  # Its traceback would keep the worker alive.
        except HarnessError as error:
            return HarnessError(str(error))

    def _is_alive(self, member: _Member) -> bool:
        return self._result(member, _do_nothing) is None

    @contextmanager
    def _turn(self, tried_nodes: set[str], is_alone: bool) -> Iterator[_Member]:
        """Wait for a slot of some worker, or for all of its slots, and hold them."""
        with self._changed:
            while not (member := self._least_busy(tried_nodes)):
                self._changed.wait(_LOOK_SECONDS)
            slots = member.place.slots if is_alone else 1
            member.slots_taken += slots
        try:
            if is_alone:
                with self._changed:
                    self._changed.wait_for(lambda: member.slots_taken <= member.place.slots)
            yield member
        finally:
            with self._changed:
                member.slots_taken -= slots
                self._changed.notify_all()

    def _least_busy(self, tried_nodes: set[str]) -> _Member | None:
        """Return a member with a free slot, or None if one is worth waiting for. Otherwise raise."""
        if self._is_closed:
            raise HarnessError("the pool is closed")
        if time.monotonic() >= self._next_look:
            self._follow_cluster()
        members = list(self._members.values())
        is_one_coming = any(place not in self._failed_at for place in self._starting)
        if not members and not is_one_coming and time.monotonic() - self._last_loss >= self._wait_seconds:
            raise HarnessError(f"the pool has had no worker for {self._wait_seconds:g} seconds")
        untried = [member for member in members if member.place.node not in tried_nodes]
        free = [member for member in untried or members if member.slots_taken < member.place.slots]
        return min(free, key=lambda member: member.slots_taken / member.place.slots, default=None)

    def _follow_cluster(self) -> None:
        """Drop the members whose nodes have gone, and have a worker started wherever there is none."""
        places = self._places()
        now = time.monotonic()
        for member in list(self._members.values()):
            if member.place not in places:
                self._drop(member, "its node has left the cluster")
        for place in places - self._members.keys() - self._starting:
            if now - self._failed_at.get(place, -math.inf) >= _REST_SECONDS:
                self._starting.add(place)
                threading.Thread(target=self._add_member, args=[place], daemon=True).start()
        self._next_look = now + _LOOK_SECONDS

    def _places(self) -> set[Place]:
        places = set(self._cluster.places())
        self.most_slots = max(self.most_slots, sum(place.slots for place in places))
        return places

    def _drop(self, member: _Member, cause: str) -> None:
        if self._members.get(member.place) is member:
            _log.warning("steelenv has lost its worker on %s: %s", member.place, cause)
            del self._members[member.place]
            self._last_loss = time.monotonic()
            self._next_look = 0.0

    def _add_member(self, place: Place) -> None:
        member = None
        try:
            member = self._start(place)
        except HarnessError as error:
            _log.warning("steelenv goes on, though %s", str(error))
        finally:
            with self._changed:
                self._starting.remove(place)
                if member is None:
                    self._failed_at[place] = time.monotonic()
                elif not self._is_closed:
                    self._failed_at.pop(place, None)
                    self._members[place] = member
                self._changed.notify_all()

    def _start(self, place: Place) -> _Member:
        check = partial(_require_fit, _versions(), self.sandbox, self._option)
        try:
            worker = self._cluster.start(place)
            if error := worker.run(partial(_value_or_error, check)):
                raise error
        except (InputError, HarnessError) as error:
            kind = WorkerLostError if isinstance(error, WorkerLostError) else HarnessError
            raise kind(f"no worker can start on {place}: {error}") from None
        return _Member(place, worker)


def sandbox_of(pool: Pool | None, sandbox: str, option: str) -> str:
    """Return the name of the sandbox in which code will run, once it is known that it can start."""
    if pool is None:
        shared_sandbox(sandbox).check(option)
        return sandbox
    if not isinstance(pool, Pool):
        raise InputError(f"pool must be a steelenv.RayPool, and not {pool!r:.200}")
    if sandbox not in ("full", pool.sandbox):
        raise InputError(f"the pool's sandbox is {pool.sandbox!r}, so give sandbox={sandbox!r} to the pool")
    return pool.sandbox


def _value_or_error(job: Callable[[], R]) -> R | InputError | HarnessError:
    """Run a job on a worker. An error comes back as a plain one, since some kinds cannot be pickled."""
    try:
        return job()
    except InputError as error:
        return InputError(str(error))
    except HarnessError as error:
        return HarnessError(str(error))
    except Exception as error:
        return HarnessError(printable(f"{type(error).__name__}: {error}"))


def _require_fit(trainers_versions: dict[str, Any], sandbox: str, option: str) -> None:
    """Raise unless this worker can grade, and would grade as the trainer's own steelenv does."""
    versions = _versions()
    for name, wanted in trainers_versions.items():
        if versions.get(name) != wanted:
            raise HarnessError(
                f"its version of {name} is {versions.get(name)}, and the trainer's is {wanted}"
            )
    shared_sandbox(sandbox).check(option)


def _versions() -> dict[str, Any]:
    return versions_of("steelenv") | {f"the {name} family": each.version for name, each in families().items()}


def _do_nothing() -> None:
    """This job shows that a worker is alive."""
