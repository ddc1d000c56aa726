"""These tests play runs with no plugin: scripted agents, a user's own, resuming and the cost limit."""

import json
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from steelenv import HarnessError, InputError, load_tasks
from steelenv.contract.discovery import families, family_named
from steelenv.contract.task_folders import read_header, read_task
from steelenv.contract.tools import Reply
from steelenv.families.modelling.attempt import ModellingAttempt
from steelenv.oracle.mutants import MUTANTS
from steelenv.records import read_lines
from steelenv.registry import find_task
from steelenv.runner.results import transcript
from steelenv.runner.results.folder import RunFolder, new_folder
from steelenv.runner.results.settings import Settings
from steelenv.runner.results.transcript import RecordedEpisode, Transcript
from steelenv.steel.piece import Piece
from test_runner.stand_in import Refusal, solve
from test_tasks.fixtures import fixture_tasks

SETTINGS = Settings(model="oracle", harness="scripted", isolation="full", budget=32)
MODELLING = family_named("modelling")
SAMPLED_MUTANTS = ("blind_holes", "square_cope_corners", "stray_block")
"""By default, only these go through the sandbox. The verifier's tests try every one outside it."""
SAMPLE_OR_ALL = [pytest.param(12, id="sample"), pytest.param(1, id="all", marks=pytest.mark.release)]
"""A test takes one task in so many."""


def solved(rows):
    """Return the ids of the solved tasks. No row may be an error."""
    assert [row["error"] for row in rows] == [None] * len(rows)
    return {row["task_id"] for row in rows if row["solved"]}


@pytest.mark.parametrize("agent", ["table", "oracle"])
@pytest.mark.parametrize("stride", SAMPLE_OR_ALL)
def test_every_table_task_is_solved_through_the_real_tools(evaluate, agent, stride):
    tasks = [*fixture_tasks(), *load_tasks(tier="L0"), *load_tasks(tier="L1")][::stride]
    assert solved(evaluate(agent, tasks)) == {task.id for task in tasks}


def test_doing_nothing_earns_nothing(evaluate):
    rows = evaluate("null", fixture_tasks())
    assert [row["reward"] for row in rows] == [0] * len(fixture_tasks())


@pytest.mark.parametrize("stride", SAMPLE_OR_ALL)
def test_the_stock_piece_solves_only_pieces_that_are_stock(evaluate, stride):
    def is_stock(task):
        (piece,) = task.pieces
        stock = Piece.stock("", piece.section, piece.length)
        return (piece.elements, piece.barrel) == (stock.elements, stock.barrel)

    stock = [task for task in fixture_tasks() if is_stock(task)][::stride]
    worked = [task for task in fixture_tasks() if not is_stock(task)][::stride]
    assert stock
    assert solved(evaluate("blank", stock + worked)) == {task.id for task in stock}


def test_the_table_agent_knows_nothing_but_the_prompt(evaluate, drawn_job):
    assert solved(evaluate("table", load_tasks(project=drawn_job))) == {"J7-p1-L1"}


@pytest.mark.parametrize(
    "name",
    [name if name in SAMPLED_MUTANTS else pytest.param(name, marks=pytest.mark.release) for name in MUTANTS],
)
def test_a_mutant_fails_the_same_checks_through_the_sandbox(evaluate, name):
    task = next(task for task in fixture_tasks() if MODELLING.mutant(name, task))
    (row,) = evaluate(f"mutant:{name}", [task])
    failed = {gate for gate, passed in row["gates"].items() if passed is False}
    failed |= {check for check, found in row["checks"].items() if not found["passed"]}
    assert failed == MUTANTS[name].variant(task.pieces[0], "L1").fails


def test_the_folder_stands_alone(evaluate, drawn_job, tmp_path, sandbox):
    (task,) = load_tasks(tier="L3", project=drawn_job)
    (row,) = evaluate("oracle", [task])
    run = tmp_path / "run"
    kept = run / "tasks" / task.id

    assert (kept / "prompt.md").read_text() == MODELLING.prompt(task, 32)
    assert (kept / "drawing.pdf").read_bytes() == (drawn_job / "P2.PDF").read_bytes()
    assert "import cadquery" in (run / row["submission"]["code.py"]).read_text()
    solid = (run / row["submission"]["solid.brep"]).read_bytes()
    assert MODELLING.grade(read_task(kept, read_header(kept)), sandbox, {"solid.brep": solid}).solved
    assert not any(bytes(tmp_path) in path.read_bytes() for path in run.rglob("*") if path.is_file())


