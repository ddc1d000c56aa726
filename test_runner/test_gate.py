"""These tests cover `--steelenv-baseline`, `--steelenv-max-errors`, and what a gate puts in JUnit's file."""

import json
import shutil
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from steelenv import InputError, load_tasks
from steelenv.plugin.gate import Gate
from steelenv.records import line, read_lines
from steelenv.registry import find_task
from steelenv.report import errata
from steelenv.runner.agents.scripted import ScriptedAgent
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.settings import Settings
from steelenv.runner.run import Run
from steelenv.sandbox.client import shared_sandbox
from test_runner.test_machines import machine  # noqa: F401

SETTINGS = Settings(model="oracle", harness="scripted", isolation="full", budget=None)
STORED = Path(__file__).parent / "stored"
AGENT = """
import json, math, time
from pathlib import Path

def play(episode):
    outcomes = Path("outcomes").read_text()
    Path("outcomes").write_text(outcomes[1:])
    time.sleep(0.1)
    plies = json.loads(episode.call("measure").text.splitlines()[0])
    if outcomes[0] == "e":
        raise OSError("the line is down")
    if outcomes[0] == "s":
        episode.call("order", length=math.ceil((sum(plies) + 1) * 4) / 4)
"""


@pytest.fixture(scope="module")
def tasks():
    """Return eight fit-ups, which need no CAD."""
    return load_tasks(family="fitup")[:8]


def save_run(path, tasks, **settings):
    folder = RunFolder(path, replace(SETTINGS, **settings), resume=False)
    with closing(Run(ScriptedAgent("oracle"), folder, shared_sandbox("full"))) as run:
        folder.plan(tasks)
        list(run.play([(task, 1) for task in tasks]))
    return path


@pytest.fixture(scope="module")
def solved_run(tmp_path_factory, tasks):
    return save_run(tmp_path_factory.mktemp("solved"), tasks)


@pytest.fixture
def baseline(solved_run, tmp_path):
    """Return a run that has solved all the tasks, in the folder `main`."""
    return Path(shutil.copytree(solved_run, tmp_path / "main"))


@pytest.fixture
def gate(tmp_path):
    def gate(**flags):
        flags = dict.fromkeys(["min_pass", "max_errors", "baseline", "climb", "out"]) | flags
        return Gate(Namespace(**{f"steelenv_{name}": value for name, value in flags.items()}), tmp_path)

    return gate


def decide(gate, tasks, outcomes, status=pytest.ExitCode.TESTS_FAILED):
    """Return the exit status and the summary of a run whose episodes are solved, failed or errors."""
    rows = [
        {"task_id": task.id, "solved": outcome == "s", "error": "down" if outcome == "e" else None}
        for task, outcome in zip(tasks, outcomes, strict=False)
    ]
    progress = SimpleNamespace(rows=rows, episodes=tasks, is_complete=len(rows) == len(tasks))
    session = SimpleNamespace(exitstatus=status)
    lines = []
    gate.decide(session, progress)
    gate.summarise(SimpleNamespace(section=str, line=lambda text, **_: lines.append(text)), progress)
    return session.exitstatus, "\n".join(lines)


@pytest.mark.parametrize(
    ("outcomes", "max_errors", "status", "words"),
    [
        ("ssssssss", None, 0, "Solved: 100.0% then, 100.0% now"),
        ("ffffssss", None, 0, "-50.0 points (-81.1 to +1.1). One-sided p = 0.0625"),
        ("fffffsss", None, 1, "it solves less than the baseline, beyond chance"),
        ("esssssss", None, 1, "it has too many errors"),
        ("esssssss", 0.125, 0, "Errors: 1 of 8 episodes, or 12.5%"),
        ("eessssss", 0.125, 1, "it has too many errors"),
        ("efffffss", 0.5, 1, "beyond chance"),
        ("effffsss", 0.5, 0, "it would be a drop if the errors were failures"),
        ("eeeeffff", 0.5, 1, "may hide a drop"),
        ("eeeeeeee", 1, 1, "no episode was graded"),
        ("sssssf", None, 1, "it stopped at 6 of 8 episodes"),
    ],
)
def test_the_baseline_decides_the_exit_status(gate, baseline, tasks, outcomes, max_errors, status, words):
    exit_status, summary = decide(gate(baseline="main", max_errors=max_errors), tasks, outcomes)
    assert exit_status == status
    assert words in summary
    assert summary.endswith("The gate is passed.") == (status == 0)


