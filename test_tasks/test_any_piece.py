"""Any piece is drawn and read back, and the read-back fails when a note is missing or wrong."""

import math
from dataclasses import replace

import pytest

from steelenv.drawings.lettering import typeset
from steelenv.drawings.pdf import pdf
from steelenv.drawings.piece_sheet import piece_sheet
from steelenv.drawings.styles import METRIC_STYLE
from steelenv.drawings.units import MILLIMETRES
from steelenv.families.modelling.fairness.check import DrawingReader, grade_reading
from steelenv.families.modelling.fairness.closeness import require_close
from steelenv.families.modelling.fairness.details import details_of
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.families.modelling.fairness.read_back import Reading
from steelenv.families.modelling.own_sheets import draw_own_sheet, try_sheet
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.contour import Bevel, Contour, Side, tidy
from steelenv.steel.piece import Hole, Piece
from steelenv.steel.section import Section
from test_tasks.fixture_pieces import PIECES
from test_tasks.layout import layout_faults


def with_end_bevel(outline, bevel):
    first, second, third, fourth = outline.vertices
    return Contour((first, second, third, replace(fourth, bevels=(bevel,))))


def moment_end():
    """Return a beam whose flanges are set back unequally and bevelled, with an access hole beside each."""
    piece = Piece.stock("m1", PIECES["b12"].section, 2000)
    depth, half, flange = piece.section.depth, piece.section.width / 2, piece.section.flange_thickness
    bevel = Bevel(Side.HIGH, 30, flange - 2)
    for name, x in (("top flange", 12), ("bottom flange", 0)):
        piece = piece.edit(name, outline=with_end_bevel(Contour.rectangle(x, -half, 2000, half), bevel))
    low, high = flange, depth - flange
    top = [(20, depth), (20, high), (50, high, -15), (50, high - 30), (6, high - 30)]
    bottom = [(6, low + 30), (35, low + 30, -12), (47, low + 18), (47, low), (8, low), (8, 0)]
    return piece.edit("web", outline=Contour.of([(2000, 0), (2000, depth), *top, *bottom]))


def short_flange():
    piece = Piece.stock("m2", PIECES["b12"].section, 2000)
    return piece.edit("top flange", outline=Contour.rectangle(25, -60, 2000, 60))


def unlike_walls():
    """Return a tube with a notch and a hole in its far wall only, and an opening in its bottom wall."""
    piece = Piece.stock("w1", PIECES["h4"].section, 900)
    notched = Contour.of([(0, 0), (900, 0), (900, 30), (840, 30), (840, 70), (900, 70), (900, 100), (0, 100)])
    piece = piece.edit("far wall", outline=notched, holes=(Hole(200, 40, 14),))
    return piece.edit("bottom wall", openings=(Contour.rectangle(400, -10, 480, 12),))


def bevelled_disc():
    disc = PIECES["p13"].elements[0].outline
    vertices = (replace(vertex, bevels=(Bevel(Side.LOW, 45, 6),)) for vertex in disc.vertices)
    return replace(PIECES["p13"].edit("plate", outline=Contour(tuple(vertices))), mark="d1")


def two_widths_of_notch():
    wide = [(220, 100), (220, 70, -20), (180, 70), (180, 100)]
    narrow = [(90, 100), (90, 70, -10), (70, 70), (70, 100)]
    outline = Contour.of([(0, 0), (300, 0), (300, 100), *wide, *narrow, (0, 100)])
    return Piece.stock("n1", Section.plate("PL10", 100, 10), 300).edit("plate", outline=outline)


ALL = PIECES | {
    piece.mark: piece
    for piece in (moment_end(), short_flange(), unlike_walls(), bevelled_disc(), two_widths_of_notch())
}

