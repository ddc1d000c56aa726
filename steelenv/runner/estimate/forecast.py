"""Adds up the requests of many episodes, and prices them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from steelenv.runner.estimate.habits import Habits
from steelenv.runner.estimate.models import ModelFacts
from steelenv.runner.estimate.requests import Request, requests_of
from steelenv.runner.estimate.work import Work
from steelenv.runner.results.settings import Settings

_BAND = 8000
"""Looking up a price is slow, so requests are priced together if they are in one band of so many tokens.
The lengths at which list prices rise, such as 200,000, are multiples of it."""


@dataclass(frozen=True, kw_only=True)
class PlannedEpisode:
    """An episode that is still to be paid for."""

    tier: str
    work: Work
    turns_taken: int = 0
    """A resumed run has paid for so many of its requests already."""


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """What some episodes take in all. A cost is in dollars, and is None if the price is not known."""

    episodes: int
    input_tokens: float
    output_tokens: float
    cost: float | None
    uncached_cost: float | None
    """It is the cost from a server that caches nothing."""
    largest_context: float
    """It is the tokens of the largest request, with its reply."""


def forecast(
    episodes: Sequence[PlannedEpisode], habits: Habits, settings: Settings, model: ModelFacts
) -> Forecast:
    """Return what the episodes take of a model with these habits."""
    requests = []
    for episode in episodes:
        whole = list(requests_of(episode.work, habits, settings, model))
        # An episode that has outlasted the assumed turns still has to end.
        requests += whole[episode.turns_taken :] or whole[-1:]
    return Forecast(
        episodes=len(episodes),
        input_tokens=sum(request.input for request in requests),
        output_tokens=sum(request.output for request in requests),
        cost=_cost_of(requests, model, is_cached=True),
        uncached_cost=_cost_of(requests, model, is_cached=False),
        largest_context=max((request.input + request.output for request in requests), default=0),
    )


def _cost_of(requests: Iterable[Request], model: ModelFacts, is_cached: bool) -> float | None:
    if model.cost_of is None:
        return None
    bands = defaultdict(list)
    for request in requests:
        bands[request.input // _BAND].append(request)
    cost = 0.0
    for band in bands.values():
        # Rounding down keeps the cache's tokens from adding up to more than the input.
        mean = {
            "input_tokens": round(fmean(request.input for request in band)),
            "output_tokens": round(fmean(request.output for request in band)),
            "cache_read_tokens": int(fmean(request.cache_read for request in band)) if is_cached else 0,
            "cache_write_tokens": int(fmean(request.cache_write for request in band)) if is_cached else 0,
        }
        cost += len(band) * (model.cost_of(mean) or 0)
    return cost
