"""What `run_cadquery` tells an agent about its assembly. Nothing here has seen the key."""

from collections.abc import Iterable, Sequence

import numpy as np
from OCP.TopoDS import TopoDS_Shape

from steelenv.contacts.comparison import HEAP, where_they_meet
from steelenv.contacts.kit import Kit
from steelenv.contacts.touching import Feeler, HeapError
from steelenv.verifier.mesh import Floats

MOST_NAMED = 24


def findings(solids: Sequence[TopoDS_Shape], touch: float) -> str:
    kit = Kit(touch)
    parts = [kit.recognise(solid) for solid in solids]
    ends = np.array(
        [(own.min(axis=0), own.max(axis=0)) for own in (p.place(p.kind.mesh.points) for p in parts)]
    )
    low, high = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
    ranges = ", ".join(f"{axis} {a:.1f} to {b:.1f}" for axis, a, b in zip("xyz", low, high, strict=True))
    head = f"Built {len(parts)} solid{'s' * (len(parts) != 1)}, numbered in order from 1: {ranges} mm."
    try:
        contacts = Feeler(touch).contacts(parts)
    except HeapError:
        return f"{head}\nGate no_heap FAILS, which scores 0: {HEAP}."
    joined = {index for pair in contacts for index in pair}
    pairs = (
        f"{a + 1}+{b + 1}" + f" ({c.holes} holes line up)" * bool(c.holes) for (a, b), c in contacts.items()
    )
    overlaps = (
        f"{a + 1}+{b + 1} {_near(where_they_meet(parts[a], parts[b]))}"
        for (a, b), contact in contacts.items()
        if contact.overlaps
    )
    loose = (f"{n + 1} {_near(part.centre)}" for n, part in enumerate(parts) if n not in joined)
    lists = {
        "Pairs that touch": pairs,
        "Pairs that pass through each other": overlaps,
        "Touching nothing": loose,
    }
    return "\n".join([head, *(_listed(title, items) for title, items in lists.items())])


def _listed(title: str, items: Iterable[str]) -> str:
    found = list(items)
    named = ", ".join(found[:MOST_NAMED]) + ", ..." * (len(found) > MOST_NAMED)
    return f"{title}: {len(found)}." + f" {named}" * bool(found)


def _near(point: Floats) -> str:
    return f"near ({', '.join(str(round(float(value))) for value in point)})"
