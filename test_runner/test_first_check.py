"""A server that could not play an episode is found before the run, with a line that says what to do."""

import pytest

from steelenv import HarnessError
from steelenv.runner.agents import provider_errors
from test_runner import server_rules
from test_runner.named_servers import BEDROCK_CLAUDE, check, sign_in_to_clouds
from test_runner.stand_in import LLAMA_CPP, MODELS, OLLAMA, Refusal, Turn, solve


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(provider_errors, "FIRST_WAIT", 0.001)


def refusing(has_it, status):
    """Return a rule that refuses a request in words that say nothing."""
    return lambda request: Refusal(status, "Failed.") if has_it(request) else None


@pytest.mark.parametrize(
    "name", [*MODELS.values(), "openrouter:google/gemini-3.1-pro-preview", BEDROCK_CLAUDE]
)
def test_the_check_has_a_picture_in_a_tools_result_and_breaks_no_rule(name, server, monkeypatch):
    sign_in_to_clouds(monkeypatch)
    server.rules = [server_rules.openrouter] if name.startswith("openrouter") else []
    request = check(name, server, system="Be exact.", effort="high")
    assert request.pictures == 1
    assert request.system == "Be exact."
    assert "Done." in str(request.messages)
    assert not server.objections


@pytest.mark.parametrize(
    ("options", "roles", "pictures"),
    [
        ({}, "user assistant tool user assistant user", 1),
        ({"needs_pictures": False}, "user assistant tool assistant user", 0),
        ({"pictures": 0}, "user assistant tool assistant user", 0),
        ({"tools": []}, "user", 1),
    ],
)
def test_the_check_holds_only_what_the_run_will_send(options, roles, pictures, server):
    request = check("m", server, **options)
    assert " ".join(message["role"] for message in request.messages) == roles
    assert request.pictures == pictures
    assert len(server.greetings) == 1


@pytest.mark.parametrize(
    ("name", "rule", "advice", "remedy"),
    [
        ("m", server_rules.llama_cpp_without_mmproj, "--steelenv-pictures=0.*--mmproj", {"pictures": 0}),
        ("m", refusing(lambda request: request.pictures, 500), "--steelenv-pictures=0", {"pictures": 0}),
        (
            "m",
            refusing(lambda request: "tools" in request.body, 400),
            "--steelenv-single-turn",
            {"tools": []},
        ),
        ("m", server_rules.template_without_system, "leave out --steelenv-system", {"system": None}),
        ("vllm:m", server_rules.vllm_without_tool_parser, "--tool-call-parser", {"tools": []}),
        ("vllm:m", server_rules.vllm_with_picture_limit(0), "--steelenv-pictures=0", {"pictures": 0}),
        ("vllm:m", server_rules.vllm_with_picture_limit(8), "--steelenv-pictures=8", {"pictures": 8}),
        (
            "openrouter:a/b",
            server_rules.openrouter_with_a_plain_model,
            "--steelenv-pictures=0",
            {"pictures": 0},
        ),
        ("openai-chat:gpt-6-luna", server_rules.openai, "openai-responses:", {"effort": "none"}),
    ],
)
def test_a_refusal_names_a_remedy_that_works(name, rule, advice, remedy, server):
    server.rules = [rule]
    with pytest.raises(HarnessError, match=f"^[^\n]* at http://127.0.0.1[^\n]*{advice}[^\n]*$"):
        check(name, server, system="Be exact.")
    check(name, server, **{"system": "Be exact."} | remedy)


def test_a_setting_that_no_host_at_openrouter_takes_stops_the_run(server):
    server.rules = [server_rules.openrouter_with_a_plain_model]
    with pytest.raises(HarnessError, match="leave out a --steelenv-setting"):
        check("openrouter:a/b", server, pictures=0, settings=["seed=1"])


def test_a_deployment_that_does_not_reason_is_told_of_chat_completions(server, monkeypatch):
    sign_in_to_clouds(monkeypatch)
    server.rules = [server_rules.model_without_reasoning]
    with pytest.raises(HarnessError, match="with azure-chat:"):
        check("azure:prod", server)
    check("azure-chat:prod", server)
    check("azure:gpt-4o", server)


def test_a_proxy_without_the_responses_api_is_told_of_chat_completions(server):
    server.rules = [refusing(lambda request: request.api_format == "responses", 404)]
    with pytest.raises(HarnessError, match="name the model with openai-chat:"):
        check("openai:gpt-5.2", server)


def test_an_error_that_passes_is_a_hiccup_and_one_that_stays_gets_no_false_advice(server):
    replies = [Turn(text="OK"), Refusal(500), Refusal(502)]
    server.greet = lambda request: replies.pop()
    check("m", server)

    server.greet = lambda request: Refusal(500, "Out of memory.")
    with pytest.raises(HarnessError, match=r"HTTP 500: Out of memory\.$"):
        check("m", server)


@pytest.mark.parametrize(
    "refusal",
    [
        Refusal(503, "Loading model"),
        Refusal(500, "Context size has been exceeded."),
        Refusal(500, "Failed to parse tool call arguments as JSON"),
    ],
)
def test_a_server_that_is_only_busy_or_let_down_by_its_model_passes(refusal, server):
    server.greet = lambda request: refusal
    assert check("m", server).pictures == 1


def test_a_server_with_mistrals_format_passes(server):
    server.rules = [server_rules.mistral]
    check("m", server)
    roles = [message["role"] for message in server.greetings[-1].messages]
    assert roles == ["user", "assistant", "tool", "assistant", "user", "assistant", "user"]


@pytest.mark.parametrize(
    ("fingerprint", "advice"), [(LLAMA_CPP, "--steelenv-single-turn"), (OLLAMA, "--steelenv-pictures=0")]
)
@pytest.mark.parametrize("streaming", ["true", "false"])
def test_a_server_that_drops_the_tools_or_a_picture_in_silence_is_found_by_its_count(
    fingerprint, advice, streaming, server
):
    server.fingerprint = fingerprint
    check("m", server, settings=[f"streaming={streaming}"])
    server.greet = lambda request: Turn(text="OK")
    with pytest.raises(HarnessError, match=advice):
        check("m", server, settings=[f"streaming={streaming}"])


def test_a_picture_that_is_refused_in_mid_run_is_not_retried_and_has_the_advice(server, evaluate):
    server.rules, server.play = [server_rules.llama_cpp_without_mmproj], solve
    (row,) = evaluate()
    assert "--steelenv-pictures=0" in row["error"]
    assert len(server.objections) == 1
