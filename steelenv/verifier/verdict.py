"""What the verifier answers, and the limits that it holds a solid to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from steelenv.errors import InputError

GATES = ("builds", "single_solid", "valid_solid", "no_blind_holes", "has_features")
CHECKS = (
    "thickness",
    "outline_bbox",
    "outline_shape",
    "hole_count",
    "hole_diameters",
    "hole_positions",
    "volume",
)

EPSILON = 1e-6
"""A value this far past its limit is on it."""


@dataclass(frozen=True)
class Limits:
    bbox: float
    outline: float
    position: float
    thickness: float = 0.5
    diameter: float = 0.2
    volume: float = 3.0


_TABLE, _DRAWING = Limits(bbox=0.5, outline=1.0, position=0.5), Limits(bbox=1.6, outline=1.6, position=1.6)
TIERS = dict.fromkeys(("L0", "L1"), _TABLE) | dict.fromkeys(
    ("L3", "L4", "L5", "L6", "H1", "H2", "H3", "H4"), _DRAWING
)


def limits_of(tier: str) -> Limits:
    if tier not in TIERS:
        raise InputError(f"there is no tier {tier!r}; the tiers are {', '.join(TIERS)}")
    return TIERS[tier]


@dataclass(frozen=True)
class Check:
    """One check's worst deviation: in millimetres, but per cent for the volume and holes for their count.

    It is infinite where there was nothing to compare.
    """

    name: str
    measured: float
    limit: float
    where: str = ""
    expected: int | None = None
    found: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "measured", float(self.measured)
        )  # NumPy's floats give bools that are no JSON

    @property
    def passed(self) -> bool:
        return self.measured <= self.limit + EPSILON

    def __str__(self) -> str:
        if self.expected is not None or math.isinf(self.measured):
            return f"{self.name}: {self.where}"
        amount = f"{self.measured:.2f}"
        if not self.passed and float(amount) <= self.limit:
            amount = f"{self.measured:.6f}".rstrip("0")
        unit = "%" if self.name == "volume" else "mm"
        return f"{self.name}: {self.where}: {amount} {unit} off (limit {self.limit:g})"

    def to_dict(self) -> dict[str, Any]:
        measured = round(self.measured, 6) if math.isfinite(self.measured) else None
        counts = {} if self.expected is None else {"expected": self.expected, "found": self.found}
        return {
            "passed": self.passed,
            "measured": measured,
            "limit": self.limit,
            "where": self.where,
            **counts,
        }


@dataclass(frozen=True)
class Verdict:
    """The grade of one solid against one piece. A failed gate leaves no checks."""

    checks: Mapping[str, Check] = field(default_factory=dict)
    gate: str | None = None
    reason: str = ""
    """Why the gate failed."""

    @property
    def failed(self) -> frozenset[str]:
        return frozenset(name for name, check in self.checks.items() if not check.passed)

    @property
    def gates(self) -> dict[str, bool | None]:
        """Whether each gate passed; None for one that was not reached."""
        stop = GATES.index(self.gate) if self.gate else len(GATES)
        return {name: None if index > stop else index < stop for index, name in enumerate(GATES)}

    @property
    def reward(self) -> float:
        return (len(self.checks) - len(self.failed)) / len(CHECKS)

    @property
    def solved(self) -> bool:
        return self.reward == 1

    def __str__(self) -> str:
        if self.gate:
            return f"0/7, stopped at a gate\n{self.gate}: {self.reason}"
        faults = [str(check) for check in self.checks.values() if not check.passed]
        return "\n".join([f"{7 - len(faults)}/7, {'not ' * bool(faults)}solved", *faults])

    def __repr__(self) -> str:
        """What pytest shows for a failed `assert verdict.solved`."""
        return f"<Verdict {'; '.join(str(self).splitlines())}>"

    def to_dict(self) -> dict[str, Any]:
        """The verdict as plain data for JSON."""
        return {
            "format": 1,
            "reward": self.reward,
            "solved": self.solved,
            "gate": self.gate,
            "reason": self.reason,
            "failed": [name for name in CHECKS if name in self.failed],
            "checks": {name: check.to_dict() for name, check in self.checks.items()},
        }


def worst(*checks: Check) -> Check:
    """Of several findings under one check, the one furthest towards or past its limit."""
    return max(checks, key=lambda check: check.measured / check.limit)


def near(**coordinates: float) -> str:
    return "near " + " ".join(f"{axis}={round(round(value, 4))}" for axis, value in coordinates.items())
