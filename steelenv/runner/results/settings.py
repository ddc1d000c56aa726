"""A run's settings are what all of its rows have in common."""

from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from steelenv.contract.pictures import MEGAPIXELS


@dataclass(frozen=True)
class Settings:
    """The settings of one run, as `run.json` keeps them. `require_resumable` says which may change."""

    model: str
    harness: str
    """It says what played the model, such as `steelenv`, `scripted`, `own` or `mcp`."""
    isolation: str
    """It names the kind of sandbox."""
    budget: int | None
    """An episode has so many tool calls. With None, it has its task's own number."""
    repeats: int = 1
    effort: str | None = None
    base_url: str | None = None
    max_seconds: float | None = None
    family: str | None = None
    split: str | None = None
    tier: str | None = None
    project: str | None = None
    """It is the job's name and not its path, so that a run can move to another machine."""
    shard: str | None = None
    penalty: float | None = None
    level: int | None = None
    """The run's tasks are fresh ones of this level, or a climb starts at it."""
    seed: int | None = None
    """It is None unless the tasks are fresh."""
    climb: bool = False
    sample: int | None = None
    sample_seed: int | None = None
    ids: list[str] | None = None
    """The run has these tasks, which its user listed."""
    model_settings: dict[str, Any] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    system: str | None = None
    """It is the text of the system prompt."""
    pictures: int | None = None
    """The model is sent only so many of the latest pictures."""
    picture_size: float = MEGAPIXELS
    single_turn: bool = False
    predictions: str | None = None
    """It is a hash of the predictions that the run grades."""
    price: str | None = None
    """It is the price that the user gave, in the place of the list price."""
    steelenv: str = field(default_factory=lambda: version("steelenv"))
    """It is the release that began the run."""
