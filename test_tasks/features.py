"""What a piece has, worked out apart from the code that chooses the tasks."""

from itertools import groupby

from steelenv.steel.section import Kind

INCH = 25.4


def edges(piece):
    return [edge for element in piece.elements for edge in element.outline.edges]


def is_cut(piece):
    return not all(element.outline.is_rectangle for element in piece.elements)


def is_skewed(piece):
    runs = (edge.end - edge.start for edge in edges(piece) if not edge.radius)
    return any(abs(run.real) > 1 < abs(run.imag) and abs(abs(run.real / run.imag) - 1) > 0.01 for run in runs)


def bites(piece):
    """Runs of edges that leave their element's own rectangle."""
    count = 0
    for element in piece.elements:
        x0, q0, x1, q1 = element.outline.bounds
        middles = (edge.at(0.5) for edge in element.outline.edges)
        inside = [x0 + 0.01 < at.real < x1 - 0.01 and q0 + 0.01 < at.imag < q1 - 0.01 for at in middles]
        count += sum(key for key, _ in groupby(inside)) - (inside[0] and inside[-1])
    return count


def is_dense(piece):
    """Eight holes, each within about 6 inches of another of them."""
    for element in piece.elements:
        for first in element.holes:
            group = [first]
            for member in group:
                group += [h for h in element.holes if h not in group and abs(h.centre - member.centre) < 160]
            if len(group) >= 8:
                return True
    return False


def hardships(piece):
    return [has for has in (is_dense(piece), is_skewed(piece), bites(piece) >= 3) if has]


def is_cut_on_one_side(piece):
    for flange in piece.elements[1:] if piece.kind is Kind.BEAM else ():
        quarters = [edge.start for edge in flange.outline.edges if edge.radius and not edge.is_half_circle]
        if any(
            not any(abs(a.conjugate() - b) < 30 and a.imag * b.imag < 0 for b in quarters) for a in quarters
        ):
            return True
    return False


def is_off_grid(piece):
    holes = piece.holes if piece.kind is Kind.PLATE and not piece.bends else ()
    return any(abs((value / INCH * 16 + 0.5) % 1 - 0.5) > 0.1 for hole in holes for value in (hole.x, hole.q))


FEATURES = {
    "skewed ends": lambda piece: piece.kind is Kind.BEAM and is_skewed(piece),
    "one-sided flange cuts": is_cut_on_one_side,
    "U notches": lambda piece: any(edge.is_half_circle for edge in edges(piece)),
    "slots": lambda piece: any(hole.travel for hole in piece.holes),
    "two hole sizes": lambda piece: len({hole.diameter for hole in piece.holes}) > 1,
    "dense groups": is_dense,
    "flange holes": lambda piece: piece.kind is Kind.BEAM and any(e.holes for e in piece.elements[1:]),
    "no holes": lambda piece: not piece.holes,
    "holes off the grid": is_off_grid,
    "bends": lambda piece: bool(piece.bends),
    "copes": lambda piece: piece.kind is Kind.BEAM and not piece.element("web").outline.is_rectangle,
}
