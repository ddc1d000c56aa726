"""A user's settings, headers and system prompt reach the server, or stop the run. Secrets reach no file."""

import json

import pytest

from steelenv import HarnessError, InputError
from steelenv.runner.agents.request_options import (
    REDACTED,
    parse_headers,
    parse_settings,
    recorded_headers,
    recorded_settings,
)
from test_runner.named_servers import BEDROCK_CLAUDE, check, make_agent, sign_in_to_clouds, url_for
from test_runner.stand_in import MODELS, OLLAMA, Refusal, Turn
from test_runner.test_providers import LOOK_UP, SUBMIT, in_turn
from test_runner.test_servers import windowed

SAMPLING = ["temperature=0.25", "top_p=0.5", "seed=7", "max_tokens=900"]
OLD_ANTHROPIC = "anthropic-version: 2023-06-01"


@pytest.fixture(autouse=True)
def _clouds(monkeypatch):
    sign_in_to_clouds(monkeypatch)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("temperature=0", {"temperature": 0.0}),
        (" Top-P = .9 ", {"top_p": 0.9}),
        ("seed=-1", {"seed": -1}),
        ("max_tokens=4_096", {"max_tokens": 4096}),
        ("streaming=False", {"streaming": False}),
        ("streaming=true", {"streaming": True}),
        ('extra_body={"a": {"b": "c=d"}}', {"extra_body": {"a": {"b": "c=d"}}}),
        ("extra_body='{\"a\": null}'", {"extra_body": {"a": None}}),
        ("extra_body={'a': False}", {"extra_body": {"a": False}}),
    ],
)
def test_a_setting_is_read_as_it_is_typed_and_as_it_is_recorded(text, expected):
    settings = parse_settings([text])
    assert json.dumps(settings) == json.dumps(expected)
    assert parse_settings([f"{key}={json.dumps(value)}" for key, value in settings.items()]) == expected


@pytest.mark.quick
@pytest.mark.parametrize(
    ("parse", "text", "words"),
    [
        (parse_settings, "hunter22", "takes KEY=VALUE"),
        (parse_settings, "top_k=hunter22", "there is no setting top_k; .* extra_body"),
        (parse_settings, "temperature=0,7", "temperature takes a number"),
        (parse_settings, "temperature=nan", "temperature takes a number"),
        (parse_settings, "temperature=true", "temperature takes a number"),
        (parse_settings, "top_p=95", "from 0 to 1"),
        (parse_settings, "seed=1.5", "a whole number"),
        (parse_settings, "max_tokens=0", "1 or more"),
        (parse_settings, "streaming=", "true or false"),
        (parse_settings, "extra_body={key: hunter22}", "a JSON object"),
        (parse_settings, "extra_body=[1]", "a JSON object"),
        (parse_settings, 'extra_body={"a": NaN}', "a JSON object"),
        (
            parse_settings,
            f'extra_body={{"a": ["{REDACTED}"]}}',
            "give --steelenv-setting=extra_body=... again",
        ),
        (parse_headers, "Bearer hunter22", "takes 'Name: value'"),
        (parse_headers, "X Key: hunter22", "takes 'Name: value'"),
        (parse_headers, "X-Key:", "has no value"),
        (parse_headers, "X-Key: hunter22\r\nHost: a", "not printable ASCII"),
        (parse_headers, "Content-Length: 1", "steelenv's own"),
        (parse_headers, f"X-Key: {REDACTED}", "give --steelenv-header='X-Key: ...' again"),
    ],
)
def test_bad_input_is_one_line_that_quotes_no_value(parse, text, words):
    with pytest.raises(InputError, match=words) as caught:
        parse([text])
    assert "hunter22" not in str(caught.value)


@pytest.mark.quick
def test_the_later_of_two_wins_even_over_a_secret_that_was_not_recorded():
    assert parse_settings(["seed=1", f'extra_body={{"key": "{REDACTED}"}}', "seed=2", "extra_body={}"]) == {
        "extra_body": {},
        "seed": 2,
    }
    assert parse_headers([f"X-Key: {REDACTED}", "x-key:a:b"]) == {"X-Key": "a:b"}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("header", "is_secret"),
    [
        ("X-Team: steel", False),
        ("anthropic-beta: context-1m-2025-08-07,interleaved-thinking-2025-05-14", False),
        ("HTTP-Referer: https://example.org/lab", False),
        ("X-Author: Ann", False),
        ("Authorization: Bearer ${GATEWAY}", False),
        ("X-Api-Key: $GATEWAY", False),
        ("Authorization: hunter", True),
        ("Ocp-Apim-Subscription-Key: hunter", True),
        ("Cookie: a=${A}; b=hunter", True),
        ("X-Gateway: Bearer hunter", True),
        ("X-Gateway: sk-hunter", True),
        ("X-Gateway: 9f86d081884c7d659a2feaa0", True),
        ("X-Gateway: 123e4567-e89b-12d3-a456-426614174000", True),
        ("X-Gateway: https://me:hunter@example.org", True),
        ("X-Gateway: azure-key-of-a-test", True),
    ],
)
def test_a_header_is_recorded_as_it_was_typed_unless_it_may_be_a_secret(header, is_secret):
    name, value = header.split(": ")
    assert recorded_headers(parse_headers([header])) == {name: REDACTED if is_secret else value}


