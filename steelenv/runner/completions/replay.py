"""Makes a completion's submission, by making its tool calls again or else by running its script."""

from dataclasses import dataclass
from typing import Self

from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Reply
from steelenv.runner.completions.calls import WrittenCall, calls_in
from steelenv.runner.completions.messages import Completion
from steelenv.runner.completions.scripts import script_in
from steelenv.runner.episode import SUBMIT, Episode
from steelenv.sandbox.client import Sandbox


@dataclass(frozen=True, kw_only=True)
class Rollout:
    """A rollout is all that a model did in one completion."""

    calls: tuple[WrittenCall, ...]
    script: str
    """This is the script in its text, which is graded only if no call does any work."""
    budget: int | None
    """Its episode was allowed so many calls."""

    @classmethod
    def of(cls, completion: Completion, budget: int | None = None) -> Self:
        return cls(calls=tuple(calls_in(completion)), script=script_in(completion), budget=budget)


def submission_of(task: Task, answer: str | Rollout, sandbox: Sandbox, seconds: int | None = None) -> Files:
    """Return what a script or a rollout leaves to be graded. `seconds` is a script's processor time."""
    if isinstance(answer, Rollout):
        replayed = _replay(task, answer, sandbox)
        if replayed is not None:
            return replayed
        answer = answer.script
    return family_named(task.family).read_answer(task, sandbox, answer, seconds)


def _replay(task: Task, rollout: Rollout, sandbox: Sandbox) -> Files | None:
    """Return the episode's submission, or None if none of its calls could change one."""
    if not rollout.calls:
        return None
    with _Replay(task, rollout.budget, sandbox=sandbox) as episode:
        if not any(episode.does_work(call.name) for call in rollout.calls):
            return None
        for call in rollout.calls:
            episode.make(call)
    return episode.submission


class _Replay(Episode):
    """An episode in which a call that only looks still costs a call, but nothing is drawn for it."""

    @property
    def submission(self) -> Files:
        return self._attempt.submission

    def does_work(self, name: str) -> bool:
        """Return whether the tool of that name could change the submission."""
        return name in self._tools and name != SUBMIT.name and not self._tools[name].only_looks

    def make(self, call: WrittenCall) -> None:
        tool = self._tools.get(call.name)
        self.answer(call.name, call.arguments_for(tool.properties if tool else {}))

    def _dispatch(self, name: str, arguments: object) -> Reply:
        if name in self._tools and self._tools[name].only_looks:
            return Reply("")
        return super()._dispatch(name, arguments)
