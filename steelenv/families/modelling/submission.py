"""Loads a submitted file in a child process, since a script or a damaged file can hang or kill the kernel.

The child is not confined: it has the user's own rights.
"""

import os
import runpy
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import cadquery as cq

from steelenv.errors import InputError, printable
from steelenv.verifier.gates import solids_in

SUFFIXES = (".py", ".step", ".stp", ".brep")
SECONDS = 120
MAX_BYTES = 200_000_000


class BuildError(Exception):
    """A script that gave no result."""


def load_submission(path: Path, seconds: float = SECONDS) -> cq.Shape:
    """The solids in a CadQuery script's `result`, or in a STEP or BREP file."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(printable(f"{path}: a submission is a {', '.join(SUFFIXES)} file"))
    if not path.is_file():
        raise InputError(printable(f"{path}: there is no such file"))
    if path.stat().st_size > MAX_BYTES:
        raise InputError(printable(f"{path}: the file is larger than the limit of {MAX_BYTES:,} bytes"))
    with tempfile.TemporaryDirectory() as scratch:
        solids, fault = Path(scratch, "solids.brep"), Path(scratch, "fault.txt")
        command = [sys.executable, "-P", "-m", __name__, str(path.resolve()), str(solids), str(fault)]
        quiet = subprocess.DEVNULL
        try:
            child = subprocess.run(
                command, cwd=scratch, stdin=quiet, stdout=quiet, stderr=quiet, timeout=seconds
            )
            if child.returncode == 0 and solids.exists():
                return cq.Shape.importBrep(str(solids))
            cause = (
                fault.read_text("utf-8")
                if fault.exists()
                else f"the process ended with status {child.returncode}"
            )
        except subprocess.TimeoutExpired:
            cause = f"it did not finish in {seconds:g} seconds"
    if suffix == ".py":
        raise BuildError(printable(f"{path.name}: {cause}"))
    raise InputError(printable(f"{path}: cannot be loaded: {cause}"))


def _convert(path: str, solids: str, fault: str) -> None:
    try:
        if path.lower().endswith(".py"):
            sys.path.insert(0, str(Path(path).parent))  # as `python FILE` would
            names = runpy.run_path(path, run_name="__main__")
            if "result" not in names:
                raise NameError("the script does not set `result`")
            result = names["result"]
        else:
            result = (
                cq.Shape.importBrep(path) if path.lower().endswith(".brep") else cq.importers.importStep(path)
            )
        cq.Compound.makeCompound(map(cq.Shape.cast, solids_in(result))).exportBrep(solids)
    except BaseException as error:
        lines = [
            f"line {frame.lineno}: "
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == path
        ]
        text = f"{''.join(lines[-1:])}{type(error).__name__}: {error}"
        Path(fault).write_text(text[:500], "utf-8", "replace")
        os._exit(1)
    os._exit(0)  # without waiting for any thread that the script started


if __name__ == "__main__":
    _convert(*sys.argv[1:])
