"""`RayPool` is the pool whose workers are Ray actors. It can be imported without Ray."""

from functools import partial
from importlib.util import find_spec
from typing import Any

from steelenv.errors import InputError
from steelenv.training.pool import Pool

WAIT_SECONDS = 300
"""A cloud takes a few minutes to replace a node."""


class RayPool(Pool):
    """Its actors, on a Ray cluster's nodes, work for each `Reward` or `Environment` that is given it."""

    def __init__(
        self, *, sandbox: str = "full", resource: str | None = None, wait_seconds: float = WAIT_SECONDS
    ) -> None:
        """With `resource`, it uses only the nodes that have that custom resource.

        When it has no actor left, it waits `wait_seconds` for a node, and then fails each job at once.
        """
        if not find_spec("ray"):
            raise InputError("RayPool needs steelenv's `ray` extra; add it with: pip install 'ray>=2.61'")
        from steelenv.training.ray_actors import RayCluster

        self._resource = resource
        cluster = RayCluster(sandbox, resource)
        super().__init__(cluster, sandbox=sandbox, option='RayPool(sandbox="{}")', wait_seconds=wait_seconds)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new pool, which finds the same actors by their names."""
        options = {"sandbox": self.sandbox, "resource": self._resource, "wait_seconds": self._wait_seconds}
        return partial(RayPool, **options), ()  # type: ignore[arg-type]
