"""An exported row's `key`: a task as one JSON text, so that a row can be sent anywhere and stand alone.

A row for one turn has its family's own key, which is enough to grade it. A row for tools has the whole task.
"""

import base64
import hashlib
import json
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path

from steelenv.contract.discovery import family_named
from steelenv.contract.task_folders import TaskHeader
from steelenv.contract.tasks import Files, Task
from steelenv.errors import HarnessError, InputError, printable
from steelenv.records import Record, Stored, checked, parse, require_format
from steelenv.registry import load_tasks

FORMAT = 2
_PLACE = "the key"


class _EncodedFiles(Stored):
    """A task's files by name, in base 64."""

    key: dict[str, str]
    given: dict[str, str]
    notes: dict[str, str]


class _WholeTask(TaskHeader):
    files: _EncodedFiles
    checksum: str
    """It covers all the other fields, since a damaged key might still be read, and then grade wrongly."""


def key_for_one_turn(task: Task) -> str:
    return json.dumps(family_named(task.family).export_key(task))


def key_for_tools(task: Task) -> str:
    """Return a key that holds all of the task's files, so that it can open an episode."""
    header = {name: getattr(task, name) for name in TaskHeader.model_fields}
    files = {"key": _encoded(task.key), "given": _encoded(task.given), "notes": _encoded(task.notes)}
    record = {"format": FORMAT, **header, "files": files}
    return json.dumps({**record, "checksum": _checksum(record)})


def task_of(text: str, project: Path | None = None, *, for_episode: bool = False) -> Task:
    """Return the task of a key, or of an id in the benchmark or the project."""
    if not text.lstrip().startswith("{"):
        tasks = tasks_by_id(project)
        if text not in tasks:
            raise InputError(printable(f"there is no task {text:.200}; `steelenv tasks` lists them"))
        return tasks[text]

    record = parse(text.encode(errors="replace"), _PLACE)
    if "files" in record:
        return _whole_task(record)
    family = record.get("family")
    if not isinstance(family, str):
        raise InputError("the key names no family; steelenv did not write it")
    task = family_named(family).import_key(record)
    if for_episode:
        raise InputError("its key is for an answer in one turn, and opens no episode; export with --tools")
    return task


@lru_cache(maxsize=8)
def tasks_by_id(project: Path | None) -> dict[str, Task]:
    return {task.id: task for task in load_tasks(project=project)}


def naming_row(error: InputError | HarnessError, task_id: object) -> InputError | HarnessError:
    """Return the same error, with its row's id in front unless it names that already."""
    if not task_id or str(task_id) in str(error):
        return error
    kind = InputError if isinstance(error, InputError) else HarnessError
    return kind(printable(f"row {task_id!s:.200}: {error}"))


def _whole_task(record: Record) -> Task:
    require_format(record, FORMAT, _PLACE)
    whole = checked(_WholeTask, record, _PLACE)
    # The fields come back in the order in which they were written, though a JSON tool may have sorted them.
    fields = {"format": FORMAT, **whole.model_dump(exclude={"checksum"}, exclude_unset=True)}
    if whole.checksum != _checksum(fields):
        raise InputError(
            "the key is damaged, or its files are in another order, since its checksum is wrong; "
            "pass on its text as it was exported"
        )
    family = family_named(whole.family)
    family.tier_named(whole.tier)
    if whole.version > family.version:
        raise InputError(
            f"its task is of version {whole.version}, and the {family.name} family of version "
            f"{family.version}; upgrade steelenv to read it"
        )
    return Task(
        **whole.model_dump(exclude={"files", "checksum"}),
        make_key=partial(dict, _decoded(whole.files.key)),
        make_given=partial(dict, _decoded(whole.files.given)),
        make_notes=partial(dict, _decoded(whole.files.notes)),
    )


def _encoded(files: Files) -> dict[str, str]:
    return {name: base64.b64encode(content).decode() for name, content in files.items()}


def _decoded(files: Mapping[str, str]) -> Files:
    try:
        return {name: base64.b64decode(text, validate=True) for name, text in files.items()}
    except ValueError as error:
        raise InputError(f"the key is damaged: {error}") from None


def _checksum(record: Record) -> str:
    """The order of a task's files matters, so the fields are not sorted."""
    return hashlib.sha256(json.dumps(record).encode()).hexdigest()[:16]
