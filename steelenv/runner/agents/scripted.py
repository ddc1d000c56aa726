"""Agents that need no model: they make a fixed list of calls, and submit."""

from collections.abc import Callable

from steelenv.runner.agents.agent import Agent
from steelenv.runner.family import Script, Task
from steelenv.runner.results.transcript import RecordedEpisode

NAMES = ("oracle", "table", "blank", "null")


class Scripted(Agent):
    harness = "scripted"

    def __init__(self, name: str) -> None:
        self.name = name

    def applies_to(self, task: Task) -> bool:
        return self._script(task) is not None

    def play(self, task: Task, episode: RecordedEpisode, before_paying: Callable[[], None]) -> None:
        script = self._script(task)
        for name, arguments in script(episode.prompt) if script else ():
            episode.call(name, **arguments)
        if not episode.done:
            episode.call("submit")

    def _script(self, task: Task) -> Script | None:
        return (lambda _: []) if self.name == "null" else task.script(self.name)
