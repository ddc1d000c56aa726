"""What is granted to a job, and what its server holds."""

import re
import sys

import pytest

from steelenv import Episode
from steelenv.sandbox import grants
from test_runner.sandboxes.scripts import PLATE


@pytest.mark.parametrize(("task", "tool"), [("S1-p1-L0", "run_cadquery"), ("J86762-B5-D1", "run_python")])
def test_a_scripts_process_holds_nothing_of_a_grader(task, tool):
    """A script cannot import steelenv, but it can reach whatever its server has imported."""
    code = """
import gc, types
functions = [each for each in gc.get_objects() if type(each) is types.FunctionType]
modules = {str(function.__module__) for function in functions}
print(*[name for name in modules if name.startswith("steelenv.")])
"""
    # The server freezes its objects, which hides them from `gc.get_objects`.
    code = f"import gc; gc.unfreeze(){code}{PLATE}"
    with Episode(task) as episode:
        held = set(re.findall(r"steelenv\.([\w.]+)", episode.call(tool, code=code).text))
    assert "cad.programs.build" in held
    allowed = (
        "sandbox.",
        "errors",
        "cad.programs.",
        "families.design.programs.",
        "verifier.geometry.topology",
    )
    assert [name for name in held if not name.startswith(allowed)] == []


def test_only_what_pip_installed_is_granted_and_none_of_steelenv(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    for name in ("numpy", "steelenv", "steelenv-1.dist-info", "app/keys", "app/code"):
        (site / name).mkdir(parents=True)
    (site / "link").symlink_to(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(site)])

    found = grants.grants_without(frozenset({site / "app" / "keys"}))

    granted = {path for path in (*found.folders, *found.files) if path.startswith(str(tmp_path))}
    assert granted == {str(site / "numpy"), str(site / "app" / "code")}
