"""A user gives the price of a model that has no list price, or that is paid for at another."""

import math
import re
from dataclasses import astuple, dataclass
from typing import Self

from steelenv.errors import InputError, printable
from steelenv.runner.results.usage import Usage

MILLION = 1_000_000
_AMOUNT = re.compile(r"\$?([0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?)\$?")
"""It must start with a digit, since a shell leaves only `.50` of an unquoted `$3.50`."""
_FORM = (
    "give IN,OUT or IN,OUT,CACHE_READ,CACHE_WRITE in dollars for a million tokens, "
    "as in 0.5,1.5, and quote any $ from the shell"
)


@dataclass(frozen=True, kw_only=True)
class Price:
    """Each is in US dollars for a million tokens. A cache's price that is None is that of any input."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the price that `--steelenv-price` gives. `str` of a price is such a text."""
        names = ("input", "output", "cache_read", "cache_write")
        amounts = _amounts_in(text)
        if not 2 <= len(amounts) <= len(names):
            raise InputError(printable(f"--steelenv-price: {text!r} is not a price; {_FORM}"))
        price = cls(**dict(zip(names, amounts, strict=False)))
        # No provider charges so. The prices are in another order, or have decimal commas.
        if price.cache_read is not None and price.cache_read > price.input:
            raise InputError(
                printable(f"--steelenv-price: in {text!r}, a cache read costs more than input; {_FORM}")
            )
        return price

    def __str__(self) -> str:
        return ",".join(repr(amount).removesuffix(".0") for amount in astuple(self) if amount is not None)

    def cost_of(self, usage: Usage) -> float | None:
        """Return the cost in dollars. A usage whose tokens are not known keeps any cost that it has."""
        if usage["input_tokens"] is None or usage["output_tokens"] is None:
            return usage.get("cost")
        read = usage.get("cache_read_tokens") or 0
        written = usage.get("cache_write_tokens") or 0
        uncached = max(usage["input_tokens"] - read - written, 0)
        millionths = (
            uncached * self.input
            + read * (self.input if self.cache_read is None else self.cache_read)
            + written * (self.input if self.cache_write is None else self.cache_write)
            + usage["output_tokens"] * self.output
        )
        return float(millionths / MILLION)


def _amounts_in(text: str) -> list[float]:
    """Return the amounts between slashes, commas or spaces, or none if any part is no amount."""
    if "/" in text:
        parts = text.split("/")
    elif "," in text:
        parts = text.split(",")
    else:
        parts = text.split()
    amounts = []
    for part in parts:
        match = _AMOUNT.fullmatch(part.strip())
        if match is None or not math.isfinite(float(match[1])):
            return []
        amounts.append(float(match[1]))
    return amounts
