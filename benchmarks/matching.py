"""Measures how well sheets are matched in generated jobs whose files have been renamed and shuffled."""

import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from steelenv.drawings.styles import ALL_STYLES, SHOP_STYLES
from steelenv.jobs.documents import Document
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package
from steelenv.jobs.intake.matching import Match
from steelenv.jobs.project import read_project
from steelenv.nc1.writer import format_nc1

SEEDS = (101, 102, 103)
HOLLOW_SEED = 103
BAYS = 3
COLUMNS = ("pieces", "with a sheet", "drawing tasks", "wrong matches", "warnings")


def write_shuffled(package: Package, folder: Path) -> dict[str, Document]:
    """Write a job's files under numbers that mean nothing, and return each PDF's document by its name.

    Sets are left out, since their revisions are told apart only by their title blocks.
    """
    rng = random.Random(package.frame.name)
    pieces = list(package.pieces.values())
    documents = [document for document in package.documents.values() if document.kind != "set"]
    rng.shuffle(pieces)
    rng.shuffle(documents)
    for number, piece in enumerate(pieces):
        (folder / f"file{number}.nc1").write_text(format_nc1(piece))
    by_name = {f"file{number}.pdf": document for number, document in enumerate(documents)}
    for name, document in by_name.items():
        (folder / name).write_bytes(package.pdf(package.sheets(document.name)))
    return by_name


def is_right(match: Match, document: Document) -> bool:
    """Return whether the document dimensions the match's pieces and, for a list, no others."""
    marks = {part.piece.mark for part in match.parts}
    if match.tier.is_list:
        return marks == set(document.marks)
    return marks <= set(document.marks)


def tally(package: Package, folder: Path) -> Counter[str]:
    """Return one job's figure for each of the columns."""
    documents = write_shuffled(package, folder)
    project = read_project(folder)
    intake = project.jobs[0].intake
    wrong = [match for match in intake.matches if not is_right(match, documents[str(match.sheet.file)])]
    return Counter(
        {
            "pieces": len(package.pieces),
            "with a sheet": len(package.pieces) - len(intake.unsettled),
            "drawing tasks": len(intake.matches),
            "wrong matches": len(wrong),
            "warnings": len(project.warnings()),
        }
    )


def main() -> int:
    print(f"| style | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    faults = 0
    for style in ALL_STYLES:
        total: Counter[str] = Counter()
        for seed in SEEDS:
            form = "sloped" if style in SHOP_STYLES else "level"
            package = Package(generate(seed, BAYS, hollow=seed == HOLLOW_SEED, form=form), style)
            with tempfile.TemporaryDirectory() as job, tempfile.TemporaryDirectory() as cache:
                os.environ["STEELENV_CACHE"] = cache
                total += tally(package, Path(job))
        print(f"| {style} | {' | '.join(str(total[name]) for name in COLUMNS)} |", flush=True)
        faults += total["wrong matches"] + total["warnings"]
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
