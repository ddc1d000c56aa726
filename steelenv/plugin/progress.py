"""A run shows one live line while it lasts, and a table by tier at its end."""

import math
import shutil
import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import pytest

from steelenv.errors import printable
from steelenv.records import Record
from steelenv.report import early_stops
from steelenv.report.notices import plural
from steelenv.report.runs import SavedEpisode, SavedRun
from steelenv.report.scores import pass_at_1
from steelenv.runner.results.folder import EpisodeId, RunFolder
from steelenv.runner.results.rows import Row
from steelenv.runner.results.usage import Usage

_LOG_INTERVAL = 10
"""Where the output is no terminal, lines come at least so many seconds apart, to keep a log short."""
_MOST_SECONDS_SHOWN = 100
"""From so many seconds on, the time that is left reads better in minutes."""
_ERASE_TO_END_OF_LINE = "\x1b[K"


class RunState(Protocol):
    """What is shown of a run, whether it is played here or on other machines."""

    folder: RunFolder
    spent: Usage


@dataclass(frozen=True, kw_only=True)
class _Tally:
    """The counts of some rows. Each row is either graded or an error."""

    graded: int
    solved: int
    errors: int

    @classmethod
    def of(cls, rows: Sequence[Record]) -> Self:
        errors = sum(1 for row in rows if row["error"] is not None)
        solved = sum(1 for row in rows if row["solved"])
        return cls(graded=len(rows) - errors, solved=solved, errors=errors)


class Progress:
    """It gathers the rows of the episodes that are to be played, and shows how far the run has come."""

    def __init__(self, config: pytest.Config, run: RunState, episodes: Sequence[EpisodeId]) -> None:
        self.config = config
        self.run = run
        self.episodes = list(episodes)
        self.rows: list[Record] = []
        self.folder = short_path(run.folder.path, config)
        self._terminal: Any = config.pluginmanager.get_plugin("terminalreporter")
        self._rewrites_line = bool(self._terminal and self._terminal.isatty() and config.get_verbosity() <= 0)
        self._already_graded = sum(1 for episode in episodes if run.folder.graded_row(episode))
        self._start_time = time.monotonic()
        self._last_log_time = -math.inf
        self._last_logged = ""

    @property
    def is_complete(self) -> bool:
        """Whether every episode has a row, which may be an error."""
        return len(self.rows) >= len(self.episodes)

    @contextmanager
    def live(self) -> Iterator[None]:
        """Show the live line for as long as the context lasts."""
        if self._terminal:
            self._terminal.write_line(
                printable(f"saving to {self.folder}, with {self._already_graded} episodes already graded")
            )
            self._terminal.showfspath = False
        self.config.pluginmanager.register(self)
        try:
            self.update(None)
            yield
        finally:
            self.config.pluginmanager.unregister(self)
            self._last_log_time = -math.inf  # The last line is always logged.
            self.update(None)

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, Any]:
        """Drop pytest's dots, since the live line takes their place."""
        category, _letter, word = yield
        return category, "", word

    def update(self, row: Record | None) -> None:
        """Count the row, if there is one, and refresh the live line."""
        if row:
            self.rows.append(row)
        now = time.monotonic()
        text = self._live_line()
        if self._rewrites_line:
            width = shutil.get_terminal_size().columns - 1
            self._terminal.write(f"\r{text[:width]}{_ERASE_TO_END_OF_LINE}", flush=True)
        elif self._terminal and now - self._last_log_time >= _LOG_INTERVAL and text != self._last_logged:
            self._terminal.write_line(text)
            self._terminal.flush()
            self._last_log_time = now
            self._last_logged = text

    def summarise(self, terminal: pytest.TerminalReporter) -> None:
        """Print the scores of the whole folder, which holds more than these episodes after a resume."""
        folder = self.run.folder
        rows = list(folder.rows.values())
        terminal.section(printable(f"steelenv: {folder.settings.model}"))
        _print_table(terminal, rows)

        episodes = _as_a_report_sees_them(folder)
        if not folder.settings.climb:  # A climb seeks the tasks that are solved half the time.
            _print_interval(terminal, episodes, is_sample=bool(folder.settings.sample))
        stops = Counter(row["stop"] for row in rows if row["error"] is None)
        if stops:
            terminal.line(f"Ended by: {', '.join(f'{stop} {count}' for stop, count in stops.most_common())}.")
        _print_early_stops(terminal, episodes)
        spent = self.run.spent
        tokens = f"{_token_count(spent['input_tokens'])} in, {_token_count(spent['output_tokens'])} out"
        terminal.line(f"Tokens: {tokens}. Cost: {_dollars(spent['cost'])}.")
        if folder.missing:
            planned = len(rows) + folder.missing
            terminal.line(f"This run is partial: it has {len(rows)} of {planned} episodes.", yellow=True)

        terminal.line(printable(f"Saved in {self.folder}"))
        terminal.line(printable(f"For intervals, causes and pictures: steelenv report {self.folder}"))
        if _Tally.of(self.rows).graded < len(self.episodes) or folder.is_climbing:
            terminal.line(printable(f"To finish it: pytest --steelenv-resume --steelenv-out={self.folder}"))

    def _live_line(self) -> str:
        tally = _Tally.of(self.rows)
        parts = [
            f"{len(self.rows)}/{len(self.episodes)} episodes",
            f"{tally.solved} solved",
            f"{tally.errors} errors",
            f"cost {_dollars(self.run.spent['cost'])}",
        ]
        played = len(self.rows) - self._already_graded
        left = len(self.episodes) - len(self.rows)
        if played > 0 and left:
            seconds_each = (time.monotonic() - self._start_time) / played
            parts.append(f"about {_duration(round(seconds_each * left))} left")
        return ", ".join(parts)


