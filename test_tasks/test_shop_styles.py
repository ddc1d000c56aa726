"""These tests draw the styles that have one assembly to a sheet, and read them back."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import pypdfium2 as pdfium
import pytest

from steelenv.drawings.figure import Pen
from steelenv.drawings.lettering import typeset
from steelenv.drawings.pdf import pdf
from steelenv.drawings.shop import captions
from steelenv.drawings.shop.sheet import shop_part_sheet, shop_sheet
from steelenv.drawings.shop_slopes import produced_slope_options
from steelenv.drawings.styles import SHOP_STYLES
from steelenv.families.modelling.fairness.check import read_pieces_back, require_fair
from steelenv.families.modelling.fairness.paper import Paper, UnfairError, millimetres
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package, assembly_document
from steelenv.jobs.likeness import landmarks
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.assembly import Finish
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.inches import INCH, feet_and_inches, sixteenths
from steelenv.steel.piece import Hole, Piece
from test_tasks.layout import layout_faults
from test_tasks.test_sloped_jobs import features

styles = pytest.mark.parametrize("style", SHOP_STYLES)
JUDGE = Path(__file__).parents[1] / "benchmarks" / "judge_sheets.py"


@cache
def frame():
    """Return a job in which one beam has a moment end and, at its other end, narrowed flanges."""
    return generate(5, 6, form="sloped")


@cache
def package(style):
    return Package(frame(), style)


def assembly_with(feature):
    return next(assembly for assembly in frame().assemblies if feature in features(assembly))


def words_on(sheet):
    return [text.words for text in sheet.figure.texts]


def read_back(sheet):
    (reading,) = read_pieces_back(pdf([sheet]), [sheet], list(sheet.indexes))
    return reading


def drilled_angle(leg):
    angle = Piece.stock("a1", lookup_shape("L5X3-1/2X3/8"), 20 * INCH)
    return angle.edit(leg, holes=(Hole(3 * INCH, 2 * INCH, 13 / 16 * INCH),))


def inner_lines(sheet):
    """Return the strokes of an angle's one view that show its outstanding leg's inner surface."""
    index = sheet.indexes["a1"]
    (view,) = index.views
    thickness = index.piece.section.web_thickness
    y = view.on_sheet((0, thickness, thickness)).imag
    strokes = [stroke for stroke in view.strokes if stroke.pen in (Pen.OUTLINE, Pen.HIDDEN)]
    return [stroke for stroke in strokes if sum(abs(point.imag - y) < 0.01 for point in stroke.points) > 1]


@styles
def test_each_assembly_has_its_own_sheet_and_each_fitting_a_part_sheet(style):
    documents = package(style).documents.values()
    assert sorted(mark for each in documents for mark in each.marks) == sorted(package(style).pieces)
    assert {len(each.marks) for each in documents} == {1}
    assert {each.kind for each in documents} == {"assembly", "part"}


@styles
@pytest.mark.parametrize("length", ["7'-1 3/16", "7'-0 13/16", "1 1/16", "11/16", "1'-4"])
def test_figures_that_run_together_are_read_apart(style, length):
    sheet = shop_part_sheet(package(style).order, drilled_angle("leg A"))
    words = length if SHOP_STYLES[style].foot_marks else length.replace("'", "")
    texts = [
        sheet.figure.write(typeset(words, SHOP_STYLES[style], stack=stack), place, way)
        for stack, place, way in ((True, 60 + 700j, 1), (False, 160 + 700j, 1), (True, 260 + 700j, 1j))
    ]
    paper = Paper(pdf([sheet]))
    read = {millimetres(paper.words(text.box, text.direction)) for text in texts}
    assert [feet_and_inches(sixteenths(each)) for each in read] == [length]
    assert " " not in "".join(run.letters for run in texts[0].runs)


@styles
@pytest.mark.parametrize("leg", ["leg A", "leg B"])
def test_an_angle_has_one_view_and_its_hand_is_read_from_a_line(style, leg):
    sheet = shop_part_sheet(package(style).order, drilled_angle(leg))
    assert not read_back(sheet).is_mirrored

    view = sheet.indexes["a1"].views[0]
    lines = inner_lines(sheet)
    y = view.on_sheet((0, 3 / 8 * INCH, 3 / 8 * INCH)).imag
    other_pen = Pen.OUTLINE if any(line.pen is Pen.HIDDEN for line in lines) else Pen.HIDDEN
    sheet.figure.strokes = [stroke for stroke in sheet.figure.strokes if all(stroke is not s for s in lines)]
    with pytest.raises(UnfairError, match="no view fixes the hand"):
        read_back(sheet)
    sheet.figure.line(*(complex(view.on_sheet((x, 0, 0)).real, y) for x in (0, 20 * INCH)), pen=other_pen)
    assert read_back(sheet).is_mirrored


def test_an_unequal_angle_must_say_which_leg_is_in_view():
    sheet = shop_part_sheet(package("juniper").order, drilled_angle("leg A"))
    index = sheet.indexes["a1"]
    index.spans = [span for span in index.spans if span.text.words != "5"]
    with pytest.raises(UnfairError, match="which leg"):
        read_back(sheet)


@styles
def test_a_column_has_rival_lengths_and_elevations(style):
    column = assembly_with("COLUMN")
    sheet = shop_sheet(package(style).order, column)
    words, format_length = words_on(sheet), SHOP_STYLES[style].format_length
    label = words.index(f"{column.main.section.name} x {format_length(sixteenths(column.main.length))}")
    assert millimetres(words[label - 1].removesuffix(" (")) > column.main.length + INCH / 2
    assert sum(each.startswith("EL") and each[-1].isdigit() for each in words) >= 2


def test_a_length_that_a_gusset_pushes_far_off_is_still_read():
    level = Package(generate(25, 2, hollow=True), "juniper")
    column = level.assemblies["C5"]
    reading = read_back(shop_sheet(level.order, column))
    assert reading.piece.length == pytest.approx(column.main.length, abs=INCH / 32)


@styles
def test_a_flush_cut_is_given_only_in_its_part_plans(style):
    beam = assembly_with("cope and flush cuts")
    sheet = shop_sheet(package(style).order, beam)
    index = sheet.indexes[beam.mark]
    assert words_on(sheet).count("FLANGE CUT & CHIP") >= 2
    read_back(sheet)
    index.spans = [span for span in index.spans if span.view not in index.part_views["bottom flange"]]
    with pytest.raises(UnfairError):
        read_back(sheet)


def test_fill_plates_have_a_call_out_of_their_own_beside_the_beams():
    beam = assembly_with("FILL fitting")
    words = words_on(shop_sheet(package("juniper").order, beam))
    rows = len(next(each for each in beam.fittings if each.is_loose).piece.holes)
    assert words[words.index("(WIRE TIE)") + 1].startswith(f"{2 * rows} ~")
    assert words[words.index("(IN BEAM)") - 1].startswith(f"{rows} ~")


@styles
def test_a_slight_slope_has_an_open_triangle_on_its_line_produced(style):
    way = 0.25 - 12j
    figure = next(produced_slope_options([(0j, way)], 1, SHOP_STYLES[style]))
    triangle, line = figure.strokes
    assert line.points == [0, triangle.points[0]]
    assert (line.points[1] / way).imag == pytest.approx(0)
    assert triangle.points[2].real - triangle.points[1].real > 5
    assert [(text.words, text.direction) for text in figure.texts] == [("12", 1j), ("1/4", 1)]


@pytest.mark.parametrize("style", [*SHOP_STYLES, "maple"])
def test_every_style_of_the_shop_split_states_a_copes_radius(style):
    mark = assembly_with("cope and flush cuts").mark
    document = assembly_document(mark, [package(style).assemblies[mark]], details_fittings=False)
    (sheet,) = package(style).draw(document)
    assert "COPE RADIUS" in words_on(sheet)


def test_an_overall_length_takes_in_a_sloping_cap():
    column = package("maple").assemblies[assembly_with("column cut to the roof").mark]
    (sheet,) = package("maple").draw(assembly_document(column.mark, [column], details_fittings=False))
    plates = [each for each in column.fittings if each.role in ("BASE", "CAP")]
    stations = [x for each in plates for x, _, _ in each.pose.place(landmarks(each.piece)[:, :3])]
    assert f"OVERALL {max(stations) - min(stations):.0f}" in words_on(sheet)


@styles
def test_a_braces_mark_points_at_its_steel_and_not_at_a_work_point(style, monkeypatch):
    targets = []
    monkeypatch.setattr(captions, "_point_mark", lambda annotator, block, target, way: targets.append(target))
    for brace in (each for each in frame().assemblies if each.role == "BRACE"):
        shop_sheet(package(style).order, brace)
        assert 0 <= targets.pop()[0] <= brace.main.length


def test_the_bill_lists_field_bolts_and_the_notes_a_finish():
    beam = replace(assembly_with("FILL fitting"), finish=Finish.GALVANIZED)
    assert {"FIELD", "LOOSE", "GALV. A123"} <= set(words_on(shop_sheet(package("granite").order, beam)))


@styles
def test_a_sheet_is_the_same_every_time(style):
    name = f"assemblies/{assembly_with('TAB fitting').mark}"
    assert pdf(package(style).sheets(name)) == pdf(Package(frame(), style).sheets(name))


def require_tidy_and_fair(style, assembly):
    sheets = package(style).sheets(f"assemblies/{assembly.mark}")
    document = pdf(sheets)
    assert list(layout_faults(document)) == [], assembly.mark
    require_fair(document, sheets, [assembly.main], shared_sandbox("full"))


@pytest.mark.slow
@pytest.mark.parametrize(("style", "feature"), [("juniper", "moment end"), ("granite", "cut-back angle")])
def test_a_sheet_is_tidy_and_fair(style, feature):
    require_tidy_and_fair(style, assembly_with(feature))


@pytest.mark.release
@styles
def test_every_kind_of_assembly_is_tidy_and_fair(style):
    firsts = {feature: each for each in reversed(frame().assemblies) for feature in features(each)}
    for assembly in {each.mark: each for each in firsts.values()}.values():
        require_tidy_and_fair(style, assembly)


@pytest.mark.release
def test_the_judge_gets_both_kinds_under_neutral_names(tmp_path):
    (tmp_path / "real").mkdir()
    for assembly in [each for each in frame().assemblies if each.role == "ANGLE"][:3]:
        document = pdf([shop_sheet(package("juniper").order, assembly)])
        (tmp_path / "real" / f"{assembly.mark}.pdf").write_bytes(document)
    (tmp_path / "real" / "damaged.pdf").write_bytes(b"%PDF-")
    with pdfium.PdfDocument.new() as blank:
        blank.new_page(1224, 792)
        blank.save(tmp_path / "real" / "blank.pdf")

    def judge(count):
        options = ["--seed", "1", "--out", tmp_path / "out", "--count", str(count)]
        return subprocess.run(
            [sys.executable, JUDGE, tmp_path / "real", *options], capture_output=True, text=True
        )

    assert "only 3 of the real sheets" in judge(4).stderr
    assert judge(3).returncode == 0
    answers = json.loads((tmp_path / "out" / "answers.json").read_text())
    assert sorted(path.name for path in (tmp_path / "out" / "sheets").iterdir()) == list(answers)
    assert sorted(answer["kind"] for answer in answers.values()) == ["generated"] * 3 + ["real"] * 3
