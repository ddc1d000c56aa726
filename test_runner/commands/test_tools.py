"""A command reaches its tools by MCP or from the shell, and leaves its family's deliverables."""

import json
import shlex
import socket
from contextlib import closing

import anyio
import pytest

from steelenv import Episode, make_task
from steelenv.contract.discovery import family_named
from steelenv.errors import HarnessError
from steelenv.records import read_lines
from steelenv.runner.agents.command import attempt
from steelenv.runner.agents.command.tool_server import ToolServer
from steelenv.runner.agents.command.workspace import Workspace
from steelenv.runner.agents.scripted import follow
from steelenv.runner.results.transcript import RecordedEpisode, Transcript
from test_runner.commands.conftest import task_named

FIT_UP = "J10147-B69-F1"


def call(name, arguments=None):
    return f"steelenv-tools call {name} {shlex.quote(json.dumps(arguments or {}))};"


@pytest.mark.release
def test_a_dialogue_from_the_shell_is_the_same_episode_as_any(play, sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(attempt, "SECONDS_TO_LEAVE", 0)
    task = task_named(FIT_UP)
    direct = RecordedEpisode(task, 32, sandbox, Transcript(tmp_path / "direct"))
    follow(family_named(task.family).oracle(task, sandbox), direct)
    calls = direct.transcript.of("call")
    command = "".join(call(each["name"], each["arguments"]) for each in calls)
    played = play(f"cat prompt.md; steelenv-tools; {command} sleep 1000", [task])
    assert (played.row["solved"], played.row["stop"]) == (True, "submitted")
    assert played.log.startswith(direct.prompt.rstrip())
    events = read_lines(played.folder / "transcript.jsonl")
    assert [event["text"] for event in events if event["event"] == "call"] == [each["text"] for each in calls]


def test_a_dialogue_keeps_its_budget_and_is_graded_though_its_command_then_fails(play):
    played = play(f"steelenv-tools call measure '{{'; {call('try_bolts') * 2}", [FIT_UP], budget=2)
    assert (played.row["stop"], played.row["tool_calls"], played.row["error"]) == ("budget", 2, None)
    assert "Bad arguments" in played.log
    assert "this call was not run" in played.log


def test_a_fault_of_ours_in_a_tool_ends_the_command_and_is_an_error(play, monkeypatch):
    def fail(*_):
        raise HarnessError("the disk is full")

    monkeypatch.setattr(Episode, "_dispatch", fail)
    assert play(f"{call('try_bolts')} sleep 1000", [FIT_UP]).row["error"] == "the disk is full"


@pytest.mark.release
def test_the_official_client_plays_through_the_configuration_in_the_folder(home):
    from mcp import Client, StdioServerParameters  # It is slow to import.

    episode = Episode(task_named(FIT_UP))

    async def talk(server):
        async with Client(StdioServerParameters(command=server["command"], args=server["args"])) as client:
            return (await client.list_tools()).tools, await client.call_tool(
                "read_drawing", {"picture": True}
            )

    with closing(ToolServer(episode)) as server, Workspace(home, None) as workspace:
        workspace.furnish({}, server.address)
        configuration = json.loads((workspace.work / "mcp.json").read_text())
        tools, result = anyio.run(talk, configuration["mcpServers"]["steelenv"])
    assert [tool.input_schema for tool in tools] == [tool["parameters"] for tool in episode.tools]
    assert [part.type for part in result.content] == ["text", "image"]
    assert episode.calls_left == 31


def test_the_server_answers_only_its_own_episodes_token():
    episode = Episode(task_named(FIT_UP))
    with closing(ToolServer(episode)) as server, closing(ToolServer(episode)) as other:
        for token, is_answered in ((other.token, False), (server.token, True)):
            with socket.create_connection(server.server_address) as connection:
                connection.sendall(f'{token}\n{{"name": "try_bolts"}}\n'.encode())
                assert bool(connection.recv(1)) == is_answered
    assert episode.calls_left == 31


def test_trying_an_answer_gives_the_error_that_grading_would(play, home):
    (home / "job").mkdir()
    (home / "job" / "key.py").write_text("the key")
    tried = call("try_answer")
    played = play(
        f"ln -s ~/job/key.py answer.py; {tried} rm answer.py; echo 'print(__file__)' > answer.py; {tried}"
        f"echo 'result = cq.Workplane().box(1, 1, 1)' > answer.py; {tried} {call('read_pdf_page')} true",
        hidden=[home / "job"],
    )
    nothing, error, success, unknown = played.log.splitlines()
    assert nothing.startswith("There is nothing to grade")
    assert "'__file__' is not defined" in error
    assert success == "It ran, and gave something to grade."
    assert unknown == "There is no such tool. The tools are try_answer."


@pytest.mark.release
def test_a_drawing_has_no_words_and_can_be_looked_at(play):
    words = "import pypdfium2 as p; print(p.PdfDocument('drawing.pdf')[0].get_textpage().count_chars())"
    played = play(
        f'python -c "{words}"; rm drawing.pdf; {call("read_pdf_page", {"region": [0, 0, 0.5, 0.5]})}'
        f"{call('read_pdf_page', {'file': '../run.json'})} head -c 4 $TMPDIR/picture-*.png",
        ["J60553-p1124-L3"],
    )
    text, page, _, refusal, picture = played.log.splitlines()
    assert (text, page, picture[1:]) == ("0", "Page 1 of 1, region [0, 0, 0.5, 0.5].", "PNG")
    assert refusal.startswith("Bad arguments: file")


@pytest.mark.release
@pytest.mark.parametrize(
    ("level", "way"),
    [
        (1, "python ~/shared/right.py"),
        (1, "python ~/shared/right.py; echo 'raise SystemExit(1)' > answer.py"),
        (None, "python ~/shared/right.py; cp ~/shared/solids.py answer.py"),
        (None, "echo stale > schedule.csv; cat ~/shared/right.py ~/shared/export.py > answer.py"),
    ],
    ids=["no script", "a script that fails", "a script of only the solids", "a script that writes more"],
)
def test_a_design_is_solved_however_its_tables_are_made(play, shared, sandbox, level, way):
    task = make_task("D1", level, seed=1) if level else family_named("design").frozen_tasks()[0]
    right = family_named("design").oracle_answer(task, sandbox)
    (shared / "right.py").write_text(right)
    tables = "['schedule.csv', 'calculations.xlsx']"
    (shared / "solids.py").write_text(
        f"import os\nfor name in {tables}: os.rename(name, name + '.left')\n{right}\n"
        f"for name in {tables}: os.replace(name + '.left', name)\n"
    )
    (shared / "export.py").write_text("\nopen('my solids.step', 'w').write(' ' * 3_000_000)\n")
    played = play(f"cat prompt.md; {way}", [task])
    assert played.row["solved"], played.row["verdict"]
    assert "you may instead leave that file" in played.log


@pytest.mark.release
@pytest.mark.parametrize("tier", ["A1", "T1"])
def test_the_other_families_are_solved_by_their_scripts(play, shared, sandbox, tier):
    task = make_task(tier, 1, seed=19)
    (shared / "right.py").write_text(family_named(task.family).oracle_answer(task, sandbox))
    played = play(f"cp ~/shared/right.py answer.py; python answer.py && {call('try_answer')}", [task])
    assert (played.row["solved"], played.log) == (True, "It ran, and gave something to grade.\n")
