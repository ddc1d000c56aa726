"""Pipes and rods are read however a file lays them out, unless the file could mean two pieces."""

import math
import random

import pytest

from steelenv import NC1Error, UnsupportedNC1Error
from steelenv.nc1.reader import parse_nc1
from steelenv.nc1.writer import SIGNATURE, format_nc1
from steelenv.steel.barrel import End, EndSlot, RadialHole, SawnEnd
from steelenv.steel.section import Section
from test_verifier.nc1_text import nc1, outline
from test_verifier.round_pieces import ROUND_PIECES, random_round_piece

pytestmark = pytest.mark.quick

PIPE = ("CHS100X5", "RO", 500, 100, 100, 5, 5, 0)
ROD = ("D40", "RU", 500, 40, 40, 0, 0, 0)
GIRTH = 314.16
UNROLLED = ("CHS100X5", "B", 500, GIRTH, 5, 5, 5, 0)
SQUARE_ENDS = outline("v", (0, 0), (500, 0), (500, GIRTH), (0, GIRTH))


def far_end(shape, steps=24):
    """Return an unrolled outline with a square start. Its far end is a function of the angle round it."""
    far = [(round(shape(math.tau * n / steps), 2), round(GIRTH * n / steps, 2)) for n in range(steps + 1)]
    return outline("v", (0, 0), *far, (0, GIRTH))


def slotted_start(*points):
    return outline("v", (0, 0), (500, 0), (500, GIRTH), (0, GIRTH), *points)


MITRE = far_end(lambda angle: 450 + 50 * math.cos(angle))


def barrel(text):
    return parse_nc1(text.encode()).barrel


def test_what_is_written_reads_back_as_the_same_piece():
    rng = random.Random(1)
    for piece in (*ROUND_PIECES.values(), *(random_round_piece(rng) for _ in range(60))):
        assert parse_nc1(format_nc1(piece).encode()) == piece


@pytest.mark.parametrize(
    ("header", "section"),
    [
        (PIPE, Section.pipe("CHS100X5", 100, 5)),
        (("CHS100X5", "RU", 500, 100, 0, 0, 5, 0), Section.pipe("CHS100X5", 100, 5)),
        (UNROLLED, Section.pipe("CHS100X5", 100, 5)),
        (("CHS100X5", "B", 500, 298.45, 5, 5, 5, 0), Section.pipe("CHS100X5", 100, 5)),
        (("RO60*3", "B", 500, 189.44, 3, 3, 3, 0), Section.pipe("RO60*3", 60.3, 3)),
        (ROD, Section.rod("D40", 40)),
        (("D40", "RO", 500, 40, 40, 20, 20, 0), Section.rod("D40", 40)),
    ],
)
def test_the_wall_and_not_the_code_says_whether_it_is_hollow(header, section):
    piece = parse_nc1(nc1(header).encode())
    assert (piece.section, piece.ends, piece.elements) == (section, (0, 500), ())


def test_header_angles_and_holes_on_four_faces_have_the_hand_that_a_square_tube_has():
    holes = "BO\n  v 100 50 18\n  o 200 50 14 100"
    tube = parse_nc1(
        nc1(("R", "M", 500, 100, 100, 5, 5, 0), "BO\n  v 100 50 18", mitres=(30, 0, 0, 20)).encode()
    )
    pipe = barrel(nc1(PIPE, holes, mitres=(30, 0, 0, 20)))

    # The tube's top is longest at the start, its far wall at the far end, and the hole is in its near wall.
    assert tube.element("top wall").outline.bounds[0] == 0 < tube.element("bottom wall").outline.bounds[0]
    assert tube.element("far wall").outline.bounds[2] == 500 > tube.element("near wall").outline.bounds[2]
    assert tube.element("near wall").holes
    assert pipe.ends == (SawnEnd(End.START, 0, 30, 90), SawnEnd(End.FAR, 500, 20, 0))
    assert pipe.holes == (RadialHole(100, 180, 18), RadialHole(200, 90, 14), RadialHole(200, 270, 14))


def test_side_views_may_repeat_the_header():
    side = outline("v", (0, 0), (500, 0), (400, 100), (0, 100))
    assert barrel(nc1(PIPE, side, mitres=(0, 45, 0, 0))).far == SawnEnd(End.FAR, 500, 45, 270)


@pytest.mark.parametrize("header", [PIPE, UNROLLED], ids=["RO", "B"])
def test_an_unrolled_mitre_and_holes(header):
    pipe = barrel(
        nc1(header, MITRE, "BO\n  v 100 78.54 18\n  v 100 235.62 18\n  v 200 0 12\n  v 200 314.16 12")
    )
    assert pipe.ends == (SawnEnd(End.START, 0), SawnEnd(End.FAR, 500, 45, 270))
    assert pipe.holes == (RadialHole(100, 0, 18), RadialHole(100, 180, 18), RadialHole(200, 270, 12))


