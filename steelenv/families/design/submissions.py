"""Makes a design's submission from a script or a folder, and grades any submission."""

from dataclasses import replace
from pathlib import Path

from steelenv.cad.answers import SUFFIXES, source_of, why_unbuilt
from steelenv.cad.builds import SOLID, BuildError, build_solids
from steelenv.cad.pieces import inspect, list_faults
from steelenv.contract.answers import answer_fault, failed_answer, require_file
from steelenv.contract.scorecards import Finding
from steelenv.contract.tasks import Files, Task
from steelenv.contract.verdicts import Verdict
from steelenv.errors import InputError, printable
from steelenv.families.design.connections.details import Design
from steelenv.families.design.deliverables import SCHEDULES, TABLES, schedule_grid, workbook_in
from steelenv.families.design.grade import SolidsGrade, grade_design, states_of, unread
from steelenv.families.design.keys import DesignKey, read_key
from steelenv.families.design.schedule import read_schedule
from steelenv.families.design.workbook import WEIGHTS, Claims, States, check_workbook
from steelenv.families.design.worksheets import WORKBOOK
from steelenv.families.design.workspace import CAPS, MOST_BYTES, checked_files, run_script
from steelenv.sandbox.client import Sandbox
from steelenv.spreadsheets import TableError
from steelenv.steel.tiers import L1

DELIVERABLES = (SCHEDULES[0], WORKBOOK)
"""A brief asks for these files by name."""
_SOLIDS_FAULT = ".solids-fault"
"""A folder's tables are graded even if its solids do not build. This file then says why they do not."""
_FIRST_VERSION_WITH_COST_LINES = 2
"""The brief of an earlier version did not ask for lines of cost that add up."""


def grade(task: Task, sandbox: Sandbox, submission: Files) -> Verdict:
    key = read_key(task)
    if fault := answer_fault(submission):
        return unread(fault, key)
    try:
        design = read_schedule(*schedule_grid(sandbox, submission))
    except TableError as error:
        return unread(str(error), key)
    states = states_of(key, design)
    if key.is_schedule_only:
        return grade_design(key, design, states, solids=None, workbook={})
    grades_cost_lines = task.version >= _FIRST_VERSION_WITH_COST_LINES
    try:
        sheets = workbook_in(sandbox, submission)
        workbook = check_workbook(Claims(sheets, key, design, states, grades_cost_lines))
    except TableError as error:
        workbook = dict.fromkeys(WEIGHTS, Finding([str(error)]))
    return grade_design(
        key, design, states, _grade_solids(sandbox, key, design, states, submission), workbook
    )


def read_answer(task: Task, sandbox: Sandbox, answer: str | Path, seconds: int | None) -> Files:
    """An answer is a script that makes the deliverables, or a folder that holds them."""
    if isinstance(answer, Path):
        if answer.is_dir():
            return _read_folder(task, sandbox, answer)
        if answer.suffix.lower() != ".py":
            raise InputError(
                printable(f"{answer}: a design is a .py script, or a folder of its deliverables")
            )
    caps = replace(CAPS, seconds=seconds or CAPS.seconds)
    try:
        script = source_of(answer)
        assert isinstance(script, bytes)
        return run_script(sandbox, task.given, script, {}, caps).submission
    except BuildError as error:
        return failed_answer(why_unbuilt(answer, error))


def read_shell_answer(task: Task, sandbox: Sandbox, script: Path | None, left: Files) -> Files:
    """Run a script beside the tables that were left, which count unless it writes them anew."""
    tables: Files = {}
    try:
        tables = checked_files(task.given, left)
        if script is None:
            return tables
        return run_script(sandbox, task.given, script.read_bytes(), tables, keeps_only_tables=True).submission
    except BuildError as error:
        reason = why_unbuilt(script, error) if script else error.summary
        return {**tables, _SOLIDS_FAULT: reason.encode()} if tables else failed_answer(reason)


def _read_folder(task: Task, sandbox: Sandbox, folder: Path) -> Files:
    paths = {path.name.lower(): path for path in sorted(folder.iterdir())}
    tables = {name: require_file(paths[name], MOST_BYTES).read_bytes() for name in TABLES if name in paths}
    solids = [paths[f"solid{suffix}"] for suffix in SUFFIXES if f"solid{suffix}" in paths]
    if not solids:
        return tables
    try:
        brep = _build(task, sandbox, source_of(solids[0]), tables)
    except BuildError as error:
        return tables | {_SOLIDS_FAULT: why_unbuilt(solids[0], error).encode()}
    return tables | {SOLID: brep} if brep else tables


def _build(task: Task, sandbox: Sandbox, source: bytes | Path, tables: Files) -> bytes | None:
    """A script may read the tables, but what it writes over them is not kept."""
    if isinstance(source, bytes):
        return run_script(sandbox, task.given, source, tables).submission.get(SOLID)
    brep = build_solids(sandbox, source).value
    inspect(sandbox, brep, is_list=True)
    return brep


def _grade_solids(
    sandbox: Sandbox, key: DesignKey, design: Design, states: States, submission: Files
) -> SolidsGrade:
    from steelenv.families.design.pieces import can_be_cut, pieces_of

    if SOLID not in submission:
        fault = submission.get(_SOLIDS_FAULT, b"no script left a solid in `result`").decode()
        return SolidsGrade(faults=[fault], share_right=0.0)
    sampled = {name: design[name] for name in key.sampled_joints if name in states}
    impossible = [name for name, detail in sampled.items() if not can_be_cut(key, name, detail)]
    if impossible or not sampled:
        joint = impossible[0] if impossible else "its joints"
        return SolidsGrade(faults=[f"the schedule's sizes for {joint} make no piece"], share_right=0.0)

    pieces = pieces_of(key, sampled)
    # A schedule is exact, so its solids are held to the limits of a table.
    found = list_faults(sandbox, submission[SOLID], pieces, limits=L1)
    faults = [f"{mark}: {fault}" for mark, fault in found.by_mark.items()]
    share_right = (len(pieces) - len(faults)) / max(len(pieces), found.submitted)
    if found.submitted > len(pieces):
        faults.append(f"there are {found.submitted} solids for {len(pieces)} pieces")
    return SolidsGrade(faults=faults, share_right=share_right)
