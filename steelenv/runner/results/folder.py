"""A run's folder holds all that it takes to report it. Only one process writes to it at a time."""

import re
import threading
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from steelenv.contract.task_folders import HEADER, write_task
from steelenv.contract.tasks import Task
from steelenv.contract.verdicts import Verdict
from steelenv.errors import InputError, printable
from steelenv.records import Record, append_line, line, parse, read_lines
from steelenv.runner.episode import budget_of, prompt_of
from steelenv.runner.results.manifest import (
    MANIFEST,
    earlier_servers,
    manifest_of,
    require_resumable,
    saved_manifest,
)
from steelenv.runner.results.packed_episode import PackedEpisode
from steelenv.runner.results.rows import Row
from steelenv.runner.results.settings import Settings
from steelenv.runner.results.transcript import Transcript
from steelenv.runner.results.usage import Usage
from steelenv.storage import write_atomically

RUNS = "steelenv-runs"
"""A run that is given no folder gets a new one in this."""
RESULTS = "results.jsonl"
TASKS = "tasks"
EPISODES = "episodes"
LOCK = ".lock"
_LONGEST_MODEL_NAME = 60
"""A folder's name has only so many characters of the model's, which may be a long path."""


EpisodeId = tuple[str, int]
"""An episode is known by its task's id and its repeat, which counts from 1."""


def new_folder(parent: Path, model: str) -> Path:
    """Make a folder that no other run has, named for the time and the model."""
    plain_model = re.sub(r"[^A-Za-z0-9.]+", "-", model)[:_LONGEST_MODEL_NAME]
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{plain_model}"
    parent.mkdir(parents=True, exist_ok=True)
    path = parent / stem
    number = 1
    while True:
        try:
            path.mkdir()
        except FileExistsError:
            number += 1
            path = parent / f"{stem}-{number}"
        else:
            return path


def read_manifest(path: Path, settings: Settings, resume: bool) -> Record | None:
    """Return the folder's `run.json`, if it has one. It raises unless these settings may be written there."""
    if path.exists() and not path.is_dir():
        raise InputError(printable(f"{path}: this is a file, not a folder"))
    if not (path / MANIFEST).exists():
        for name in (RESULTS, TASKS, EPISODES):
            if (path / name).exists():
                raise InputError(printable(f"{path}: it holds {name} but no {MANIFEST}; name another folder"))
        return None
    if not resume:
        raise InputError(printable(f"{path}: it holds a run; add --steelenv-resume, or name another folder"))
    manifest = saved_manifest(path)
    require_resumable(manifest["settings"], settings, path)
    return manifest


