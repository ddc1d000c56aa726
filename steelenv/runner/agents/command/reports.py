"""Reads what a command says of its own episode: its usage, and whether its provider has failed it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelenv.runner.agents import error_patterns
from steelenv.runner.agents.command.left_files import LARGEST_FILE
from steelenv.runner.agents.command.workspace import read_plain_file
from steelenv.runner.agents.own import amount_of
from steelenv.runner.results.usage import FIELDS, UNKNOWN, Usage

USAGE_FILE = "usage.json"
TRAJECTORY_FILE = "trajectory.json"
_LITELLM_PROVIDER_FAULTS = (
    *("APIConnectionError", "APIError", "AuthenticationError", "BadGatewayError", "BadRequestError"),
    *("BudgetExceededError", "InternalServerError", "NotFoundError", "PermissionDeniedError"),
    *("RateLimitError", "ServiceUnavailableError", "Timeout", "UnprocessableEntityError"),
)


@dataclass(frozen=True, kw_only=True)
class Report:
    usage: Usage = field(default_factory=lambda: UNKNOWN)
    provider_fault: str = ""


def read_report(last_lines: Sequence[str], logs: Path) -> Report:
    """Return what the end of a command's log says, or the files in its folder of logs.

    Any command may write `usage.json`. Claude Code, Codex and mini-swe-agent are read in their own forms.
    """
    report = _of_mini(_read_object(logs / TRAJECTORY_FILE))
    events = [_parsed(line) for line in last_lines if line.startswith("{")]
    for event in events:
        if event.get("type") == "result" and "total_cost_usd" in event:
            report = _of_claude_code(event)
        elif event.get("type") in ("turn.completed", "turn.failed"):
            report = _of_codex(event)
    if events and (waiting := _wait_for_provider(events[-1])):
        report = Report(provider_fault=waiting)
    if own := _read_object(logs / USAGE_FILE):
        return Report(usage=_usage(own), provider_fault=report.provider_fault)
    return report


def _wait_for_provider(event: Mapping[str, Any]) -> str:
    """Return why Codex or Claude Code is about to try a request again, if the event says that it is."""
    if event.get("type") == "error" and "Reconnecting" in str(event.get("message")):
        return str(event["message"])
    if (event.get("type"), event.get("subtype")) == ("system", "api_retry"):
        return f"it was waiting to try a request again, after this error: {event.get('error')}"
    return ""


def _unless_models_doing(message: str) -> str:
    """Return a failed request's message, or an empty text if steelenv's own loop would grade the episode.

    A status cannot tell, since an account with no credit left gets the same 400 as a full context.
    """
    is_models = (
        error_patterns.says_too_long(message, status=None)
        or error_patterns.says_malformed_call(message)
        or error_patterns.says_reply_was_blocked(message)
    )
    return "" if is_models and not error_patterns.says_cache_is_full(message) else message


def _of_claude_code(result: Mapping[str, Any]) -> Report:
    """Its `modelUsage` counts its subagents too, and leaves the cache out of the input."""
    models = [_object(each) for each in _object(result.get("modelUsage")).values()]

    def total(*names: str) -> float | None:
        amounts = [amount_of(model.get(name)) for model in models for name in names]
        return None if None in amounts else sum(amount or 0 for amount in amounts)

    usage = {
        "input_tokens": total("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
        "output_tokens": total("outputTokens"),
        "cache_read_tokens": total("cacheReadInputTokens"),
        "cache_write_tokens": total("cacheCreationInputTokens"),
        "cost": result["total_cost_usd"],
    }
    is_of_a_request = result.get("api_error_status") or result.get("terminal_reason") == "api_error"
    message = str(result.get("result")) if result.get("is_error") and is_of_a_request else ""
    return Report(usage=_usage(usage), provider_fault=_unless_models_doing(message))


def _of_codex(event: Mapping[str, Any]) -> Report:
    tokens = _object(event.get("usage"))
    usage = {
        **tokens,
        "cache_read_tokens": tokens.get("cached_input_tokens"),
        "cache_write_tokens": tokens.get("cache_write_input_tokens"),
    }
    message = str(_object(event.get("error")).get("message") or "")
    return Report(usage=_usage(usage), provider_fault=_unless_models_doing(message))


def _of_mini(trajectory: Mapping[str, Any]) -> Report:
    """Each of its messages that a model wrote has that model's whole response."""
    info, messages = _object(trajectory.get("info")), trajectory.get("messages")
    if "mini_version" not in info or not isinstance(messages, list):
        return Report()
    responses = [_object(_object(_object(message).get("extra")).get("response")) for message in messages]
    counts = [_object(response.get("usage")) for response in responses if response]
    details = [_object(each.get("prompt_tokens_details")) for each in counts]

    def total(name: str, among: list[Mapping[str, Any]], default: int | None = None) -> float | None:
        amounts = [amount_of(default if each.get(name) is None else each[name]) for each in among]
        return None if None in amounts else sum(amount or 0 for amount in amounts)

    usage = {
        "input_tokens": total("prompt_tokens", counts),
        "output_tokens": total("completion_tokens", counts),
        "cache_read_tokens": total("cached_tokens", details, default=0),
        "cache_write_tokens": total("cache_creation_input_tokens", counts, default=0),
        # It counts 0 for a model whose price it does not know.
        "cost": _object(info.get("model_stats")).get("instance_cost") or (None if counts else 0),
    }
    status = str(info.get("exit_status"))
    cause = f"{status}: {_object(messages[-1]).get('content')}" if messages else status
    message = cause if status in _LITELLM_PROVIDER_FAULTS else ""
    return Report(usage=_usage(usage), provider_fault=_unless_models_doing(message))


def _usage(reported: Mapping[str, Any]) -> Usage:
    return {name: amount_of(reported.get(name)) for name in FIELDS}


def _read_object(path: Path) -> Mapping[str, Any]:
    return _parsed(read_plain_file(path, LARGEST_FILE) or b"")


def _parsed(text: str | bytes) -> Mapping[str, Any]:
    try:
        return _object(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _object(value: object) -> Mapping[str, Any]:
    """Return a JSON object as it is, and an empty one for anything else."""
    return value if isinstance(value, dict) else {}
