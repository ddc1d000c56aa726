"""This module plays a user's own agent, which is named as `package.module:function`."""

import inspect
import math
import sys
from collections.abc import Awaitable, Callable, Mapping
from decimal import Decimal
from importlib import import_module
from numbers import Real
from pathlib import Path

from steelenv.contract.tasks import Task
from steelenv.errors import InputError, printable
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.background import BackgroundLoop
from steelenv.runner.results.secrets import redacted
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.runner.results.usage import FIELDS, UNKNOWN


class OwnAgent(Agent):
    """An agent that is a user's function of the episode. It may be async, and may return its usage."""

    harness = "own"

    def __init__(self, name: str, folder: Path) -> None:
        module, _, function = name.partition(":")
        if str(folder) not in sys.path:
            sys.path.insert(0, str(folder))  # as `python -m` would
        try:
            self.function = getattr(import_module(module), function)
        except Exception as error:
            raise InputError(printable(redacted(f"{name}: {type(error).__name__}: {error}"))) from None
        if not callable(self.function):
            raise InputError(f"{name}: it is not a function")
        if inspect.isgeneratorfunction(self.function) or inspect.isasyncgenfunction(self.function):
            raise InputError(f"{name}: it is a generator, so calling it would run nothing")
        self.background = BackgroundLoop()

    def play(self, task: Task, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        check_may_spend()
        reported = self.function(episode)
        if inspect.isawaitable(reported):
            reported = self.background.wait_for(_awaited(reported))
        usage = reported if isinstance(reported, Mapping) else UNKNOWN
        episode.record("usage", usage={name: amount_of(usage.get(name)) for name in FIELDS})

    def close(self) -> None:
        self.background.close()


async def _awaited(result: Awaitable[object]) -> object:
    """Wrap any awaitable in a coroutine, which is all that the event loop takes."""
    return await result


def amount_of(value: object) -> float | None:
    """Return a count of tokens or a cost, or None unless it is a finite number and not negative."""
    if isinstance(value, Real | Decimal) and 0 <= float(value) < math.inf:
        return value if isinstance(value, int) else float(value)
    return None
