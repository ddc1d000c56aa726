"""Runs a submitted script, or loads a submitted file, and returns its solids as BREP text."""

import io
import linecache
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from steelenv.cad.programs.kernel import cq  # isort: split

from OCP.BRepTools import BRepTools
from OCP.TopTools import TopTools_FormatVersion

from steelenv.cad.programs.planes import speed_up_named_planes
from steelenv.cad.programs.results import MarkedSolids
from steelenv.cad.programs.step_files import solids_of_step
from steelenv.errors import InputError
from steelenv.sandbox.jobs import RefusedError
from steelenv.verifier.geometry.topology import solids_in

_FILE = "<code>"
_MOST_FRAMES = 8
"""A traceback shows so many of the script's innermost calls, which cuts a runaway recursion short."""
_SAMPLE_SCRIPT = b"""\
import cadquery as cq

plane = cq.Workplane("YZ", origin=(0, 0, 0))
bar = plane.polyline([(0, 0), (90, 0), (90, 9.5), (9.5, 9.5), (9.5, 90), (0, 90)]).close().extrude(200.0)
top = cq.Workplane("XY", origin=(0, 0, 9.5))
bar = bar.copyWorkplane(top).pushPoints([(50.0, 50.0), (100, 50)]).hole(20.0, 9.5)
result = bar.cut(cq.Workplane().box(30, 30, 30).translate((200, 90, 0)))
"""
"""This makes the calls that most scripts make."""

speed_up_named_planes()


def warm_up() -> None:
    """Run a script of our own, so that no job has to pay for the first use of anything."""
    run_script(_SAMPLE_SCRIPT)


def run_script(code: bytes) -> bytes:
    """Return the solids that a script leaves in `result`."""
    with refusing_any_error():
        names = execute(code)
        if "result" not in names:
            raise NameError("the script does not set `result`")
        brep = brep_of(names["result"])
        if not brep:
            raise InputError(f"{_describe(names['result'])} holds no solid")
        return brep


def run_marked_script(code: bytes, files: Mapping[str, bytes], only_mark: str | None) -> MarkedSolids:
    """Return the solids that a script leaves in the dict `result`. It may import or open the files.

    If a job has `only_mark`, a bare solid stands for that piece.
    """
    folder = Path.cwd()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    sys.path.insert(0, str(folder))
    with refusing_any_error(own_folder=f"{folder}{os.sep}"):
        names = execute(code)
        if "result" not in names:
            raise NameError("the script does not set `result`")
        result = names["result"]
        if only_mark and not isinstance(result, dict | list | tuple):
            result = {only_mark: result}
        if not isinstance(result, dict):
            raise InputError(f"{_describe(result)} is no dict from each mark to its solid")
        built = MarkedSolids(breps={}, faults={})
        for key, value in result.items():
            mark = str(key).encode(errors="replace").decode()  # JSON cannot hold a lone surrogate.
            try:
                built.breps[mark] = _brep_of_piece(value)
            except RefusedError as error:
                built.faults[mark] = error.summary.encode(errors="replace").decode()
        return built


def load_file(name: str) -> bytes:
    """Return the solids of a STEP or BREP file, or nothing if it has none."""
    with refusing_any_error():
        if name.endswith(".brep"):
            return brep_of(cq.Shape.importBrep(name))
        return brep_of([cq.Shape.cast(solid) for solid in solids_of_step(name)])


def execute(code: bytes) -> dict[str, Any]:
    """Run a script, and return the names that it has set."""
    compiled = compile(code, _FILE, "exec", dont_inherit=True)
    linecache.cache[_FILE] = (len(code), None, decode_source(code).splitlines(keepends=True), _FILE)
    # Scripts written for CQ-editor take these names for granted.
    names = {"__name__": "__main__", "cq": cq, "show_object": lambda *_, **__: None, "exit": sys.exit}
    exec(compiled, names)
    return names


def brep_of(result: Any) -> bytes:
    """Return the solids in a result as BREP text, which is empty if there are none."""
    solids = solids_in(result)
    if not solids:
        return b""
    compound = cq.Compound.makeCompound(map(cq.Shape.cast, solids))
    file = io.BytesIO()
    version = TopTools_FormatVersion.TopTools_FormatVersion_VERSION_1
    BRepTools.Write_s(compound.wrapped, file, False, False, version)  # with no mesh and no normals
    return file.getvalue()


@contextmanager
def refusing_any_error(own_folder: str = "") -> Iterator[None]:
    """Turn whatever a submission raises into a `RefusedError` that explains it.

    The modules in `own_folder`, which ends with a separator, are the submission's own too.
    """
    try:
        yield
    except InputError as error:
        raise RefusedError(str(error)) from None
    except BaseException as error:
        raise _explain(error, own_folder) from None


def _brep_of_piece(value: Any) -> bytes:
    with refusing_any_error():
        brep = brep_of(value)
        if not brep:
            raise InputError(f"{_describe(value)} holds no solid")
        return brep


def _describe(result: Any) -> str:
    held = result.vals() if isinstance(result, cq.Workplane) else []
    if not held:
        return f"the result ({type(result).__name__})"
    kinds = sorted({type(item).__name__ for item in held})
    return f"the result ({type(result).__name__} of {', '.join(kinds)})"


def _explain(error: BaseException, own_folder: str) -> RefusedError:
    """Give the traceback through the script's own lines. The rest would only show this machine's paths."""
    own_files = (_FILE, own_folder) if own_folder else (_FILE,)
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(own_files)
    ]
    exception = "".join(traceback.format_exception_only(error)).rstrip().replace(own_folder, "")
    if isinstance(error, MemoryError):
        exception += " (the script ran out of memory)"
    if isinstance(error, SystemExit):
        exception += " (the script must run to its end)"

    stack = ""
    line_number = None
    if frames:
        calls = "".join(traceback.format_list(frames[-_MOST_FRAMES:])).replace(own_folder, "")
        stack = f"Traceback (most recent call last):\n{calls}"
        line_number = next((frame.lineno for frame in reversed(frames) if frame.filename == _FILE), None)
    if isinstance(error, SyntaxError) and error.filename == _FILE:
        line_number = error.lineno

    # The indented lines of a syntax error quote the code.
    summary = " ".join(line for line in exception.splitlines() if line[:1].strip())
    if line_number:
        summary = f"line {line_number}: {summary}"
    return RefusedError((stack + exception).strip(), summary)
