"""`steelenv grade KEY FILE` grades an answer with no episode."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from steelenv.command.arguments import NewParser, add_key, add_sandbox
from steelenv.errors import InputError, printable

_FAMILY_OPTIONS = ("tier", "penalty", "touch")
"""Each of these is only for the families that name it among their `options`."""


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "grade",
        help="grade an answer against its key",
        description="Grade an answer. Exits 0 when solved, 1 when not, and 2 on bad input.",
        epilog="example: steelenv grade B1.nc1 beam.step --tier L1",
    )
    add_key(parser, "a task id, an NC1 file, a run's JSON key, or a STEP file of the right piece or assembly")
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="a .py script that sets `result`, a .step or a .brep; for a piece, also the .nc1 of another "
        "revision; for a design, also a folder; for a fit-up, its actions as JSON",
    )
    parser.add_argument(
        "--tier",
        metavar="NAME",
        help="modelling: whose limits apply (default: the task's; L3 for a file; L1 for two revisions)",
    )
    parser.add_argument(
        "--penalty",
        metavar="X",
        type=float,
        help="assembly: the score lost for each extra contact (default: 1 over the number expected)",
    )
    parser.add_argument(
        "--touch", metavar="MM", type=float, help="assembly: how near pieces must be to touch (default: 0.5)"
    )
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    from steelenv.contract.discovery import family_named
    from steelenv.jobs.intake.ledger import NC1_SUFFIXES
    from steelenv.nc1.reader import read_nc1
    from steelenv.registry import find_key, with_options
    from steelenv.sandbox.client import shared_sandbox
    from steelenv.steel.changes import ungraded_changes
    from steelenv.steel.tiers import L1

    task = find_key(options.key, options.project, options.sandbox)
    family = family_named(task.family)
    given = {name: getattr(options, name) for name in _FAMILY_OPTIONS if getattr(options, name) is not None}
    for name in given:
        if name not in family.options:
            raise InputError(f"--{name} is not for the {family.name} family")
    is_revision = options.file.suffix.lower() in NC1_SUFFIXES and "tier" in family.options
    if is_revision and os.path.isfile(options.key):  # noqa: PTH113
        # Both files are exact, and a drawing's limits would pass a hole that has moved by 1/16 inch.
        given.setdefault("tier", L1.name)
    task = with_options(task, given)
    sandbox = shared_sandbox(options.sandbox)
    if family.programs:  # A family that has none can grade on a machine that has no sandbox.
        sandbox.warm(family.programs)
    submission = family.read_answer(task, sandbox, options.file)
    verdict = family.grade(task, sandbox, submission)
    print(json.dumps(verdict.to_dict(), indent=2) if options.json else verdict)
    if is_revision and len(task.pieces) == 1:
        for change in ungraded_changes(task.pieces[0], read_nc1(options.file)):
            print(printable(f"Not graded: {change}."), file=sys.stderr if options.json else sys.stdout)
    return 0 if verdict.solved else 1
