"""Tasks that are made from a key alone: in a frozen list that holds each whole key, and in a run's folder."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from steelenv.families.tools.stored import fields_of
from steelenv.jobs.manifest import json_by_rows
from steelenv.runner.family import Files

DATA = Path(__file__).parents[2] / "data"
FORMAT = 1

T = TypeVar("T")


@dataclass(frozen=True)
class FrozenTask:
    id: str
    kind: str
    fields: Mapping[str, Any] = field(repr=False, compare=False)
    """Its key's, as they are frozen."""
    version: int = field(repr=False)
    split: str = "test"

    def notes(self) -> Files:
        return {}


@dataclass(frozen=True)
class TaskFolder:
    """Its digest is of everything in it."""

    key_file: ClassVar[str]
    folder: Path
    tier: str

    @property
    def keys(self) -> list[Path]:
        return [self.folder / self.key_file]

    def files(self) -> Files | None:
        paths = [path for path in self.folder.glob("[!.]*") if path.name != "task.json" and path.is_file()]
        return (
            {path.name: path.read_bytes() for path in paths} if self.folder / "prompt.md" in paths else None
        )


def frozen_text(version: int, tasks: Iterable[tuple[str, str, object]]) -> str:
    """From each task's id, kind and key."""
    rows = [{"id": name, "kind": kind, "key": fields_of(key)} for name, kind, key in tasks]
    return json_by_rows({"format": FORMAT, "version": version, "tasks": rows})


@cache
def thawed(path: Path, new_task: Callable[[str, str, Any, int], T]) -> tuple[T, ...]:
    listed = json.loads(path.read_bytes())
    return tuple(new_task(row["id"], row["kind"], row["key"], listed["version"]) for row in listed["tasks"])