@pytest.mark.parametrize(
    ("outcomes", "max_errors", "status"),
    [
        ("ssssssff", None, 0),
        ("sssssfff", 0.5, 1),
        ("ssssssse", None, 1),
        ("sssfeeee", 0.5, 0),
        ("e" * 8, 1, 1),
    ],
)
def test_a_threshold_leaves_out_the_errors_that_it_allows(gate, tasks, outcomes, max_errors, status):
    exit_status, summary = decide(gate(min_pass=0.75, max_errors=max_errors), tasks, outcomes)
    assert exit_status == status
    assert ("is not met" in summary) == bool(status)
    assert ("would not be if the errors were failures" in summary) == (outcomes == "sssfeeee")


def test_a_run_must_pass_both_conditions_and_keeps_the_status_of_an_interruption(gate, baseline, tasks):
    assert decide(gate(baseline="main", min_pass=0.9), tasks, "fsssssss")[0] == 1
    assert decide(gate(baseline="main", min_pass=0), tasks, "ffffffff")[0] == 1
    assert decide(gate(baseline="main"), tasks, "sss", pytest.ExitCode.INTERRUPTED)[0] == 2
    assert decide(gate(), tasks, "sssssssf") == (1, "")


def test_the_tasks_that_flipped_are_listed_both_ways(gate, tasks, tmp_path, baseline):
    rows = read_lines(baseline / "results.jsonl")
    changed = [row | {"solved": False, "reward": 0} if row["task_id"] == tasks[1].id else row for row in rows]
    (baseline / "results.jsonl").write_bytes(b"".join(map(line, changed)))

    _, summary = decide(gate(baseline="main"), tasks, "fsssssss")

    assert f"Worse: 1\n  {tasks[0].id}: solved 1 of 1 then, 0 of 1 now\n" in summary
    assert f"Better: 1\n  {tasks[1].id}: solved 0 of 1 then, 1 of 1 now\n" in summary


def test_a_task_that_an_erratum_withdraws_is_not_compared(gate, baseline, tasks, tmp_path, monkeypatch):
    erratum = {"task_id": tasks[0].id, "task_version": tasks[0].version, "reason": "It is unfair."}
    (tmp_path / "errata.json").write_text(json.dumps({"format": 1, "version": 1, "errata": [erratum]}))
    monkeypatch.setattr(errata, "BUILT_IN", tmp_path / "errata.json")
    status, summary = decide(gate(baseline="main"), tasks, "fffffsss")
    assert status == 0
    assert "Tasks graded in both: 7." in summary


def test_a_baseline_that_is_too_small_says_so_before_and_after(gate, baseline, tasks):
    assert gate(baseline="main").check(SETTINGS, tasks[:5]) == []
    (warning,) = gate(baseline="main").check(replace(SETTINGS, repeats=9), tasks[:4])
    assert "too small ever to fail" in warning
    status, summary = decide(gate(baseline="main"), tasks[:4], "ffff")
    assert status == 0
    assert "too small ever to fail" in summary


