"""Under `--steelenv-climb`, a run goes in rounds, and each round's tests are made from the results so far.

All of a climb's state is in its run's folder: the tasks that were planned, and their rows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile

import pytest

from steelenv.contract.task_folders import HEADER, read_header, read_task
from steelenv.contract.tasks import Task
from steelenv.contract.tiers import Tier
from steelenv.errors import HarnessError, InputError
from steelenv.plugin.collection import TaskItem
from steelenv.plugin.episode_items import EpisodeTest
from steelenv.plugin.evaluation import Evaluation
from steelenv.plugin.fresh import FreshSelection, FreshTask
from steelenv.reach.climb import MOST_EPISODES, LevelOutcome, next_levels
from steelenv.reach.estimate import estimate_reach
from steelenv.runner.results.folder import TASKS, RunFolder, read_manifest
from steelenv.runner.run import Run


class Climb(Evaluation):
    """A pytest plugin that seeks the agent's reach on each of the selected tiers."""

    fresh: FreshSelection

    @cached_property
    def tasks(self) -> list[Task]:
        """The tasks that are collected: those that a resumed climb has planned, or else its first round."""
        manifest = read_manifest(self.out, self.settings, resume=self.is_resumed) if self.out else None
        planned = set(manifest["tasks"]) if manifest else set()
        if not planned:
            return self.make_fresh([each for tier in self.fresh.tiers for each in self._round(tier, [], [])])
        assert self.out
        tasks, unsaved = [], []
        for each in (each for tier in self.fresh.tiers for each in self._among(tier, planned)):
            folder = self.out / TASKS / each.id
            if (folder / HEADER).is_file():
                tasks.append(read_task(folder, read_header(folder)))
            else:
                unsaved.append(each)
        return tasks + self.make_fresh(unsaved)

    def describe_tasks(self) -> str:
        names = ", ".join(tier.name for tier in self.fresh.tiers)
        return f"a climb of {names} from level {self.fresh.level} with seed {self.fresh.seed}"

    def make_items(self, parent: pytest.Collector) -> Iterator[TaskItem]:
        self._collector = parent
        return super().make_items(parent)

    def pytest_collection_modifyitems(self) -> None:  # type: ignore[override]
        """Leave every item in, since the limit is on each tier's episodes and the rounds keep to it."""

    def play(self, run: Run, items: Sequence[EpisodeTest], session: pytest.Session) -> None:
        """Play the collected items, and then round after round until every tier's climb has ended."""
        assert self.progress
        while items:
            super().play(run, items, session)
            if not self.progress.is_complete:
                return
            if not any(item.row["error"] is None for item in items):
                raise session.Interrupted("every episode of the climb's last round was an error")
            wanted = self._next_round(run.folder)
            if wanted and not run.may_pay():
                raise session.Interrupted(run.cut_short)
            items = self._plan(wanted, run.folder, session)
        run.folder.end_climb()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """A climb looks for failures, so one that ends with no error exits with 0."""
        if self.progress is None or session.exitstatus != pytest.ExitCode.TESTS_FAILED:
            return
        has_no_error = all(row["error"] is None for row in self.progress.rows)
        if not self.progress.run.folder.is_climbing and self.progress.is_complete and has_no_error:
            session.exitstatus = pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        super().pytest_terminal_summary(terminalreporter)
        if self.progress is None:
            return
        for tier in self.fresh.tiers:
            outcomes = _outcomes(tier, self.progress.run.folder)
            if not outcomes:
                continue
            for level in sorted({outcome.level for outcome in outcomes}):
                results = [outcome.solved for outcome in outcomes if outcome.level == level]
                terminalreporter.line(
                    f"{tier.name} level {level}: {sum(results):.0f} of {len(results)} solved"
                )
            terminalreporter.line(
                f"Reach on {tier.name}, in {tier.unit}: {estimate_reach(outcomes)}", bold=True
            )

    def _next_round(self, folder: RunFolder) -> list[FreshTask]:
        wanted = []
        for tier in self.fresh.tiers:
            wanted += self._round(tier, self._among(tier, set(folder.planned)), _outcomes(tier, folder))
        return wanted

    def _round(
        self, tier: Tier, planned: Sequence[FreshTask], outcomes: Sequence[LevelOutcome]
    ) -> list[FreshTask]:
        """Return a tier's next tasks. Each level's count from 1, so all models meet the same ones."""
        room = max((self.fresh.limit or MOST_EPISODES) - len(planned), 0)
        numbers = Counter(each.level for each in planned)
        wanted = []
        for level in next_levels(tier, outcomes, self.fresh.level)[:room]:
            numbers[level] += 1
            wanted.append(FreshTask(tier=tier.name, level=level, seed=self.fresh.seed, number=numbers[level]))
        return wanted

    def _among(self, tier: Tier, ids: set[str]) -> list[FreshTask]:
        """Return the tier's tasks that have these ids."""
        found: list[FreshTask] = []
        for level in tier.levels:
            in_order = (
                FreshTask(tier=tier.name, level=level, seed=self.fresh.seed, number=number)
                for number in count(1)
            )
            found += takewhile(lambda each: each.id in ids, in_order)
        return found

    def _plan(
        self, wanted: Sequence[FreshTask], folder: RunFolder, session: pytest.Session
    ) -> list[EpisodeTest]:
        """Make a round's tasks, add them to the run and to pytest's session, and return their tests."""
        assert self.progress
        try:
            tasks = self.make_fresh(wanted)
        except InputError as error:  # as for a budget that is too small for the next level
            raise session.Interrupted(f"{error}. Start a new climb with other flags") from None
        except HarnessError as error:
            raise session.Interrupted(str(error)) from None
        if len(tasks) < len(wanted):
            raise session.Interrupted(f"{self.settings.model} does not apply to every task of the climb")
        folder.plan(tasks, may_grow=True)
        items = [self.make_item(self._collector, task, 1) for task in tasks]
        session.items += items
        session.testscollected += len(items)
        self.progress.episodes += [(task.id, 1) for task in tasks]
        return items


def _outcomes(tier: Tier, folder: RunFolder) -> list[LevelOutcome]:
    """Return what came of the tier's graded episodes. An error is no failure, and is left out."""
    outcomes = []
    for row in folder.rows.values():
        if row["tier"] == tier.name and row["error"] is None:
            size = tier.size_at(row["level"]) if row["size"] is None else row["size"]
            outcomes.append(LevelOutcome(level=row["level"], size=size, solved=float(row["solved"])))
    return outcomes
