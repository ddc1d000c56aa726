"""An episode's temporary folders, and the environment in which its command runs."""

import json
import os
import shlex
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from steelenv.contract.tasks import Files
from steelenv.records import Record
from steelenv.runner.agents.command import tool_client
from steelenv.runner.agents.command.confinement import TEMPORARY_PREFIX, Confinement
from steelenv.runner.agents.command.process import CommandProcess
from steelenv.runner.agents.command.supervisor import Order, remove_folder
from steelenv.sandbox.grants import sample_files

TOOLS_PROGRAM = "steelenv-tools"
MCP_CONFIGURATION = "mcp.json"
START_VARIABLE = "STEELENV_START"
_DROPPED_VARIABLES = ("OLDPWD", "PYTEST_", "STEELENV_CACHE")
"""A command gets all of its user's environment but the variables whose names begin so."""
_COLUMNS = 250
"""An agent that wraps its lines then breaks no key in two, which would hide it from the log's redaction."""

_Stamps = dict[Path, int]
"""These are the times at which some files last changed."""


class Workspace:
    """The folders of one episode, which last until its context ends."""

    def __init__(self, start_folder: Path, confinement: Confinement | None) -> None:
        self.start_folder = start_folder
        self.confinement = confinement
        self.root = Path(tempfile.mkdtemp(prefix=f"{TEMPORARY_PREFIX}command-")).resolve()
        """The command is granted none of this folder itself, and so cannot swap what is in it for a link."""
        self.work = self._folder("work")
        self.logs = self._folder("logs")
        self.private = self._folder("private")
        """The command cannot reach this one."""
        self._bin = self._folder("bin")
        self._temporary = self._folder("tmp")
        self._homes = self._folder("homes")
        self._as_given: _Stamps = {}
        self._supervisors = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._supervisors.close()
        remove_folder(self.root)

    def furnish(self, files: Files, server_address: Record) -> None:
        """Write the task's files, and the programs and the configuration that lead to its tools."""
        client = shutil.copyfile(tool_client.__file__, self._bin / "tool_client.py")
        (self._bin / tool_client.ADDRESS_FILE).write_text(json.dumps(server_address))
        self._write_program(TOOLS_PROGRAM, [sys.executable, "-I", "-S", "-Xutf8", str(client)])
        for name in ("python", "python3"):  # A link would not find its virtual environment.
            self._write_program(name, [sys.executable])
        server = {"type": "stdio", "command": str(self._bin / TOOLS_PROGRAM), "args": ["mcp"]}
        configuration = json.dumps({"mcpServers": {"steelenv": server}}, indent=2)
        for name, content in {MCP_CONFIGURATION: configuration.encode(), **files}.items():
            (self.work / name).write_bytes(content)
        self._as_given = self._stamps()

    def start(self, arguments: list[str], on_output: Callable[[bytes], None]) -> CommandProcess:
        """Start a program here. Its supervisor lasts as long as the folders, to remove them if we die."""
        order = Order(
            arguments=arguments,
            environment=self._environment(),
            working_folder=self.work,
            temporary_folder=self.root,
            own_folders=[self.work, self.logs, self._bin, self._temporary, self._homes],
            confinement=self.confinement,
            needed_files=[self.work / MCP_CONFIGURATION, Path(sys.executable), *map(Path, sample_files())],
            run_pid=os.getpid(),
        )
        return self._supervisors.enter_context(CommandProcess(order, on_output))

    def changed_files(self) -> list[Path]:
        """Return the entries of the working folder that the command has made or changed."""
        return sorted(path for path, stamp in self._stamps().items() if self._as_given.get(path) != stamp)

    def _stamps(self) -> _Stamps:
        return {path: path.lstat().st_mtime_ns for path in entries_of(self.work)}

    def _folder(self, name: str) -> Path:
        (self.root / name).mkdir()
        return self.root / name

    def _write_program(self, name: str, words: list[str]) -> None:
        (self._bin / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        (self._bin / name).chmod(0o700)

    def _environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
        folders = {
            "PWD": self.work,
            "TMPDIR": self._temporary,
            "STEELENV_BIN": self._bin,
            "STEELENV_LOGS": self.logs,
            START_VARIABLE: self.start_folder,
            **dict(self._stand_in_homes()),
        }
        others = {"PATH": os.pathsep.join([str(self._bin), *os.get_exec_path()]), "COLUMNS": str(_COLUMNS)}
        return kept | {name: str(folder) for name, folder in folders.items()} | others

    def _stand_in_homes(self) -> Iterator[tuple[str, Path]]:
        """Yield each variable that names a split folder, with a folder of links that takes its place.

        Agents make lock files and caches directly in the home, where they could make none.
        """
        for variable in ("HOME", "XDG_CACHE_HOME"):
            if os.environ.get(variable) and self._is_split(Path(os.environ[variable])):
                stand_in = self._homes / variable.lower()
                self._link_entries(Path(os.environ[variable]).absolute(), stand_in)
                yield variable, stand_in

    def _is_split(self, folder: Path) -> bool:
        return self.confinement is not None and self.confinement.is_split(Path(os.path.realpath(folder)))

    def _link_entries(self, folder: Path, stand_in: Path) -> None:
        stand_in.mkdir()
        for entry in entries_of(folder):
            if entry.name == ".cache" and self._is_split(entry):
                self._link_entries(entry, stand_in / entry.name)
            else:
                (stand_in / entry.name).symlink_to(entry)


def entries_of(folder: Path) -> list[Path]:
    """Return a folder's entries in order, or none if it cannot be listed."""
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []


def read_plain_file(path: Path, most_bytes: int) -> bytes | None:
    """Return what a command has left at a path, or None unless that is an ordinary file within the size.

    The command may be changing it meanwhile, and a link could lead to what it must not read.
    """
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            status = os.fstat(file.fileno())
            is_fit = stat.S_ISREG(status.st_mode) and status.st_size <= most_bytes
            return file.read(status.st_size) if is_fit else None
    except OSError:
        return None