NOTES = [
    pytest.param("b13", "R10", "R16", id="a cope's radius"),
    pytest.param("p15", "R50.8", "R80", id="an arc's radius"),
    pytest.param("p16", "R20 (TYP)", "R12 (TYP)", id="an opening's radius"),
    pytest.param("p13", "Ø260", "Ø264", id="a disc's diameter"),
    pytest.param("n1", "20 WIDE", "40 WIDE", id="a second width of notch"),
    pytest.param("p12", "AT 30° TO LENGTH", "AT 40° TO LENGTH", id="a slot's angle"),
    pytest.param("p21", "BEVEL 37.5° NEAR FACE", "BEVEL 37.5° FAR FACE", id="a bevel's face"),
    pytest.param("p21", "BEVEL 37.5° NEAR FACE", "BEVEL 52.5° NEAR FACE", id="a bevel's angle"),
    pytest.param("p21", "13 BACK, 17 DEEP", "9 BACK, 12 DEEP", id="a bevel's depth"),
    pytest.param("d1", "BEVEL 45° FAR FACE", "BEVEL 45° NEAR FACE", id="a bevel all around"),
    pytest.param("m1", "BEVEL 30° INNER FACE", "BEVEL 30° OUTER FACE", id="a weld preparation"),
    pytest.param("m1", "R12", "R20", id="an access hole's radius"),
    pytest.param("p27", "CSK Ø12 x 90° FAR FACE", "CSK Ø14 x 90° FAR FACE", id="a countersink's size"),
    pytest.param("p27", "CSK Ø12 x 90° FAR FACE", "CSK Ø12 x 90° NEAR FACE", id="a countersink's face"),
    pytest.param("p24", "18 DEEP FROM FAR FACE", "14 DEEP FROM FAR FACE", id="a blind hole's depth"),
    pytest.param("p24", "18 DEEP FROM FAR FACE", "18 DEEP FROM NEAR FACE", id="a blind hole's face"),
    pytest.param("h1", "THRU BOTH WALLS", "THIS WALL ONLY", id="both walls"),
    pytest.param("w1", "THIS WALL ONLY", "THRU BOTH WALLS", id="one wall"),
]


def read(sheet, piece, sections=None):
    sections = [piece.section] if sections is None else sections
    return DrawingReader(pdf([sheet]), details_of([sheet], [piece.mark]), sections).read(piece.mark)


def check(sheet, piece):
    require_close(read(sheet, piece), piece)


def label(sheet, words):
    return next(text for text in sheet.figure.texts if text.words == words)


def reword(text, words):
    """Print other words in a label's place, and leave the index as it was."""
    size = text.runs[0].size
    reworded = typeset(words, METRIC_STYLE, size)
    fitted = typeset(words, METRIC_STYLE, size * min(text.width / reworded.width, 1))
    text.runs = fitted.runs


def test_every_fixture_is_drawn_and_read_back():
    faults = {mark: try_sheet(piece, is_metric=True).fault for mark, piece in ALL.items()}
    assert {mark: fault for mark, fault in faults.items() if fault} == {}


@pytest.mark.release
@pytest.mark.parametrize("is_metric", [True, False])
@pytest.mark.parametrize("mark", ALL)
def test_the_verifier_agrees_with_the_quick_comparison(mark, is_metric):
    piece = ALL[mark]
    trial = try_sheet(piece, is_metric)
    assert not trial.fault
    sheet = draw_own_sheet(piece, trial.is_metric)
    reading = DrawingReader(sheet.document, sheet.details, [piece.section]).read(piece.mark)
    assert grade_reading(reading, piece, shared_sandbox("full")).solved


@pytest.mark.release
@pytest.mark.parametrize("mark", ALL)
def test_no_text_lies_on_other_text(mark):
    assert not list(layout_faults(draw_own_sheet(ALL[mark], True).document))


@pytest.mark.parametrize(("mark", "words", "wrong"), NOTES)
def test_a_note_that_is_wrong_or_not_printed(mark, words, wrong):
    sheet = piece_sheet(ALL[mark], MILLIMETRES)
    text = label(sheet, words)
    reword(text, words)
    check(sheet, ALL[mark])
    reword(text, wrong)
    with pytest.raises(UnfairError):
        check(sheet, ALL[mark])
    sheet.figure.texts.remove(text)
    with pytest.raises(UnfairError, match="nothing is printed"):
        check(sheet, ALL[mark])


