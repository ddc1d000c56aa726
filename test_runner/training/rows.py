"""Rows for the tests of training, each of which is made once."""

import base64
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


def pictures_of(row):
    """Return the PNG file of each picture in the row's transcript. TRL finds one only inside its reply."""
    replies = [message["content"] for message in row["messages"] if message["role"] == "tool"]
    urls = [part["image"] for reply in replies if isinstance(reply, list) for part in reply[1:]]
    return [base64.b64decode(url.removeprefix("data:image/png;base64,"), validate=True) for url in urls]
