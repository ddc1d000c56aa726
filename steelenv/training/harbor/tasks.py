"""Writes a folder for each task, as Harbor runs it.

The agent's container has CadQuery and the handout, and nothing of steelenv. A second container has steelenv
and the key. Only the agent's script passes from the first to the second.
"""

import json
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from steelenv import shell
from steelenv.contract.discovery import families, family_named
from steelenv.contract.tasks import Task
from steelenv.errors import InputError
from steelenv.sandbox.client import shared_sandbox
from steelenv.storage import atomic_folder
from steelenv.training.fresh import Source
from steelenv.training.harbor.wheel import KERNEL, dependencies, pinned, write_wheel
from steelenv.training.keys import key_for_tools
from steelenv.training.workers import in_batches

FORMAT = 1
_AGENTS_PACKAGES = ["cadquery", KERNEL, "ezdxf", "numpy", "openpyxl", "pillow", "pypdfium2", "scipy"]
_SECONDS_FOR_A_CALL = 120
"""The agent's time limit allows so long for each call of the task's budget, so it grows with the task."""
_VERIFIER_SECONDS = 14_400
_VERIFIER_SECONDS_FOR_A_UNIT = 135
"""The sandbox's caps end any script, so the limit need only be past them. A takeoff may have a script for
each piece, which may work for 45 seconds and sleep for 90."""
_MEMORY_MB = 8192
"""Our own programs may use so much on the largest assembly."""

_CONFIG = """\
schema_version = "1.4"
artifacts = ["/app/{answer}"]

[metadata]
{metadata}

[agent]
timeout_sec = {agent_seconds}

[verifier]
environment_mode = "separate"
timeout_sec = {verifier_seconds}

[environment]
build_timeout_sec = 1800
cpus = 2
memory_mb = {memory}
"""

# What is the same for all tasks comes first, so that Docker builds it once.
_BASE_IMAGE = """\
FROM python:{python}-slim
RUN apt-get update \\
    && apt-get install -y --no-install-recommends libgl1 libx11-6 libseccomp2 poppler-utils \\
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir {packages}
"""
_VERIFIER_IMAGE = """\
COPY constraints.txt {wheel} /tmp/
RUN pip install --no-cache-dir --constraint /tmp/constraints.txt /tmp/{wheel}
COPY key.json test.sh /tests/
"""

# The scripts find /app and /logs from their own place, so that they also run outside a container.
_SOLVE = f"""\
#!/bin/bash
here=$(dirname "$0")
cp "$here/{shell.ANSWER}" "$here/../app/"
"""
_TEST = """\
#!/bin/bash
here=$(dirname "$0")
exec python -P -m steelenv.training.harbor.verifier "$here/key.json" "$here/../app" "$here/../logs/verifier"
"""


def require_exportable(tier_names: Collection[str]) -> None:
    """Raise `InputError` unless each of these tiers can be a Harbor task."""
    for family in families().values():
        if any(tier.name in tier_names for tier in family.tiers):
            shell.require_shell_form(family)
            if not type(family).__module__.startswith("steelenv."):
                raise InputError(f"Harbor's verifier would have only steelenv, and no {family.name} family")


def export(
    sources: Iterable[Source],
    folder: Path,
    *,
    sandbox: str,
    batch_size: int,
    on_tasks: Callable[[int], object],
) -> None:
    """Write all the tasks to the folder, or none of them. `on_tasks` is told as they are made."""
    with atomic_folder(folder) as draft:
        wheel = write_wheel(draft)
        write = partial(_write_tasks, folder=draft, wheel=wheel, sandbox=sandbox)
        for count in in_batches(write, sources, batch_size):
            on_tasks(count)
        wheel.unlink()


def write_task(task: Task, folder: Path, wheel: Path, sandbox: str) -> None:
    """Write the task's own folder, which must be new."""
    shared = shared_sandbox(sandbox)
    handout = shell.handout(task, shared)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    base_image = _BASE_IMAGE.format(python=python, packages=" ".join(pinned(_AGENTS_PACKAGES)))
    texts = {
        "task.toml": _config(task),
        "instruction.md": handout.prompt,
        "environment/Dockerfile": f"{base_image}WORKDIR /app\n{'COPY app/ ./' if handout.files else ''}\n",
        f"solution/{shell.ANSWER}": family_named(task.family).oracle_answer(task, shared),
        "solution/solve.sh": _SOLVE,
        "tests/Dockerfile": base_image + _VERIFIER_IMAGE.format(wheel=wheel.name),
        "tests/constraints.txt": "".join(f"{pin}\n" for pin in pinned(dependencies())),
        "tests/key.json": key_for_tools(task),
        "tests/test.sh": _TEST,
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {f"environment/app/{name}": content for name, content in handout.files.items()}
    folder.mkdir()
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        if path.suffix == ".sh":
            path.chmod(0o755)
    try:
        (folder / "tests" / wheel.name).hardlink_to(wheel)
    except OSError:  # Some disks have no links, and each allows only so many to one file.
        shutil.copy(wheel, folder / "tests")


def _write_tasks(sources: Sequence[Source], *, folder: Path, wheel: Path, sandbox: str) -> int:
    for source in sources:
        task = source if isinstance(source, Task) else source()
        write_task(task, folder / task.id, wheel, sandbox)
    return len(sources)


def _config(task: Task) -> str:
    facts = {
        "format": FORMAT,
        "steelenv": version("steelenv"),
        "family": task.family,
        "tier": task.tier,
        "kind": task.kind,
        "level": task.level,
        "size": task.size,
    }
    # TOML writes these names and numbers as JSON does, but has no null.
    metadata = [f"{name} = {json.dumps(value)}" for name, value in facts.items() if value is not None]
    return _CONFIG.format(
        answer=shell.ANSWER,
        metadata="\n".join(metadata),
        agent_seconds=_SECONDS_FOR_A_CALL * family_named(task.family).budget(task),
        verifier_seconds=_VERIFIER_SECONDS + _VERIFIER_SECONDS_FOR_A_UNIT * (task.size or 0),
        memory=_MEMORY_MB,
    )
