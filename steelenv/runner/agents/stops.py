"""This module says why an episode stopped early, and whether the server's set-up is to blame.

A row's `stop` says which rule ended the episode: `idle`, say, after three replies with no call. The cause
says why there was no call. It is worked out from the transcript, so a run of any age has one.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from steelenv.records import Record
from steelenv.runner.agents.agent import MOST_IDLE, RejectedError
from steelenv.runner.agents.request_options import reply_caps
from steelenv.runner.agents.text_calls import PLAIN_JSON, find_call
from steelenv.runner.agents.turns import (
    CUT_OFF,
    SavedTurn,
    filled_window,
    stated_reserve,
    stated_window,
    tool_names,
    turns_of,
)
from steelenv.runner.results.transcript import RecordedEpisode

TRUNCATED = "truncated"
CONTEXT = "context"
REFUSED = "refused"
CALLS_AS_TEXT = "calls_as_text"
MALFORMED_CALLS = "malformed_calls"
SCRIPT_AS_TEXT = "script_as_text"
NO_CALLS = "no_calls"
ONLY_REASONING = "only_reasoning"
NO_PREDICTION = "no_prediction"
CAUSES = {
    TRUNCATED: "Its replies were cut off at a cap on their tokens.",
    CONTEXT: "Its context was full.",
    CALLS_AS_TEXT: "It wrote tool calls that the server left as text.",
    MALFORMED_CALLS: "It wrote tool calls that could not be parsed.",
    SCRIPT_AS_TEXT: "It wrote its script in a reply, and not in a call.",
    REFUSED: "It declined, or a filter stopped it.",
    NO_CALLS: "It never called a tool.",
    ONLY_REASONING: "Its single turn had reasoning, and no answer.",
    "time": "Its time ran out.",
    "limit": "It met one of Inspect's limits.",
    "crashed": "Its command failed.",
    NO_PREDICTION: "The file of predictions had none for it.",
}
"""This defines each cause. Where an episode's turns show two equally often, the earlier one here counts."""
_PLAIN_STOPS = {
    REFUSED: "the provider marked a request or a reply as refused",
    "time": "its time ran out before it had finished",
    "limit": "it met one of Inspect's limits before it had finished",
    "crashed": "its command ended in failure",
    NO_PREDICTION: "the file had no answer to this task",
}
"""Each of these stops is its own cause, and has this evidence."""
SETUP_FAULT = "setup_fault"
"""A transcript's event of this kind says that the server's set-up left the model no fair try."""
FAULT_WORDS = "the set-up of the server is at fault"
"""The error of such an episode has these words."""

LEAST_ROOM = 2048
"""The oracle's script for one piece can take most of so many tokens, before any reasoning."""
_PICTURE_TOKENS = 1600
"""A page of a drawing takes about so many, with most models."""
_AMPLE_CAP = 64_000
"""A cap of so many tokens is about the most that models allow, so it is not the set-up's doing."""
_AMPLE_WINDOW = 100_000
"""A context of so many tokens is likely to be the model's own, and not the set-up's doing."""

_RAISE_CAP = (
    "raise the server's cap on a reply (llama.cpp's -n), "
    "or start a new run with --steelenv-setting=max_tokens=N (Inspect's --max-tokens)"
)
_RAISE_CAP_ELSEWHERE = "raise the cap on a reply where the predictions were made"
_RAISE_WINDOW = (
    "raise the server's context (llama.cpp's -c, vLLM's --max-model-len, or OLLAMA_CONTEXT_LENGTH), "
    "or start a new run that keeps fewer pictures, with --steelenv-pictures=N"
)
_LOWER_CAP = (
    "start a new run with a lower --steelenv-setting=max_tokens=N, or raise the server's context "
    "(vLLM's --max-model-len)"
)
_FIT_REASONING_PARSER = (
    "see that the server's parser of reasoning fits this model "
    "(vLLM's --reasoning-parser, or llama.cpp's --reasoning-format)"
)
_PARSE_CALLS = (
    "start vLLM with --enable-auto-tool-choice and the --tool-call-parser for this model, "
    "or llama.cpp with --jinja and a chat template that has tools"
)
_OFFER_TOOLS = (
    "see that the server's chat template shows the model its tools, "
    "or use --steelenv-single-turn for a model that has none"
)
_SCRIPT = re.compile(r"\bimport cadquery\b|\bfrom cadquery import\b|\bcq\.[A-Z]\w+[(.]")
_REFUSAL = re.compile(r"\bI(?: can.?t| cannot| won.t|(?: am|.m) unable to) (?:help|assist|comply)\b")
_LONGEST_REFUSAL = 400
"""A reply of more characters is an attempt, even if it says somewhere what it cannot do."""


