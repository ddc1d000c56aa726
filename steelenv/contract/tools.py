"""The tools that an attempt offers an agent, and what they reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from steelenv.contract.tasks import Files

BUDGET = 32
"""An episode has this many calls unless its family or its user gives another number."""


@dataclass(frozen=True)
class Reply:
    """What a tool call gives back."""

    text: str
    images: tuple[bytes, ...] = ()
    """Each is a PNG file."""
    is_error: bool = False
    fault: str = field(default="", compare=False, repr=False)
    """It says in one line what went wrong. The transcript keeps it for a report, and no agent is shown it."""


@dataclass(frozen=True, kw_only=True)
class Tool:
    """One tool. The episode checks a call's arguments against the schema before it calls `run` with them."""

    name: str
    description: str
    run: Callable[..., Reply]
    properties: Mapping[str, Any] = field(default_factory=dict)
    """It has a JSON schema for each argument."""
    required: tuple[str, ...] = ()
    only_looks: bool = False
    """Whether its calls leave the submission as it is, so that a replay need not run them."""
    draws: bool = False
    """Whether it is there to give a picture. An episode that has no pictures does not offer it."""
    picture_arguments: tuple[str, ...] = ()
    """These optional arguments ask for a picture beside its text. An episode that has none drops them."""
    takes_megapixels: bool = False
    """Whether `run` is also given the keyword `megapixels`, the size at which to draw. Any other tool's
    pictures are shrunk if the episode's size is under the default."""

    def without_pictures(self) -> "Tool":
        """Return the tool less its `picture_arguments`."""
        kept = {name: each for name, each in self.properties.items() if name not in self.picture_arguments}
        return replace(self, properties=kept)

    @property
    def schema(self) -> dict[str, Any]:
        """The tool as a model's provider takes it."""
        parameters = {
            "type": "object",
            "properties": dict(self.properties),
            "required": list(self.required),
            "additionalProperties": False,
        }
        return {"name": self.name, "description": self.description, "parameters": parameters}


class Attempt(Protocol):
    """One try at a task. A tool that raises must leave it unchanged."""

    @property
    def tools(self) -> Sequence[Tool]:
        """The tools, less `submit`, which every episode has."""

    @property
    def submission(self) -> Files:
        """All of the attempt's state: what is graded, and what it can be opened again from."""
