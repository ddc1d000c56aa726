"""Counts the solids that are recognised and proved, and times STEP and IFC jobs as they grow.

Each solid is an oracle's, in a random pose. Its new key is right if that key's own solid passes the old one.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from steelenv.cad.programs.recognition.proof import recognise
from steelenv.errors import InputError
from steelenv.jobs.project import read_project
from steelenv.registry import open_project
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Section
from steelenv.verifier.grade import verify
from test_runner.jobs.ifc_model import IfcModel
from test_verifier.solids import oracle_solid
from test_verifier.test_recognition import PIECES, posed

MOST_GROWTH = 12
"""The goal is that ten times the pieces take at most this many times as long."""
WARM_UP = 2
"""A job of so many pieces pays for starting the sandbox, and is not counted."""


def count_proved(name: str, pieces: list[Piece]) -> bool:
    """Print how many of the pieces are recognised, and return whether every key that was made is right."""
    proved = right = 0
    for number, piece in enumerate(pieces):
        try:
            key = recognise(posed(oracle_solid(piece), number))
        except InputError as error:
            print(f"  {piece.mark} is refused: {error}")
            continue
        proved += 1
        verdict = verify(oracle_solid(key), piece, "L1")
        right += verdict.solved
        if not verdict.solved:
            print(f"  {piece.mark} has another key: {verdict}")
    print(f"{name}: {proved} of {len(pieces)} are recognised and proved, and {right} pass the first key too.")
    return right == proved


def write_steps(folder: Path, count: int) -> None:
    """Write plates that all differ."""
    for number in range(count):
        plate = Piece.stock("p", Section.plate("PL10", 100, 10), 200 + count + number)
        plate = plate.edit("plate", holes=(Hole(40, 30, 18), Hole(110, 30, 18)))
        posed(oracle_solid(plate), number).exportStep(str(folder / f"p{number}.step"))


def write_model(folder: Path, count: int) -> None:
    """Write posts, each of which is two pieces with marks of their own."""
    model = IfcModel()
    for number in range(count // 2):
        model.post(f"C{number}", f"p{number}", f"c{number}", x=1000 * number, length=900 + number)
    (folder / "model.ifc").write_text(model.text())


def processor_seconds() -> float:
    """Return the time of this process, its sandbox's servers, and all their jobs that have ended."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def time_loading(write: Callable[[Path, int], None], count: int) -> tuple[float, float]:
    """Return the processor seconds that so many pieces take to load, at first and from the cache."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), count)
        for _ in range(2):
            start = processor_seconds()
            (job,) = open_project(folder).jobs
            assert len(job.pieces) == count
            time.sleep(0.5)  # A job's time is counted once its server has reaped it.
            seconds.append(processor_seconds() - start)
    return seconds[0], seconds[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--project", metavar="DIR", help="also recognise the solids of this folder's NC1 files"
    )
    parser.add_argument(
        "--pieces", type=int, default=50, help="the even size of the smaller job (default: 50)"
    )
    parser.add_argument("--only", choices=("recognition", "growth"))
    options = parser.parse_args()
    met = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["STEELENV_CACHE"] = cache
        if options.only != "growth":
            met.append(count_proved("Fixtures", list(PIECES.values())))
            if options.project:
                pieces = [
                    piece for job in read_project(options.project).jobs for piece in job.pieces.values()
                ]
                met.append(count_proved(options.project, pieces))
        if options.only != "recognition":
            for name, write in (("STEP", write_steps), ("IFC", write_model)):
                time_loading(write, WARM_UP)
                small, _ = time_loading(write, options.pieces)
                large, cached = time_loading(write, 10 * options.pieces)
                print(
                    f"{name}: {options.pieces} pieces take {small:.1f} s, and ten times as many take "
                    f"{large / small:.1f} times as long. "
                    f"From the cache they load {large / cached:.0f} times faster."
                )
                met.append(large / small <= MOST_GROWTH)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
