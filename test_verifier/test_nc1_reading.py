"""What each feature of an NC1 file means. Values are worked out by hand from the format's rules."""

import json
import math
from pathlib import Path

import pytest

from steelenv import load_tasks, read_nc1, verify, write_nc1
from steelenv.families.modelling.folders import FIXTURES
from steelenv.nc1.writer import format_nc1
from steelenv.steel.contour import Bevel, Side
from steelenv.steel.piece import Bend, Blind, Countersink, Hole
from test_verifier.nc1_text import ANGLE, BEAM, CHANNEL, PLATE, TEE, TUBE, nc1, outline
from test_verifier.solids import oracle_solid

pytestmark = pytest.mark.quick

CASES = Path(__file__).parent / "nc1_cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
SQUARE_CORNERED = {"09": 3811831.9, "10": 3703200.0, "11": 3816858.4, "12": 227883.2}
# The flanges and the web up to its leaning end, less the access hole and the relief as plain circles.
SQUARE_CORNERED["13"] = 5226372.4


def case(number):
    return read_nc1(next(CASES.glob(f"{number}-*")))


@pytest.mark.parametrize("name", EXPECTED)
def test_case_has_its_stated_values(name):
    piece, expected = read_nc1(CASES / name), EXPECTED[name]
    solid = oracle_solid(piece)
    box = solid.BoundingBox()

    assert solid.Volume() == pytest.approx(expected["volume"] or SQUARE_CORNERED[name[:2]], abs=0.1)
    assert sorted((box.xlen, box.ylen, box.zlen)) == pytest.approx(expected["size"], abs=1e-3)
    verdict = verify(solid, piece, "L1")
    assert verdict.solved
    assert verdict.checks["hole_count"].found == expected["holes"]


def test_cases_put_their_features_in_the_stated_places():
    assert case("02").mark == "p1"
    assert case("02").section.name == "PL10"
    assert case("03").holes == (Hole(100, 50, 18, 22, 0),)
    assert case("04").holes == (Hole(100, 50, 18, 22, 90),)
    (slot,) = case("05").holes
    assert [slot.centre - slot.reach, slot.centre + slot.reach] == pytest.approx(
        [80 + 30j, 114.64 + 50j], abs=0.01
    )
    for number, centre, degrees in (("06", 50 + 80j, -90), ("07", 60 + 70j, -270), ("08", 160 + 60j, 90)):
        arcs = [edge for edge in case(number).elements[0].outline.edges if edge.radius]
        assert [arc.centre for arc in arcs] == pytest.approx([centre] * len(arcs))
        assert math.degrees(sum(arc.sweep for arc in arcs)) == pytest.approx(degrees)
    assert [(h.x, h.q) for h in case("09").holes] == [(300, 150), (100, 37), (100, 37)]
    assert [len(element.outline.vertices) for element in case("10").elements] == [6, 4, 4]
    assert case("11").section.name == "W8X21"
    assert case("11").element("bottom flange").holes == (Hole(250, 37, 20),)
    assert [element.holes for element in case("12").elements] == [(Hole(40, 45, 14),), (Hole(250, 30, 14),)]


@pytest.mark.parametrize(
    ("section", "face", "in_hole", "in_steel"),
    [
        (BEAM, "o", (100, 30, 195), (100, -30, 195)),
        (BEAM, "u", (100, 30, 5), (100, 30, 195)),
        (BEAM, "h", (100, 0, 30), (100, 0, 170)),
        (CHANNEL, "o", (100, 10, 195), (100, -10, 195)),
        (CHANNEL, "v", (100, 37, 30), (100, 37, 170)),
        (ANGLE, "v", (100, 30, 4), (100, 4, 30)),
        (ANGLE, "u", (100, 4, 30), (100, 30, 4)),
        (TEE, "v", (100, 45, 30), (100, 45, 130)),
        (TEE, "o", (100, 20, 80), (100, -20, 80)),
        (TUBE, "v", (100, -47, 30), (100, 47, 30)),
        (TUBE, "h", (100, 47, 30), (100, -47, 30)),
        (TUBE, "o", (100, 20, 147), (100, 20, 3)),
    ],
)
def test_the_hand(read, section, face, in_hole, in_steel):
    solid = oracle_solid(read(nc1(section, f"BO\n  {face} 100 30 14")))
    assert not solid.isInside(in_hole)
    assert solid.isInside(in_steel)


