"""Finds a model's list price and context window from its name, with no key and no connection."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from steelenv.runner.agents.servers import ServedModel
from steelenv.runner.results.prices import Price
from steelenv.runner.results.usage import TOKENS, Usage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_SELLERS = {"gemini": "google", "vertex": "google", "bedrock": "aws"}
"""The `genai-prices` package knows these providers by other names."""
_GEMINI_PICTURE_TOKENS = 1120
"""Gemini reads a picture of any size as so many tokens, at its default resolution."""


@dataclass(frozen=True, kw_only=True)
class ModelFacts:
    """What an estimate needs to know of a model. Each is None if it is not known."""

    cost_of: Callable[[Usage], float | None] | None = None
    """It gives the dollars of one request, whose length may set their rate."""
    window: int | None = None
    picture_tokens: int | None = None
    """Every picture takes so many, whatever its size."""


def facts_of(model: ServedModel, price: Price | None) -> ModelFacts:
    """Return the facts of a model. A price that the user gives takes the place of the list price."""
    listing = _listing(model)
    cost_of = price.cost_of if price else None
    if listing and not price:
        cost_of = partial(_list_cost, listing)
    return ModelFacts(
        cost_of=cost_of,
        window=listing.model.context_window if listing else None,
        picture_tokens=_GEMINI_PICTURE_TOKENS if "gemini" in model.name.lower() else None,
    )


def _listing(model: ServedModel) -> "PriceCalculation | None":
    """Look the model up as pydantic-ai does for a run: by its server's address, and then by its provider."""
    import genai_prices

    one_token = genai_prices.Usage(input_tokens=1)
    if model.url:
        with suppress(LookupError):
            return genai_prices.calc_price(one_token, model.name, provider_api_url=model.url)
    seller = _SELLERS.get(model.provider.name, model.provider.name)
    with suppress(LookupError):
        return genai_prices.calc_price(one_token, model.name, provider_id=seller)
    return None


def _list_cost(listing: "PriceCalculation", usage: Usage) -> float:
    import genai_prices

    tokens = genai_prices.Usage(**{name: usage[name] for name in TOKENS})
    return float(listing.model_price.calc_price(tokens)["total_price"])
