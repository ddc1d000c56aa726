"""Which sheet is whose: by name, by text, and by the user's table."""

import csv
import os
import shutil
import time

import pypdfium2 as pdfium
import pytest

from steelenv import load_tasks
from steelenv.contract.tasks import DRAWING
from steelenv.families.modelling.folders import project_sources
from steelenv.jobs.project import read_project
from test_runner.jobs.shop import beam, pdf, plate, scan, sheets, zipped

PAIR = {"nc/p1.nc1": plate("p1"), "nc/p12.nc1": plate("p12", 250)}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("pdfs", "found"),
    [
        ({"P1.PDF": scan()}, "P1.PDF"),
        ({"p1 - PLATE - Rev 0.pdf": scan()}, "p1 - PLATE - Rev 0.pdf"),
        ({"2291-p1.pdf": scan()}, "2291-p1.pdf"),
        ({"p1-p12.pdf": scan()}, None),
        ({"a/p1.pdf": scan(), "b/p1.pdf": scan(1)}, None),
        ({"a/p1.pdf": scan(), "b/p1.pdf": scan()}, "a/p1.pdf"),
        ({"a/p1.pdf": scan(), "nc/p1.pdf": scan(1)}, "nc/p1.pdf"),
        ({"p1_Rev1.pdf": scan(), "p1_Rev2.pdf": scan(1)}, "p1_Rev2.pdf"),
        ({"p1_RevB.pdf": scan(), "p1_Rev0.pdf": scan(1)}, None),
        ({"void/p1.pdf": scan()}, None),
        ({"p1.pdf": scan(), "x.pdf": pdf("p1|200")}, "p1.pdf"),
        ({"p1.pdf": pdf("p12|250"), "x.pdf": pdf("p1|200")}, "x.pdf"),
        ({"x.pdf": pdf("p12|250", "MARK: p1|200")}, "x.pdf p2"),
        ({"x.pdf": pdf("P1|200", "P12|250")}, "x.pdf p1"),
        ({"x.pdf": pdf("2-p1|PL10")}, "x.pdf"),
        ({"x.pdf": pdf("p1|200|Ø18|goes next to p12")}, "x.pdf"),
        ({"x.pdf": pdf("p1|200", "p1|210|PL10")}, None),
        ({"x.pdf": pdf("p11|p1a|200")}, None),
        ({"RFI p1.pdf": pdf("Is p1 galvanised?")}, None),
        ({"cut list.pdf": pdf("p1 PL10 200|p12 PL10 250")}, None),
        ({"x.pdf": pdf("SHIPPING LIST|p1 PL10 200|p7 PL10 250")}, None),
        ({"p1-2.pdf": scan(), "p1.1.pdf": scan(), "p1_2.pdf": scan()}, None),
        ({"p1 mill cert.pdf": scan()}, None),
        ({"p1 query.pdf": scan(), "x.pdf": pdf("p1|200")}, "x.pdf"),
        ({"p1 to p9.pdf": pdf("p1|200", "p9|400")}, "p1 to p9.pdf p1"),
        ({"nc/p1_RevA.pdf": scan(), "b/p1_RevB.pdf": scan(1)}, "b/p1_RevB.pdf"),
        ({"p1_RevA.pdf": pdf("p1|200"), "p1 PLATE RevB.pdf": scan(1)}, "p1 PLATE RevB.pdf"),
        ({"p1_RevA.pdf": scan(), "p1_RevB.pdf": b"torn"}, None),
        ({"p1.pdf": b"torn", "x.pdf": pdf("p1|200")}, "x.pdf"),
        ({"Superseded drawings/p1.pdf": scan(), "old.zip": zipped({"p1.pdf": scan()})}, None),
        ({"Old Mill Road/p1.pdf": scan()}, "Old Mill Road/p1.pdf"),
        ({"B1.pdf": pdf("B1 IPE200 3000|p1 PL10 200|Ø18")}, None),
        ({"B1.pdf": pdf("B1 W12X26 3000|p1 PL10 200|p12 PL10 250|Ø18")}, None),
    ],
)
def test_the_sheet_of_p1(arrive, pdfs, found):
    tasks = sheets(arrive(PAIR | pdfs))
    assert {name: sheet for name, sheet in tasks.items() if name.startswith("p1-")} == {
        "p1-L3" if found else "p1-L1": found
    }


