"""A fit-up as a Harbor task, whose tools a sidecar serves. Harbor itself is not needed."""

import asyncio
import json
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, MCPError

import steelenv
from steelenv import shell
from steelenv.errors import HarnessError, InputError
from steelenv.families.fitup.ledger import Site
from steelenv.harnesses.harbor_sidecar import open_session, recording_server
from steelenv.sandbox.client import shared_sandbox
from steelenv.training.harbor.tasks import write_task
from steelenv.training.harbor.wheel import write_wheel
from steelenv.training.keys import key_for_tools, task_of
from test_runner.training.harbor_folders import collect, moved, reward_in, run_script, verified
from test_runner.training.rows import calls_of, row_at

LEVEL = 2
"""It is one whole bay, whose drawing has a picture."""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    write_task(task_of(row_at("F1", LEVEL)["key"]), folder / "task", write_wheel(folder), "full")
    return folder / "task"


@pytest.fixture
def root(exported, tmp_path):
    root = shutil.copytree(exported, tmp_path / "task")
    for name in ("app", "sidecar"):
        shutil.copytree(root / "environment" / name, root / name)
    return root


@pytest.fixture
def session(root):
    with closing(open_session(root / "sidecar" / "key.json", root / "sidecar")) as session:
        yield session


@pytest.fixture
def url(root):
    """Run the command of the sidecar's Dockerfile, but on loopback, and return its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    last_step = (root / "sidecar" / "Dockerfile").read_text().splitlines()[-1]
    _, *words = (moved(word, root) for word in json.loads(last_step.removeprefix("CMD")))
    words[words.index("--host") + 1] = "127.0.0.1"
    words[words.index("--port") + 1] = str(port)
    with subprocess.Popen([sys.executable, *words]) as sidecar:
        try:
            while sidecar.poll() is None and not is_listening(port):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            sidecar.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def play(server, calls):
    """Make the calls with MCP's own client, and return the text of each reply."""

    async def main():
        async with Client(server) as client:
            return [(await client.call_tool(name, arguments)).content[0].text for name, arguments in calls]

    return asyncio.run(main())


def in_environment(calls):
    row = row_at("F1", LEVEL)
    environment = steelenv.Environment(tools=row["tools"])
    environment.reset(**row)
    contents = [getattr(environment, name)(**arguments) for name, arguments in calls]
    return [each if isinstance(each, str) else each[0]["text"] for each in contents], environment.reward


def oracles_calls():
    return calls_of(row_at("F1", LEVEL))


def test_only_the_sidecar_has_the_key_and_only_it_hands_anything_in(exported):
    assert [path.name for path in (exported / "environment" / "app").iterdir()] == ["tools.py"]
    steps = (exported / "environment" / "Dockerfile").read_text().splitlines()
    assert [step for step in steps if step.startswith("COPY")] == ["COPY app/ ./"]
    assert "ports" not in (exported / "environment" / "docker-compose.yaml").read_text()
    config = tomllib.loads((exported / "task.toml").read_text())
    assert [each["service"] for each in config["artifacts"] + config["verifier"]["collect"]] == [
        "sidecar"
    ] * 2
    [server] = config["environment"]["mcp_servers"]
    assert f"ENV TOOLS_URL={server['url']}" in steps
    [prompt] = row_at("F1", LEVEL)["prompt"]
    assert (exported / "instruction.md").read_text().startswith(prompt["content"].rstrip())


def test_a_fitup_still_has_no_shell_form():
    with pytest.raises(InputError, match="the fitup family is played only through its tools"):
        shell.handout(task_of(row_at("F1", LEVEL)["key"]), shared_sandbox("full"))


@pytest.mark.parametrize("how", ["oracle", "partial", "nothing", "past the budget"])
def test_the_replies_and_the_reward_are_those_of_environment(root, session, how):
    calls = {
        "oracle": oracles_calls(),
        "partial": [("measure", {"what": 1}), *oracles_calls()[:-3]],
        "nothing": [],
        "past the budget": [("measure", {})] * row_at("F1", LEVEL)["budget"] + oracles_calls(),
    }[how]
    replies, reward = in_environment(calls)
    assert play(recording_server(session), calls) == replies
    assert reward_in(root) == reward
    assert (reward == 1, reward == 0) == (how == "oracle", how in ("nothing", "past the budget"))


