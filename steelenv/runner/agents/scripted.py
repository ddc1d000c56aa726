"""Agents that need no model: they make a script's calls, and submit."""

from collections.abc import Callable

from steelenv.runner.agents.agent import Agent
from steelenv.runner.episode import Episode
from steelenv.runner.family import Script, Task, replies
from steelenv.runner.results.transcript import RecordedEpisode

NAMES = ("oracle", "table", "blank", "null")


class Scripted(Agent):
    harness = "scripted"

    def __init__(self, name: str) -> None:
        self.name = name

    def applies_to(self, task: Task) -> bool:
        return self._script(task) is not None

    def play(self, task: Task, episode: RecordedEpisode, before_paying: Callable[[], None]) -> None:
        follow(self._script(task), episode)

    def _script(self, task: Task) -> Script | None:
        return (lambda _: []) if self.name == "null" else task.script(self.name)


def follow(script: Script | None, episode: Episode) -> None:
    made = replies(script(episode.prompt) if script else (), lambda name, given: episode.call(name, **given))
    while not episode.done and next(made, None):
        pass
    if not episode.done:
        episode.call("submit")
