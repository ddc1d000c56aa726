"""`steelenv check JOB` says what needs action in a job, and what became of its files."""

from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.command.arguments import NewParser, add_sandbox
from steelenv.command.statuses import BAD_INPUT
from steelenv.errors import InputError, printable

if TYPE_CHECKING:
    from steelenv.contract.tasks import Task
    from steelenv.jobs.intake.user_job import Intake
    from steelenv.jobs.project import Project

_MOST_FILES = 20
"""A job with no more files than this has each of them listed, even without --all."""
_MOST_FATES = 10
"""If the other files have more fates than this, they are only counted."""


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "check",
        help="say what becomes of a job's files, and check it",
        description="Print what needs action in a job: refused files, sheets and sections that would make a "
        "task unfair, and pieces with no sheet. Then count the rest. It changes no file of the job. "
        "Exits 1 if it warns of anything or refuses a file, and 2 if the job gives no task.",
        epilog="example: steelenv check job.zip --write-table",
    )
    parser.add_argument(
        "job",
        metavar="JOB",
        type=Path,
        help="a folder or a zip of NC1, STEP, IFC and PDF files, or one IFC model",
    )
    parser.add_argument(
        "--write-table",
        action="store_true",
        help="write a table beside the job, in which to name the sheets of the pieces that have none",
    )
    parser.add_argument("--all", action="store_true", help="list what becomes of every file, however many")
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    from steelenv.contract.discovery import families
    from steelenv.jobs.intake.ledger import TABLE_NAME
    from steelenv.jobs.intake.standards import describe_standards
    from steelenv.registry import open_project, project_tasks

    project = open_project(options.job, options.sandbox)
    if options.write_table and any(name.lower().endswith(TABLE_NAME) for name in project.ledger.outcomes):
        raise InputError(
            printable(f"{options.job}: it has a table of matches; edit that, or remove it first")
        )
    intakes = [job.intake for job in project.jobs if job.intake]
    tasks = project_tasks(project)
    unusable = _unusable_tasks(tasks, options.sandbox)
    refused = [str(error) for error in (*project.refused.values(), *unusable.values())]
    warnings = [*project.ledger.clashes, *project.warnings()]
    unsettled = [(part.file, why) for intake in intakes for part, why in intake.unsettled.items()]
    lists_all = options.all or len(project.ledger.outcomes) <= _MOST_FILES

    _print_section("Refused", refused)
    _print_section("Warnings", warnings)
    _print_section("Pieces with no sheet", _by_cause(unsettled))
    remarks = [line for family in families().values() for line in family.project_remarks(project)]
    _print_section("Pieces that steelenv could not draw", remarks)
    _print_section("Not read", _by_cause(project.ledger.unread.items()))
    _print_section("Not checked", _not_checked(intakes, lists_all))
    if lists_all:
        _print_section(
            "Files", [f"{name}  ->  {fate}" for name, fate in sorted(project.ledger.outcomes.items())]
        )
    else:
        _print_section("Files, each of which --all lists", _count_files(project, intakes))
    _print_section("Unwritten standards", [line for intake in intakes for line in describe_standards(intake)])

    tiers = Counter(task.tier for task in tasks if task.id not in unusable)
    counts = [str(tiers.total()), *(f"{tiers[tier]} of {tier}" for tier in sorted(tiers))]
    print(f"Tasks: {', '.join(counts)}.")
    if drawn := sum(task.kind == "own-sheet" for task in tasks):
        print(f"Of those, on sheets that steelenv drew: {drawn}.")
    _report_unmatched(intakes, options.job, options.write_table)

    if not tiers:
        return BAD_INPUT
    return 1 if warnings or refused else 0


def _by_cause(causes: Iterable[tuple[object, str]], lists_all: bool = False) -> list[str]:
    """Return a line for each cause, which names the first few things that have it, or all of them."""
    from steelenv.jobs.intake.ledger import list_briefly

    things: dict[str, list[object]] = defaultdict(list)
    for thing, cause in causes:
        things[cause].append(thing)
    return [
        f"{list_briefly(each, len(each)) if lists_all else list_briefly(each)}: {cause}"
        for cause, each in things.items()
    ]


def _not_checked(intakes: Sequence["Intake"], lists_all: bool) -> list[str]:
    from steelenv.jobs.intake.checks import findings

    found = [finding for intake in intakes for finding in findings(intake) if not finding.is_warning]
    return _by_cause(((f"{each.part.file} against {each.sheet}", each.words) for each in found), lists_all)


def _count_files(project: "Project", intakes: Sequence["Intake"]) -> list[str]:
    """Return a count of the files of each fate. Those of a rare fate, such as the table, are named."""
    keys = {str(part.file) for intake in intakes for part in intake.parts}
    sheets = {str(match.sheet.file) for intake in intakes for match in intake.matches}
    known = keys | sheets | project.refused.keys() | project.ledger.unread.keys()
    rest = {name: fate for name, fate in sorted(project.ledger.outcomes.items()) if name not in known}
    unused = {name for name, fate in rest.items() if fate.startswith("not used")}
    counts = {
        "keys": keys,
        "sheets": sheets,
        "refused": project.refused,
        "not read": project.ledger.unread,
        "not used": unused,
    }
    lines = [f"{fate}: {len(names)}" for fate, names in counts.items() if names]
    others = _by_cause((name, fate) for name, fate in rest.items() if name not in unused)
    if len(others) > _MOST_FATES:
        return [*lines, f"others: {len(rest) - len(unused)}"]
    return [*lines, *others]


def _report_unmatched(intakes: Sequence["Intake"], job: Path, should_write_table: bool) -> None:
    """Say how many pieces have no sheet, and write the table in which to name theirs if that is wanted."""
    from steelenv.jobs.intake.table import format_table, table_beside

    unsettled = [pair for intake in intakes for pair in intake.unsettled.items()]
    if should_write_table:
        table = table_beside(job)
        table.write_bytes(format_table(unsettled))
        print(printable(f"Pieces with no sheet: {len(unsettled)}. Name their sheets in {table}"))
    elif unsettled:
        print(f"Pieces with no sheet: {len(unsettled)}. Name their sheets in the table of --write-table.")


def _unusable_tasks(tasks: Sequence["Task"], isolation: str) -> dict[str, InputError]:
    """Return the error of each task whose fault shows only in the sandbox, by the task's id."""
    from steelenv.contract.discovery import family_named
    from steelenv.sandbox.client import shared_sandbox

    errors = {}
    sandbox = shared_sandbox(isolation)
    for task in tasks:
        try:
            family_named(task.family).require_usable(task, sandbox)
        except InputError as error:
            errors[task.id] = error
    return errors


def _print_section(title: str, lines: Sequence[str]) -> None:
    if not lines:
        return
    print(f"{title}:")
    for line in lines:
        print(f"  {printable(line)}")
    print()
