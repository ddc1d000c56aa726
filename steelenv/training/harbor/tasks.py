"""Writes a folder for each task, as Harbor runs it.

The agent's container has CadQuery and the handout, and nothing of steelenv. The verifier's has steelenv and
the key. Only one file passes to the verifier: the agent's script, or the sidecar's record of a dialogue.
"""

import json
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from steelenv.contract.discovery import families, family_named
from steelenv.contract.tasks import Task
from steelenv.errors import InputError
from steelenv.sandbox.client import shared_sandbox
from steelenv.storage import atomic_folder
from steelenv.training.fresh import Source
from steelenv.training.harbor import receipts
from steelenv.training.harbor.forms import Form, shell_form, tool_form
from steelenv.training.harbor.images import with_steelenv
from steelenv.training.harbor.wheel import write_wheel
from steelenv.training.keys import key_for_tools
from steelenv.training.workers import in_batches

FORMAT = 1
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
artifacts = [{{ source = "{handed_in}", service = "{service}" }}]

[metadata]
{metadata}

[agent]
timeout_sec = {agent_seconds}

[verifier]
environment_mode = "separate"
timeout_sec = {verifier_seconds}

[[verifier.collect]]
service = "{service}"
command = '''
{collect}'''

[environment]
build_timeout_sec = 1800
cpus = 2
memory_mb = {memory}
{more}"""

# The script finds the other folders from its own place, so that it also runs outside a container.
_TEST = f"""\
#!/bin/bash
here=$(dirname "$0")
exec python -P -m steelenv.training.harbor.verifier \\
    "$here/key.json" "$here/..{receipts.FOLDER}" "$here/../logs/verifier"
"""


def require_exportable(tier_names: Collection[str]) -> None:
    """Raise `InputError` unless each of these tiers can be a Harbor task."""
    for family in families().values():
        is_ours = type(family).__module__.startswith("steelenv.")
        if not is_ours and any(tier.name in tier_names for tier in family.tiers):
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
    if family_named(task.family).has_shell_form:
        form = shell_form(task, shared)
    else:
        form = tool_form(task, shared, wheel)
    files: dict[str, str | bytes | Path] = {
        "task.toml": _config(task, form),
        "instruction.md": form.instruction,
        **form.files,
        **with_steelenv("tests", wheel, "COPY key.json test.sh /tests/"),
        "tests/key.json": key_for_tools(task),
        "tests/test.sh": _TEST,
    }
    folder.mkdir()
    for name, content in files.items():
        _write_file(folder / name, content)


def _write_file(path: Path, content: str | bytes | Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Path):
        try:
            path.hardlink_to(content)
        except OSError:  # Some disks have no links, and each allows only so many to one file.
            shutil.copy(content, path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    if path.suffix == ".sh":
        path.chmod(0o755)


def _write_tasks(sources: Sequence[Source], *, folder: Path, wheel: Path, sandbox: str) -> int:
    for source in sources:
        task = source if isinstance(source, Task) else source()
        write_task(task, folder / task.id, wheel, sandbox)
    return len(sources)


def _config(task: Task, form: Form) -> str:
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
        handed_in=receipts.FOLDER,
        service=form.service,
        collect=receipts.collect_command(form.graded_path),
        metadata="\n".join(metadata),
        agent_seconds=_SECONDS_FOR_A_CALL * family_named(task.family).budget(task),
        verifier_seconds=_VERIFIER_SECONDS + _VERIFIER_SECONDS_FOR_A_UNIT * (task.size or 0),
        memory=_MEMORY_MB,
        more=form.config,
    )
