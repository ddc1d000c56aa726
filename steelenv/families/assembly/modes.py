"""The ways in which an assembly fails."""

from steelenv.runner.family import Mode

MODES = {
    mode.code: mode
    for mode in (
        Mode("J1", "piece_left_out", "reference resolution", "An assembly has too few of some piece."),
        Mode("J2", "piece_altered", "execution", "A given piece has been cut, fused or mirrored."),
        Mode("J3", "piece_too_many", "reference resolution", "An assembly has too many of some piece."),
        Mode("J4", "assembly_mirrored", "domain convention", "The whole assembly is the opposite hand."),
        Mode("J5", "piece_misplaced", "dimensional reasoning", "Some piece is not where it belongs."),
        Mode("J6", "piece_turned", "cross-view reasoning", "A piece is in its place, the wrong way round."),
        Mode("J7", "loose_fit", "execution", "All is in place, but a gap or an overlap spoils a joint."),
    )
}
