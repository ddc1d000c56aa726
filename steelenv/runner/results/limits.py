"""A limit stops a run once it has spent so many dollars, or used so many tokens."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from steelenv.runner.results.usage import Usage


@dataclass(frozen=True)
class Limit(ABC):
    """The most that a run may spend of one thing."""

    most: float

    @abstractmethod
    def amount_in(self, usage: Usage) -> float | None:
        """Return how much of a usage counts towards it, or None if that is not known."""

    @abstractmethod
    def reason_to_stop(self, amount: float | None) -> str:
        """Return why a run that has spent so much must stop, or an empty text if it may go on."""

    def known_amount_in(self, usages: Iterable[Usage]) -> float:
        """Return the sum of the amounts that are known. One that is not must not cancel the rest."""
        return sum(self.amount_in(usage) or 0 for usage in usages)


class CostLimit(Limit):
    """This is `--steelenv-max-cost`."""

    def amount_in(self, usage: Usage) -> float | None:
        cost: float | None = usage["cost"]
        return cost

    def reason_to_stop(self, amount: float | None) -> str:
        if amount is None:
            return "an episode's cost is not known, so the cost limit cannot hold"
        if amount >= self.most:
            return f"the run has spent ${amount:.2f}, and its cost limit is ${self.most:.2f}"
        return ""


class TokenLimit(Limit):
    """This is `--steelenv-max-tokens`. It counts every token in and out, cached or not."""

    def amount_in(self, usage: Usage) -> float | None:
        if usage["input_tokens"] is None or usage["output_tokens"] is None:
            return None
        return float(usage["input_tokens"] + usage["output_tokens"])

    def reason_to_stop(self, amount: float | None) -> str:
        if amount is None:
            return "an episode's tokens were not counted, so the token limit cannot hold"
        if amount >= self.most:
            return f"the run has used {amount:,.0f} tokens, and its token limit is {self.most:,.0f}"
        return ""


def limits_of(max_cost: float | None, max_tokens: int | None) -> list[Limit]:
    """Return the limits that are set."""
    limits: list[Limit] = []
    if max_cost is not None:
        limits.append(CostLimit(max_cost))
    if max_tokens is not None:
        limits.append(TokenLimit(max_tokens))
    return limits


def reason_to_stop(limits: Iterable[Limit], spent: Usage) -> str:
    """Return why the first of these limits stops a run that has spent so much, or else an empty text."""
    for limit in limits:
        if reason := limit.reason_to_stop(limit.amount_in(spent)):
            return reason
    return ""