@pytest.mark.parametrize(
    ("mark", "notes", "fault"),
    [("b13", "radii", "no radius"), ("p15", "radii", "no radius"), ("p21", "bevels", "its bevel")],
)
def test_a_note_that_was_never_made(mark, notes, fault):
    sheet = piece_sheet(ALL[mark], MILLIMETRES)
    getattr(sheet.indexes[mark], notes).clear()
    with pytest.raises(UnfairError, match=fault):
        check(sheet, ALL[mark])


@pytest.mark.parametrize(
    ("mark", "fault"), [("p12", "no hole like"), ("p23", "countersink"), ("p24", "blind")]
)
def test_a_call_out_that_gives_only_a_size(mark, fault):
    sheet = piece_sheet(ALL[mark], MILLIMETRES)
    call_outs = sheet.indexes[mark].call_outs
    call_outs[:] = [replace(call_out, remarks=()) for call_out in call_outs]
    with pytest.raises(UnfairError, match=fault):
        check(sheet, ALL[mark])


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        pytest.param("b8", "116", id="a mitre's offset"),
        pytest.param("w1", "400", id="an opening's start"),
        pytest.param("w1", "60", id="a notch in the far wall"),
        pytest.param("m2", "25", id="a flange's set-back"),
    ],
)
def test_a_dimension_that_is_wrong_or_was_never_made(mark, words):
    sheet = piece_sheet(ALL[mark], MILLIMETRES)
    spans = sheet.indexes[mark].spans
    alike = [span for span in spans if span.text.words == words and span.axis == "x"]
    assert alike
    for span in alike:
        reword(span.text, str(int(words) + 3))
    with pytest.raises(UnfairError, match=r"is wrong|disagree"):
        check(sheet, ALL[mark])
    spans[:] = [span for span in spans if span not in alike]
    with pytest.raises(UnfairError, match="no dimension"):
        check(sheet, ALL[mark])


def test_a_mitre_bevels_the_flanges_without_a_note():
    sheet = piece_sheet(ALL["b8"], MILLIMETRES)
    assert not sheet.indexes["b8"].bevels
    flange = read(sheet, ALL["b8"]).piece.element("top flange")
    (bevel,) = (bevel for edge in flange.outline.edges for bevel in edge.bevels)
    assert (bevel.side, bevel.angle) == (Side.HIGH, pytest.approx(math.degrees(math.atan(4 / 12)), abs=0.1))


def test_an_arc_must_be_drawn_where_its_note_says():
    sheet = piece_sheet(ALL["p15"], MILLIMETRES)
    sheet.figure.strokes[:] = [stroke for stroke in sheet.figure.strokes if len(stroke.points) < 10]
    with pytest.raises(UnfairError, match="no arc is drawn"):
        check(sheet, ALL["p15"])


@pytest.mark.parametrize("change", [{"name": "HI240-6-10*120"}, {"depth": 244.0}])
def test_a_section_is_read_with_its_headers_sizes(change):
    piece = Piece.stock("s1", replace(PIECES["b12"].section, **change), 2000)
    sheet = piece_sheet(piece, MILLIMETRES)
    check(sheet, piece)
    with pytest.raises(UnfairError):
        require_close(read(sheet, piece, sections=[]), piece)


def test_an_exporters_noise_gets_no_dimension():
    outline = Contour.of([(0, 0), (300, 0.02), (299.9, 100), (150, 100), (0.1, 100)])
    piece = Piece.stock("n2", Section.plate("PL10", 100, 10), 300).edit("plate", outline=outline)
    sheet = piece_sheet(piece, MILLIMETRES)
    assert sorted(span.text.words for span in sheet.indexes["n2"].spans) == ["100", "300"]
    check(sheet, piece)


@pytest.mark.parametrize(("shift", "is_close"), [(1.5, True), (1.7, False)])
def test_the_quick_comparison_has_a_drawings_limit(shift, is_close):
    key = PIECES["p5"]
    holes = tuple(replace(hole, x=tidy(hole.x + shift)) for hole in key.holes)
    reading = Reading(piece=key.edit("plate", holes=holes), is_mirrored=False)
    if is_close:
        require_close(reading, key)
    else:
        with pytest.raises(UnfairError, match=r"by 1\.70 mm .* its hole"):
            require_close(reading, key)
