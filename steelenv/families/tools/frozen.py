"""A frozen list that holds each task's whole key."""

import json
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from steelenv.families.tools.stored import fields_of
from steelenv.jobs.manifest import json_by_rows

DATA = Path(__file__).parents[2] / "data"
FORMAT = 1

T = TypeVar("T")


def frozen_text(version: int, tasks: Iterable[tuple[str, str, object]]) -> str:
    """From each task's id, kind and key."""
    rows = [{"id": name, "kind": kind, "key": fields_of(key)} for name, kind, key in tasks]
    return json_by_rows({"format": FORMAT, "version": version, "tasks": rows})


@cache
def thawed(path: Path, new_task: Callable[[str, str, Any, int], T]) -> tuple[T, ...]:
    listed = json.loads(path.read_bytes())
    return tuple(new_task(row["id"], row["kind"], row["key"], listed["version"]) for row in listed["tasks"])
