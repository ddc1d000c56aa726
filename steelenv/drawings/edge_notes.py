"""This module writes the notes on a face's edges: radii, round ends, slopes and bevels."""

import cmath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import shapely

from steelenv.drawings import symbols
from steelenv.drawings.faces import DrawnFace, is_among, is_skewed
from steelenv.drawings.figure import Pen
from steelenv.drawings.index import BevelNote, RadiusNote
from steelenv.drawings.mitres import mitres_of, traces_bevel
from steelenv.drawings.outlines import drawn_corners, is_cope_radius, round_ends
from steelenv.drawings.paper import UP
from steelenv.drawings.prisms import FlatFace, has_only_end_bevels, real_bevels, trace_edge
from steelenv.drawings.shop_slopes import Ray, produced_slope_options
from steelenv.steel.contour import Bevel, Contour, Edge
from steelenv.steel.section import Kind, Slab

_FULL_DEPTH = 0.1
"""A bevel that leaves a root face of fewer millimetres than this goes right through."""


def add_edge_notes(face: DrawnFace) -> None:
    _note_half_round_ends(face)
    _note_radii(face)
    _note_flush_cuts(face)
    _add_slope_triangles(face)
    _note_bevels(face)


def _note_half_round_ends(face: DrawnFace) -> None:
    """Add one note for the half-round ends, with the notches' width, or one for each width of notch."""
    ends = round_ends(face.element.outline)
    by_width: dict[int, list[Edge]] = defaultdict(list)
    for notch in face.notches:
        by_width[face.view.style.units.steps(2 * abs(notch.radius))].append(notch)
    if len(by_width) <= 1:
        groups = [ends]
    else:
        groups = [*by_width.values(), [end for end in ends if end not in face.notches]]
    groups += [round_ends(opening) for opening in face.element.openings]
    for group in groups:
        if group:
            _note_round_ends(face, group, is_counted=len(by_width) > 1)


def _note_round_ends(face: DrawnFace, ends: Sequence[Edge], is_counted: bool) -> None:
    style = face.view.style
    notches = [end for end in ends if end in face.notches]
    lines = []
    if notches:
        lines.append(f"{style.format_length(style.units.steps(2 * abs(notches[0].radius)))} WIDE")
    lines += _wall_lines(face)
    lines.append(f"FULL R{_repeat_words(len(ends), is_counted)}")
    tips = [end.at(0.5) for end in ends]
    texts = face.annotator.add_note(lines, [face.point(tip.real, tip.imag) for tip in tips])
    face.annotator.index.full_radii[face.slab.name] = texts[-1]
    for notch in notches:
        face.annotator.index_span("x", sorted((notch.start.real, notch.end.real)), texts[0], is_centred=True)


def _wall_lines(face: DrawnFace) -> list[str]:
    if not face.has_twin:
        return []
    return ["THRU" if face.view.style.habits else "BOTH WALLS"]


def _repeat_words(count: int, is_counted: bool) -> str:
    """Return what says that a note holds for other places. Among rival notes, TYP would not say which."""
    if count == 1:
        return ""
    return f" ({count} PLACES)" if is_counted else " (TYP)"


def _note_radii(face: DrawnFace) -> None:
    """Add a note for each radius. A cope's is left to convention, unless the face has some other too."""
    if face.is_disc:
        _note_diameter(face)
    arcs: dict[float, list[Edge]] = defaultdict(list)
    is_all_copes = True
    for contour in face.dimensioned_contours:
        ends = round_ends(contour)
        fillets = [corner.arc for corner in drawn_corners(contour)]
        for edge in contour.edges:
            if edge.radius and edge not in ends:
                arcs[abs(edge.radius)].append(edge)
                is_all_copes = is_all_copes and edge in fillets and is_cope_radius(edge.radius)
    style = face.view.style
    if is_all_copes and not style.prints_cope_radius:
        return
    for radius, edges in arcs.items():
        words = f"R{_size(face, radius)}{_repeat_words(len(edges), is_counted=len(arcs) > 1)}"
        middles = [edge.at(0.5) for edge in edges]
        text, *_ = face.annotator.add_note(
            [words, *_wall_lines(face)], [face.point(middle.real, middle.imag) for middle in middles]
        )
        for contour in face.dimensioned_contours:
            for part in _edges_of(contour):
                if abs(part.radius) == radius:
                    face.annotator.index.radii[face.slab.name, part] = RadiusNote(text, face.view)