def skipping(name):
    return {"steelenv-matches.csv": f"nc1,drawing,tier\n{name},,skip"}


JOBS = {
    "a skipped piece keeps its sheet": (
        {"b1.nc1": plate("b1"), "a/B1.nc1": beam("B1"), "c/b1.pdf": scan()} | skipping("b1.nc1"),
        {"B1-L1": None},
    ),
    "a skipped member keeps its assembly": (
        {"p1.nc1": plate("p1"), "B1.nc1": beam("B1"), "x.pdf": pdf("B1 IPE200 3000|p1 200|Ø18|Ø22")}
        | skipping("B1.nc1"),
        {"p1-L1": None},
    ),
    "a skipped revision still supersedes": (
        {"p1_RevA.nc1": plate("p1"), "p1_RevB.nc1": plate("p1", 210)} | skipping("p1_RevB.nc1"),
        {},
    ),
    "a skipped old revision has no claim": (
        {"p1_RevA.nc1": plate("p1"), "p1_RevB.nc1": plate("p1", 210), "p1.pdf": scan()}
        | skipping("p1_RevA.nc1"),
        {"p1-L3": "p1.pdf"},
    ),
    "a damaged revision still supersedes": ({"old/p1.nc1": plate("p1"), "p1.nc1": "torn"}, {}),
    "a void piece has no live sheet": ({"void/p1.nc1": plate("p1"), "p1.pdf": scan()}, {"p1-L1": None}),
    "a fitting's namesake is an assembly": (
        {"7.nc1": plate("p1"), "8.nc1": beam("B1"), "7.pdf": pdf("B1 IPE200 3000|p1 200|Ø18|Ø22")},
        {"B1-L3": "7.pdf", "p1-L1": None},
    ),
    "a name from macOS": (
        {
            "p1.nc1": plate("p1"),
            "e\u0301.pdf": scan(),
            "steelenv-matches.csv": "nc1,drawing\np1.nc1,\xe9.pdf",
        },
        {"p1-L3": "e\u0301.pdf"},
    ),
    "a rafter is no revision": (
        {"A-R1.nc1": beam("A-R1"), "A-R2.nc1": beam("A-R2"), "A-R1.pdf": scan(), "A-R2.pdf": scan(1)},
        {"A-R1-L3": "A-R1.pdf", "A-R2-L3": "A-R2.pdf"},
    ),
    "a position overrules a number": (
        {"1.nc1": plate("1"), "2.nc1": plate("2", 250), "1.pdf": pdf("POS 2|250|1 hole Ø18")},
        {"1-L1": None, "2-L3": "1.pdf"},
    ),
    "each folder has the same names": (
        {f"{n}/{name}": f for n in "12" for name, f in (("a.nc1", plate(f"p{n}")), ("a.pdf", scan()))},
        {"p1-L3": "1/a.pdf", "p2-L3": "2/a.pdf"},
    ),
    "the table is in the folder that was zipped": (
        {
            "j.zip": zipped(
                {"j/nc/p1.nc1": plate("p1"), "j/steelenv-matches.csv": "nc1,drawing\nnc/p1.nc1,s.pdf"}
            )
        }
        | {"s.pdf": scan()},
        {"p1-L3": "s.pdf"},
    ),
}


@pytest.mark.quick
@pytest.mark.parametrize("name", JOBS)
def test_whose_sheet_it_is(arrive, name):
    files, found = JOBS[name]
    assert sheets(arrive(files)) == found


