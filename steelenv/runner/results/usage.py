"""Tokens and dollars. What is not known is None, and stays None in any sum."""

from collections.abc import Iterable, Mapping
from typing import Any

TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
FIELDS = (*TOKENS, "cost")

Usage = Mapping[str, Any]
UNKNOWN: Usage = dict.fromkeys(FIELDS)


def total(usages: Iterable[Usage]) -> Usage:
    usages = list(usages)
    columns = {name: [usage[name] for usage in usages] for name in FIELDS}
    return {name: None if None in column else round(sum(column), 9) for name, column in columns.items()}
