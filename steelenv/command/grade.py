"""`steelenv grade KEY FILE`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from steelenv.command.key import NewParser, add_key, read_key
from steelenv.verifier.verdict import TIERS, Verdict


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "grade",
        help="grade a script or a solid",
        description="Grade a script or a solid. Exits 0 when solved, 1 when not, and 2 on bad input.",
        epilog="example: steelenv grade B1.nc1 beam.step --tier L1",
    )
    add_key(parser)
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="a .py script that sets `result`, a .step or a .brep"
    )
    parser.add_argument(
        "--tier", choices=TIERS, help="whose limits apply (default: the task's; L3 for a file)"
    )
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    return parser


def run(options: Namespace) -> int:
    piece, tier = read_key(options)

    from steelenv.families.modelling.submission import BuildError, load_submission
    from steelenv.verifier.grade import verify

    try:
        verdict = verify(load_submission(options.file), piece, options.tier or tier)
    except BuildError as error:
        verdict = Verdict(gate="builds", reason=str(error))
    print(json.dumps(verdict.to_dict(), indent=2) if options.json else verdict)
    return 0 if verdict.solved else 1
