"""Under `--steelenv-model`, each episode is one test, which is reported as its row comes in."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import pytest

from steelenv.contract.discovery import families, family_named
from steelenv.contract.pictures import MEGAPIXELS
from steelenv.contract.tasks import Task
from steelenv.errors import HarnessError, InputError, printable
from steelenv.levels import family_of_tier
from steelenv.plugin import predictions
from steelenv.plugin.collection import TaskItem, TaskPlugin
from steelenv.plugin.episode_items import EpisodeTest, EpisodeTimes
from steelenv.plugin.flag_sources import flags_to_save
from steelenv.plugin.fresh import FreshSelection, FreshTask, make_all
from steelenv.plugin.gate import Gate
from steelenv.plugin.options import makes_fresh_tasks
from steelenv.plugin.progress import Progress
from steelenv.plugin.run_settings import agent_options, settings_of
from steelenv.registry import tiers, with_options
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.predictions.agent import PredictionsAgent
from steelenv.runner.episode import Episode, budget_of
from steelenv.runner.results.folder import RUNS, RunFolder, new_folder, read_manifest
from steelenv.runner.results.manifest import saved_manifest
from steelenv.runner.run import CONCURRENCY, Run
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.isolation import PLUGIN_OPTION


class Evaluation(TaskPlugin):
    """A pytest plugin that has an agent play the selected tasks, side by side in this process."""

    item_class = EpisodeTest

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self.out: Path | None = None
        if self.options.steelenv_out is not None:
            self.out = self.working_folder / Path(self.options.steelenv_out).expanduser()
        self.is_resumed = bool(self.options.steelenv_resume)
        self._resumed = saved_manifest(self.out) if self.out and self.is_resumed else {}
        self._require_same_kind_of_server()
        # Both folders hold keys, which no submitted script and no command may read.
        self.hidden = [path for path in (self.out or self.working_folder / RUNS, self.project_path) if path]
        self.agent_options = agent_options(self.options, self.hidden)
        self.agent = self.make_agent()
        config.add_cleanup(self.agent.close)

        self.fresh = self._select_fresh() if makes_fresh_tasks(self.options) else None
        self.selected = [] if self.fresh else self._select()
        """These are the tasks that the flags name, whether or not the agent can play them."""
        if self.options.steelenv_penalty is not None:
            tier_names = {tier.name for tier in self.fresh.tiers} if self.fresh else set()
            _require_option("penalty", tier_names | {task.tier for task in self.selected})
        if not self.fresh:
            self.playable = self._playable(self.selected)
            self.tasks = self.sampled(self.playable)
        self.settings = settings_of(
            self.options,
            self.agent,
            project=self.project.name if self.project else None,
            ids=self.listed_ids,
            fresh=self.fresh,
        )
        if isinstance(self.agent, PredictionsAgent):
            predictions.require_fitting_flags(self.options, self.agent.file)
        self.progress: Progress | None = None
        self.gate = Gate(self.options, self.working_folder)
        config.pluginmanager.register(EpisodeTimes(), "steelenv-episode-times")

    def make_agent(self) -> Agent:
        return choose_agent(self.options.steelenv_model, self.agent_options, self.working_folder)

    @cached_property
    def tasks(self) -> list[Task]:
        """The fresh tasks, which are slow to make, and so wait until the agent is known to work."""
        assert self.fresh
        wanted = [each for each in self.fresh.wanted() if self.is_in_shard(each.id)]
        self.is_empty_shard = not wanted
        return self.make_fresh(wanted)

    @cached_property
    def sandbox(self) -> Sandbox:
        sandbox = Sandbox(self.settings.isolation, hidden=self.hidden)
        self.config.add_cleanup(sandbox.close)
        return sandbox

    def make_fresh(self, wanted: Sequence[FreshTask]) -> list[Task]:
        """Make the tasks, and return those that the agent can play."""
        return self._playable(make_all(wanted, self.sandbox)) if wanted else []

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
        if not self.agent.can_count_tokens and (self.options.steelenv_max_tokens or self.settings.price):
            flag = "--steelenv-price" if self.settings.price else "--steelenv-max-tokens"
            raise InputError(f"{flag} cannot hold, since this agent's tokens are not counted")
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
        may_grow = bool(self.fresh) or self._adds_to(folder.planned)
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

    def describe_tasks(self) -> str:
        if self.fresh is None:
            text = f"{len(self.playable)} tasks"
            if len(self.playable) < len(self.selected):
                text = f"the {text} of {len(self.selected)} that it can play"
            return f"a sample of {len(self.tasks)} from {text}" if self.settings.sample else text
        return (
            f"{len(self.fresh.wanted())} fresh tasks of level {self.fresh.level} and seed {self.fresh.seed}"
        )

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
            for sentence in self._notes_on_predictions():
                terminalreporter.line(printable(f"! {sentence}"), yellow=True)
            self.gate.summarise(terminalreporter, self.progress)

    def _require_same_kind_of_server(self) -> None:
        """A server may move. But a URL that is left out by mistake must not send the rest to a provider."""
        flags = self._resumed.get("flags")
        if flags and ("base-url" in flags) != (self.options.steelenv_base_url is not None):
            began = "with" if "base-url" in flags else "without"
            raise InputError(
                printable(f"{self.out}: its run began {began} --steelenv-base-url, and must go on so")
            )

    def _may_show_pictures(self) -> bool:
        """In a single turn only a drawing is a picture, but a tool may draw in any tier."""
        if self.settings.pictures == 0:
            return False
        if not self.settings.single_turn:
            return True
        chosen = self.fresh.tiers if self.fresh else [tiers()[task.tier] for task in self.tasks]
        return any(tier.is_drawn for tier in chosen)

    def _notes_on_predictions(self) -> list[str]:
        if not isinstance(self.agent, PredictionsAgent):
            return []
        notes = predictions.describe_match(self.agent, self.tasks, self.settings.repeats)
        if self.fresh:
            return notes + predictions.describe_gaps(self.fresh)
        if self._has_filter() or self.listed_ids:
            return notes
        return notes + predictions.describe_coverage(self.selected, self.offered)

    def _select_fresh(self) -> FreshSelection:
        if isinstance(self.agent, PredictionsAgent):
            return predictions.PredictedFreshSelection(self.options, self.agent.file)
        return FreshSelection(self.options)

    def _has_filter(self) -> bool:
        return bool(self.options.steelenv_tier or self.options.steelenv_split or self.options.steelenv_family)

    def _select(self) -> list[Task]:
        """Return the frozen tasks, or the project's, that the flags or the agent name."""
        options = self.options
        if isinstance(self.agent, PredictionsAgent):
            predictions.require_known_ids(self.agent.file, self.offered)
        if self.agent.task_ids is not None and not self._has_filter():
            return self.selected_tasks(only=self.agent.task_ids)
        if options.steelenv_sample:  # No other flag may change which tasks a sample has.
            return self.selected_tasks()
        return self.selected_tasks(also={*self._ids_in_keywords(), *self._resumed.get("tasks", [])})

    def _ids_in_keywords(self) -> set[str]:
        return self.known_ids.in_keywords(self.options.keyword) if self.options.keyword else set()

    def _adds_to(self, planned: Collection[str]) -> bool:
        """Return whether the flags keep all of a run's tasks, and have asked for each one that is new."""
        now = {task.id for task in self.tasks if self.is_in_shard(task.id)}
        is_asked_for = bool(self.settings.sample) or now.difference(planned) <= self._ids_in_keywords()
        return now.issuperset(planned) and is_asked_for

    def _describe_budget(self) -> str:
        if self.settings.budget:
            return f"{self.settings.budget} calls each"
        return "each task's own budget"

    def _playable(self, tasks: list[Task]) -> list[Task]:
        """Return the tasks that the agent applies to, with the run's options set on them."""
        options = self.options
        if options.steelenv_penalty is not None:
            tasks = [with_options(task, {"penalty": options.steelenv_penalty}) for task in tasks]
        tasks = [task for task in tasks if self.agent.applies_to(task)]
        if not tasks:
            advice = "" if options.steelenv_tier or options.steelenv_family else "; name a family or a tier"
            if self.agent.takes_only:
                advice = f"; {self.agent.takes_only}"
            model = self.agent.name or options.steelenv_model
            raise InputError(printable(f"there is no task for {model} to play{advice}"))
        if options.steelenv_pictures == 0:
            tasks = _needing_no_pictures(tasks)
        if options.steelenv_budget is not None:
            picture_size = options.steelenv_picture_size or MEGAPIXELS
            for task in tasks:
                budget_of(task, options.steelenv_budget, picture_size)  # It refuses one that is too small.
        return tasks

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


def _needing_no_pictures(tasks: list[Task]) -> list[Task]:
    """Return the tasks that a run with no pictures can take, or raise if there is none."""
    kept = [task for task in tasks if not family_named(task.family).needs_pictures(task)]
    if not kept:
        names = ", ".join(dict.fromkeys(task.tier for task in tasks))
        raise InputError(f"--steelenv-pictures=0 leaves no task, since each of these needs pictures: {names}")
    return kept


def _require_option(name: str, tier_names: Collection[str]) -> None:
    """Raise unless the family of one of these tiers has the option."""
    if not any(name in family_of_tier(tier).options for tier in tier_names):
        having_it = [family.name for family in families().values() if name in family.options]
        raise InputError(f"--steelenv-{name} needs {' or '.join(having_it)} tasks, and none is selected")
