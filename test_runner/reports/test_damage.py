"""Damaged runs, and text that tries to be more than text."""

import csv
import json
import shutil

import pytest
from markdown_it import MarkdownIt

from steelenv.records import line, read_lines
from test_runner.reports.answers import HOSTILE

SOLID = "episodes/R1-a4-L1-r1/01-solid.brep"


def add_row(run, text):
    with (run / "results.jsonl").open("ab") as file:
        file.write(text)


@pytest.mark.parametrize(
    ("damage", "notice"),
    [
        (lambda row: line(row)[:200], "line 3: the last row is half written"),
        (lambda row: b"\xff{\n", "line 3: this is not JSON"),
        (lambda row: b"[" * 100_000 + b"\n", "line 3: this is not JSON: maximum"),
        (lambda row: b"[]\n", "line 3: this is not a JSON object"),
        (lambda row: line(row | {"format": 3}), "line 3: its format is 3, not 2; upgrade steelenv"),
        (lambda row: line(row | {"reward": "1"}), "line 3: reward: Input should be a valid number"),
        (lambda row: line(row | {"reward": None}), "it needs either a grade or an error"),
        (lambda row: json.dumps(row | {"seconds": float("nan")}).encode() + b"\n", "line 3: seconds"),
        (lambda row: line(row | {"reward": None, "error": "down"}), "an error has no checks"),
        (line, "line 3: R1-"),
    ],
)
@pytest.mark.quick
def test_a_bad_row_is_named_and_the_rest_is_reported(invent, report, tmp_path, damage, notice):
    run = tmp_path / invent("m", {"R1-a4-L1": "f", "R1-p1-L1": "s"})
    add_row(run, damage(read_lines(run / "results.jsonl")[0]))
    found = report(run, is_whole=False)
    assert notice in found["out"].splitlines()[0]
    assert found["leaderboard"][0]["overall"]["graded"] == 2


@pytest.mark.parametrize(
    ("file", "content", "notice"),
    [
        (SOLID, None, "01-solid.brep: the file is missing"),
        (SOLID, b"DBRep_DrawableShape\n", "its saved solid is damaged"),
        ("tasks/R1-a4-L1/key-1.nc1", None, "a key is missing"),
        ("tasks/R1-a4-L1/key-1.nc1", b"ST\n", "not as the run saved them"),
        ("tasks/R1-a4-L1/shown.json", b'{"format": 2}', "upgrade steelenv"),
        ("tasks/R1-a4-L1/shown.json", b'{"format": 1, "current": ["ST"], "superseded": []}', "shown.json"),
    ],
)
def test_a_failure_that_cannot_be_examined_is_scored_but_unlabelled(stored, report, file, content, notice):
    if content:
        (stored / file).write_bytes(content)
    else:
        (stored / file).unlink()
    found = report(stored, html=True)
    assert notice in found["notices"][0]
    assert found["leaderboard"][0]["overall"]["solved"] == 1
    assert found["leaderboard"][0]["modes"] == {"unlabelled": 1}
    assert not (stored / "labels.jsonl").exists()


def test_a_newer_run_and_a_wrong_folder_cost_only_themselves(stored, report, tmp_path):
    newer = shutil.copytree(stored, tmp_path / "newer")
    (newer / "run.json").write_text('{"format": 4}')
    (stored / "run.json").unlink()
    (tmp_path / "empty").mkdir()
    found = report("nowhere", "empty", "newer", "stored", is_whole=False)
    assert len(found["runs"]) == 1
    for notice, words in zip(
        found["notices"], ("no such", "no run", "upgrade", "not known whether"), strict=True
    ):
        assert words in notice


def test_a_garbled_line_costs_a_transcript_only_that_line(stored, report, tmp_path):
    file = stored / "episodes/R1-a4-L1-r1/transcript.jsonl"
    first, *rest = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"".join([first, b"[" * 3000 + b"\n", *rest]))
    report(stored, html=True)
    (page,) = (tmp_path / "steelenv-report").glob("tasks/R1-a4*")
    assert all(words in page.read_text() for words in ("line 2: this is not JSON", "import cadquery"))


@pytest.mark.quick
def test_what_stops_a_report(stored, command, tmp_path):
    (tmp_path / "errata.json").write_text('{"format": 1, "version": 1, "errata": [{"task_id": "a"}]}')
    for arguments, message in (
        (("nowhere",), "there is no episode to report. nowhere: there is no such folder"),
        ((stored, "--out", stored), "neither empty nor a report"),
        ((stored, "--k=0"), "--k must be 1 or more"),
        ((stored, "--errata=errata.json"), "errata.json: errata.0.task_version: Field required"),
        ((stored, "--errata=absent.json"), "absent.json: cannot be read"),
    ):
        status, _, err = command("report", *arguments)
        assert status == 2
        assert message in err
    assert not (tmp_path / "steelenv-report").exists()


def test_no_row_or_link_brings_in_a_file_from_outside_the_run(stored, report, tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    (stored / "tasks/R1-a4-L1/prompt.md").unlink()
    (stored / "tasks/R1-a4-L1/prompt.md").symlink_to(secret)
    with (stored / "episodes/R1-a4-L1-r1/transcript.jsonl").open("ab") as file:
        file.write(line({"event": "call", "images": ["../../../secret", str(secret)]}))
    found = report(stored, html=True)
    assert sum("not within the run's folder" in notice for notice in found["notices"]) == 3
    files = [path for path in (tmp_path / "steelenv-report").rglob("*") if path.is_file()]
    assert not any(b"hunter2" in path.read_bytes() for path in files)


@pytest.mark.quick
def test_text_stays_text_in_the_terminal_markdown_and_csv(invent, report, tmp_path):
    found = report(
        invent("m", {f"{HOSTILE}-L3": "fe"}, model=HOSTILE, harness="-2 www.a.b http://c.d $e$ _f_")
    )
    out, shown = tmp_path / "steelenv-report", HOSTILE.encode("unicode_escape").decode()

    assert found["leaderboard"][0]["model"] == HOSTILE
    assert shown in found["out"]
    assert found["out"].replace("\n", "").isprintable()

    tokens = MarkdownIt("commonmark").enable("table").parse((out / "report.md").read_text())
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert shown in [child.content for child in inline]

    cells = [
        cell
        for path in out.glob("*.csv")
        for row in csv.reader(path.read_text().splitlines())
        for cell in row
    ]
    assert f"'{shown}" in cells
    assert not any(cell.startswith(("=", "-", "+", "@")) for cell in cells)
