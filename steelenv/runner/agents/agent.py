"""An agent is whatever plays a run's episodes: a provider's model, a script, or a user's function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from steelenv.contract.tasks import Task
from steelenv.errors import HarnessError
from steelenv.runner.results.transcript import Opening, RecordedEpisode
from steelenv.sandbox.client import Sandbox

REMINDER = "You made no tool call. Only tool calls count: use the tools, and call `submit` when you are done."
"""A model is told this after a reply that has no tool call."""
MOST_IDLE = 3
"""An episode ends after so many replies in a row that have no tool call."""
NO_REPLY = "(no reply)"
"""It stands in the history for a reply with neither text nor a call, which providers refuse to take back."""
LONGEST_SILENCE = 900
"""A reply must begin within so many seconds. A model may think for minutes before its first word."""
LONGEST_REQUEST = 7200
"""A reply must end within so many seconds. The longest, 128,000 tokens at 20 a second, does."""


class FatalError(HarnessError):
    """An error that every other episode would meet too, such as a revoked key."""


class RejectedError(HarnessError):
    """A request that would be refused however often it were sent."""


class Agent(ABC):
    """The base of every agent. One instance plays all the episodes of a run, from several threads at once."""

    harness: str
    """It names the kind of agent in a run's settings and rows."""
    can_continue = False
    """Whether it can take up an episode in the middle, from the transcript."""
    base_url: str | None = None
    """It is the address of its model's server, if it has one."""
    name: str | None = None
    """A run records this as its model, if what the user typed will not do."""
    task_ids: Sequence[str] | None = None
    """A run takes these tasks in the place of the headline ones, unless its flags choose."""
    repeats: int | None = None
    """A run has so many episodes of each task, unless its flags say."""
    digest: str | None = None
    """It is a hash of the answers that it has ready, if it has any. A resumed run must have the same."""
    takes_only: str | None = None
    """It says which tasks `applies_to` accepts, for the error of a run that is left with none."""

    def applies_to(self, task: Task) -> bool:
        """Return whether it can play the task. A run leaves out those that it cannot."""
        return True

    def check(self, tools: list[dict[str, Any]], needs_price: bool, needs_pictures: bool = True) -> None:  # noqa: B027
        """Raise if it could not play with these tools, or could not say what that costs when it must.

        `needs_pictures` is false if no episode of the run can show it a picture.
        """

    def opening(self, task: Task, sandbox: Sandbox) -> Opening | None:
        """Return how the task is posed to it, if not with the family's own prompt and tools."""
        return None

    @abstractmethod
    def play(self, task: Task, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        """Play one episode.

        Call `check_may_spend` before each expense. It raises `Halted` if the run has been stopped, or has
        reached its cost limit.
        """

    def close(self) -> None:  # noqa: B027
        """Give up on everything under way, at once."""
