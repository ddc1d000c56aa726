"""Reads an answer that is given with no episode, a script or a solid's file, and says why one failed."""

from pathlib import Path

from steelenv.cad.builds import BuildError, NoSolidError, encode_script
from steelenv.cad.modes import BUILD_ERROR
from steelenv.contract.answers import require_file
from steelenv.contract.labels import Label
from steelenv.errors import InputError, printable
from steelenv.sandbox.launch import last_line

STEP_SUFFIXES = (".step", ".stp")
SUFFIXES = (".py", *STEP_SUFFIXES, ".brep")


def source_of(answer: str | Path) -> bytes | Path:
    """Return the script that an answer is or holds, or else the path of its solid's file."""
    if isinstance(answer, str):
        return encode_script(answer)
    if answer.suffix.lower() not in SUFFIXES:
        raise InputError(printable(f"{answer}: a submission is a {', '.join(SUFFIXES)} file"))
    require_file(answer)
    return answer.read_bytes() if _is_script(answer) else answer


def why_unbuilt(answer: str | Path, error: BuildError) -> str:
    """Return the reason for a verdict of 0. A file that cannot even be loaded raises `InputError`."""
    if isinstance(answer, str):
        return str(error)
    if _is_script(answer) or isinstance(error, NoSolidError):
        return printable(f"{answer.name}: {error.summary}")
    raise InputError(printable(f"{answer}: cannot be loaded: {error.summary}")) from None


def label_failed_answer(fault: str) -> Label:
    """Return the label of an answer that gave no solid. `fault` is the reason, which may be a traceback."""
    return Label(mode=BUILD_ERROR.code, evidence=f"the answer gave no solid; {last_line(fault)}")


def _is_script(path: Path) -> bool:
    return path.suffix.lower() == ".py"
