"""Under `--steelenv-project` with no model, the benchmark runs its own tests on a user's files."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import chain
from typing import Any

import pytest

from steelenv.contract.discovery import families, family_named
from steelenv.contract.scripts import Trial
from steelenv.contract.tasks import Task
from steelenv.errors import InputError, UnsupportedFileError, printable
from steelenv.plugin.collection import TaskItem, TaskPlugin
from steelenv.plugin.matrix import Matrix, run_mutant
from steelenv.runner.agents.scripted import follow
from steelenv.runner.episode import Episode
from steelenv.sandbox.client import Sandbox, shared_sandbox
from steelenv.sandbox.isolation import PLUGIN_OPTION, chosen_by


class SelfTest(TaskPlugin):
    """A pytest plugin that has each family test its tasks of the project."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self.tasks = self.sampled(self.selected_tasks())
        self.skip_reasons: list[str] = []
        self.trials: list[Iterable[Trial]] = []  # one for each family, which may make them lazily
        mutants: list[str] = []
        headings: dict[str, str] = {}
        for family in families().values():
            tasks = [task for task in self.tasks if task.family == family.name]
            if not tasks:
                continue
            trial_set = family.trials(tasks)
            if trial_set is None:
                self.trials.append([_oracle_trial(task) for task in tasks])
            else:
                self.trials.append(trial_set.trials)
                mutants += trial_set.mutants
                headings |= trial_set.headings
        self.matrix = Matrix(mutants, headings)

    def pytest_report_header(self) -> list[str]:
        summary = printable(f"steelenv: {len(self.tasks)} tasks from {self.options.steelenv_project}")
        return [summary, *self.project_warnings()]

    def make_items(self, parent: pytest.Collector) -> Iterator[TaskItem]:
        """Yield a test for each refused file, and then one for each trial."""
        assert self.project
        for name, error in self.project.refused.items():
            plain_name = printable(name).translate(str.maketrans("[]:", "()_"))
            item = ProjectTest.from_parent(parent, name=plain_name, run=partial(_report_refused_file, error))
            item.extra_keyword_matches.add("refused")
            yield item
        for trial in chain.from_iterable(self.trials):
            item = ProjectTest.from_parent(parent, name=trial.name, run=partial(_run_trial, trial))
            item.task_id = trial.task_id
            item.extra_keyword_matches.add(trial.keyword)
            yield item

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Load the CAD kernel, so that a failure to load is one line and not a traceback for each test."""
        has_trials = any(getattr(item, "task_id", None) for item in session.items)
        if self.options.collectonly or not has_trials:
            return
        try:
            import_module("steelenv.cad.programs.kernel")
        except SystemExit as advice:
            raise pytest.UsageError(f"steelenv: {advice}") from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            _path, _line, reason = report.longrepr
            self.skip_reasons.append(reason.removeprefix("Skipped: "))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.skip_reasons:
            terminalreporter.section("NC1 files of a kind that steelenv does not model")
            for reason in sorted(self.skip_reasons):
                terminalreporter.line(reason)


class ProjectTest(TaskItem):
    """A test that calls one function, which is given the item."""

    def __init__(self, *, run: Callable[[pytest.Item], object], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.run = run

    def runtest(self) -> None:
        self.run(self)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """Show a wrong verdict or a damaged file with no traceback, which only a fault of ours needs."""
        if isinstance(excinfo.value, AssertionError | InputError) and str(excinfo.value):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)


def _run_trial(trial: Trial, item: pytest.Item) -> None:
    sandbox = shared_sandbox(item.config.option.steelenv_sandbox or "full")
    run = partial(trial.run, sandbox)
    with chosen_by(PLUGIN_OPTION):
        if trial.mutant:
            run_mutant(item, mutant=trial.mutant, task_id=trial.task_id, run=run)
        else:
            run()


def _oracle_trial(task: Task) -> Trial:
    """Return the trial of a task whose family has none of its own."""
    return Trial(name=task.id, keyword="oracle", task_id=task.id, run=partial(_play_oracle, task))


def _play_oracle(task: Task, sandbox: Sandbox) -> Iterable[str]:
    episode = Episode(task, sandbox=sandbox)
    follow(family_named(task.family).oracle(task, sandbox), episode)
    assert episode.verdict
    assert episode.verdict.solved, f"the oracle scores {episode.verdict}"
    return episode.verdict.faults


def _report_refused_file(error: InputError, item: pytest.Item) -> None:
    """Skip a sound file that steelenv does not model, and fail any other."""
    if isinstance(error, UnsupportedFileError):
        raise pytest.skip.Exception(str(error), _use_item_location=True)
    raise error
