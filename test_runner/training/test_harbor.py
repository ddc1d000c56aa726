"""`steelenv export --format harbor`, and the scripts that it writes. Harbor itself is not needed."""

import json
import shutil
import tomllib
import zipfile

import pytest

import steelenv
from steelenv.errors import HarnessError, InputError
from steelenv.families.modelling.family import Modelling
from steelenv.registry import find_task
from steelenv.training.harbor.tasks import write_task
from steelenv.training.harbor.wheel import write_wheel
from steelenv.training.keys import task_of
from test_runner.training.harbor_folders import collect, reward_in, run_script, verified
from test_runner.training.rows import row_at

WRONG_HOLE = "\nresult = result.cut(cq.Workplane().center(9, 9).circle(2).extrude(99, both=True))\n"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return write_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def root(wheel, tmp_path):
    """Return a task's folder, which with `app` in it can stand for a container's root."""
    write_task(task_of(row_at("L3")["key"]), tmp_path / "task", wheel, "full")
    (tmp_path / "task" / "app").mkdir()
    return tmp_path / "task"


def test_the_agents_container_gets_the_handout_and_nothing_of_steelenv(root):
    found = {path.relative_to(root / "environment").as_posix() for path in root.glob("environment/**/*.*")}
    assert found - {"app/sections.txt"} == {"app/drawing.pdf"}
    assert "steelenv" not in (root / "environment" / "Dockerfile").read_text()
    config = tomllib.loads((root / "task.toml").read_text())
    assert config["verifier"]["environment_mode"] == "separate"
    assert config["artifacts"] == [{"source": "/handed-in", "service": "main"}]
    assert (config["metadata"]["tier"], config["metadata"]["level"]) == ("L3", 1)


def test_each_dockerfile_copies_only_what_is_there(root, wheel, tmp_path):
    write_task(find_task("S1-p1-L0"), tmp_path / "no-files", wheel, "full")
    write_task(task_of(row_at("F1")["key"]), tmp_path / "sidecar", wheel, "full")
    copied = [
        dockerfile.parent / source
        for dockerfile in tmp_path.rglob("Dockerfile")
        for line in dockerfile.read_text().splitlines()
        if line.startswith("COPY")
        for source in line.split()[1:-1]
    ]
    assert root / "environment" / "app" in copied
    assert all(path.exists() for path in copied)


def test_the_wheel_has_the_whole_package_and_its_families(wheel):
    with zipfile.ZipFile(wheel) as packed:
        names = packed.namelist()
        [entry_points] = (packed.read(name) for name in names if name.endswith("entry_points.txt"))
    assert {"steelenv/oracle/source.py", "steelenv/data/tasks.json"} <= set(names)
    assert not any(name.endswith(".pyc") for name in names)
    assert b"[steelenv.families]" in entry_points


def test_nothing_the_solution_and_a_wrong_answer_get_what_reward_gives(root, monkeypatch):
    assert reward_in(root) == 0
    assert run_script(root / "solution" / "solve.sh").returncode == 0
    assert reward_in(root) == 1
    assert json.loads((root / "logs" / "verifier" / "verdict.json").read_text())["isolation"] == "full"

    wrong = row_at("L3")["oracle"] + WRONG_HOLE
    (root / "app" / "answer.py").write_text(wrong)
    [expected] = steelenv.Reward()([wrong], key=[row_at("L3")["key"]])
    assert 0 < reward_in(root) == expected < 1
    monkeypatch.setenv("STEELENV_STRICT", "1")
    assert reward_in(root) == 0


def test_a_fault_of_ours_leaves_no_reward(root, monkeypatch):
    def fail(*_):
        raise HarnessError("the disk is full")

    monkeypatch.setattr(Modelling, "grade", fail)
    with pytest.raises(HarnessError, match="the disk is full"):
        reward_in(root)
    assert not (root / "logs").exists()


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        (shutil.rmtree, "could not collect answer.py"),
        (lambda folder: (folder / "answer.py").unlink(), "lost answer.py"),
        (lambda folder: (folder / "answer.py").write_text("imp"), "lost answer.py"),
        (lambda folder: (folder / "receipt.txt").write_text(""), "lost answer.py"),
    ],
    ids=["all lost", "answer lost", "answer cut short", "receipt cut short"],
)
def test_a_copy_that_fails_leaves_no_reward(root, mishap, message):
    run_script(root / "solution" / "solve.sh")
    collect(root)
    mishap(root / "handed-in")
    with pytest.raises(HarnessError, match=message):
        verified(root)
    assert not (root / "logs").exists()


@pytest.mark.parametrize(
    "leave",
    [
        lambda answer: answer.symlink_to(answer.parent.parent / "solution" / "answer.py"),
        lambda answer: answer.mkdir(),
        lambda answer: answer.parent.rmdir(),
    ],
    ids=["a link", "a folder", "no app"],
)
def test_what_is_no_script_is_the_agents_own_zero(root, leave):
    shutil.copytree(root / "solution", root / "handed-in")  # Only what Harbor collects there counts.
    leave(root / "app" / "answer.py")
    assert reward_in(root) == 0


@pytest.mark.parametrize("variable", ["STEELENV_SANDBOX", "STEELENV_STRICT"])
def test_a_bad_setting_leaves_no_reward(root, monkeypatch, variable):
    monkeypatch.setenv(variable, "yes")
    with pytest.raises(InputError, match="'yes'"):
        reward_in(root)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--format=harbor", "--tools"], "--format harbor has no tools"),
        (["--format=harbor", "--dpi=50"], "the agent draws its own pictures"),
        (["--format=verl", "--budget=9"], "--format verl has no tools"),
        (["--format=verl", "--tier=D1"], "verl's rows have no tools"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(command, tmp_path, flags, message):
    status, _, error = command("export", *flags, "--tasks=1", "--seed=1", "--out=out")
    assert status == 2
    assert message in error
    assert not (tmp_path / "out").exists()


@pytest.mark.release
def test_a_users_job_is_exported_and_its_scripts_run_as_they_are(command, drawn_job, tmp_path):
    assert command("export", "--format=harbor", "--project", drawn_job, "--out=out")[0] == 0
    shutil.rmtree(drawn_job)
    assert all((task / "task.toml").is_file() for task in (tmp_path / "out").iterdir())
    root = tmp_path / "out" / "J7-p2-L3"
    (root / "app").mkdir()
    reward = root / "logs" / "verifier" / "reward.txt"
    run_script(root / "solution" / "solve.sh")
    collect(root)
    assert run_script(root / "tests" / "test.sh").returncode == 0
    assert reward.read_text() == "1.0\n"

    reward.unlink()
    (root / "tests" / "key.json").write_text("{")
    done = run_script(root / "tests" / "test.sh")
    assert (done.returncode, reward.exists()) == (1, False)
    assert done.stderr.startswith("steelenv gives no reward: the key: this is not JSON")
