"""These tests run the loop against a stand-in for each API format, with each trap that providers set."""

import json
import re
import threading
from contextlib import closing
from itertools import pairwise

import pytest

from steelenv import HarnessError, InputError
from steelenv.records import read_lines
from steelenv.runner.agents import provider_errors
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.options import AgentOptions
from test_runner.stand_in import CACHE_WRITTEN, CACHED, INPUT, MODELS, OUTPUT, SIGNATURE, Refusal, Turn, solve
from test_tasks.fixtures import fixture_tasks

api_formats = pytest.mark.parametrize("api_format", MODELS)
BOX = ("run_cadquery", {"code": "result = cq.Workplane().box(152.4, 101.6, 6.35)"})
LOOK_UP = ("lookup_shape", {"designation": "W8X10"})
SUBMIT = ("submit", {})
PLAIN = ["S1-p1-L0"]


def in_turn(*turns):
    """Return a way to play that gives these replies in order, and then repeats the last."""
    return lambda request: turns[min(request.turn, len(turns) - 1)]


def events(tmp_path, row, kind):
    """Return the events of one kind in a row's transcript."""
    return [
        e for e in read_lines(tmp_path / "run" / row["folder"] / "transcript.jsonl") if e["event"] == kind
    ]


@api_formats
def test_what_goes_on_the_wire(api_format, server, evaluate, snapshot):
    """The history has reasoning, parallel calls, an error, a picture and an idle reply."""
    server.play = in_turn(
        Turn([BOX, ("weld", {}), ("render_part", {"view": "top"})], text="I will build it.", thinking="Hm."),
        Turn(text="Done."),
        Turn([SUBMIT]),
    )
    (row,) = evaluate(api_format, PLAIN, effort="high")

    assert row["solved"]
    last = json.dumps(server.requests[-1].body, indent=1, sort_keys=True)
    assert re.sub(r"iVBORw0KGgo[^\"]+", "PICTURE", last) == snapshot
    assert (SIGNATURE if api_format != "chat" else "Hm.") in last
    assert last.count("iVBORw0KGgo") == 1
    assert json.dumps("Your last solid, seen from +Z.\n\nCalls left: 29.") in last


@api_formats
def test_history_is_only_added_to(api_format, server, evaluate):
    evaluate(api_format)
    for earlier, later in pairwise(server.requests):
        assert later.messages[: len(earlier.messages)] == earlier.messages
    assert len(server.requests) == 3


@pytest.mark.slow
@api_formats
def test_tokens_and_cost(api_format, evaluate):
    (row,) = evaluate(api_format)
    usage = row["usage"]
    assert row["solved"]
    assert row["turns"] == 3
    assert row["api_calls"] == 3
    assert row["tool_calls"] == 2
    assert usage["input_tokens"] == 3 * INPUT
    assert usage["output_tokens"] == 3 * OUTPUT
    assert usage["cache_read_tokens"] == 3 * CACHED
    assert usage["cache_write_tokens"] == (3 * CACHE_WRITTEN if api_format == "anthropic" else 0)
    assert usage["cost"] > 0
    if api_format == "chat":  # gpt-4o: $2.50, $1.25 and $10 a million
        assert usage["cost"] == pytest.approx(3 * (600 * 2.5 + 400 * 1.25 + 100 * 10) / 1e6)


def test_an_unknown_price_is_null(evaluate, monkeypatch):
    monkeypatch.setitem(MODELS, "chat", "my-own:8b")
    (row,) = evaluate()
    assert row["usage"]["input_tokens"] == 3 * INPUT
    assert row["usage"]["cost"] is None


def test_tokens_that_the_server_does_not_count_are_null(server, evaluate):
    server.play = in_turn(Turn([LOOK_UP]), Turn([SUBMIT], metered=False))
    assert set(evaluate()[0]["usage"].values()) == {None}


@pytest.mark.parametrize(("second", "stop"), [(LOOK_UP, "budget"), (SUBMIT, "submitted")])
def test_parallel_calls_run_in_order_and_all_are_answered(server, evaluate, tmp_path, second, stop):
    server.play = in_turn(
        Turn([BOX, second, ("run_cadquery", {"code": "result = cq.Workplane().sphere(1)"})])
    )
    (row,) = evaluate(tasks=PLAIN, budget=2)
    assert row["solved"]
    assert row["stop"] == stop
    assert len(server.requests) == 1
    assert [event["is_error"] for event in events(tmp_path, row, "call")] == [False, False, True]


@pytest.mark.slow
@pytest.mark.parametrize("api_format", ["anthropic", "responses", "chat"])
def test_a_call_cut_off_by_the_token_limit_gets_a_reply_and_is_sent_back_as_json(
    api_format, server, evaluate, tmp_path
):
    stop = {"anthropic": "max_tokens", "chat": "length"}.get(api_format, "")
    server.play = in_turn(Turn([("run_cadquery", '{"code": "resu')], stop=stop), Turn([BOX, SUBMIT]))
    (row,) = evaluate(api_format, PLAIN)

    assert row["solved"]
    assert row["tool_calls"] == 2
    assert "not valid JSON" in json.dumps(server.requests[-1].messages[-1])
    assert "INVALID_JSON" in json.dumps(server.requests[-1].messages)
    assert events(tmp_path, row, "turn")[0]["stop_reason"] == ("length" if stop else "stop")


