"""Reads a user's file of JSON records, whether it is JSON Lines, one list, or one object of them by id."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from steelenv.errors import InputError

_SPACE = re.compile(r"\s*")
_OPENS_MANY_LINES = re.compile(r"\[|\{\s*\n|\{\s*\"[^\"\n]*\"\s*:\s*[\[{]\s*\n")
"""A value that starts so may span lines. Any other is a line of its own, whose damage shows only later."""


@dataclass(frozen=True, kw_only=True)
class PlacedValue:
    value: Any
    line: int
    """The value starts on this line, counted from 1."""


def json_values(text: str) -> Iterator[PlacedValue]:
    """Yield each of the JSON values that follow one another in the text. An error names its line."""
    decoder = json.JSONDecoder(object_pairs_hook=_with_no_repeated_key)
    line = 1
    end = counted = 0
    while (start := _after_space(text, end)) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            at_fault = error.lineno if _OPENS_MANY_LINES.match(text, start) else line
            raise InputError(f"line {at_fault}: this is not JSON: {error.msg.removesuffix(' at')}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {line}: {error}") from None
        yield PlacedValue(value=value, line=line)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space
    return space.end()


def _with_no_repeated_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return an object. JSON would keep only the last value of a key, and drop a prediction in silence."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise InputError(f"one object has the key {key!r:.80} twice")
    return fields
