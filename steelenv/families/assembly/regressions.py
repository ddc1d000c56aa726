"""The source of a test that holds one saved assembly to its right verdict. It needs only the command."""

from collections.abc import Sequence
from json import dumps

from steelenv.contacts.verdict import CHECKS, GATES
from steelenv.errors import InputError, printable

_SOURCE = '''\
"""An episode that was graded wrongly. Its solids and key lie beside this file."""

import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_verdict():
    command = [sys.executable, "-m", "steelenv", "grade", "--json", HERE / "key.json", HERE / "solid.brep"]
    verdict = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    assert sorted(filter(None, [verdict["gate"], *verdict["failed"]])) == {}
'''


def regression_test(fails: Sequence[str]) -> str:
    """`fails` are the checks, or the one gate, that it should fail."""
    if unknown := [name for name in fails if name not in (*GATES, *CHECKS)]:
        choices = ", ".join(CHECKS + GATES)
        raise InputError(printable(f"there is no check or gate {unknown[0]!r}; choose from {choices}"))
    return _SOURCE.format(dumps(sorted(set(fails))))
