"""Under `--steelenv-model`, each episode is one test, which is reported as its row comes in."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

import pytest

from steelenv.contract.tasks import Task
from steelenv.errors import HarnessError, InputError, printable
from steelenv.plugin.collection import TaskItem
from steelenv.plugin.episode_items import EpisodeTest, EpisodeTimes
from steelenv.plugin.flag_sources import flags_to_save
from steelenv.plugin.fresh import FreshTask, make_all
from steelenv.plugin.gate import Gate
from steelenv.plugin.progress import Progress
from steelenv.plugin.run_plan import RunPlan
from steelenv.registry import tiers
from steelenv.runner.episode import Episode
from steelenv.runner.results.folder import RUNS, RunFolder, new_folder, read_manifest
from steelenv.runner.run import CONCURRENCY, Run
from steelenv.sandbox.isolation import PLUGIN_OPTION


class Evaluation(RunPlan):
    """A pytest plugin that has an agent play the selected tasks, side by side in this process."""

    item_class = EpisodeTest

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self.progress: Progress | None = None
        self.gate = Gate(self.options, self.working_folder)
        config.pluginmanager.register(EpisodeTimes(), "steelenv-episode-times")

    def episodes(self) -> Iterator[tuple[Task, int]]:
        """Yield each task with the number of its repeat. Every task is played once before any is repeated."""
        for repeat in range(1, self.settings.repeats + 1):
            for task in self.tasks:
                yield task, repeat

    def item_name(self, task: Task, repeat: int) -> str:
        return task.id if self.settings.repeats == 1 else f"{task.id}-r{repeat}"

    def make_items(self, parent: pytest.Collector) -> Iterator[TaskItem]:
        for task, repeat in self.episodes():
            yield self.make_item(parent, task, repeat)

    def make_item(self, parent: pytest.Collector, task: Task, repeat: int) -> EpisodeTest:
        item = self.item_class.from_parent(parent, name=self.item_name(task, repeat))
        item.task = task
        item.task_id = task.id
        item.repeat = repeat
        item.extra_keyword_matches.add(task.kind)
        return item

    def prepare(self) -> None:
        """Start the sandbox, and raise unless both it and the agent work."""
        self.sandbox.check(PLUGIN_OPTION)
        tools = self._first_usable_episode().tools
        self.agent.check(
            tools,
            needs_price=self.options.steelenv_max_cost is not None and self.settings.price is None,
            needs_pictures=self._may_show_pictures(),
        )
        self.sandbox.await_servers()

    def check_gate(self, tasks: Iterable[Task]) -> None:
        """Stop the run unless its baseline is sound and goes with these tasks, and print any warnings."""
        with as_usage_error():
            warnings = self.gate.check(self.settings, list({task.id: task for task in tasks}.values()))
        if terminal := self.config.pluginmanager.get_plugin("terminalreporter"):
            for warning in warnings:
                terminal.write_line(printable(f"steelenv: warning: {warning}"), yellow=True)

    def open_folder(self, stack: ExitStack) -> RunFolder:
        """Return the run's folder, with its tasks planned. It stays locked until the stack is closed."""
        path = self.out or new_folder(self.working_folder / RUNS, self.settings.model)
        folder = stack.enter_context(closing(RunFolder(path, self.settings, resume=self.is_resumed)))
        # A larger limit adds fresh tasks to a run. A larger sample adds tasks too, and so does an id in -k.
        may_grow = bool(self.fresh) or self.adds_to(folder.planned)
        folder.plan((task for task in self.tasks if self.is_in_shard(task.id)), may_grow=may_grow)
        folder.keep_flags(flags_to_save(self.options, path, self.working_folder))
        return folder

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Stop the run, before it has a folder, for whatever would stop every episode."""
        if self.options.collectonly:
            return
        self.check_gate([])
        with as_usage_error():
            if self.out:
                read_manifest(self.out, self.settings, resume=self.is_resumed)
            self.prepare()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        """Make any fresh tasks now, where a fault is one line and not a collector's traceback."""
        with as_usage_error():
            _ = self.tasks

    def pytest_report_header(self) -> list[str]:
        settings = self.settings
        summary = (
            f"steelenv: {settings.model}, {self.describe_tasks()}, "
            f"{self._describe_budget()}, {settings.isolation} sandbox"
        )
        lines = [printable(summary)]
        if self.project:
            lines += [f"steelenv: left out {error}" for error in self.project.refused.values()]
        return lines + self.project_warnings()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        """Play the episodes side by side, and run each one's test as soon as it has ended."""
        items = [item for item in session.items if isinstance(item, EpisodeTest)]
        if self.options.collectonly or not (items or self.is_empty_shard):
            return None
        self.check_gate(item.task for item in items)
        with ExitStack() as stack:
            run = self._start_run(stack)
            self.progress = Progress(self.config, run, [(item.task.id, item.repeat) for item in items])
            stack.enter_context(self.progress.live())
            self.play(run, items, session)
        if not self.progress.is_complete:
            raise session.Interrupted(run.cut_short)
        return True

    def play(self, run: Run, items: Sequence[EpisodeTest], session: pytest.Session) -> None:
        """Play the items' episodes, and report each as it ends."""
        assert self.progress
        by_episode = {(item.task.id, item.repeat): item for item in items}
        for row in run.play([(item.task, item.repeat) for item in by_episode.values()]):
            if row:
                item = by_episode[row["task_id"], row["repeat"]]
                item.row = row
                item.folder = self.progress.folder / row["folder"]
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            self.progress.update(row)
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Let the gate decide the exit status of a run that was not interrupted."""
        super().pytest_sessionfinish(session)
        if self.progress:
            self.gate.decide(session, self.progress)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.progress:
            self.progress.summarise(terminalreporter)
            for sentence in self.notes_on_predictions():
                terminalreporter.line(printable(f"! {sentence}"), yellow=True)
            self.gate.summarise(terminalreporter, self.progress)

    def _may_show_pictures(self) -> bool:
        """In a single turn only a drawing is a picture, but a tool may draw in any tier."""
        if self.settings.pictures == 0:
            return False
        if not self.settings.single_turn:
            return True
        chosen = self.fresh.tiers if self.fresh else [tiers()[task.tier] for task in self.tasks]
        return any(tier.is_drawn for tier in chosen)

    def _describe_budget(self) -> str:
        if self.settings.budget:
            return f"{self.settings.budget} calls each"
        return "each task's own budget"

    def _first_usable_episode(self) -> Episode:
        """Return an episode of the first task that opens, or raise the last task's error if none does."""
        if self.fresh:
            smallest = FreshTask(tier=self.fresh.tiers[0].name, level=1, seed=self.fresh.seed, number=1)
            return Episode(make_all([smallest], self.sandbox)[0], sandbox=self.sandbox)
        for task in self.tasks[:-1]:
            with suppress(InputError):  # a user's bad file costs only its own task
                return Episode(task, sandbox=self.sandbox)
        return Episode(self.tasks[-1], sandbox=self.sandbox)

    def _start_run(self, stack: ExitStack) -> Run:
        with as_usage_error():
            run = Run(
                self.agent,
                self.open_folder(stack),
                self.sandbox,
                concurrency=self.options.steelenv_concurrency or CONCURRENCY,
                max_cost=self.options.steelenv_max_cost,
                max_tokens=self.options.steelenv_max_tokens,
            )
        return stack.enter_context(closing(run))


@contextmanager
def as_usage_error(prefix: str = "") -> Iterator[None]:
    """Turn a foreseen error into pytest's usage error, which it prints as one line."""
    try:
        yield
    except (InputError, HarnessError, OSError) as error:
        raise pytest.UsageError(f"steelenv: {prefix}{error}") from None