@dataclass(frozen=True, kw_only=True)
class StopCause:
    """Why one episode stopped early."""

    name: str
    """It is one of `CAUSES`."""
    evidence: str
    advice: str = ""
    """It says what to change, if the cause looks like the set-up. Otherwise it is empty."""
    is_unfair: bool = False
    """Whether the evidence shows that no model would have had a fair try."""


def find_cause(events: Sequence[Record], stop: str | None, has_work: bool) -> StopCause | None:
    """Return why the episode stopped early, or None if it simply ran its course.

    `stop` is None if it has not ended. `has_work` says whether it has anything to be graded.
    """
    turns = turns_of(events)
    if stop == CONTEXT:
        window = stated_window(events)
        if window is None and turns and turns[-1].is_cut_off:
            window = turns[-1].total_tokens or None
        return _full_context(turns, window, stated_reserve(events))
    if stop == TRUNCATED and not turns:  # It is a prediction, which was made elsewhere.
        return StopCause(name=TRUNCATED, evidence="its completion was cut off", advice=_RAISE_CAP_ELSEWHERE)
    if stop == TRUNCATED:
        return _cut_off(turns[-1:], turns, tries=1)
    if stop in _PLAIN_STOPS:
        return StopCause(name=stop, evidence=_PLAIN_STOPS[stop])
    tools = tool_names(events)
    if not tools:
        return _cause_of_single_turn(turns[-1]) if turns else None
    if stop == "submitted" and has_work:
        return None
    # A model that submits nothing may have given up because of the turns before.
    tries = turns[:-1] if stop == "submitted" else turns
    cause = _commonest_cause(_telling_turns(tries, has_work), turns, tools, has_work)
    if cause is None and stop == "idle" and not any(turn.calls for turn in turns):
        return StopCause(name=NO_CALLS, evidence="none of its replies had a call", advice=_OFFER_TOOLS)
    return cause


def require_fair_setup(episode: RecordedEpisode, stop: str | None, settings: Mapping[str, Any]) -> None:
    """Raise if the server's set-up is about to give the model a zero.

    Call it before each request, with no `stop`, and before the episode is ended for `stop`. `settings` are
    those that the user gave for each request.
    """
    transcript = episode.transcript
    if episode.done or (stop is None and not _is_cut_off_each_time(transcript.events)):
        return
    has_work = bool(transcript.submission_names)
    cause = find_cause(transcript.events, stop, has_work)
    if cause is None or not cause.is_unfair:
        return
    # A reply that is cut off at the user's cap may by chance look as if it had filled the context.
    has_small_cap = any(cap < LEAST_ROOM for cap in reply_caps(settings))
    if cause.name != CALLS_AS_TEXT and stop != CONTEXT and has_small_cap:
        return  # The run records that cap, so its score is a score under it.
    if has_work and episode.grade_so_far().reward > 0:
        return
    # The turns so far are spoiled. With this mark and the error's, a resume starts the episode afresh.
    episode.record(SETUP_FAULT, cause=cause.name, evidence=cause.evidence, advice=cause.advice, rejected=True)
    raise RejectedError(f"{FAULT_WORDS}: {cause.evidence}. To mend it, {cause.advice}")


