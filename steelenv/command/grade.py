"""`steelenv grade KEY FILE`"""

import json
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from steelenv.command.arguments import NewParser, add_key, add_sandbox
from steelenv.errors import InputError
from steelenv.verifier.verdict import TIERS


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "grade",
        help="grade an answer against its key",
        description="Grade an answer. Exits 0 when solved, 1 when not, and 2 on bad input.",
        epilog="example: steelenv grade B1.nc1 beam.step --tier L1",
    )
    add_key(parser, "a task id, an NC1 file, a run's JSON key, or a STEP assembly whose contacts are wanted")
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="a .py script that sets `result`, a .step or a .brep; for a design, also a folder; "
        "for a fit-up, its actions as JSON",
    )
    parser.add_argument(
        "--tier", choices=TIERS, help="modelling: whose limits apply (default: the task's; L3 for a file)"
    )
    parser.add_argument(
        "--penalty",
        metavar="X",
        type=float,
        help="assembly: for each extra contact (default: 1 over the number expected)",
    )
    parser.add_argument(
        "--touch", metavar="MM", type=float, help="assembly: how near pieces must be to touch (default: 0.5)"
    )
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    from steelenv.families.registry import find_key
    from steelenv.runner.sandbox.client import Sandbox

    family, key = find_key(options.key, options.project)
    given = {n: value for n in ("tier", "penalty", "touch") if (value := getattr(options, n)) is not None}
    if others := given.keys() - set(family.options):
        raise InputError(f"--{min(others)} is not for the {family.name} family")
    with closing(Sandbox(options.sandbox)) as sandbox:
        verdict = family.grade_file(sandbox, key, options.file, **given)
    print(json.dumps(verdict.to_dict(), indent=2) if options.json else verdict)
    return 0 if verdict.solved else 1
