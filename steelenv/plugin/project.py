"""Collects the benchmark's own tests for a user's folder of NC1 files, in place of any others."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from steelenv.errors import NC1Error, UnsupportedNC1Error, printable
from steelenv.families.modelling.tasks import tasks_of
from steelenv.families.modelling.trials import equivalent_trials, mutant_trials, run_oracle
from steelenv.jobs.folder import nc1_files, read_job
from steelenv.plugin.matrix import run_mutant


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.files = len(nc1_files(self.folder))
        self.skipped: list[str] = []

    def pytest_report_header(self) -> str:
        return printable(f"steelenv: {self.files} NC1 files in {self.folder}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not isinstance(collector, pytest.Session):
            return None
        tests = JobTests.from_parent(collector, name="steelenv", nodeid="steelenv", folder=self.folder)
        return pytest.CollectReport(collector.nodeid, "passed", None, [tests])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.skipped.append(report.longrepr[2].removeprefix("Skipped: "))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.skipped:
            terminalreporter.section("NC1 files of a kind that steelenv does not model")
            for reason in sorted(self.skipped):
                terminalreporter.line(reason)


class JobTests(pytest.Collector):
    def __init__(self, *, folder: Path, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.folder = folder

    def collect(self) -> Iterator[pytest.Item]:
        job = read_job(self.folder)
        for name, error in job.refused.items():
            # Square brackets or colons in a name make --lf run everything again.
            plain = printable(name).translate(str.maketrans("[]:", "()_"))
            yield self._test("refused", plain, partial(_refuse, error))
        for task in tasks_of(job):
            yield self._test("oracle", task.id, partial(lambda task, _: run_oracle(task), task))
            for trial in mutant_trials(task):
                yield self._test("mutant", trial.id, partial(run_mutant, trial))
            for trial in equivalent_trials(task):
                yield self._test("equivalent", trial.id, partial(lambda trial, _: trial.run(), trial))

    def _test(self, kind: str, name: str, run: Callable[[pytest.Item], object]) -> "JobTest":
        test = JobTest.from_parent(self, name=name, run=run)
        test.extra_keyword_matches.add(kind)  # for -k
        return test


class JobTest(pytest.Item):
    def __init__(self, *, run: Callable[[pytest.Item], object], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.run = run

    def runtest(self) -> None:
        self.run(self)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """A verdict or a damaged file needs no traceback; a fault of ours does."""
        if isinstance(excinfo.value, AssertionError | NC1Error) and str(excinfo.value):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path / "steelenv", 0, self.name


def _refuse(error: NC1Error, item: pytest.Item) -> None:
    if isinstance(error, UnsupportedNC1Error):
        raise pytest.skip.Exception(str(error), _use_item_location=True)
    raise error