class RunFolder:
    """A run's folder, which is locked for writing until it is closed. Threads may share it."""

    def __init__(self, path: Path, settings: Settings, resume: bool) -> None:
        self.path = path
        self.settings = settings
        read_manifest(path, settings, resume)  # A folder that is refused must not even get a lock.
        path.mkdir(parents=True, exist_ok=True)
        self._thread_lock = threading.Lock()
        self._file_lock = FileLock(path / LOCK, thread_local=False)
        try:
            self._file_lock.acquire(blocking=False)
        except Timeout:
            raise InputError(printable(f"{path}: another process is writing this run")) from None
        try:
            # Another process may have written it before the lock was ours.
            manifest = read_manifest(path, settings, resume) or {}
            self.rows = self._read_rows()
        except InputError:
            self._file_lock.release()
            raise
        self._started = manifest.get("started", datetime.now(UTC).isoformat(timespec="seconds"))
        self.planned: list[str] = manifest.get("tasks", [])
        """It has the id of each task of the whole selection."""
        self._flags: Record = manifest.get("flags", {})
        self._earlier_servers = earlier_servers(manifest, settings)
        self.is_climbing = settings.climb
        """Whether a climb may still add tasks."""
        self._write_manifest()
        self._write_rows()  # This drops a last line that a kill cut short.

    @property
    def missing(self) -> int:
        """The number of episodes of the whole selection that have no row."""
        return len(self.planned) * self.settings.repeats - len(self.rows)

    def graded_row(self, episode_id: EpisodeId) -> Record | None:
        """Return an episode's row, or None if it has none or ended in an error."""
        row = self.rows.get(episode_id)
        if row is None or row["error"] is not None:
            return None
        return row

    def plan(self, tasks: Iterable[Task], may_grow: bool = False) -> None:
        """Name the whole selection, whatever part of it is played now.

        A resumed run must have the same tasks as before. With `may_grow`, these are added to the ones it has.
        """
        tasks = list(tasks)
        task_ids = [task.id for task in tasks]
        self._require_same_versions(tasks)
        come_or_gone = set(task_ids).symmetric_difference(self.planned)
        if self.planned and come_or_gone and not may_grow:
            raise InputError(
                printable(f"{self.path}: its run has other tasks; {min(come_or_gone)} has come or gone")
            )
        for task in tasks:
            self._require_unchanged(task)
        self.planned = list(dict.fromkeys([*self.planned, *task_ids]))
        self._write_manifest()

    def keep_flags(self, flags: Record) -> None:
        """Save the flags of the command that is playing the run, from which it can be resumed."""
        self._flags = flags
        self._write_manifest()

    def end_climb(self) -> None:
        """Say that no more tasks will be planned. A climb's run is partial until then."""
        self.is_climbing = False
        self._write_manifest()

    def keep_task(self, task: Task) -> str:
        """Save the task's files, unless they are saved already, and return their digest."""
        folder = self.path / TASKS / task.id
        prompt = self._prompt(task)
        digest = task.digest(prompt)  # This makes the files, which may be slow, outside the lock.
        with self._thread_lock:
            if not (folder / HEADER).exists():
                write_task(task, prompt, folder)
        return digest

    def transcript(self, episode_id: EpisodeId) -> Transcript:
        """Return an episode's transcript, which is empty if the episode has not begun."""
        task_id, repeat = episode_id
        return Transcript(self.path / EPISODES / f"{task_id}-r{repeat}")

    def set_aside(self, transcript: Transcript) -> Transcript:
        """Keep an attempt that cannot go on under another name, and return an empty transcript."""
        folder = transcript.folder
        candidates = (folder.with_name(f"{folder.name}.abandoned-{number}") for number in count(1))
        folder.rename(next(path for path in candidates if not path.exists()))
        return Transcript(folder)

    def payments(self) -> list[Usage]:
        """Return each payment of every attempt, finished or not."""
        payments = []
        for folder in self.path.glob(f"{EPISODES}/*/"):
            payments += Transcript(folder).payments()
        return payments

    def save(self, task: Task, repeat: int, transcript: Transcript, outcome: Verdict | str) -> Record:
        """Save an episode's task and row, and return the row. The outcome is a grade, or an error's text."""
        digest = self.keep_task(task)
        return self._add_row(Row.of(task, digest, repeat, self.settings, transcript, outcome))

    def receive(self, episode: PackedEpisode) -> Record:
        """Save an episode that was played elsewhere, and return its row."""
        earlier_attempt = self.path / episode.row.folder
        if earlier_attempt.exists():
            self.set_aside(Transcript(earlier_attempt))
        for name, content in episode.files.items():
            write_atomically(self.path / name, content)
        return self._add_row(episode.row)

    def close(self) -> None:
        with self._thread_lock:
            self._file_lock.release()

    def _require_same_versions(self, tasks: list[Task]) -> None:
        """Raise if a family's version has changed since the run began, which no digest need show."""
        current = {task.family: task.version for task in tasks}
        saved = [(row["family"], row["task_version"]) for row in self.rows.values()]
        for file in self.path.glob(f"{TASKS}/*/{HEADER}"):
            header = _read_json(file)
            saved.append((str(header.get("family")), header.get("version")))
        for family, version in saved:
            if family in current and current[family] != version:
                raise InputError(
                    printable(
                        f"{self.path}: its run is of version {version} of the {family} tasks, and they are "
                        f"now at version {current[family]}. Their scores do not mix, so name another folder"
                    )
                )

    def _require_unchanged(self, task: Task) -> None:
        """Raise if the task is saved here with another prompt, key or drawing."""
        file = self.path / TASKS / task.id / HEADER
        if file.exists() and _read_json(file).get("digest") != task.digest(self._prompt(task)):
            raise InputError(printable(f"{self.path}: task {task.id} has changed since this run began"))

    def _add_row(self, row: Row) -> Record:
        episode_id = (row.task_id, row.repeat)
        record = row.record()
        with self._thread_lock:
            replaces_a_row = episode_id in self.rows
            self.rows[episode_id] = record
            if replaces_a_row:
                self._write_rows()
            else:
                append_line(self.path / RESULTS, record)
            if not self.missing:
                self._write_manifest()
        return record

    def _prompt(self, task: Task) -> bytes:
        settings = self.settings
        budget = budget_of(task, settings.budget, settings.picture_size)
        return prompt_of(task, budget, settings.pictures, settings.picture_size).encode()

    def _read_rows(self) -> dict[EpisodeId, Record]:
        rows = {}
        for number, record in enumerate(read_lines(self.path / RESULTS), 1):
            row = Row.read(record, f"{self.path / RESULTS}: row {number}")
            rows[row.task_id, row.repeat] = row.record()
        return rows

    def _write_rows(self) -> None:
        write_atomically(self.path / RESULTS, b"".join(line(row) for row in self.rows.values()))

    def _write_manifest(self) -> None:
        # A shard may rightly have no task. Any other run with none has not been planned yet.
        is_unplanned = not self.planned and not self.settings.shard
        is_partial = self.missing > 0 or is_unplanned or self.is_climbing
        manifest = manifest_of(
            self._started,
            self.settings,
            self.planned,
            is_partial,
            flags=self._flags,
            earlier_servers=self._earlier_servers,
        )
        write_atomically(self.path / MANIFEST, manifest)


def _read_json(file: Path) -> Record:
    return parse(file.read_bytes(), file)
