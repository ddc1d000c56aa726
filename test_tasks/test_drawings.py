"""These tests draw the sheets of a job that is in no frozen list, and check what they are made of."""

import math
from dataclasses import fields
from functools import cache
from itertools import combinations, cycle, product

import pypdfium2 as pdfium
import pytest

from steelenv.drawings.collisions import AnnotatedFigure
from steelenv.drawings.dimensions import ChainLabel, draw_chain
from steelenv.drawings.lettering import typeset
from steelenv.drawings.pdf import pdf
from steelenv.drawings.prisms import with_shop_bolts
from steelenv.drawings.sheets import assembly_sheet
from steelenv.drawings.styles import STYLES, Style
from steelenv.families.modelling.fairness.check import require_fair
from steelenv.families.modelling.fairness.paper import Paper
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.inches import feet_and_inches, sixteenths
from test_tasks.layout import layout_faults

KINDS = ("part", "gather", "assembly", "multi-assembly", "set")
BOLT_RING_GAP = 1.8
"""The ring that shows a shop bolt is this many points outside its hole."""


@cache
def package(style):
    return Package(generate(11, 4, hollow=True), style)


def sample_documents(kind, style="harbor", count=3):
    """Return up to `count` documents of that kind, spread evenly through the package."""
    documents = [document for document in package(style).documents.values() if document.kind == kind]
    return documents[:: math.ceil(len(documents) / count)]


def object_types(document):
    with pdfium.PdfDocument(document) as pages:
        return {page_object.type for page_object in pages[0].get_objects()}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("inches", "words"),
    [
        (0.375, "3/8"),
        (7.5, "7 1/2"),
        (11.99, "1'-0"),
        (247, "20'-7"),
        (240.5625, "20'-0 9/16"),
        (1 / 32, "1/16"),
    ],
)
def test_lengths_are_written_as_a_shop_writes_them(inches, words):
    assert feet_and_inches(sixteenths(inches * 25.4)) == words


@pytest.mark.quick
def test_styles_differ_in_more_than_their_lettering():
    conventions = {field.name for field in fields(Style)} - {"name", "fabricator", "font", "text_size"}
    for one, other in combinations(STYLES.values(), 2):
        differences = [name for name in conventions if getattr(one, name) != getattr(other, name)]
        assert len(differences) >= 8


def kinds_in_styles():
    """Yield each pair. The default run takes enough of them to have each kind and each style."""
    default = set(zip(KINDS, cycle(STYLES)))
    for pair in product(KINDS, STYLES):
        yield pytest.param(*pair, marks=[] if pair in default else [pytest.mark.release])


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "style"), list(kinds_in_styles()))
def test_each_kind_of_sheet_in_each_style_is_tidy_and_fair(kind, style):
    for document in sample_documents(kind, style):
        sheets = package(style).sheets(document.name)
        drawn = pdf(sheets)
        assert [fault for n in range(len(sheets)) for fault in layout_faults(drawn, n)] == []
        require_fair(
            drawn, sheets, [package(style).pieces[mark] for mark in document.marks], shared_sandbox("full")
        )


def test_the_layout_check_sees_text_on_text_and_off_the_sheet():
    (sheet,) = package("harbor").sheets(sample_documents("part")[0].name)
    sheet.figure.write(typeset("OVER", STYLES["harbor"]), sheet.revision.centre)
    sheet.figure.write(typeset("OUT", STYLES["harbor"]), 10 + 300j)
    faults = " ".join(layout_faults(pdf([sheet])))
    assert "runs into" in faults
    assert "is off the sheet" in faults


def test_a_long_member_cannot_be_measured_in_pixels():
    longest = max(package("harbor").pieces.values(), key=lambda piece: piece.length)
    (sheet,) = package("harbor").sheets(f"parts/{longest.mark}")
    view = sheet.indexes[longest.mark].views[0]
    drawn = abs(view.on_sheet((longest.length, 0, 0)) - view.on_sheet((0, 0, 0)))
    assert drawn < 0.75 * longest.length * view.shortening.scale


def test_a_sheet_is_vectors_and_text_in_a_font_that_it_carries():
    document = pdf(package("prairie").sheets(sample_documents("assembly")[0].name))
    assert object_types(document) == {pdfium.raw.FPDF_PAGEOBJ_PATH, pdfium.raw.FPDF_PAGEOBJ_TEXT}
    assert document.count(b"/BaseFont") == 1
    assert document.count(b"/FontFile2") == 1


def test_a_scan_is_a_picture_with_no_text_and_is_repeatable():
    sheets = package("harbor").sheets(sample_documents("part")[0].name)
    scan = package("harbor").pdf(sheets, is_scanned=True)
    assert object_types(scan) == {pdfium.raw.FPDF_PAGEOBJ_IMAGE}
    assert scan == package("harbor").pdf(sheets, is_scanned=True)


def test_each_issue_after_the_first_for_fabrication_has_a_cloud_and_a_triangle():
    documents = sample_documents("set", count=4)
    sheets = [sheet for document in documents for sheet in package("harbor").sheets(document.name)]
    # A revision's triangle is the last thing to be written on a sheet.
    tagged = {
        sheet.revision.words for sheet in sheets if sheet.figure.texts[-1].words == sheet.revision.words
    }
    assert tagged == {"1", "2"}


def test_a_hole_with_a_shop_bolt_is_ringed_and_an_open_one_is_not():
    def in_web(assembly):
        return [bore for bore in with_shop_bolts(assembly).bores if bore.axis[1]]

    beams = (assembly for assembly in package("harbor").frame.assemblies if assembly.role == "BEAM")
    assembly = next(beam for beam in beams if len({bore.grip > 0 for bore in in_web(beam)}) == 2)
    sheet = assembly_sheet(package("harbor").order, [assembly])
    paper = Paper(pdf([sheet]))
    elevation = sheet.indexes[assembly.main.mark].views[0]
    for bore in in_web(assembly):
        radius = bore.hole.diameter / 2 * elevation.shortening.scale
        is_ringed = paper.has_ink(elevation.on_sheet(bore.centre) + radius + BOLT_RING_GAP)
        assert is_ringed == (bore.grip > 0)


def test_a_label_that_does_not_fit_never_stands_over_the_next_dimension():
    """A cope meets a thin end plate. On one line, the plate's 3/8 would be read as the cope's length."""
    style = STYLES["harbor"]
    view, chosen = AnnotatedFigure(), []
    for anchors, words, overflows_at_start in (([0, 26], "4 1/8", False), ([26, 28], "3/8", True)):
        labels = [ChainLabel(start=0, end=1, text=typeset(words, style))]
        options = [draw_chain(anchors, labels, 1, level, style, overflows_at_start) for level in (14, 44)]
        chosen.append(options.index(view.add_clearest(options)))
    assert chosen == [0, 1]
