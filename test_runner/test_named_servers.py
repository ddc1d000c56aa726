"""Each provider's prefix reaches its server with the right format, key, reasoning and caching."""

import json
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from steelenv import HarnessError, InputError
from steelenv.runner.agents import provider_errors
from steelenv.runner.agents.choice import choose_agent, named_model
from steelenv.runner.agents.options import AgentOptions
from test_runner import server_rules
from test_runner.named_servers import (
    BEDROCK_CLAUDE,
    VERTEX_TOKEN,
    check,
    make_agent,
    sign_in_to_clouds,
    url_for,
)
from test_runner.stand_in import CACHED, INPUT, OLLAMA, SIGNATURE, Refusal, Turn
from test_runner.test_providers import BOX, LOOK_UP, PLAIN, SUBMIT, in_turn

OPENROUTER = "https://openrouter.ai/api/v1"
PROXY = "http://127.0.0.1:1/v1"
OPENAIS_KEY = "sk-proj-of-a-test"


@pytest.fixture(autouse=True)
def _clouds(monkeypatch):
    sign_in_to_clouds(monkeypatch)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "url", "expected"),
    [
        ("ollama:qwen3:8b", None, "ollama chat qwen3:8b http://localhost:11434/v1"),
        ("ollama:llama3", "http://gpu:11434/", "ollama chat llama3 http://gpu:11434/v1"),
        ("vllm:Qwen/Qwen3-8B", None, "vllm chat Qwen/Qwen3-8B http://localhost:8000/v1"),
        ("qwen3:8b", PROXY, f"openai chat qwen3:8b {PROXY}"),
        ("openai:ollama:latest", PROXY, f"openai chat ollama:latest {PROXY}"),
        ("openai:gpt-6.1-sol", PROXY, f"openai responses gpt-6.1-sol {PROXY}"),
        ("openai:gpt-oss:20b", PROXY, f"openai chat gpt-oss:20b {PROXY}"),
        ("openai:gpt-4o", "https://api.openai.com/v1", "openai responses gpt-4o https://api.openai.com/v1"),
        ("openrouter:qwen/q:free", None, f"openrouter chat qwen/q:free {OPENROUTER}"),
        ("openai/gpt-5.2", OPENROUTER, f"openrouter chat openai/gpt-5.2 {OPENROUTER}"),
        ("a/b", "https://notopenrouter.ai/v1", "openai chat a/b https://notopenrouter.ai/v1"),
        ("bedrock:us.amazon.nova-pro-v1:0", None, "bedrock bedrock us.amazon.nova-pro-v1:0 None"),
        ("vertex:claude-haiku-4-5@20251001", None, "vertex anthropic claude-haiku-4-5@20251001 None"),
        ("azure:prod", "https://a.example", "azure responses prod https://a.example/openai/v1"),
    ],
)
def test_a_name_gives_its_provider_format_model_and_url_with_no_key(name, url, expected, tmp_path):
    model = named_model(name, url, tmp_path)
    assert f"{model.provider.name} {model.api_format} {model.name} {model.url}" == expected
    assert named_model(name, model.url, tmp_path) == model, "a resume gives the URL that was recorded"


@pytest.mark.quick
def test_a_users_own_module_may_have_a_providers_name(tmp_path):
    (tmp_path / "vllm.py").write_text("def play(episode):\n    pass\n")
    assert named_model("vllm:play", None, tmp_path) is None
    assert named_model("vllm:llama3", None, tmp_path).name == "llama3"
    assert named_model("vllm:play", PROXY, tmp_path).name == "play"
    with closing(choose_agent("vllm:play", AgentOptions(), tmp_path)) as agent:
        assert agent.harness == "own"
    del sys.modules["vllm"]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "url", "variable", "key", "is_sent"),
    [
        ("qwen3:8b", PROXY, "OPENAI_API_KEY", OPENAIS_KEY, False),
        ("openai:qwen3", PROXY, "OPENAI_API_KEY", "sk-oldT3BlbkFJ", False),
        ("qwen3:8b", PROXY, "OPENAI_API_KEY", "the-servers-own", True),
        ("openai:gpt-6.1-sol", PROXY, "OPENAI_API_KEY", OPENAIS_KEY, True),
        ("anthropic:kimi-k3", PROXY, "ANTHROPIC_API_KEY", "sk-ant-of-a-test", False),
        ("anthropic:claude-haiku-4-5", PROXY, "ANTHROPIC_API_KEY", "sk-ant-of-a-test", True),
        ("anthropic:claude-haiku-4-5", OPENROUTER, "ANTHROPIC_API_KEY", "sk-ant-of-a-test", False),
        ("a/b", OPENROUTER, "OPENAI_API_KEY", "of-some-other-server", False),
        ("a/b", OPENROUTER, "OPENAI_API_KEY", "sk-or-of-a-test", True),
        ("a/b", OPENROUTER, "OPENROUTER_API_KEY", "sk-or-of-a-test", True),
        ("a/b", PROXY, "OPENROUTER_API_KEY", "sk-or-of-a-test", False),
        ("vllm:m", PROXY, "VLLM_API_KEY", "the-servers-own", True),
    ],
)
def test_a_key_goes_only_to_its_own_provider_or_a_proxy_of_it(
    name, url, variable, key, is_sent, monkeypatch, tmp_path
):
    monkeypatch.setenv(variable, key)
    assert named_model(name, url, tmp_path).key() == (key if is_sent else None)


