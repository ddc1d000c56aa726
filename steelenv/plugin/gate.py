"""A gate decides a run's exit status from all its episodes, where pytest would fail it for any one."""

from argparse import Namespace
from pathlib import Path

import pytest

from steelenv.plugin.progress import Progress

_ROUNDING_ERROR = 1e-9
"""A share times a count may come out a hair above the whole number that is meant."""


class Gate:
    """The conditions that the flags set. With none, it leaves the exit status alone."""

    def __init__(self, options: Namespace, working_folder: Path) -> None:
        self.min_pass: float | None = options.steelenv_min_pass

    def decide(self, session: pytest.Session, progress: Progress) -> None:
        """Set the exit status of a run that was not interrupted."""
        ran_to_its_end = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        if self.min_pass is not None and ran_to_its_end:
            is_met = _meets(progress, self.min_pass)
            session.exitstatus = pytest.ExitCode.OK if is_met else pytest.ExitCode.TESTS_FAILED

    def summarise(self, terminal: pytest.TerminalReporter, progress: Progress) -> None:
        if self.min_pass is not None:
            is_met = _meets(progress, self.min_pass)
            outcome = "met" if is_met else "not met"
            text = f"The threshold, {self.min_pass:.1%} solved with all graded, is {outcome}."
            terminal.line(text, green=is_met, red=not is_met)


def _meets(progress: Progress, min_pass: float) -> bool:
    """Return whether that share is solved. An error or a missing episode leaves the share unknown."""
    graded = [row for row in progress.rows if row["error"] is None]
    if len(graded) != len(progress.episodes):
        return False
    return sum(1 for row in graded if row["solved"]) >= min_pass * len(graded) - _ROUNDING_ERROR
