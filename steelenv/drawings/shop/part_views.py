"""A part view shows one end of the bare main piece, broken off: a flange in plan, or the web enlarged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from steelenv.drawings import face_notes
from steelenv.drawings.face_dimensions import FaceDimensioner
from steelenv.drawings.faces import DrawnFace, is_among
from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import DOWN, LEFT, RIGHT, UP, Box
from steelenv.drawings.prisms import FlatFace, Prism, prism_model
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.draft import Draft, ShopView
from steelenv.drawings.shop.end_cuts import end_station, is_cut_only_at_ends, only_cuts_at, vertices_at
from steelenv.drawings.shop.signs import draw_break_line, flag_options, write_under
from steelenv.drawings.shortening import FAR_AWAY, Shortening
from steelenv.drawings.views import Projection
from steelenv.steel.assembly import Pose
from steelenv.steel.corners import COPE_RADIUS
from steelenv.steel.inches import INCH

_LOWER_PLANE = 0.55
"""The section that shows a bottom flange is cut at this share of the depth."""
_PAST_THE_CUT = (3 * INCH, 7 * INCH)
"""A part view shows a length of plain steel from this range."""
_ENLARGEMENTS = (3, 2.5, 2, 1.5)
"""A detail takes the first of these at which it is not too tall."""

# The rest are on the paper, in points.
_UPPER_FLAG_RISE = (36, 58)
_FLAG_SPREAD = (20, 44)
_TALLEST_DETAIL = 150
_TALLEST_WELD_PREPARATION = 250
"""Its stations lie a sixteenth or two apart, so it is drawn larger."""
_RING_MARGIN = 7
_CAPTION_GAP = (14, 28)
_TITLE_GAP = (6, 16)


@dataclass(frozen=True)
class PartView:
    face: FlatFace
    end: int
    name: str
    """A plan has a section's letter, and an enlarged detail a number."""

    @property
    def is_plan(self) -> bool:
        return self.face.slab.normal == "z"


def prisms_below(prisms: Sequence[Prism], plane: float) -> list[Prism]:
    """Return what a section at that height shows when it looks down."""
    below = []
    for prism in prisms:
        heights = prism.caps[..., 2].min(axis=0)
        if heights.min() <= plane:
            below.append(replace(prism, corners=tuple(n for n in prism.corners if heights[n] < plane)))
    return below


def prisms_above(prisms: Sequence[Prism], plane: float) -> list[Prism]:
    return [prism for prism in prisms if prism.caps[..., 2].max() >= plane]


def flag_part_view(draft: Draft, part: PartView, front: DrawnFace) -> None:
    """Say on the elevation where the part view is taken."""
    view = front.view
    tip = front.to_paper(end_station(draft.piece, part.end), front.high).real
    if not part.is_plan:
        back_x = _back_of_cuts(draft, part) - part.end * _PAST_THE_CUT[0]
        back = front.to_paper(back_x, front.high).real
        corners = (
            complex(tip, front.to_paper(0, front.low).imag),
            complex(back, front.to_paper(0, front.high).imag),
        )
        ring = Box.around(*corners).grown(_RING_MARGIN)
        view.rectangle(*ring.corners, Pen.HIDDEN)
        lift = _RING_MARGIN / draft.scale
        inner_x = back_x - part.end * lift
        targets = [front.point(inner_x, front.high + lift), front.point(inner_x, front.low - lift)]
        front.annotator.add_note([f"DET. {part.name}"], targets)
        return
    if part.face.slab.name == "top flange":
        y = front.to_paper(0, front.high).imag + draft.rng.uniform(*_UPPER_FLAG_RISE)
    else:
        y = front.to_paper(0, front.high * _LOWER_PLANE).imag
    flag_downward_section(draft, part.name, front, complex(tip, y), complex(tip, y))


def flag_downward_section(draft: Draft, name: str, front: DrawnFace, left: complex, right: complex) -> None:
    """Put the two flags of a section that looks down, beyond those points of the elevation."""
    for foot, side in ((left, LEFT), (right, RIGHT)):
        start = foot + side * draft.rng.uniform(*_FLAG_SPREAD)
        front.view.add_clearest(flag_options(name, start, side, DOWN, draft.horizontal, draft.style))


