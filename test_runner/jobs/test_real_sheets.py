"""Sheets that are lettered as real shops letter them, and that have the faults that real ones have."""

import io

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from steelenv.jobs.intake.checks import findings
from steelenv.jobs.intake.figures import lengths_in
from steelenv.jobs.intake.section_names import SECTION_NAME, is_name_of
from steelenv.jobs.project import read_project
from steelenv.nc1.writer import format_nc1
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.inches import INCH
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Section
from test_runner.jobs.lettered import BEAM, SIZES, coped_beam, raised, sheet, stacked
from test_runner.jobs.shop import beam, pdf, plate, scan, sheets
from test_verifier.nc1_text import nc1

pytestmark = pytest.mark.quick


def beam_sheet(changes=None, extra=(), **options):
    """Return the sheet of `coped_beam`, with other words in some labels and with some labels more."""
    labels = [((changes or {}).get(name, words), *place) for name, (words, *place) in BEAM.items()]
    return sheet([*labels, *extra], **options)


def warnings_of(folder):
    project = read_project(folder)
    assert not project.jobs[0].intake.unsettled
    return project.warnings()


def test_stacked_and_run_together_fractions_are_read(arrive, command):
    files = {}
    for mark, fraction, length, holes in (
        ("B71", stacked, "W12X26 x 9'-1 3/16", '2 ~ 15/16"Ø'),
        ("B72", raised, "1-W12x26x9-1 3/16", "2-15/16 DIA HOLES"),
    ):
        labels = [(length, 500, 480), (holes, 170, 320), (f"ONE BEAM {mark}", 550, 250)]
        files[f"{mark}.pdf"] = sheet(labels, fraction=fraction)
        header = ("W12X26", "I", 2773.36, 309.88, 164.85, 9.65, 5.84, 0)
        files[f"{mark}.nc1"] = nc1(header, "BO\n  v 50.8u 230 23.81\n  v 50.8u 153.8 23.81", mark=mark)
    assert "9-13/16" in pdfium.PdfDocument(files["B72.pdf"])[0].get_textpage().get_text_range().replace(
        " ", ""
    )
    status, out, _ = command("check", folder := arrive(files))
    assert (status, sheets(folder)) == (0, {"B71-L3": "B71.pdf", "B72-L3": "B72.pdf"})
    assert "B72.pdf: its text has no dimensions of holes or cuts" in out


@pytest.mark.parametrize("fraction", [stacked, raised])
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_sound_sheet_is_checked_in_full_however_it_is_turned(arrive, fraction, turn):
    folder = arrive({"B1200.nc1": coped_beam(), "B1200.pdf": beam_sheet(fraction=fraction, turn=turn)})
    intake = read_project(folder).jobs[0].intake
    assert set(intake.matches[0].sheet.text.lines.split("\n")) == {words for words, *_ in BEAM.values()}
    assert findings(intake) == []


@pytest.mark.parametrize("name", SIZES)
def test_an_error_of_an_eighth_is_caught(arrive, name):
    for error in (1 / 8, -1 / 8):
        folder = arrive({"B1200.nc1": coped_beam({name: error}), "B1200.pdf": beam_sheet(fraction=raised)})
        assert warnings_of(folder)


def test_a_warning_gives_both_figures(arrive):
    assert warnings_of(
        arrive({"B1200.nc1": coped_beam({"cope length": 1 / 8}), "B1200.pdf": beam_sheet()})
    ) == [
        'B1200.nc1 against B1200.pdf: the NC1 has a cut at 3 1/4" (82.55 mm) from the far end, '
        'and the sheet has 3 1/8" (79.38 mm).'
    ]


@pytest.mark.parametrize(
    ("changes", "rivals"),
    [
        ({"length": 1 / 8}, [("9'-1 5/16", 550, 560)]),
        ({"cope length": -1 / 8}, [("3", 500, 100), ("2 5/16", 525, 100)]),
        ({"first station": 1 / 8}, [("1 7/8", 160, 260), ("(FOR a17)", 185, 260)]),
        ({"cope depth": 1 / 8}, [("1 3/8", 700, 100)]),
        ({"web holes": -1 / 8}, [("p15", 500, 114), ('4 ~ 13/16"Ø', 500, 100)]),
    ],
    ids=["overall length", "in a section", "for a fitting", "on the other axis", "a fitting's holes"],
)
def test_a_figure_that_belongs_to_something_else_hides_no_error(arrive, changes, rivals):
    assert warnings_of(arrive({"B1200.nc1": coped_beam(), "B1200.pdf": beam_sheet(extra=rivals)})) == []
    assert warnings_of(arrive({"B1200.nc1": coped_beam(changes)}))


