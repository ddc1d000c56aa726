"""A file that a user hands to `steelenv grade`."""

import re
from pathlib import Path

from steelenv.errors import InputError, printable

STEP = (".step", ".stp")
SUFFIXES = (".py", *STEP, ".brep")
MAX_BYTES = 200_000_000


def submitted(path: Path) -> bytes | Path:
    """A script's text, or the path of a file to load."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(printable(f"{path}: a submission is a {', '.join(SUFFIXES)} file"))
    require_file(path)
    return path.read_bytes() if path.suffix.lower() == ".py" else path


def require_file(path: Path, most: int = MAX_BYTES) -> Path:
    if not path.is_file():
        raise InputError(printable(f"{path}: there is no such file"))
    if path.stat().st_size > most:
        raise InputError(printable(f"{path}: the file is larger than the limit of {most:,} bytes"))
    return path


def unbuilt_because(file: Path, error: Exception) -> str:
    """A file that cannot even be loaded is bad input."""
    cause = _in_one_line(str(error))
    if file.suffix.lower() != ".py" and not cause.endswith("holds no solid"):
        raise InputError(printable(f"{file}: cannot be loaded: {cause}")) from None
    return printable(f"{file.name}: {cause}")


def _in_one_line(cause: str) -> str:
    """A traceback as the script's last line number and the exception."""
    numbers = re.findall(r'^  File "<code>", (line \d+)', cause, re.MULTILINE)
    return ": ".join([*numbers[-1:], " ".join(re.findall(r"^(?!Traceback)\S.*", cause, re.MULTILINE))])
