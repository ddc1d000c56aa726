"""Every family gives the same replies, pictures and verdict under `seccomp` as under `full`."""

import pytest

from steelenv import Episode
from steelenv.contract.discovery import family_named
from steelenv.registry import find_task
from steelenv.runner.agents.scripted import follow
from steelenv.sandbox.client import shared_sandbox

ROUND_TRIP = """\
import csv, fractions, statistics, openpyxl, scipy.interpolate
cq.Workplane().box(50, 40, 6).export("plate.step")
result = cq.importers.importStep("plate.step")
"""
CALLS = {
    "J50843-p318-L3": [
        ("read_pdf_page", {"page": 1}),
        ("run_cadquery", {"code": ROUND_TRIP}),
        ("render_part", {}),
    ],
    "J36471-16-T1": [
        ("write_file", {"name": "kept.py", "text": "import math\nSIDE = math.floor(50.5)"}),
        ("run_cadquery", {"code": "import kept\nresult = {'w111': cq.Workplane().box(kept.SIDE, 9, 9)}"}),
        ("render_part", {"mark": "w111"}),
    ],
    "J30302-B1036-A1": [
        ("read_parts_sheet", {}),
        ("run_cadquery", {"code": "result = cq.importers.importStep('w1023.step')"}),
        ("render_assembly", {}),
    ],
    "J65864-G1W-D1": [
        ("run_python", {"code": "import openpyxl; openpyxl.Workbook().save('notes.xlsx')"}),
        ("read_files", {"names": ["notes.xlsx"]}),
    ],
    "J10147-B69-F1": [("read_drawing", {"picture": True})],
}
"""These calls read and write files, and come before the oracle's."""


def played(task_id, isolation):
    """Return the replies to a task's calls, and the verdict once the oracle has gone on from there."""
    task, sandbox = find_task(task_id), shared_sandbox(isolation)
    with Episode(task, sandbox=sandbox) as episode:
        replies = [episode.call(name, **arguments) for name, arguments in CALLS[task_id]]
        follow(family_named(task.family).oracle(task, sandbox), episode)
        return replies, episode.verdict


@pytest.mark.release
@pytest.mark.parametrize("task_id", CALLS)
def test_a_family_plays_as_it_does_under_landlock(task_id):
    replies, verdict = played(task_id, "seccomp")
    assert [reply.text for reply in replies if reply.is_error] == []
    assert verdict.solved
    assert (replies, verdict) == played(task_id, "full")
