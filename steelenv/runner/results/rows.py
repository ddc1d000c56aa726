"""Every row of `results.jsonl` is written and read through `Row`, so what is saved can be read."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import ConfigDict, Field

from steelenv.contract.tasks import Task
from steelenv.contract.tools import BUDGET
from steelenv.contract.verdicts import OPTIONAL_FIELDS, Amount, Figure, Verdict, verdict_fields
from steelenv.errors import InputError, printable
from steelenv.records import Record, Stored, checked, require_format
from steelenv.runner.episode import budget_of
from steelenv.runner.results.settings import Settings
from steelenv.runner.results.transcript import Transcript
from steelenv.runner.results.usage import UNKNOWN
from steelenv.versions import versions_of

FORMAT = 2
_LARGEST_SIZE = 10**9
"""A larger size can only be damage, and would spoil a report's fit."""
_GRADING_PACKAGES = ("steelenv", "cadquery", "cadquery-ocp")
"""Grading a row again updates its versions of these."""
_PACKAGES = (*_GRADING_PACKAGES, "pydantic-ai-slim")
"""A row records its versions of these."""
_METERED_HARNESSES = ("steelenv", "single-turn", "scripted", "inspect")
"""Under these, an episode with no payment cost nothing. Under any other, its cost is not known."""
_VERDICT_FIELDS = ("reward", "solved", "gates", "checks", "pieces", *OPTIONAL_FIELDS)
"""A saved row has these fields of its verdict beside its own, and the verdict's text as `verdict`."""


class Row(Stored):
    """One episode's outcome. It keeps any field that it does not know, which a user may have added."""

    model_config = ConfigDict(extra="allow")

    format: int
    task_id: str
    repeat: int
    family: str
    tier: str
    kind: str
    split: str
    level: int | None
    size: Annotated[int, Field(ge=0, le=_LARGEST_SIZE)] | None
    task_version: int
    task_digest: str
    model: str
    harness: str
    isolation: str
    budget: int
    default_budget: int
    """It is the task's own number of calls, which `budget` is unless the user gave another."""
    effort: str | None
    verdict: Verdict | None
    """It is None for an error, which has no reward, not a reward of 0."""
    error: str | None
    stop: str | None
    """It says why the episode ended. It is None if an error cut the episode short."""
    turns: int
    tool_calls: Amount
    api_calls: int
    seconds: Figure
    usage: dict[str, Amount | None]
    folder: str
    """This is the episode's folder, from the run's."""
    submission: dict[str, str]
    """It gives the path of each graded file, from the run's folder."""
    versions: dict[str, str | None]

    @classmethod
    def read(cls, record: Record, place: object) -> Self:
        """Return the row that was saved as this record. `place` is what an error calls it."""
        require_format(record, FORMAT, place, oldest=1)
        if record["format"] == 1:
            record = _from_format_1(record)
        row_fields = {name: value for name, value in record.items() if name not in _VERDICT_FIELDS}
        row = checked(cls, row_fields | {"verdict": None}, place)
        is_graded = record.get("reward") is not None and record.get("solved") is not None
        has_error = row.error is not None
        if is_graded == has_error:
            raise InputError(printable(f"{place}: it needs either a grade or an error"))
        if is_graded:
            row.verdict = _read_verdict(record, place)
        elif record.get("checks") or record.get("pieces"):
            raise InputError(printable(f"{place}: an error has no checks and no pieces"))
        return row

    @classmethod
    def of(
        cls,
        task: Task,
        digest: str,
        repeat: int,
        settings: Settings,
        transcript: Transcript,
        outcome: Verdict | str,
    ) -> Self:
        """Return the row of an episode that has ended. The outcome is its grade, or an error's message."""
        is_metered = settings.harness in _METERED_HARNESSES or transcript.of("usage")
        # Another's harness shows us only its calls, or its one answer.
        turns = transcript.of("turn") or transcript.of("call") or transcript.of("answer")
        folder = "/".join(transcript.folder.parts[-2:])
        submission = transcript.submission_names
        default_budget = budget_of(task, None, settings.picture_size)
        budget = settings.budget or default_budget
        row_fields = {
            "format": FORMAT,
            "task_id": task.id,
            "repeat": repeat,
            "family": task.family,
            "tier": task.tier,
            "kind": task.kind,
            "split": task.split,
            "level": task.level,
            "size": task.size,
            "task_version": task.version,
            "task_digest": digest,
            "model": settings.model,
            "harness": settings.harness,
            "isolation": settings.isolation,
            "budget": budget,
            "default_budget": default_budget,
            "effort": settings.effort,
            # A row with a stop is graded again from its submission, which an unbuilt answer lacks.
            "stop": None if transcript.has_unbuilt_answer else transcript.last("stop"),
            "turns": len(turns),
            "tool_calls": budget - transcript.last("calls_left", budget),
            "api_calls": len(transcript.of("turn")) + len(transcript.of("failed_request")),
            "seconds": transcript.last("seconds", 0),
            "usage": dict(transcript.usage if is_metered else UNKNOWN),
            "folder": folder,
            "submission": {name: f"{folder}/{file}" for name, file in submission.items()},
            "versions": versions_of(*_PACKAGES),
        }
        return checked(cls, row_fields | _outcome_fields(outcome), "its row")

    def changed(self, outcome: Verdict | str, **fields: object) -> Self:
        """Return the same episode with another outcome, and any other fields that are given."""
        return self.model_copy(update=fields | _outcome_fields(outcome))

    def regraded(self, verdict: Verdict, task_version: int) -> Self:
        """Return the row with today's verdict. `task_version` is the one that its family has today."""
        versions = self.versions | versions_of(*_GRADING_PACKAGES)
        if task_version != self.grader_version:
            versions["grader"] = str(task_version)
        return self.changed(verdict, versions=versions)

    def record(self) -> Record:
        """Return the row as it is saved."""
        record: Record = {}
        for name, value in self.model_dump(exclude={"verdict"}).items():
            if name == "error":  # The verdict's fields have their place just before it.
                record |= _verdict_record(self.verdict)
            record[name] = value
        return record

    @property
    def grader_version(self) -> int:
        """The task version whose grader gave the score. Only grading again makes it differ from its own."""
        version = self.versions.get("grader") or ""
        return int(version) if version.isdecimal() else self.task_version

    @property
    def reward(self) -> float | None:
        return self.verdict.reward if self.verdict else None

    @property
    def solved(self) -> bool:
        return self.verdict is not None and self.verdict.solved

    @property
    def text(self) -> str | None:
        """The verdict as it is printed."""
        return self.verdict.text if self.verdict else None

    @property
    def pieces(self) -> Mapping[str, Verdict]:
        """Each piece's own verdict, in a task of several."""
        if self.verdict is None or self.verdict.verdicts is None:
            return {}
        return self.verdict.verdicts

    @property
    def faults(self) -> Sequence[str]:
        """The gates and checks that it, or any piece of it, failed."""
        return self.verdict.faults if self.verdict else []