@pytest.mark.parametrize("name", ["m", "vllm:m", "ollama:m", "openrouter:a/b", "azure:gpt-5.2"])
def test_nothing_of_an_openai_account_reaches_another_server(name, server, monkeypatch):
    for variable in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{variable}", OPENAIS_KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-A: {OPENAIS_KEY}\nAuthorization: Bearer {OPENAIS_KEY}")
    headers = check(name, server).headers
    assert OPENAIS_KEY not in json.dumps(headers)
    assert headers["authorization"] == ("Bearer azure-key-of-a-test" if "azure" in name else "Bearer none")


def test_a_key_that_was_held_back_is_named_when_the_server_wants_one(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", OPENAIS_KEY)
    server.greet = lambda request: Refusal(401)
    with pytest.raises(HarnessError, match=r"OPENAI_API_KEY .* was not sent"):
        check("m", server)


@pytest.mark.parametrize(
    ("name", "rule", "effort", "reasoning", "caching"),
    [
        (
            "openrouter:anthropic/claude-sonnet-5.5",
            "openrouter",
            '"effort": "high"',
            SIGNATURE,
            "cache_control",
        ),
        (
            "openrouter:google/gemini-3.1-pro-preview",
            "openrouter",
            '"effort": "high"',
            SIGNATURE,
            "cache_control",
        ),
        ("vllm:Qwen/Qwen3-VL-8B-Thinking", "mistral", '"reasoning_effort": "high"', '"Hm."', ""),
        ("ollama:qwen3-vl:8b", "ollama", '"reasoning_effort": "high"', '"Hm."', ""),
        (BEDROCK_CLAUDE, None, '"budget_tokens"', SIGNATURE, "cachePoint"),
        ("vertex:gemini-3.1-pro-preview", "vertex", '"HIGH"', SIGNATURE, ""),
        ("vertex:claude-sonnet-5-5", "vertex", '"effort": "high"', SIGNATURE, "cache_control"),
        ("azure:gpt-6.1-sol", "azure", '"effort": "high"', SIGNATURE, "prompt_cache_options"),
        ("azure:prod", "azure", '"effort": "high"', SIGNATURE, ""),
        ("azure-chat:prod", "azure", '"reasoning_effort": "high"', '"Hm."', ""),
        ("openai:gpt-6.1-sol", "openai", '"effort": "high"', SIGNATURE, "prompt_cache_options"),
    ],
)
def test_an_episode_keeps_its_reasoning_and_asks_for_caching(
    name, rule, effort, reasoning, caching, server, evaluate
):
    server.rules = [getattr(server_rules, rule)] if rule else []
    server.fingerprint = OLLAMA if rule == "ollama" else None
    turns = in_turn(Turn([LOOK_UP], thinking="Hm."), Turn([SUBMIT]))
    server.play = lambda request: (
        Turn(text="I", input_tokens=INPUT * 2) if request.body.get("max_tokens") == 1 else turns(request)
    )
    (row,) = evaluate(name, base_url=url_for(name, server), effort="high")

    assert (row["stop"], row["error"]) == ("submitted", None)
    assert row["usage"]["input_tokens"] == 2 * INPUT
    assert row["usage"]["cache_read_tokens"] == 2 * CACHED
    last = json.dumps(server.requests[-1].body)
    assert effort in last
    assert reasoning in last
    assert caching in last


@pytest.mark.parametrize(
    ("name", "effort", "sent"),
    [
        ("openai-chat:gpt-5.2", "minimal", "low"),
        ("openai-chat:gpt-5.2", "max", "xhigh"),
        ("ollama:qwen3:8b", "minimal", "low"),
        ("my-own", "max", "max"),
    ],
)
def test_chat_completions_gets_the_nearest_effort_that_the_model_is_known_to_have(name, effort, sent, server):
    assert check(name, server, effort=effort).body["reasoning_effort"] == sent


@pytest.mark.parametrize(
    ("name", "fault", "words"),
    [
        (BEDROCK_CLAUDE, Refusal(429, code="ThrottlingException"), "HTTP 429: Try again later."),
        (BEDROCK_CLAUDE, Turn([SUBMIT], cut=True), "cut short"),
        ("openrouter:a/b", Turn([SUBMIT], cut=True), "finish_reason"),
        ("openrouter:a/b", Turn(text="I", stop="error"), "cut short (upstream_gave_up)"),
    ],
)
def test_a_fault_is_retried_by_our_layer_alone_and_is_then_an_error(name, fault, words, server, evaluate):
    server.play = lambda request: fault
    (row,) = evaluate(name, base_url=url_for(name, server))
    assert words in row["error"]
    assert len(server.requests) == provider_errors.TRIES


@pytest.mark.parametrize(
    ("last", "stop"),
    [
        (Refusal(400, "Input is too long for requested model."), "context"),
        (Turn(text="No.", stop="guardrail_intervened"), "refused"),
    ],
)
def test_a_model_at_bedrock_that_can_go_no_further_is_graded(last, stop, server, evaluate):
    server.play = in_turn(Turn([LOOK_UP], text="\n\n"), last)
    (row,) = evaluate(BEDROCK_CLAUDE, base_url=url_for(BEDROCK_CLAUDE, server))
    assert (row["stop"], row["error"]) == (stop, None)


def test_a_server_with_mistrals_format_gets_a_word_before_each_picture(server, evaluate):
    server.rules = [server_rules.mistral]
    replies = [Turn([SUBMIT]), Turn([("render_part", {})]), Turn([BOX, ("render_part", {})])]
    server.play = lambda request: replies.pop()
    (row,) = evaluate(tasks=PLAIN)
    assert row["solved"]
    assert len(server.objections) == 1
    roles = [message["role"] for message in server.requests[-1].messages]
    assert roles[-5:] == ["user", "assistant", "tool", "assistant", "user"]
    assert server.requests[-1].pictures == 2


def test_each_cloud_signs_its_requests(server, monkeypatch):
    assert "AKIAOFATEST" in check(BEDROCK_CLAUDE, server).headers["authorization"]
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "bedrock-key")
    assert check(BEDROCK_CLAUDE, server).headers["authorization"] == "Bearer bedrock-key"

    monkeypatch.setenv("GEMINI_API_KEY", "gemini-key")
    for name in ("vertex:gemini-3.1-pro-preview", "vertex:claude-sonnet-5-5"):
        request = check(name, server)
        assert request.headers["authorization"] == f"Bearer {VERTEX_TOKEN}"
        assert "/projects/a-project/locations/global/" in request.path
        assert "gemini-key" not in json.dumps(request.headers)

    identity = SimpleNamespace(
        DefaultAzureCredential=object, get_bearer_token_provider=lambda _, scope: lambda: f"for {scope}"
    )
    monkeypatch.setitem(sys.modules, "azure.identity", identity)
    monkeypatch.delenv("AZURE_OPENAI_API_KEY")
    token = check("azure:prod", server).headers["authorization"]
    assert token == "Bearer for https://cognitiveservices.azure.com/.default"


