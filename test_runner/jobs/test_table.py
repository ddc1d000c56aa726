"""A table of matches decides the same however it was saved, and what it skips never becomes a task."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from steelenv import InputError, load_tasks
from steelenv.jobs.project import read_project
from test_runner.jobs.shop import plate, scan, sheets, zipped

TABLE = "steelenv-matches.csv"
STORED = Path(__file__).parents[1] / "stored" / "matches-1"
JOB = {"p1.nc1": plate("p1"), "p2.nc1": plate("p2", 250), "Scan  é.pdf": scan(3)}
HEAD, DRAWN, SKIPPED = "nc1,drawing,pages,tier,format", "p1.nc1,Scan  é.pdf,p2,,1", "p2.nc1,,,skip,1"
CLEAN = f"{HEAD}\n{DRAWN}\n{SKIPPED}\n"
SAVED = {
    "clean": CLEAN,
    "a title": f"Job 12 matches\n{CLEAN}",
    "a title that names the files": f"NC1 files, and drawings; job 12\nJob,12\n\n{CLEAN}".replace(",", ";"),
    "a total": f"{CLEAN}Total,2,,,2\n",
    "units": f"{HEAD}\nfile,file,no.,-,\n{DRAWN}\n{SKIPPED}",
    "notes": f"{CLEAN}Note: we remade p2.nc1, twice\nChecked by the shop, Monday\nEnd\n",
    "empty rows": "\n,,,\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "capitals": CLEAN.upper(),
    "bars": CLEAN.replace(",", " | "),
    "a separator hint": "sep=^\n" + CLEAN.replace(",", "^"),
    "dashes for blanks": CLEAN.replace(",,", ",-,"),
    "heads in words": CLEAN.replace(HEAD, "NC1 file,Drawing (PDF),Page,Tier,Format"),
    "heads again": f"{HEAD}\n{DRAWN}\n{HEAD}\n{SKIPPED}",
    "an entry sorted above the heads": f"{SKIPPED}\n{HEAD}\n{DRAWN}",
    "a note beyond the last column": CLEAN.replace("skip,1", "skip,1,bent, 2 holes torn"),
}


@pytest.mark.quick
@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_table_as_it_may_be_saved(arrive, text):
    folder = arrive(JOB | {TABLE: text})
    assert sheets(folder) == {"p1-L3": "Scan  é.pdf p2"}
    assert read_project(folder).faults == []


@pytest.mark.quick
def test_the_check_lists_the_rows_that_it_passed_over(arrive, command):
    printed = command("check", arrive(JOB | {TABLE: f"Job 12\n{CLEAN}Total,2"}))[1]
    assert "rows passed over as a title, a total or a note: 1, 5\n" in printed


@pytest.mark.quick
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("p2.nc1,,,skpi", "the tier is 'skpi'"),
        ("p2.nc1,,skip", "it says skip, but not in the column tier"),
        ("p2.nc1,,,,skip", "it says skip, but not in the column tier"),
        ("p2.nc1;;;skip", "is all in one cell"),
        ("p2,,,skip", "no sound NC1 file called 'p2'"),
    ],
)
def test_a_bad_row_that_may_mean_skip_is_named_and_keeps_its_piece_out(arrive, row, cause):
    with pytest.warns(UserWarning, match=f"matches.csv: row 3: .*{cause}"):
        tasks = load_tasks(project=arrive(JOB | {TABLE: f"{HEAD}\n{DRAWN}\n{row}"}))
    assert [task.id for task in tasks] == ["job-p1-L3"]


UNREADABLE = {
    "it is a workbook": "PK\3\4",
    "it has no column 'nc1'": f"{DRAWN}\n{SKIPPED}",
    "'teir' is no head of ours, and there is no tier": CLEAN.replace("tier", "teir"),
    "'Tier' is a second column": CLEAN.replace("format", "Tier"),
    "a quotation mark that is not closed": CLEAN.replace("Scan", '"Scan'),
    "its format is 2": CLEAN.replace(",1\n", ",2\n"),
}


@pytest.mark.quick
@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_table_that_cannot_be_read_stops_the_job(arrive, cause):
    with pytest.raises(InputError, match=rf"matches\.csv.*{cause}"):
        load_tasks(project=arrive(JOB | {TABLE: UNREADABLE[cause]}))


@pytest.mark.quick
@pytest.mark.parametrize("name", ["as-written", "excel-windows", "excel-unicode-text", "mixed-names"])
def test_a_table_of_format_1_still_decides(arrive, name):
    """Each was written by 0.1.0 and filled in. The last is of a job with a name that is not UTF-8."""
    files = {"p1.nc1": plate("p1"), "pièce.nc1": plate("=p2", 250), "Scan é.pdf": scan(3)}
    if name == "mixed-names":
        files[os.fsdecode(b"tr\xe4ger.nc1")] = plate("p3", 300)
    folder = arrive(files | {TABLE: (STORED / f"{name}.csv").read_bytes()})
    assert sheets(folder) == {"p1-L3": "Scan é.pdf p2 p3"}
    assert read_project(folder).faults == []


@pytest.mark.quick
@pytest.mark.parametrize("name", ["pièce.nc1", "Álló.nc1"], ids=["read as cp1252", "read as latin-1"])
def test_a_name_that_is_not_utf8_loses_no_other_name_of_its_table(arrive, name):
    names = [name, os.fsdecode(b"tr\xe4ger.nc1")]
    files = {"p1.nc1": plate("p1"), names[0]: plate("p2", 250), names[1]: plate("p3", 300)}
    table = "\n".join([HEAD, *(f"{each},,,skip" for each in names)]).encode("utf-8-sig", "surrogateescape")
    assert sheets(arrive(files | {TABLE: table})) == {"p1-L1": None}


def test_accented_names_are_found_under_an_ascii_locale(arrive):
    """The zip's two pieces share a mark, so their labels also need a hash of their names."""
    archive = zipped({"côté.nc1": plate("p3"), "bâti.nc1": plate("p4"), "étai.nc1": plate("p4", 300)})
    table = f"{HEAD}\npièce.nc1,,,skip\ncôté.nc1,,,skip"
    folder = arrive({"p1.nc1": plate("p1"), "pièce.nc1": plate("p2"), "a.zip": archive, TABLE: table})
    script = "import sys, steelenv; print(*[task.id for task in steelenv.load_tasks(project=sys.argv[1])])"
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output(
        [sys.executable, "-Wignore", "-c", script, folder], env=os.environ | ascii_locale, text=True
    )
    tables = [f"job-{name}" for name in sheets(folder)]
    assert printed.split() == [*tables, *(task_id.replace("-L1", "-L3") for task_id in tables)]
    assert [task_id.split("-")[1][:2] for task_id in sorted(tables)] == ["p1", "p4", "p4"]
