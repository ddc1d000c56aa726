"""A run is spread over remote workers, each on loopback and in its own folder, or is cut into shards."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from steelenv import InputError
from steelenv.families.modelling.folders import FIXTURES
from steelenv.records import read_lines
from steelenv.runner.results.packed_episode import PackedEpisode
from steelenv.runner.results.rows import Row

SERVER = """
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver

socketserver.execmodel = get_execmodel("thread")
listening = socketserver.bind_and_listen("127.0.0.1:0", socketserver.execmodel)
print(listening.getsockname()[1], flush=True)
socketserver.startserver(listening, loop=True)
"""
AGENT = """
import json
import math
import os
from pathlib import Path

from steelenv.families.modelling.table import source_from_tables

def play(episode):
    played = Path("played")
    if Path("doomed").exists() and played.exists():
        os.kill(os.getpid(), 9)
    with played.open("a") as file:
        print(episode.prompt.split("| mark | ")[1].split()[0], file=file)
    episode.call("run_cadquery", code=source_from_tables(episode.prompt))
    return {"cost": 1}

def order_bolt(episode):
    plies = json.loads(episode.call("measure").text.splitlines()[0])
    episode.call("order", length=math.ceil((sum(plies) + 1) * 4) / 4)
    return {"cost": 1}
"""
RUN = ("--steelenv-model=agent:play", "--steelenv-project=plates", "--steelenv-out=out", "--steelenv-tier=L1")


def add_job_and_agent(folder):
    (folder / "plates").mkdir(parents=True)
    for number in range(1, 8):
        shutil.copy(FIXTURES / f"p{number}.nc1", folder / "plates")
    (folder / "agent.py").write_text(AGENT)
    return folder


@pytest.fixture
def machine(pytester, tmp_path):
    """Return a function that starts a worker's server, and gives its folder and its flag."""
    add_job_and_agent(pytester.path)
    with ExitStack() as stack:

        def machine(name):
            folder = add_job_and_agent(tmp_path / name)
            server = subprocess.Popen([sys.executable, "-c", SERVER], cwd=folder, stdout=subprocess.PIPE)
            stack.enter_context(server)
            stack.callback(server.kill)
            return folder, f"--tx=socket=127.0.0.1:{int(server.stdout.readline())}//chdir=."

        yield machine


def played(folder):
    return (folder / "played").read_text().split() if (folder / "played").exists() else []


@pytest.mark.slow
def test_workers_are_told_the_flags_of_a_resumed_run_and_need_none_of_its_files(pytester, machine):
    one, worker = machine("one")
    pytester.chdir()
    pytester.makefile(".txt", ids="plates-p2-L1\nplates-p5-L1\nplates-p6-L1")
    pytester.runpytest_subprocess(*RUN, "--steelenv-ids=ids.txt", "-k", "not p6").assert_outcomes(passed=2)

    result = pytester.runpytest_subprocess("--steelenv-resume", RUN[2], "--steelenv-repeats=2", worker)

    result.assert_outcomes(passed=4)
    assert sorted(played(one)) == ["p2", "p5"]


@pytest.mark.slow
def test_a_dead_worker_loses_no_finished_episode_and_the_other_goes_on(pytester, machine, command):
    (one, first), (two, second) = machine("one"), machine("two")
    (one / "doomed").touch()
    pytester.chdir()

    result = pytester.runpytest_subprocess(*RUN, first, second)

    result.assert_outcomes(passed=7)
    result.stdout.fnmatch_lines(["it cannot be replaced*", "all * 7 * 7 * 100.0%*", "*Cost: $7.00."])
    assert result.ret == 0
    assert len(played(one)) == 1
    assert played(pytester.path) == []
    assert sorted(played(one) + played(two)) == [f"p{number}" for number in range(1, 8)]
    assert not (one / "out").exists()
    shutil.rmtree(one)
    shutil.rmtree(two)
    assert command("regrade", "out")[1].endswith("Graded again: 7. Changed: 0.\n")


@pytest.mark.slow
def test_a_run_whose_last_worker_dies_is_resumed_within_its_cost_limit(pytester, machine):
    (one, first), (two, second) = machine("one"), machine("two")
    (one / "doomed").touch()
    text = (two / "plates" / "p2.nc1").read_text()
    (two / "plates" / "p2.nc1").write_text(text.replace("A36", "A572"))

    result = pytester.runpytest_subprocess(*RUN, first)
    result.stdout.fnmatch_lines(
        ["This run is partial: it has 1 of 7*", "To finish it: pytest*", "*workers died*"]
    )
    assert result.ret == pytest.ExitCode.INTERRUPTED
    assert "Traceback" not in result.stdout.str()

    result = pytester.runpytest_subprocess(*RUN, second, "--steelenv-resume", "--steelenv-max-cost=2")
    result.stdout.fnmatch_lines(["*the run has spent $2.00, and its cost limit is $2.00*"])
    rows = read_lines(pytester.path / "out" / "results.jsonl")
    assert result.ret == pytest.ExitCode.INTERRUPTED
    assert played(two)[0] == "p2"
    assert len(rows) == 1 + len(played(two))
    assert len(rows) < 7
    assert "differs from this machine's" in rows[1]["error"]


