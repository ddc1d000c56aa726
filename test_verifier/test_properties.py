from hypothesis import given, settings

from steelenv import verify
from steelenv.nc1.reader import parse_nc1
from steelenv.nc1.writer import format_nc1
from test_verifier.parts import posed
from test_verifier.solids import oracle_solid
from test_verifier.strategies import pieces


@settings(max_examples=200)
@given(pieces())
def test_write_then_read_gives_the_same_piece(piece):
    assert parse_nc1(format_nc1(piece).encode()) == piece


@settings(max_examples=60)
@given(pieces())
def test_the_oracle_of_any_piece_scores_seven_in_any_pose(piece):
    verdict = verify(posed(oracle_solid(piece)), piece, "L1")
    assert verdict.solved, verdict
