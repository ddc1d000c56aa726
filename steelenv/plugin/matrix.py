"""The table of mutants against checks that ends a run. Workers report through each test's properties."""

from collections import Counter, defaultdict
from typing import Any

import pytest

from steelenv.families.modelling.trials import Trial
from steelenv.oracle.mutants import MUTANTS
from steelenv.verifier.verdict import CHECKS, GATES

_PROPERTY = "steelenv_mutant"
_HEADS = ("thick", "bbox", "shape", "count", "diam", "pos", "vol", "build", "one", "valid", "blind", "feat")


def run_mutant(trial: Trial, item: pytest.Item) -> None:
    """Run a mutant's trial, and note for the table what caught it."""
    __tracebackhide__ = True
    caught_by: set[str] = set()
    try:
        for verdict in trial.run().values():
            caught_by |= {verdict.gate} if verdict.gate else verdict.failed
    finally:
        item.user_properties.append((_PROPERTY, " ".join([trial.recipe.name, *sorted(caught_by)])))


class Matrix:
    def __init__(self, least: int = 0) -> None:
        """A run that finishes fails if some mutant was tried on fewer than `least` pieces."""
        self.least = least
        self.rows: dict[str, Counter[str]] = defaultdict(Counter)
        self.too_rare: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        note = dict(report.user_properties).get(_PROPERTY)
        if note and report.when == "call":
            name, *caught_by = str(note).split()
            self.rows[name].update(["pieces", *caught_by, *["caught"] * report.passed])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus == pytest.ExitCode.OK and not hasattr(session.config, "workerinput"):
            self.too_rare = [
                name for name in MUTANTS if self.rows.get(name, Counter())["pieces"] < self.least
            ]
            if self.too_rare:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.rows:
            terminalreporter.section("mutants against checks and gates")
            width = max(map(len, self.rows))
            heads = ("pieces", "caught", *_HEADS)
            terminalreporter.line(" ".join(["mutant".ljust(width), *heads]), bold=True)
            for name, row in ((name, self.rows[name]) for name in MUTANTS if name in self.rows):
                counts = (row[column] or "." for column in ("pieces", "caught", *CHECKS, *GATES))
                cells = (str(count).rjust(len(head)) for count, head in zip(counts, heads, strict=True))
                terminalreporter.line(
                    " ".join([name.ljust(width), *cells]), red=row["caught"] < row["pieces"]
                )
            if idle := [name for name in MUTANTS if name not in self.rows]:
                terminalreporter.line(f"Applied to nothing in this run: {', '.join(idle)}")
        if self.too_rare:
            rule = f"FAILED: a mutant must apply to at least {self.least} pieces"
            terminalreporter.line(f"{rule}: {', '.join(self.too_rare)}", red=True, bold=True)
