"""A server's own faults are never the model's zero, and the model's slips are never an error."""

import json
import shutil
from contextlib import closing

import pytest

from steelenv.runner.agents import model_client, provider_errors
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.options import AgentOptions
from test_runner.provider_rules import objection
from test_runner.stand_in import MODELS, OLLAMA, OUTPUT, Refusal, Turn
from test_runner.test_providers import BOX, LOOK_UP, PLAIN, SUBMIT, api_formats, events, in_turn

CACHE_FULL = Refusal(500, "Context size has been exceeded.", "server_error")


@pytest.mark.parametrize("fault", [CACHE_FULL, Turn(error=CACHE_FULL)], ids=["at once", "in the stream"])
def test_a_shared_cache_that_fills_is_retried_and_then_an_error(fault, server, evaluate):
    server.play = in_turn(Turn([LOOK_UP]), fault)
    (row,) = evaluate(tasks=PLAIN)
    assert row["reward"] is None
    assert len(server.requests) == 1 + provider_errors.TRIES
    assert "lower --steelenv-concurrency" in row["error"]

    replies = [Turn([BOX, SUBMIT]), fault]
    server.play = lambda request: replies.pop()
    (row,) = evaluate(tasks=PLAIN)
    assert row["solved"]
    assert row["turns"] == 2


def test_a_server_error_that_only_names_the_context_is_no_overflow(server, evaluate):
    server.play = in_turn(Turn([LOOK_UP]), Refusal(500, "out of memory; try a smaller context size"))
    (row,) = evaluate()
    assert row["reward"] is None
    assert row["stop"] is None


@api_formats
@pytest.mark.parametrize(
    "turn",
    [
        Turn(thinking="Hm, hm"),
        Turn(thinking="Hm, hm", text="\n\n"),
        Turn(text="So.", afterthought="Hm, hm"),
        Turn([LOOK_UP], text="\n\n", afterthought="Hm, hm"),
    ],
    ids=["alone", "with blank text", "after text", "after a call"],
)
def test_thinking_that_leads_nowhere_is_not_sent_back(api_format, turn, server, evaluate):
    server.play = in_turn(turn, Turn([SUBMIT]))
    (row,) = evaluate(api_format)
    assert row["error"] is None
    assert row["stop"] == "submitted"
    assert row["api_calls"] == 2


@pytest.mark.quick
@pytest.mark.parametrize(
    ("api_format", "history"),
    [
        ("anthropic", {"messages": [{"role": "assistant", "content": [{"type": "thinking"}]}]}),
        ("responses", {"input": [{"type": "reasoning"}, {"role": "user"}]}),
        ("chat", {"messages": [{"role": "user"}, {"role": "user"}]}),
        ("gemini", {"contents": [{"parts": [{"functionCall": {}}]}]}),
    ],
)
def test_the_stand_in_refuses_what_the_provider_would(api_format, history):
    assert objection(api_format, history)


@api_formats
def test_a_reply_that_never_begins_is_an_error(api_format, server, evaluate, monkeypatch):
    monkeypatch.setattr(model_client, "LONGEST_SILENCE", 0.3)
    server.play = lambda request: Turn(endless_after=0)
    (row,) = evaluate(api_format)
    assert row["reward"] is None
    assert row["api_calls"] == 1
    assert "had not begun after 0.3 seconds" in row["error"]


@pytest.mark.slow
def test_a_dead_server_does_not_use_up_the_episodes_time(server, evaluate, monkeypatch):
    monkeypatch.setattr(model_client, "LONGEST_SILENCE", 2.5)
    server.play = lambda request: Turn(endless_after=0)
    (row,) = evaluate(max_seconds=2)
    assert row["reward"] is None
    assert "had not begun" in row["error"]


@api_formats
def test_a_reply_that_never_ends_is_an_error_that_a_resume_mends(api_format, server, evaluate, monkeypatch):
    server.play = lambda request: Turn(text="I", endless_after=1)
    with monkeypatch.context() as patch:
        patch.setattr(model_client, "LONGEST_REQUEST", 0.3)
        (row,) = evaluate(api_format)
    assert row["reward"] is None
    assert row["api_calls"] == 1
    assert "had not ended after 0.3 seconds" in row["error"]

    server.play = lambda request: Turn([SUBMIT])
    assert evaluate(api_format)[0]["error"] is None