def test_a_baseline_may_be_in_shards_and_have_another_budget(gate, tasks, tmp_path):
    save_run(tmp_path / "main" / "1", tasks[:3], shard="1/2", budget=40)
    assert (
        gate(baseline="main")
        .check(SETTINGS, tasks)[0]
        .startswith("the baseline, which is partial, has no grade for 5 of these 8 tasks")
    )
    save_run(tmp_path / "main" / "2", tasks[3:], shard="2/2", budget=40)
    assert gate(baseline="main").check(SETTINGS, tasks) == []
    assert decide(gate(baseline="main"), tasks, "sfffffss")[0] == 1


def test_a_baseline_of_an_older_format_is_read(gate, baseline, tasks):
    older = json.loads((STORED / "takeoff-1" / "run.json").read_text())
    assert older["format"] == 2
    older["settings"] |= {"model": "oracle", "family": "fitup"}
    (baseline / "run.json").write_text(json.dumps(older | {"tasks": [task.id for task in tasks]}))
    assert gate(baseline="main").check(SETTINGS, tasks) == []


def cut_a_row(baseline):
    (baseline / "results.jsonl").write_bytes((baseline / "results.jsonl").read_bytes()[:-20])


def lose_a_row(baseline):
    (baseline / "results.jsonl").write_bytes(b"".join(map(line, read_lines(baseline / "results.jsonl")[1:])))


def change_rows(**fields):
    def change(baseline):
        rows = [row | fields for row in read_lines(baseline / "results.jsonl")]
        (baseline / "results.jsonl").write_bytes(b"".join(map(line, rows)))

    return change


def change_settings(baseline):
    manifest = json.loads((baseline / "run.json").read_text())
    manifest["settings"]["picture_size"] = "large"
    (baseline / "run.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (shutil.rmtree, "there is no such folder"),
        (lambda baseline: (shutil.rmtree(baseline), baseline.mkdir()), "it holds no run"),
        (lambda baseline: (baseline / "run.json").write_text("{"), "run.json"),
        (lambda baseline: (baseline / "results.jsonl").unlink(), "the file is missing"),
        (cut_a_row, "the last row is half written$"),
        (lose_a_row, "has lost 1 of its rows"),
        (change_rows(task_version=99), "its fitup tasks are v99"),
        (change_rows(task_digest="0" * 16), "has another prompt, key or drawing"),
        (change_settings, "picture"),
        (lambda baseline: shutil.copytree(baseline, baseline / "again"), "runs that are not shards of one"),
    ],
)
def test_a_baseline_that_cannot_be_used_is_refused_in_one_line(gate, baseline, tasks, spoil, cause):
    spoil(baseline)
    with pytest.raises(InputError, match=f"^the baseline cannot be used: .*main.*{cause}") as error:
        gate(baseline="main").check(SETTINGS, tasks)
    assert "\n" not in str(error.value)


def test_a_baseline_of_other_tasks_or_of_an_old_version_is_refused(gate, baseline):
    with pytest.raises(InputError, match="it has graded none of this run's tasks"):
        gate(baseline="main").check(SETTINGS, [find_task("S1-p1-L0")])
    old_tasks = [replace(find_task("S1-p1-L0"), id="R1-p1-L1")]
    with pytest.raises(InputError, match="its modelling tasks are v1, and this run's are v"):
        gate(baseline=str(STORED / "0.1.0")).check(SETTINGS, old_tasks)


@pytest.mark.parametrize(
    ("name", "out"), [("main", "main"), ("main/../main/", "./main"), (".", "new"), ("steelenv-runs", None)]
)
def test_a_run_is_not_its_own_baseline(gate, baseline, tasks, name, out):
    with pytest.raises(InputError, match="would be compared with itself"):
        gate(baseline=name, out=out).check(SETTINGS, tasks)


def test_flags_that_would_gate_nothing_are_refused(gate, tasks):
    with pytest.raises(InputError, match="--steelenv-max-errors needs --steelenv-baseline or"):
        gate(max_errors=0)
    with pytest.raises(InputError, match="takes no --steelenv-baseline"):
        gate(baseline="main", climb=True)
    with pytest.raises(InputError, match="--steelenv-baseline is empty"):
        gate(baseline="").check(SETTINGS, tasks)


