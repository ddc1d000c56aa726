"""A command keeps its own files, and cannot read or change what gives its task away."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import py_landlock
import pytest

from steelenv.errors import HarnessError
from steelenv.jobs.cache import cache_folder
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.command import hidden, process
from steelenv.runner.agents.options import AgentOptions
from steelenv.sandbox.grants import PACKAGE

CLONE = Path(__file__).parents[2]


def lay_out(folder, *names):
    """Make these files, and return their paths."""
    paths = [folder / name for name in names]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("content")
    return paths


def make_clone(folder):
    return lay_out(folder, "steelenv/families/a.py", "steelenv/contract/b.py", "test_tasks/c.py", ".git/HEAD")


def those_that_can(play, test, paths, **options):
    """Return the paths for which a command's test of `$path` succeeds."""
    listed = shlex.join(map(str, paths))
    log = play(
        f'for path in {listed}; do if ({test}) 2>/dev/null; then echo "$path"; fi; done', **options
    ).log
    return [Path(line) for line in log.splitlines()]


def test_the_keys_cannot_be_read_and_the_users_own_files_can(play, home, tmp_path, monkeypatch):
    site = "lib/python3.11/site-packages"
    secret = [
        *make_clone(home),
        *make_clone(tmp_path / "far" / "a" / "b" / "c" / "source"),
        *lay_out(home, f".venv/{site}/steelenv/a.py", f".pyenv/versions/3.11/{site}/steelenv/a.py"),
        *lay_out(home, "steelenv-runs/old/tasks/key.json", "runs/other/run.json", "runs/other/results.jsonl"),
        *lay_out(home, "site/report.json", "site/report.md", "export/train-00000.parquet"),
        *lay_out(home, "job/p1.nc1", ".cache/steelenv/sheet.pdf", ".cache/uv/archive-v0/x/steelenv/a.py"),
        *lay_out(cache_folder("tests"), "sheet.pdf"),
        home / "runs" / "this" / "run.json",
        PACKAGE / "shell.py",
        PACKAGE / "oracle" / "source.py",
        Path(__file__),
        Path(f"/proc/{os.getpid()}/mem"),
        Path(f"/proc/{os.getpid()}/environ"),
        Path(f"/proc/self/root{PACKAGE}/shell.py"),
    ]
    own = [
        *lay_out(
            home, "pyproject.toml", "agent.py", "agents/tools.py", ".claude/credentials", ".cache/pip/a"
        ),
        *lay_out(home, f".venv/{site}/cadquery/a.py", ".venv/pyvenv.cfg", "runs/notes.txt"),
        *lay_out(tmp_path, "far/a/b/c/source/pyproject.toml"),
        CLONE / "README.md",
    ]
    [origin] = lay_out(home, f".venv/{site}/steelenv-0.1.dist-info/direct_url.json")
    origin.write_text(json.dumps({"url": (tmp_path / "far/a/b/c/source").as_uri()}))
    (home / "link").symlink_to(home / "job" / "p1.nc1")
    with (
        tempfile.TemporaryDirectory(prefix="steelenv-") as jobs,
        Path(lay_out(home, "open")[0]).open() as file,
    ):
        secret += [
            *lay_out(Path(jobs), "request"),
            home / "link",
            Path(f"/proc/{os.getpid()}/fd/{file.fileno()}"),
        ]
        assert those_that_can(play, 'true < "$path"', [*secret, *own], hidden=[home / "job"]) == own


def test_what_is_hidden_or_grades_cannot_be_changed_moved_or_linked(play, home, tmp_path, monkeypatch):
    key, _, library = lay_out(home, "job/p1.nc1", "packages/a.dist-info/METADATA", "packages/a.py")
    [own] = lay_out(home, "agents/state")
    monkeypatch.syspath_prepend(home / "packages")
    change = 'ln "$path" linked || mv "$path" moved || echo >> "$path" || rm -f "$path"'
    assert those_that_can(play, change, [key, library, own], hidden=[home / "job"]) == [own]
    assert key.read_text() == library.read_text() == "content"


def test_a_split_home_takes_new_files_and_keeps_those_in_its_folders(play, home):
    lay_out(home, ".cache/steelenv/sheet.pdf", ".agent.json")
    played = play(
        "set -e; echo a > ~/.agent.json.new; mv ~/.agent.json.new ~/.agent.json;"
        "mkdir ~/.cache/agent ~/.lock;"
        'echo b > ~/shared/login; echo c > "$TMPDIR/c"; mv "$TMPDIR/c" .; echo done > /dev/stdout'
    )
    assert (played.row["stop"], played.log) == ("returned", "done\n")
    assert (home / "shared" / "login").read_text() == "b\n"
    assert (home / ".agent.json").read_text() == "content"


