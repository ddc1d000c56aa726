"""`steelenv draw PIECE --out FILE` writes a piece's dimensioned sheet, or its solid."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from steelenv.command.arguments import NewParser, add_project, add_sandbox
from steelenv.errors import InputError, printable

_SHEET_SUFFIXES = (".pdf", ".png")
_SOLID_SUFFIXES = (".step", ".stp")
_DPI = 150


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser(
        "draw",
        help="write a piece's dimensioned sheet, or its solid",
        description="Write a piece's dimensioned sheet as PDF or PNG, or its solid as STEP. A sheet is read "
        "back. One that does not give the whole piece is still written, but the command then exits 1.",
        epilog="example: steelenv draw B1.nc1 --out B1.pdf",
    )
    parser.add_argument("key", metavar="PIECE", help="an NC1 file, or the id of a task of one piece")
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="a .pdf, .png, .step or .stp")
    parser.add_argument(
        "--units",
        choices=("mm", "in"),
        help="a sheet's units (default: those in which the piece's sizes are round)",
    )
    add_project(parser)
    add_sandbox(parser)
    return parser


def run(options: Namespace) -> int:
    from steelenv.contract.discovery import family_named
    from steelenv.pages.whole_pages import whole_pages
    from steelenv.registry import find_key
    from steelenv.sandbox.client import shared_sandbox
    from steelenv.storage import write_atomically

    suffix = options.out.suffix.lower()
    _require_writable(options.out, Path(options.key))
    if suffix in _SOLID_SUFFIXES and options.units:
        raise InputError("--units is for a sheet; a STEP file is always in millimetres")
    task = find_key(options.key, options.project)
    family = family_named(task.family)
    try:
        if suffix in _SOLID_SUFFIXES:
            depiction = family.draw_solid(task, shared_sandbox(options.sandbox))
        else:
            depiction = family.draw_sheet(task, options.units == "mm" if options.units else None)
    except InputError as error:
        raise InputError(f"{options.key}: {error}") from None
    content = whole_pages(depiction.content, _DPI)[0] if suffix == ".png" else depiction.content
    write_atomically(options.out, content)
    if depiction.fault:
        print(
            printable(f"steelenv: {options.out} does not give the whole piece: {depiction.fault}"),
            file=sys.stderr,
        )
        return 1
    return 0


def _require_writable(out: Path, key: Path) -> None:
    if out.suffix.lower() not in _SHEET_SUFFIXES + _SOLID_SUFFIXES:
        raise InputError(f"{out}: its name must end in .pdf, .png, .step or .stp")
    if out.is_dir():
        raise InputError(f"{out}: it is a folder")
    if not out.parent.is_dir():
        raise InputError(f"{out.parent}: there is no such folder")
    if out.resolve() == key.resolve():
        raise InputError(f"{out}: it is the piece's own file")
