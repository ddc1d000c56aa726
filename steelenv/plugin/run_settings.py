"""Turns a run's flags into its agent's options, and into the settings that its folder records."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from steelenv.contract.pictures import MEGAPIXELS
from steelenv.plugin.fresh import FreshSelection
from steelenv.registry import Names, names_in
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.request_options import (
    parse_headers,
    parse_settings,
    recorded_headers,
    recorded_settings,
)
from steelenv.runner.results.prices import Price
from steelenv.runner.results.settings import Settings


def agent_options(options: Namespace, hidden: Collection[Path]) -> AgentOptions:
    return AgentOptions(
        base_url=options.steelenv_base_url,
        effort=options.steelenv_effort,
        model_settings=parse_settings(options.steelenv_setting or []),
        headers=parse_headers(options.steelenv_header or []),
        system=options.steelenv_system,
        pictures=options.steelenv_pictures,
        picture_size=options.steelenv_picture_size or MEGAPIXELS,
        single_turn=bool(options.steelenv_single_turn),
        isolation=options.steelenv_sandbox or "full",
        hidden=tuple(hidden),
    )


def settings_of(
    options: Namespace,
    agent: Agent,
    *,
    project: str | None,
    ids: Collection[str] | None,
    fresh: FreshSelection | None,
) -> Settings:
    """Return the run's settings. `project` is the job's name, and `ids` are those that a file has listed."""
    asked = agent_options(options, hidden=())
    return Settings(
        model=agent.name or options.steelenv_model,
        harness=agent.harness,
        isolation=options.steelenv_sandbox or "full",
        budget=options.steelenv_budget,
        repeats=options.steelenv_repeats or agent.repeats or 1,
        effort=options.steelenv_effort,
        base_url=agent.base_url,
        max_seconds=options.steelenv_max_seconds,
        family=_joined(options.steelenv_family),
        split=_joined(options.steelenv_split),
        tier=_joined(options.steelenv_tier),
        project=project,
        shard=options.steelenv_shard,
        penalty=options.steelenv_penalty,
        level=fresh.level if fresh else None,
        seed=fresh.seed if fresh else None,
        climb=bool(options.steelenv_climb),
        sample=options.steelenv_sample,
        sample_seed=(options.steelenv_sample_seed or 0) if options.steelenv_sample else None,
        ids=sorted(ids) if ids else None,
        model_settings=recorded_settings(asked.model_settings),
        headers=recorded_headers(asked.headers),
        system=asked.system,
        pictures=asked.pictures,
        picture_size=asked.picture_size,
        single_turn=asked.single_turn,
        predictions=agent.digest,
        price=str(Price.parse(options.steelenv_price)) if options.steelenv_price else None,
    )


def _joined(names: Names) -> str | None:
    """Return a flag's names as the one text that a run's settings keep, or None if it has none."""
    return ",".join(names_in(names)) or None