@pytest.mark.quick
def test_a_damaged_file_can_be_skipped_and_a_row_for_a_copy_is_named(arrive):
    rows = "nc1,drawing,tier\np2.nc1,,skip\na/p1.nc1,,L1\nb/p1.nc1,s.pdf,L3"
    files = {"a/p1.nc1": plate("p1"), "b/p1.nc1": plate("p1"), "p2.nc1": "torn", "s.pdf": scan()}
    (fault,) = read_project(arrive(files | {"steelenv-matches.csv": rows})).faults
    assert fault.endswith("row 4: b/p1.nc1 is left out: it is the same piece as a/p1.nc1")


@pytest.mark.quick
def test_the_table_keeps_a_name_that_is_not_utf8(arrive, command):
    command("check", folder := arrive({os.fsdecode(b"tr\xe4ger.nc1"): plate("p1")}), "--write-table")
    table = folder.with_name("job.steelenv-matches.csv")
    table.write_bytes(table.read_bytes().replace(b".nc1,,,", b".nc1,,,skip"))
    assert sheets(folder) == {}


@pytest.mark.quick
def test_a_sheet_must_be_of_its_pieces_revision(arrive):
    folder = arrive({"p1_RevB.nc1": plate("p1"), "p1_RevA.pdf": scan()})
    assert (
        read_project(folder).ledger.outcomes["p1_RevB.nc1"]
        == "p1: L1, since p1_RevA.pdf is of another revision"
    )
    assert sheets(arrive({"p1_RevB.pdf": scan(1), "p1_RevC.pdf": scan(2)})) == {"p1-L3": "p1_RevB.pdf"}


@pytest.mark.quick
def test_marks_that_differ_only_in_case_keep_their_own_sheets(arrive):
    folder = arrive(
        {"a/b1.nc1": plate("b1"), "b/B1.nc1": beam("B1"), "c/b1.pdf": scan(), "d/B1.pdf": scan(1)}
    )
    found = {source.pieces[0].mark: source.brief.document for source in project_sources(read_project(folder))}
    assert found == {"b1": "c/b1.pdf", "B1": "d/B1.pdf"}


@pytest.mark.quick
def test_a_number_is_a_mark_only_after_a_word_that_says_so(arrive):
    pieces = {"a.nc1": plate("200", 300), "b.nc1": plate("1001")}
    assert sheets(arrive(pieces | {"x.pdf": pdf("Pos. 1001|200|300")})) == {
        "200-L1": None,
        "1001-L3": "x.pdf",
    }


@pytest.mark.quick
def test_each_kind_of_sheet_gives_its_tiers(arrive):
    bill = "B1 IPE200 3000|p1 PL10 200|p12 PL10 250|Ø18|Ø22"
    folder = arrive(PAIR | {"nc/B1.nc1": beam("B1"), "s.pdf": pdf(bill, "p1|200|p12|250|Ø18")})
    shared = {"B1-L3": "s.pdf p1", "p1-L4": "s.pdf p2", "p12-L4": "s.pdf p2"}
    assert sheets(folder) == shared, "a fitting that is only in the bill is not detailed"
    arrive({"s.pdf": pdf(f"{bill}|p1 PL10|p12 PL10", "p1|200|p12|250|Ø18")})
    assert sheets(folder) == shared | {"B1-L5": "s.pdf p1"}
    assert [piece.mark for piece in load_tasks(tier="L5", project=folder)[0].pieces] == ["B1", "p1", "p12"]


def test_an_agent_gets_only_its_page_of_hundreds_and_always_the_same_bytes(arrive, tmp_path):
    pages = [f"p{number}|{200 + number}" for number in range(300)]
    folder = arrive({"all.pdf": pdf(*pages), "x.nc1": plate("p217", 417)})
    first = load_tasks(project=folder)[0].given[DRAWING]
    assert [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(first)] == [
        "p217\r\n417\r\nPL10"
    ]
    shutil.rmtree(tmp_path / "cache")
    time.sleep(1)  # PDFium stamps a file to the second
    assert load_tasks(project=folder)[0].given[DRAWING] == first


