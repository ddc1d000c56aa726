"""An episode whose calls are answered by a pool's workers.

All of its state stays here, and goes out with each call. A worker opens the episode from that, answers, and
sends back the new state. So a call counts once however often it is tried, no earlier script is run again, and
a worker has nothing to lose or to leak.
"""

import json
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any

from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Reply
from steelenv.contract.verdicts import Verdict
from steelenv.records import Record
from steelenv.runner.episode import Episode, budget_of
from steelenv.sandbox.client import shared_sandbox
from steelenv.training.fresh import with_its_files
from steelenv.training.pool import Pool


@dataclass(frozen=True, kw_only=True)
class _Progress:
    """All that calls can change."""

    submission: Files
    calls_left: int
    stop: str | None = None


@dataclass(frozen=True, kw_only=True)
class _Opening:
    prompt: str
    tools: list[Record]


@dataclass(frozen=True, kw_only=True)
class _Step:
    reply: Reply
    progress: _Progress


class RemoteEpisode:
    """It has as much of `Episode`'s interface as an environment uses, and starts no sandbox here."""

    def __init__(self, task: Task, budget: int | None, pool: Pool) -> None:
        self._pool = pool
        self._task = with_its_files(task)
        self._progress = _Progress(submission={}, calls_left=budget_of(task, budget))
        self._verdict: Verdict | None = None
        self._lock = Lock()
        opening = pool.run(partial(_open, self._task, self._progress.calls_left, pool.sandbox))
        self.prompt = opening.prompt
        self.tools = opening.tools

    @property
    def done(self) -> bool:
        return self._progress.stop is not None

    def answer(self, name: str, arguments: dict[str, Any]) -> Reply:
        # Arguments that could not be pickled would turn a policy's mistake into a fault of ours.
        try:
            text = json.dumps(arguments)
        except (TypeError, ValueError, RecursionError):
            text = "not JSON"  # The episode refuses this, and charges a call for it.
        with self._lock:
            step = self._pool.run(
                partial(_answer, self._task, self._progress, self._pool.sandbox, name, text)
            )
            if step.progress.submission != self._progress.submission:
                self._verdict = None
            self._progress = step.progress
        return step.reply

    def grade_so_far(self) -> Verdict:
        with self._lock:
            if self._verdict is None:
                job = partial(_grade, self._task, self._progress.submission, self._pool.sandbox)
                self._verdict = self._pool.run(job)
            return self._verdict


# The rest runs on a worker.


class _Resumed(Episode):
    def __init__(self, task: Task, progress: _Progress, sandbox: str) -> None:
        self._submission = progress.submission
        super().__init__(task, sandbox=sandbox)
        self.calls_left = progress.calls_left
        self._stop = progress.stop

    def _open(self, submission: Files) -> None:
        super()._open(self._submission)

    @property
    def progress(self) -> _Progress:
        return _Progress(submission=self._attempt.submission, calls_left=self.calls_left, stop=self._stop)


def _open(task: Task, budget: int, sandbox: str) -> _Opening:
    episode = Episode(task, budget, sandbox=sandbox)
    return _Opening(prompt=episode.prompt, tools=episode.tools)


def _answer(task: Task, progress: _Progress, sandbox: str, name: str, arguments: str) -> _Step:
    episode = _Resumed(task, progress, sandbox)
    reply = episode.answer(name, arguments)
    return _Step(reply=reply, progress=episode.progress)


def _grade(task: Task, submission: Files, sandbox: str) -> Verdict:
    return family_named(task.family).grade(task, shared_sandbox(sandbox), submission)
