"""A command's log, and what it reports of its own usage."""

import json

import pytest

from steelenv.runner.agents.command import log
from steelenv.runner.agents.command.reports import read_report
from steelenv.runner.results.usage import UNKNOWN


def logged(folder, *chunks):
    saved = log.Log(folder / "log")
    for chunk in chunks:
        saved.add(chunk)
    saved.close()
    return (folder / "log").read_text("utf-8")


def test_a_log_is_plain_text_whatever_is_printed(tmp_path):
    text = logged(tmp_path, b"\x1b[31mred\x1b[0m\r\n\0\xff \xc3", b"\xa9 ", b"QUJD" * 1000, b" end")
    assert text == "red\n\ufffd \u00e9 [4,000 characters of base64] end\n"


def test_a_secret_is_found_across_reads_and_in_the_tail(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "open-sesame")
    monkeypatch.setattr(log, "HEAD_BYTES", 10)
    assert logged(tmp_path, b"open-se", b"same\n", b"open-", b"sesame") == "[redacted]\n[redacted]\n"


def test_a_long_log_keeps_both_ends_and_counts_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "HEAD_BYTES", 10)
    monkeypatch.setattr(log, "TAIL_BYTES", 12)
    text = logged(tmp_path, *(b"%04d\n" % number for number in range(1000)))
    assert text == "0000\n0001\n[4,980 bytes are left out]\n0998\n0999\n"


def test_a_line_that_never_ends_is_not_held(tmp_path):
    assert logged(tmp_path, *[b"a " * 500_000] * 6, b"a\nnext") == "[a long line is left out]\nnext\n"


def claudes_result(**fields):
    tokens = {"inputTokens": 5, "outputTokens": 2, "cacheReadInputTokens": 40, "cacheCreationInputTokens": 1}
    return {"type": "result", "total_cost_usd": 0.5, "modelUsage": {"a": tokens, "b": tokens}, **fields}


def test_each_agents_own_usage_is_read(tmp_path):
    def usage(*events):
        return list(read_report(["noise", "{", *map(json.dumps, events)], tmp_path).usage.values())

    assert usage() == list(UNKNOWN.values())
    assert usage(claudes_result()) == [92, 4, 80, 2, 0.5]
    tokens = {"input_tokens": 50, "cached_input_tokens": 20, "output_tokens": 5}
    assert usage({"type": "turn.completed", "usage": tokens}) == [50, 5, 20, None, None]
    reply = {"extra": {"response": {"usage": {"prompt_tokens": 7, "completion_tokens": 0}}}}
    info = {"mini_version": "2.4.6", "model_stats": {"instance_cost": 0.0}}
    (tmp_path / "trajectory.json").write_text(json.dumps({"info": info, "messages": [{}, reply, reply]}))
    assert usage() == [14, 0, 0, 0, None]
    (tmp_path / "usage.json").write_text('{"cost": 2, "input_tokens": -1, "output_tokens": "many"}')
    assert usage(claudes_result()) == [None, None, None, None, 2]


@pytest.mark.parametrize("content", [b"", b"[1]", b"\xff{", b"[" * 100_000, b'{"cost": NaN}'], ids=range(5))
def test_a_damaged_report_leaves_the_usage_unknown(tmp_path, content):
    for name in ("usage.json", "trajectory.json"):
        (tmp_path / name).write_bytes(content)
    assert read_report([], tmp_path).usage == UNKNOWN


@pytest.mark.parametrize(
    ("event", "is_providers"),
    [
        (claudes_result(is_error=True, api_error_status=529, result="Overloaded"), True),
        (claudes_result(is_error=True, terminal_reason="api_error", result="Connection error"), True),
        (claudes_result(is_error=True, api_error_status=400, result="Credit balance is too low"), True),
        (claudes_result(is_error=True, api_error_status=400, result="Prompt is too long"), False),
        (claudes_result(is_error=True, subtype="error_max_budget_usd"), False),
        ({"type": "system", "subtype": "api_retry", "error_status": 429, "error": "rate_limit"}, True),
        ({"type": "turn.failed", "error": {"message": "Billing hard limit has been reached"}}, True),
        ({"type": "turn.completed", "usage": {}}, False),
        (claudes_result(is_error=True, terminal_reason="blocking_limit", result="Prompt is too long"), False),
        ({"type": "error", "message": "Reconnecting... waiting for network"}, True),
        ({"type": "turn.failed", "error": {"message": "exceeded retry limit, last status: 429"}}, True),
        ({"type": "turn.failed", "error": {"message": "Codex ran out of room in the context window"}}, False),
    ],
)
def test_a_providers_failure_is_told_from_the_models(tmp_path, event, is_providers):
    assert bool(read_report([json.dumps(event)], tmp_path).provider_fault) == is_providers


@pytest.mark.parametrize(
    ("status", "message", "is_providers"),
    [
        ("BadRequestError", "Your credit balance is too low to access the Anthropic API.", True),
        ("InternalServerError", "Context size has been exceeded.", True),
        ("BadRequestError", "The request exceeds the available context size.", False),
        ("ContextWindowExceededError", "It does not fit.", False),
        ("LimitsExceeded", "LimitsExceeded", False),
    ],
)
def test_a_providers_failure_is_told_from_the_models_in_a_trajectory(tmp_path, status, message, is_providers):
    trajectory = {
        "info": {"mini_version": "2.4.6", "exit_status": status},
        "messages": [{"content": message}],
    }
    (tmp_path / "trajectory.json").write_text(json.dumps(trajectory))
    assert bool(read_report([], tmp_path).provider_fault) == is_providers
