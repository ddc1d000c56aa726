"""The fairness check fails when a sheet is unfair."""

from dataclasses import replace
from functools import cache

import pytest

from steelenv.drawings.face_dimensions import FaceDimensioner
from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.figure import Pen
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import Box
from steelenv.drawings.pdf import pdf
from steelenv.drawings.sheets import part_sheet
from steelenv.drawings.styles import STYLES
from steelenv.families.modelling.fairness.check import require_fair
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.jobs.generator.alterations import opposite
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.orders import order_of
from steelenv.jobs.generator.package import Package
from steelenv.jobs.likeness import has_clear_hand
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.assembly import Assembly
from steelenv.steel.contour import Contour
from steelenv.steel.corners import Corner, rounded
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Section
from test_tasks.fixture_pieces import PIECES

frame = cache(lambda: generate(1, 4))
styles = pytest.mark.parametrize("style", STYLES)


def beam(*flange_holes):
    """Coped at one end, with two holes in its web there."""
    piece = Piece.stock("w1", PIECES["b5"].section, 3048)
    top, half = piece.section.depth, piece.section.width / 2
    cope = [(3048, top), (101.6, top), (101.6, top - 25.4, -12.7), (88.9, top - 38.1), (0, top - 38.1)]
    holes = tuple(Hole(50.8, round(top - down, 4), 17.46) for down in (76.2, 152.4))
    piece = piece.edit("web", outline=Contour.of([(0, 0), (3048, 0), *cope]), holes=holes)
    return piece.edit("top flange", outline=Contour.rectangle(101.6, -half, 3048, half), holes=flange_holes)


def sheet_of(piece, style="harbor"):
    return part_sheet(order_of(frame(), style), [piece])


def check(sheet, piece):
    require_fair(pdf([sheet]), [sheet], [piece], shared_sandbox("full"))


@styles
def test_a_whole_sheet_is_fair(style):
    piece = beam(Hole(914.4, 28.575, 14.29))
    check(sheet_of(piece, style), piece)


@styles
def test_a_dimension_that_is_not_printed(style):
    for number in range(len(sheet_of(beam(), style).indexes["w1"].spans)):
        sheet = sheet_of(beam(), style)
        sheet.figure.texts.remove(sheet.indexes["w1"].spans[number].text)
        with pytest.raises(UnfairError, match="nothing is printed"):
            check(sheet, beam())


@pytest.mark.parametrize("number", range(6))
def test_a_dimension_that_was_never_made(number):
    sheet = sheet_of(beam())
    spans = sheet.indexes["w1"].spans
    assert len(spans) == 6
    sheet.figure.texts.remove(spans.pop(number).text)
    with pytest.raises(UnfairError, match="no dimension reaches"):
        check(sheet, beam())


@styles
def test_a_drawing_that_is_11_8_mm_off_its_nc1(style):
    drawn, key = (beam(Hole(x, 28.575, 14.29)) for x in (914.4, 914.4 + 11.8))
    with pytest.raises(UnfairError, match=r"hole_positions: .* 11\.80 mm off"):
        check(sheet_of(drawn, style), key)


def flange_cut_level_with_the_cope():
    piece = beam()
    half, web = piece.section.width / 2, piece.section.web_thickness / 2
    cut = [Corner(101.6, half), Corner(101.6, web, 12.7), Corner(0, web)]
    outline = rounded([Corner(0, -half), Corner(3048, -half), Corner(3048, half), *cut])
    return piece.edit("bottom flange", outline=outline)


@styles
def test_a_cut_needs_its_own_dimension_though_another_lies_level_with_it(style, monkeypatch):
    piece = flange_cut_level_with_the_cope()
    check(sheet_of(piece, style), piece)
    monkeypatch.setattr(DrawnFace, "cuts_through", lambda web, _: [corner.x for corner in web.corners])
    with pytest.raises(UnfairError, match="a cut in the bottom flange has no dimension for its length"):
        check(sheet_of(piece, style), piece)


@pytest.mark.parametrize("left_out", range(3))
def test_each_notch_needs_a_depth_though_the_others_are_as_deep(left_out, monkeypatch):
    piece, stations = beam(), (2400, 1200, 700)
    half = piece.section.width / 2
    u = [(12.7, 0, 0), (12.7, 25.4, 12.7), (-12.7, 25.4, 12.7), (-12.7, 0, 0)]
    notches = [Corner(x + along, half - down, radius) for x in stations for along, down, radius in u]
    corners = [Corner(0, -half), Corner(3048, -half), Corner(3048, half), *notches, Corner(0, half)]
    piece = piece.edit("bottom flange", outline=rounded(corners))
    check(sheet_of(piece), piece)
    dimension = FaceDimensioner._dimension_notch_depth

    def all_but_one(face, arc):
        if round(arc.centre.real) != stations[left_out]:
            dimension(face, arc)

    monkeypatch.setattr(FaceDimensioner, "_dimension_notch_depth", all_but_one)
    with pytest.raises(UnfairError, match="a cut in the bottom flange has no dimension for its depth"):
        check(sheet_of(piece), piece)


def test_the_values_come_from_the_pdf_and_not_from_the_index():
    sheet = sheet_of(beam())
    (label,) = (span.text for span in sheet.indexes["w1"].spans if span.text.words == "4")
    label.runs = typeset("5", STYLES["harbor"]).runs
    with pytest.raises(UnfairError, match="outline_shape"):
        check(sheet, beam())


