"""This module names the main piece on its views, and writes what the shop says under them."""

import math
from collections.abc import Sequence

from steelenv.drawings.bill import format_quantity
from steelenv.drawings.faces import DrawnFace
from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.leaders import NoteFrame
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import HORIZONTAL, UP, Box
from steelenv.drawings.shop import signs
from steelenv.drawings.shop.annotator import ShopAnnotator
from steelenv.drawings.shop.draft import Draft
from steelenv.drawings.shop.notes import NoteLine, draw_lines
from steelenv.drawings.views import DrawingView
from steelenv.steel.assembly import Finish, Vector
from steelenv.steel.section import Kind

# These are on the paper, in points. A pair is a range to draw from.
_MARK_FROM_END = (58, 100)
_MARK_DEPTH = (0, 6)
_LEFT_MARK_SHIFT = -4 - 2j
"""A boxed mark on the left of its leader stands clear of the shoulder, and a little below it."""
_END_LINE_HEIGHT = 100
"""The overall dimension's extension lines rise about this far above the steel."""
_NOTE_OFF_CENTRE = (-22, 22)
_NOTE_DROP = (11, 24)
_TOP_MARK_FROM_END = (60, 80)
_COLUMN_MARK_LIFT = 8.5
_COLUMN_MARK_STEPS = range(0, 400, 12)
_SHORT_VIEW = 110
"""On a shorter view the mark points at the left corner."""
_CAPTION_GAP = 12
_LINE_GAP = 4
_TITLE_LARGER = 5

_FINISH_WORDS = {Finish.GALVANIZED: "HOT DIP GALV. AFTER FAB.", Finish.BARE: "DO NOT PAINT"}


def mark_main_piece(draft: Draft, front: DrawnFace, annotator: ShopAnnotator) -> None:
    """Write the main piece's mark in a box, with its finish and, on a column, the way that it faces."""
    assembly, view = draft.assembly, annotator.view
    words = []
    if not draft.habits.titles_views:
        if draft.is_column and assembly.site:
            words.append(assembly.site.facing((0, 0, 1)).title())
        if assembly.finish is Finish.GALVANIZED:
            words.append("GALV")
    frame: NoteFrame = "none" if draft.habits.titles_views else "box"
    block = draw_lines([NoteLine(draft.piece.mark, frame, " ".join(words))], draft.style)

    top = front.edge_on(UP)
    left = min(front.corner_xs_on(top) or [front.start])
    corner = front.to_paper(left, top)
    # A work point may lie off the steel, in a stretch of its own.
    first_break = next(end for _, end in view.shortening.kept if end > left)
    room = (min(first_break, (left + front.end) / 2) - left) * draft.scale
    inset = min(draft.rng.uniform(*_MARK_FROM_END), room)
    if draft.horizontal != HORIZONTAL:
        start = corner + complex(inset, _COLUMN_MARK_LIFT)
        view.add_clearest(_clear_of_lines(block.copy().move(start + step)) for step in _COLUMN_MARK_STEPS)
    elif view.steel_box.width < _SHORT_VIEW:
        _point_mark(annotator, block, front.point(left, top), way=-1 + 1j)
    else:
        inwards = (front.low + front.high) / 2 - top
        q = top + math.copysign(min(draft.rng.uniform(*_MARK_DEPTH) / draft.scale, abs(inwards)), inwards)
        _point_mark(annotator, block, front.point(left + inset / draft.scale, q), way=1 + 1j)

    if draft.piece.kind is Kind.BEAM and assembly.role == "BEAM" and draft.habits.has_even_pens:
        along = min(draft.rng.uniform(*_TOP_MARK_FROM_END), view.steel_box.width / 3)
        signs.draw_top_mark(view, corner + along, Pen.FINE)


def _point_mark(annotator: ShopAnnotator, block: Figure, target: Vector, way: complex) -> None:
    """Point the mark at the steel, clear of the overall dimension's extension lines, which come later."""
    view, steel = annotator.view, annotator.view.steel_box
    end_lines = [
        Box(x - 1, steel.top, x + 1, steel.top + _END_LINE_HEIGHT) for x in (steel.left, steel.right)
    ]
    view.reserved += end_lines
    is_boxed = bool(block.strokes)
    annotator.add_block(block, [target], way, left_shift=_LEFT_MARK_SHIFT if is_boxed else 0j)
    for line in end_lines:
        view.reserved.remove(line)


def letter_faces(draft: Draft, plans: Sequence[DrawingView], elevation: DrawingView) -> None:
    """Letter each of a column's views by its face, and say which way that looks."""
    site = draft.assembly.site
    if not (draft.is_column and draft.habits.titles_views and site):
        return
    faces = [*((plan, "A", (0, 0, 1)) for plan in plans), (elevation, "B", (0, -1, 0))]
    for view, letter, normal in faces:
        text = typeset(f"FACE {letter} ({site.facing(normal)})", draft.style)
        signs.write_under(view, (view.steel_box.left + view.steel_box.right) / 2, _LINE_GAP, text)


def write_caption(draft: Draft, figure: Figure, main_view: DrawingView) -> None:
    """Write the title and its notes, in a shop that has titles. The other says only what is plain stock."""
    assembly, style = draft.assembly, draft.style
    placement = main_view.placement
    x = (sum(main_view.steel_box.corners) / 2 * placement.turn + placement.shift).real
    if not draft.habits.titles_views:
        is_plain = not (assembly.fittings or draft.piece.holes or draft.piece.bends) and all(
            face.element.outline.is_rectangle and not face.element.outline.bevel_size for face in draft.faces
        )
        if is_plain and draft.piece.elements:
            block = draw_lines([NoteLine("PLAIN MATERIAL", "box")], style)
            left = x - block.box.width / 2 + draft.rng.uniform(*_NOTE_OFF_CENTRE)
            figure.add(block.move(complex(left, figure.box.bottom - draft.rng.uniform(*_NOTE_DROP))))
        return

    role = f"{assembly.role}S" if assembly.role and assembly.quantity > 1 else assembly.role
    title = " ".join(
        f"{format_quantity(assembly.quantity)} {role} {assembly.mark or draft.piece.mark}".split()
    )
    signs.write_under(figure, x, _CAPTION_GAP, typeset(title, style, style.text_size + _TITLE_LARGER))
    lines = []
    if assembly.site and assembly.site.grid:
        lines.append("AT " + ", ".join(site.grid for site in assembly.sites[:4]))
    if draft.piece.kind is Kind.CHANNEL:
        lines.append(f"TOES {style.side_label(is_near=True, is_far=False)}")
    if assembly.finish in _FINISH_WORDS:
        lines.append(_FINISH_WORDS[assembly.finish])
    for words in lines:
        signs.write_under(figure, x, _LINE_GAP, typeset(words, style), is_underlined=False)


def _clear_of_lines(figure: Figure) -> Figure:
    figure.avoids_lines = True
    figure.reserved.append(figure.box)
    return figure