@pytest.mark.parametrize(
    ("section", "mitres", "kept", "gone"),
    [
        (BEAM, (30, 0, 0, 0), (5, 0, 199), (110, 0, 1)),
        (BEAM, (0, 30, 0, 0), (995, 0, 1), (890, 0, 199)),
        (BEAM, (0, 0, 45, 0), (2, -59, 5), (118, 59, 5)),
        (CHANNEL, (0, 0, 0, 45), (998, 39, 100), (922, -39, 5)),
        (ANGLE, (0, -45, 0, 0), (998, 99, 4), (905, 4, 70)),
        (PLATE, (-45, 0, 0, 0), (2, 1, 5), (98, 99, 5)),
    ],
)
def test_header_mitres_leave_the_piece_longest_at_the_right_edge(read, section, mitres, kept, gone):
    piece = read(nc1(section, mitres=mitres))
    solid = oracle_solid(piece)
    assert solid.isInside(kept)
    assert not solid.isInside(gone)
    assert piece.length == pytest.approx(section[2], abs=1e-3)


def test_a_compound_mitre_is_one_plane(read):
    solid = oracle_solid(read(nc1(BEAM, mitres=(0, 20, 0, 30))))
    area, run = 2 * 120 * 10 + 180 * 6, 100 * math.tan(math.radians(20)) + 60 * math.tan(math.radians(30))
    assert solid.Volume() == pytest.approx(area * (1000 - run), rel=1e-5)


def test_a_mitre_is_not_cut_twice(read):
    cut = outline("v", (0, 0), (200, 0), (100, 100), (0, 100))
    assert read(nc1(PLATE, cut, mitres=(0, 60, 0, 0))) == read(nc1(PLATE, cut))


def test_a_cut_plane_is_the_same_as_its_mitre(read):
    assert read(nc1(BEAM, "SC\n  1000 0 0 1 1 0")) == read(nc1(BEAM, mitres=(0, 45, 0, 0)))
    assert read(nc1(TEE, "SC\n  1000 0 0 1 0 1")) == read(nc1(TEE, mitres=(0, 0, 0, 45)))


def test_a_cut_plane_crosses_arcs_and_can_be_a_chamfer(read):
    disc = outline("v", (0, 50, 50), (100, 50, 50))
    assert oracle_solid(read(nc1(PLATE, disc, "SC\n  50 0 0 1 0 0"))).Volume() == pytest.approx(
        math.pi * 12500
    )
    chamfered = oracle_solid(read(nc1(PLATE, "SC\n  196 0 10 1 0 1")))
    assert chamfered.Volume() == pytest.approx(200_000 - 800)
    assert chamfered.isInside((199.5, 50, 5))


def test_the_outline_gives_the_length(read):
    piece = read(nc1(BEAM, outline("v", (0, 0), (900, 0), (900, 200), (0, 200))))
    assert [element.outline.bounds[2] for element in piece.elements] == [900, 900, 900]


@pytest.mark.parametrize(
    ("face", "columns", "bevels"),
    [
        ("v", "30 4", [Bevel(Side.HIGH, 30, 6)]),
        ("v", "-30 4", [Bevel(Side.LOW, 30, 4)]),
        ("h", "30 4", [Bevel(Side.LOW, 30, 6)]),
        ("v", "0 0 30 4", [Bevel(Side.HIGH, 30, 6)]),
        ("v", "-45 4 45 6", [Bevel(Side.HIGH, 45, 4), Bevel(Side.LOW, 45, 4)]),
    ],
)
def test_bevels(read, face, columns, bevels):
    piece = read(nc1(PLATE, outline(face, (0, 0), (200, 0, 0, columns), (200, 100), (0, 100))))
    assert list(piece.elements[0].outline.vertices[1].bevels) == bevels
    wedges = sum(bevel.depth**2 * math.tan(math.radians(bevel.angle)) / 2 for bevel in bevels)
    assert oracle_solid(piece).Volume() == pytest.approx(200_000 - 100 * wedges)


def test_a_bevel_follows_an_arc(read):
    piece = read(nc1(PLATE, outline("v", (0, 50, 50, "45 6"), (100, 50, 50, "45 6"))))
    assert oracle_solid(piece).Volume() == pytest.approx(math.pi * (25_000 - 8 * 2 * (50 - 4 / 3)))
    assert verify(oracle_solid(piece), piece, "L1").solved