def test_slots_in_an_unrolled_outline_even_across_the_seam():
    half = 5.01  # half the arc over a slot that is 10 wide
    middle = [(0, 157.08 + half), (75, 157.08 + half, -half), (75, 157.08 - half), (0, 157.08 - half)]
    ring = [(80, 0), (500, 0), (500, GIRTH), (80, GIRTH), (80, GIRTH - half), (0, GIRTH - half), *middle]
    slots = barrel(nc1(UNROLLED, outline("v", *ring, (0, half), (80, half)))).end_slots
    assert slots == (EndSlot(End.START, 90, 10, 80, is_rounded=True), EndSlot(End.START, 270, 10, 80))


def test_a_piece_with_a_hand_is_read_unrolled_only_from_a_file_of_ours():
    for mark, has_hand in (("r1", True), ("r3", True), ("r4", True), ("r2", False), ("r6", False)):
        piece = ROUND_PIECES[mark]
        unsigned = format_nc1(piece).replace(SIGNATURE, "").encode()
        if has_hand:
            with pytest.raises(UnsupportedNC1Error, match="which way it is unrolled"):
                parse_nc1(unsigned)
        else:
            assert len(parse_nc1(unsigned).holes) == len(piece.holes)


UNSUPPORTED = {
    "pipe without a wall": (nc1(("PIPE4STD", "RO", 500, 114.3, 114.3, 0, 0, 0)), "but no wall"),
    "width that is no girth": (nc1(("CHS100X5", "B", 500, 200, 5, 5, 5, 0)), "no diameter that unrolls"),
    "girth without a pipe's name": (nc1(("Z60.3*3", "B", 200, 189.44, 3, 3, 3, 0)), "a pipe's name"),
    "saddle": (nc1(UNROLLED, far_end(lambda angle: 490 + 10 * math.cos(2 * angle))), "saddle cuts"),
    "vee": (nc1(UNROLLED, far_end(lambda angle: 450 + 50 * math.cos(angle), steps=2)), "saddle cuts"),
    "dovetail": (nc1(UNROLLED, slotted_start((0, 60), (50, 70), (50, 40), (0, 50))), "saddle cuts"),
    "pointed slot": (nc1(UNROLLED, slotted_start((0, 60), (50, 60), (70, 55), (50, 50), (0, 50))), "saddle"),
    "bevel": (nc1(UNROLLED, outline("v", (0, 0), (500, 0, 0, 30, 0), (500, GIRTH), (0, GIRTH))), "bevels"),
    "half a pipe": (nc1(UNROLLED, outline("v", (0, 0), (500, 0), (500, 157), (0, 157))), "once round"),
    "angles on a plate": (nc1(UNROLLED, mitres=(30, 0, 0, 0)), "no outline"),
    "notched side view": (nc1(PIPE, outline("v", (0, 0), (500, 0), (400, 100), (0, 100))), "side view"),
    "off centre": (nc1(PIPE, "BO\n  v 100 30 18"), "off a round piece's centre line"),
    "unknown seam": (nc1(PIPE, "BO\n  v 100 200 18", mitres=(30, 0, 0, 0)), "where its seam is"),
    "box holes, unrolled ends": (nc1(PIPE, MITRE, "BO\n  v 100 50 18"), "where its seam is"),
    "window": (nc1(PIPE, SQUARE_ENDS.replace("AK", "IK")), "openings other than holes"),
    "cut plane": (nc1(PIPE, "SC\n  450 50 50 1 1 0"), "cut planes"),
    "blind": (nc1(ROD, "BO\n  v 100 20 10 15"), "blind holes"),
    "countersink": (nc1(PIPE, "BO\n  v 100 50s 22 2 0 0 90\n  v 100 50 18"), "countersinks"),
    "slot across": (nc1(PIPE, "BO\n  v 100 40 12 0l 20 0 90"), "slots across"),
    "hole as wide as the bore": (nc1(PIPE, "BO\n  v 100 50 88"), "90% of the bore"),
    "hole at an end": (nc1(PIPE, "BO\n  v 5 50 18"), "break an end"),
    "holes that cross": (nc1(ROD, "BO\n  v 100 20 10\n  o 105 20 10"), "run into each other"),
    "mitres that cross": (nc1(("CHS100X5", "RO", 150, *PIPE[3:]), mitres=(45, -45, 0, 0)), "meet each other"),
    "too many holes": (nc1(PIPE, "BO" + "\n  v 100 50 18" * 201), "limit of 200"),
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_what_is_ambiguous_or_not_modelled_is_refused_by_name(name):
    text, cause = UNSUPPORTED[name]
    with pytest.raises(UnsupportedNC1Error, match=cause) as caught:
        barrel(text)
    assert caught.value.line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (nc1(("D40", "RU", 500, 40, 30, 0, 0, 0)), "must be equal"),
        (nc1(("D40", "RU", 500, 0, 0, 0, 0, 0)), "at least 0.1"),
        (nc1(UNROLLED, SQUARE_ENDS.rpartition("\n")[0]), "not closed"),
    ],
)
def test_a_damaged_file_is_not_called_unsupported(text, cause):
    with pytest.raises(NC1Error, match=cause) as caught:
        barrel(text)
    assert not isinstance(caught.value, UnsupportedNC1Error)