def windowed(play, window):
    """Play as Ollama does: drop messages from the front until the rest fits, and count only those."""

    def reply(request):
        def count(messages):
            return len(json.dumps([request.body["tools"], messages])) // 4

        kept = request.messages
        while len(kept) > 1 and count(kept) > window:
            kept = kept[1:]
        turn = Turn(text="I") if request.body.get("max_tokens") == 1 else play(request)
        turn.input_tokens = min(count(kept), window)
        return turn

    return reply


def talk(request):
    """Play seven turns, each of which adds about 750 tokens."""
    return Turn([LOOK_UP] if request.turn < 6 else [BOX, SUBMIT], text="So. " * 700)


@pytest.mark.parametrize("fingerprint", [OLLAMA, None])
def test_a_history_that_the_server_cuts_is_an_error_until_its_window_is_raised(
    fingerprint, server, evaluate, tmp_path
):
    server.fingerprint, server.play = fingerprint, windowed(talk, 4096)
    (row,) = evaluate(tasks=PLAIN)
    assert row["reward"] is None
    assert "OLLAMA_CONTEXT_LENGTH" in row["error"]

    server.play = windowed(talk, 32768)
    (row,) = evaluate(tasks=PLAIN)
    counts = [turn["usage"]["input_tokens"] for turn in events(tmp_path, row, "turn")]
    assert row["solved"]
    assert row["turns"] == 7
    assert counts == sorted(set(counts))
    assert row["usage"]["input_tokens"] == sum(counts)


@pytest.mark.parametrize("room", [-1, OUTPUT // 2], ids=["the prompt", "the reply"])
def test_a_first_turn_that_ollama_has_no_room_for_is_an_error(room, server, evaluate, tmp_path):
    server.play = windowed(lambda request: Turn([SUBMIT]), 32768)
    needed = evaluate()[0]["usage"]["input_tokens"]

    server.fingerprint, server.play = OLLAMA, windowed(lambda request: Turn([SUBMIT]), needed + room)
    shutil.rmtree(tmp_path / "run")
    (row,) = evaluate()
    assert row["reward"] is None
    assert row["turns"] == 0


def test_a_count_that_falls_as_thinking_is_dropped_is_no_error(server, evaluate):
    """Many chat templates drop earlier thinking. The second request shows that nothing else was lost."""

    def play(request):
        turn = Turn([LOOK_UP] if request.turn < 2 else [SUBMIT])
        turn.input_tokens = [3000, 9000, 3500][request.turn] + request.prompt.count(" the")
        return turn

    server.play = play
    (row,) = evaluate()
    assert row["error"] is None
    assert len(server.requests) == 4


def test_a_window_that_has_held_more_is_not_tried_again(server, evaluate):
    def play(request):
        return talk(request) if "| p1 |" in request.prompt else Turn([SUBMIT])

    server.fingerprint, server.play = OLLAMA, windowed(play, 32768)
    evaluate(tasks=["S1-p1-L0", "S1-p2-L0"], concurrency=1)
    assert sum("| p2 |" in request.prompt for request in server.requests) == 1


@pytest.mark.parametrize(
    "words",
    [
        'error parsing tool call: raw=\'{"code": "context size\', err=unexpected end of JSON input',
        "XML syntax error on line 115: unexpected EOF",
        "expected element type <function> but have <parameter>",
        'tool "weld" is not declared',
    ],
)
def test_a_call_that_ollama_cannot_parse_is_the_models_slip(words, server, evaluate):
    slip = Turn(thinking="Hm.", error=Refusal(500, words))
    server.fingerprint = OLLAMA
    server.play = windowed(in_turn(Turn([BOX]), slip), 32768)
    (row,) = evaluate(tasks=PLAIN)
    assert row["solved"]
    assert row["stop"] == "idle"
    assert row["api_calls"] == 4


def test_ollama_is_known_from_the_first_tiny_request(server, episode, tmp_path):
    server.fingerprint = OLLAMA
    with closing(choose_agent(MODELS["chat"], AgentOptions(base_url=server.url()), tmp_path)) as agent:
        agent.check(episode.tools, needs_price=False)
        assert agent.client.is_ollama
