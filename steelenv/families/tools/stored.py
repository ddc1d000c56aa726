"""A key that is a dataclass, as a versioned line of JSON."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from steelenv.errors import InputError, first_fault, printable
from steelenv.families.tools.submissions import require_file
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
        raise InputError(printable(f"{place}: {first_fault(error)}"[:400])) from None
    return found


def read(kind: type[T], path: Path, version: int) -> T:
    require_format(fields := parse(require_file(path, MOST_BYTES).read_bytes(), path), version, path)
    return from_fields(kind, fields, path)


@cache
def _adapter(kind: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
