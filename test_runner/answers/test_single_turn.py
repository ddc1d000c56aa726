"""`--steelenv-single-turn` poses a task as an export does, and reads the reply as `Reward` does."""

import base64
import json
import re
from dataclasses import replace
from functools import partial

import pytest

from steelenv import Reward, load_tasks
from steelenv.contract.discovery import family_named
from steelenv.records import read_lines
from steelenv.registry import find_task
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.completions.scripts import has_whole_script
from steelenv.training.rows import RowSettings, row_of
from test_runner.stand_in import MODELS, Refusal, Turn

PLATE = "J47182-p1327-L0"
BOX = "result = cq.Workplane().box(200, 100, 6)"
PNG = re.compile(r"iVBORw0KGgo[\w+/=-]+")


@pytest.fixture
def ask(evaluate):
    return partial(evaluate, tasks=[PLATE], single_turn=True, budget=None)


@pytest.fixture
def right(sandbox):
    return family_named("modelling").oracle_answer(find_task(PLATE), sandbox)


def drawn_task(job):
    (task,) = [task for task in load_tasks(project=job) if task.tier == "L3"]
    return task


@pytest.mark.parametrize(
    "api_format",
    ["chat", *(pytest.param(each, marks=pytest.mark.release) for each in MODELS if each != "chat")],
)
def test_the_request_has_an_exported_rows_prompt_and_pictures(
    api_format, ask, server, drawn_job, tmp_path, monkeypatch
):
    task = drawn_task(drawn_job)
    exported = row_of(task, RowSettings())
    monkeypatch.setattr(type(family_named("modelling")), "budget", lambda *_: 100)  # as at a high level
    server.play = lambda _: Turn(text=f"```python\n{exported['oracle']}\n```", thinking="Hm.")

    (row,) = ask(api_format, tasks=[task])

    (request,) = server.requests
    assert request.prompt == exported["prompt"][0]["content"]
    sent = [base64.urlsafe_b64decode(each) for each in PNG.findall(json.dumps(request.body))]
    assert sent == [image["bytes"] for image in exported["images"]]
    assert len(sent) == 2
    (message,) = request.messages
    assert (message.get("content") or message["parts"])[-1]["text"] == request.prompt
    assert not {"tools", "tool_choice", "toolConfig"} & {
        name for name, value in request.body.items() if value
    }
    assert (row["solved"], row["harness"], row["stop"]) == (True, "single-turn", "submitted")
    assert (row["turns"], row["tool_calls"], row["api_calls"]) == (1, 0, 1)
    assert row["usage"]["cost"] > 0
    assert (tmp_path / "run" / row["folder"] / "00-picture-2.png").read_bytes() == sent[1]


def test_a_completion_gets_the_reward_that_training_gives_it(ask, server, right):
    call = json.dumps({"name": "run_cadquery", "arguments": {"code": right}})
    completions = [
        right,
        f"Here:\r\n```python\r\n{right}\r\n```\r\nRun it with:\r\n```\r\nshow_object(result)\r\n```",
        f"<think>\n```python\n{BOX}\n```\n</think><answer>{right}</answer>",
        f"<tool_call>{call}</tool_call>",
        f"```python\n{right}\n```\nOr rather:\n```python\n{BOX}\n```",
        "I do not know.",
        "",
    ]
    task = find_task(PLATE)
    replies = iter(completions)
    server.play = lambda _: Turn(text=next(replies))

    rows = ask(tasks=[replace(task, id=f"{number}-L0") for number in range(7)], concurrency=1)

    assert [row["reward"] for row in rows] == Reward()(completions, task_id=[PLATE] * 7)
    assert [row["solved"] for row in rows] == [True] * 4 + [False] * 3


@pytest.mark.parametrize(
    ("text", "finish", "stop", "is_solved"),
    [
        ("```python\nresult = cq.Workplane().box(", "length", "truncated", False),
        ("```python\n{right}\n```\nThis works becau", "length", "submitted", True),
        ("", "length", "truncated", False),
        ("", "content_filter", "refused", False),
    ],
)
def test_the_stop_says_why_a_reply_gave_nothing(text, finish, stop, is_solved, ask, server, right):
    server.play = lambda _: Turn(text=text.format(right=right), thinking="Hm.", stop=finish)
    (row,) = ask(model_settings={"max_tokens": 100})
    assert (row["stop"], row["solved"]) == (stop, is_solved)


