"""Pipes and rods for the tests: some that a shop would make, and any number at random."""

import math
from dataclasses import replace

from steelenv.steel.barrel import End
from steelenv.steel.piece import Piece
from steelenv.steel.round_soundness import round_fault
from steelenv.steel.round_work import drilled, mitred, slotted
from steelenv.steel.section import Section

PIPE_1 = Section.pipe("PIPE1-1/4STD", 42.164, 3.556)
PIPE_3 = Section.pipe("PIPE3STD", 88.9, 5.4864)
PIPE_6 = Section.pipe("PIPE6XS", 168.275, 10.9728)
THIN_TUBE = Section.pipe("CHS114.3X2.5", 114.3, 2.5)
ROD = Section.rod("RB3/4", 19.05)
PIN = Section.rod("RB2", 50.8)


def _post():
    """Return a post that is cut to a roof, with two bolts and a vent. It has a hand."""
    post = mitred(Piece.stock("r1", PIPE_3, 1200), End.FAR, math.degrees(math.atan(4 / 12)), 90)
    post = drilled(drilled(post, 150, 0, 17.4625), 300, 0, 20.6375)
    return drilled(post, 900, 180, 12.7, through=False)


def _brace():
    """Return a brace with a slot for a gusset at each end, and an erection hole."""
    brace = slotted(Piece.stock("r2", PIPE_6, 2400), End.START, 90, 15.875, 203.2)
    brace = slotted(brace, End.FAR, 90, 15.875, 254, is_rounded=True)
    return drilled(brace, 101.6, 0, 20.6375)


def _rail():
    """Return a rail whose mitres are in planes that are a quarter turn apart, which gives it a hand."""
    return mitred(mitred(Piece.stock("r3", PIPE_1, 600), End.START, 45, 90), End.FAR, 30, 0)


def _sleeve():
    """Return a thin sleeve with a slot through it, a hole at an odd turn, and a slotted mitre."""
    sleeve = drilled(Piece.stock("r4", THIN_TUBE, 500), 120, 90, 14, travel=30)
    sleeve = drilled(sleeve, 260, 35, 18, through=False)
    return slotted(mitred(sleeve, End.FAR, 20, 0), End.FAR, 0, 12, 110)


def _pin():
    """Return a pin with a cotter hole, a larger hole at another turn, and a forked end."""
    pin = drilled(drilled(Piece.stock("r5", PIN, 300), 30, 0, 9.525), 110, 60, 14.2875)
    return slotted(pin, End.FAR, 90, 12.7, 63.5)


def _tie():
    """Return a rod with one end sawn to lie against a plate, and a slot near the other."""
    return drilled(mitred(Piece.stock("r6", ROD, 900), End.FAR, 40, 90), 60, 0, 6.35, travel=12.7)


ROUND_PIECES = {
    piece.mark: replace(piece, order="S1", grade="A53" if piece.section.bore else "A36")
    for piece in (
        *(make() for make in (_post, _brace, _rail, _sleeve, _pin, _tie)),
        Piece.stock("r7", PIPE_3, 250),
        Piece.stock("r8", ROD, 101.6),
        drilled(drilled(Piece.stock("r9", PIPE_1, 400), 50, 90, 11.1125), 275, 0, 11.1125),
    )
}


def random_round_piece(rng):
    """Return a sound pipe or rod, with any of the features that one may have."""
    while True:
        diameter = round(rng.uniform(16, 220), 2)
        if rng.random() < 0.7:
            section = Section.pipe("PIPE", diameter, round(rng.uniform(2, min(diameter / 5, 14)), 2))
        else:
            section = Section.rod("ROD", diameter / 2 + 5)
        piece = Piece.stock("x", section, round(section.depth * rng.choice([0.6, 3, 8, 30]), 1))
        across = section.bore or section.depth
        for end in End:
            if rng.random() < 0.45:
                piece = mitred(piece, end, rng.choice([2.39, 10, 22.5, 45, 60]), _random_turn(rng))
            if rng.random() < 0.25:
                width, depth = (
                    round(across * rng.uniform(0.15, 0.5), 1),
                    round(piece.length * rng.uniform(0.1, 0.3)),
                )
                piece = slotted(piece, end, _random_turn(rng), width, depth, is_rounded=rng.random() < 0.5)
        for _ in range(rng.choice([0, 1, 2, 4])):
            size = round(min(across * rng.uniform(0.3, 0.85), rng.uniform(8, 40)), 1)
            x, through = round(piece.length * rng.random(), 1), not section.bore or rng.random() < 0.6
            piece = drilled(piece, x, _random_turn(rng), size, rng.choice([0, 0, 15]), through)
        if not round_fault(piece):
            return piece


def _random_turn(rng):
    return rng.choice([0, 90, 180, 270, round(rng.uniform(0, 360), 1)])
