"""An agent's options are what a run's flags say of how its model is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelenv.contract.pictures import MEGAPIXELS


@dataclass(frozen=True, kw_only=True)
class AgentOptions:
    """Each field stands for a flag, and is empty if that was not given."""

    base_url: str | None = None
    effort: str | None = None
    model_settings: Mapping[str, Any] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    system: str | None = None
    """It is the text of the system prompt."""
    pictures: int | None = None
    """The model is sent only so many of the latest pictures."""
    picture_size: float = MEGAPIXELS
    single_turn: bool = False
    isolation: str = "full"
    """It names the run's sandbox, which says whether a command is confined."""
    hidden: tuple[Path, ...] = ()
    """These hold keys of this run, which a command must not read: its folder, and a user's job."""
