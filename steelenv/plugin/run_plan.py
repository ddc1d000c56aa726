"""The flags of a run choose an agent, the tasks that it is to play, and the settings that are recorded."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

import pytest

from steelenv.contract.discovery import families, family_named
from steelenv.contract.pictures import MEGAPIXELS
from steelenv.contract.tasks import Task
from steelenv.errors import InputError, printable
from steelenv.levels import family_of_tier
from steelenv.plugin import predictions
from steelenv.plugin.collection import TaskPlugin
from steelenv.plugin.fresh import FreshSelection, FreshTask, make_all
from steelenv.plugin.options import makes_fresh_tasks
from steelenv.plugin.run_settings import agent_options, settings_of
from steelenv.registry import with_options
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.choice import choose_agent, named_model
from steelenv.runner.agents.predictions.agent import PredictionsAgent
from steelenv.runner.episode import budget_of
from steelenv.runner.results.folder import RUNS
from steelenv.runner.results.manifest import saved_manifest
from steelenv.sandbox.client import Sandbox


class RunPlan(TaskPlugin):
    """A pytest plugin that knows what a run is to do: its agent, its tasks, its settings and its folder."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config)
        self.out: Path | None = None
        if self.options.steelenv_out is not None:
            self.out = self.working_folder / Path(self.options.steelenv_out).expanduser()
        self.is_resumed = bool(self.options.steelenv_resume)
        self._resumed = saved_manifest(self.out) if self.out and self.is_resumed else {}
        self._require_same_kind_of_server()
        self.hidden = self._paths_to_hide()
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

    def describe_tasks(self) -> str:
        if self.fresh is None:
            text = f"{len(self.playable)} tasks"
            if len(self.playable) < len(self.selected):
                text = f"the {text} of {len(self.selected)} that it can play"
            return f"a sample of {len(self.tasks)} from {text}" if self.settings.sample else text
        return (
            f"{len(self.fresh.wanted())} fresh tasks of level {self.fresh.level} and seed {self.fresh.seed}"
        )

    def notes_on_predictions(self) -> list[str]:
        if not isinstance(self.agent, PredictionsAgent):
            return []
        notes = predictions.describe_match(self.agent, self.tasks, self.settings.repeats)
        if self.fresh:
            return notes + predictions.describe_gaps(self.fresh)
        if self._has_filter() or self.listed_ids:
            return notes
        return notes + predictions.describe_coverage(self.selected, self.offered)

    def adds_to(self, planned: Collection[str]) -> bool:
        """Return whether the flags keep all of a run's tasks, and have asked for each one that is new."""
        now = {task.id for task in self.tasks if self.is_in_shard(task.id)}
        is_asked_for = bool(self.settings.sample) or now.difference(planned) <= self._ids_in_keywords()
        return now.issuperset(planned) and is_asked_for

    def _paths_to_hide(self) -> list[Path]:
        """Return what no submitted script and no command may read: keys, and verdicts that quote them."""
        paths = [self.out or self.working_folder / RUNS]
        if self.project_path:
            paths.append(self.project_path)
        for name in (self.options.steelenv_baseline, getattr(self.options, "xmlpath", None)):
            if name:
                paths.append(self.working_folder / Path(name).expanduser())
        return paths

    def _require_same_kind_of_server(self) -> None:
        """A server may move. But a URL that is left out by mistake must not send the rest to a provider."""
        settings = self._resumed.get("settings", {})
        name, earlier_url = self.options.steelenv_model, settings.get("base_url")
        if name != settings.get("model") or not isinstance(earlier_url, str):
            return
        model = named_model(name, self.options.steelenv_base_url, self.working_folder)
        if model is None:
            return
        began = f"{self.out}: its run began at {earlier_url}"
        if model.lacks_url_of(earlier_url) or (
            "base-url" in self._resumed["flags"] and not model.is_url_named
        ):
            raise InputError(printable(f"{began}; say where that server is, with --steelenv-base-url"))
        provider = model.provider
        if provider.needs_key and provider.is_default(earlier_url) and not model.is_at_provider:
            source = "--steelenv-base-url" if self.options.steelenv_base_url else provider.url_variable
            raise InputError(printable(f"{began}, and must go on there; leave out {source}"))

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
