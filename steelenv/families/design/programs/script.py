"""Runs an agent's script among the project's files and its own. Nothing in the answer can be trusted."""

import io
import json
import os
import sys
import tempfile
import warnings
from base64 import b64encode
from pathlib import Path

from steelenv.families.tools.build_program import brep_of, explain, run  # isort: split

import openpyxl  # noqa: F401
from scipy.optimize import milp

# HiGHS sizes its pool of threads once, and a confined child can start none.
with warnings.catch_warnings(action="ignore"):
    milp([1], integrality=[1], options={"threads": 1})


def main(request: tuple[bytes, dict[str, bytes], dict[str, bytes]]) -> bytes:
    """The files that are not the project's, and any solids; or "!" and why there are none."""
    code, papers, own = request
    for name, content in (papers | own).items():
        Path(name).write_bytes(content)
    tempfile.tempdir, sys.dont_write_bytecode = os.curdir, True
    sys.path.insert(0, here := str(Path.cwd()))
    try:
        names = run(code)
        result = names.get("result")
        for value in list(names.values()):  # a script may leave its files open
            if isinstance(value, io.TextIOWrapper | io.BufferedWriter) and not value.closed:
                value.flush()
        solids = brep_of(list(result.values()) if type(result) is dict else result)
        paths = (path for path in Path(here).iterdir() if path.name not in papers and path.is_file())
        files = {path.name: b64encode(path.read_bytes()).decode() for path in paths}
        return json.dumps({"files": files, "solids": b64encode(solids).decode()}).encode()
    except BaseException as error:
        return f"!{explain(error)}".encode(errors="replace")
