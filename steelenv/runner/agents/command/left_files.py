"""Keeps the text files that a command has left, such as its notes and its trajectory, with its episode."""

import re
from collections.abc import Iterable
from pathlib import Path

from steelenv.runner.agents.command.log import Log
from steelenv.runner.agents.command.workspace import read_plain_file

MOST_FILES = 20
LARGEST_FILE = 100_000_000
"""A trajectory with a few hundred pictures has about so many bytes. Its copy is bounded as a log is."""
_PORTABLE_NAME = re.compile(r"\w[\w.+-]{0,100}", re.ASCII)
"""A run's folder may be packed, and opened on any system."""
_CHUNK = 1 << 16


def keep_text_files(paths: Iterable[Path], folder: Path) -> list[str]:
    """Save the first of these that are text in the folder, and return the names that they have there."""
    names: list[str] = []
    for path in paths:
        name = f"left-{path.name}"
        if len(names) == MOST_FILES or name in names or not _PORTABLE_NAME.fullmatch(path.name):
            continue
        content = read_plain_file(path, LARGEST_FILE)
        if content and _is_text(content[:_CHUNK]):
            copy = Log(folder / name)
            for start in range(0, len(content), _CHUNK):
                copy.add(content[start : start + _CHUNK])
            copy.close()
            names.append(name)
    return names


def _is_text(start: bytes) -> bool:
    return b"\0" not in start and not start.startswith(b"%PDF")