def draw_part_view(draft: Draft, part: PartView, given_elsewhere: Sequence[float]) -> Figure:
    """Return the view with its dimensions and its title. It has none of the fittings or holes."""
    faces = [
        only_cuts_at(face, draft.piece, part.end) if is_cut_only_at_ends(face, draft.piece) else face
        for face in draft.faces
    ]
    annotator = _start(draft, part, faces)
    face = DrawnFace(faces[draft.faces.index(part.face)], annotator, draft.assembly.role, faces)
    whole_view = draft.index.faces.get(face.slab.name)
    is_flush = _is_flush_cut(draft, face)
    if is_flush and isinstance(face.view, ShopView):
        face.view.centre_pen = None
    FaceDimensioner(face).dimension(UP, given_elsewhere)
    annotator.finish_stations()
    if whole_view:
        draft.index.faces[face.slab.name] = whole_view
    # An enlarged detail also shows where a flange ends, if that is square across.
    square = [] if part.is_plan else [each for each in face.crossing if each.element.outline.is_rectangle]
    for slab, _ in (part.face, *square):
        draft.index.part_views.setdefault(slab.name, []).append(face.view)
    if not is_flush:
        face_notes.add_notes(face, draft.usual_hole, ())

    view = face.view
    middle = sum(view.steel_box.corners) / 2 / draft.horizontal
    view.move(0, 1 / draft.horizontal)
    if is_flush:
        caption = typeset("FLANGE CUT & CHIP", draft.style)
        write_under(view, middle.real, draft.rng.uniform(*_CAPTION_GAP), caption, is_underlined=False)
    title = section_title(part.name, draft) if part.is_plan else f"DETAIL {part.name}"
    write_title(draft, view, middle.real, title)
    return view


def section_title(name: str, draft: Draft) -> str:
    return f"SECTION {name}" if draft.habits.titles_views else f"{name} - {name}"


def write_title(draft: Draft, view: Figure, x: float, words: str) -> None:
    text = typeset(words, draft.style, draft.style.text_size - 1)
    write_under(view, x, draft.rng.uniform(*_TITLE_GAP), text)


def _start(draft: Draft, part: PartView, faces: Sequence[FlatFace]) -> ShopAnnotator:
    """Draw the steel from the end to a break line."""
    broken_at = _back_of_cuts(draft, part) - part.end * draft.rng.uniform(*_PAST_THE_CUT)
    kept = (-FAR_AWAY, broken_at) if part.end == LEFT else (broken_at, FAR_AWAY)
    shown = replace(draft.piece, elements=tuple(face.element for face in faces))
    prisms: Sequence[Prism] = prism_model(shown, Pose()).prisms
    projection: Projection = "plan" if part.is_plan else "elevation"
    plane = draft.piece.section.depth * _LOWER_PLANE
    if part.is_plan:
        is_top = part.face.slab.name == "top flange"
        prisms = prisms_above(prisms, plane) if is_top else prisms_below(prisms, plane)
    scale = draft.scale
    if not part.is_plan:
        height = draft.piece.section.depth * scale
        has_access_holes = any(edge.is_half_circle for edge in shown.elements[0].outline.edges)
        tallest = _TALLEST_WELD_PREPARATION if has_access_holes else _TALLEST_DETAIL
        scale *= next((times for times in _ENLARGEMENTS if height * times < tallest), _ENLARGEMENTS[-1])
    annotator = draft.start_view(projection, Shortening(scale, (kept,)), prisms)
    view = annotator.view
    draw_break_line(view, broken_at * scale, view.steel_box, -part.end)
    return annotator


def _back_of_cuts(draft: Draft, part: PartView) -> float:
    """Return the station, furthest from the end, that its cuts reach."""
    stations = [vertex.x for vertex in vertices_at(part.face, draft.piece, part.end)]
    return max(stations) if part.end == LEFT else min(stations)


def _is_flush_cut(draft: Draft, face: DrawnFace) -> bool:
    """Return whether the flange is only cut square and back to the web, which a caption can say."""
    web = draft.piece.section.slabs[0]
    if face.slab is web or face.element.outline.bevel_size:
        return False
    levels = (face.low, face.high, web.low, web.high)
    corners = face.corners
    is_square = all(
        is_among(a.x, [b.x]) or is_among(a.q, [b.q])
        for a, b in zip(corners, [*corners[1:], corners[0]], strict=True)
    )
    has_usual_radii = all(is_among(corner.radius, (0, COPE_RADIUS)) for corner in corners)
    return is_square and has_usual_radii and all(is_among(corner.q, levels) for corner in corners)