def test_arguments_that_json_cannot_hold_do_not_void_a_trial(root, session):
    session.episode.answer("declare", {"magnitude": float("inf")})
    assert reward_in(root) == 0


@pytest.mark.parametrize("fault", [HarnessError("the disk is full"), KeyError("a bug")])
def test_a_tool_that_fails_leaves_no_reward_unless_the_task_is_solved(root, session, monkeypatch, fault):
    def fail(*_):
        raise fault

    async def look():
        async with Client(recording_server(session)) as client:
            try:
                return (await client.call_tool("look", {})).is_error
            except MCPError:
                return True

    with monkeypatch.context() as patch:
        patch.setattr(Site, "act", fail)
        assert asyncio.run(look())
    with pytest.raises(HarnessError, match=f"a tool failed.*{fault.args[0]}"):
        reward_in(root)
    play(recording_server(session), oracles_calls())
    assert reward_in(root) == 1


def test_a_transcript_that_is_missing_or_cut_short_leaves_no_reward(root, session):
    play(recording_server(session), oracles_calls())
    collect(root)
    transcript = root / "handed-in" / "transcript.jsonl"
    transcript.write_text("".join(transcript.read_text().splitlines(keepends=True)[:3]))
    with pytest.raises(HarnessError, match=r"lost transcript\.jsonl"):
        verified(root)
    (root / "sidecar" / "episode").unlink()
    with pytest.raises(HarnessError, match="kept no transcript"):
        reward_in(root)


def test_a_transcript_that_the_key_does_not_bear_out_leaves_no_reward(root, session):
    play(recording_server(session), oracles_calls())
    transcript = root / "sidecar" / "episode" / "transcript.jsonl"
    start, _, *rest = transcript.read_text().splitlines(keepends=True)
    transcript.write_text("".join([start, *rest]))
    with pytest.raises(HarnessError, match="reply to call 1 is not"):
        reward_in(root)
    (root / "tests" / "key.json").write_text(key_for_tools(steelenv.make_task("F1", LEVEL, seed=1)))
    with pytest.raises(HarnessError, match="no transcript of this task"):
        reward_in(root)


def test_a_sidecar_that_is_restarted_goes_on_with_its_episode(root):
    calls = oracles_calls()
    for some in (calls[:3], calls[3:]):
        with closing(open_session(root / "sidecar" / "key.json", root / "sidecar")) as session:
            play(recording_server(session), some)
    assert reward_in(root) == 1


def test_the_scripts_and_an_mcp_client_share_one_episode_over_http(root, url, tmp_path):
    def tools(*arguments):
        # With -S it can import no package, as in a container that has nothing of steelenv.
        command = ["python", "-S", root / "app" / "tools.py", *arguments]
        return run_script(*command, TOOLS_URL=url, TMPDIR=str(tmp_path))

    listing = tools().stdout
    assert all(tool["function"]["description"] in listing for tool in row_at("F1", LEVEL)["tools"])
    for arguments in ("{", "[]"):
        assert "no call was made" in tools("look", arguments).stderr
    drawn = tools("read_drawing", '{"picture": true}').stdout
    assert Path(drawn.split()[-1]).read_bytes().startswith(b"\x89PNG")
    [reply] = play(url, [("look", {})])
    assert reply.endswith(f"Calls left: {row_at('F1', LEVEL)['budget'] - 2}.")

    assert run_script(root / "solution" / "solve.sh", TOOLS_URL=url).returncode == 0
    _, reward = in_environment([("read_drawing", {"picture": True}), ("look", {}), *oracles_calls()])
    assert reward_in(root) == reward > 0


@pytest.mark.release
def test_the_command_exports_a_fitup_at_each_level(command, tmp_path):
    flags = ["--format=harbor", "--tier=F1", "--level=1-6", "--tasks=6", "--seed=1", "--out=out"]
    assert command("export", *flags)[0] == 0
    configs = [tomllib.loads(path.read_text()) for path in tmp_path.glob("out/*/task.toml")]
    assert sorted(config["metadata"]["level"] for config in configs) == [1, 2, 3, 4, 5, 6]
