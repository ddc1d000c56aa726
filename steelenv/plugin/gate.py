"""A gate decides a run's exit status from all its episodes, where pytest would fail it for any one."""

import os
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from steelenv.contract.tasks import Task
from steelenv.errors import InputError, printable
from steelenv.plugin import junit
from steelenv.plugin.progress import Progress
from steelenv.records import Record
from steelenv.runner.results.folder import RUNS
from steelenv.runner.results.settings import Settings

if TYPE_CHECKING:
    from steelenv.plugin.baseline_gate import BaselineGate

_ROUNDING_ERROR = 1e-9
"""A share times a count may come out a hair off the whole number that is meant."""


@dataclass(frozen=True, kw_only=True)
class _Decision:
    has_passed: bool
    lines: Sequence[str]
    """They say what was found, and the last says what follows from it."""


class Gate:
    """The conditions that the flags set. With none, it leaves the exit status alone."""

    def __init__(self, options: Namespace, working_folder: Path) -> None:
        self.min_pass: float | None = options.steelenv_min_pass
        self.max_errors: float = options.steelenv_max_errors or 0
        self._options = options
        self._working_folder = working_folder
        self._is_set = self.min_pass is not None or options.steelenv_baseline is not None
        self._decision: _Decision | None = None
        if options.steelenv_max_errors is not None and not self._is_set:
            raise InputError("--steelenv-max-errors needs --steelenv-baseline or --steelenv-min-pass")
        if options.steelenv_baseline is not None and options.steelenv_climb:
            raise InputError("--steelenv-climb picks its own episodes, so it takes no --steelenv-baseline")

    @cached_property
    def _baseline(self) -> "BaselineGate | None":
        """It is read only when it is needed, since a remote worker has no copy of it."""
        name = self._options.steelenv_baseline
        if name is None:
            return None
        if not name.strip():  # as from a variable that CI has not set
            raise InputError("--steelenv-baseline is empty; give it the folder of an earlier run")
        path = self._path_of(name)
        own_folder = self._path_of(self._options.steelenv_out or RUNS)
        if own_folder.resolve().is_relative_to(path.resolve()):
            cause = "this run is saved there too, and would be compared with itself"
            raise InputError(printable(f"the baseline cannot be used: {path}: {cause}"))

        from steelenv.plugin.baseline_gate import BaselineGate

        return BaselineGate(path, name)

    def check(self, settings: Settings, tasks: Sequence[Task]) -> list[str]:
        """Raise `InputError` unless the baseline, if there is one, is sound and goes with these tasks.

        It returns what a user should know before the run is paid for.
        """
        return self._baseline.check(tasks, settings.repeats) if self._baseline else []

    def decide(self, session: pytest.Session, progress: Progress) -> None:
        """Set the exit status of a run that was not interrupted, and have the JUnit file agree with it."""
        if not self._is_set:
            return
        ran_to_its_end = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        is_empty_shard = not progress.episodes
        if progress.is_complete and (ran_to_its_end or is_empty_shard):
            decision = self._judge(progress.rows)
        else:
            played = f"{len(progress.rows)} of {len(progress.episodes)} episodes"
            decision = _Decision(has_passed=False, lines=[f"The gate is not passed: it stopped at {played}."])
        self._decision = decision
        if ran_to_its_end:
            session.exitstatus = pytest.ExitCode.OK if decision.has_passed else pytest.ExitCode.TESTS_FAILED
        if junit_name := getattr(self._options, "xmlpath", None):
            file = self._path_of(os.path.expandvars(junit_name))
            # pytest may not have written it yet.
            session.config.add_cleanup(partial(junit.add_gate, file, decision.has_passed, decision.lines))

    def summarise(self, terminal: pytest.TerminalReporter, progress: Progress) -> None:
        """Print what `decide` found."""
        if self._decision is None:
            return
        *findings, conclusion = self._decision.lines
        terminal.section("steelenv: gate")
        for line in findings:
            terminal.line(line)
        terminal.line(conclusion, green=self._decision.has_passed, red=not self._decision.has_passed)

    def _judge(self, rows: Sequence[Record]) -> _Decision:
        lines, faults = [], []
        errors = sum(1 for row in rows if row["error"] is not None)
        has_too_many_errors = errors > self.max_errors * len(rows) + _ROUNDING_ERROR
        if errors:
            lines.append(
                f"Errors: {errors} of {len(rows)} episodes, or {errors / len(rows):.1%}; "
                f"--steelenv-max-errors allows {self.max_errors:.1%}."
            )
        if has_too_many_errors:
            faults.append("it has too many errors, which a resume plays again")
        elif rows and errors == len(rows):
            faults.append("no episode was graded")

        if self.min_pass is not None:
            solved = sum(1 for row in rows if row["solved"])
            is_reached = solved >= self.min_pass * (len(rows) - errors) - _ROUNDING_ERROR
            is_met = is_reached and not faults
            terms = f"at most {self.max_errors:.1%} errors" if self.max_errors else "all graded"
            outcome = "met" if is_met else "not met"
            lines.append(f"The threshold, {self.min_pass:.1%} solved with {terms}, is {outcome}.")
            if is_met and solved < self.min_pass * len(rows) - _ROUNDING_ERROR:
                lines.append("It would not be if the errors were failures. A resume plays them again.")
            if not is_reached:
                faults.append(f"only {solved} of {len(rows) - errors} graded episodes are solved")

        if self._baseline and rows:
            finding = self._baseline.compare(rows)
            lines += finding.lines
            if finding.fault:
                faults.append(finding.fault)

        lines.append(f"The gate is not passed: {'; '.join(faults)}." if faults else "The gate is passed.")
        return _Decision(has_passed=not faults, lines=[printable(line) for line in lines])

    def _path_of(self, name: str) -> Path:
        return self._working_folder / Path(name).expanduser()