@pytest.mark.quick
def test_only_the_secrets_of_an_extra_body_are_left_out():
    plain = {"thinking_token_budget": 9, "prompt_cache_key": "a", "models": ["qwen/qwen3-vl-235b-a22b"]}
    body = plain | {"api_key": "hunter", "credentials": {"user": ["me"]}, "auth": "${GATEWAY}"}
    hidden = {"api_key": REDACTED, "credentials": {"user": [REDACTED]}}
    assert recorded_settings({"seed": 1, "extra_body": body}) == {"seed": 1, "extra_body": body | hidden}


@pytest.mark.parametrize("name", ["my-own:8b", "vllm:Qwen/Qwen3-VL-8B", "ollama:olmo-3", "openrouter:qwen/q"])
def test_the_settings_reach_a_compatible_server(name, server):
    body = check(name, server, settings=[*SAMPLING, 'extra_body={"top_k": 20}']).body
    length = "max_completion_tokens" if name.startswith("vllm:") else "max_tokens"
    sent = [body[field] for field in ("temperature", "top_p", "seed", length, "top_k")]
    assert sent == [0.25, 0.5, 7, 900, 20]


def test_the_settings_reach_each_of_the_other_formats(server):
    settings = ["temperature=0.25", "max_tokens=900", 'extra_body={"top_k": 20}']
    body = check("anthropic:claude-haiku-4-5", server, settings=settings, headers=[OLD_ANTHROPIC]).body
    assert (body["temperature"], body["max_tokens"], body["top_k"]) == (0.25, 900, 20)

    body = check("openai:gpt-5.2", server, settings=settings, effort="none").body
    assert (body["temperature"], body["max_output_tokens"], body["top_k"]) == (0.25, 900, 20)

    body = check("openai-chat:gpt-5.2", server, settings=settings, effort="none").body
    assert (body["temperature"], body["max_completion_tokens"]) == (0.25, 900)

    body = check(BEDROCK_CLAUDE, server, settings=settings).body
    assert body["inferenceConfig"] == {"temperature": 0.25, "maxTokens": 900}
    assert body["additionalModelRequestFields"] == {"top_k": 20}


@pytest.mark.parametrize("prefix", ["gemini", "vertex"])
def test_an_extra_body_is_merged_into_geminis_own(prefix, server):
    extra_body = 'extra_body={"generationConfig": {"topK": 20}}'
    request = check(
        f"{prefix}:gemini-3.1-pro-preview", server, settings=[*SAMPLING, extra_body], effort="low"
    )
    config = request.body["generationConfig"]
    assert config.items() >= {"temperature": 0.25, "topP": 0.5, "seed": 7, "maxOutputTokens": 900}.items()
    assert config["topK"] == 20
    assert "thinkingConfig" in config


def test_an_extra_body_keeps_what_our_own_fields_hold(server):
    extra_body = 'extra_body={"reasoning": {"summary": "auto"}, "include": ["message.output_text.logprobs"]}'
    ours = check(MODELS["responses"], server).body
    body = check(MODELS["responses"], server, settings=[extra_body]).body
    assert body["reasoning"] == ours["reasoning"] | {"summary": "auto"}
    assert set(body["include"]) == {*ours["include"], "message.output_text.logprobs"}

    extra_body = 'extra_body={"provider": {"only": ["a"]}}'
    body = check("openrouter:qwen/q", server, settings=[extra_body], effort="low").body
    assert body["provider"] == {"only": ["a"], "require_parameters": True}
    assert body["reasoning"]["effort"] == "low"


