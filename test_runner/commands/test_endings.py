"""However a command ends, its episode is graded or is an error, and none of its processes is left."""

import json
import signal
import subprocess
import sys

import psutil
import pytest

from steelenv.contract.discovery import family_named
from steelenv.records import read_lines
from steelenv.registry import find_task, load_tasks
from steelenv.runner.agents.command.attempt import default_seconds
from test_runner.processes import eventually, is_gone

SOLVE = "cp ~/shared/right.py answer.py"
LITTER = """
(setsid sleep 1000 & echo $! >> ~/shared/pids)
( (trap '' TERM; exec sleep 1000) & echo $! >> ~/shared/pids)
echo $$ >> ~/shared/pids
"""
"""It leaves an orphan in a session of its own, and one that ignores SIGTERM."""


@pytest.fixture(autouse=True)
def _right_answer(shared, sandbox):
    task = find_task("S1-p2-L0")
    (shared / "right.py").write_text(family_named(task.family).oracle_answer(task, sandbox))


def pids(shared):
    return [int(pid) for pid in (shared / "pids").read_text().split()] if (shared / "pids").exists() else []


def test_an_answer_is_graded_and_its_log_notes_and_usage_are_saved(play, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "open-sesame")
    played = play(
        f"MY_TOKEN=swordfish; ls; cat prompt.md; {SOLVE}; echo $SOME_API_KEY $MY_TOKEN | tee notes.txt >&2;"
        """printf '\\0' > binary; echo '{"input_tokens": 9, "cost": 0.25}' > $STEELENV_LOGS/usage.json"""
    )
    row = played.row
    assert (row["solved"], row["stop"], row["harness"], row["isolation"]) == (
        True,
        "returned",
        "command",
        "full",
    )
    assert (row["usage"]["input_tokens"], row["usage"]["output_tokens"], row["usage"]["cost"]) == (
        9,
        None,
        0.25,
    )
    assert played.log.startswith("mcp.json\nprompt.md\n")
    assert "You are stopped after 64 minutes" in played.log
    assert played.log.endswith("[redacted] [redacted]\n")
    assert {path.name for path in played.folder.glob("left-*")} == {"left-notes.txt", "left-usage.json"}
    saved = b"".join(path.read_bytes() for path in played.path.rglob("*") if path.is_file())
    assert b"sesame" not in saved
    assert b"swordfish" not in saved


@pytest.mark.parametrize(
    ("command", "stop", "solved"),
    [
        (f"{SOLVE}; kill -SEGV $$", "crashed", True),
        pytest.param(f"{SOLVE}; no-such-program", "crashed", True, marks=pytest.mark.release),
        ("split prompt.md; exit 1", "crashed", False),
        pytest.param("true", "returned", False, marks=pytest.mark.release),
        ("ln -s ~/shared/right.py answer.py", "returned", False),
        ("mkfifo answer.py $STEELENV_LOGS/usage.json", "returned", False),
    ],
)
def test_what_a_command_leaves_is_graded(play, command, stop, solved):
    row = play(command).row
    assert (row["stop"], row["solved"], row["error"], row["usage"]["cost"]) == (stop, solved, None, None)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo Set the API key. >&2; exit 1", "did not start its work (exit status 1): Set the API key."),
        ("split prompt.md; no-such-program", "did not start its work (exit status 127)"),
        ("cat prompt.md | no-such-program > answer.py", "did not start its work (exit status 127)"),
        ("(echo No key. >&2; exit 1) > answer.py", "did not start its work (exit status 1): No key."),
        ("(echo No key.; exit 1) > agent.log", "did not start its work (exit status 1)"),
        ("split prompt.md .history-; mktemp -d -p .; exit 1", "did not start its work (exit status 1)"),
        (f"{SOLVE}; exit 75", "says that it has failed for now"),
        (
            """split mcp.json; echo '{"type": "turn.failed", "error": {"message": "status 503"}}'""",
            "the command's provider failed: status 503",
        ),
    ],
)
def test_a_failure_that_is_no_models_is_an_error_and_no_zero(play, command, cause):
    row = play(command).row
    assert (row["reward"], row["stop"]) == (None, None)
    assert cause in row["error"]


def test_an_error_keeps_the_answer_that_is_not_graded(play, shared):
    played = play(f"{SOLVE}; exit 75")
    assert played.row["reward"] is None
    assert (played.folder / "left-answer.py").read_text().strip() == (shared / "right.py").read_text().strip()


