"""A shop order holds the facts that every sheet of a job repeats."""

from dataclasses import dataclass

from steelenv.drawings.styles import Style
from steelenv.drawings.units import MILLIMETRES


@dataclass(frozen=True)
class Revision:
    name: str
    date: str
    reason: str


@dataclass(frozen=True)
class ShopOrder:
    job: str
    """The job's name, which is a letter and then its number."""
    project: str
    place: str
    customer: str
    drawn_by: str
    checked_by: str
    bolt: float
    """The diameter of the job's usual bolt."""
    style: Style
    revisions: tuple[Revision, ...]
    """The revisions so far, the oldest first."""

    @property
    def usual_hole(self) -> float:
        """Return the diameter of a standard hole for the usual bolt."""
        return self.style.units.standard_hole(self.bolt)

    @property
    def defaults(self) -> dict[str, str]:
        """Return what holds unless a sheet notes otherwise, by its heading. The usual hole comes first."""
        units = self.style.units
        hole, bolt = units.size(self.usual_hole), units.size(self.bolt)
        if units is MILLIMETRES:
            return {
                "HOLES": f"Ø{hole}",
                "BOLTS": f"M{bolt} 8.8",
                "CLEANING": "St 2",
                "PAINT": "1 COAT",
                # A metric shop may be used to the first angle, in which the plan lies below the elevation.
                "PROJECTION": "3RD ANGLE",
                "UNITS": "DIMENSIONS IN mm",
            }
        return {
            "HOLES": f'{hole}"',
            "BOLTS": f'{bolt}" A325N',
            "ELECTRODE": "E70XX",
            "CLEANING": "SSPC-SP2",
            "PAINT": "1 S/C",
        }