def test_the_request_that_measures_ollamas_window_keeps_the_extra_body(server, evaluate):
    server.fingerprint, server.play = OLLAMA, windowed(lambda request: Turn([SUBMIT]), 32768)
    evaluate(model_settings={"extra_body": {"top_k": 20, "max_tokens": 900}})
    sent = [(request.body["max_tokens"], request.body["top_k"]) for request in server.requests]
    assert sent == [(900, 20), (1, 20)]


@pytest.mark.parametrize(
    ("name", "effort", "settings", "words"),
    [
        ("anthropic:claude-haiku-4-5", None, ["seed=1"], "does not take the setting seed$"),
        ("anthropic:claude-haiku-4-5", None, ["temperature=0"], f"--steelenv-header='{OLD_ANTHROPIC}'"),
        (
            "anthropic:claude-haiku-4-5",
            None,
            ['extra_body={"top_k": 1}'],
            "does not take top_k in extra_body",
        ),
        ("anthropic:claude-opus-4-8", None, ["temperature=0"], "does not take the setting temperature$"),
        ("anthropic:claude-haiku-4-5", None, ["max_tokens=900000"], "max_tokens of at most 64000"),
        ("anthropic:claude-haiku-4-5", None, ["streaming=false"], "only with the setting max_tokens"),
        ("openai-responses:gpt-4o", None, ["seed=1"], "does not take the setting seed$"),
        ("openai:gpt-5.2", "high", ["top_p=0.5"], "top_p while it reasons; .* --steelenv-effort=none"),
        ("openai-chat:o3", None, ["temperature=0"], "does not take the setting temperature$"),
        ("openrouter:openai/o3", None, ["temperature=0"], "does not take the setting temperature$"),
        (BEDROCK_CLAUDE, None, ["seed=1"], "does not take the setting seed$"),
        (BEDROCK_CLAUDE, "high", ["temperature=0"], "temperature while it reasons"),
        ("m", None, ['extra_body={"messages": []}'], "may not hold messages"),
        ("m", None, ["seed=1", 'extra_body={"seed": 2}'], "seed is both a setting and in extra_body"),
        ("m", "low", ['extra_body={"reasoning": {}}'], "--steelenv-effort and extra_body both set reasoning"),
        ("m", None, ['extra_body={"key": "${UNSET_IN_A_TEST}"}'], "UNSET_IN_A_TEST, which is not set"),
    ],
)
def test_a_setting_that_would_be_lost_is_refused(name, effort, settings, words, server):
    with pytest.raises(InputError, match=words):
        make_agent(name, url_for(name, server), settings, effort=effort)


@pytest.mark.release
@pytest.mark.parametrize("effort", [None, "none", "high"])
@pytest.mark.parametrize(
    "name",
    [
        *(f"anthropic:claude-{name}" for name in ("haiku-4-5", "sonnet-4-6", "sonnet-5-5")),
        *(f"openai-responses:{name}" for name in ("gpt-5", "gpt-5.2", "gpt-5.6-luna", "gpt-6.1-sol", "o3")),
        *(f"openai-chat:{name}" for name in ("gpt-4o", "gpt-5", "gpt-5.2", "gpt-6.1-sol", "gpt-oss:20b")),
        *(f"openrouter:{name}" for name in ("openai/gpt-5.2", "openai/gpt-6.1-sol", "x-ai/grok-4.7")),
        *(f"bedrock:{name}" for name in ("global.openai.gpt-6.1-sol", "global.anthropic.claude-opus-5-5")),
        *("vllm:openai/gpt-oss-20b", "ollama:gpt-oss:20b", "azure:gpt-5.2", "azure:prod", "azure-chat:prod"),
        *("gemini:gemini-3.1-pro-preview", "vertex:claude-haiku-4-5", BEDROCK_CLAUDE),
    ],
)
def test_every_setting_is_either_sent_or_refused(name, effort, server):
    """This holds our refusals to what the library really sends, whose rules change with its releases."""
    for setting in ("temperature=0.3125", "top_p=0.4375", "seed=70707", "max_tokens=30303"):
        refusal = ""
        try:
            body = check(name, server, needs_pictures=False, settings=[setting], effort=effort).body
        except InputError as error:
            refusal = str(error)
        assert "does not take" in refusal or setting.partition("=")[2] in json.dumps(body), setting


