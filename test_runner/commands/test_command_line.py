"""What a run records of the command that was typed, and the commands that it refuses before it starts."""

import pytest

from steelenv.errors import InputError
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.command.command_line import CommandLine, recorded_model
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.results.secrets import redacted


@pytest.mark.parametrize(
    "form",
    [
        "API_KEY={} agent",
        "MY_TOKEN='{} and more' agent",
        "export PASSWORD={}; agent",
        "agent --api-key {} -p",
        'agent --api-key="{}"',
        "agent -c model.model_kwargs.api_key={}",
        'agent -c "api_key=\\"{}\\""',
        """agent --settings '{{"apiKey": "{}", "x": 1}}'""",
        "agent -H 'Authorization: Bearer {}'",
        "agent --url https://me:{}@example.invalid/v1",
        "agent --url 'https://example.invalid/v1?k={}'",
        "agent sk-{}",
        "agent a1b2c3d4e5f6a7b8-{}",
    ],
)
def test_a_secret_is_not_recorded_and_another_gives_the_same_name(form):
    first, second = CommandLine(form.format("open-sesame")), CommandLine(form.format("swordfish"))
    assert "sesame" not in first.recorded + first.name
    assert "[redacted]" in first.recorded
    assert first.name == second.name


def test_a_short_secret_leaves_the_command_but_spoils_no_log():
    assert CommandLine("API_KEY=abc agent abc").recorded == "API_KEY=[redacted] agent abc"
    assert redacted("abc") == "abc"


@pytest.mark.parametrize(
    "text",
    [
        'API_KEY="$MY_KEY" agent --api-key $OTHER --max-tokens 128000 max_tokens=64000',
        "claude --model claude-sonnet-4-5-20250929 --no-session-persistence hello < prompt.md",
        "agent --url http://localhost:8000/v1",
    ],
)
def test_a_command_with_no_secret_is_recorded_as_it_is(text):
    assert recorded_model(f"cmd:{text}") == f"cmd:{text}"


def test_a_name_is_the_users_or_else_the_programs_with_a_hash():
    assert CommandLine("A=1 STEELENV_NAME='my agent' \\\n  agent -p").name == "my agent"
    names = [CommandLine(f'A=1 "$HOME/bin/agent" --model {model}').name for model in "ab"]
    assert [name[:-6] for name in names] == ["cmd:agent-"] * 2
    assert names[0] != names[1]
    assert CommandLine("(agent)").name.startswith("cmd:sh-")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("  ", {}, "needs a command after it"),
        ("STEELENV_NAME=$X true", {}, "STEELENV_NAME cannot be"),
        ("API_KEY=open-sesame no-such-agent -p", {}, "there is no program no-such-agent$"),
        ('"$HOME/gone.sh" -p', {}, "there is no program"),
        ("~/agent.py", {}, "it is not executable"),
        ("true 'open-sesame", {}, "the shell cannot read it"),
        ("./agent.py", {}, r'write "\$STEELENV_START"/agent.py for ./agent.py'),
        ("python agent.py", {}, r'write "\$STEELENV_START"/agent.py for agent.py'),
        ("true --token open-sesame", {"effort": "high"}, "--steelenv-effort .* means nothing to a command"),
        ("true", {"pictures": 0}, "--steelenv-pictures .*means nothing to a command"),
        ("true", {"isolation": "seccomp"}, "only Landlock can confine .* --steelenv-sandbox=process"),
    ],
)
def test_a_command_that_cannot_start_is_refused_in_one_line(home, text, options, cause):
    (home / "agent.py").write_text("print()")
    with pytest.raises(InputError, match=cause) as caught:
        choose_agent(f"cmd:{text}", AgentOptions(**options), home).check([], needs_price=False)
    assert "\n" not in str(caught.value)
    assert "sesame" not in str(caught.value)


@pytest.mark.parametrize(
    "text", ["touch ~/shared/ran", "for n in 1; do agent; done", 'X=$(which true); "$X"', "PATH=/opt agent"]
)
def test_the_check_takes_any_sound_command_and_does_not_run_it(home, shared, text):
    choose_agent(f"cmd:{text}", AgentOptions(), home).check([], needs_price=False)
    assert not list(shared.iterdir())


def test_a_cost_limit_is_refused(home):
    with pytest.raises(InputError, match="--steelenv-max-cost cannot hold for a command"):
        choose_agent("cmd:true", AgentOptions(), home).check([], needs_price=True)
