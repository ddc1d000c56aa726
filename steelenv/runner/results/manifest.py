"""A run's manifest, `run.json`, says what the run is: its settings, its tasks, and how it was started."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from steelenv.contract.tools import BUDGET
from steelenv.errors import InputError, printable
from steelenv.records import Record, Stored, checked, line, parse, require_format
from steelenv.runner.results.settings import Settings

FORMAT = 3
MANIFEST = "run.json"
_NEW_IN_FORMAT_3 = (
    "sample",
    "sample_seed",
    "ids",
    "model_settings",
    "headers",
    "system",
    "pictures",
    "picture_size",
    "single_turn",
    "predictions",
    "price",
)
_MAY_RISE = ("repeats", "sample")
"""A higher value of either only adds episodes to those that a run has."""
_LONGEST_QUOTE = 100
"""A setting such as the system prompt may be of any length, so a message quotes only so many characters."""


class _Manifest(Stored):
    """These are the fields on which a resume relies."""

    settings: dict[str, Any]
    tasks: list[str]
    flags: dict[str, Any]
    earlier_servers: list[str]


def manifest_of(
    started: str,
    settings: Settings,
    tasks: list[str],
    is_partial: bool,
    *,
    flags: Record | None = None,
    earlier_servers: Sequence[str] = (),
) -> bytes:
    """Return the text of `run.json`."""
    manifest = {
        "format": FORMAT,
        "started": started,
        "settings": asdict(settings),
        "flags": flags or {},
        "earlier_servers": list(earlier_servers),
        "partial": is_partial,
        "tasks": tasks,
    }
    return line(manifest, indent=2)


def saved_manifest(folder: Path) -> Record:
    """Return a folder's manifest as it is in today's format. It is empty if the folder holds no run."""
    file = folder / MANIFEST
    if not file.is_file():
        return {}
    manifest = parse(file.read_bytes(), file)
    require_format(manifest, FORMAT, file, oldest=1)
    manifest = {"flags": {}, "earlier_servers": []} | manifest
    settings = checked(_Manifest, manifest, file).settings
    if manifest["format"] < 2:
        settings["climb"] = False
        if settings.get("budget") == BUDGET:  # Every task's own budget was this.
            settings["budget"] = None
    if manifest["format"] < 3:
        defaults = asdict(Settings(model="", harness="", isolation="", budget=None))
        settings |= {name: defaults[name] for name in _NEW_IN_FORMAT_3}
    return manifest | {"settings": settings}


def require_resumable(saved: Record, settings: Settings, folder: Path) -> None:
    """Raise unless episodes that are played with these settings may join a run that has the saved ones."""
    changes = []
    for name, value in asdict(settings).items():
        before = saved.get(name)
        has_risen = name in _MAY_RISE and isinstance(before, int) and value is not None and value > before
        has_moved = name == "base_url" and before is not None and value is not None
        if before != value and not (has_risen or has_moved):
            changes.append(f"{name} was {_quoted(before)}, not {_quoted(value)}")
    if changes:
        raise InputError(printable(f"{folder}: its run has other settings: {'; '.join(changes)}"))


def earlier_servers(manifest: Record, settings: Settings) -> list[str]:
    """Return each address that the run's server has had, but for the one in these settings."""
    if not manifest:
        return []
    addresses = dict.fromkeys([*manifest["earlier_servers"], manifest["settings"].get("base_url")])
    return [address for address in addresses if address not in (None, settings.base_url)]


def _quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