def test_the_stored_formats(evaluate, tmp_path, snapshot):
    """A change here needs a new format number, and a migration."""
    (row,) = evaluate()
    run = tmp_path / "run"
    records = {"row": row, "usage": row["usage"], "check": row["checks"]["thickness"]}
    records |= {
        path.name: json.loads(path.read_text()) for path in (run / "run.json", *run.glob("*/*/task.json"))
    }
    records["settings"] = records["run.json"]["settings"]
    records |= {event["event"]: event for event in read_lines(run / row["folder"] / "transcript.jsonl")}
    lines = [f"{name} {record.get('format', '')}: {' '.join(record)}" for name, record in records.items()]
    lines += sorted(path.relative_to(run).as_posix() for path in run.rglob("[!.]*") if path.is_file())
    assert "\n".join(lines) == snapshot


def test_resuming_retries_an_error_from_where_it_stopped(evaluate, server):
    tasks = ["S1-p1-L0", "S1-p2-L0"]
    server.play = lambda r: Refusal(400) if r.turn == 2 and "| p1 |" in r.prompt else solve(r)
    assert sum(row["error"] is not None for row in evaluate(tasks=tasks)) == 1
    refused = next(r for r in server.requests if r.turn == 2 and "| p1 |" in r.prompt)
    server.play, server.requests = solve, []

    rows = evaluate(tasks=tasks)

    assert len(rows) == 2
    assert solved(rows) == set(tasks)
    assert [request.body for request in server.requests] == [refused.body]


@pytest.mark.slow
@pytest.mark.parametrize(
    "api_format",
    [
        "anthropic",
        *(
            pytest.param(api_format, marks=pytest.mark.release)
            for api_format in ("responses", "chat", "gemini")
        ),
    ],
)
def test_a_kill_after_any_byte_of_the_transcript_loses_nothing_that_was_saved(
    evaluate, server, tmp_path, api_format
):
    (whole,) = evaluate(api_format)
    bodies = [request.body for request in server.requests]
    file = tmp_path / "run" / whole["folder"] / "transcript.jsonl"
    lines = file.read_bytes().splitlines(keepends=True)
    for kept in range(len(lines) + 1):
        file.write_bytes(b"".join(lines[:kept]) + b"".join(lines[kept:])[:20])
        (tmp_path / "run" / "results.jsonl").write_text(json.dumps(whole)[:100])
        server.requests = []

        (row,) = evaluate(api_format)

        assert row | {"seconds": 0} == whole | {"seconds": 0}
        assert [request.body for request in server.requests] == bodies[kept // 2 :]
        assert len(read_lines(file)) == len(lines)


def test_a_history_that_is_refused_twice_is_set_aside_and_still_counts_as_spent(evaluate, server, tmp_path):
    server.play = lambda request: Refusal(400) if request.turn else solve(request)
    assert [evaluate()[0]["api_calls"] for _ in range(2)] == [2, 3]
    server.play = solve

    (row,) = evaluate()

    assert row["solved"]
    assert row["api_calls"] == 3
    assert evaluate.run.spent["cost"] == pytest.approx(row["usage"]["cost"] * 4 / 3)
    assert (tmp_path / "run" / f"{row['folder']}.abandoned-1" / "01-code.py").exists()


def test_an_outage_however_long_wastes_no_saved_turn(evaluate, server):
    server.play = lambda request: Refusal(503) if request.turn == 2 else solve(request)
    assert all(evaluate()[0]["error"] for _ in range(3))
    server.play, server.requests = solve, []
    assert evaluate()[0]["solved"]
    assert len(server.requests) == 1


def test_the_tools_time_is_not_on_the_agents_clock(sandbox, tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0)

    def build_for_a_minute(self, code):
        clock.now += 60
        return Reply("Built.")

    monkeypatch.setattr(transcript, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(ModellingAttempt, "run_cadquery", build_for_a_minute)
    episode = RecordedEpisode(find_task("S1-p1-L0"), 9, sandbox, Transcript(tmp_path), max_seconds=10)
    assert not any(episode.call("run_cadquery", code="slow").is_error for _ in range(2))

    clock.now += 11

    assert episode.call("run_cadquery", code="late").is_error
    assert episode.transcript.last("stop") == "time"
    assert episode.transcript.last("seconds") == 131


def test_a_graders_error_is_retried_without_the_model(evaluate, server, monkeypatch):
    def dying(*_):
        raise HarnessError("the grader crashed")

    with monkeypatch.context() as patch:
        patch.setattr(type(MODELLING), "grade", dying)
        assert [(row["error"], row["reward"]) for row in evaluate()] == [("the grader crashed", None)]
    assert evaluate()[0]["solved"]
    assert len(server.requests) == 3


@pytest.mark.slow
def test_the_cost_limit_stops_the_run_and_wastes_nothing(evaluate, server, tmp_path):
    tasks = load_tasks(tier="L0")[:7]
    turn = 0.003  # the cost of one reply
    rows = evaluate(tasks=tasks, max_cost=7.5 * turn)
    assert len(solved(rows)) == 2
    assert len(server.requests) == 8
    assert "cost limit" in evaluate.run.cut_short
    assert json.loads((tmp_path / "run" / "run.json").read_text())["partial"]

    assert len(evaluate(tasks=tasks, max_cost=7.5 * turn)) == 2
    assert len(server.requests) == 8

    assert len(solved(evaluate(tasks=tasks))) == 7
    assert len(server.requests) == 21
    assert not json.loads((tmp_path / "run" / "run.json").read_text())["partial"]


def test_settings_are_never_mixed(evaluate):
    evaluate("null")
    with pytest.raises(InputError, match=r"model was 'null', not 'oracle'; budget was 32, not 8$"):
        evaluate("oracle", budget=8)
    with pytest.raises(InputError, match="task S1-p2-L0 has changed"):
        evaluate("null", [replace(find_task("S1-p3-L0"), id="S1-p2-L0")])
    with pytest.raises(InputError, match="S1-p3-L0 has come or gone"):
        evaluate("null", ["S1-p2-L0", "S1-p3-L0"])


@pytest.mark.quick
def test_a_run_never_overwrites_another(tmp_path):
    assert len({new_folder(tmp_path, "a/b:c") for _ in range(3)}) == 3
    with closing(RunFolder(tmp_path / "run", SETTINGS, resume=False)):
        with pytest.raises(InputError, match="it holds a run"):
            RunFolder(tmp_path / "run", SETTINGS, resume=False)
        with pytest.raises(InputError, match="another process is writing"):
            RunFolder(tmp_path / "run", SETTINGS, resume=True)
    (tmp_path / "results.jsonl").write_text("someone else's")
    with pytest.raises(InputError, match=r"holds results\.jsonl but no run\.json"):
        RunFolder(tmp_path, SETTINGS, resume=True)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("run.json", '{"format": 4}', "run.json: its format is 4, not 3; upgrade steelenv"),
        ("results.jsonl", '{"reward": NaN}\r', "results.jsonl: line 1: this is not JSON"),
        ("run.json", "", "run.json: this is not JSON"),
        ("results.jsonl", 'nonsense\n{"format": 1}\n', "results.jsonl: line 1: this is not JSON"),
        ("results.jsonl", '{"format": 1}\n', "results.jsonl: row 1: task_id: Field required"),
    ],
)
def test_a_damaged_or_newer_run_is_refused_and_left_as_it_is(tmp_path, name, content, words):
    RunFolder(tmp_path, SETTINGS, resume=False).close()
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=words):
        RunFolder(tmp_path, SETTINGS, resume=True)
    assert (tmp_path / name).read_bytes() == content.encode()