def recorded_fault(events: Sequence[Record]) -> StopCause | None:
    """Return the cause for which `require_fair_setup` made the episode an error, if it did."""
    for event in reversed(events):
        if event.get("event") == SETUP_FAULT and str(event.get("cause")) in CAUSES:
            evidence, advice = str(event.get("evidence")), str(event.get("advice"))
            return StopCause(name=event["cause"], evidence=evidence, advice=advice, is_unfair=True)
    return None


def _is_cut_off_each_time(events: Sequence[Record]) -> bool:
    """Return whether the latest replies were all cut off. It reads no further, as it runs at every turn."""
    reasons = (event["stop_reason"] for event in reversed(events) if event["event"] == "turn")
    return sum(reason in CUT_OFF for reason in islice(reasons, MOST_IDLE)) == MOST_IDLE


def _telling_turns(turns: Sequence[SavedTurn], has_work: bool) -> Sequence[SavedTurn]:
    """Return the lost turns that decided the episode. A slip from which it recovered decided nothing."""
    closing = _closing_lost_turns(turns)
    if len(closing) >= MOST_IDLE:
        return closing
    lost = [turn for turn in turns if turn.is_lost]
    if 2 * len(lost) >= len(turns):
        return lost
    return [] if has_work else closing


def _closing_lost_turns(turns: Sequence[SavedTurn]) -> Sequence[SavedTurn]:
    first = len(turns)
    while first and turns[first - 1].is_lost:
        first -= 1
    return turns[first:]


def _commonest_cause(
    lost: Sequence[SavedTurn], turns: Sequence[SavedTurn], tools: Sequence[str], has_work: bool
) -> StopCause | None:
    """Return what most of the lost turns show. `turns` are all those of the episode."""
    cut = _cut_turns(lost)
    has_parsed = any(turn.calls for turn in turns)
    causes = []
    for turn in lost:
        cause = None if turn in cut else _cause_of_turn(turn, tools, has_parsed)
        # Once a script has been run, a copy of it in a closing message is no fault.
        if cause and not (has_work and cause.name == SCRIPT_AS_TEXT):
            causes.append(cause)
    # One whole call that the server let by is enough: the reminder then tells the model what is not true.
    if unfair := next((cause for cause in causes if cause.is_unfair), None):
        return unfair
    if cut:
        causes += [_cut_off(cut, turns)] * len(cut)
    counts = Counter(cause.name for cause in causes)
    order = list(CAUSES)
    return min(causes, key=lambda cause: (-counts[cause.name], order.index(cause.name)), default=None)


def _cut_turns(lost: Sequence[SavedTurn]) -> list[SavedTurn]:
    """Return the turns that were cut off.

    vLLM may not say so of a call. It shows when several break off in mid-string, after as many tokens.
    """
    lengths = Counter(turn.output_tokens for turn in lost if turn.ends_in_mid_string and turn.output_tokens)
    return [
        turn
        for turn in lost
        if turn.is_cut_off or (turn.ends_in_mid_string and lengths[turn.output_tokens] > 1)
    ]


def _cause_of_turn(turn: SavedTurn, tools: Sequence[str], has_parsed: bool) -> StopCause | None:
    """Return why a whole reply ran no tool. `has_parsed` says whether the server parsed any other's call."""
    if turn.has_broken_call:
        return StopCause(name=MALFORMED_CALLS, evidence="the arguments of its calls were not JSON")
    if turn.stop_reason == "error":
        return StopCause(name=MALFORMED_CALLS, evidence="the server could not parse its calls")
    if turn.calls:
        return None
    has_text = bool(turn.text.strip())
    call = find_call(turn.text if has_text else turn.thinking, tools)
    if call and call.is_well_formed:
        place = "text" if has_text else "reasoning"
        outcome = "though the server parsed others" if has_parsed else "and the server parsed none"
        return StopCause(
            name=CALLS_AS_TEXT,
            evidence=f"its {place} held a well-formed call in {call.form} form, {outcome}",
            advice="" if has_parsed else _PARSE_CALLS,
            is_unfair=has_text and not has_parsed and call.form != PLAIN_JSON,
        )
    if call and has_text:
        return StopCause(name=MALFORMED_CALLS, evidence=f"its text held a broken call in {call.form} form")
    if _SCRIPT.search(turn.text):
        advice = "" if has_parsed else _OFFER_TOOLS
        return StopCause(name=SCRIPT_AS_TEXT, evidence="its reply held a script, and no call", advice=advice)
    return _refusal_in(turn)