@pytest.mark.parametrize("sign", [1, -1])
def test_an_arc_on_the_top_flange_is_read_by_tangency_whichever_its_sign(read, sign):
    cope = outline("o", (0, 0), (1000, 0), (1000, 120), (80, 120), (80, 100, sign * -10), (70, 90), (0, 90))
    (arc,) = (edge for edge in read(nc1(BEAM, cope)).elements[1].outline.edges if edge.radius)
    assert arc.centre == pytest.approx(70 - 40j)


def test_a_round_corner_on_the_top_flange_is_read_where_winding_and_tangency_agree(read):
    corner = outline("o", (0, 0), (0, 120), (970, 120, 30), (1000, 90), (1000, 0))
    (arc,) = (edge for edge in read(nc1(BEAM, corner)).elements[1].outline.edges if edge.radius)
    assert arc.centre == pytest.approx(970 - 30j)


def test_a_web_given_on_both_faces_counts_once(read):
    def web(face):
        window = outline(face, (300, 80), (400, 80), (400, 120), (300, 120)).replace("AK", "IK")
        return outline(face, (0, 0), (1000, 0), (950, 200), (0, 200)), window, f"BO\n  {face} 50 100 18"

    assert read(nc1(BEAM, *web("v"), *web("h"))) == read(nc1(BEAM, *web("v")))


def test_holes_of_every_kind(read):
    rows = [
        "v20.00u20.00 10",
        "50 20 10 4",
        "h 80 20 10 4",
        "v 110 20 10 10",
        "v 140s 20s 16 3 0 0 90",
        "140 20 10",
    ]
    piece = read(nc1(PLATE, "BO\n  " + "\n  ".join([*rows, "170 20m 0", "30 60 10 0l 40 20 0"])))
    assert piece.holes == (
        Hole(20, 20, 10),
        Hole(50, 20, 10, blind=Blind(Side.HIGH, 4)),
        Hole(80, 20, 10, blind=Blind(Side.LOW, 4)),
        Hole(110, 20, 10),
        Hole(140, 20, 10, countersinks=(Countersink(Side.HIGH, 16, 90, 3),)),
    )
    (plate,) = piece.elements
    assert plate.openings[0].bounds == pytest.approx((25, 55, 75, 85))
    assert [(point.x, point.q) for point in plate.scribes[0].points] == [(170, 20)]
    removed = math.pi * 25 * (10 + 4 + 4 + 10 + 10) + math.pi * 54 + 10 * (1500 - 100 + math.pi * 25)
    assert oracle_solid(piece).Volume() == pytest.approx(200_000 - removed)


def test_marks_and_bends_are_kept_and_cut_nothing(read, tmp_path):
    blocks = [
        "SI\n  v 2.00u 2 0 10rF1001",
        "KO\n  v 10 10 0\n  v 90 10 0",
        "PU\n  v 5 5 0",
        "KA\n  0 40 200 40 90 8",
    ]
    piece = read(nc1(PLATE, *blocks, "TO\n  1 -1", "IN\n  PAINT : red", "ZZ\n  anything"))

    assert [stamp.text for stamp in piece.elements[0].stamps] == ["F1001"]
    assert [(len(scribe.points), scribe.powder) for scribe in piece.elements[0].scribes] == [
        (2, False),
        (1, True),
    ]
    assert piece.bends == (Bend((0, 40), (200, 40), 90, 8),)
    assert oracle_solid(piece).Volume() == pytest.approx(200_000)
    write_nc1(piece, tmp_path / "again.nc1")
    assert read_nc1(tmp_path / "again.nc1") == piece


def test_the_first_comment_settles_a_swapped_mark(read):
    swapped = nc1(PLATE).replace("  3\n  p1\n", "  p1\n  3\n").replace("ST\n", "ST\n** p1.nc1\n")
    assert read(swapped).mark == "p1"
    assert read(swapped).phase == "3"


@pytest.mark.parametrize("odd", ["\t", "\xa0", "\xad", "\x1a", "\x0c", "\x85", "\u200b", "\u2028"])
def test_any_text_that_is_read_can_be_a_tasks_key(read, tmp_path, odd):
    lines = format_nc1(read_nc1(FIXTURES / "p1.nc1")).splitlines()
    lines[2] = f"  Job{odd}12"
    piece = read("\n".join(lines))
    (task,) = load_tasks(project=tmp_path, tier="L1")
    assert task.pieces == (piece,)
