"""A user gives the price of a model that has no list price."""

from dataclasses import dataclass
from typing import Self

from steelenv.runner.results.usage import Usage


@dataclass(frozen=True, kw_only=True)
class Price:
    """Each is in US dollars for a million tokens."""

    input: float
    output: float

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the price that `--steelenv-price` gives. `str` of a price is such a text."""
        first, second = text.split(",")
        return cls(input=float(first), output=float(second))

    def __str__(self) -> str:
        return f"{self.input:g},{self.output:g}"

    def cost_of(self, usage: Usage) -> float | None:
        if usage["input_tokens"] is None or usage["output_tokens"] is None:
            return None
        return float(self.input * usage["input_tokens"] + self.output * usage["output_tokens"]) / 1e6
