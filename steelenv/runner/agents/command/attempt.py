"""Runs a command once for an episode: serves its tools, holds it to its time, and saves its log."""

import math
import stat
import threading
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from steelenv import shell
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import PROMPT, Task
from steelenv.contract.tools import BUDGET
from steelenv.runner.agents.command.briefing import briefing
from steelenv.runner.agents.command.launcher import Launcher
from steelenv.runner.agents.command.left_files import keep_text_files
from steelenv.runner.agents.command.log import Log
from steelenv.runner.agents.command.outcome import Outcome
from steelenv.runner.agents.command.process import CommandProcess
from steelenv.runner.agents.command.reports import read_report
from steelenv.runner.agents.command.shell_tools import ShellTools
from steelenv.runner.agents.command.supervisor import Ending
from steelenv.runner.agents.command.tool_server import Tools, ToolServer
from steelenv.runner.agents.command.workspace import Workspace, entries_of
from steelenv.runner.results.secrets import redacted
from steelenv.runner.results.transcript import Halted, RecordedEpisode

LOG = "command.log"
SECONDS_FOR_A_CALL = 120
"""By default a command has this long for each call of the task's budget, as it has in a Harbor task."""
SECONDS_TO_LEAVE = 120
"""Once a dialogue has ended, its command has this long to say its last words and report its usage."""
_LINES_QUOTED = 8
"""An error quotes so many of the log's last lines, since a program's usage often follows its complaint."""


class CommandAttempt:
    """One run of the command. With no handout, the task is a dialogue, and the tools are the episode's."""

    def __init__(
        self,
        launcher: Launcher,
        workspace: Workspace,
        task: Task,
        episode: RecordedEpisode,
        handout: shell.Handout | None,
    ) -> None:
        self.launcher = launcher
        self.workspace = workspace
        self.task = task
        self.episode = episode
        self.handout = handout
        self.seconds = episode.max_seconds or default_seconds(task, episode.calls_left)

    def run(self, closed: threading.Event) -> Outcome:
        """Return once no process of the command is left. It raises `Halted` if `closed` is set meanwhile."""
        tools: Tools = self.episode
        if self.handout:
            tools = ShellTools(self.task, self.handout.files, self.episode, self.workspace)
        log = Log(self.episode.transcript.folder / LOG)
        with closing(log), closing(ToolServer(tools)) as server:
            self._set_out(tools, server)
            process = self.workspace.start(self.launcher.arguments, log.add)
            self._watch(process, server, closed)
            ending = process.stop()
        outcome = self._record_ending(ending, log, server, is_halted=closed.is_set())
        if closed.is_set():
            raise Halted
        if server.fault:
            raise server.fault
        return outcome

    def _set_out(self, tools: Tools, server: ToolServer) -> None:
        note = briefing([tool["name"] for tool in tools.tools], self.seconds, is_dialogue=not self.handout)
        prompt = f"{self.episode.prompt.rstrip()}\n\n{note}"
        files = self.handout.files if self.handout else {}
        self.workspace.furnish({**files, PROMPT: prompt.encode()}, server.address)
        if (seconds_left := self.episode.seconds_left) is not None:
            self.episode.refund_time(self.seconds - seconds_left)  # Setting out is not the model's time.
        self.episode.record("command", command=self.launcher.command.recorded, briefing=note, log=LOG)

    def _watch(self, process: CommandProcess, server: ToolServer, closed: threading.Event) -> None:
        """Return when the command has ended, or is to be stopped."""
        deadline = time.monotonic() + self.seconds
        leave_by = math.inf
        while process.wait() is None and not closed.is_set() and not server.fault:
            now = time.monotonic()
            if self.episode.done:
                leave_by = min(leave_by, now + SECONDS_TO_LEAVE)
            # The time of a dialogue's tools is free, as it is for any agent.
            if now > min(deadline + self.episode.transcript.tool_seconds, leave_by):
                return

    def _record_ending(self, ending: Ending, log: Log, server: ToolServer, is_halted: bool) -> Outcome:
        changed = self.workspace.changed_files()
        graded = [shell.ANSWER, *family_named(self.task.family).deliverables] if self.handout else []
        last_lines = log.last_lines
        report = read_report(last_lines, self.workspace.logs)
        work = [path for path in changed if self._shows_work(path, graded)]
        has_answer = any(path.name in graded for path in work) if self.handout else server.was_called
        outcome = Outcome(
            ending=ending,
            last_words=redacted(" ".join(line.strip() for line in last_lines[-_LINES_QUOTED:])),
            provider_fault=redacted(report.provider_fault),
            has_worked=server.was_called or bool(work),
            has_answer=has_answer,
        )
        left = [*entries_of(self.workspace.logs), *(path for path in changed if path.name not in graded)]
        if outcome.failure or server.fault or is_halted:  # No answer is handed in, but it was paid for.
            left = [*(path for path in changed if path.name in graded), *left]
        kept = keep_text_files(left, self.episode.transcript.folder)
        self.episode.record("exit", status=ending.status, files=kept)
        self.episode.record("usage", usage=dict(report.usage))
        return outcome

    def _shows_work(self, path: Path, graded: Collection[str]) -> bool:
        """Return whether a changed file shows that the model has begun.

        An agent that cannot start leaves some too: an empty `> answer.py`, a `> log`, or its own `.history`.
        """
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or not status.st_size or path.name.startswith("."):
            return False
        return path.name in graded or not self.launcher.command.names(path.name)


def default_seconds(task: Task, calls: int) -> int:
    """Return a command's time for a task whose episode has so many calls. A small budget does not cut it."""
    return SECONDS_FOR_A_CALL * max(BUDGET, calls, family_named(task.family).budget(task))
