"""Why an episode failed: a family's modes of failure, and the label that it gives one episode."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from steelenv.records import Stored


@dataclass(frozen=True, kw_only=True)
class Mode:
    """A kind of failure."""

    code: str
    """It is short, as in `P1`, and has one meaning among all the installed families."""
    name: str
    cause: str
    """It is the wider class, such as `perception` or `execution`, by which a report sums the modes."""
    definition: str
    is_unstated: bool = False
    """Whether it breaks a convention that is left unsaid on purpose, unless a family `states_conventions`."""


class Label(Stored):
    """The mode of one failure, and the evidence for it. A failure that is not understood has no mode."""

    mode: str | None = None
    evidence: str
    alternative: str | None = None
    alternative_evidence: str | None = None
    rounding: bool = False
    """Whether the sheet's rounding explains the failure. It then has no mode."""
    shape: Annotated[str, Field(pattern=r"^[-+.e\d ]+$")] | None = None
    """It has points that fix the solid, four numbers to each, so that a report can tell two alike."""
    pieces: dict[str, "Label"] = Field(default_factory=dict)
    """In a list, each piece that failed has a label of its own."""

    @property
    def heading(self) -> str:
        """The name under which a report counts it."""
        if self.mode:
            return self.mode
        return "rounding" if self.rounding else "unlabelled"
