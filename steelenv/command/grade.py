"""`steelenv grade KEY FILE`"""

import json
import re
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.command.arguments import NewParser, add_key, add_sandbox, read_key
from steelenv.errors import InputError, printable
from steelenv.verifier.verdict import TIERS

if TYPE_CHECKING:
    from steelenv.families.assembly.keys import Key
    from steelenv.runner.family import Grade
    from steelenv.runner.sandbox.client import Sandbox
    from steelenv.steel.piece import Piece

STEP = (".step", ".stp")
SUFFIXES = (".py", *STEP, ".brep")
MAX_BYTES = 200_000_000


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "grade",
        help="grade a script, a solid or an assembly",
        description="Grade a script, solid or assembly. Exits 0 when solved, 1 when not, and 2 on bad input.",
        epilog="example: steelenv grade B1.nc1 beam.step --tier L1",
    )
    add_key(parser, "a task id, an NC1 file, or a STEP assembly whose contacts are wanted")
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="a .py script that sets `result`, a .step or a .brep"
    )
    parser.add_argument(
        "--tier", choices=TIERS, help="whose limits apply (default: the task's; L3 for a file)"
    )
    parser.add_argument(
        "--penalty",
        metavar="X",
        type=float,
        help="for each extra contact (default: 1 over the number expected)",
    )
    parser.add_argument(
        "--touch", metavar="MM", type=float, help="how near pieces must be to touch (default: 0.5)"
    )
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    key, source = _key(options), _source(options.file)
    given = {name: value for name in ("penalty", "touch") if (value := getattr(options, name)) is not None}
    if given and isinstance(key, tuple):
        raise InputError(f"--{min(given)} is only for an assembly")
    if options.tier and not isinstance(key, tuple):
        raise InputError("--tier is not for an assembly")

    from steelenv.runner.sandbox.client import Sandbox

    with closing(Sandbox(options.sandbox)) as sandbox:
        if isinstance(key, tuple):
            verdict = _of_pieces(sandbox, *key, options, source)
        else:
            verdict = _of_assembly(sandbox, replace(key, rules=replace(key.rules, **given)), options, source)
    print(json.dumps(verdict.to_dict(), indent=2) if options.json else verdict)
    return 0 if verdict.solved else 1


def _key(options: Namespace) -> "tuple[tuple[Piece, ...], str] | Key":
    from steelenv.contacts.verdict import Rules
    from steelenv.families.assembly.keys import KEY, Key

    if (path := Path(options.key)).suffix.lower() in STEP:
        _require_file(path)
        return Key(Rules(), step=path)
    if path.name == KEY:
        return Key.read(path.parent)
    return key if isinstance(key := read_key(options), tuple) else key.key


def _of_pieces(
    sandbox: "Sandbox", pieces: "tuple[Piece, ...]", tier: str, options: Namespace, source: bytes | Path
) -> "Grade":
    from steelenv.families.modelling import workshop
    from steelenv.families.modelling.briefs import SEVERAL
    from steelenv.families.tools.builds import BUILD, BuildError

    sandbox.warm([BUILD, workshop.BENCH])
    try:
        built = workshop.build(sandbox, source, tier in SEVERAL)
    except BuildError as error:
        return workshop.unbuilt(pieces, _why_unbuilt(options.file, error), tier in SEVERAL)
    return workshop.grade(sandbox, built.brep, pieces, options.tier or tier, tier in SEVERAL)


def _of_assembly(sandbox: "Sandbox", key: "Key", options: Namespace, source: bytes | Path) -> "Grade":
    from steelenv.contacts.verdict import ContactVerdict
    from steelenv.families.assembly import workshop
    from steelenv.families.assembly.yard import BENCH
    from steelenv.families.tools.builds import BUILD, BuildError

    sandbox.warm([BUILD, BENCH])
    try:
        return workshop.score(sandbox, key, source)
    except BuildError as error:
        return ContactVerdict(gate="builds", reason=_why_unbuilt(options.file, error))


def _why_unbuilt(file: Path, error: Exception) -> str:
    """A file that cannot even be loaded is bad input."""
    cause = _in_one_line(str(error))
    if file.suffix.lower() != ".py" and not cause.endswith("holds no solid"):
        raise InputError(printable(f"{file}: cannot be loaded: {cause}")) from None
    return printable(f"{file.name}: {cause}")


def _in_one_line(cause: str) -> str:
    """A traceback as the script's last line number and the exception."""
    numbers = re.findall(r'^  File "<code>", (line \d+)', cause, re.MULTILINE)
    return ": ".join([*numbers[-1:], " ".join(re.findall(r"^(?!Traceback)\S.*", cause, re.MULTILINE))])


def _source(path: Path) -> bytes | Path:
    """A script's text, or the path of a file to load."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(printable(f"{path}: a submission is a {', '.join(SUFFIXES)} file"))
    _require_file(path)
    return path.read_bytes() if path.suffix.lower() == ".py" else path


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(printable(f"{path}: there is no such file"))
    if path.stat().st_size > MAX_BYTES:
        raise InputError(printable(f"{path}: the file is larger than the limit of {MAX_BYTES:,} bytes"))
