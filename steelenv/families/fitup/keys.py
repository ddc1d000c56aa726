"""All that a fit-up task is made from, and graded against."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from steelenv.erection.bay import Bay, Drawing, Error
from steelenv.erection.pose import Pose
from steelenv.erection.tolerances import broken_rules
from steelenv.errors import InputError, printable
from steelenv.families.fitup.causes import CAUSES
from steelenv.families.tools import stored

KEY = "fitup.json"
FORMAT = 1


class Fault(NamedTuple):
    cause: str
    part: str
    errors: tuple[Error, ...]

    def __str__(self) -> str:
        return f"{self.cause} at {self.part}"


class Par(NamedTuple):
    """What the expert spent. It is stored, so that a better expert changes no old grade."""

    actions: int
    bill: int


@dataclass(frozen=True)
class Key:
    seed: int
    """Of the instruments' noise."""
    symptom: str
    drawing: Drawing
    faults: tuple[Fault, ...]
    herring: Fault | None
    par: Par

    @classmethod
    def read(cls, path: Path) -> "Key":
        key = stored.read(cls, path, FORMAT)
        try:
            if not key.faults or key.par.actions < 1 or not 2 <= key.drawing.rows <= 12:
                raise ValueError("its faults, par or rows")
            if odd := [each for each in key.faults if each.part not in CAUSES[each.cause].parts]:
                raise ValueError(odd[0])
            _ = Pose(key.built).misfits, list(broken_rules(key.built))
            if key.drawing.change.size not in ("length", "infill") or not 0 < key.drawing.revision < 4:
                raise ValueError("its revisions")
        except (LookupError, AttributeError, ValueError, TypeError, ArithmeticError) as error:
            raise InputError(printable(f"{path}: its parts do not agree ({error})"[:400])) from None
        return key

    def text(self) -> bytes:
        return stored.text_of(self, FORMAT)

    @cached_property
    def built(self) -> Bay:
        """As the agent finds it."""
        return self.without()

    def without(self, *undone: Fault) -> Bay:
        kept = (each for each in (*self.faults, self.herring) if each and each not in undone)
        return self.drawing.bay.plus(error for each in kept for error in each.errors)