@pytest.mark.parametrize(
    ("api_format", "turn"),
    [
        *((api_format, Turn(text="I would use CadQuery.")) for api_format in MODELS),
        *((api_format, Turn()) for api_format in MODELS),
        ("anthropic", Turn(thinking="Hm, hm, hm", stop="max_tokens")),
        ("responses", Turn(thinking="Hm, hm, hm")),
        ("gemini", Turn(stop="MALFORMED_FUNCTION_CALL")),
        ("chat", Refusal(400, "Failed to call a function.", "tool_use_failed")),
        ("chat", Refusal(500, "Failed to parse tool call arguments as JSON")),
    ],
)
def test_a_model_that_calls_no_tool_is_reminded_twice_and_then_graded(api_format, turn, server, evaluate):
    server.play = lambda request: turn if len(server.requests) > 1 else Turn([BOX])
    (row,) = evaluate(api_format, PLAIN)
    assert row["solved"]
    assert row["stop"] == "idle"
    assert row["turns"] == 4
    assert row["error"] is None


@pytest.mark.parametrize(
    ("api_format", "last", "stop"),
    [
        ("anthropic", Refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"), "context"),
        ("anthropic", Turn(text="I", stop="model_context_window_exceeded"), "context"),
        (
            "responses",
            Refusal(400, "Your input exceeds the context window.", "context_length_exceeded"),
            "context",
        ),
        ("chat", Refusal(400, "This model's maximum context length is 8192 tokens."), "context"),
        ("chat", Refusal(400, "request (9000 tokens) exceeds the available context size"), "context"),
        (
            "gemini",
            Refusal(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
            "context",
        ),
        ("chat", Refusal(400, "This model's maximum prompt length is 131072."), "context"),
        ("anthropic", Turn(text="No.", stop="refusal"), "refused"),
        ("anthropic", Refusal(400, "Output blocked by content filtering policy"), "refused"),
        (
            "responses",
            Refusal(
                400, "Your prompt was flagged as potentially violating our usage policy.", "invalid_prompt"
            ),
            "refused",
        ),
        ("gemini", Turn(stop="SAFETY"), "refused"),
    ],
)
def test_a_model_that_can_go_no_further_has_its_last_build_graded(api_format, last, stop, server, evaluate):
    server.play = in_turn(Turn([BOX]), last)
    (row,) = evaluate(api_format, PLAIN)
    assert row["solved"]
    assert row["stop"] == stop
    assert row["error"] is None


@api_formats
def test_transient_faults_are_retried(api_format, server, evaluate):
    remaining = [Refusal(429), Refusal(529), Refusal(500, retry_after=""), Turn([SUBMIT], cut=True)]
    server.play = lambda request: remaining.pop() if remaining else solve(request)
    (row,) = evaluate(api_format)
    assert row["solved"]
    assert row["turns"] == 3
    assert row["api_calls"] == 7
    assert len(server.requests) == 7


@api_formats
def test_a_fault_that_stays_is_an_error_and_only_our_layer_retries(api_format, server, evaluate):
    server.play = lambda request: Refusal(503)
    (row,) = evaluate(api_format)
    assert row["reward"] is None
    assert row["solved"] is None
    assert len(server.requests) == provider_errors.TRIES
    assert row["error"] == "the provider failed: HTTP 503: Try again later. (after 7 tries)"


@pytest.mark.parametrize(
    ("api_format", "stop"),
    [("chat", "error"), ("chat", "abort"), ("chat", "insufficient_system_resource"), ("gemini", "OTHER")],
)
def test_a_server_that_stops_the_model_makes_an_error_and_not_a_zero(api_format, stop, server, evaluate):
    server.play = lambda request: Turn(text="I", stop=stop)
    assert f"cut short ({stop})" in evaluate(api_format)[0]["error"]


@pytest.mark.parametrize(
    "words",
    [
        "request (900 tokens) exceeds the available context size",
        "Invalid prompt: your prompt was flagged as potentially violating our usage policy.",
    ],
)
def test_a_prompt_that_never_reaches_the_model_is_an_error(words, server, evaluate):
    server.play = lambda request: Refusal(400, words)
    assert [(row["reward"], row["api_calls"]) for row in evaluate()] == [(None, 1)]


@pytest.mark.parametrize("api_format", ["anthropic", "responses", "chat"])
def test_a_slip_that_no_provider_would_take_back_costs_only_its_call(
    api_format, server, evaluate, monkeypatch, tmp_path
):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "sk-of-a-test-only")
    slips = [("read_pdf_page", '{"page": 1e999}'), ("functions.run cadquery<|x|>", {})]
    server.play = in_turn(Turn(slips, text="\ud83d sk-of-a-test-only"), Turn([BOX, SUBMIT]))
    (row,) = evaluate(api_format, PLAIN)
    assert row["solved"]
    assert row["tool_calls"] == 3
    assert "<|x|>" not in json.dumps(server.requests[-1].body)
    assert events(tmp_path, row, "turn")[0]["text"] == "\ufffd [redacted]"


@pytest.mark.quick
def test_the_waits_double_unless_the_server_names_one():
    class Busy(Exception):
        retry_after = None

    waits = [provider_errors.wait_after(Busy(), failures) for failures in range(1, provider_errors.TRIES)]
    assert all(2**n <= wait <= 1.25 * 2**n for n, wait in enumerate(waits))
    assert sum(waits) > 60
    Busy.retry_after = 600
    assert 600 <= provider_errors.wait_after(Busy(), 1) <= 750


def test_a_refused_picture_is_an_error_and_is_never_sent_again_without_it(server, evaluate):
    server.play = lambda request: Refusal(400, "Invalid image.") if request.turn == 2 else solve(request)
    (row,) = evaluate()
    assert row["error"] == "the provider failed: HTTP 400: Invalid image."
    assert len(server.requests) == 3


def test_a_revoked_key_stops_the_run_and_reaches_no_file(server, evaluate, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-a-test\n")
    server.play = lambda request: Refusal(401, f"Incorrect API key: {request.headers['authorization']}")
    (row,) = evaluate(tasks=["S1-p1-L0", "S1-p2-L0"], concurrency=1)

    assert row["error"] == evaluate.run.cut_short
    assert row["error"].endswith("Incorrect API key: Bearer [redacted]")
    assert not any(b"sk-of" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_slow_episode_is_graded_when_its_time_is_up(server, evaluate):
    server.play = in_turn(Turn([LOOK_UP]), Turn(text="I", endless_after=1))
    (row,) = evaluate(max_seconds=0.5)
    assert row["stop"] == "time"
    assert row["reward"] == 0
    assert row["error"] is None


def test_episodes_wait_side_by_side(server, evaluate):
    everyone = threading.Barrier(24, timeout=60)
    server.play = lambda request: Turn([SUBMIT], text=str(everyone.wait()))
    rows = evaluate(tasks=fixture_tasks()[:24], concurrency=24)
    assert [row["api_calls"] for row in rows] == [1] * 24


@api_formats
@pytest.mark.parametrize("refusal", [Refusal(404, "No such model."), Refusal(401, "Bad key."), Refusal(502)])
def test_an_unusable_model_is_found_out_before_any_episode(api_format, refusal, server, episode, tmp_path):
    server.greet = lambda request: refusal
    with closing(
        choose_agent(MODELS[api_format], AgentOptions(base_url=server.url(api_format)), tmp_path)
    ) as agent:
        with pytest.raises(
            HarnessError, match=f"^.* at {server.url(api_format)}: HTTP {refusal.status}: {refusal.message}$"
        ):
            agent.check(episode.tools, needs_price=False)
        server.greet = lambda request: Refusal(429)
        agent.check(episode.tools, needs_price=True)


def test_a_cost_limit_needs_a_price(server, tmp_path):
    with pytest.raises(InputError, match="the price of my-own is not known"):
        choose_agent("openai:my-own", AgentOptions(base_url=server.url()), tmp_path).check(
            [], needs_price=True
        )


@pytest.mark.parametrize(
    ("name", "url", "effort", "words"),
    [
        ("anthropic:claude-sonnet-5-5", None, None, "set ANTHROPIC_API_KEY"),
        ("openai:gpt-4o", None, None, "set OPENAI_API_KEY"),
        ("gemini:gemini-3-pro-preview", None, None, "set GEMINI_API_KEY or GOOGLE_API_KEY"),
        ("gpt-4o", None, None, "give anthropic:MODEL"),
        ("antropic:claude", None, None, "no model or module"),
        ("json:nothing", None, None, "has no attribute 'nothing'"),
        ("json:decoder", None, None, "not a function"),
        ("gpt-4o", "localhost:8000", None, "must start with http"),
        ("openai-responses:gpt-4o", "http://127.0.0.1:1", "low", "not known to take an effort"),
        ("gpt-4o", "http://127.0.0.1:1/v1?key=1", None, "no query"),
        ("oracle", None, "low", "means nothing to oracle"),
    ],
)
def test_a_model_that_cannot_be_had(name, url, effort, words, tmp_path):
    with pytest.raises(InputError, match=words):
        choose_agent(name, AgentOptions(base_url=url, effort=effort), tmp_path)


def test_openai_speaks_responses_unless_it_is_given_a_server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-a-test")
    assert choose_agent("openai:gpt-4o", AgentOptions(), tmp_path).endpoint.api_format == "responses"
    agent = choose_agent("openai:gpt-4o", AgentOptions(base_url="http://me:hidden@127.0.0.1:1/v1"), tmp_path)
    assert agent.endpoint.api_format == "chat"
    assert agent.base_url == "http://127.0.0.1:1/v1"
