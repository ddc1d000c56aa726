"""Rows for the tests of training, each of which is made once."""

from functools import cache

from steelenv import make_task
from steelenv.training.rows import RowSettings, row_of


@cache
def row_at(tier, level=1, budget=None):
    """Return a row that has tools and a transcript. Do not change it."""
    return row_of(
        make_task(tier, level, seed=19), RowSettings(has_tools=True, has_transcripts=True, budget=budget)
    )


def calls_of(row):
    """Return the name and the arguments of each call in the row's transcript."""
    functions = [call["function"] for message in row["messages"] for call in message.get("tool_calls", ())]
    return [(function["name"], function["arguments"]) for function in functions]
