"""A user's own agent: `package.module:function`."""

import inspect
import math
import sys
from collections.abc import Awaitable, Callable, Mapping
from decimal import Decimal
from importlib import import_module
from numbers import Real
from pathlib import Path

from steelenv.errors import InputError, printable
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.background import Background
from steelenv.runner.family import Task
from steelenv.runner.results.secrets import redacted
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.runner.results.usage import FIELDS, UNKNOWN


class Own(Agent):
    """The function gets the episode. It may be async, and may return its tokens and cost."""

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
        self.background = Background()

    def play(self, task: Task, episode: RecordedEpisode, before_paying: Callable[[], None]) -> None:
        before_paying()
        reported = self.function(episode)
        if inspect.isawaitable(reported):
            reported = self.background.wait_for(_awaited(reported))
        usage = reported if isinstance(reported, Mapping) else UNKNOWN
        episode.record("usage", usage={name: _amount(usage.get(name)) for name in FIELDS})

    def close(self) -> None:
        self.background.close()


async def _awaited(result: Awaitable[object]) -> object:
    return await result


def _amount(value: object) -> float | None:
    if isinstance(value, Real | Decimal) and 0 <= float(value) < math.inf:
        return value if isinstance(value, int) else float(value)
    return None
