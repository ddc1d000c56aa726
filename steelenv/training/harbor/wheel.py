"""Packs the installed steelenv as a wheel, so that a container grades with the code that made its task.

A container cannot ask PyPI for steelenv, which is not there.
"""

import base64
import hashlib
import re
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from steelenv.sandbox.grants import PACKAGE
from steelenv.versions import versions_of

KERNEL = "cadquery-ocp"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: steelenv\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path) -> Path:
    """Write the wheel in the folder, and return its path. The same code gives the same bytes."""
    installed = distribution("steelenv")
    stem = f"steelenv-{installed.version}"
    files = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in _files_in(PACKAGE)}
    facts = {
        "METADATA": (installed.read_text("METADATA") or installed.read_text("PKG-INFO") or "").encode(),
        "entry_points.txt": (installed.read_text("entry_points.txt") or "").encode(),
        "WHEEL": _WHEEL,
    }
    files |= {f"{stem}.dist-info/{name}": content for name, content in facts.items()}
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()

    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path


def dependencies() -> list[str]:
    """Return the names of the packages that steelenv needs, with the CAD kernel and without any extra."""
    required = [line for line in distribution("steelenv").requires or () if "extra ==" not in line]
    return [KERNEL, *(re.split(r"[^\w.-]", line)[0] for line in required)]


def pinned(names: list[str]) -> list[str]:
    """Return a requirement for each package, at the version that is installed here, if it is."""
    return [f"{name}=={version}" if version else name for name, version in versions_of(*names).items()]


def _files_in(folder: Path) -> list[Path]:
    """In a clone, `oracle` is a link, which `rglob` would not follow."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.name == "__pycache__" or path.name.startswith("."):
            continue
        found += _files_in(path) if path.is_dir() else [path]
    return found


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