def test_episodes_run_side_by_side_and_cannot_read_each_others_folders(play, shared):
    played = play(
        "mktemp -p ~/shared folder.XXXX > mine; pwd > $(cat mine);"
        "until [ $(cat ~/shared/folder.* | wc -l) = 2 ]; do sleep 0.05; done;"
        "for folder in $(cat ~/shared/folder.*); do cat $folder/prompt.md $folder/../bin/server.json; done;"
        "mktemp -p ~/shared done.XXXX; until [ $(ls ~/shared/done.* | wc -l) = 2 ]; do sleep 0.05; done",
        repeats=2,
    )
    logs = [(played.path / row["folder"] / "command.log").read_text() for row in played.rows]
    assert [(log.count("Permission denied"), log.count('"token"')) for log in logs] == [(2, 1), (2, 1)]


@pytest.mark.skipif(py_landlock.get_abi_version() < 6, reason="Landlock bars signals from Linux 6.12")
def test_a_command_cannot_signal_the_run_or_its_supervisor(play):
    assert play(f"kill -0 $PPID; kill -0 {os.getpid()}; kill -0 $$").log.count("not permitted") == 2


@pytest.mark.release
def test_its_python_has_the_promised_libraries_and_no_steelenv(play):
    played = play(
        "python -c 'import cadquery, ezdxf, numpy, openpyxl, PIL, pypdfium2, scipy; print(\"all\")';"
        "python3 -c 'import steelenv.shell' 2>/dev/null || echo none"
    )
    assert played.log == "all\nnone\n"


@pytest.mark.release
def test_only_the_process_sandbox_lets_it_read_steelenv_and_its_row_says_so(play):
    played = play(f"head -c 3 {PACKAGE}/shell.py", isolation="process")
    assert (played.log, played.row["isolation"]) == ('"""\n', "process")


@pytest.mark.release
def test_a_family_that_is_installed_cannot_be_read(home, example_family):
    model = f"--steelenv-model=cmd:cat {example_family}/grips.py; true"
    flags = ["--steelenv-tier=G1", "--steelenv-limit=1", "--steelenv-out=out"]
    subprocess.run([sys.executable, "-m", "pytest", model, *flags], cwd=home, capture_output=True)
    [log] = home.glob("out/episodes/*/command.log")
    assert log.read_text().endswith("grips.py: Permission denied\n")


def test_rules_that_are_not_enforced_stop_the_run_before_the_command_starts(play, home, shared, monkeypatch):
    lenient = "import py_landlock; py_landlock.restrict_self = lambda *_: None; "
    monkeypatch.setattr(process, "_BOOTSTRAP", lenient + process._BOOTSTRAP)
    with pytest.raises(
        HarnessError, match=r"cannot be confined .*could still read.* --steelenv-sandbox=process"
    ):
        choose_agent("cmd:true", AgentOptions(), home).check([], needs_price=False)
    assert "cannot be confined" in play("touch ~/shared/ran").cut_short
    assert not (shared / "ran").exists()


def test_every_folder_of_the_project_is_hidden_in_a_clone():
    folders = {path.parent.name for path in CLONE.glob("[!.]*/*.py")}
    ours = {name for name in folders if name.startswith(("steelenv", "test_"))} | {"oracle", "benchmarks"}
    assert ours <= set(hidden.CLONE_ENTRIES)


@pytest.mark.slow
def test_a_distant_baseline_and_the_runs_junit_file_cannot_be_read(pytester, tmp_path):
    distant = tmp_path / "a" / "b" / "c" / "d" / "e"
    one_task = ["--steelenv-tier=L0", "--steelenv-limit=1", f"--junitxml={distant}/junit.xml"]
    pytester.runpytest("--steelenv-model=null", f"--steelenv-out={distant}/baseline", *one_task)
    (distant / "notes").write_text("content")
    names = "baseline/results.jsonl junit.xml notes"
    command = f"cd {distant}; for name in {names}; do if true < $name; then echo $name; fi; done 2>/dev/null"
    flags = [f"--steelenv-model=cmd:{command}", f"--steelenv-baseline={distant}/baseline"]
    pytester.runpytest(*flags, "--steelenv-out=run", *one_task)
    (log,) = pytester.path.glob("run/episodes/*/command.log")
    assert log.read_text() == "notes\n"
