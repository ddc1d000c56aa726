"""Writes the Dockerfiles of a task's containers.

In each, what is the same for all tasks comes first, so that Docker builds it once.
"""

import sys
from pathlib import Path

from steelenv.training.harbor.wheel import KERNEL, dependencies, pinned

_AGENTS_PACKAGES = ["cadquery", KERNEL, "ezdxf", "numpy", "openpyxl", "pillow", "pypdfium2", "scipy"]
_BASE = """\
FROM python:{python}-slim
RUN apt-get update \\
    && apt-get install -y --no-install-recommends libgl1 libx11-6 libseccomp2 poppler-utils \\
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir {packages}
"""
_STEELENV = """\
COPY constraints.txt {wheel} /tmp/
RUN pip install --no-cache-dir --constraint /tmp/constraints.txt "/tmp/{wheel}{extras}"
"""


def agents_dockerfile(*steps: str) -> str:
    """Return the Dockerfile of an image that has CadQuery and nothing of steelenv."""
    return _base() + _lines("WORKDIR /app", *steps)


def with_steelenv(folder: str, wheel: Path, *steps: str, extras: str = "") -> dict[str, str | Path]:
    """Return the files that build an image with this steelenv, by their paths in the task's folder."""
    install = _STEELENV.format(wheel=wheel.name, extras=f"[{extras}]" if extras else "")
    return {
        f"{folder}/Dockerfile": _base() + install + _lines(*steps),
        f"{folder}/constraints.txt": _lines(*pinned(dependencies())),
        f"{folder}/{wheel.name}": wheel,
    }


def _base() -> str:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return _BASE.format(python=python, packages=" ".join(pinned(_AGENTS_PACKAGES)))


def _lines(*texts: str) -> str:
    return "".join(f"{text}\n" for text in texts)
