"""These tests run `pytest --steelenv-project` in a folder outside this repository."""

import re

import pytest

FOREIGN_TEST = "def test_theirs():\n    assert False"


@pytest.mark.slow
@pytest.mark.parametrize("workers", [pytest.param("0", marks=pytest.mark.release), "2"])
def test_a_folder_in_someone_elses_project(pytester, job, workers):
    pytester.makeconftest("raise RuntimeError('their conftest')")
    pytester.makepyfile(FOREIGN_TEST)
    before = sorted(job.rglob("*"))

    result = pytester.runpytest_subprocess(f"--steelenv-project={job}", "-n", workers, "-v")

    outcomes, output = result.parseoutcomes(), result.stdout.str()
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    assert outcomes["failed"] == 1
    assert outcomes["skipped"] == 1
    assert len(set(re.findall(r"::(My_Job-p1_\w{6}-L1) ", output))) == 2
    assert outcomes["passed"] > 60
    result.stdout.fnmatch_lines_random(
        [
            "*1?.nc1: line 21: the file is cut short: it does not end with EN",
            "*pipe.nc: line 27: holes off a round piece's centre line are not supported",
            "blind_holes  * 1 * 1 *",
            "Applied to nothing in this run: *square_cope_corners*",
        ]
    )
    assert "Traceback" not in output
    assert "test_theirs" not in output
    assert sorted(job.rglob("*")) == before


@pytest.mark.slow
def test_a_sound_folder_is_green_though_some_mutants_apply_to_nothing(pytester, job):
    result = pytester.runpytest_subprocess("--steelenv-project", job / "rev B", "-k", "oracle or blind_holes")
    assert result.ret == 0
    assert result.parseoutcomes()["passed"] == 2


@pytest.mark.slow
def test_last_failed_and_junit(pytester, job):
    pytester.runpytest_subprocess(f"--steelenv-project={job}", "-k", "refused")
    result = pytester.runpytest_subprocess(f"--steelenv-project={job}", "--lf", "--junitxml=report.xml")
    result.assert_outcomes(failed=1)
    assert "does not end with EN" in (pytester.path / "report.xml").read_text()


@pytest.mark.parametrize(
    ("folder", "cause"), [("gone", "no such folder"), (".", "holds no .nc1 or .nc file")]
)
def test_a_useless_folder_is_a_usage_error(pytester, folder, cause):
    result = pytester.runpytest_inprocess(f"--steelenv-project={folder}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert cause in result.stderr.str()


def test_without_a_flag_the_plugin_does_nothing_and_loads_nothing(pytester):
    pytester.makeconftest("import pytest\n\n@pytest.fixture\ndef theirs():\n    return 1")
    pytester.makepyfile(
        """
        import sys

        def test_light(theirs):
            ours = {name for name in sys.modules if name.startswith("steelenv")}
            assert ours == {"steelenv", "steelenv.errors", "steelenv.plugin", "steelenv.plugin.options"}
            assert not {"cadquery", "OCP", "numpy", "scipy", "shapely", "pydantic_ai"} & set(sys.modules)
        """
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    assert "mutant" not in result.stdout.str()


def test_a_missing_system_library_is_one_line(pytester, job):
    pytester.makepyfile(cadquery="raise ImportError('libGL.so.1: cannot open shared object file')")
    result = pytester.runpytest_subprocess(f"--steelenv-project={job}")
    (line,) = filter(None, result.errlines)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "libgl1 on Debian" in line