def test_a_run_of_equal_steps_places_no_other_hole():
    """Half the sum of the run's four stations is the last hole's, and was once taken for the run's middle."""
    holes = tuple(Hole(round(x * 25.4, 4), 152.4, 14.29) for x in (20, 21.5, 23, 24.5, 44.5))
    piece = beam().edit("web", holes=holes)
    sheet = sheet_of(piece)
    assert any(len(span.stations) == 4 for span in sheet.indexes["w1"].spans)
    check(sheet, piece)


@pytest.mark.parametrize("change", [{"diameter": 15.88}, {"q": 31.75}, {"travel": 6.35}])
def test_a_hole_that_is_a_little_unlike_its_key(change):
    """Only a reading that is the key in every number may go ungraded."""
    hole = Hole(914.4, 28.575, 14.29)
    with pytest.raises(UnfairError, match="not solved"):
        check(sheet_of(beam(hole)), beam(replace(hole, **change)))


def mended_sheet_of(piece, style="harbor"):
    return part_sheet(Package(frame(), style, is_fresh=True).order, [piece])


def test_the_middle_notch_of_three_in_a_plates_end_needs_an_extension_line():
    section = Section.plate("PL1X24", 609.6, 25.4)
    u = [(0, 19.05, 0), (76.2, 19.05, 19.05), (76.2, -19.05, 19.05), (0, -19.05, 0)]
    notches = [Corner(x, line + up, radius) for line in (558.8, 304.8, 50.8) for x, up, radius in u]
    outline = rounded([Corner(0, 0), Corner(635, 0), Corner(635, 609.6), Corner(0, 609.6), *notches])
    piece = Piece.stock("p1", section, 635).edit("plate", outline=outline)
    with pytest.raises(UnfairError, match="a cut in the plate has no dimension for its length"):
        check(sheet_of(piece), piece)
    check(mended_sheet_of(piece), piece)


@styles
def test_labels_keep_out_of_a_large_hole(style):
    piece = beam().edit("web", holes=(Hole(1524, 152.4, 76.2),))
    sheet = mended_sheet_of(piece, style)
    centre = sheet.indexes["w1"].call_outs[0].view.on_sheet((1524, 0, 152.4))
    assert any(box.contains(Box.around(centre)) for box in sheet.figure.reserved)
    check(sheet, piece)


def test_a_hole_under_a_label():
    sheet = sheet_of(beam())
    (call_out,) = sheet.indexes["w1"].call_outs
    sheet.figure.write(
        typeset("(TYP)", STYLES["harbor"]), call_out.view.on_sheet((50.8, 0, call_out.holes[0].q))
    )
    with pytest.raises(UnfairError, match="a label hides the hole"):
        check(sheet, beam())


def test_a_section_that_the_catalogue_lacks():
    piece = replace(beam(), section=replace(beam().section, name="W12X15.5"))
    with pytest.raises(UnfairError, match=r"W12X15\.5"):
        check(sheet_of(piece), piece)


def test_a_gauge_with_no_side_does_not_fix_the_hand():
    piece, order = beam(Hole(914.4, 28.575, 14.29)), order_of(frame(), "harbor")
    sheet = part_sheet(replace(order, style=replace(order.style, sides=("", "", ""))), [piece])
    with pytest.raises(UnfairError, match="nothing fixes the hand"):
        check(sheet, piece)


def test_a_channel_with_no_end_view_and_no_line_type_does_not_fix_the_hand():
    piece = Piece.stock("m1", PIECES["c1"].section, 1828.8).edit("web", holes=(Hole(76.2, 50.8, 17.46),))
    sheet = sheet_of(piece)
    check(sheet, piece)
    # With no end view, the type of the flanges' lines still tells which way they point.
    sheet.indexes["m1"].views[:] = [
        view for view in sheet.indexes["m1"].views if view.projection != "section"
    ]
    check(sheet, piece)
    for stroke in sheet.figure.strokes:
        if stroke.pen in (Pen.OUTLINE, Pen.HIDDEN):
            stroke.pen = Pen.THIN
    with pytest.raises(UnfairError, match="no view fixes the hand"):
        check(sheet, piece)


@styles
def test_a_sheet_of_the_other_hand(style):
    piece = next(piece for piece in frame().pieces if piece.kind == "angle" and has_clear_hand(piece))
    with pytest.raises(UnfairError, match="not solved"):
        check(sheet_of(opposite(Assembly("", "", piece)).main, style), piece)


def test_a_set_that_lacks_its_latest_issue():
    package = Package(frame())
    document = next(document for document in package.documents.values() if document.kind == "set")
    pieces, sheets = [package.pieces[document.marks[0]]], package.sheets(document.name)
    require_fair(pdf(sheets), sheets, pieces, shared_sandbox("full"))
    issues = (sheet for sheet in sheets if any(index.notes for index in sheet.indexes.values()))
    sheets.remove(max(issues, key=lambda sheet: sheet.revision.words.replace("A", "-")))
    with pytest.raises(UnfairError, match="not solved"):
        require_fair(pdf(sheets), sheets, pieces, shared_sandbox("full"))
