"""`steelenv export --tasks N --seed S --out DIR` writes tasks as a dataset."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.command.arguments import NewParser, add_project, add_sandbox, with_commas
from steelenv.errors import InputError, printable

if TYPE_CHECKING:
    from steelenv.contract.tasks import Task
    from steelenv.training.fresh import Source
    from steelenv.training.rows import RowSettings

FORMATS = ("parquet", "verl", "harbor")
DPI_RANGE = range(30, 241)
"""At 240, the largest sheet is 50 million pixels. The lower limit only catches a slip."""
_LEVELS = re.compile(r"(\d{1,9})(?:\s*(?:-|\.\.|:)\s*(\d{1,9}))?")


@dataclass(frozen=True, kw_only=True)
class _Selection:
    sources: Iterable["Source"]
    count: int
    shares_jobs: bool = False
    """Whether tasks that are near each other come from one job, which one process should then draw."""


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "export",
        help="write tasks as a dataset",
        description="Write fresh tasks, or those of your own job, with their prompts, keys and right "
        "answers, as Parquet files that Hugging Face's load_dataset opens, or for another trainer. "
        "The same arguments give the same rows.",
        epilog="example: steelenv export --tools --level 1-3 --tasks 1000 --seed 1 --out steel-train",
    )
    parser.add_argument("--tasks", metavar="N", type=int, help="how many (with --project, by default all)")
    parser.add_argument("--seed", metavar="N", type=int, help="any whole number; --project takes none")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new or empty folder")
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="parquet",
        help="for which trainer; the default, parquet, is for TRL and verifiers",
    )
    parser.add_argument(
        "--tier",
        metavar="NAMES",
        type=with_commas,
        action="extend",
        help="only these, as in L3,L4 (default: all that can be answered in one turn)",
    )
    parser.add_argument("--level", metavar="N[-M]", type=_levels, help="a level or a range, as in 3 or 1-4")
    add_project(parser)
    parser.add_argument("--tools", action="store_true", help="write rows that open an episode")
    parser.add_argument(
        "--transcripts", action="store_true", help="as --tools, with the oracle's episode as chat messages"
    )
    parser.add_argument("--budget", metavar="N", type=int, help="calls in an episode (default: the task's)")
    parser.add_argument("--dpi", metavar="N", type=int, help="of the pictures for one turn (default: 100)")
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    from tqdm import tqdm

    from steelenv.sandbox.client import shared_sandbox
    from steelenv.training.dataset import TASKS_IN_A_BATCH, export
    from steelenv.training.harbor import tasks as harbor

    if options.tasks is not None and options.tasks < 1:
        raise InputError("--tasks must be 1 or more")
    settings = _settings(options)
    tiers = _tier_names(options, settings)
    if options.format == "harbor":
        harbor.require_exportable(tiers)
    if settings.has_tools or options.level or options.project or options.format == "harbor":
        shared_sandbox(options.sandbox).check()  # Only these run anything in it.
    selection = _of_project(options, tiers) if options.project else _fresh(options, tiers)
    batch_size = TASKS_IN_A_BATCH if selection.shares_jobs else 1
    with tqdm(total=selection.count, desc="Making", unit=" rows", mininterval=1, delay=1) as bar:
        if options.format == "harbor":
            harbor.export(
                selection.sources,
                options.out,
                sandbox=options.sandbox,
                batch_size=batch_size,
                on_tasks=bar.update,
            )
        else:
            export(
                selection.sources,
                options.out,
                settings,
                batch_size=batch_size,
                is_users_job=bool(options.project),
                for_verl=options.format == "verl",
                on_rows=bar.update,
            )
    print(printable(f"Tasks: {selection.count}, in {options.out}"))
    return 0


def _levels(text: str) -> range:
    match = _LEVELS.fullmatch(text.strip())
    levels = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
    if not levels:
        raise ArgumentTypeError(printable(f"give a number or a rising range, as in 3 or 1-4, not {text!r}"))
    return levels


def _settings(options: Namespace) -> "RowSettings":
    from steelenv.pages.whole_pages import DPI
    from steelenv.runner.episode import require_budget
    from steelenv.training.rows import RowSettings

    has_tools = options.tools or options.transcripts
    if options.format != "parquet" and (has_tools or options.budget is not None):
        raise InputError(f"--format {options.format} takes no --tools, --transcripts or --budget")
    if options.dpi is not None:
        if options.format == "harbor":
            raise InputError(
                "--dpi is for an answer in one turn; under Harbor, the agent draws its own pictures"
            )
        if has_tools:
            raise InputError("--dpi is for an answer in one turn; with tools, the policy asks for pictures")
        if options.dpi not in DPI_RANGE:
            raise InputError(f"--dpi must be from {DPI_RANGE[0]} to {DPI_RANGE[-1]}")
    if options.budget is not None:
        if not has_tools:
            raise InputError("--budget counts tool calls, so it needs --tools")
        require_budget(options.budget)
    return RowSettings(
        has_tools=has_tools,
        has_transcripts=options.transcripts,
        budget=options.budget,
        dpi=options.dpi or DPI,
        sandbox=options.sandbox,
    )


def _tier_names(options: Namespace, settings: "RowSettings") -> list[str]:
    from steelenv.registry import tiers
    from steelenv.training.fresh import single_turn_tiers

    names: list[str] = options.tier or single_turn_tiers()
    for name in names:
        if name not in tiers():
            raise InputError(f"there is no tier {name!r} to export; choose from {', '.join(tiers())}")
        if tiers()[name].is_single_turn or settings.has_tools or options.format == "harbor":
            continue
        advice = "verl's rows have no tools" if options.format == "verl" else "add --tools"
        raise InputError(f"tier {name} cannot be answered in one turn; {advice}")
    return names


def _fresh(options: Namespace, tier_names: list[str]) -> _Selection:
    from steelenv.registry import tiers
    from steelenv.training.fresh import fresh_tasks, level_sources

    if options.tasks is None or options.seed is None:
        raise InputError("give --tasks and --seed, or --project")
    chosen = [tiers()[name] for name in tier_names]
    for tier in chosen:
        if not tier.is_generated:
            raise InputError(f"tier {tier.name} has only a user's own tasks; add --project")
    if options.level:
        for tier in chosen:
            tier.size_at(options.level[0])
            tier.size_at(options.level[-1])
        sources = level_sources(tier_names, options.level, options.seed, options.sandbox)
        return _Selection(sources=islice(sources, options.tasks), count=options.tasks)
    return _Selection(
        sources=islice(fresh_tasks(tier_names, options.seed), options.tasks),
        count=options.tasks,
        shares_jobs=all(tier.is_single_turn for tier in chosen),
    )


def _of_project(options: Namespace, tier_names: list[str]) -> _Selection:
    from steelenv.registry import checked_tasks, require_each
    from steelenv.sandbox.client import shared_sandbox
    from steelenv.training.fresh import reason_to_leave_out, with_its_files

    if options.level or options.seed is not None:
        raise InputError("--level and --seed are for fresh tasks, and not for --project")
    offered = [task for task in checked_tasks(options.project, options.sandbox) if task.tier in tier_names]
    require_each(offered, split=None, tier=options.tier, family=None)
    tasks: list[Task] = []
    for task in offered:
        if len(tasks) == options.tasks:
            break
        if reason := reason_to_leave_out(task, shared_sandbox(options.sandbox)):
            print(printable(f"Left out, since {reason}: {task.id}"))
        else:
            tasks.append(task)
    if not tasks:
        raise InputError(printable(f"{options.project}: it has no task to export; try `steelenv check`"))
    return _Selection(sources=map(with_its_files, tasks), count=len(tasks))
