"""Puts an estimate into words: a table by tier, what it assumes, and what could make it wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from steelenv.runner.estimate.forecast import Forecast, PlannedEpisode, forecast
from steelenv.runner.estimate.habits import LONG, SHORT, WHOLE_BUDGET, reasoning_of
from steelenv.runner.estimate.models import ModelFacts
from steelenv.runner.results.settings import Settings

_DIGITS = 2
"""An estimate is rough, so it shows only so many significant digits."""
_HEADINGS = ("tier", "episodes", "tokens in", "tokens out", "dollars")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The episodes that a run has to pay for. Only in a climb do the fewest differ from the most."""

    fewest: Sequence[PlannedEpisode]
    most: Sequence[PlannedEpisode]
    note: str = ""


def describe(plan: Plan, settings: Settings, model: ModelFacts) -> list[str]:
    """Return the lines of the estimate."""
    notes = [plan.note] if plan.note else []
    if not plan.most:
        return [*notes, "No episode is left to pay for."]
    rows = [list(_HEADINGS)]
    for tier in sorted({episode.tier for episode in plan.most}):
        low = forecast([each for each in plan.fewest if each.tier == tier], SHORT, settings, model)
        high = forecast([each for each in plan.most if each.tier == tier], LONG, settings, model)
        rows.append(_row(tier, low, high))
    low = forecast(plan.fewest, SHORT, settings, model)
    high = forecast(plan.most, LONG, settings, model)
    whole = forecast(plan.most, WHOLE_BUDGET, settings, model)
    return [
        *_table([*rows, _row("all", low, high)]),
        *notes,
        *_assumptions(settings),
        *_describe_price(low, high, settings),
        *_describe_extremes(low, high, whole, settings, model),
        "No model was called. This is no limit: --steelenv-max-cost and --steelenv-max-tokens are.",
    ]


def _row(heading: str, low: Forecast, high: Forecast) -> list[str]:
    return [
        heading,
        _range(f"{low.episodes:,}", f"{high.episodes:,}"),
        _range(_tokens(low.input_tokens), _tokens(high.input_tokens)),
        _range(_tokens(low.output_tokens), _tokens(high.output_tokens)),
        _range(_dollars(low.cost), _dollars(high.cost)),
    ]


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for heading, *cells in rows:
        aligned = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True)]
        yield "   ".join([heading.ljust(widths[0]), *aligned])


def _assumptions(settings: Settings) -> list[str]:
    short, long = reasoning_of(SHORT, settings), reasoning_of(LONG, settings)
    if settings.single_turn:
        return [
            f"A short reply is assumed to be {SHORT.answer_length:.0%} of the oracle's script, "
            f"after {short:,} tokens of reasoning; a long one, all of it after {long:,}."
        ]
    return [
        f"A short episode is assumed to see each picture once, build once, "
        f"and reason {short:,} tokens a turn.",
        f"A long one takes {LONG.looks} looks at each picture and {LONG.tries} builds, renders each build, "
        f"and reasons {long:,} tokens a turn.",
    ]


def _describe_price(low: Forecast, high: Forecast, settings: Settings) -> list[str]:
    if high.cost is None:
        return ["This model has no list price. For dollars, add --steelenv-price=IN,OUT."]
    source = f"your price of {settings.price} for a million tokens" if settings.price else "the list price"
    cached = _range(_dollars(low.cost), _dollars(high.cost))
    uncached = _range(_dollars(low.uncached_cost), _dollars(high.uncached_cost))
    if cached == uncached:
        return [f"Dollars are at {source}."]
    return [f"Dollars are at {source}, with caching. If nothing is cached: {uncached}."]


def _describe_extremes(
    low: Forecast, high: Forecast, whole: Forecast, settings: Settings, model: ModelFacts
) -> Iterator[str]:
    context = _range(_tokens(low.largest_context), _tokens(high.largest_context))
    window = f"; the model's is {model.window:,}" if model.window else ""
    yield f"The largest request needs a context of {context} tokens{window}."
    if not settings.single_turn:
        dollars = "" if whole.cost is None else f", {_dollars(whole.cost)}"
        yield (
            f"If long episodes spend their whole budgets: {_tokens(whole.input_tokens)} in, "
            f"{_tokens(whole.output_tokens)} out{dollars}, and a context of {_tokens(whole.largest_context)}."
        )


def _range(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _tokens(count: float) -> str:
    return f"{_rounded(count):,.0f}"


def _dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    rounded = _rounded(cost)
    if rounded >= 10:
        return f"${rounded:,.0f}"
    if 0 < rounded < 0.01:
        return "under $0.01"
    return f"${rounded:.2f}"


def _rounded(amount: float) -> float:
    return float(f"{amount:.{_DIGITS}g}")
