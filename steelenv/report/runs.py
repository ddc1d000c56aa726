"""The records of a saved run and of its episodes, through which a report reads their files."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from steelenv.contract.discovery import families, family_named
from steelenv.contract.labels import Label
from steelenv.contract.task_folders import TaskHeader, read_task
from steelenv.contract.tasks import DRAWING, PROMPT, Files, Task
from steelenv.errors import InputError, printable
from steelenv.records import Record, parse, require_format
from steelenv.registry import current_version
from steelenv.runner.agents.stops import StopCause
from steelenv.runner.results import transcript
from steelenv.runner.results.folder import TASKS
from steelenv.runner.results.rows import Row

_LONGEST_QUOTED_PATH = 200
"""A damaged row may name a path of any length, so a message quotes only so many characters."""


@dataclass(eq=False)
class SavedEpisode:
    """One row of a run, with what a report has worked out about it."""

    run: "SavedRun"
    row: Row
    line: int
    """This is the number of its line in `results.jsonl`, from 1."""
    label: Label | None = None
    """Only a failure gets one."""
    stop_cause: StopCause | None = None
    """Only an unsolved episode that stopped early gets one."""
    erratum: str = ""
    """If an erratum takes its task out of scoring, this is the reason."""
    task_name: str = ""
    """It is the task's id, with a version or a digest where that id stands for several tasks."""
    leaderboard_name: str = ""
    """It names the row of the leaderboard that the episode counts towards."""

    @property
    def name(self) -> str:
        return f"{self.row.task_id}-r{self.row.repeat}"

    @property
    def version(self) -> str:
        """The version of its task, and that of its grader if the two differ."""
        played, graded = self.row.task_version, self.row.grader_version
        if played == graded:
            return f"v{played}"
        return f"v{played} regraded at v{graded}"

    @property
    def is_current(self) -> bool:
        """Whether it was played and graded at the version that its family's tasks have today."""
        return self.row.task_version == self.row.grader_version == current_version(self.row.family)

    @property
    def is_graded(self) -> bool:
        """Whether it has a verdict, and not an error."""
        return self.row.error is None

    @property
    def is_failure(self) -> bool:
        """Whether it was graded and not solved. An error is no failure."""
        return self.is_graded and not self.row.solved

    @property
    def outcome(self) -> str:
        if not self.is_graded:
            return "error"
        return "solved" if self.row.solved else "failed"

    @property
    def cluster(self) -> str:
        """The name that its task shares with those that stand or fall with it."""
        family = families().get(self.row.family)
        if family is None:
            return self.row.task_id
        return family.cluster(self.row.task_id, list(self.row.pieces))

    @property
    def task_folder(self) -> Path:
        return self.run.inside(TASKS, self.row.task_id)

    def saved_task(self) -> Task:
        """Return its task from the run's folder. A lost or edited key raises, as it would grade wrongly."""
        header = TaskHeader(
            id=self.row.task_id,
            family=self.row.family,
            tier=self.row.tier,
            kind=self.row.kind,
            split=self.row.split,
            version=self.row.task_version,
            level=self.row.level,
        )
        task = read_task(self.task_folder, header)
        if not self._is_intact(task):
            raise InputError(
                printable(f"{self.task_folder}: its keys, prompt or drawing are not as the run saved them")
            )
        return task

    def _is_intact(self, task: Task) -> bool:
        prompt = self.task_folder / PROMPT
        tier = family_named(task.family).tier_named(task.tier)
        lacks_drawing = tier.is_drawn and DRAWING not in task.paths
        if lacks_drawing or not prompt.is_file():
            # A user may take these out before sharing a run, which leaves no digest to check.
            return len(task.key) >= len(self.row.pieces)
        return task.digest(prompt.read_bytes()) == self.row.task_digest

    def read_task_file(self, name: str) -> bytes:
        return self.run.read(TASKS, self.row.task_id, name)

    def submission(self) -> Files:
        """Return the files that were graded."""
        return {name: self.run.read(path) for name, path in self.row.submission.items()}

    def events(self) -> list[Record]:
        """Return its transcript's events. A line that cannot be read becomes an event with an `error`."""
        events = []
        lines = self.run.read(self.row.folder, transcript.NAME).splitlines()
        for number, text in enumerate(lines, 1):
            if not text.strip():
                continue
            try:
                events.append(parse(text, f"line {number}", allow_nan=True))
            except InputError as error:
                events.append({"event": "unreadable", "error": str(error)})
        if events and "format" in events[0]:
            place = self.run.path / self.row.folder / transcript.NAME
            require_format(events[0], transcript.FORMAT, place, oldest=1)
        return events


@dataclass(frozen=True, kw_only=True)
class ShardPlace:
    """The place of a run among the shards of a larger one, as in `2/8`."""

    number: int
    count: int


@dataclass(eq=False)
class SavedRun:
    """A run's folder, and as much of its manifest and rows as could be read."""

    path: Path
    episodes: list[SavedEpisode] = field(default_factory=list)
    planned: int | None = None
    """It has so many episodes when it is whole. Without a manifest that is not known."""
    is_partial: bool = False
    repeats: int = 1
    shard: ShardPlace | None = None
    lacks_shards: bool = False
    """Whether it is a shard, and the report lacks another of the same set."""
    settings: Record = field(default_factory=dict)
    task_ids: list[str] = field(default_factory=list)
    """These are the tasks that it has when it is whole."""
    selection: str | None = None
    """It is `sample` if those are a sample, and `ids` if its user listed them."""
    source: Path | None = None
    """This is the log of Inspect's that it was unpacked from, if any."""
    conditions: dict[str, str] = field(default_factory=dict)
    """These are the settings that bear on its scores and are not in its rows. An unset one is absent."""

    @property
    def name(self) -> str:
        """The folder or the log, as the user knows it."""
        return str(self.source or self.path)

    @property
    def is_climb(self) -> bool:
        return bool(self.settings.get("climb"))

    @cached_property
    def given_budget(self) -> int | None:
        """The budget that its user set, or None if every task had its own."""
        return next(
            (each.row.budget for each in self.episodes if each.row.budget != each.row.default_budget), None
        )

    def inside(self, *parts: str) -> Path:
        """Return a path within the run, so that no row or link can bring another file into a report."""
        path = self.path.joinpath(*parts)
        with suppress(OSError, ValueError, RuntimeError):  # as for a null byte, or a loop of links
            if path.resolve().is_relative_to(self.path.resolve()):
                return path
        quoted = "/".join(parts)[:_LONGEST_QUOTED_PATH]
        raise InputError(printable(f"{self.path}: {quoted} is not within the run's folder"))

    def read(self, *parts: str) -> bytes:
        """Return the content of a file within the run."""
        path = self.inside(*parts)
        if not path.is_file():
            raise InputError(printable(f"{path}: the file is missing"))
        return path.read_bytes()
