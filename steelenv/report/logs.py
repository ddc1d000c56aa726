"""Keeps episodes in Inspect's logs, and unpacks those logs into the cache as runs."""

import base64
from dataclasses import dataclass, replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from steelenv.errors import InputError, printable
from steelenv.jobs.cache import cache_folder, checksum, write_if_changed
from steelenv.records import Record, line, require_format
from steelenv.report.conditions import setting_text
from steelenv.runner.results.folder import RESULTS
from steelenv.runner.results.manifest import MANIFEST, manifest_of
from steelenv.runner.results.packed_episode import PackedEpisode
from steelenv.runner.results.secrets import bare_url, redacted
from steelenv.runner.results.settings import Settings

FORMAT = 1
KEY = "steelenv"
"""Our records have this key in a log's metadata, and in each sample's store."""
_TRANSPORT_SETTINGS = {
    "max_retries",
    "timeout",
    "attempt_timeout",
    "stream_idle_timeout",
    "max_connections",
    "adaptive_connections",
    "batch",
    "cache",
    "cache_prompt",
}
"""These change how a request travels, and not what the model answers."""
_LONGEST_CAUSE = 300
"""A parser's error may quote a whole log, so a notice has only so many of its characters."""


@dataclass(frozen=True, kw_only=True)
class UnpackedLog:
    folder: Path
    """It is laid out as any run's folder is."""
    conditions: dict[str, str]
    """These are the settings of Inspect's that bear on a score."""


def is_log(path: Path) -> bool:
    """Return whether the path is a file that is named as one of Inspect's logs."""
    return path.is_file() and (path.suffix == ".eval" or path.match("*_steelenv_*.json"))


def sample_record(packed: PackedEpisode) -> Record:
    """Return an episode in the form that a sample's store holds."""
    return {"format": FORMAT, "episode": base64.b64encode(bytes(packed)).decode()}


def packed_episode_of(record: object, place: str) -> PackedEpisode:
    """Return the episode that `sample_record` was given. `place` is what an error calls the record."""
    if not isinstance(record, dict):
        raise InputError(printable(f"{place}: it holds no episode"))
    require_format(record, FORMAT, place)
    return PackedEpisode.parse(base64.b64decode(record.get("episode", "")), place)


def unpack_log(path: Path, losses: list[str]) -> UnpackedLog | None:
    """Unpack a log. Return None for another task's log, and for one that `losses` says cannot be read."""
    if not find_spec("inspect_ai"):
        losses.append(f"{path}: to read Inspect's logs, install steelenv's `inspect` extra")
        return None
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(path, header_only=True)
        metadata = log.eval.metadata or {}
        if isinstance(metadata.get(KEY), dict):
            return UnpackedLog(folder=_write_run(path, log, losses), conditions=_conditions(log))
    except InputError as error:
        losses.append(f"{error}. The log is left out.")
    except Exception as error:  # Inspect lets through whatever its parsers raise.
        cause = f"{type(error).__name__}: {str(error)[:_LONGEST_CAUSE]}"
        losses.append(f"{path}: cannot be read as a log of Inspect's: {cause}")
    return None


def _write_run(path: Path, log: Any, losses: list[str]) -> Path:
    """Write the log as a run, and return its folder.

    Every file is checked against the log each time. The cache only spares the labels and pictures.
    """
    from inspect_ai.log import read_eval_log_samples

    plan = log.eval.metadata[KEY]
    require_format(plan, FORMAT, path)
    settings = _run_settings(log)
    cache = cache_folder("logs", f"{checksum(path)[:24]}-{version('steelenv')}")
    cache.chmod(0o700)  # It holds the keys.
    folder = cache / path.stem
    rows = []
    for sample in read_eval_log_samples(path, all_samples_required=False):
        try:
            packed = _sample_episode(sample, settings.effort, f"{path}: sample {sample.id}")
        except InputError as error:
            losses.append(f"{error}. It is left out.")
            continue
        for name, content in packed.files.items():
            write_if_changed(folder / name, content)
        rows.append(line(packed.row.record()))
    is_partial = len(rows) < len(plan["tasks"]) * settings.repeats
    write_if_changed(folder / RESULTS, b"".join(rows))
    write_if_changed(folder / MANIFEST, manifest_of(log.eval.created, settings, plan["tasks"], is_partial))
    return folder


def _run_settings(log: Any) -> Settings:
    base_url = log.eval.model_base_url
    if base_url:
        base_url = bare_url(base_url)
    return Settings(
        model=log.eval.model,
        harness="inspect",
        isolation=log.eval.task_args["sandbox"],
        budget=log.eval.task_args["budget"],
        repeats=log.eval.config.epochs or 1,
        effort=_generation_settings(log).get("reasoning_effort"),
        base_url=base_url,
    )


def _sample_episode(sample: Any, effort: str | None, place: str) -> PackedEpisode:
    """Return a sample's episode. If Inspect met an error it is not scored, whatever it had built."""
    packed = packed_episode_of(sample.store.get(KEY), place)
    row = packed.row.model_copy(update={"effort": effort})
    if sample.error:
        row = row.changed(redacted(sample.error.message), stop=None)
    return replace(packed, row=row)


def _generation_settings(log: Any) -> Record:
    """Return the settings of a request. The evaluation's override those that the model was made with."""
    settings: Record = {}
    for config in (log.eval.model_generate_config, log.plan.config):
        settings |= config.model_dump(mode="json", exclude_none=True, exclude=_TRANSPORT_SETTINGS)
    return settings


def _conditions(log: Any) -> dict[str, str]:
    settings = _generation_settings(log)
    settings.pop("reasoning_effort", None)  # Each row has it, as its effort.
    for name, value in log.eval.config.model_dump(mode="json").items():
        if name.endswith(("_limit", "_limit_type")):
            settings[name] = value
    for name, value in log.eval.model_args.items():
        settings[f"-M {name}"] = value
    return {name: setting_text(value) for name, value in settings.items() if value is not None}