@pytest.mark.slow
def test_a_whole_run_at_its_cost_limit_and_an_empty_shard_both_succeed(pytester, example_family, machine):
    _, worker = machine("one")
    flags = ("--steelenv-model=agent:order_bolt", "--steelenv-family=grips", worker)

    whole = pytester.runpytest_subprocess(*flags, "--steelenv-limit=2", "--steelenv-max-cost=2")
    whole.assert_outcomes(passed=2)
    assert whole.ret == 0

    empty = pytester.runpytest_subprocess(*flags, "--steelenv-out=none", "--steelenv-shard=1/999")
    assert empty.ret == 0
    assert json.loads((pytester.path / "none" / "run.json").read_text())["tasks"] == []


@pytest.mark.slow
def test_a_worker_that_lacks_the_job_or_does_not_answer_is_one_line(pytester, machine):
    folder, flag = machine("one")
    shutil.rmtree(folder / "plates")
    for worker, cause in (
        (flag, "a worker: *plates: there is no such folder"),
        ("--tx=nonsense", "cannot be started"),
    ):
        result = pytester.runpytest_subprocess(*RUN, worker, "--steelenv-resume")
        result.stderr.fnmatch_lines([f"ERROR: steelenv: *{cause}*"])
        assert result.ret == pytest.ExitCode.USAGE_ERROR


STORED = read_lines(Path(__file__).parent / "stored" / "0.1.0" / "results.jsonl")[0]
ROW = Row.read(STORED | {"task_id": "a", "repeat": 1, "folder": "episodes/a-r1"}, "the stored run")


@pytest.mark.quick
@pytest.mark.parametrize(
    "change",
    [
        {"files": {"run.json": b""}},
        {"files": {"episodes/a-r1/../../run.json": b""}},
        {"files": {"tasks/b/key-1.nc1": b""}},
        {"row": ROW.model_copy(update={"task_id": "..", "folder": "episodes/..-r1"}), "files": {}},
        {"row": ROW.model_copy(update={"format": 3})},
    ],
)
def test_a_packed_episode_holds_only_its_own_episode(change):
    episode = PackedEpisode(ROW, {"episodes/a-r1/01-solid.brep": b"1", "tasks/a/task.json": b"2"})
    assert PackedEpisode.parse(bytes(episode), "here") == episode
    with pytest.raises(InputError, match="here: its episode cannot be read"):
        PackedEpisode.parse(bytes(replace(episode, **change)), "here")


def test_a_tasks_shard_never_changes(pytester):
    def listed(*flags):
        result = pytester.runpytest_inprocess("--steelenv-model=null", "--co", "-q", *flags)
        return [line.partition("::")[2] for line in result.outlines if "::" in line]

    shards = [listed(f"--steelenv-shard={number}/3") for number in (1, 2, 3)]
    assert sorted(name for shard in shards for name in shard) == sorted(listed())
    assert list(map(len, shards)) == [134, 154, 169]
    assert listed("--steelenv-shard=2/3", "--steelenv-tier=L4") == [t for t in shards[1] if t.endswith("L4")]


@pytest.mark.slow
def test_a_report_merges_shards_and_notices_a_missing_one(pytester, example_family):
    for number in (1, 2, 3):
        flags = ("model=null", "family=grips", f"shard={number}/3", f"out=runs/{number}", "min-pass=0")
        assert pytester.runpytest_subprocess(*(f"--steelenv-{flag}" for flag in flags)).ret == 0
    assert sorted(len(read_lines(path)) for path in Path("runs").glob("*/results.jsonl")) == [0, 1, 2]

    def report():
        pytester.run(sys.executable, "-m", "steelenv", "report", "runs", "--no-html")
        return json.loads(Path("steelenv-report/report.json").read_text())

    whole = report()
    assert whole["notices"] == []
    assert [entry["partial"] for entry in whole["leaderboard"]] == [False]

    shutil.rmtree("runs/2")
    partial = report()
    assert partial["notices"] == ["The run of null is partial: it lacks shard 2/3."]
    assert [entry["partial"] for entry in partial["leaderboard"]] == [True]


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b"])
def test_a_bad_shard_is_refused(pytester, shard):
    result = pytester.runpytest_inprocess("--steelenv-model=null", f"--steelenv-shard={shard}")
    result.stderr.fnmatch_lines(["*is not a shard, such as 1/4*"])
