"""`steelenv grade KEY FILE`"""

import json
import re
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from steelenv.command.arguments import NewParser, add_key, add_sandbox, read_key
from steelenv.errors import InputError, printable
from steelenv.verifier.verdict import TIERS

SUFFIXES = (".py", ".step", ".stp", ".brep")
MAX_BYTES = 200_000_000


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
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    pieces, tier = read_key(options)

    from steelenv.families.modelling import workshop
    from steelenv.families.modelling.briefs import SEVERAL
    from steelenv.runner.sandbox.client import Sandbox

    source, wants_list = _source(options.file), tier in SEVERAL
    with closing(Sandbox(options.sandbox)) as sandbox:
        sandbox.warm([workshop.BUILD, workshop.BENCH])
        try:
            built = workshop.build(sandbox, source, wants_list)
            verdict = workshop.grade(sandbox, built.brep, pieces, options.tier or tier, wants_list)
        except workshop.BuildError as error:
            cause = _in_one_line(str(error))
            if isinstance(source, Path) and not cause.endswith("holds no solid"):
                raise InputError(printable(f"{source}: cannot be loaded: {cause}")) from None
            verdict = workshop.unbuilt(pieces, printable(f"{options.file.name}: {cause}"), wants_list)
    print(json.dumps(verdict.to_dict(), indent=2) if options.json else verdict)
    return 0 if verdict.solved else 1


def _in_one_line(cause: str) -> str:
    """A traceback as the script's last line number and the exception."""
    numbers = re.findall(r'^  File "<code>", (line \d+)', cause, re.MULTILINE)
    return ": ".join([*numbers[-1:], " ".join(re.findall(r"^(?!Traceback)\S.*", cause, re.MULTILINE))])


def _source(path: Path) -> bytes | Path:
    """A script's text, or the path of a file to load."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(printable(f"{path}: a submission is a {', '.join(SUFFIXES)} file"))
    if not path.is_file():
        raise InputError(printable(f"{path}: there is no such file"))
    if path.stat().st_size > MAX_BYTES:
        raise InputError(printable(f"{path}: the file is larger than the limit of {MAX_BYTES:,} bytes"))
    return path.read_bytes() if path.suffix.lower() == ".py" else path