@pytest.mark.parametrize("name", [*MODELS.values(), BEDROCK_CLAUDE])
def test_every_request_has_the_headers_and_the_system_prompt_and_may_be_unstreamed(
    name, server, evaluate, monkeypatch
):
    monkeypatch.setenv("GATEWAY", "from-the-environment")
    options = {"system": "Be exact.", "headers": {"X-Team": "steel", "X-Gateway": "Bearer ${GATEWAY}"}}
    settings = {"streaming": False, "max_tokens": 900}
    server.play = in_turn(Turn([LOOK_UP], text="So."), Turn([SUBMIT]))
    (row,) = evaluate(name, base_url=url_for(name, server), model_settings=settings, **options)

    assert (row["stop"], row["tool_calls"]) == ("submitted", 1)
    assert len(server.requests) == 2
    for request in server.requests:
        assert not request.is_streamed
        assert request.system == "Be exact."
        assert json.dumps(request.body).count("Be exact.") == 1
        assert request.headers["x-team"] == "steel"
        assert request.headers["x-gateway"] == "Bearer from-the-environment"


def test_a_header_takes_the_place_of_the_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-a-test")
    assert check("m", server, headers=["authorization: Basic abc"]).headers["authorization"] == "Basic abc"


def test_a_server_that_quotes_a_secret_has_it_redacted(server, monkeypatch):
    monkeypatch.setenv("GATEWAY", "hunter-in-a-variable")
    server.greet = lambda request: Refusal(400, "No hunter-1, hunter-2 or hunter-in-a-variable for steel.")
    headers = ["X-Auth: Bearer hunter-1", "X-Gateway: $GATEWAY", "X-Team: steel"]
    with pytest.raises(HarnessError) as caught:
        check("m", server, headers=headers, settings=['extra_body={"api_key": "hunter-2"}'])
    assert str(caught.value).endswith(f"No {REDACTED}, {REDACTED} or {REDACTED} for steel.")


@pytest.mark.release
def test_no_secret_reaches_a_file_or_the_terminal(pytester, server, example_family):
    def quote(request):
        words = f"{request.headers['x-auth']} {request.body['api_key']}"
        return Refusal(400, words) if request.turn else Turn([("measure", {"a": words})], text=words)

    server.play = quote
    result = pytester.runpytest_subprocess(
        *server.flags(),
        "--steelenv-family=grips",
        "--steelenv-out=run",
        "--junitxml=junit.xml",
        "--showlocals",
        "--steelenv-header=X-Auth: hunter-in-a-header",
        "--steelenv-header=X-Team: steel",
        '--steelenv-setting=extra_body={"api_key": "hunter-in-the-body"}',
    )
    files = [path for path in (pytester.path / "run").rglob("*") if path.is_file()]
    written = b"".join(path.read_bytes() for path in [*files, pytester.path / "junit.xml"])
    assert f"HTTP 400: {REDACTED} {REDACTED}".encode() in written
    assert b'"X-Team": "steel"' in written
    assert b"hunter" not in written
    assert "hunter" not in result.stdout.str() + result.stderr.str()


@pytest.mark.quick
@pytest.mark.parametrize("name", ["oracle", "flawed:0.5", "json:loads"])
@pytest.mark.parametrize(
    ("flag", "option"),
    [
        ("setting", {"settings": ["seed=0"]}),
        ("header", {"headers": ["A: b"]}),
        ("system", {"system": "Be exact."}),
        ("pictures", {"pictures": 3}),
        ("single-turn", {"single_turn": True}),
    ],
)
def test_an_agent_that_is_no_model_takes_none_of_these(name, flag, option):
    with pytest.raises(InputError, match=f"--steelenv-{flag} is for a provider's model"):
        make_agent(name, None, **option)


@pytest.mark.release
def test_a_resume_fills_in_a_variable_and_asks_only_for_a_secret(
    pytester, server, example_family, monkeypatch
):
    server.play = lambda request: Refusal(400)
    monkeypatch.setenv("GATEWAY", "first")
    flags = [
        "--steelenv-header=X-Gateway: ${GATEWAY}",
        "--steelenv-header=X-Auth: hunter",
        "--steelenv-setting=seed=7",
    ]
    pytester.runpytest_subprocess(*server.flags(), "--steelenv-family=grips", "--steelenv-out=run", *flags)

    resume = ["--steelenv-resume", "--steelenv-out=run"]
    result = pytester.runpytest_subprocess(*resume)
    (line,) = filter(None, result.outlines + result.errlines)
    assert "give --steelenv-header='X-Auth: ...' again" in line

    server.play = lambda request: Turn([SUBMIT])
    monkeypatch.setenv("GATEWAY", "second")
    pytester.runpytest_subprocess(*resume, "--steelenv-header=x-auth: renewed").assert_outcomes(failed=3)
    request = server.requests[-1]
    assert (request.headers["x-gateway"], request.headers["x-auth"]) == ("second", "renewed")
    assert request.body["seed"] == 7
