"""These tests run `pytest --steelenv-model` in a folder outside this repository."""

import json
import math
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from xml.etree import ElementTree

import psutil
import pytest

from steelenv import load_tasks
from steelenv.families.modelling.folders import FIXTURES
from steelenv.records import read_lines
from test_runner.processes import eventually, is_gone, spinning
from test_runner.stand_in import Refusal, Turn, solve

SNOOPING_AGENT = """
import json
from pathlib import Path

def play(episode):
    replies = {}
    for name, path in json.loads(Path("wanted.json").read_text()).items():
        assert Path(path).read_bytes(), "the agent itself is not confined, so it can read each file"
        code = f"raise SystemError('read %d bytes' % len(open({path!r}, 'rb').read()))"
        replies[name] = episode.call("run_cadquery", code=code).text
    Path("replies.json").write_text(json.dumps(replies))
"""


@pytest.fixture
def plates(pytester):
    """Return the flag that names a project of three plates, which are kept to their tables."""
    folder = pytester.mkdir("plates")
    for number in range(1, 4):
        shutil.copy(FIXTURES / f"p{number}.nc1", folder)
    (folder / "steelenv-matches.csv").write_text("nc1,drawing,tier\np1.nc1,,L1\np2.nc1,,L1\np3.nc1,,L1\n")
    return "--steelenv-project=plates"


@pytest.fixture
def bolts(example_family, server):
    """Return the flags that have the stand-in play the example family's three tasks, which it solves."""
    server.play = order_bolt
    return [*server.flags(), "--steelenv-family=grips"]


def order_bolt(request):
    """Measure the joint, order its bolt, and submit."""
    if request.turn == 0:
        return Turn([("measure", {})])
    if request.turn == 1:
        plies = json.loads(request.messages[-1]["content"].splitlines()[0])
        return Turn([("order", {"length": math.ceil((sum(plies) + 1) * 4) / 4})])
    return Turn([("submit", {})])


def rows(pytester, name="out"):
    return read_lines(pytester.path / name / "results.jsonl")


@pytest.mark.slow
def test_a_run_in_someone_elses_project(pytester, server, drawn_job):
    pytester.makeconftest("raise RuntimeError('their conftest')")
    pytester.makeini("[pytest]\naddopts = --their-flag -m slow\nfilterwarnings = error")
    pytester.makepyfile("def test_theirs():\n    assert False")
    looks = Turn([("read_pdf_page", {}), ("submit", {})])
    server.play = lambda request: looks if "PDF" in request.prompt else solve(request)

    result = pytester.runpytest_subprocess(
        *server.flags(), "--steelenv-project", drawn_job, "--steelenv-repeats", "2", "-n", "2", "-v"
    )

    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines_random(
        [
            "*J7-p1-L1-r2 PASSED*",
            "builds: no build gave a solid",
            "4/4 episodes, 2 solved, 0 errors, cost $0.02",
            "L1  * 2 * 2 * 100.0% * 1.000 * 0",
            "all * 4 * 2 *  50.0% * 0.500 * 0",
            "Tokens: 8,000 in, 800 out. Cost: $0.02.",
        ]
    )
    assert not any(word in result.stdout.str() for word in ("workers", "partial", "Traceback"))
    (run,) = (pytester.path / "steelenv-runs").iterdir()
    assert sorted((row["tier"], row["repeat"]) for row in rows(pytester, run)) == [
        (tier, repeat) for tier in ("L1", "L3") for repeat in (1, 2)
    ]
    assert len(list(run.glob("episodes/*L3*/01-picture-1.png"))) == 2


