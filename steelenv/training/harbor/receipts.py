"""Passes one file from a container to the verifier, with a receipt that shows whether it came whole.

Harbor goes on when it fails to copy a file. Without a receipt, a lost answer would look like none, and
score 0.
"""

import hashlib
from pathlib import Path, PurePosixPath

from steelenv.contract.answers import MOST_BYTES
from steelenv.errors import HarnessError

FOLDER = "/handed-in"
"""Harbor copies this folder to the same place in the verifier's container."""
RECEIPT = "receipt.txt"
_NOTHING = "nothing"

# The checksum is of a copy, since a process of the agent's may still be writing the file.
_COLLECT = """\
set -e
rm -rf {folder}
mkdir {folder}
cd {folder}
if [ -f {path} ] && [ ! -L {path} ]; then
    head -c {most_bytes} {path} > {name}
    sha256sum {name} > {receipt}
else
    echo {nothing} > {receipt}
fi
"""


def collect_command(path: str) -> str:
    """Return the shell script that Harbor runs in a container, once the agent's time is over."""
    return _COLLECT.format(
        folder=FOLDER,
        path=path,
        name=PurePosixPath(path).name,
        most_bytes=MOST_BYTES + 1,  # A file that is too large must still be seen to be so.
        receipt=RECEIPT,
        nothing=_NOTHING,
    )


def require_whole(file: Path) -> None:
    """Raise `HarnessError` unless the file is as it was collected, or there was none to collect."""
    receipt = file.with_name(RECEIPT)
    if not receipt.is_file():
        raise HarnessError(f"Harbor could not collect {file.name}; see the trial's trial.log")
    expected = _NOTHING
    if file.is_file():
        with file.open("rb") as content:
            expected = f"{hashlib.file_digest(content, 'sha256').hexdigest()}  {file.name}"
    if receipt.read_bytes() != f"{expected}\n".encode():
        raise HarnessError(f"Harbor lost {file.name}, or a part of it; see the trial's trial.log")