def test_making_an_agent_looks_for_no_credentials(server, monkeypatch):
    looks = []
    monkeypatch.setattr("botocore.session.Session.get_credentials", lambda _: looks.append("aws"))
    monkeypatch.setattr("google.auth.default", lambda **_: looks.append("google"))
    for name in (BEDROCK_CLAUDE, "vertex:gemini-3.1-pro-preview", "vertex:claude-sonnet-5-5"):
        make_agent(name, url_for(name, server)).close()
    assert looks == []
    with pytest.raises(HarnessError, match="there are no AWS credentials"):
        check(BEDROCK_CLAUDE, server)


@pytest.mark.parametrize(
    ("name", "url", "unset", "missing", "words"),
    [
        ("openrouter:a/b", None, None, None, "set OPENROUTER_API_KEY"),
        ("a/b", OPENROUTER, None, None, "set OPENROUTER_API_KEY"),
        ("openrouter:gpt-4o", PROXY, None, None, "must be prefixed"),
        ("vllm:m", "http://", None, None, "name a host"),
        (BEDROCK_CLAUDE, PROXY, "AWS_REGION", None, "set AWS_REGION"),
        (BEDROCK_CLAUDE, PROXY, None, "boto3", "needs steelenv's `bedrock` extra"),
        ("vertex:gemini-3.1-pro-preview", PROXY, "GOOGLE_CLOUD_PROJECT", None, "set GOOGLE_CLOUD_PROJECT"),
        ("azure:prod", None, None, None, "set AZURE_OPENAI_ENDPOINT"),
        ("azure:prod", PROXY, "AZURE_OPENAI_API_KEY", "azure.identity", "needs steelenv's `azure` extra"),
    ],
)
def test_a_provider_that_is_not_set_up_says_what_it_lacks(name, url, unset, missing, words, monkeypatch):
    if unset:
        monkeypatch.delenv(unset)
    if missing:
        monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(InputError, match=words):
        make_agent(name, url)