def test_one_dimension_serves_both_walls_and_leaves_no_weld_size_in_doubt(arrive):
    labels = [("HSS6X6X3/8 x 8'-4", 550, 525), ("C1", 400, 470), ("4'-2", 500, 300), ('13/16"Ø', 620, 320)]
    labels += [("7/16", 130, 400, 90), ("5/16", 700, 100, 90)]
    tube = Piece.stock("C1", lookup_shape("HSS6X6X3/8"), 100 * INCH)
    for wall in ("top wall", "bottom wall"):
        tube = tube.edit(wall, holes=(Hole(50 * INCH, 7 / 16 * INCH, 13 / 16 * INCH),))
    assert warnings_of(arrive({"C1.nc1": format_nc1(tube), "C1.pdf": sheet(labels)})) == []


def test_running_dimensions_may_start_at_a_fittings_face(arrive):
    from_the_clip = beam_sheet({"first station": "2 1/4", "flange station": "4'-7"}, [("1/2", 120, 480)])
    assert warnings_of(arrive({"B1200.nc1": coped_beam(), "B1200.pdf": from_the_clip})) == []
    assert warnings_of(arrive({"B1200.nc1": coped_beam({"flange station": 1 / 8})}))


@pytest.mark.parametrize(
    ("labels", "is_warned_of"),
    [
        ([('13/16"Ø', 900, 100)], True),
        ([('HOLES: 13/16"Ø U.N.O.', 900, 100)], False),
        ([("OPEN HOLES", 900, 116), ('13/16"Ø', 910, 100)], False),
        ([('13/16"Ø', 900, 114), ("UNLESS NOTED", 900, 100)], False),
        ([('3/4"Ø x 6 1/4 WEDGE ANCHOR', 900, 100)], False),
        ([("4", 800, 100), ("3/4 DIA", 850, 100), ("EXPANSION ANCHORS", 950, 100)], False),
        ([("STUD_3/4-DIA", 900, 100), ("STUD 3/4 DIA", 900, 50)], False),
    ],
    ids=["call-out", "default", "title block", "two lines", "anchor", "bill", "stud"],
)
def test_a_default_hole_or_an_anchor_is_not_the_pieces_hole(arrive, labels, is_warned_of):
    folder = arrive({"B1200.nc1": coped_beam(), "B1200.pdf": beam_sheet(extra=labels)})
    assert bool(warnings_of(folder)) == is_warned_of


def test_holes_with_no_call_out_have_the_default_size(arrive):
    drawing = beam_sheet(
        {"web holes": "", "flange holes": '2 ~ 1 1/16"Ø'}, [("HOLES", 900, 116), ("15/16", 910, 100)]
    )
    assert warnings_of(arrive({"B1200.nc1": coped_beam({"flange holes": 1 / 8}), "B1200.pdf": drawing})) == []


@pytest.mark.parametrize(
    ("mark", "name", "printed"),
    [
        ("B1200", "1200B", "B1200"),
        ("1200B", "1200B", "B1200"),
        ("B1200", "scan7", "1200B"),
        ("1200B", "J4 B1200", "B1200"),
    ],
)
def test_a_mark_is_matched_either_way_round(arrive, mark, name, printed):
    folder = arrive({"a.nc1": coped_beam(mark=mark), f"{name}.pdf": beam_sheet({"mark": printed})})
    assert sheets(folder) == {f"{mark}-L3": f"{name}.pdf"}


def test_a_mark_turned_round_is_not_taken_from_the_piece_that_has_it(arrive):
    folder = arrive({"a.nc1": beam("B1200"), "b.nc1": beam("1200B", 900), "1200B.pdf": scan()})
    assert sheets(folder) == {"B1200-L1": None, "1200B-L3": "1200B.pdf"}


