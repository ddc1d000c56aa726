"""A key that is a dataclass, as a versioned line of JSON."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from steelenv.errors import InputError, printable
from steelenv.families.tools.submissions import require_file
from steelenv.runner.family import Files
from steelenv.runner.results.files import parse, require_format

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")
MOST_BYTES = 1_000_000


def fields_of(key: object) -> dict[str, Any]:
    kind: type = type(key)
    return dict(_adapter(kind).dump_python(key, mode="json"))


def text_of(key: object, version: int) -> bytes:
    return json.dumps({"format": version, **fields_of(key)}).encode() + b"\n"


def from_fields(kind: type[T], fields: Mapping[str, Any], place: object) -> T:
    from pydantic import ValidationError

    try:
        found: T = _adapter(cast(type, kind)).validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
        raise InputError(printable(f"{place}: {cause}"[:400])) from None
    return found


def read(kind: type[T], path: Path, version: int) -> T:
    require_format(fields := parse(require_file(path, MOST_BYTES).read_bytes(), path), version, path)
    return from_fields(kind, fields, path)


def saved_files(folder: Path) -> Files | None:
    """Of a task whose digest is of everything in its folder."""
    paths = [path for path in folder.glob("[!.]*") if path.name != "task.json" and path.is_file()]
    return {path.name: path.read_bytes() for path in paths} if folder / "prompt.md" in paths else None


@cache
def _adapter(kind: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
