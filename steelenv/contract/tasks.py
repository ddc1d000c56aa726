"""A task is data: a header and files. One class serves frozen, fresh, saved and exported tasks."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelenv.contract.discovery import family_named

Files = Mapping[str, bytes]
"""Files are plain bytes by name. A name has no folder in it."""

SPLITS = ("test", "ext", "shop", "train")
PROMPT = "prompt.md"
DRAWING = "drawing.pdf"
"""A report shows the pages of a given file that has this name."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """One task. Its files are made each time that they are read, so listing tasks costs nothing.

    A maker that is slow keeps its own cache. One that is a `functools.partial` can be pickled.
    """

    id: str
    """It names the task's folder in a run, so it holds only letters, digits and `_ . + -`."""
    family: str
    tier: str
    kind: str
    """It is the family's own finer class, such as `plate` or `hard`, by which a report slices its scores."""
    split: str
    version: int = field(repr=False)
    """It is the version that its family had when the task was made."""
    level: int | None = field(default=None, repr=False)
    """It is None for a task that was not made at a level."""
    make_key: Callable[[], Files] = field(repr=False, compare=False)
    make_given: Callable[[], Files] = field(default=dict, repr=False, compare=False)
    make_notes: Callable[[], Files] = field(default=dict, repr=False, compare=False)
    paths: Mapping[str, Path] = field(default_factory=dict, repr=False, compare=False)
    """It says where any of the files were read from, for messages about them."""

    @property
    def key(self) -> Files:
        """The files that the task is graded against. The agent never sees them."""
        return self.make_key()

    @property
    def given(self) -> Files:
        """The files that the agent may look at, such as a drawing."""
        return self.make_given()

    @property
    def notes(self) -> Files:
        """Any other files that the family keeps with the task. They are no part of its digest."""
        return self.make_notes()

    @property
    def pieces(self) -> tuple[Any, ...]:
        """The steel pieces that the task is about, if its family has any."""
        return family_named(self.family).pieces(self)

    @property
    def size(self) -> int | None:
        """How many of its tier's units of work it has, or None if its family cannot tell."""
        return family_named(self.family).size(self)

    def place_of(self, name: str) -> str:
        """Return what a message calls one of the task's files."""
        return str(self.paths.get(name, f"{self.id}: {name}"))

    def digest(self, prompt: bytes) -> str:
        """Return a hash of the prompt, the key and the given files, which tells a changed task."""
        files = {PROMPT: prompt, **self.key, **self.given}
        lines = [f"{name} {hashlib.sha256(content).hexdigest()}\n" for name, content in sorted(files.items())]
        return hashlib.sha256("".join(lines).encode()).hexdigest()[:16]


def fresh_id(seed: int, number: int, tier: str) -> str:
    """Return an id for one of a seed's fresh tasks, which does not show the seed."""
    digest = hashlib.sha256(f"{seed} {number} {tier}".encode()).hexdigest()
    return f"T{digest[:12]}-{tier}"