@pytest.mark.parametrize("name", ["B1200.pdf", "scan7.pdf"])
@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({"length": "W12X22 x 9'-1 3/16"}, {}, "names W12X22, and not W12X26"),
        ({"length": "W12X262 x 9'-1 3/16"}, {}, "names W12X262, and not W12X26"),
        ({"length": "9'-1 3/16"}, {}, "names no section"),
        ({}, {"width": 800}, "is cut off by the edge of its page"),
        ({}, {"has_steel": False}, "has no member drawn on it"),
        ({}, {"has_steel": False, "turn": 90}, "has no member drawn on it"),
    ],
)
def test_a_sheet_that_does_not_show_the_piece_is_no_task(arrive, name, changes, options, cause):
    folder = arrive({"B1200.nc1": coped_beam(), name: beam_sheet(changes, **options)})
    assert sheets(folder) == {"B1200-L1": None}
    assert read_project(folder).ledger.outcomes["B1200.nc1"] == f"B1200: L1, since {name} {cause}"


def test_a_sheet_with_a_fellows_mark_is_no_task_though_the_job_lacks_that_piece(arrive):
    folder = arrive({"B1200.nc1": coped_beam(), "B1200.pdf": beam_sheet({"mark": "1207B"})})
    assert read_project(folder).ledger.outcomes["B1200.nc1"].endswith("names 1207B, and not it")
    assert sheets(arrive({"B1200.pdf": beam_sheet({"mark": "A992"})})) == {"B1200-L3": "B1200.pdf"}


@pytest.mark.parametrize(
    ("labels", "is_a_task"),
    [
        ([(f"B120{number}", 100 * number, 700) for number in range(1, 6)], False),
        ([("9'-1 3/16", 550, 560), ("HSS6X6X1/4", 100, 700)], False),
        ([("9'-1 3/16", 550, 560), ("ROOF FRAMING PLAN", 100, 700)], False),
        ([("9'-1 3/16", 550, 560), ("CMU WALL", 100, 700)], False),
        ([("9'-1 3/16", 550, 560), ("SEE ROOF FRAMING PLAN", 100, 700)], True),
        ([("LENGTH", 650, 560), ("9'-1 3/16", 650, 525), ("PL3/8X4", 100, 700)], True),
    ],
    ids=["other marks", "other steel", "a title", "a wall", "a reference", "a bill"],
)
def test_an_erection_drawing_is_no_sheet_though_the_job_has_only_one_of_its_pieces(arrive, labels, is_a_task):
    folder = arrive({"B1200.nc1": coped_beam(), "E6.pdf": beam_sheet({"length": "W12X26"}, labels)})
    assert ("B1200-L3" in sheets(folder)) == is_a_task


@pytest.mark.parametrize("main", ["F1", "a1"])
def test_a_frames_sheet_is_only_its_main_members(arrive, main):
    bill = [("LENGTH", 900, 130), (main, 700, 115), ("a2", 700, 100), ("900", 900, 115), ("400", 900, 100)]
    bill += [("L100X100X10", 760, 115), ("L100X100X10", 760, 100)]
    lengths = {main: 900, "a2": 400}
    files = {f"{m}.nc1": nc1(("L100X100X10", "L", lengths[m], 100, 100, 10, 10, 0), mark=m) for m in lengths}
    folder = arrive(files | {"x.pdf": sheet([("900", 590, 525), *bill])})
    assert sheets(folder) == {f"{main}-L3": "x.pdf", "a2-L1": None}


def test_a_cut_off_sheet_still_supersedes_and_the_table_may_take_it(arrive):
    drawings = {"B1200_Rev1.pdf": beam_sheet(), "B1200_Rev2.pdf": beam_sheet(width=1040)}
    assert sheets(arrive({"B1200.nc1": coped_beam()} | drawings)) == {"B1200-L1": None}
    folder = arrive({"steelenv-matches.csv": "nc1,drawing\nB1200.nc1,B1200_Rev2.pdf"})
    assert "the sheet is cut off" in warnings_of(folder)[0]