@pytest.mark.slow
def test_a_script_can_read_neither_the_runs_folder_nor_the_project(pytester, tmp_path, monkeypatch):
    """Both lie in a folder of installed packages, the rest of which the sandbox lets a script read."""
    packages = tmp_path / "site-packages"
    project, run = packages / "job", packages / "run"
    project.mkdir(parents=True)
    shutil.copy(FIXTURES / "p1.nc1", project)
    (packages / "library").mkdir()
    (packages / "library" / "data.txt").write_text("12345")
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    wanted = {
        "library": packages / "library" / "data.txt",
        "project": project / "p1.nc1",
        "run": run / "tasks" / "job-p1-L1" / "key-1.nc1",
    }
    (pytester.path / "wanted.json").write_text(json.dumps(wanted, default=str))
    pytester.makepyfile(agent=SNOOPING_AGENT)
    # A folder that is made later gets no grant anyway, so this one must be there from the start.
    run.mkdir()

    result = pytester.runpytest_subprocess(
        "--steelenv-model=agent:play",
        f"--steelenv-project={project}",
        "--steelenv-tier=L1",
        f"--steelenv-out={run}",
    )

    result.assert_outcomes(failed=1)
    replies = json.loads((pytester.path / "replies.json").read_text())
    assert "SystemError: read 5 bytes" in replies["library"]
    assert "PermissionError" in replies["project"]
    assert "PermissionError" in replies["run"]


