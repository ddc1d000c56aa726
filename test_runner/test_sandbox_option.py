"""`--sandbox` reaches each command that takes it."""

import re
import shutil
from pathlib import Path

import pytest

from steelenv import HarnessError
from steelenv.sandbox.client import Sandbox

PLATE = "S1-p1-L0"
STORED_RUN = Path(__file__).parent / "stored" / "0.1.0"
COMMANDS = {
    "make": "L0 --out made",
    "check": "kits",
    "show": "kits-pin-A3 --project kits --out shown",
    "play": f"{PLATE} prompt",
    "mcp": f"{PLATE} --prompt",
    "grade": f"{PLATE} plate.py",
    "oracle": "kits-pin-A3 --project kits",
    "draw": f"{PLATE} --out plate.step",
    "export": "--tasks 1 --seed 1 --tier F1 --level 1 --tools --out exported",
    "report": "run",
    "regrade": "run",
}
"""With these arguments, each command needs a sandbox."""


@pytest.fixture
def files(tmp_path, drawn_job, monkeypatch):
    """Write the files that the commands name. Only a sandbox opens a STEP file, so it needs no solids."""
    monkeypatch.setenv("STEELENV_CACHE", str(tmp_path / "cache"))
    (tmp_path / "plate.py").write_text("result = cq.Workplane().box(152.4, 101.6, 6.35)")
    (tmp_path / "kits").mkdir()
    (tmp_path / "kits" / "pin.step").write_text("ISO-10303-21;\nEND-ISO-10303-21;\n")
    shutil.copy(drawn_job / "P2.PDF", tmp_path / "kits" / "pin.pdf")
    shutil.copytree(STORED_RUN, tmp_path / "run")


@pytest.mark.quick
def test_no_other_command_takes_it(command, capsys):
    def help_of(*words):
        with pytest.raises(SystemExit):
            command(*words, "--help")
        return capsys.readouterr().out

    names = re.findall(r"^    (\w+) ", help_of(), re.MULTILINE)
    assert [name for name in names if "--sandbox" in help_of(name)] == list(COMMANDS)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("flags", "isolation"),
    [([], "full"), (["--sandbox=seccomp"], "seccomp"), (["--sandbox=process"], "process")],
)
@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_asks_for_the_chosen_sandbox(command, monkeypatch, name, flags, isolation):
    def refuse(sandbox, *_):
        raise HarnessError(f"the {sandbox.isolation} sandbox cannot start")

    monkeypatch.setattr(Sandbox, "check", refuse)
    status, out, err = command(name, *COMMANDS[name].split(), *flags)
    assert set(re.findall(r"the (\w+) sandbox cannot start", out + err)) == {isolation}
    # A report goes on without its labels and pictures, and says so.
    assert status == (0 if name == "report" else 3)


@pytest.mark.slow
@pytest.mark.usefixtures("files")
def test_a_machine_that_cannot_confine_code_still_plays_and_grades(command, monkeypatch):
    def refuse_to_confine(sandbox, *_):
        if sandbox.isolation == "full":
            raise HarnessError("this kernel cannot confine submitted code")

    monkeypatch.setattr(Sandbox, "check", refuse_to_confine)
    assert command("grade", PLATE, "plate.py", "--sandbox=process") == (0, "7/7, solved\n", "")
    for words in (["run_cadquery", "plate.py"], ["submit"]):
        status, out, _ = command("play", PLATE, "--sandbox=process", "--out=played", *words)
        assert status == 0
    assert "7/7, solved" in out
    assert command("regrade", "played", "--sandbox=process")[1] == "Graded again: 1. Changed: 0.\n"
