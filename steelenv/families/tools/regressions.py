"""The source of a test that holds one saved answer to its right verdict. It needs only the command."""

from collections.abc import Sequence
from json import dumps

from steelenv.errors import InputError, printable
from steelenv.runner.family import Files

_SOURCE = '''\
"""An episode that was graded wrongly. Its answer and key lie beside this file."""

import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_verdict():
    command = [sys.executable, "-m", "steelenv", "grade", "--json", HERE / {}, HERE / {}]
    verdict = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    assert sorted(filter(None, [verdict["gate"], *verdict["failed"]])) == {}
'''


def regression_test(
    key: str, answer: str, fails: Sequence[str], known: Sequence[str], mark: str | None
) -> Files:
    """`fails` are the checks, or the one gate, that it should fail."""
    if mark:
        raise InputError("--mark is only for a list of pieces")
    if unknown := [name for name in fails if name not in known]:
        raise InputError(
            printable(f"there is no check or gate {unknown[0]!r}; choose from {', '.join(known)}")
        )
    return {"test.py": _SOURCE.format(*map(dumps, (key, answer, sorted(set(fails))))).encode()}
