"""Gives each episode a confined workspace, and finds out before a run whether the command can start."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from functools import cached_property
from pathlib import Path

from steelenv import shell
from steelenv.contract.tasks import PROMPT
from steelenv.errors import HarnessError, InputError, printable
from steelenv.runner.agents.command import hidden
from steelenv.runner.agents.command.command_line import CommandLine, unquoted
from steelenv.runner.agents.command.confinement import Confinement
from steelenv.runner.agents.command.outcome import CANNOT_RUN, HOW_TO_UNCONFINE, NOT_FOUND, Outcome
from steelenv.runner.agents.command.workspace import MCP_CONFIGURATION, START_VARIABLE, Workspace
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.results.secrets import redacted
from steelenv.sandbox.grants import package_folders
from steelenv.sandbox.launch import last_line

_FIND_PROGRAM = f"""
found=$(command -v -- "$1") || if [ -e "$1" ]; then exit {CANNOT_RUN}; else exit {NOT_FOUND}; fi
case $found in
    */*) [ -x "$found" ] && true < "$found" || exit {CANNOT_RUN} ;;
esac
"""
"""This script looks for the program `$1` as the command's own shell would, and does not run it."""


class Launcher:
    """It knows how one command is started on this machine."""

    def __init__(self, command: CommandLine, options: AgentOptions, start_folder: Path) -> None:
        if sys.platform == "win32":
            raise InputError("a command needs a POSIX shell; on Windows, run steelenv in WSL 2")
        if options.isolation == "seccomp":
            raise InputError(
                f"only Landlock can confine a command, and seccomp does without it. {HOW_TO_UNCONFINE}"
            )
        self.command = command
        self.options = options
        self.start_folder = start_folder.absolute()
        self.shell = shutil.which("bash") or "/bin/sh"

    @property
    def arguments(self) -> list[str]:
        return [self.shell, "-c", self.command.text]

    def workspace(self) -> Workspace:
        """Return a new workspace. What it hides is found anew, since another run may have begun nearby."""
        if self.options.isolation == "process":
            return Workspace(self.start_folder, None)
        pythons = {*package_folders(), Path(sysconfig.get_path("stdlib"))}
        if sys.prefix != sys.base_prefix:
            pythons.add(Path(sys.prefix))
        places = {self.start_folder, Path(os.path.expanduser("~")), *hidden.temporary_folders()}  # noqa: PTH111
        confinement = Confinement(
            hidden=frozenset(self._copies | hidden.keys_nearby(self.start_folder, self.options.hidden)),
            temporary=frozenset(hidden.temporary_folders()),
            read_only=frozenset(folder.resolve() for folder in pythons),
            places=frozenset(place.resolve() for place in places),
        )
        return Workspace(self.start_folder, confinement)

    def check(self) -> None:
        """Raise unless the shell takes the command, its first program is there, and it can be confined."""
        self._require_syntax()
        self._require_no_relative_script()
        words = self.command.words
        sets_path = any(each.startswith("PATH=") for each in self.command.assignments)
        script = f"set -- {words[0]}{_FIND_PROGRAM}" if words and not sets_path else "exit 0"
        with self.workspace() as workspace:
            workspace.furnish({}, server_address={})
            output = bytearray()
            process = workspace.start([self.shell, "-c", script], output.extend)
            while (ending := process.wait()) is None:
                pass
        if ending.fault:
            last_words = last_line(redacted(output.decode(errors="replace")))
            raise HarnessError(Outcome(ending=ending, last_words=last_words).failure)
        if ending.status == NOT_FOUND:
            raise self._refusal(f"there is no program {words[0]}")
        if ending.status:
            raise self._refusal(f"{words[0]} cannot be run: it is not executable, or lies in a hidden folder")

    @cached_property
    def _copies(self) -> set[Path]:
        return hidden.installed_copies()

    def _require_syntax(self) -> None:
        parsing = subprocess.run(
            [self.shell, "-n", "-c", self.command.text], capture_output=True, stdin=subprocess.DEVNULL
        )
        if parsing.returncode:
            cause = parsing.stderr.decode(errors="replace").partition("\n")[0]
            raise self._refusal(f"the shell cannot read it: {cause.rpartition(': line ')[2]}")

    def _require_no_relative_script(self) -> None:
        """Catch `./agent.sh` and `python agent.py`, whose files are not in the folder where they will run."""
        for position, word in enumerate(map(unquoted, self.command.words[:2])):
            is_path = "/" in word or (position > 0 and word not in (PROMPT, MCP_CONFIGURATION, shell.ANSWER))
            if is_path and not word.startswith("/") and os.path.isfile(self.start_folder / word):  # noqa: PTH113
                whole = f'"${START_VARIABLE}"/{shlex.quote(word.removeprefix("./"))}'
                raise self._refusal(f"it runs in a folder of its own, so write {whole} for {word}")

    def _refusal(self, cause: str) -> InputError:
        return InputError(printable(redacted(f"the command cannot start: {cause}")))
