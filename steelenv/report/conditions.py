"""Turns the settings that bear on a score into short texts, which keep rows of the leaderboard apart."""

import hashlib
import json
from typing import Any

from pydantic import Field

from steelenv.contract.pictures import MEGAPIXELS
from steelenv.records import Stored
from steelenv.runner.results.secrets import redacted

SYSTEM = "system prompt"
"""This condition has the hash of a run's system prompt."""
_LONGEST_SETTING = 20
"""A setting of more characters is shown by its hash, since it would crowd a table, and may hold a secret."""
_HASH_DIGITS = 8
"""So many tell any two settings of one report apart."""


class ScoredSettings(Stored):
    """The settings in `run.json` that bear on a score, and that no row holds.

    An older run lacks some, and counts as having the defaults. The price and the choice of tasks are not
    here, since they change no episode.
    """

    base_url: str | None = None
    max_seconds: int | float | None = None
    penalty: int | float | None = None
    model_settings: dict[str, Any] = Field(default_factory=dict)
    headers: dict[str, str] = Field(default_factory=dict)
    system: str | None = None
    pictures: int | None = None
    picture_size: float = MEGAPIXELS
    single_turn: bool = False
    harness: str | None = None

    def conditions(self) -> dict[str, str]:
        """Return the text of each setting that is not the default, by name."""
        plain = {
            "base_url": self.base_url,
            "max_seconds": self.max_seconds,
            "penalty": self.penalty,
            "pictures": self.pictures,
        }
        conditions = {name: str(value) for name, value in plain.items() if value is not None}
        for name, value in self.model_settings.items():
            conditions[name] = setting_text(_whole_if_possible(value))
        for name, value in self.headers.items():
            # A secret is saved as `[redacted]`, so only its name counts. A name's case means nothing.
            conditions[f"header {name.lower()}"] = setting_text(value)
        if self.system is not None:
            conditions[SYSTEM] = short_hash(self.system)
        if self.picture_size != MEGAPIXELS:
            conditions["picture size"] = f"{self.picture_size:g} MP"
        if self.single_turn and self.harness != "single-turn":  # or the harness would say it twice
            conditions["turns"] = "1"
        return conditions


def setting_text(value: object) -> str:
    """Return a short, plain value as it is, and any other as a hash."""
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    if isinstance(value, str | int | float) and len(text) <= _LONGEST_SETTING and text == redacted(text):
        return text
    return short_hash(text)


def short_hash(text: str) -> str:
    return f"#{hashlib.sha256(ascii(text).encode()).hexdigest()[:_HASH_DIGITS]}"


def _whole_if_possible(value: object) -> object:
    """Return 1 for 1.0, since a temperature is the same whichever way it was typed."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
