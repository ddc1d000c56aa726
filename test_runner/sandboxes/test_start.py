"""A sandbox that cannot start says so at once, and only the user chooses another."""

import json
import pickle
import re
import sys
from contextlib import closing

import pytest

from steelenv import Episode, HarnessError
from steelenv.cad.builds import build_solids
from steelenv.records import read_lines
from steelenv.sandbox import client, launch
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.isolation import ConfinementError, weaker_than
from test_runner.sandboxes.scripts import CONFINING, PLATE, TRIAL, before_main


def test_a_kernel_that_cannot_confine_is_refused_in_one_line(without_landlock):
    advice = r"""Reward\(sandbox="seccomp"\).*Reward\(sandbox="process"\)\."""
    with pytest.raises(HarnessError, match=rf"^this kernel cannot confine.*Landlock.*{advice}$"):
        Sandbox().check('Reward(sandbox="{}")')
    with pytest.raises(HarnessError, match=r"^this kernel cannot confine"):
        build_solids(Sandbox(), PLATE.encode())
    for isolation in ("seccomp", "process"):
        with closing(Sandbox(isolation)) as weaker:
            assert weaker.call(TRIAL, list[str]).value == []


def test_a_filter_that_is_accepted_and_not_enforced_is_refused(monkeypatch):
    before_main(monkeypatch, "from steelenv.sandbox import compiled_filter as c; c._prctl = lambda *_: 0")
    with pytest.raises(HarnessError, match="could still read steelenv") as caught:
        Sandbox("seccomp").check()
    assert re.findall(r'sandbox="(\w+)"', str(caught.value)) == ["process"]


@pytest.fixture
def refusing(monkeypatch):
    """Make every new sandbox fail its trial."""

    def refuse(sandbox):
        raise ConfinementError("no.", weaker_than(sandbox.isolation))

    monkeypatch.setattr(client, "_SHARED", {})
    monkeypatch.setattr(Sandbox, "_probe", refuse)


@pytest.mark.usefixtures("refusing")
def test_each_front_end_names_its_own_option(command, pytester):
    def named(message):
        return re.findall(r"choose (.*?)\.", str(message))

    with pytest.raises(HarnessError) as caught:
        Episode("S1-p1-L0")
    assert named(caught.value) == ['sandbox="seccomp"', 'sandbox="process"']
    assert named(pickle.loads(pickle.dumps(caught.value))) == named(caught.value)

    assert named(command("play", "S1-p1-L0", "prompt")[2]) == ["--sandbox=seccomp", "--sandbox=process"]

    result = pytester.runpytest_inprocess("--steelenv-model=oracle", "--steelenv-tier=L0")
    assert named(result.stderr.str()) == ["--steelenv-sandbox=seccomp", "--steelenv-sandbox=process"]


@pytest.mark.release
@pytest.mark.usefixtures("refusing")
def test_inspect_names_its_own_option():
    from steelenv.harnesses import inspect_task

    with pytest.raises(HarnessError, match="choose -T sandbox=seccomp"):
        inspect_task.steelenv(tier="L0")


@pytest.mark.slow
def test_only_the_user_chooses_the_weaker_sandbox(without_landlock, command, monkeypatch, tmp_path):
    """The oracle of a user's own assembly needs the sandbox, outside any episode."""
    monkeypatch.setenv("STEELENV_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(client, "_SHARED", {})
    step = tmp_path / "hinge.step"
    step.write_text("It is not read until a sandbox works.")

    assert "cannot confine" in command("oracle", step)[2]
    assert list(client._SHARED) == ["full"]
    assert "it is no STEP file" in command("oracle", step, "--sandbox=process")[2]
    client._SHARED["process"].close()


@pytest.mark.release
def test_a_run_without_landlock_records_its_sandbox_and_keeps_to_it(without_landlock, pytester):
    flags = ["--steelenv-model=oracle", "--steelenv-tier=L0", "--steelenv-limit=1", "--steelenv-out=out"]
    pytester.runpytest_inprocess(*flags, "--steelenv-sandbox=seccomp").assert_outcomes(passed=1)
    (row,) = read_lines(pytester.path / "out" / "results.jsonl")
    manifest = json.loads((pytester.path / "out" / "run.json").read_text())
    assert row["isolation"] == manifest["settings"]["isolation"] == "seccomp"

    resumed = pytester.runpytest_inprocess(*flags, "--steelenv-resume", "--steelenv-sandbox=process")
    assert resumed.ret == pytest.ExitCode.USAGE_ERROR
    assert "seccomp" in resumed.stderr.str()


def test_a_user_with_no_passwd_entry_has_a_home(monkeypatch):
    """CadQuery imports ezdxf, which asks for the home folder in this way."""
    homeless = "import pathlib, pwd; pwd.getpwuid = {}.__getitem__; pathlib.Path('~').expanduser()\n"
    monkeypatch.setattr(launch, "_BOOTSTRAP", homeless + launch._BOOTSTRAP)
    with closing(Sandbox()) as sandbox:
        assert sandbox.call(TRIAL, list[str]).value == []


@pytest.mark.parametrize("isolation", CONFINING)
def test_packages_that_confined_code_cannot_read_are_refused_at_the_start(isolation, tmp_path, monkeypatch):
    """A link leads to a file with no grant, as does any path on a file system that ignores grants."""
    (package := tmp_path / "site-packages" / "scipy").mkdir(parents=True)
    (tmp_path / "elsewhere.py").touch()
    (package / "__init__.py").symlink_to(tmp_path / "elsewhere.py")
    monkeypatch.setattr(sys, "path", [*sys.path, str(package.parent)])
    with pytest.raises(HarnessError, match=r"^confined code cannot read .*scipy/__init__\.py"):
        Sandbox(isolation, hidden=[tmp_path / "run"]).check()


def test_a_mounted_file_whose_grant_has_no_effect_is_an_error(sandbox, tmp_path, monkeypatch):
    (tmp_path / "part.step").touch()
    monkeypatch.setattr(client, "replace", lambda granted, **_: granted)
    with pytest.raises(HarnessError, match=r"cannot read .*part\.step"):
        build_solids(sandbox, tmp_path / "part.step")