BOX = "result = cq.Workplane().box(152.4, 101.6, 6.35)"
OWN_AGENTS = f"""
import os

def plain(episode):
  with episode:
    episode.call("run_cadquery", code={BOX!r})

async def paid(episode):
    await episode.acall("run_cadquery", code={BOX!r})
    return {{"input_tokens": 5, "cost": 0.5}}

def flaky(episode, tries=[]):
    tries.append(1)
    return {{"cost": 1 / (len(tries) - 1)}}

def broken(episode):
    raise ValueError(os.environ["MY_TOKEN"])

async def quitter(episode):
    raise SystemExit(3)
"""


@pytest.mark.parametrize(
    ("function", "is_solved", "cost", "error"),
    [
        ("plain", True, None, None),
        ("paid", True, 0.5, None),
        ("broken", None, None, "ValueError: [redacted]"),
        ("quitter", None, None, "RuntimeError: the agent called exit(3)"),
    ],
)
def test_a_users_own_agent(evaluate, tmp_path, monkeypatch, function, is_solved, cost, error):
    (tmp_path / f"my_{function}.py").write_text(OWN_AGENTS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MY_TOKEN", "of-a-test")
    (row,) = evaluate(f"my_{function}:{function}", ["S1-p1-L0"])
    assert row["stop"] == ("returned" if is_solved else None)
    assert row["harness"] == "own"
    assert row["solved"] == is_solved
    assert row["usage"]["cost"] == cost
    assert (row["error"] and row["error"].splitlines()[-1]) == error


def test_an_own_agents_exception_does_not_block_a_run_with_a_cost_limit(evaluate, tmp_path, monkeypatch):
    (tmp_path / "my_flaky.py").write_text(OWN_AGENTS)
    monkeypatch.syspath_prepend(tmp_path)
    assert [evaluate("my_flaky:flaky", max_cost=5)[0]["usage"]["cost"] for _ in range(2)] == [None, 1]


def test_the_runner_needs_only_the_family_interface(evaluate, example_family, monkeypatch, request):
    monkeypatch.syspath_prepend(example_family)
    families.cache_clear()
    request.addfinalizer(families.cache_clear)
    tasks = family_named("grips").frozen_tasks()
    assert solved(evaluate("oracle", tasks)) == {"joint0-G1", "joint1-G1", "joint2-G1"}