def _note_diameter(disc: DrawnFace) -> None:
    quarters = [corner.leaving for corner in disc.corners if corner.leaving]
    x0, q0, x1, q1 = disc.element.outline.bounds
    middles = [quarter.at(0.5) for quarter in quarters]
    (text,) = disc.annotator.add_note(
        [f"Ø{_size(disc, x1 - x0)}"], [disc.point(middle.real, middle.imag) for middle in middles]
    )
    for quarter in quarters:
        disc.annotator.index.radii[disc.slab.name, quarter] = RadiusNote(text, disc.view)
    disc.annotator.index_span("x", (x0, x1), text, is_centred=True)
    disc.annotator.index_span(disc.slab.across, (q0, q1), text, is_centred=True)


def _size(face: DrawnFace, millimetres: float) -> str:
    style = face.view.style
    return style.units.size(millimetres) + (style.units.mark if style.inch_marks else "")


def _note_flush_cuts(face: DrawnFace) -> None:
    """Note each place where a beam's flange is cut back to the face of the web."""
    web = face.piece.section.slabs[0]
    if face.piece.kind is not Kind.BEAM or face.slab is web:
        return
    for corner in face.corners:
        if corner.radius and is_among(corner.q, (web.low, web.high)):
            middle = (corner.q + face.nearer_edge(corner.q)) / 2
            face.annotator.add_note(["CUT & CHIP", "FLUSH TO WEB"], [face.point(corner.x, middle)])


def _add_slope_triangles(face: DrawnFace) -> None:
    """Show each skewed edge's slope. On a plate, edges that are parallel or square share the longest's."""
    shown = set()
    longest_first = sorted(face.element.outline.edges, key=lambda edge: -abs(edge.end - edge.start))
    for edge in longest_first:
        if edge.radius or not is_skewed(edge):
            continue
        if any(
            traces_bevel(edge, other.slab) and other.element.outline.bevel_size for other in face.crossing
        ):
            continue
        chord = edge.end - edge.start
        slope = round(abs(chord.real / chord.imag), 2)
        if slope == 0 or slope in shown:
            continue
        if face.piece.kind is Kind.PLATE:
            shown |= {slope, round(1 / slope, 2)}
        start, end = _unbroken_stretch(face, edge)
        if face.view.style.habits and (rays := _free_rays(face, edge, start, end)):
            face.view.add_clearest(produced_slope_options(rays, face.annotator.horizontal, face.view.style))
            continue
        if face.side_of(face.high) != UP:
            # The face is drawn upside down, so its outline runs clockwise.
            start, end = end, start
        face.view.add_clearest(symbols.slope_triangle_options(start, end, face.view.style))


def _free_rays(face: DrawnFace, edge: Edge, start: complex, end: complex) -> list[Ray]:
    """Return the ways to produce an edge, drawn from `start` to `end`, that do not run into the face."""
    corners = [each.start for each in face.element.outline.edges]
    outline = shapely.Polygon([(corner.real, corner.imag) for corner in corners])
    way = (edge.end - edge.start) / abs(edge.end - edge.start)
    rays = []
    for corner, onwards, ray in (edge.start, -way, (start, start - end)), (edge.end, way, (end, end - start)):
        # The test starts a millimetre out, since the corner itself is on the outline.
        line = [corner + onwards * distance for distance in (1, outline.length)]
        is_at_break = not cmath.isclose(ray[0], face.to_paper(corner.real, corner.imag), abs_tol=0.01)
        if not is_at_break and not outline.intersects(shapely.LineString([(p.real, p.imag) for p in line])):
            rays.append(ray)
    return rays if start != end else []


def _unbroken_stretch(face: DrawnFace, edge: Edge) -> tuple[complex, complex]:
    """Return the ends on the paper of an edge, as far as the first break, which would change its slope."""
    x = edge.start.real
    left, right = next(stretch for stretch in face.view.shortening.kept if x <= stretch[1])
    end = edge.end
    if not left <= end.real <= right:
        end = edge.at((min(max(end.real, left), right) - x) / (end.real - x))
    return face.to_paper(x, edge.start.imag), face.to_paper(end.real, end.imag)


