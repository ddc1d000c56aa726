"""What every row of a run has in common. A resumed run must have the same."""

from dataclasses import dataclass, field
from importlib.metadata import version


@dataclass(frozen=True)
class Settings:
    model: str
    harness: str
    isolation: str
    budget: int
    repeats: int = 1
    effort: str | None = None
    base_url: str | None = None
    max_seconds: float | None = None
    family: str | None = None
    split: str | None = None
    tier: str | None = None
    project: str | None = None
    """The job's name, not its path, so that a run can move to another machine."""
    shard: str | None = None
    penalty: float | None = None
    steelenv: str = field(default_factory=lambda: version("steelenv"))
