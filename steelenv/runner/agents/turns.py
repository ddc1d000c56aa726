"""This module reads from a transcript how each of a model's turns went, and what limits they met.

A saved transcript may hold anything in any field, so whatever has the wrong type counts as absent.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from steelenv.records import Record

CUT_OFF = ("length", "max_tokens")
"""These are the reasons to stop, pydantic-ai's and Inspect's, of a reply that ran out of tokens."""
_BAD_ARGUMENTS = "Bad arguments"
"""An episode's reply begins so when a call's arguments do not fit its tool."""
_WINDOW = re.compile(
    r"context size \((\d{1,9}) tokens\)"  # llama.cpp
    r"|maximum (?:context|prompt|model) length (?:is|of) (\d{1,9})"  # vLLM, OpenAI and xAI
    r"|> (\d{1,9}) maximum"  # Anthropic
    r"|tokens allowed \((\d{1,9})\)"  # Gemini
)
_RESERVE = re.compile(
    r"requested (\d{1,9}) output tokens|is too large: (\d{1,9})"  # vLLM
    r"|(\d{1,9}) in the (?:completion|output)\)"  # an older vLLM, OpenAI and OpenRouter
)
_WINDOW_STEP = 256
"""llama.cpp rounds its context up to a multiple of this, and most other windows are one too."""
_SLACK = 2
"""Replies that fill one window end within so many tokens of each other."""


@dataclass(kw_only=True, eq=False)
class SavedTurn:
    """One reply of the model's, with the calls that it made."""

    text: str
    thinking: str
    stop_reason: str
    input_tokens: int
    """It is 0 if the server did not count, and so is `output_tokens`."""
    output_tokens: int
    calls: list[Record] = field(default_factory=list)

    @property
    def is_cut_off(self) -> bool:
        return self.stop_reason in CUT_OFF

    @property
    def is_lost(self) -> bool:
        """Whether no tool ran, since it had no call, or none whose arguments could be used."""
        return all(_text(call.get("text")).startswith(_BAD_ARGUMENTS) for call in self.calls)

    @property
    def has_broken_call(self) -> bool:
        """Whether a call's arguments are not JSON, in which case a transcript keeps them as text."""
        return any(_text(call.get("arguments")) for call in self.calls)

    @property
    def ends_in_mid_string(self) -> bool:
        """Whether its last call's arguments break off within a string."""
        try:
            json.loads(_text(self.calls[-1].get("arguments")) if self.calls else "")
        except (ValueError, RecursionError) as error:
            return str(error).startswith("Unterminated string")
        return False

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def turns_of(events: Sequence[Record]) -> list[SavedTurn]:
    turns: list[SavedTurn] = []
    for event in events:
        if event.get("event") == "turn":
            turns.append(_read_turn(event))
        elif event.get("event") == "call" and turns:
            turns[-1].calls.append(event)
    return turns


def tool_names(events: Sequence[Record]) -> list[str]:
    tools = _objects(events[0].get("tools")) if events else []
    return [_text(tool.get("name")) for tool in tools]


def stated_window(events: Sequence[Record]) -> int | None:
    """Return the size of the context, if the server named it when it refused the last request."""
    return _stated(_WINDOW, events)


def stated_reserve(events: Sequence[Record]) -> int:
    """Return the tokens that the server kept for a reply when it refused the last request, or 0.

    vLLM and OpenRouter keep the whole of `max_tokens`, however short the reply would be.
    """
    return _stated(_RESERVE, events) or 0


def _stated(pattern: re.Pattern[str], events: Sequence[Record]) -> int | None:
    """Return the number that the pattern finds in the server's refusal of the last request."""
    for event in reversed(events):
        if event.get("event") in ("failed_request", "turn"):
            # Inspect gives the server's words as the text of a turn.
            words = event.get("text") if event.get("stop_reason") == "model_length" else event.get("error")
            match = pattern.search(_text(words))
            return int("".join(match.groups(""))) if match else None
    return None


def filled_window(cut_turns: Sequence[SavedTurn]) -> int | None:
    """Return the size of the context if that is what cut these replies off, and None if a cap did.

    llama.cpp and vLLM say `length` for both. Under a cap the replies are equally long. In a full context they
    get shorter as the history grows, and each ends at the same total.
    """
    counted = [turn for turn in cut_turns if turn.output_tokens]
    if not counted:
        return None
    totals = [turn.total_tokens for turn in counted]
    if len(counted) > 1:
        lengths_differ = len({turn.output_tokens for turn in counted}) > 1
        return max(totals) if lengths_differ and max(totals) - min(totals) <= _SLACK else None
    # One reply alone tells only by which of the two numbers is round.
    is_window = totals[0] % _WINDOW_STEP == 0 and counted[0].output_tokens % _WINDOW_STEP != 0
    return totals[0] if is_window else None


def _read_turn(event: Record) -> SavedTurn:
    usage = _object(event.get("usage"))
    parts = _objects(_object(event.get("message")).get("parts"))
    return SavedTurn(
        text=_text(event.get("text")),
        thinking="".join(_text(part.get("content")) for part in parts if part.get("part_kind") == "thinking"),
        stop_reason=_text(event.get("stop_reason")),
        input_tokens=_count(usage.get("input_tokens")),
        output_tokens=_count(usage.get("output_tokens")),
    )


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _count(value: object) -> int:
    return value if isinstance(value, int) and value > 0 else 0


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[dict[str, Any]]:
    return [_object(each) for each in value] if isinstance(value, list) else []
