"""A Harbor task's `test.sh` runs this module, with the key's file, the agent's folder and the logs' folder.

A fault of ours leaves no reward, which Harbor records as an error.
"""

import os
import sys
from pathlib import Path

from steelenv.errors import HarnessError, InputError, printable
from steelenv.records import line
from steelenv.sandbox.client import shared_sandbox
from steelenv.shell import grade_folder
from steelenv.storage import write_atomically
from steelenv.training.keys import task_of

FORMAT = 1
SANDBOX_VARIABLE = "STEELENV_SANDBOX"
STRICT_VARIABLE = "STEELENV_STRICT"


def verify(key: Path, folder: Path, logs: Path) -> None:
    """Grade the agent's folder, and write `verdict.json` and then `reward.txt`."""
    strict = os.environ.get(STRICT_VARIABLE, "0")
    if strict not in ("0", "1"):
        raise InputError(f"{STRICT_VARIABLE} must be 0 or 1, and not {strict!r}")
    sandbox = shared_sandbox(os.environ.get(SANDBOX_VARIABLE, "full"))
    sandbox.check(f"--verifier-env {SANDBOX_VARIABLE}={{}}")
    verdict = grade_folder(task_of(key.read_text(encoding="utf-8", errors="replace")), sandbox, folder)
    print(verdict)
    record = {"format": FORMAT, "isolation": sandbox.isolation, "verdict": verdict.to_dict()}
    write_atomically(logs / "verdict.json", line(record, indent=2))
    reward = float(verdict.solved) if strict == "1" else verdict.reward
    write_atomically(logs / "reward.txt", f"{reward}\n".encode())


if __name__ == "__main__":
    try:
        verify(*map(Path, sys.argv[1:]))
    except (InputError, HarnessError, OSError) as error:
        sys.exit(f"steelenv gives no reward: {printable(str(error))}")