@pytest.fixture
def run(pytester, example_family):
    """Return a function that plays eight of the example family's tasks, each to the outcome of one letter."""
    pytester.makepyfile(scripted=AGENT)

    def run(out, outcomes, *flags, folder=pytester.path):
        (folder / "outcomes").write_text(outcomes)
        names = ("model=scripted:play", "family=grips", "level=1", "limit=8", "concurrency=1", f"out={out}")
        return pytester.runpytest_subprocess(*(f"--steelenv-{name}" for name in names), *flags)

    return run


def counts_in(junit):
    names = ("tests", "failures", "errors", "skipped")
    return [[int(suite.get(name)) for name in names] for suite in junit.iter("testsuite")]


def assert_real_times(junit, folder):
    seconds = {row["task_id"]: row["seconds"] for row in read_lines(folder / "results.jsonl")}
    assert min(seconds.values()) >= 0.1
    assert {case.get("name"): float(case.get("time")) for case in junit.find("testsuite")} == seconds


@pytest.mark.release
def test_junit_has_real_times_and_agrees_with_the_gate(pytester, run):
    run("main", "ssssssfs")
    gate = ("--steelenv-baseline=main", "--junitxml=junit.xml")

    passed = run("same", "fesssssf", *gate, "--steelenv-max-errors=0.2", "--durations=1")
    assert passed.ret == 0
    passed.stdout.fnmatch_lines_random(["Worse: 2", "Better: 1", "The gate is passed.", "*.*s * *::T*-G1"])
    junit = ElementTree.parse(pytester.path / "junit.xml")
    assert counts_in(junit) == [[8, 0, 0, 3], [1, 0, 0, 0]]
    assert junit.find(".//failure") is junit.find(".//error") is None
    assert "is not" in junit.find(".//skipped").text
    assert_real_times(junit, pytester.path / "same")

    assert run("same", "s", *gate, "--steelenv-resume").ret == 0
    assert_real_times(ElementTree.parse(pytester.path / "junit.xml"), pytester.path / "same")

    assert run("worse", "ffffffff", *gate).ret == pytest.ExitCode.TESTS_FAILED
    junit = ElementTree.parse(pytester.path / "junit.xml")
    assert counts_in(junit) == [[8, 8, 0, 0], [1, 1, 0, 0]]
    assert "Worse: 7" in junit.find(".//testcase[@name='gate']/failure").text


@pytest.mark.release
def test_a_bad_baseline_stops_the_run_before_it_has_a_folder(pytester, run):
    run("main", "s" * 8, "--steelenv-seed=1")
    for baseline, cause in (("nowhere", "no such folder"), ("main", "none of this run's tasks")):
        result = run("new", "", f"--steelenv-baseline={baseline}")
        assert result.ret == pytest.ExitCode.USAGE_ERROR
        (message,) = filter(None, result.errlines)
        assert cause in message
        assert not (pytester.path / "new").exists()


@pytest.mark.release
def test_a_gate_and_real_times_hold_for_remote_workers(pytester, run, machine):  # noqa: F811
    folder, worker = machine("one")
    shutil.copy(pytester.path / "scripted.py", folder)
    run("main", "s" * 8)
    flags = ("--steelenv-baseline=main", "--junitxml=junit.xml", worker)

    assert run("new", "fffffsse", *flags, folder=folder).ret == pytest.ExitCode.TESTS_FAILED
    assert_real_times(ElementTree.parse(pytester.path / "junit.xml"), pytester.path / "new")

    result = run("new", "s", *flags, "--steelenv-resume", folder=folder)
    result.stdout.fnmatch_lines(["Worse: 5", "The gate is not passed: it solves less*"])
    assert_real_times(ElementTree.parse(pytester.path / "junit.xml"), pytester.path / "new")
