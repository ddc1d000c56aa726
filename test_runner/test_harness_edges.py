"""What MCP's clients and Inspect's limits do to an episode, beyond playing it."""

import json
import signal
import subprocess

import anyio
import mcp
import pytest
from mcp.shared.exceptions import MCPError

from steelenv.harnesses import mcp_server
from steelenv.records import read_lines
from steelenv.report.finding import read_runs
from test_runner.test_front_ends import CALLS, inspect_eval, mcp_session, scripted, steelenv_mcp


def test_a_prompt_of_another_name_is_refused(tmp_path):
    async def ask(session):
        async with mcp.Client(mcp_server.make_server(session)) as client:
            with pytest.raises(MCPError, match="The only one is task") as refusal:
                await client.get_prompt("key")
            assert refusal.value.code == -32602

    with mcp_session(tmp_path) as session:
        anyio.run(ask, session)


@pytest.mark.release
def test_a_client_that_leaves_as_claude_code_does_has_its_work_graded_by_finish(tmp_path, command):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    words = steelenv_mcp("S1-p1-L0", "--out", tmp_path)
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", {"name": "weld"})]):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())
        server.send_signal(signal.SIGINT)
        server.send_signal(signal.SIGTERM)
        assert server.wait(timeout=30) in (0, 130)
    command("mcp", "S1-p1-L0", "--out", tmp_path, "--finish")
    (row,) = read_lines(tmp_path / "results.jsonl")
    assert (row["stop"], row["tool_calls"], row["error"]) == ("returned", 1, None)


@pytest.mark.release
def test_the_turn_that_passes_inspects_token_limit_is_counted(drawn_job, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))

    def reply(messages, tools):
        return scripted(messages, tools, [CALLS[2]] * 9)

    log = inspect_eval(reply, tmp_path / "logs", {"project": str(drawn_job), "tier": "L1"}, token_limit=40)
    ((episode,),) = [run.episodes for run in read_runs([tmp_path / "logs"], [])]
    row = episode.row
    assert (row.stop, row.turns, row.tool_calls) == ("limit", 3, 2)
    assert row.usage["input_tokens"] + row.usage["output_tokens"] == 51
    assert log.samples[0].model_usage["mockllm/model"].total_tokens == 51