def _note_bevels(face: DrawnFace) -> None:
    """Note the face's own bevels, and those on the ends of the flanges that its view shows in profile."""
    own = FlatFace(face.slab, face.element)
    for contour in face.element.contours:
        edges = [
            edge for edge in _bevelled_edges(own, contour, face) if not face.is_seen_in_profile(own, edge)
        ]
        for edge in edges:
            _draw_bevel_lines(face, edge, is_outline=contour is face.element.outline)
        is_all_around = len(edges) == len(list(_edges_of(contour))) and len({e.bevels for e in edges}) == 1
        for _, group in groupby(edges, key=lambda edge: is_all_around or edge):
            _add_bevel_notes(face, face.slab, list(group))
    if face.is_front:
        for flange in face.crossing:
            for edge in _bevelled_edges(flange, flange.element.outline, face):
                if face.is_seen_in_profile(flange, edge):
                    _add_bevel_notes(face, flange.slab, [edge])


def _edges_of(contour: Contour) -> Iterator[Edge]:
    """Yield the contour's edges as they are dimensioned, with each long arc in its parts."""
    edges = (edge for corner in drawn_corners(contour) for edge in (corner.arc, corner.leaving) if edge)
    yield from dict.fromkeys(edges)


def _bevelled_edges(bevelled: FlatFace, contour: Contour, face: DrawnFace) -> list[Edge]:
    """Return the edges with a bevel that no mitre accounts for."""
    if not contour.bevel_size:
        return []
    corners = drawn_corners(bevelled.element.outline)
    sawn = [corners[mitre.corner].leaving for mitre in mitres_of(bevelled, face.faces)]
    return [edge for edge in _edges_of(contour) if real_bevels(edge) and edge not in sawn]


def _draw_bevel_lines(face: DrawnFace, edge: Edge, is_outline: bool) -> None:
    """Draw the line at which each of an edge's bevels meets its surface."""
    if is_outline and has_only_end_bevels(face.element.outline):
        return  # The face's prism has them.
    inwards = 1j if is_outline else -1j
    for bevel in real_bevels(edge):
        points = [
            edge.at(share) + inwards * edge.heading(share) * bevel.setback for share in trace_edge(edge)
        ]
        pen = Pen.OUTLINE if face.is_near(bevel.side) else Pen.HIDDEN
        face.view.line(*(face.to_paper(point.real, point.imag) for point in points), pen=pen)


def _add_bevel_notes(face: DrawnFace, slab: Slab, edges: Sequence[Edge]) -> None:
    """Add a note for each bevel of the edges. If they are several, they are all those of a contour."""
    edge = edges[0]
    inwards = 1j * edge.heading(0.5)
    for bevel in real_bevels(edge):
        if slab is face.slab:
            at = _drawn_middle(face, edge)
            target = face.point(at.real, at.imag)
        else:
            at = edge.at(0.5) + inwards * bevel.setback / 2
            target = slab.point(at.real, at.imag, slab.level(bevel.side, bevel.depth / 2))
        lines = _bevel_words(face, slab, bevel) + (["ALL AROUND"] if len(edges) > 1 else [])
        texts = face.annotator.add_note(lines, [target])
        note = BevelNote(
            element=slab.name, edges=tuple(edges), lines=tuple(texts), view=face.view, tip=target
        )
        face.annotator.index.bevels.append(note)


def _drawn_middle(face: DrawnFace, edge: Edge) -> complex:
    """Return the middle of an edge, or the nearest point of it that no break leaves out."""
    middle = edge.at(0.5)
    if any(left <= middle.real <= right for left, right in face.view.shortening.kept):
        return middle
    start, end = _unbroken_stretch(face, edge)
    return edge.at(abs(end - start) / face.view.shortening.scale / abs(edge.end - edge.start) / 2)


def _bevel_words(face: DrawnFace, slab: Slab, bevel: Bevel) -> list[str]:
    """The setback is given beside the angle, so that nobody need know which way the angle is measured."""
    is_full_depth = bevel.depth > slab.thickness - _FULL_DEPTH
    depth = "FULL DEPTH" if is_full_depth else f"{_size(face, bevel.depth)} DEEP"
    return [
        f"BEVEL {round(bevel.angle, 1):g}° {face.surface_words(slab, bevel.side)}",
        f"{_size(face, bevel.setback)} BACK, {depth}",
    ]
