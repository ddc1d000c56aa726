"""A saved row and its label, checked as they are read. A run's folder may have come from anyone."""

from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from steelenv.errors import InputError, first_fault, printable
from steelenv.runner.results.files import Record

Amount = Annotated[float, Field(ge=0, le=1e15)]


class Stored(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Check(Stored):
    passed: bool
    measured: float | None = None
    limit: float | None = None
    where: str = ""


class PieceGrade(Stored):
    reward: Annotated[float, Field(ge=0, le=1)]
    solved: bool
    gate: str | None
    reason: str
    checks: dict[str, Check]

    @property
    def failed(self) -> list[str]:
        return [self.gate] if self.gate else [name for name, check in self.checks.items() if not check.passed]


class Row(Stored):
    task_id: str
    repeat: int
    family: str
    tier: str
    kind: str
    split: str
    task_version: int
    task_digest: str
    model: str
    harness: str
    isolation: str
    budget: int
    effort: str | None
    reward: Annotated[float, Field(ge=0, le=1)] | None
    solved: bool | None
    gates: dict[str, bool | None]
    checks: dict[str, Check]
    pieces: dict[str, PieceGrade] | None = None
    figures: dict[str, Amount] | None = None
    """Of a family whose reward is no share of checks."""
    facets: dict[str, str] = Field(default_factory=dict)
    details: list[dict[str, str | int | float]] = Field(default_factory=list)
    verdict: str | None
    error: str | None
    stop: str | None
    tool_calls: Amount
    seconds: Amount
    usage: dict[str, Amount | None]
    folder: str
    submission: dict[str, str]
    versions: dict[str, str | None]

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if (self.error is None) == (self.reward is None or self.solved is None):
            raise ValueError("it needs either a grade or an error")
        if self.error is not None and (self.pieces or self.checks):
            raise ValueError("an error has no checks and no pieces")
        return self

    @property
    def failed(self) -> list[str]:
        """The gates and checks that it, or any piece of it, failed."""
        gates = [name for name, passed in self.gates.items() if passed is False]
        gates += [piece.gate for piece in (self.pieces or {}).values() if piece.gate]
        return [*dict.fromkeys(gates), *(name for name, check in self.checks.items() if not check.passed)]


class Label(Stored):
    mode: str | None = None
    evidence: str
    alternative: str | None = None
    alternative_evidence: str | None = None
    rounding: bool = False
    """Whether the sheet's rounding explains the failure. It then has no mode."""
    shape: Annotated[str, Field(pattern=r"^[-+.e\d ]+$")] | None = None
    """Points that fix the solid, four numbers to each."""
    pieces: dict[str, "Label"] = Field(default_factory=dict)
    """In a list, of each piece that failed."""

    @property
    def heading(self) -> str:
        return self.mode or ("rounding" if self.rounding else "unlabelled")


T = TypeVar("T", bound=Stored)


def checked(kind: type[T], record: Record, place: object) -> T:
    try:
        return kind.model_validate(record)
    except ValidationError as error:
        raise InputError(printable(f"{place}: {first_fault(error)}"[:400])) from None
