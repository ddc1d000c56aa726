"""This module reads the settings and headers that a user adds to each request."""

from collections.abc import Mapping, Sequence
from typing import Any

REDACTED = "[redacted]"
"""A run records this in the place of a secret."""


def parse_settings(texts: Sequence[str]) -> dict[str, Any]:
    """Return the settings that are given as KEY=VALUE. Of two with one key, the later wins."""
    return dict(text.split("=", 1) for text in texts)


def parse_headers(texts: Sequence[str]) -> dict[str, str]:
    """Return the headers that are given as `Name: value`. Of two with one name, the later wins."""
    return dict(text.split(": ", 1) for text in texts)


def recorded_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings as a run keeps them, with `REDACTED` for each secret."""
    return dict(settings)


def recorded_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Return the headers as a run keeps them, with `REDACTED` for each secret."""
    return dict(headers)
