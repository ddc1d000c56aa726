"""A solid in any pose is recognised as the piece that it was built from, or is refused with a cause."""

import random

import cadquery as cq
import pytest

from steelenv.cad.programs.recognition import elements
from steelenv.cad.programs.recognition.proof import recognise
from steelenv.errors import InputError
from steelenv.families.modelling.folders import FIXTURES
from steelenv.families.modelling.trials import build
from steelenv.nc1.reader import read_nc1
from steelenv.oracle.equivalents import EQUIVALENTS
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.piece import Hole, Piece
from steelenv.verifier.grade import verify
from test_verifier.round_pieces import ROUND_PIECES
from test_verifier.solids import oracle_solid

PIECES = {path.stem: read_nc1(path) for path in sorted(FIXTURES.glob("*.nc1"))} | ROUND_PIECES
ONE_OF_EACH_KIND = ("p2", "a2", "b9", "c3", "t1", "h3", "r2")


def posed(solid, seed):
    rng = random.Random(seed)
    shift, turn = (tuple(rng.uniform(-most, most) for _ in "xyz") for most in (3000, 180))
    return solid.moved(cq.Location(shift, turn))


def tapered_channel():
    half = [(0, 80), (65, 80), (65, 72.1), (60, 71.7), (7.5, 67.5)]
    return cq.Workplane().polyline(half + [(x, -y) for x, y in reversed(half)]).close().extrude(500)


def assert_is_key_of(piece, solid):
    """The proof grades the solid against the new key. This grades the new key's solid against the old."""
    key = recognise(solid)
    assert key.kind is piece.kind
    verdict = verify(oracle_solid(key), piece, "L1")
    assert verdict.solved, verdict


@pytest.mark.parametrize(
    "mark",
    [mark if mark in ONE_OF_EACH_KIND else pytest.param(mark, marks=pytest.mark.release) for mark in PIECES],
)
def test_a_posed_solid_gives_back_its_piece(mark):
    assert_is_key_of(PIECES[mark], posed(oracle_solid(PIECES[mark]), mark))


@pytest.mark.release
@pytest.mark.parametrize(
    ("mark", "equivalent"), [("b9", "root_fillets"), ("c3", "toe_radii"), ("h3", "rounded_tube_corners")]
)
def test_the_mills_radii_are_no_cuts(mark, equivalent):
    solid = build(EQUIVALENTS[equivalent].variant(PIECES[mark], "L1")).val()
    assert_is_key_of(PIECES[mark], posed(solid, mark))


def test_the_key_has_the_catalogues_name_and_round_sizes_in_any_pose():
    angle = Piece.stock("a", lookup_shape("L4X3X3/8"), 254).edit("leg A", holes=(Hole(38.1, 63.5, 20.6375),))
    first, second = (recognise(posed(oracle_solid(angle), seed)) for seed in (1, 2))
    assert first == second
    assert first.section.name == "L4X3X3/8"
    assert first.length == 254
    assert [(hole.q, hole.diameter) for hole in first.holes] == [(63.5, 20.6375)]


def test_a_slight_bevel_is_found_on_flanges_that_differ_a_little():
    column = (
        cq.Workplane().box(500, 200, 300).cut(cq.Workplane().box(500, 96, 270.005).translate((0, 52, 0.05)))
    )
    column = column.cut(cq.Workplane().box(500, 96, 270.005).translate((0, -52, 0.05)))
    roof = cq.Workplane().box(200, 400, 600).rotate((0, 0, 0), (0, 1, 0), 5).translate((300, 0, 0))
    for flange in recognise(column.cut(roof).val()).elements[1:]:
        assert [bevel.angle for vertex in flange.outline.vertices for bevel in vertex.bevels] == [5]
        assert flange.outline.is_rectangle


def test_a_plate_in_the_shape_of_an_l_is_no_angle():
    plate = cq.Workplane().polyline([(0, 0), (200, 0), (200, 40), (40, 40), (40, 150), (0, 150)]).close()
    assert recognise(plate.extrude(10).val()).section.name == "PL10X150"


@pytest.mark.parametrize(
    ("solid", "cause"),
    [
        (cq.Workplane().sphere(30), "it is no plate of up to 200 mm, angle"),
        (cq.Workplane().box(300, 400, 500), "it is no plate of up to 200 mm, angle"),
        (tapered_channel(), "it is no plate of up to 200 mm, angle"),
        (
            cq.Workplane().box(200, 100, 10).faces(">Z").rect(40, 30).cutBlind(-4),
            "as the plate PL10X100, it fails its own key's outline_shape",
        ),
    ],
)
def test_what_no_key_describes_is_refused(solid, cause):
    with pytest.raises(InputError, match=cause):
        recognise(solid.val())


def test_the_proof_stops_a_key_that_lacks_a_hole(monkeypatch):
    monkeypatch.setattr(elements, "_holes_and_openings", lambda _: ([], []))
    with pytest.raises(InputError, match="fails its own key's hole_count"):
        recognise(cq.Workplane().box(200, 100, 10).faces(">Z").hole(18).val())