@pytest.mark.slow
def test_errors_stand_apart_and_are_all_that_lf_and_resume_play_again(pytester, server, bolts):
    server.play = lambda request: Refusal(400) if request is server.requests[0] else order_bolt(request)
    flags = [*bolts, "--steelenv-out=out", "--steelenv-min-pass=0.5"]

    result = pytester.runpytest_subprocess(*flags, "--junitxml=junit.xml")

    result.assert_outcomes(passed=2, errors=1)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["G1 * 2 * 2 * 100.0% * 1.000 * 1", "To finish it: pytest*", "*is not met."])
    suite = ElementTree.parse(pytester.path / "junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "errors", "failures")] == ["3", "1", "0"]

    server.play, server.requests = order_bolt, []
    pytester.runpytest_subprocess(*flags, "--steelenv-resume", "--lf").assert_outcomes(passed=1)
    assert [row["solved"] for row in rows(pytester)] == [True] * 3
    assert len(server.requests) == 3


@pytest.mark.slow
def test_the_limit_comes_after_every_other_filter(pytester):
    result = pytester.runpytest_subprocess(
        "--steelenv-model=mutant:square_cope_corners", "-k", "beam and not w1", "--steelenv-tier=L1",
        "--steelenv-limit=2", "--steelenv-out=out", "--steelenv-budget=1", "--steelenv-min-pass=0",
    )  # fmt: skip

    assert result.ret == 0
    assert result.parseoutcomes()["failed"] == 2
    result.stdout.fnmatch_lines(
        ["outline_shape: *, near x=* mm off (limit 1)", "This run is partial: it has 2 of*"]
    )
    assert {(row["kind"], row["stop"], row["isolation"]) for row in rows(pytester)} == {
        ("beam", "budget", "full")
    }
    assert json.loads((pytester.path / "out" / "run.json").read_text())["partial"]


@pytest.mark.slow
def test_x_stops_at_the_first_failure(pytester, server, bolts):
    server.play = lambda request: Turn([("submit", {})])
    flags = ["--steelenv-out=out", "--steelenv-concurrency=1", "--steelenv-sandbox=process", "-x"]
    pytester.runpytest_subprocess(*bolts, *flags).assert_outcomes(failed=1)
    assert [row["isolation"] for row in rows(pytester)] == ["process"]


@pytest.mark.slow
def test_the_cost_limit_is_an_interruption(pytester, bolts):
    result = pytester.runpytest_subprocess(*bolts, "--steelenv-max-cost=0.01", "--steelenv-min-pass=0")
    assert result.ret == pytest.ExitCode.INTERRUPTED
    assert result.parseoutcomes()["passed"] == 1
    result.stdout.fnmatch_lines(["*the run has spent $0.01, and its cost limit is $0.01*"])


def heed_sigint():
    """Restore the handler, since a shell's background job ignores SIGINT and would pass that on."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_process_and_is_resumed(pytester, server, plates, how):
    """One episode waits on the network, one on a build that never ends, and the third is done."""
    over = threading.Event()

    def play(request):
        if "| p1 |" in request.prompt and request.turn == 1:
            over.wait()
        if "| p2 |" in request.prompt and request.turn == 0:
            eventually(lambda: len(rows(pytester)) == 1)
            return Turn([("run_cadquery", {"code": "while True: pass"})])
        return solve(request)

    server.play = play
    command = [sys.executable, "-m", "pytest", *server.flags(), plates, "--steelenv-out=out"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=heed_sigint) as run:
        descendants = eventually(lambda: len(rows(pytester)) == 1 and spinning(run))
        run.send_signal(how)
        output = run.communicate(timeout=30)[0]
    over.set()
    eventually(lambda: all(is_gone(process.pid) for process in descendants))
    assert ("To finish it: pytest --steelenv-resume --steelenv-out=out" in output) == (how == signal.SIGINT)
    assert len(rows(pytester)) == 1

    # Resuming would run the endless build again, so take that turn back.
    transcript = pytester.path / "out" / "episodes" / "plates-p2-L1-r1" / "transcript.jsonl"
    transcript.write_text(transcript.read_text().splitlines(keepends=True)[0])
    server.play, server.requests = solve, []
    pytester.runpytest_subprocess(*command[3:], "--steelenv-resume").assert_outcomes(passed=3)
    assert len(rows(pytester)) == 3
    assert len(server.requests) == 2 + 3  # what was left of p1, and the whole of p2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--steelenv-model=anthropic:claude-sonnet-5-5"], "there is no API key: set ANTHROPIC_API_KEY"),
        (
            ["--steelenv-model=m", "--steelenv-base-url=http://127.0.0.1:{dead}/v1", "--steelenv-tier=F1"],
            "Connection error",
        ),
        (["--steelenv-model=mutant:blind_hole"], "try blind_holes"),
        (["--steelenv-model=null", "--steelenv-tier=L9"], "there is no tier 'L9'"),
        (["--steelenv-model=null", "--steelenv-family=welding"], "there is no family"),
        (["--steelenv-model=null", "--steelenv-split=train"], "there is no task of train"),
        (["--steelenv-model=null", "--steelenv-resume"], "needs --steelenv-out"),
        (["--steelenv-model=null", "--setup-plan"], "--collect-only lists"),
        (["--steelenv-budget=3"], "--steelenv-budget needs --steelenv-model"),
    ],
)
def test_a_run_that_cannot_work_stops_in_one_line_and_leaves_no_folder(pytester, flags, words):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        result = pytester.runpytest_subprocess(
            *(flag.format(dead=unheard.getsockname()[1]) for flag in flags)
        )
    (line,) = filter(None, result.outlines + result.errlines)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert words in line
    assert not (pytester.path / "steelenv-runs").exists()


@pytest.mark.slow
def test_listing_the_episodes_calls_no_model(pytester, server):
    server.greet = lambda request: Refusal(401)
    result = pytester.runpytest_subprocess(*server.flags(), "--co", "-q", "--steelenv-limit=1")
    assert result.ret == 0
    assert result.outlines[0] == f"steelenv::{load_tasks()[0].id}"


@pytest.mark.parametrize("flags", ["--steelenv-tier=L0 --steelenv-tier=F1", "--steelenv-tier=L0,F1"])
def test_every_tier_that_is_named_is_taken(pytester, flags):
    result = pytester.runpytest_inprocess("--steelenv-model=null", "--collect-only", "-q", *flags.split())
    assert result.stdout.str().count("-L0") == 14
    assert result.stdout.str().count("-F1") == 72


def test_a_flag_that_takes_one_value_refuses_two(pytester, command, capsys):
    result = pytester.runpytest_inprocess("--steelenv-model=null", "--steelenv-model=oracle")
    result.stderr.fnmatch_lines(["*--steelenv-model is given more than once*"])
    with pytest.raises(SystemExit):
        command("grade", "S1-p1-L0", "a.py", "--tier=L1", "--tier=L3")
    assert "--tier: it is given more than once" in capsys.readouterr().err
