"""Under `--steelenv-estimate`, the episodes are selected as for a run, and are then priced and not played."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import pytest

from steelenv.contract.tasks import Task
from steelenv.contract.tiers import Tier
from steelenv.errors import InputError, printable
from steelenv.levels import draw_task
from steelenv.plugin import estimate_text
from steelenv.plugin.episode_items import EpisodeTest
from steelenv.plugin.evaluation import Evaluation, as_usage_error
from steelenv.plugin.fresh import FreshSelection, FreshTask
from steelenv.reach.climb import MOST_EPISODES, LevelOutcome, next_levels
from steelenv.records import read_lines
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.choice import choose_agent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.scripted import ScriptedAgent
from steelenv.runner.agents.servers import ServedModel
from steelenv.runner.agents.single_turn_form import fits_single_turn, single_turn_rule
from steelenv.runner.estimate.forecast import PlannedEpisode
from steelenv.runner.estimate.models import facts_of
from steelenv.runner.estimate.work import ColdSandbox, Work, work_in
from steelenv.runner.results.folder import EPISODES, RESULTS, read_manifest
from steelenv.runner.results.prices import Price
from steelenv.runner.results.rows import Row
from steelenv.runner.results.transcript import RecordedEpisode, Transcript
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.isolation import PLUGIN_OPTION

_FRESH_EXAMPLES = 3
"""Making a task takes up to seconds, so only so many of a tier are made. They stand for the rest."""
_LARGEST_QUICK_SIZE = 128
"""A fresh task that has more units of work may take minutes to make."""


class _UnaskedModel(Agent):
    """This stands for a provider's model, so that no key is needed and no connection is made."""

    def __init__(self, served: ServedModel, options: AgentOptions) -> None:
        self.served = served
        self.options = options
        self.harness = "single-turn" if options.single_turn else "steelenv"
        self.base_url = served.url or served.provider.name
        if options.single_turn:
            self.takes_only = single_turn_rule(options.pictures)

    def applies_to(self, task: Task) -> bool:
        return not self.options.single_turn or fits_single_turn(task, self.options.pictures)

    def play(self, task: Task, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        raise AssertionError("an estimate plays no episode")


class Estimate(Evaluation):
    """A pytest plugin that says what a run may take. It writes nothing in the run's folder."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self.saved_rows: list[Row] = []
        self._lines: list[str] = []

    def make_agent(self) -> Agent:
        name = self.options.steelenv_model
        return choose_agent(name, self.agent_options, self.working_folder, make_model=_UnaskedModel)

    @cached_property
    def sandbox(self) -> Sandbox:
        sandbox = ColdSandbox(self.settings.isolation, hidden=self.hidden)
        self.config.add_cleanup(sandbox.close)
        return sandbox

    def make_fresh(self, wanted: Sequence[FreshTask]) -> list[Task]:
        """Make a few tasks of each tier, and copy those. All are made if -k may ask for their kinds."""
        assert self.fresh
        is_quick = all(tier.size_at(self.fresh.level) <= _LARGEST_QUICK_SIZE for tier in self.fresh.tiers)
        examples = _FRESH_EXAMPLES if is_quick else 1
        made: dict[str, list[Task]] = {each.tier: [] for each in wanted}
        tasks = []
        for each in wanted:
            of_tier = made[each.tier]
            if len(of_tier) < examples or self.options.keyword:
                task = draw_task(each.tier, each.level, each.seed, each.number)
            else:
                task = replace(of_tier[-examples], id=each.id)
            of_tier.append(task)
            tasks.append(task)
        return self._playable(tasks) if tasks else []

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Refuse a folder that the run would refuse, and read what a resumed one has played."""
        with as_usage_error():
            if self.out and read_manifest(self.out, self.settings, resume=self.is_resumed):
                file = self.out / RESULTS
                self.saved_rows = [Row.read(record, file) for record in read_lines(file)]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not self.options.collectonly:
            with as_usage_error():
                self._lines = self._describe(
                    [item for item in session.items if isinstance(item, EpisodeTest)]
                )
        return True

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._lines:
            terminalreporter.section(printable(f"steelenv: an estimate for {self.settings.model}"))
        for line in self._lines:
            terminalreporter.line(printable(line))

    def plan(self, items: Sequence[EpisodeTest]) -> estimate_text.Plan:
        """Return the episodes that are still to be paid for."""
        graded = {(row.task_id, row.repeat) for row in self.saved_rows if row.error is None}
        left = []
        for item in (item for item in items if (item.task.id, item.repeat) not in graded):
            turns_taken = 0
            if self.out and self.is_resumed:
                transcript = Transcript(self.out / EPISODES / f"{item.task.id}-r{item.repeat}")
                if transcript.last("stop"):  # It has only to be graded.
                    continue
                turns_taken = len(transcript.of("turn"))
            left.append((item.task, turns_taken))
        work = self.work_in([task for task, _ in left])
        episodes = [
            PlannedEpisode(tier=task.tier, work=work[task.id], turns_taken=turns) for task, turns in left
        ]
        done = len(items) - len(episodes)
        note = f"This is for what is left: {done} of the {len(items)} episodes are played." if done else ""
        return estimate_text.Plan(fewest=episodes, most=episodes, note=note)

    def work_in(self, tasks: Sequence[Task]) -> dict[str, Work]:
        if tasks:
            self.sandbox.check(PLUGIN_OPTION)
        return work_in({task.id: task for task in tasks}.values(), self.settings, self.sandbox)

    def _describe(self, items: Sequence[EpisodeTest]) -> list[str]:
        if self.agent.harness == ScriptedAgent.harness:
            return ["It is a script, and calls no model: no tokens, and $0."]
        if not isinstance(self.agent, _UnaskedModel):
            return [
                "steelenv sends no request for this agent, so it cannot tell its tokens or its cost. "
                "For a rough guide, estimate the model that it uses."
            ]
        price = Price.parse(self.settings.price) if self.settings.price else None
        model = facts_of(self.agent.served, price)
        return estimate_text.describe(self.plan(items), self.settings, model)


class ClimbEstimate(Estimate):
    """A climb picks its episodes as it goes, so this gives the cheapest climb and the dearest."""

    fresh: FreshSelection

    @cached_property
    def tasks(self) -> list[Task]:
        return []

    def describe_tasks(self) -> str:
        return f"a climb of {', '.join(tier.name for tier in self.fresh.tiers)}"

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    def plan(self, items: Sequence[EpisodeTest]) -> estimate_text.Plan:
        most_episodes = self.fresh.limit or MOST_EPISODES
        fewest, most = [], []
        for tier in self.fresh.tiers:
            outcomes = self._outcomes_so_far(tier)
            room = max(most_episodes - len(outcomes), 0)
            failing = Counter(self._levels_if(tier, outcomes, room, solved=0))
            solving = Counter(self._levels_if(tier, outcomes, room, solved=1))
            if solving:  # A model whose reach is near the top plays on there, until the limit.
                solving[max(solving)] += room - solving.total()
            work = self._work_at(tier, sorted(failing | solving))
            fewest += [PlannedEpisode(tier=tier.name, work=work[level]) for level in failing.elements()]
            most += [PlannedEpisode(tier=tier.name, work=work[level]) for level in solving.elements()]
        note = (
            "A climb is cheapest if nothing is solved. It is dearest if it goes straight to its top level, "
            f"and stays for all {most_episodes} episodes of a tier; --steelenv-limit sets that number."
        )
        return estimate_text.Plan(fewest=fewest, most=most, note=note)

    def _outcomes_so_far(self, tier: Tier) -> list[LevelOutcome]:
        return [
            LevelOutcome(level=row.level, size=row.size or tier.size_at(row.level), solved=float(row.solved))
            for row in self.saved_rows
            if row.tier == tier.name and row.error is None and row.level
        ]

    def _levels_if(
        self, tier: Tier, so_far: Sequence[LevelOutcome], room: int, solved: float
    ) -> Iterator[int]:
        """Yield the level of each episode that is left, if all of them have this outcome."""
        outcomes = list(so_far)
        while room and (levels := next_levels(tier, outcomes, self.fresh.level)[:room]):
            outcomes += [LevelOutcome(level=each, size=tier.size_at(each), solved=solved) for each in levels]
            room -= len(levels)
            yield from levels

    def _work_at(self, tier: Tier, levels: Sequence[int]) -> dict[int, Work]:
        """Return the work at each level. That of a large one is scaled up from the last that is quick."""
        last_quick = max(
            (each for each in tier.levels if tier.size_at(each) <= _LARGEST_QUICK_SIZE), default=1
        )
        made = {
            level: draw_task(tier.name, level, self.fresh.seed, number=1)
            for level in {min(level, last_quick) for level in levels}
        }
        measured = self.work_in(self._playable(list(made.values())) if made else [])
        if len(measured) < len(made):
            raise InputError(printable(f"{self.settings.model} does not apply to every task of the climb"))
        work = {}
        for level in levels:
            work[level] = measured[made[min(level, last_quick)].id]
            if level > last_quick:
                larger = work[level].times(tier.size_at(level) / tier.size_at(last_quick))
                work[level] = replace(larger, budget=self.settings.budget or larger.budget)
        return work
