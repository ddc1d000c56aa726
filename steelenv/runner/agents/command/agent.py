"""An agent that is a command for the shell, such as a coding agent. Each episode runs it once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from steelenv import shell
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Task
from steelenv.errors import HarnessError, InputError
from steelenv.runner.agents.agent import Agent, FatalError
from steelenv.runner.agents.command.attempt import CommandAttempt
from steelenv.runner.agents.command.command_line import CommandLine
from steelenv.runner.agents.command.launcher import Launcher
from steelenv.runner.agents.command.outcome import Outcome
from steelenv.runner.agents.command.process import STOP_SECONDS
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.results.transcript import Halted, Opening, RecordedEpisode
from steelenv.sandbox.client import Sandbox

MOST_FAILURES = 3
"""A run stops when so many episodes in a row are errors of its command's, since the rest would be too."""
_HANDOUTS_KEPT = 16
"""An episode asks for its handout twice, and so many may start together. A drawing is slow to flatten."""


class CommandAgent(Agent):
    """It plays a task's shell form, or through the episode's own tools if the family has none."""

    harness = "command"

    def __init__(self, text: str, options: AgentOptions, start_folder: Path) -> None:
        if options.pictures is not None:
            raise InputError("--steelenv-pictures means nothing to a command, which can draw its own")
        command = CommandLine(text)
        self.name = command.name
        self._launcher = Launcher(command, options, start_folder)
        self._handout = lru_cache(_HANDOUTS_KEPT)(_handout_of)
        self._closed = threading.Event()
        self._counts = threading.Condition()
        self._running = 0
        self._failures_in_a_row = 0

    def check(self, tools: list[dict[str, Any]], needs_price: bool, needs_pictures: bool = True) -> None:
        if needs_price:
            raise InputError(
                "--steelenv-max-cost cannot hold for a command, which pays its provider itself; "
                "use the agent's own limit, or add --steelenv-price if it reports its tokens"
            )
        self._launcher.check()

    def opening(self, task: Task, sandbox: Sandbox) -> Opening | None:
        handout = self._handout(task, sandbox)
        return Opening(prompt=handout.prompt) if handout else None

    def play(self, task: Task, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        check_may_spend()
        handout = self._handout(task, episode.sandbox)
        with self._counted_as_running(), self._launcher.workspace() as workspace:
            outcome = CommandAttempt(self._launcher, workspace, task, episode, handout).run(self._closed)
            if not episode.done:  # A dialogue that has ended stands, whatever its command did next.
                self._raise_any_failure(outcome)
            if handout:
                deliverables = shell.deliverables_in(task, workspace.work)
                episode.hand_in(shell.script_in(workspace.work), outcome.stop, deliverables)
            else:
                episode.finish(outcome.stop)
            with self._counts:
                self._failures_in_a_row = 0

    def close(self) -> None:
        """Stop every command, and wait until none of their processes is left."""
        with self._counts:
            self._closed.set()
            self._counts.wait_for(lambda: not self._running, STOP_SECONDS)

    @contextmanager
    def _counted_as_running(self) -> Iterator[None]:
        with self._counts:
            if self._closed.is_set():
                raise Halted
            self._running += 1
        try:
            yield
        finally:
            with self._counts:
                self._running -= 1
                self._counts.notify_all()

    def _raise_any_failure(self, outcome: Outcome) -> None:
        """Raise if the command's end is no model's doing. If the rest would end so too, the run stops."""
        failure = outcome.failure
        if not failure:
            return
        with self._counts:
            self._failures_in_a_row += 1
            is_hopeless = self._failures_in_a_row >= MOST_FAILURES
        if is_hopeless or outcome.ending.is_unconfined:
            raise FatalError(failure)
        raise HarnessError(failure)


def _handout_of(task: Task, sandbox: Sandbox) -> shell.Handout | None:
    """Return the task's shell form, or None if it is a dialogue."""
    if not family_named(task.family).has_shell_form:
        return None
    return shell.handout(task, sandbox, offers_deliverables=True)