def short_path(path: Path, config: pytest.Config) -> Path:
    """Return the path relative to the folder that pytest was started in, if it lies there."""
    working_folder = config.invocation_params.dir
    return path.relative_to(working_folder) if path.is_relative_to(working_folder) else path


def _as_a_report_sees_them(folder: RunFolder) -> list[SavedEpisode]:
    """Return the folder's episodes in the report's own records, so that the two give the same figures."""
    run = SavedRun(folder.path)
    for number, record in enumerate(list(folder.rows.values()), 1):
        row = Row.read(record, f"{folder.path}: row {number}")
        run.episodes.append(SavedEpisode(run=run, row=row, line=number, task_name=row.task_id))
    return run.episodes


def _print_interval(
    terminal: pytest.TerminalReporter, episodes: Sequence[SavedEpisode], is_sample: bool
) -> None:
    if estimate := pass_at_1(episodes):
        tasks = f"{estimate['tasks']} {plural('task', estimate['tasks'])}"
        terminal.line(
            f"pass@1: {estimate['value']:.1%} on {'a sample of ' if is_sample else ''}{tasks} "
            f"(95% interval: {estimate['low']:.1%} to {estimate['high']:.1%})."
        )


def _print_early_stops(terminal: pytest.TerminalReporter, episodes: Sequence[SavedEpisode]) -> None:
    early_stops.find_causes(episodes)
    causes = Counter(episode.stop_cause.name for episode in episodes if episode.stop_cause)
    if causes:
        named = ", ".join(f"{cause} {count}" for cause, count in causes.most_common())
        terminal.line(f"Stopped early, unsolved: {named}.")
    for warning in early_stops.setup_warnings(early_stops.count_causes(episodes), len(episodes)):
        terminal.line(printable(f"! {warning}"), yellow=True)


def _print_table(terminal: pytest.TerminalReporter, rows: Sequence[Record]) -> None:
    headings = f"{'tier':4} {'graded':>7} {'solved':>7} {'share':>7} {'reward':>7} {'errors':>7}"
    terminal.line(headings, bold=True)
    for tier in sorted({row["tier"] for row in rows}):
        terminal.line(_table_line(tier, [row for row in rows if row["tier"] == tier]))
    terminal.line(_table_line("all", rows))


def _table_line(heading: str, rows: Sequence[Record]) -> str:
    tally = _Tally.of(rows)
    share = reward = "-"
    if tally.graded:
        share = f"{tally.solved / tally.graded:.1%}"
        reward = f"{sum(row['reward'] or 0 for row in rows) / tally.graded:.3f}"
    return f"{heading:4} {tally.graded:7} {tally.solved:7} {share:>7} {reward:>7} {tally.errors:7}"


def _duration(seconds: int) -> str:
    return f"{seconds} s" if seconds < _MOST_SECONDS_SHOWN else f"{seconds / 60:.0f} min"


def _token_count(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.2f}"
