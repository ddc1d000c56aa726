"""Agents that need no model: they make a script's calls, and submit."""

import difflib
from collections.abc import Callable

from steelenv.contract.discovery import families, family_named
from steelenv.contract.scripts import Script, replies
from steelenv.contract.tasks import Task
from steelenv.errors import InputError, printable
from steelenv.runner.agents.agent import Agent
from steelenv.runner.episode import Episode
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.sandbox.client import Sandbox

ORACLE = "oracle"
NULL = "null"
"""This agent submits at once."""
MUTANT = "mutant:"
"""A mutant's name comes after this."""


class ScriptedAgent(Agent):
    """The oracle, the null agent, or any family's baseline or mutant."""

    harness = "scripted"
    name: str

    def __init__(self, name: str) -> None:
        self.name = name
        if name.startswith(MUTANT):
            _require_mutant(name.removeprefix(MUTANT))

    def applies_to(self, task: Task) -> bool:
        return self.name == ORACLE or self._script_without_sandbox(task) is not None

    def script(self, task: Task, sandbox: Sandbox) -> Script:
        """Return its script for a task that it applies to."""
        if self.name == ORACLE:
            return family_named(task.family).oracle(task, sandbox)
        script = self._script_without_sandbox(task)
        if script is None:
            raise InputError(printable(f"{self.name} does not apply to {task.id}"))
        return script

    def play(self, task: Task, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        follow(self.script(task, episode.sandbox), episode)

    def _script_without_sandbox(self, task: Task) -> Script | None:
        family = family_named(task.family)
        if self.name == NULL:
            return lambda _: []
        if self.name in family.baselines:
            return family.baseline(self.name, task)
        name = self.name.removeprefix(MUTANT)
        if not self.name.startswith(MUTANT) or name not in family.mutant_names():
            return None
        mutant = family.mutant(name, task)
        return mutant.script if mutant else None


def scripted_names() -> list[str]:
    """Return the name of every scripted agent that is no mutant."""
    baselines = [name for family in families().values() for name in family.baselines]
    return list(dict.fromkeys([ORACLE, *baselines, NULL]))


def follow(script: Script, episode: Episode) -> None:
    """Make the script's calls until they or the episode end, and then submit."""
    made = replies(script(episode.prompt), lambda name, arguments: episode.call(name, **arguments))
    while not episode.done:
        if next(made, None) is None:
            episode.call("submit")


def _require_mutant(name: str) -> None:
    names = [each for family in families().values() for each in family.mutant_names()]
    if name not in names:
        near = difflib.get_close_matches(name, names, cutoff=0.3) or names
        raise InputError(printable(f"there is no mutant '{name}'; try {', '.join(near)}"))