@pytest.mark.release
def test_a_run_stops_once_three_in_a_row_have_not_started_and_resumes_afresh(play, shared):
    command = f"ls -A; test -e ~/shared/key || exit 2; {SOLVE}"
    played = play(command, repeats=4, concurrency=1)
    assert len(played.rows) == 3
    assert "did not start its work" in played.cut_short
    (shared / "key").touch()
    played = play(command, repeats=4)
    assert [row["solved"] for row in played.rows] == [True] * 4
    assert len(list(played.path.glob("episodes/*.abandoned-1/command.log"))) == 3


@pytest.mark.parametrize("isolation", ["full", pytest.param("process", marks=pytest.mark.release)])
def test_a_command_that_hangs_is_graded_and_leaves_no_process_or_folder(play, shared, isolation):
    command = f"{SOLVE}; pwd > ~/shared/folder; {LITTER} echo ready; sleep 1000"
    played = play(command, isolation=isolation, max_seconds=3)
    assert (played.row["stop"], played.row["solved"], played.row["isolation"]) == ("time", True, isolation)
    assert "ready" in played.log
    assert [is_gone(pid) for pid in pids(shared)] == [True] * 3
    assert not (shared / (shared / "folder").read_text().strip()).parent.exists()


@pytest.mark.release
def test_a_command_that_returns_leaves_no_process_though_one_floods_its_log(play, shared):
    played = play(f"{LITTER} yes 'a line' & sleep 1; {SOLVE}")
    assert (played.row["stop"], played.row["solved"]) == ("returned", True)
    assert [is_gone(pid) for pid in pids(shared)] == [True] * 3
    assert 4_000_000 < len(played.log) < 6_100_000


@pytest.mark.release
def test_the_default_time_grows_with_the_task_and_no_budget_cuts_it():
    plate, job = find_task("S1-p2-L0"), load_tasks(tier="T1")[-1]
    assert default_seconds(plate, 1) == 64 * 60
    assert default_seconds(job, 1) == 120 * family_named(job.family).budget(job) > 64 * 60


def heed_sigint():
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.mark.release
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_killed_leaves_no_process_and_resumes_from_its_folder(
    home, shared, example_family, how
):
    order = "steelenv-tools call order '{\"length\": 1}'"
    command = f"{order}; test -e ~/shared/go && exit; pwd > ~/shared/folder; {LITTER} sleep 1000"
    pytest_ = [sys.executable, "-m", "pytest", "--steelenv-out=out"]
    flags = [
        f"--steelenv-model=cmd:STEELENV_NAME=mine {command}",
        "--steelenv-tier=G1",
        "--steelenv-sample=2",
    ]
    with psutil.Popen([*pytest_, *flags], cwd=home, stdout=subprocess.DEVNULL, preexec_fn=heed_sigint) as run:
        logs = "out/episodes/*/command.log"
        eventually(lambda: len(pids(shared)) == 6 and all(log.read_text() for log in home.glob(logs)))
        descendants = run.children(recursive=True)
        run.send_signal(how)
    eventually(lambda: all(is_gone(process.pid) for process in descendants))
    assert all(is_gone(pid) for pid in pids(shared))
    assert not (shared / (shared / "folder").read_text().strip()).parent.exists()
    assert not read_lines(home / "out" / "results.jsonl")

    (shared / "go").touch()
    subprocess.run([*pytest_, "--steelenv-resume"], cwd=home, capture_output=True)
    rows = read_lines(home / "out" / "results.jsonl")
    assert [(row["model"], row["stop"], row["tool_calls"]) for row in rows] == [("mine", "returned", 1)] * 2
    earlier = [log.read_text() for log in home.glob("out/episodes/*.abandoned-1/command.log")]
    assert ["It is ordered." in log for log in earlier] == [True, True]


@pytest.mark.release
def test_a_typed_secret_is_in_nothing_that_pytest_or_a_report_writes(home, example_family):
    model = "--steelenv-model=cmd:MY_TOKEN=open-sesame printenv MY_TOKEN"
    flags = ["--steelenv-tier=G1", "--steelenv-out=out", "--junitxml=junit.xml"]
    printed = ""
    for arguments in (
        ["pytest", model, *flags],
        ["steelenv", "report", "out"],
        ["pytest", "--steelenv-resume", "--steelenv-out=out"],
    ):
        done = subprocess.run([sys.executable, "-m", *arguments], cwd=home, capture_output=True, text=True)
        printed += done.stdout + done.stderr
    assert "its model held a secret" in done.stderr
    assert json.loads((home / "out" / "run.json").read_text())["settings"]["model"].startswith(
        "cmd:printenv-"
    )
    assert "cmd:printenv-" in (home / "steelenv-report" / "report.md").read_text()
    assert "sesame" not in printed
    assert not [path for path in home.rglob("*") if path.is_file() and b"sesame" in path.read_bytes()]
