"""A metric job's sheets are wholly in millimetres, and can be read back."""

import re
from dataclasses import replace
from functools import cache

import pytest

from steelenv.drawings.bill import piece_row
from steelenv.drawings.lettering import typeset
from steelenv.drawings.pdf import pdf
from steelenv.drawings.styles import METRIC_STYLE
from steelenv.drawings.units import MILLIMETRES
from steelenv.families.modelling.fairness.check import read_pieces_back, require_fair
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind
from test_tasks.layout import layout_faults

frame = cache(lambda: generate(5, 2, hollow=True))
package = cache(lambda: Package(frame(), METRIC_STYLE.name, is_fresh=True))
ISO_PAPERS = {(297, 210), (420, 297), (594, 420), (841, 594), (1189, 841)}


def part_sheet_of(piece):
    (sheet,) = package().sheets(f"parts/{piece.mark}")
    return sheet


@pytest.mark.quick
@pytest.mark.parametrize(("size", "words"), [(6.35, "6.4"), (19.05, "19.1"), (22.0, "22"), (9.525, "9.5")])
def test_a_size_is_written_to_a_tenth(size, words):
    assert MILLIMETRES.size(size) == words


@pytest.mark.quick
@pytest.mark.parametrize(
    ("section", "kilograms_per_metre"),
    [
        (lookup_shape("W310X39"), 39),
        (lookup_shape("W12X26"), 38.7),
        (lookup_shape("IPE300"), 42.2),
        (lookup_shape("CHS114.3X5"), 13.5),
        (lookup_shape("RD20"), 2.47),
        (replace(lookup_shape("UPE200"), name="C200X80"), 22.8),
    ],
)
def test_the_bill_weighs_any_section_in_kilograms(section, kilograms_per_metre):
    row = piece_row(Piece.stock("m1", section, 10_000), 10, MILLIMETRES)
    assert row["LENGTH"] == "10000"
    assert int(row["WEIGHT"]) == pytest.approx(100 * kilograms_per_metre, rel=0.005)


def test_a_metric_job_keeps_its_steel_and_takes_metric_holes():
    diameters = set()
    for before, after in zip(frame().pieces, package().frame.pieces, strict=True):
        assert replace(after.section, name="") == replace(before.section, name="")
        assert [element.outline for element in after.elements] == [e.outline for e in before.elements]
        assert [hole.centre for hole in after.holes] == [hole.centre for hole in before.holes]
        diameters |= {hole.diameter for hole in after.holes}
    assert {14, 22, 24} <= diameters
    assert all(diameter.is_integer() for diameter in diameters)
    for assembly in package().frame.assemblies:
        assert all(piece == package().pieces[piece.mark] for piece in assembly.pieces)


@pytest.mark.parametrize("step", [pytest.param(20, id="some"), pytest.param(1, marks=pytest.mark.release)])
def test_no_sheet_has_an_inch_on_it(step):
    for name in sorted(package().documents)[::step]:
        for sheet in package().sheets(name):
            words = [text.words for text in sheet.figure.texts]
            assert not [each for each in words if re.search(r"\d['\"]|\d/\d|A325|A36|A992", each)]
            assert any(re.fullmatch(r"SCALE 1:\d+", each) for each in words)
            assert tuple(round(side / 72 * 25.4) for side in sheet.size) in ISO_PAPERS


def test_the_page_itself_says_that_it_is_metric():
    plate = next(piece for piece in package().frame.pieces if piece.kind is Kind.PLATE and not piece.holes)
    sheet = part_sheet_of(plate)
    (reading,) = read_pieces_back(pdf([sheet]), [sheet], [plate.mark])
    assert reading.piece.length == pytest.approx(plate.length, abs=0.5)

    (note,) = (text for text in sheet.figure.texts if text.words == "DIMENSIONS IN mm")
    note.runs = typeset("-", METRIC_STYLE).runs
    (reading,) = read_pieces_back(pdf([sheet]), [sheet], [plate.mark])
    assert reading.piece.length == pytest.approx(25.4 * plate.length, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("step", [pytest.param(12, id="some"), pytest.param(1, marks=pytest.mark.release)])
def test_each_piece_is_read_back_from_a_tidy_sheet(step):
    for piece in package().frame.pieces[::step]:
        sheet = part_sheet_of(piece)
        drawn = pdf([sheet])
        assert list(layout_faults(drawn, 0)) == []
        require_fair(drawn, [sheet], [piece], shared_sandbox("full"))
