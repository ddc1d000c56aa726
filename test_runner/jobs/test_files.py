"""Folders, zips, copies and revisions."""

import os
import zipfile

import pytest

from steelenv import InputError, load_tasks
from steelenv.jobs.intake import files
from steelenv.jobs.project import read_project
from test_runner.jobs.shop import contents, pdf, plate, scan, sheets, zipped

MESSY = {
    "Phase 2/NC/P1.NC1": plate("p1"),
    "Phase 2/NC/deep/x.nc": plate("p2", 250),
    "Phase 2/NC/p3.nc1": plate("p3", 300),
    "Phase 2/Drawings/p1.PDF": scan(),
    "Phase 2/Drawings/all.pdf": pdf("Transmittal", "p2|250|Ø18"),
    "Phase 2/bolts.xlsx": b"PK",
    "__MACOSX/._P1.NC1": b"\0\5",
}
TASKS = {"p1-L3": "Phase 2/Drawings/p1.PDF", "p2-L3": "Phase 2/Drawings/all.pdf p2", "p3-L1": None}


def state(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


@pytest.mark.quick
def test_a_zip_is_the_job_that_its_folder_is(arrive, tmp_path):
    (archive := tmp_path / "job.ZIP").write_bytes(zipped(MESSY))
    assert sheets(folder := arrive(MESSY)) == sheets(archive) == TASKS
    assert list(map(contents, load_tasks(project=folder))) == list(map(contents, load_tasks(project=archive)))


@pytest.mark.quick
def test_every_file_has_an_outcome_and_none_is_changed(arrive, command):
    before = state(folder := arrive(MESSY))
    status, out, _ = command("check", folder, "--write-table")
    assert [line.split("  ->  ")[0].strip() for line in out.split("\n") if "->" in line] == sorted(MESSY)
    assert "all.pdf  ->  the drawing of p2; not used: p1" in out
    assert "Tasks: 5, 1 of L1, 3 of L3, 1 of T1." in out
    assert status == 0
    assert state(folder) == before


@pytest.mark.quick
def test_a_zip_beside_its_own_contents_adds_nothing(arrive):
    assert sheets(arrive(MESSY | {"Sent.zip": zipped(MESSY)})) == TASKS


@pytest.mark.quick
@pytest.mark.parametrize("name", ["../out.nc1", "a/../../out.nc1", "/out.nc1", "..\\out.nc1", "C:\\out.nc1"])
def test_an_entry_that_leaves_its_zip_is_refused(arrive, tmp_path, name):
    folder = arrive({"in.zip": zipped({name: plate("p9"), "p1.nc1": plate("p1")})})
    with pytest.warns(UserWarning, match=r"in\.zip/.*out\.nc1: this entry's path leads out of its zip"):
        assert [task.id for task in load_tasks(tier="L1", project=folder)] == ["job-p1-L1"]
    assert len(list(tmp_path.rglob("*.nc1"))) == 1


@pytest.mark.quick
def test_past_the_size_limit_only_the_largest_entries_are_lost(arrive, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MOST_UNPACKED", 10_000)
    folder = arrive({"in.zip": zipped({"big.pdf": bytes(9_990), "p1.nc1": plate("p1")})})
    with pytest.warns(UserWarning, match=r"big\.pdf: cannot be unpacked: .* at most 10,000 bytes"):
        assert len(load_tasks(tier="L1", project=folder)) == 1
    assert not list(tmp_path.rglob("*.pdf"))


def nested(depth):
    return zipped({"z.zip": nested(depth - 1)} if depth else {"p2.nc1": plate("p2")})


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", b"not a zip", "a.zip: cannot be read as a zip"),
        ("a.zip", zipped({"p2.nc1": "ST\n"}), "a.zip/p2.nc1: line 2: the file is cut short"),
        ("a.zip", zipped({"p2.nc1": plate("p2")}).replace(b"p2.nc1", b"p3.nc1", 1), "cannot be unpacked"),
        ("a.zip", nested(3), "at most 3 deep"),
        ("p1.pdf", pdf("p1")[:300], "p1.pdf: cannot be read as a PDF"),
    ],
    ids=["no zip", "bad piece", "bad entry", "too deep", "bad PDF"],
)
def test_a_bad_file_is_named_and_costs_no_other(arrive, name, content, cause):
    with pytest.warns(UserWarning, match=cause):
        assert [
            t.id for t in load_tasks(tier="L1", project=arrive({name: content, "p1.nc1": plate("p1")}))
        ] == ["job-p1-L1"]


@pytest.mark.quick
def test_links_in_a_zip_and_pipes_are_not_read(arrive):
    (link := zipfile.ZipInfo("p2.nc1")).external_attr = 0o120777 << 16
    folder = arrive({"a.zip": zipped({link: "p1.nc1"}), "p1.nc1": plate("p1")})
    os.mkfifo(folder / "p3.nc1")
    outcomes = read_project(folder).ledger.outcomes
    assert outcomes["a.zip/p2.nc1"] == "passed over: it is a link"
    assert outcomes["p3.nc1"] == "passed over: it is no plain file"


@pytest.mark.quick
def test_a_zip_with_no_piece_says_why(tmp_path):
    (archive := tmp_path / "a.zip").write_bytes(zipped({"../p1.nc1": plate("p1")}))
    with pytest.raises(InputError, match=r"the zip holds no \.nc1 or \.nc file, and no STEP .*leads out"):
        load_tasks(project=archive)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("p1_RevA.nc1", "p1_RevB.nc1"),
        ("p1 - Rev 9.nc1", "p1 (rev.10).nc1"),
        ("p1_R0.nc1", "p1_r1.nc1"),
        ("Rev 1/nc/p1.nc1", "Revision 02/p1.nc1"),
        ("_Superseded/p1.nc1", "p1.nc1"),
    ],
)
def test_only_the_current_revision_is_a_task(arrive, old, new):
    folder = arrive({old: plate("p1", 200), new: plate("p1", 210)})
    assert [(task.id, task.pieces[0].length) for task in load_tasks(tier="L1", project=folder)] == [
        ("job-p1-L1", 210)
    ]
    assert read_project(folder).ledger.outcomes[old] == f"left out for {new}, the current revision of p1"


@pytest.mark.quick
@pytest.mark.parametrize(
    "names",
    [
        ("a/p1.nc1", "b/p1.nc1"),
        ("p1_RevB.nc1", "p1_Rev0.nc1"),
        ("p1.nc1", "p1_RevA.nc1"),
        ("R1.nc1", "R2.nc1"),
    ],
)
def test_two_pieces_with_one_mark_are_both_kept_and_named(arrive, names):
    folder = arrive({names[0]: plate("p1", 200), names[1]: plate("p1", 210), "s.pdf": pdf("p1|200")})
    with pytest.warns(UserWarning, match="2 different pieces have the mark p1"):
        assert [task.tier for task in load_tasks(tier="L1", project=folder)] == ["L1", "L1"]


@pytest.mark.quick
def test_a_long_load_shows_its_progress(arrive, monkeypatch, capsys):
    from tqdm import tqdm

    monkeypatch.setattr("tqdm.tqdm", lambda *items, **options: tqdm(*items, **options | {"delay": 0}))
    load_tasks(project=arrive(MESSY))
    out, err = capsys.readouterr()
    assert not out
    assert "0/3 [00:00<?, ? NC1 files/s]" in err