@pytest.fixture
def scans(arrive):
    return arrive(PAIR | {"nc/é.nc1": plate("=cmd", 300), "scans/Scan 1.pdf": scan(3)})


@pytest.mark.quick
@pytest.mark.parametrize(
    ("encoding", "delimiter"),
    [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")],
    ids=["Excel", "EU", "text"],
)
def test_the_table_goes_through_a_spreadsheet_and_settles_the_rest(scans, command, encoding, delimiter):
    assert "Pieces with no sheet: 3" in command("check", scans, "--write-table")[1]
    with (table := scans.with_name("job.steelenv-matches.csv")).open(
        encoding="utf-8-sig", newline=""
    ) as file:
        rows = list(csv.DictReader(file))
    assert [row["mark"] for row in rows] == ["p1", "p12", "'=cmd"]
    rows[0] |= {"drawing": "SCANS\\scan 1.pdf", "pages": "p2-3"}
    rows[2] |= {"drawing": "Scan 1.pdf", "pages": "4", "tier": "l4"}
    with table.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    assert sheets(scans) == {
        "p1-L3": "scans/Scan 1.pdf p2 p3",
        "p12-L1": None,
        "cmd-L4": "scans/Scan 1.pdf p4",
    }

    edited = table.read_bytes()
    assert "it has a table of matches" in command("check", scans, "--write-table")[2]
    assert table.read_bytes() == edited


@pytest.mark.quick
def test_the_table_overrules_names_and_revisions_and_makes_lists(arrive):
    rows = ["nc1,drawing,tier", "p1_RevA.nc1,,L1", "p3.nc1,,skip", "B1.nc1,s.pdf,L5", "p2.nc1,s.pdf,L5"]
    pieces = {"p1_RevA.nc1": plate("p1"), "p1_RevB.nc1": plate("p1", 210), "p2.nc1": plate("p2", 220)}
    others = {
        "p3.nc1": plate("p3"),
        "B1.nc1": beam("B1"),
        "p1.pdf": scan(),
        "B1.pdf": scan(),
        "s.pdf": scan(1),
    }
    folder = arrive(pieces | others | {"steelenv-matches.csv": "\n".join(rows)})
    assert sheets(folder) == {"B1-L3": "B1.pdf", "B1-L5": "s.pdf", "p1-L1": None, "p2-L1": None}
    assert load_tasks(tier="L1", project=folder)[0].pieces[0].length == 200


@pytest.mark.quick
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("p9.nc1,Scan 1.pdf,1", "no sound NC1 file called 'p9.nc1'"),
        ("p12,Scan 1", "no sound PDF called 'Scan 1'"),
        ("p 1 2,,,skip", "no sound NC1 file called 'p 1 2'"),
        ("p12.nc1,gone.pdf,1", "no sound PDF called 'gone.pdf'"),
        ("p12.nc1,,1", "no sound PDF called ''"),
        ("p12.nc1,Scan 1.pdf,5", "'5' names no pages of scans/Scan 1.pdf, whose last is p4"),
        ("p12.nc1,Scan 1.pdf,03-Apr", "write p3 or p3-4"),
        ("p12.nc1;Scan 1.pdf", "is all in one cell"),
        ("p1.nc1,Scan 1.pdf,2", "an earlier row gives nc/p1.nc1 its L3 sheet"),
    ],
)
def test_a_bad_row_is_named_and_costs_no_other(scans, arrive, row, cause):
    arrive({"steelenv-matches.csv": f"nc1,drawing,pages,tier\np1.nc1,Scan 1.pdf,1\n{row}\n"})
    with pytest.warns(UserWarning, match=f"matches.csv: row 3: .*{cause}"):
        tasks = load_tasks(project=scans)
    assert [task.tier for task in tasks if task.kind != "own-sheet"] == ["L3", "L1", "L1"]