def _cause_of_single_turn(turn: SavedTurn) -> StopCause | None:
    """Return why a whole reply to a request with no tools gave no answer, or None if it gave one."""
    if _SCRIPT.search(turn.text):
        return None
    if turn.text.strip() or not turn.thinking.strip():
        return _refusal_in(turn)
    if _SCRIPT.search(turn.thinking):
        evidence = "its reasoning held a script, and its reply was empty"
        return StopCause(name=ONLY_REASONING, evidence=evidence, advice=_FIT_REASONING_PARSER)
    return StopCause(name=ONLY_REASONING, evidence="its reply was empty but for reasoning")


def _refusal_in(turn: SavedTurn) -> StopCause | None:
    if len(turn.text) <= _LONGEST_REFUSAL and (refusal := _REFUSAL.search(turn.text)):
        return StopCause(name=REFUSED, evidence=f'it said "{refusal[0]}"')
    return None


def _cut_off(cut: Sequence[SavedTurn], turns: Sequence[SavedTurn], tries: int = MOST_IDLE) -> StopCause:
    """Return the cause of replies that ran out of tokens, which is a cap or a full context.

    The episode ends after so many `tries` in a row have given nothing.
    """
    if window := filled_window(cut):
        return _full_context(turns, window)
    cap = max((turn.output_tokens for turn in cut), default=0)
    evidence = "its reply was cut off"
    if len(turns) > 1:
        evidence = f"{len(cut)} of its {len(turns)} replies {'were' if len(cut) > 1 else 'was'} cut off"
    if cap:
        evidence += f" at {cap:,} tokens"
    if any(turn.calls for turn in cut):
        evidence += ", in the middle of a call"
    in_a_row = sum(turn.is_cut_off for turn in _closing_lost_turns(turns))
    return StopCause(
        name=TRUNCATED,
        evidence=evidence,
        advice=_RAISE_CAP if cap < _AMPLE_CAP else "",
        is_unfair=0 < cap < LEAST_ROOM and in_a_row >= tries,
    )


def _full_context(turns: Sequence[SavedTurn], window: int | None, reserve: int = 0) -> StopCause:
    """Return the cause of an episode that ran out of context.

    `window` is its size, if that is known. The server kept `reserve` tokens of it for the next reply.
    """
    held = max((turn.total_tokens for turn in turns), default=0)
    room = window - reserve if window else held
    advice = _RAISE_WINDOW if room < _AMPLE_WINDOW else ""
    if len(turns) == 1 and turns[0].stop_reason == "model_length" and not turns[0].output_tokens:
        evidence = "its context could not hold the prompt"
        return StopCause(name=CONTEXT, evidence=evidence, advice=advice, is_unfair=True)
    if window is None:
        evidence = f"its context was full after {held:,} tokens" if held else "its context was full"
        return StopCause(name=CONTEXT, evidence=evidence, advice=advice)

    prompt = turns[0].input_tokens if turns else 0
    has_looked = any(call.get("images") for turn in turns for call in turn.calls)
    needed = prompt + max(LEAST_ROOM, reserve) + (_PICTURE_TOKENS if has_looked else 0)
    evidence = f"its context of {window:,} tokens was full"
    if reserve > LEAST_ROOM:
        evidence += f", with {reserve:,} of them kept for the next reply"
        advice = advice and _LOWER_CAP
    if window < needed:
        parts = "the prompt, a picture and an answer" if has_looked else "the prompt and an answer"
        evidence += f", and {parts} can take {needed:,}"
    return StopCause(name=CONTEXT, evidence=evidence, advice=advice, is_unfair=window < needed)
