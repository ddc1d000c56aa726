"""One row of `results.jsonl`."""

from functools import cache
from importlib.metadata import PackageNotFoundError, version

from steelenv.runner.family import Grade, Task
from steelenv.runner.results.files import Record
from steelenv.runner.results.settings import Settings
from steelenv.runner.results.transcript import Transcript
from steelenv.runner.results.usage import UNKNOWN

FORMAT = 1
_GRADER = ("steelenv", "cadquery", "cadquery-ocp")
_LIBRARIES = (*_GRADER, "pydantic-ai-slim")


def row(
    task: Task, digest: str, repeat: int, settings: Settings, transcript: Transcript, outcome: Grade | str
) -> Record:
    is_metered = settings.harness in ("steelenv", "scripted", "inspect") or transcript.of("usage")
    folder = "/".join(transcript.folder.parts[-2:])
    return {
        "format": FORMAT,
        "task_id": task.id,
        "repeat": repeat,
        "family": task.family,
        "tier": task.tier,
        "kind": task.kind,
        "split": task.split,
        "task_version": task.version,
        "task_digest": digest,
        "model": settings.model,
        "harness": settings.harness,
        "isolation": settings.isolation,
        "budget": settings.budget,
        "effort": settings.effort,
        **outcome_of(outcome),
        "stop": transcript.last("stop"),
        "turns": len(transcript.of("turn") or transcript.of("call")),
        "tool_calls": settings.budget - transcript.last("calls_left", settings.budget),
        "api_calls": len(transcript.of("turn")) + len(transcript.of("failed_request")),
        "seconds": transcript.last("seconds", 0),
        "usage": transcript.usage if is_metered else UNKNOWN,
        "folder": folder,
        "submission": {name: f"{folder}/{file}" for name, file in transcript.last("submission", {}).items()},
        "versions": {name: _version(name) for name in _LIBRARIES},
    }


def outcome_of(outcome: Grade | str) -> Record:
    """The outcome is a grade, or an error's message. An error has no reward, not a reward of 0."""
    grade = None if isinstance(outcome, str) else outcome
    fields = grade.to_dict() if grade else {}
    return {
        "reward": grade and grade.reward,
        "solved": grade and grade.solved,
        "gates": dict(grade.gates) if grade else {},
        "checks": fields.get("checks", {}),
        "pieces": fields.get("pieces"),
        **{name: fields[name] for name in ("figures", "facets", "details") if name in fields},
        "verdict": grade and str(grade),
        "error": None if grade else outcome,
    }


def grader_versions() -> dict[str, str | None]:
    return {name: _version(name) for name in _GRADER}


@cache
def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:  # conda names some of them otherwise
        return None