def test_a_sheet_that_is_placed_as_a_form_is_read_where_it_lands(arrive):
    def placed(scale):
        with pdfium.PdfDocument(beam_sheet()) as source, pdfium.PdfDocument.new() as document:
            form = source.page_as_xobject(0, document).as_pageobject()
            form.transform(pdfium.PdfMatrix().scale(scale, scale))
            page = document.new_page(612, 612)
            page.insert_obj(form)
            page.gen_content()
            document.save(file := io.BytesIO())
        return file.getvalue()

    assert warnings_of(arrive({"B1200.nc1": coped_beam(), "B1200.pdf": placed(0.5)})) == []
    assert sheets(arrive({"B1200.pdf": placed(0.7)})) == {"B1200-L1": None}


def recognised_scan():
    page = Canvas(file := io.BytesIO(), (600, 400))
    page.drawImage(ImageReader(Image.new("L", (6, 4), 200)), 0, 0, 600, 400)
    page.drawString(50, 200, "B1200 W12X28 x 9'-7")
    page.save()
    return file.getvalue()


@pytest.mark.parametrize(
    ("drawing", "cause"),
    [
        (scan, "it has no text"),
        (
            lambda: sheet([("APPROVED 12/03/26", 900, 100), ("2", 900, 50)]),
            "its figures cannot be read as text",
        ),
        (recognised_scan, "its figures cannot be read as text"),
    ],
    ids=["scan", "only a stamp is text", "recognised text"],
)
def test_text_that_cannot_be_read_is_not_checked(arrive, command, drawing, cause):
    status, out, _ = command("check", arrive({"B1200.nc1": coped_beam(), "B1200.pdf": drawing()}))
    assert status == 0
    assert out.startswith(f"Not checked:\n  B1200.nc1 against B1200.pdf: {cause}\n")


def test_the_check_lists_what_needs_action_first_and_counts_the_rest(arrive, command):
    files = {f"p{n}.nc1": plate(f"p{n}", 200 + n) for n in range(12)} | {
        "torn.nc1": "torn",
        "x.pdf": pdf("Dear Sir"),
    }
    files |= {f"p{n}.pdf": pdf(f"p{n}|{200 + n}|50|30|Ø18") for n in range(12)} | {
        "p3.pdf": pdf("p3|250|50|30|Ø18")
    }
    files |= {"p4.pdf": pdf("p4|204|PL12"), "steelenv-matches.csv": "nc1,drawing,tier\np5.nc1,,L1"}
    out = command("check", folder := arrive(files))[1]
    titles = [line for line in out.split("\n") if line.endswith(":")]
    assert titles[:3] == ["Refused:", "Warnings:", "Pieces with no sheet:"]
    assert "  p4.nc1: p4.pdf names PL12, and not PL10\n" in out
    assert "  keys: 12\n  sheets: 10\n  refused: 1\n  not used: 3\n  steelenv-matches.csv: the table" in out
    assert "p7" not in out
    assert command("check", folder, "--all")[1].count("  ->  ") == len(files)


@pytest.mark.parametrize(
    ("text", "inches"),
    [
        ("22'-1 9/16", 265.5625),
        ("9-1 3/16", 109.1875),
        ("1-4", 16),
        ("0-0 3/4", 0.75),
        ("44-3/4", 44.75),
        ("3'", 36),
        ("1'-0\"", 12),
    ],
)
def test_a_length_in_feet_and_inches(text, inches):
    assert lengths_in(text, is_metric=False) == [pytest.approx(inches * INCH)]


@pytest.mark.parametrize(
    ("text", "section", "is_same"),
    [
        ("1-W12x26x9-1", "W12X26", True),
        ("W310X39", "W12X26", True),
        ("HSS5X3X.313 x 11", "HSS5X3X5/16", True),
        ("HSS5X3X3/8", "HSS5X3X5/16", False),
        ("L3 1/2x3x1/4x1-0", "L3-1/2X3X1/4", True),
        ("HE 200 A", "HEA200", True),
        ("HE200B", "HEA200", False),
        ("254x146x31 UB", "UB254X146X31", True),
        ("PL1/2X16 1/8 x 2'-1", "PL12.7", True),
        ("1/2 THK", "PL12.7", True),
        ("PL3/8X12", "PL12.7", False),
    ],
)
def test_a_section_is_known_in_any_spelling(text, section, is_same):
    own = Section.plate(section, 300, 12.7) if section.startswith("PL") else lookup_shape(section)
    assert is_name_of(SECTION_NAME.search(text)[0], own) == is_same