@pytest.mark.quick
def test_a_script_is_whole_only_if_it_had_ended():
    assert has_whole_script(f"<answer>{BOX}</answer> So")
    assert not has_whole_script(f"```python\n{BOX}\n")
    assert not has_whole_script(BOX)
    assert not has_whole_script("```python\nwidth = 6\n```\nNext")
    assert not has_whole_script(f"```python\n{BOX}\n```\nNo:\n```python\nresult = cq.")


def test_a_prompt_that_does_not_fit_is_an_error(ask, server):
    server.window = 10
    (row,) = ask()
    assert row["reward"] is None
    assert "maximum context length" in row["error"]


def test_a_servers_own_small_cap_is_an_error_and_a_resume_asks_again(ask, server, right):
    server.play = lambda _: Turn(text="```python\nresult = cq.", stop="length")
    (row,) = ask()
    assert row["reward"] is None
    assert "max_tokens" in row["error"]
    server.play = lambda _: Turn(text=right)
    assert ask()[0]["solved"]


def test_a_busy_server_is_asked_again_and_a_saved_reply_is_not(ask, server, right, tmp_path):
    replies = iter([Refusal(503), Turn(text=right)])
    server.play = lambda _: next(replies)
    (before,) = ask()
    assert (before["solved"], before["api_calls"]) == (True, 2)

    transcript = tmp_path / "run" / before["folder"] / "transcript.jsonl"
    *kept, _answer, _built = transcript.read_bytes().splitlines(keepends=True)
    transcript.write_bytes(b"".join(kept))
    (tmp_path / "run/results.jsonl").unlink()
    (after,) = ask()
    assert (after["solved"], after["usage"]) == (True, before["usage"])
    assert len(server.requests) == 2


def test_the_pictures_flags_choose_the_tasks_and_the_resolution(server, drawn_job, sandbox, tmp_path):
    def agent(**options):
        made = choose_agent("m", AgentOptions(base_url=server.url(), single_turn=True, **options), tmp_path)
        made.close()
        return made

    two_pages = drawn_task(drawn_job)
    assert [agent(pictures=count).applies_to(two_pages) for count in (0, 1, 2)] == [False, False, True]
    assert agent(pictures=0).applies_to(find_task(PLATE))
    assert not agent().applies_to(find_task("J10147-B69-F1"))
    page = agent(picture_size=2.3).opening(two_pages, sandbox).pictures[0]
    assert int.from_bytes(page[16:20]) == pytest.approx(1700 * 2**0.5, abs=1)  # the PNG's width


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--steelenv-budget=5", "*--steelenv-single-turn cannot go with --steelenv-budget"),
        ("--steelenv-tier=F1", "*no task*--steelenv-single-turn takes only the tiers L0, L1, L3*"),
        ("--steelenv-picture-size=0.5", "*a whole page cannot be read*"),
    ],
)
def test_a_flag_that_makes_no_sense_stops_the_run(flag, message, pytester, server):
    result = pytester.runpytest(*server.flags(), "--steelenv-single-turn", flag)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


@pytest.mark.release
def test_a_whole_run_offers_no_tool_and_no_needless_picture(pytester, server, right):
    greetings = []
    server.greet = lambda request: greetings.append(request) or Turn(text="OK")
    server.play = lambda _: Turn(text=right)
    flags = ["--steelenv-single-turn", "--steelenv-tier=L0", "-k", PLATE, "--steelenv-out=out"]
    pytester.runpytest_subprocess(*server.flags(), *flags).assert_outcomes(passed=1)
    assert [(request.body.get("tools"), request.pictures) for request in greetings] == [(None, 0)]
    assert read_lines(pytester.path / "out/results.jsonl")[0]["harness"] == "single-turn"


def test_show_writes_what_one_turn_is_sent(command, drawn_job, tmp_path):
    task = drawn_task(drawn_job)
    exported = row_of(task, RowSettings())
    assert command("show", task.id, "--project", drawn_job, "--form", "single-turn", "--out", "one")[0] == 0
    assert {path.name: path.read_bytes() for path in (tmp_path / "one").iterdir()} == {
        "prompt.md": exported["prompt"][0]["content"].encode(),
        "page-1.png": exported["images"][0]["bytes"],
        "page-2.png": exported["images"][1]["bytes"],
    }
    (tmp_path / "one/prompt.md").unlink()
    assert "page-" in command("show", PLATE, "--form", "single-turn", "--out", "one")[2]


def test_show_poses_another_family_for_a_shell(command, tmp_path):
    design = "J65864-G1W-D1"
    assert "try --form shell" in command("show", design, "--form", "single-turn", "--out", "one")[2]
    assert command("show", design, "--form", "shell", "--out", "one")[0] == 0
    assert "answer.py" in (tmp_path / "one/prompt.md").read_text()
