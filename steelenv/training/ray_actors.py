"""A pool's cluster and workers, on Ray. Only this module imports Ray."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from steelenv.errors import HarnessError, InputError
from steelenv.sandbox.launch import last_line
from steelenv.training.pool import Place, WorkerLostError

MOST_SLOTS = 16
"""A node with more CPUs gets several actors, since the Python of one actor runs on only one core."""
_START_SECONDS = 600
"""An actor may take this long to start, as when Ray must first install its packages."""
_START_TRIES = 3
_PAUSE_SECONDS = 1
"""The name of an actor that is ending is free after about this long."""
_PING_SECONDS = 10
"""While a job runs, its actor is asked this often whether it is alive."""
_SILENT_SECONDS = 120
"""An actor that does not say so in this time has hung. A job needs no limit here, since it has its caps."""

R = TypeVar("R")


@ray.remote(concurrency_groups={"pings": 1})  # type: ignore[call-overload]
class SteelenvActor:
    """Its process holds the sandbox, whose servers stay warm from job to job and end with it."""

    def run(self, job: Callable[[], Any]) -> Any:
        return job()

    @ray.method(concurrency_group="pings")
    def ping(self) -> None:
        """It has a thread of its own, so that a busy actor still answers."""


class RayWorker:
    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def run(self, job: Callable[[], R]) -> R:
        with _as_loss():
            result = self._actor.run.remote(job)
            while True:
                with suppress(GetTimeoutError):
                    value: R = ray.get(result, timeout=_PING_SECONDS)
                    return value
                self.ping(_SILENT_SECONDS)

    def ping(self, seconds: float) -> None:
        """Raise `WorkerLostError` unless the actor answers in time."""
        with _as_loss():
            try:
                ray.get(self._actor.ping.remote(), timeout=seconds)
            except GetTimeoutError:
                ray.kill(self._actor)
                raise WorkerLostError(f"its actor did not answer in {seconds} seconds") from None


class RayCluster:
    """The cluster that this process has joined."""

    def __init__(self, sandbox: str, resource: str | None) -> None:
        if not ray.is_initialized():
            raise InputError("call ray.init before you make a RayPool")
        self._sandbox = sandbox
        self._resource = resource

    def places(self) -> list[Place]:
        with _as_loss():
            nodes = ray.nodes()
        places = []
        for node in nodes:
            resources = node["Resources"]
            if node["Alive"] and (self._resource is None or resources.get(self._resource)):
                for share, slots in enumerate(_slots_of_actors(resources.get("CPU", 0))):
                    address = node["NodeManagerAddress"]
                    places.append(Place(node=node["NodeID"], address=address, share=share, slots=slots))
        return places

    def start(self, place: Place) -> RayWorker:
        # The name may lead to another pool's actor just as that one ends.
        for _ in range(_START_TRIES - 1):
            with suppress(WorkerLostError):
                return self._start_once(place)
            time.sleep(_PAUSE_SECONDS)
        return self._start_once(place)

    def _start_once(self, place: Place) -> RayWorker:
        with _as_loss():
            actor = SteelenvActor.options(  # type: ignore[attr-defined]
                # The processes of one trainer then share a node's servers, which take about 1 GB.
                name=f"steelenv-{self._sandbox}-{place.node}-{place.share}",
                get_if_exists=True,
                # To reserve the CPUs would keep the trainer's own actors waiting for ever.
                num_cpus=0,
                max_concurrency=place.slots,
                scheduling_strategy=NodeAffinitySchedulingStrategy(place.node, soft=False),
            ).remote()
        worker = RayWorker(actor)
        worker.ping(_START_SECONDS)
        return worker


def _slots_of_actors(cpus: float) -> list[int]:
    """Share out a node's CPUs evenly, among as few actors as will do."""
    slots = math.ceil(cpus)
    count = math.ceil(slots / MOST_SLOTS)
    return [(slots + index) // count for index in range(count)]


@contextmanager
def _as_loss() -> Iterator[None]:
    # After `ray.shutdown`, Ray's next call would start a whole new cluster on this machine.
    if not ray.is_initialized():
        raise WorkerLostError("Ray has been shut down")
    try:
        yield
    except RayTaskError as error:  # The actor lives, but may lack steelenv.
        raise HarnessError(last_line(str(error))) from None
    except RayError as error:
        raise WorkerLostError(f"{type(error).__name__}: {last_line(str(error))}") from None
