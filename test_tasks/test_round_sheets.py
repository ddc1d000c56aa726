"""A pipe or a rod is drawn so that it can be read back, and the read-back notices what a sheet lacks."""

from functools import cache

import pytest
import shapely

from steelenv.drawings.barrel_lines import barrel_lines
from steelenv.drawings.barrels import barrel_caps, foot
from steelenv.drawings.pdf import pdf
from steelenv.drawings.sheets import assembly_sheet, part_sheet
from steelenv.drawings.shop_order import Revision, ShopOrder
from steelenv.drawings.styles import ALL_STYLES
from steelenv.families.modelling.fairness.check import read_pieces_back, require_fair
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.sandbox.client import shared_sandbox
from steelenv.steel.assembly import Assembly, Fitting, Pose
from steelenv.steel.barrel import End
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.piece import Piece
from steelenv.steel.round_work import drilled, mirrored, mitred, slotted
from steelenv.steel.section import Section
from test_tasks.layout import layout_faults

ELEVATION = [(1, 0, 0), (0, 0, -1), (0, 1, 0)]
"""This takes a row of x, y and z to right, up and towards the reader."""


def stock(section, length, mark="m1"):
    return Piece.stock(mark, lookup_shape(section), length)


def brace():
    piece = slotted(mitred(stock("PIPE4XS", 2438.4), End.FAR, 30, 90), End.START, 0, 12.7, 152.4, True)
    return drilled(piece, 381, 90, 20.64)


def handed_pipe():
    """Its mitres lie in two planes, and each hole is in one wall."""
    piece = mitred(mitred(stock("PIPE3STD", 812.8), End.FAR, 45, 180), End.START, 20, 90)
    piece = drilled(drilled(piece, 304.8, 270, 14.29, through=False), 457.2, 0, 14.29, 19.05, through=False)
    return drilled(piece, 558.8, 180, 17.46, through=False)


def twisted_pipe():
    """No view sees these squarely."""
    piece = mitred(mitred(stock("CHS168.3X6", 900), End.FAR, 30, 150), End.START, 25, 90)
    return drilled(
        drilled(slotted(piece, End.START, 330, 12.7, 200), 500, 320, 22.225, through=False), 600, 80, 17.46
    )


def rod():
    piece = slotted(mitred(stock("RB2", 406.4), End.START, 30, 90), End.FAR, 0, 9.525, 63.5)
    return drilled(drilled(drilled(piece, 127, 40, 14.29), 203.2, 0, 14.29), 266.7, 90, 14.29)


PIECES = pytest.mark.parametrize("make", [brace, handed_pipe, twisted_pipe, rod])


@cache
def order(style):
    revisions = (Revision("0", "01/06/25", "FOR FABRICATION"),)
    return ShopOrder("J1", "CLINIC", "SALEM", "KESTREL", "AB", "CD", 19.05, ALL_STYLES[style], revisions)


def post(main):
    """Return a column of the piece, with a base plate."""
    plate = Piece.stock("p1", Section.plate("PL1/2X10", 254, 12.7), 254)
    base = Fitting(plate, Pose(origin=(0, -127, 127), x=(0, 1, 0), z=(-1, 0, 0)), weld=6.35, role="BASE")
    return Assembly(mark="C1", role="COLUMN", main=main, fittings=(base,))


def read_back(sheet):
    (reading,) = read_pieces_back(pdf([sheet]), [sheet], ["m1"])
    return reading.piece


def assert_alike(read, piece):
    """Turns must agree, and lengths to within a sixteenth of an inch."""

    def turns(barrel):
        features = (*barrel.ends, *barrel.holes, *barrel.end_slots)
        return [feature.turn for feature in features] + [slot.is_rounded for slot in barrel.end_slots]

    def lengths(each):
        barrel = each.barrel
        sizes = [each.length, *(abs(sawn.slope) * each.section.depth for sawn in barrel.ends)]
        sizes += [size for hole in barrel.holes for size in (hole.x, hole.diameter, hole.travel)]
        return sizes + [size for slot in barrel.end_slots for size in (slot.root, slot.width)]

    assert turns(read.barrel) == pytest.approx(turns(piece.barrel), abs=0.05)
    assert lengths(read) == pytest.approx(lengths(piece), abs=1.59)


@PIECES
@pytest.mark.parametrize(
    "style",
    [pytest.param(name, marks=[] if name == "maple" else [pytest.mark.release]) for name in ALL_STYLES],
)
def test_a_loose_piece_is_read_back_from_a_tidy_sheet(make, style):
    sheet = part_sheet(order(style), [make()])
    assert list(layout_faults(pdf([sheet]), 0)) == []
    assert_alike(read_back(sheet), sheet.indexes["m1"].piece)


@pytest.mark.parametrize("make", [handed_pipe, twisted_pipe])
@pytest.mark.parametrize("style", ["harbor", pytest.param("summit", marks=pytest.mark.release)])
def test_a_post_is_read_back_in_its_own_hand_whether_it_stands_or_lies(make, style):
    for piece in (make(), mirrored(make())):
        assert_alike(read_back(assembly_sheet(order(style), [post(piece)])), piece)


@pytest.mark.slow
@PIECES
def test_what_is_read_back_scores_full_marks(make):
    sheet = part_sheet(order("prairie"), [make()])
    require_fair(pdf([sheet]), [sheet], [make()], shared_sandbox("full"))


@pytest.mark.slow
def test_the_other_hand_does_not():
    sheet = part_sheet(order("prairie"), [handed_pipe()])
    with pytest.raises(UnfairError, match="scores"):
        require_fair(pdf([sheet]), [sheet], [mirrored(handed_pipe())], shared_sandbox("full"))


def test_every_dimension_and_note_is_needed():
    sheet = part_sheet(order("harbor"), [twisted_pipe()])
    index = sheet.indexes["m1"]
    labels = [span.text for span in index.spans] + [n for each in index.round_features for n in each.notes]
    assert len(labels) > 15
    for label in labels:
        sheet.figure.texts.remove(label)
        with pytest.raises(UnfairError):
            read_back(sheet)
        sheet.figure.texts.append(label)


@pytest.mark.quick
@pytest.mark.parametrize(("turn", "is_seen"), [(180, True), (0, False)])
def test_a_slot_in_the_far_wall_is_hidden(turn, is_seen):
    piece = slotted(stock("CHS100X5", 500), End.START, turn, 20, 100, through=False)
    visible, hidden = barrel_lines(piece, barrel_caps(piece) @ ELEVATION)

    def passes(lines, x, z):
        return lines.distance(shapely.Point(x, z)) < 0.1

    assert passes(visible, 100, 5) == passes(visible, 50, 10) == is_seen
    assert is_seen or passes(hidden, 100, 5)
    assert passes(visible, 250, 50)
    assert passes(hidden, 250, 45)
    assert not passes(visible, 250, 45)


@pytest.mark.quick
@pytest.mark.parametrize(("origin", "x"), [((50, 30, 10), (0, 0, 1)), ((50, 30, 110), (0, 0, -1))])
def test_a_stud_stands_on_the_end_that_meets_the_plate(origin, x):
    plate = Piece.stock("p1", Section.plate("PL10X200", 200, 10), 200)
    assert foot(stock("RD20", 100), Pose(origin, x=x, z=(1, 0, 0)), plate) == (50, 30, 10)
