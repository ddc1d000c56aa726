"""`steelenv generate --seed N --out DIR` details a fresh job."""

import random
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from steelenv.command.arguments import NewParser
from steelenv.drawings.styles import ALL_STYLES, EXT_STYLE, SHOP_STYLES
from steelenv.errors import InputError, printable
from steelenv.jobs.forms import FORMS

BAYS = 4
MOST_BAYS = 400
"""It is only a chosen limit, which catches a slip of the keyboard."""


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "generate",
        help="detail a fresh job",
        description="Detail a small building, and write its NC1 files, drawings and bill. "
        "The same arguments give the same bytes.",
        epilog="example: steelenv generate --seed 80412953067 --out train/a",
    )
    parser.add_argument(
        "--seed",
        metavar="N",
        type=int,
        required=True,
        help="any whole number; an agent that can run steelenv could guess a small one",
    )
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="a new or empty folder")
    parser.add_argument(
        "--bays",
        metavar="N",
        type=int,
        default=BAYS,
        help=f"of all floors; 4 give about 90 pieces (default: {BAYS})",
    )
    parser.add_argument(
        "--form",
        choices=FORMS,
        default=FORMS[0],
        help="level floors, or a sloped roof with a mezzanine, tubes, pipes and loose steel (default: level)",
    )
    styles = [name for name in ALL_STYLES if name != EXT_STYLE]
    parser.add_argument("--style", choices=styles, help="the shop that draws it (default: by the seed)")
    parser.add_argument("--hollow", action="store_true", help="also use channels, tees and tubes")
    parser.add_argument("--scanned", action="store_true", help="make each PDF look like a scan, with no text")
    return parser


def run(options: Namespace) -> int:
    from tqdm import tqdm

    from steelenv.jobs.generator.delivery import deliver
    from steelenv.jobs.generator.generate import generate
    from steelenv.jobs.generator.package import Package

    if not 1 <= options.bays <= MOST_BAYS:
        raise InputError(f"--bays must be from 1 to {MOST_BAYS}")
    frame = generate(options.seed, options.bays, options.hollow, form=options.form)
    style = options.style
    if style is None and options.form == "sloped":
        style = random.Random(f"style {frame.name}").choice(sorted(SHOP_STYLES))
    package = Package(frame, style, is_fresh=True)
    with_progress = partial(tqdm, desc="Drawing", unit=" PDFs", mininterval=1)
    deliver(package, options.out, options.scanned, with_progress)
    counts = (
        f"{len(package.pieces)} pieces, {len(package.assemblies)} assemblies, {len(package.documents)} PDFs"
    )
    print(printable(f"Job {package.frame.name}: {counts}, in {options.out}"))
    return 0
