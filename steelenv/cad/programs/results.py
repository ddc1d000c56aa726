"""What the programs send back about marked pieces. A script's process loads it, so it has no grader."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MarkedSolids:
    """This is what a script left under each mark."""

    breps: dict[str, bytes]
    faults: dict[str, str]
    """It says why each of the other marks has no solid."""


@dataclass(frozen=True)
class Inspection:
    """This is what is found in one solid without a key."""

    is_sound: bool
    """Whether it passes the gates that need no key."""
    text: str


@dataclass(frozen=True, kw_only=True)
class Member:
    """A member is one beam, column, brace or plate of an IFC model, with its solid as BREP text."""

    number: int
    """This is its number in the file, as in #1876."""
    mark: str
    profile: str
    grade: str
    fault: str = ""
    """It says why the member can give no key."""
    warning: str = ""
    brep: bytes = b""
    """Its flanges are parallel here, as they are in a key."""
    size: str = ""
    """Like members have the same text here, which gives their volume and area."""


@dataclass(frozen=True, kw_only=True)
class AssemblySolids:
    """These are the members of one assembly of an IFC model, as it places them."""

    mark: str
    marks: list[str]
    breps: list[bytes]
    fault: str = ""
    """It says why a member cannot be built, and then there are no solids."""


@dataclass(frozen=True, kw_only=True)
class ModelSolids:
    members: list[Member]
    assemblies: list[AssemblySolids]
    passed_over: int


@dataclass(frozen=True, kw_only=True)
class Recognition:
    """A recognition is the NC1 text of a solid's key, or else why it has none."""

    nc1: str = ""
    fault: str = ""