def _from_format_1(record: Record) -> Record:
    """Return an older row in today's format. A user's field whose name is now ours gets `user_` before it."""
    new_fields = {"level": None, "size": None, "default_budget": BUDGET}
    record = dict(record)
    for name in new_fields.keys() & record.keys():
        free_name = f"user_{name}"
        while free_name in record:
            free_name = f"user_{free_name}"
        record[free_name] = record[name]
    return record | new_fields | {"format": FORMAT}


def _outcome_fields(outcome: Verdict | str) -> Record:
    if isinstance(outcome, str):
        return {"verdict": None, "error": outcome}
    return {"verdict": outcome, "error": None}


def _verdict_record(verdict: Verdict | None) -> Record:
    """Return the fields that a saved row has for its verdict."""
    if verdict is None:
        return {"reward": None, "solved": None, "gates": {}, "checks": {}, "pieces": None, "verdict": None}
    fields = {"pieces": None, **verdict.to_dict(), "gates": verdict.gates}
    return {name: fields[name] for name in _VERDICT_FIELDS if name in fields} | {"verdict": verdict.text}


def _read_verdict(record: Record, place: object) -> Verdict:
    """Return a saved row's verdict. Unlike a verdict's own JSON, a row has its text and every gate."""
    saved = {name: record[name] for name in _VERDICT_FIELDS if name in record and name != "gates"}
    fields = verdict_fields(saved) | {"text": record.get("verdict") or "", "gates": record.get("gates")}
    return checked(Verdict, fields, place)
