"""Lists what has changed between two revisions of a piece, where its solid cannot show it."""

from collections.abc import Iterator

from steelenv.steel.piece import Piece


def ungraded_changes(old: Piece, new: Piece) -> Iterator[str]:
    """Yield a clause for each change to the labels, the bends or the markings."""
    labels = {
        "mark": (old.mark, new.mark),
        "section's name": (old.section.name, new.section.name),
        "grade": (old.grade, new.grade),
        "quantity": (old.quantity, new.quantity),
    }
    for name, (before, after) in labels.items():
        if before != after:
            yield f"the {name} was {before or 'blank'}, and is {after or 'blank'}"
    if old.bends != new.bends:
        yield "the bends differ, and only the flat blanks are compared"
    if _markings(old) != _markings(new):
        yield "the stamps or the scribe lines differ"


def _markings(piece: Piece) -> set[tuple[str, object]]:
    return {(each.name, marking) for each in piece.elements for marking in (*each.stamps, *each.scribes)}
