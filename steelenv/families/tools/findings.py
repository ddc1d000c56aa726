"""A grade that is made of yes-or-no checks and a few figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from steelenv.errors import printable

MOST_FAULTS = 4
"""That a check spells out."""


@dataclass(frozen=True)
class Finding:
    """It passes if it has no faults."""

    faults: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def measured(self) -> int:
        return len(self.faults)

    @property
    def limit(self) -> int:
        return 0

    @property
    def where(self) -> str:
        more = [f"and {len(self.faults) - MOST_FAULTS} more"] * (len(self.faults) > MOST_FAULTS)
        return printable("; ".join([*self.faults[:MOST_FAULTS], *more]))

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("passed", "measured", "limit", "where")}


@dataclass(frozen=True)
class Scorecard:
    """It is solved if it passes its gates and all of its checks."""

    reward: float
    summary: str
    checks: Mapping[str, Finding]
    figures: Mapping[str, float]
    gates: Mapping[str, bool | None] = field(default_factory=dict)
    facets: Mapping[str, str] = field(default_factory=dict)
    """What a report groups its figures by."""
    details: Sequence[Mapping[str, str | float]] = ()
    """The rows of a table."""

    @property
    def gate(self) -> str | None:
        return next((name for name, passed in self.gates.items() if passed is False), None)

    @property
    def reason(self) -> str:
        return self.summary if self.gate else ""

    @property
    def failed(self) -> frozenset[str]:
        return frozenset(name for name, check in self.checks.items() if not check.passed)

    @property
    def solved(self) -> bool:
        return not (self.gate or self.failed)

    def label(self, modes: Mapping[str, str]) -> dict[str, str]:
        """The mode of the first of these checks that it fails."""
        if check := next((name for name in modes if name in self.failed), None):
            return {"mode": modes[check], "evidence": f"{check}: {self.checks[check].where}"}
        return {"evidence": "it passes every check now"}

    def __str__(self) -> str:
        faults = (f"{name}: {check.where}" for name, check in self.checks.items() if not check.passed)
        return "\n".join([f"{self.reward:.3f}, {'not ' * (not self.solved)}solved: {self.summary}", *faults])

    def __repr__(self) -> str:
        return f"<Scorecard {'; '.join(str(self).splitlines())}>"

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            **{name: getattr(self, name) for name in ("reward", "solved", "gate", "reason")},
            "failed": [name for name in self.checks if name in self.failed],
            "checks": {name: check.to_dict() for name, check in self.checks.items()},
            "figures": {name: round(value, 6) for name, value in self.figures.items()},
            "facets": dict(self.facets),
            "details": list(map(dict, self.details)),
        }
