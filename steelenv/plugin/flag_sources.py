"""A run's flags come from the command line, from the files that it names, from pytest's ini file, and from
the run that it resumes. This module gathers them into pytest's options.
"""

import json
import os
import re
from argparse import Namespace
from pathlib import Path

import pytest

from steelenv.errors import InputError, printable
from steelenv.plugin.options import KEYED_FLAGS, attribute_of, given_flags, is_value_of
from steelenv.records import Record, checked
from steelenv.runner.agents.choice import named_model
from steelenv.runner.agents.command.command_line import recorded_model
from steelenv.runner.agents.request_options import REDACTED
from steelenv.runner.results.manifest import MANIFEST, saved_manifest
from steelenv.runner.results.secrets import bare_url
from steelenv.runner.results.settings import Settings
from steelenv.spreadsheets import decoded

_MOST_BYTES = 4_000_000
"""A system prompt or a list of ids is far smaller, so a larger file is the wrong one."""
_FILE_FLAGS = ("system", "ids")
"""Once these are read, their options hold the file's text. A run keeps them among its settings."""
_PATH_FLAGS = ("project", "baseline")
"""A run keeps these as paths from its own folder, so that they can move with it."""
_PASSING_FLAGS = ("out", "resume", "estimate")
"""These say what one command is to do, and nothing of the run."""
_PYTEST_FILTERS = {"-k": "keyword", "-m": "markexpr"}


def gather_flags(config: pytest.Config) -> None:
    """Read the files that the flags name, and fill in what the command line leaves out."""
    options = config.option
    folder = config.invocation_params.dir
    for name in _FILE_FLAGS:
        if (path := getattr(options, attribute_of(name))) is not None:
            setattr(options, attribute_of(name), _read(folder / Path(path).expanduser(), name))
    is_from_run = bool(options.steelenv_resume) and options.steelenv_model is None
    if is_from_run:
        _take_from_run(options, folder / Path(options.steelenv_out).expanduser(), folder)
    if options.steelenv_model is not None:
        _take_from_ini(config, only_secrets=is_from_run)


def _take_from_ini(config: pytest.Config, only_secrets: bool) -> None:
    """Add the ini file's settings, headers and system prompt, beneath those that are given already.

    They are only for a provider's model, so that a project with such a file can still run any other agent.
    A run that gives its own flags takes only the secrets that it has lost, since the file may have changed.
    """
    options = config.option
    if not named_model(options.steelenv_model, options.steelenv_base_url, config.invocation_params.dir):
        return
    for name in KEYED_FLAGS:
        given = getattr(options, attribute_of(name)) or []
        lost = [text for text in given if REDACTED in text]
        kept = [text for text in given if REDACTED not in text]
        from_ini = config.getini(attribute_of(name))
        if only_secrets:
            from_ini = [text for text in from_ini if _key_of(text) in map(_key_of, lost)]
        setattr(options, attribute_of(name), [*lost, *from_ini, *kept] or None)
    path = config.getini("steelenv_system")
    if path and options.steelenv_system is None and not only_secrets:
        beside_ini = config.inipath.parent if config.inipath else config.invocation_params.dir
        options.steelenv_system = _read(beside_ini / Path(path).expanduser(), "system")


def flags_to_send(options: Namespace) -> Record:
    """Return the options as a remote worker is to have them, since it has none of this machine's files."""
    flags = {attribute_of(name): value for name, value in given_flags(options).items()}
    return flags | {attribute: getattr(options, attribute) for attribute in _PYTEST_FILTERS.values()}


def flags_to_save(options: Namespace, run_folder: Path, working_folder: Path) -> Record:
    """Return the flags from which the run can be resumed, with no secret in them."""
    flags = {
        name: value
        for name, value in given_flags(options).items()
        if name not in (*_FILE_FLAGS, *_PASSING_FLAGS, *KEYED_FLAGS)
    }
    flags["model"] = recorded_model(flags["model"])
    if "base-url" in flags:
        flags["base-url"] = bare_url(flags["base-url"])
    for name in _PATH_FLAGS:
        if name in flags:
            flags[name] = _path_from(run_folder, working_folder / Path(flags[name]).expanduser())
    for flag, attribute in _PYTEST_FILTERS.items():
        if expression := getattr(options, attribute):
            flags[flag] = expression
    return flags


def _take_from_run(options: Namespace, run_folder: Path, working_folder: Path) -> None:
    """Give each flag that is left out the value that the run was last started with."""
    manifest = saved_manifest(run_folder)
    if not manifest:
        raise InputError(printable(f"{run_folder}: it holds no run; to start one, add --steelenv-model"))
    flags = manifest["flags"]
    for name, value in flags.items():
        if not (isinstance(value, str) if name in _PYTEST_FILTERS else is_value_of(name, value)):
            raise InputError(printable(f"{run_folder / MANIFEST}: its flag {name} is damaged"))
    if "model" not in flags or REDACTED in flags["model"]:
        cause = "its model held a secret, which it has not kept" if "model" in flags else "it kept no flags"
        raise InputError(printable(f"{run_folder}: {cause}; give the command that started it again"))
    for name in _PATH_FLAGS:
        if name in flags:
            flags[name] = _path_from(working_folder, run_folder / flags[name])
    settings = checked(Settings, manifest["settings"], run_folder / MANIFEST)
    flags["system"] = settings.system
    flags["ids"] = "\n".join(settings.ids) if settings.ids else None

    for name, value in flags.items():
        attribute = _PYTEST_FILTERS.get(name) or attribute_of(name)
        if getattr(options, attribute, None) in (None, ""):
            setattr(options, attribute, value)
    model = named_model(options.steelenv_model, options.steelenv_base_url, working_folder)
    if model and settings.base_url and model.lacks_url_of(settings.base_url):
        options.steelenv_base_url = settings.base_url  # It came from a variable that this machine lacks.
    saved = [f"{key}={json.dumps(value)}" for key, value in settings.model_settings.items()]
    options.steelenv_setting = [*saved, *(options.steelenv_setting or [])] or None
    saved = [f"{name}: {value}" for name, value in settings.headers.items()]
    options.steelenv_header = [*saved, *(options.steelenv_header or [])] or None


def _key_of(text: str) -> str:
    """Return a setting's key or a header's name, in one spelling."""
    return re.split("[=:]", text)[0].strip("'\" ").lower().replace("-", "_")


def _path_from(folder: Path, path: Path) -> str:
    return os.path.relpath(path.resolve(), folder.resolve())


def _read(path: Path, flag: str) -> str:
    """Return the text of a flag's file, with its lines ended as they are on any machine."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(printable(f"--steelenv-{flag}: {path}: {error.strerror}")) from None
    text = decoded(content).replace("\r\n", "\n").strip()
    if len(content) > _MOST_BYTES:
        cause = f"it is larger than {_MOST_BYTES // 1_000_000} MB"
    elif "\0" in text:
        cause = "it is not a text file"
    elif not text:
        cause = "it is empty"
    else:
        return text
    raise InputError(printable(f"--steelenv-{flag}: {path}: {cause}"))
