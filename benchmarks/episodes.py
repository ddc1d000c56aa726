"""What episodes cost: a warm build and grade against a cold import, and the memory of 32 at once."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from reportlab.pdfgen.canvas import Canvas

from steelenv import Episode, grade_batch, load_tasks, write_nc1
from steelenv.api import Task
from steelenv.oracle.source import oracle_source

sys.path.insert(0, str(Path(__file__).parents[1]))
from test_runner.stand_in import Request, StandIn, Turn
from test_tasks.fixtures import fixture_tasks

AT_ONCE, THINKING_SECONDS = 32, 2
LEAST_RATIO, MOST_BYTES = 40, 2e9
IMPORTS, PLATES_FOR_EACH = 5, 8
TURN_SECONDS = 0.1
"""This pause stands for a model's turn. In it the servers make their next spare children."""
TIME_AN_IMPORT = "import time; t = time.perf_counter(); import cadquery; print(time.perf_counter() - t)"


def cold_over_warm() -> float:
    """Return a cold import's time over that of an episode's build and grade. They are timed in turns."""
    task = next(task for task in load_tasks(tier="L0") if len(task.pieces[0].holes) == 4)
    code = oracle_source(task.pieces[0])
    time_episode(task, code)  # The servers start here.
    imports, episodes, samples = [], [], []
    for _ in range(IMPORTS):
        imports.append(float(subprocess.check_output([sys.executable, "-c", TIME_AN_IMPORT])))
        episodes += [time_episode(task, code) for _ in range(PLATES_FOR_EACH)]
        samples += [time_sample(task, code) for _ in range(PLATES_FOR_EACH)]

    cold = statistics.median(imports)
    warm = statistics.median(each.build + each.grade for each in episodes)
    print(f"A cold import of CadQuery takes {cold:.2f} s. On a plate with 4 holes:")
    for what, seconds in (
        ("an episode's run_cadquery and its grade", warm),
        ("run_cadquery alone", statistics.median(each.build for each in episodes)),
        ("grade_batch's build and grade, with no pause between samples", statistics.median(samples)),
    ):
        print(f"  {what}: {seconds * 1000:.0f} ms, or 1/{cold / seconds:.1f} of that")
    return cold / warm


class EpisodeSeconds(NamedTuple):
    build: float
    """`run_cadquery` builds the solid and inspects it."""
    grade: float


def time_episode(task: Task, code: str) -> EpisodeSeconds:
    episode = Episode(task)
    time.sleep(TURN_SECONDS)
    start = time.perf_counter()
    episode.call("run_cadquery", code=code)
    build = time.perf_counter() - start

    time.sleep(TURN_SECONDS)
    start = time.perf_counter()
    episode.call("submit")
    assert episode.verdict.solved
    return EpisodeSeconds(build=build, grade=time.perf_counter() - start)


def time_sample(task: Task, code: str) -> float:
    start = time.perf_counter()
    (verdict,) = grade_batch([(task, code)])
    assert verdict.solved
    return time.perf_counter() - start


def drawn_job(folder: Path) -> dict[str, str]:
    """Write the longest pieces, each with a sheet full of print, and return each mark's oracle."""
    pieces = sorted((task.pieces[0] for task in fixture_tasks()), key=lambda piece: -piece.length)[:AT_ONCE]
    for piece in pieces:
        write_nc1(piece, folder / f"{piece.mark}.nc1")
        sheet = Canvas(str(folder / f"{piece.mark}.pdf"), pagesize=(2592, 1728))
        for row, line in enumerate(oracle_source(piece).splitlines() * 20):
            sheet.drawString(30 + row // 110 * 420, 1690 - row % 110 * 15, line[:70])
        sheet.save()
    return {piece.mark: oracle_source(piece) for piece in pieces}


def peak_memory() -> int:
    """Return the peak of pytest and all its children. The stand-in, in this process, is not counted."""
    everyone = threading.Barrier(AT_ONCE, timeout=600)

    def play(request: Request) -> Turn:
        everyone.wait()  # so that all ask for the same thing at once, which is the worst case
        time.sleep(THINKING_SECONDS)
        mark = request.prompt.split("| mark | ")[1].split()[0]
        turns = [
            [("read_pdf_page", {}), ("read_pdf_page", {"region": [0, 0, 0.3, 0.3]})],
            [("run_cadquery", {"code": sources[mark]})],
            [("render_part", {"view": view}) for view in ("iso", "front", "top")],
            [("submit", {})],
        ]
        return Turn(turns[request.turn])

    with tempfile.TemporaryDirectory() as folder, StandIn(play) as server:
        sources = drawn_job(Path(folder))
        flags = [*server.flags("anthropic"), "--steelenv-project=.", f"--steelenv-concurrency={AT_ONCE}"]
        peak = 0
        with psutil.Popen([sys.executable, "-m", "pytest", "-q", *flags], cwd=folder) as run:
            while run.poll() is None:
                peak = max(peak, sum(map(pss, [run, *run.children(recursive=True)])))
                time.sleep(0.02)
    assert run.returncode == 0, "not every episode was solved"
    print(f"{AT_ONCE} episodes at once, with 5 pictures each, peak at {peak / 1e6:.0f} MB (PSS).")
    return peak


def pss(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("speed", "memory"), help="measure only this")
    only = parser.parse_args().only
    missed = []
    # Memory first: servers of our own would share pages with the run's, and flatter it.
    if only in (None, "memory"):
        missed.append(peak_memory() >= MOST_BYTES)
    if only in (None, "speed"):
        missed.append(cold_over_warm() < LEAST_RATIO)
    sys.exit(any(missed))
