"""Habits are what an estimate assumes of a model. They turn a task's work into the turns of an episode."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import cycle, islice

from steelenv.runner.estimate.work import Work
from steelenv.runner.results.settings import Settings

_TOKENS_OF_A_CALL = 30
"""A call takes about so many for its name, its id and a small argument, and its reply as many."""
_TURNS_OF_THOUGHT = 8
"""A model that has one turn thinks in it as much as it would in so many."""
_DEFAULT_EFFORT = "medium"
"""Most providers' own default is near this."""


@dataclass(frozen=True, kw_only=True)
class Habits:
    """How a model goes about any task."""

    looks: int
    """It looks so many times at each picture that the task needs."""
    looks_in_a_turn: int
    tries: int
    """It hands in each piece of work so many times."""
    looks_at_its_work: bool
    dialogue_length: float
    """It takes so many times the oracle's calls over a dialogue."""
    answer_length: float
    """What it hands in is so many times as long as the oracle's."""
    reasoning: Mapping[str, int]
    """At each effort, it thinks and talks for so many tokens in a turn. No model's has been measured."""
    characters_to_a_token: float
    pixels_to_a_token: int
    most_tokens_of_a_picture: float = math.inf
    spends_its_budget: bool = False


SHORT = Habits(
    looks=1,
    looks_in_a_turn=8,
    tries=1,
    looks_at_its_work=False,
    dialogue_length=1,
    answer_length=0.5,  # The oracle writes out each hole, where a model may write a loop.
    reasoning={"none": 0, "minimal": 0, "low": 20, "medium": 50, "high": 200, "xhigh": 400, "max": 800},
    characters_to_a_token=4,  # as for prose
    pixels_to_a_token=32 * 32,  # OpenAI's patches,
    most_tokens_of_a_picture=2500,  # of which it keeps so many
)
LONG = Habits(
    looks=2,
    looks_in_a_turn=1,
    tries=3,
    looks_at_its_work=True,
    dialogue_length=2,
    answer_length=1,
    reasoning={
        "none": 100,
        "minimal": 200,
        "low": 500,
        "medium": 1000,
        "high": 2000,
        "xhigh": 4000,
        "max": 8000,
    },
    characters_to_a_token=2,  # as for figures, where each digit is a token
    pixels_to_a_token=750,  # Anthropic's rule
)
WHOLE_BUDGET = replace(LONG, spends_its_budget=True)


@dataclass(frozen=True, kw_only=True)
class Turn:
    """One reply of the model's, and what its calls give back. Texts are measured in tokens."""

    written: float
    read: float = 0
    pictures: int = 0
    calls: int = 1


def reasoning_of(habits: Habits, settings: Settings) -> int:
    """Return the tokens that it spends in each turn besides its calls."""
    tokens = habits.reasoning[settings.effort or _DEFAULT_EFFORT]
    return tokens * _TURNS_OF_THOUGHT if settings.single_turn else tokens


def turns_of(work: Work, habits: Habits, settings: Settings) -> list[Turn]:
    """Return the turns of one episode, which keep to its budget and to the longest reply that is allowed."""
    if settings.single_turn:
        turns = [Turn(written=work.answer * habits.answer_length / habits.characters_to_a_token)]
    else:
        turns = _turns_with_tools(work, habits, settings.pictures)
    reasoning = reasoning_of(habits, settings)
    longest = settings.model_settings.get("max_tokens") or math.inf
    return [replace(turn, written=min(turn.written + reasoning, longest)) for turn in turns]


def _turns_with_tools(work: Work, habits: Habits, most_pictures: int | None) -> list[Turn]:
    at_once = min(habits.looks_in_a_turn, most_pictures or habits.looks_in_a_turn)
    reading = _in_turns(
        round(work.reads), habits.looks_in_a_turn, work.read_text / habits.characters_to_a_token
    )
    looking = _in_turns(round(work.pictures * habits.looks), at_once, 0)
    working = [*(replace(turn, pictures=turn.calls) for turn in looking), *_actions(work, habits)]
    if habits.spends_its_budget:
        working = list(islice(cycle(working), work.budget))

    turns = []
    calls_left = work.budget
    for turn in (*reading, *working):
        turns.append(turn)
        calls_left -= turn.calls
        if calls_left <= 0:
            return turns
    return [*turns, Turn(written=_TOKENS_OF_A_CALL)]  # It submits.


def _in_turns(calls: int, at_once: int, tokens: float) -> Iterator[Turn]:
    """Yield the turns of so many small calls, whose replies have so many tokens in all."""
    for done in range(0, calls, at_once):
        count = min(at_once, calls - done)
        framing = count * _TOKENS_OF_A_CALL
        yield Turn(written=framing, read=framing + tokens * count / calls, calls=count)


def _actions(work: Work, habits: Habits) -> list[Turn]:
    """Return the turns in which it acts, or hands in its work and perhaps looks at that."""
    count = max(round(work.actions), 1)
    length = 1 if work.is_dialogue else habits.answer_length
    action = Turn(
        written=_TOKENS_OF_A_CALL + work.answer * length / count / habits.characters_to_a_token,
        read=_TOKENS_OF_A_CALL + work.action_replies / count / habits.characters_to_a_token,
    )
    if work.is_dialogue:
        return [action] * round(count * habits.dialogue_length)
    if habits.looks_at_its_work and work.pixels:
        look = Turn(written=_TOKENS_OF_A_CALL, read=_TOKENS_OF_A_CALL, pictures=1)
        return [action, look] * count * habits.tries
    return [action] * count * habits.tries
